//! The groups in the reply of Perceive.

use crate::base::reflect::{choice, record};

choice! {
    /// What has just become of a group.
    pub enum GroupChange {
        /// It goes on.
        None = "none",
        /// It is new.
        Formed = "formed",
        /// It has broken away from the group `other`.
        Split = "split",
        /// It has taken in the group `other`.
        Merged = "merged",
    }
}

record! {
    /// Two or more things that one agent takes as one.
    pub struct Group {
        /// The agent's id.
        agent: i64;
        /// The agent's own number for it, which lasts. Voluntary groups count down from -1.
        group: i64;
        /// The mean of the members' positions.
        center: [f64; 3];
        /// The size of the box round those positions, along the frame's axes.
        extent: [f64; 3];
        /// The mean of their velocities.
        velocity: [f64; 3];
        /// How many of them show.
        count: u32;
        /// Their broad class, if they share one.
        family: String;
        /// What has just become of it.
        change: GroupChange;
        /// The group that `change` speaks of.
        other: Option<i64>;
    }
}
