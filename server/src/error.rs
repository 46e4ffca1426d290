//! What can go wrong outside a call: at start, or on a connection.

pub type AnyError = Box<dyn std::error::Error + Send + Sync>;
