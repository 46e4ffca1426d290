//! The request and reply of Categorize.

use super::fuzzy_art::DEFAULT_CHOICE;
use crate::base::reflect::record;
use crate::base::validate::{between, positive, share};

const MOST_FEATURES: f64 = 65_536.0;

record! {
    /// Presents samples, in order, to the Fuzzy ART networks of their agents.
    pub struct CategorizeRequest {
        /// One sample after another, each value from 0 to 1. With none, every network is read out.
        features: Vec<f64>;
        /// Values per sample.
        width: u32 => |&width: &u32| between(0.0, MOST_FEATURES)(&width.into());
        /// The id of each sample's agent, or one for all. Default: agent 0.
        agent: Vec<i64>;
        /// From an earlier reply. Default: nothing is learnt yet.
        state: Vec<u8>;
        /// The match that a category must reach, from 0 to 1. Default 0.75.
        vigilance: f64 = 0.75 => share;
        /// Larger values favour narrower categories. Default 0.001.
        choice: f64 = DEFAULT_CHOICE => positive(1e6);
        /// Above 0, up to 1. Default 1.
        learning_rate: f64 = 1.0 => positive(1.0);
        /// Classifies without changing the networks.
        freeze_learning: bool;
    }
}

record! {
    /// What became of one sample.
    pub struct Assignment {
        /// The agent's id.
        agent: i64;
        /// Counted from 0 for each agent; -1 for a novel sample while learning is frozen.
        category: i64;
        /// From 0 to 1. For a novel sample, the best match that fell short.
        r#match: f64;
        /// Whether no known category reached the vigilance.
        novel: bool;
    }
}

record! {
    /// One category of one agent.
    pub struct Category {
        /// The agent's id.
        agent: i64;
        /// Its number.
        category: i64;
        /// Its share of the agent's samples in this call. Those above 0 are the short-term memory.
        activity: f64;
        /// How many samples it has ever learnt from.
        samples: u64;
        /// The low corner of its box, then 1 minus the high corner.
        weights: Vec<f64>;
    }
}

record! {
    /// The answer to [`CategorizeRequest`].
    pub struct CategorizeResponse {
        /// One for each sample, in their order.
        assignments: Vec<Assignment>;
        /// Of the agents that had samples, sorted by agent and number.
        categories: Vec<Category>;
        /// For the next call.
        state: Vec<u8>;
    }
}
