//! Pose columns on the wire.

use limen_core::Result;
use limen_core::reflect::{Within, invalid};
use limen_core::undo::Poses;

use crate::v1::PoseColumns;

impl PoseColumns {
    /// For a table of `count` rows. None for an empty table, which needs no columns.
    pub fn of(poses: Poses, count: usize) -> Option<Self> {
        let [position, forward, up, gaze, velocity] = poses.columns.map(Vec::into_flattened);
        (count > 0).then_some(Self { count: count as u32, position, forward, up, gaze, velocity })
    }

    /// None where the message is all zeros. `table` names the rows, of which `kept` are kept.
    pub fn into_poses(self, table: &str, kept: usize) -> Result<Option<Poses>> {
        if self == Self::default() {
            return Ok(None);
        }
        let Self { count, position, forward, up, gaze, velocity } = self;
        if count as usize != kept {
            let problem = format!("is {count}, but the stream keeps {kept} {table}");
            return Err(invalid(problem)).within("count");
        }
        let columns = [position, forward, up, gaze, velocity];
        for (name, column) in Poses::NAMES.into_iter().zip(&columns) {
            if !column.is_empty() && column.len() != 3 * kept {
                let (given, needed) = (column.len(), 3 * kept);
                let problem =
                    format!("has {given} values, but {kept} {table} need {needed} or none");
                return Err(invalid(problem)).within(name);
            }
        }
        Ok(Some(Poses { columns: columns.map(|column| column.as_chunks().0.to_vec()) }))
    }
}
