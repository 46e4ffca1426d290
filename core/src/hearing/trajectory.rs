//! Where a moving sound has been, so that it can be heard from where it was when it left.
//!
//! The constants are Limen's own.

use crate::geometry::Vec3;
use crate::state::saved;

const MOST_PLACES: usize = 16;
/// A place that is this near to the line between its neighbours adds nothing.
const ON_LINE_M: f64 = 0.001;
/// They leave an error of under a millionth of the delay.
const BISECTIONS: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub time_s: f64,
    pub position: Vec3,
    pub velocity: Vec3,
    pub forward: Option<Vec3>,
}

/// At least one place, oldest first. The sound is at the first until then, goes straight from each
/// to the next, and keeps its velocity after the last.
#[derive(Clone, Debug)]
pub struct Trajectory(Vec<Place>);

impl Trajectory {
    pub fn new(first: Place) -> Self {
        Self(vec![first])
    }

    pub fn first(&self) -> &Place {
        &self.0[0]
    }

    pub fn last(&self) -> &Place {
        &self.0[self.0.len() - 1]
    }

    pub fn at(&self, time_s: f64) -> Place {
        let later = self.0.partition_point(|place| place.time_s <= time_s);
        let Some(from) = later.checked_sub(1).map(|earlier| &self.0[earlier]) else {
            return Place { time_s, ..*self.first() };
        };
        match self.0.get(later) {
            Some(to) => Place { time_s, position: between(from, to, time_s), ..*to },
            None => {
                let position = from.position + from.velocity * (time_s - from.time_s);
                Place { time_s, position, ..*from }
            }
        }
    }

    /// Where the sound that reaches `listener` at `now_s` set out. It ends at `end_s`.
    pub fn heard_from(&self, listener: Vec3, now_s: f64, end_s: f64, speed_m_s: f64) -> Place {
        let travel_s = |time_s: f64| (self.at(time_s).position - listener).norm() / speed_m_s;
        let (mut early_s, mut late_s) = (self.first().time_s, now_s.min(end_s));
        if self.0.iter().all(|it| it.position == self.first().position)
            && self.last().velocity == Vec3::zeros()
        {
            return self.at(late_s);
        }
        // Doubling the lag brackets the latest time that fits, however long the sound has run.
        let mut lag_s = travel_s(late_s);
        while lag_s > 0.0 && late_s - lag_s > early_s {
            if late_s - lag_s + travel_s(late_s - lag_s) <= now_s {
                early_s = late_s - lag_s;
            }
            lag_s *= 2.0;
        }
        for _ in 0..BISECTIONS {
            let middle_s = early_s.midpoint(late_s);
            let has_arrived = middle_s + travel_s(middle_s) <= now_s;
            *(if has_arrived { &mut early_s } else { &mut late_s }) = middle_s;
        }
        self.at(late_s)
    }

    /// It takes `place` from its time on. Up to `before_s`, the tick before, it stays as it was.
    pub fn extend(&mut self, place: Place, before_s: f64) {
        if self.last().time_s < before_s && before_s < place.time_s {
            self.push(self.at(before_s));
        }
        self.0.retain(|earlier| earlier.time_s < place.time_s);
        self.push(place);
    }

    fn push(&mut self, place: Place) {
        self.0.push(place);
        let places = &self.0;
        let error_m = |n: usize| {
            (between(&places[n - 1], &places[n + 1], places[n].time_s) - places[n].position).norm()
        };
        let Some(middle) = places.len().checked_sub(2).filter(|&middle| middle > 0) else { return };
        // Only a far listener hears an old place, so its error matters less.
        let worth = |n: usize| error_m(n) / (place.time_s - places[n].time_s);
        let spare = match places.len() > MOST_PLACES {
            true => (1..=middle).min_by(|&a, &b| worth(a).total_cmp(&worth(b))),
            false => (error_m(middle) <= ON_LINE_M).then_some(middle),
        };
        if let Some(spare) = spare {
            self.0.remove(spare);
        }
    }

    /// None where there are no `places`.
    pub fn restore(places: Vec<saved::Place>) -> Option<Self> {
        let restore = |saved::Place { time_s, position_m, velocity_m_s, forward }| Place {
            time_s,
            position: position_m.into(),
            velocity: velocity_m_s.map_or(Vec3::zeros(), Vec3::from),
            forward: forward.map(Vec3::from),
        };
        (!places.is_empty()).then(|| Self(places.into_iter().map(restore).collect()))
    }

    pub fn save(&self) -> Vec<saved::Place> {
        let save = |&Place { time_s, position, velocity, forward }: &Place| saved::Place {
            time_s,
            position_m: position.into(),
            velocity_m_s: saved::Point::unless_zero(velocity),
            forward: forward.map(Into::into),
        };
        self.0.iter().map(save).collect()
    }
}

fn between(from: &Place, to: &Place, time_s: f64) -> Vec3 {
    let share = (time_s - from.time_s) / (to.time_s - from.time_s).max(f64::MIN_POSITIVE);
    from.position + (to.position - from.position) * share
}
