//! The entry point of every call.

use std::num::NonZeroUsize;
use std::sync::Arc;

use crate::acoustics::{PrepareRequest, PrepareResponse, prepare};
use crate::auralize::{AuralizeRequest, AuralizeResponse, auralize};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::context::Context;
use crate::hearing::localization::{
    LocalizeAudioRequest, LocalizeAudioResponse, LocalizeResponse, localize, localize_audio,
};
use crate::hearing::{HearRequest, HearResponse, hear};
use crate::mind::category::{CategorizeRequest, CategorizeResponse, categorize};
use crate::mind::memory::{RememberRequest, RememberResponse, remember};
use crate::mind::steering::{SteerRequest, SteerResponse, steer};
use crate::perceive::{PerceiveRequest, PerceiveResponse, Session};
use crate::scene::{
    Archive, GroundAtRequest, GroundAtResponse, LoadSceneRequest, LoadSceneResponse, Scene,
    ground_at, load_scene,
};
use crate::state::{EditStateRequest, EditStateResponse, edit_state};
use crate::vision::{
    LightAtRequest, LightAtResponse, LineOfSightRequest, LineOfSightResponse, SeeRequest,
    SeeResponse, light_at, line_of_sight, see,
};
use crate::why::{WhyRequest, WhyResponse, why};
use crate::world::spectrum::{MeasureSpectrumRequest, MeasureSpectrumResponse, measure_spectrum};

/// Answers calls. It holds threads and a cache of scenes, neither of which changes a result, so
/// one engine can serve any number of callers at once.
pub struct Engine {
    context: Context,
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(None, Limits::default())
    }
}

impl Engine {
    /// An engine with this many threads, or one for each core.
    pub fn new(threads: Option<NonZeroUsize>, limits: Limits) -> Self {
        Self::with_archive(threads, limits, None)
    }

    /// The same, and it keeps its surveys of levels in `archive` for later engines.
    pub fn with_archive(
        threads: Option<NonZeroUsize>,
        limits: Limits,
        archive: Option<Arc<dyn Archive>>,
    ) -> Self {
        let threads = threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get);
        Self { context: Context::new(threads, limits, archive) }
    }

    /// From now on the cache also keeps what scenes were made from, for recordings.
    #[doc(hidden)]
    pub fn keep_scene_sources(&self) {
        self.context.cache.keep_sources();
    }

    /// The scene with this digest, if it has been kept.
    #[doc(hidden)]
    pub fn scene_source(&self, digest: &str) -> Option<Scene> {
        self.context.cache.source(digest)
    }

    /// What each agent sees.
    pub fn see(&self, request: &SeeRequest) -> Result<SeeResponse> {
        see(request, &self.context)
    }

    /// What each agent hears.
    pub fn hear(&self, request: &HearRequest) -> Result<HearResponse> {
        hear(request, &self.context)
    }

    /// Where each agent judges the sounds that it hears to be.
    pub fn localize(&self, request: &HearRequest) -> Result<LocalizeResponse> {
        localize(request, &self.context)
    }

    /// Where the sound in a two-channel recording comes from.
    pub fn localize_audio(&self, request: &LocalizeAudioRequest) -> Result<LocalizeAudioResponse> {
        localize_audio(request, &self.context.limits)
    }

    /// Which of its own categories each agent puts samples in.
    pub fn categorize(&self, request: &CategorizeRequest) -> Result<CategorizeResponse> {
        categorize(request, &self.context)
    }

    /// What each agent still knows.
    pub fn remember(&self, request: &RememberRequest) -> Result<RememberResponse> {
        remember(request, &self.context.limits)
    }

    /// One whole tick: what each agent notices, attends to, looks at and remembers, and where it goes.
    pub fn perceive(&self, request: &PerceiveRequest) -> Result<PerceiveResponse> {
        let mut session = Session::default();
        let response = self.advance(&mut session, request)?;
        Ok(PerceiveResponse { state: session.state(), ..response })
    }

    /// The same tick, with the state kept in `session` and left out of the reply. A state in the
    /// request replaces the session's. After an error the session is as it was.
    pub fn advance(
        &self,
        session: &mut Session,
        request: &PerceiveRequest,
    ) -> Result<PerceiveResponse> {
        session.advance(request, &self.context)
    }

    /// Why one agent does or does not perceive one thing, in words.
    pub fn why(&self, request: &WhyRequest) -> Result<WhyResponse> {
        why(request, &self.context)
    }

    /// Which way each agent goes to reach its goal.
    pub fn steer(&self, request: &SteerRequest) -> Result<SteerResponse> {
        steer(request, &self.context)
    }

    /// Merges, selects, shifts or clears states.
    pub fn edit_state(&self, request: &EditStateRequest) -> Result<EditStateResponse> {
        edit_state(request)
    }

    /// Which segments are clear.
    pub fn line_of_sight(&self, request: &LineOfSightRequest) -> Result<LineOfSightResponse> {
        line_of_sight(request, &self.context)
    }

    /// The light that falls on each point.
    pub fn light_at(&self, request: &LightAtRequest) -> Result<LightAtResponse> {
        light_at(request, &self.context)
    }

    /// The first surface straight below each point.
    pub fn ground_at(&self, request: &GroundAtRequest) -> Result<GroundAtResponse> {
        ground_at(request, &self.context.cache, &self.context.limits, &self.context.workers)
    }

    /// The impulse response between two points, and a dry sound played through it.
    pub fn auralize(&self, request: &AuralizeRequest) -> Result<AuralizeResponse> {
        auralize(request, &self.context)
    }

    /// Builds a scene, so that later requests can name it by its digest.
    pub fn load_scene(&self, request: &LoadSceneRequest) -> Result<LoadSceneResponse> {
        load_scene(request, &self.context.cache, &self.context.limits)
    }

    /// Works out ahead of time all that later calls would about these scenes, as they are placed.
    pub fn prepare(&self, request: &PrepareRequest) -> Result<PrepareResponse> {
        prepare(request, &self.context)
    }

    /// The spectrum of a recording.
    pub fn measure_spectrum(
        &self,
        request: &MeasureSpectrumRequest,
    ) -> Result<MeasureSpectrumResponse> {
        measure_spectrum(request, &self.context.limits)
    }
}
