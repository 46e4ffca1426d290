//! What a session keeps between ticks only to save work.

use std::fmt;
use std::sync::Arc;

use crate::acoustics::KeptEndpoints;
use crate::hearing::KeptEars;
use crate::vision::KeptLight;

/// Exact caches. They are no part of the state, and change no result.
#[derive(Clone, Default)]
pub struct Workspace {
    pub endpoints: KeptEndpoints,
    pub ears: KeptEars,
    pub light: Arc<KeptLight>,
}

impl fmt::Debug for Workspace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Workspace").finish_non_exhaustive()
    }
}
