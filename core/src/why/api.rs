//! The request and reply of Why.

use crate::base::reflect::record;
use crate::base::validate::valid;
use crate::perceive::PerceiveRequest;

record! {
    /// Asks why an agent does or does not perceive something.
    pub struct WhyRequest {
        /// The last tick's request, with the state that came after it.
        tick: PerceiveRequest => valid;
        /// The agent's id.
        agent: i64;
        /// The id of an entity, light or sound. If several have it, each is explained.
        subject: i64;
    }
}

record! {
    /// The answer to [`WhyRequest`].
    pub struct WhyResponse {
        /// A few English sentences, in metres and seconds. The wording may change with each release.
        text: String;
    }
}
