//! The fields of agents and entities that change at every tick, as columns. With the rows of the
//! tick before, they stand for a whole table at a fraction of its size.

use crate::perceive::api::PerceiveRequest;
use crate::world::{Agent, Attribute, Entity, HearingLoss};

type Vector = [f64; 3];
/// In the order of [`Poses::NAMES`].
type Pose = [Vector; 5];

/// A column is empty where it has not changed. A direction that is not given is zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Poses {
    /// In the order of [`Self::NAMES`].
    pub columns: [Vec<Vector>; 5],
}

impl Poses {
    /// The fields that the columns hold.
    pub const NAMES: [&str; 5] = ["position", "forward", "up", "gaze", "velocity"];

    /// The memory that the columns take.
    pub fn bytes(&self) -> usize {
        self.columns.iter().map(|column| size_of_val(&column[..])).sum()
    }
}

/// A copy of all but the agents and the entities.
pub fn without_rows(request: &PerceiveRequest) -> PerceiveRequest {
    PerceiveRequest {
        agents: Vec::new(),
        entities: Vec::new(),
        sounds: request.sounds.clone(),
        scenes: request.scenes.clone(),
        environment: request.environment.clone(),
        tasks: request.tasks.clone(),
        state: request.state.clone(),
        exposures: request.exposures.clone(),
        losses: request.losses.clone(),
        explain_agents: request.explain_agents.clone(),
        ..*request
    }
}

/// A row that has a pose.
pub trait Posed: Clone {
    /// Makes `kept` equal to `rows`. If only poses differed, this gives the columns that did.
    fn follow(kept: &mut Vec<Self>, rows: &[Self]) -> Option<Poses>;

    /// Exchanges the values in `poses` with those of `rows`, so a second call undoes the first.
    fn swap(rows: &mut [Self], poses: &mut Poses);

    /// About the memory that `rows` take.
    fn bytes(rows: &[Self]) -> usize;
}

trait Row: Clone + PartialEq {
    fn pose(&self) -> Pose;
    fn set_pose(&mut self, pose: Pose);
    fn heap_bytes(&self) -> usize;
}

fn given(direction: Vector) -> Option<Vector> {
    (direction != [0.0; 3]).then_some(direction)
}

impl Row for Agent {
    fn pose(&self) -> Pose {
        let [forward, up, gaze] = [self.forward, self.up, self.gaze].map(Option::unwrap_or_default);
        [self.position, forward, up, gaze, self.velocity]
    }

    fn set_pose(&mut self, [position, forward, up, gaze, velocity]: Pose) {
        (self.position, self.velocity) = (position, velocity);
        [self.forward, self.up, self.gaze] = [forward, up, gaze].map(given);
    }

    fn heap_bytes(&self) -> usize {
        self.team.len() + self.audiogram.len() * size_of::<HearingLoss>()
    }
}

impl Row for Entity {
    fn pose(&self) -> Pose {
        let [forward, up] = [self.forward, self.up].map(Option::unwrap_or_default);
        [self.position, forward, up, [0.0; 3], self.velocity]
    }

    fn set_pose(&mut self, [position, forward, up, _, velocity]: Pose) {
        (self.position, self.velocity) = (position, velocity);
        [self.forward, self.up] = [forward, up].map(given);
    }

    fn heap_bytes(&self) -> usize {
        let bytes = |it: &Attribute| size_of::<Attribute>() + it.name.len() + it.value.len();
        let labels = self.kind.len() + self.team.len() + self.family.len();
        labels + self.attributes.iter().map(bytes).sum::<usize>()
    }
}

/// None as soon as anything else differs, and then `kept` is only partly moved.
fn move_to<R: Row>(kept: &mut [R], rows: &[R]) -> Option<Poses> {
    if kept.len() != rows.len() {
        return None;
    }
    let mut poses = Poses::default();
    for (index, (kept, row)) in kept.iter_mut().zip(rows).enumerate() {
        let (before, pose) = (kept.pose(), row.pose());
        for (field, column) in poses.columns.iter_mut().enumerate() {
            if column.is_empty() {
                if before[field].map(f64::to_bits) == pose[field].map(f64::to_bits) {
                    continue;
                }
                column.reserve_exact(rows.len());
                column.extend(rows[..index].iter().map(|earlier| earlier.pose()[field]));
            }
            column.push(pose[field]);
        }
        kept.set_pose(pose);
        if kept != row {
            return None;
        }
    }
    Some(poses)
}

/// Not generic, so that these loops are compiled here, with the core's optimisation.
macro_rules! posed {
    ($($row:ty),*) => {$(
        impl Posed for $row {
            fn follow(kept: &mut Vec<Self>, rows: &[Self]) -> Option<Poses> {
                let poses = move_to(kept, rows);
                if poses.is_none() {
                    *kept = rows.to_vec();
                }
                poses
            }

            fn swap(rows: &mut [Self], poses: &mut Poses) {
                for (index, row) in rows.iter_mut().enumerate() {
                    let mut pose = row.pose();
                    for (own, column) in pose.iter_mut().zip(&mut poses.columns) {
                        if let Some(other) = column.get_mut(index) {
                            std::mem::swap(own, other);
                        }
                    }
                    row.set_pose(pose);
                }
            }

            fn bytes(rows: &[Self]) -> usize {
                size_of_val(rows) + rows.iter().map(Row::heap_bytes).sum::<usize>()
            }
        }
    )*};
}

posed!(Agent, Entity);

#[cfg(test)]
mod tests {
    use super::*;

    fn agents() -> Vec<Agent> {
        let agent = |id| Agent { id, up: Some([0.0, 0.1, 1.0]), ..Agent::default() };
        (0..4).map(agent).collect()
    }

    #[test]
    fn only_the_columns_that_change_are_given_and_a_second_swap_undoes_them() {
        let (mut kept, mut moved) = (agents(), agents());
        (moved[2].position, moved[3].up) = ([1.0, 2.0, 3.0], None);
        let mut poses = Agent::follow(&mut kept, &moved).unwrap();
        assert_eq!(poses.columns.each_ref().map(Vec::len), [4, 0, 4, 0, 0]);
        assert_eq!(kept, moved);
        let mut rows = agents();
        Agent::swap(&mut rows, &mut poses);
        assert_eq!(rows, moved);
        Agent::swap(&mut rows, &mut poses);
        assert_eq!(rows, agents());
    }

    #[test]
    fn any_other_change_needs_the_whole_table() {
        let changes: [fn(&mut Vec<Agent>); 4] = [
            |rows| rows[3].age += 1.0,
            |rows| rows.swap(0, 1),
            |rows| rows.truncate(3),
            |rows| rows[1].forward = Some([0.0; 3]),
        ];
        for change in changes {
            let (mut kept, mut rows) = (agents(), agents());
            change(&mut rows);
            assert_eq!(Agent::follow(&mut kept, &rows), None);
            assert_eq!(kept, rows);
        }
    }
}
