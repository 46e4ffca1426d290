//! Human-like perception for virtual agents. Given the true world, an [`Engine`] answers what each
//! agent would see, hear, localize, categorize and remember, and why.
//!
//! Requests gain fields over time, so start each from its default:
//!
//! ```
//! use limen_core::{Agent, Engine, Entity, Level, SeeRequest};
//!
//! let mut guard = Agent::default();
//! guard.position = [0.0, 0.0, 1.65];
//! let mut thief = Entity::default();
//! thief.position = [20.0, 0.0, 0.0];
//!
//! let mut request = SeeRequest::default();
//! request.agents = vec![guard];
//! request.entities = vec![thief];
//! assert_eq!(Engine::default().see(&request)?.sightings[0].level, Level::Understood);
//! # Ok::<(), limen_core::Error>(())
//! ```

mod acoustics;
mod auralize;
mod base;
mod context;
mod engine;
mod formats;
mod geometry;
mod hearing;
mod math;
mod mind;
mod perceive;
mod runtime;
mod scene;
mod state;
mod vision;
mod why;
mod world;

pub use acoustics::{PrepareRequest, PrepareResponse};
pub use auralize::{AuralizeMethod, AuralizeRequest, AuralizeResponse, Echo};
pub use base::error::{Error, Result};
pub use base::limits::Limits;
#[doc(hidden)]
pub use base::reflect;
pub use base::work::Work;
pub use engine::Engine;
pub use formats::Buffer;
pub use hearing::localization::{
    Bearing, LocalizeAudioRequest, LocalizeAudioResponse, LocalizeResponse,
};
pub use hearing::{HearRequest, HearResponse, Hearing, HearingReason, PairLoss};
pub use mind::attention::{Group, GroupChange};
pub use mind::awareness::AwarenessMeter;
pub use mind::category::{Assignment, CategorizeRequest, CategorizeResponse, Category};
pub use mind::events::{Event, EventKind};
pub use mind::gaze::{GazeCause, Glance};
pub use mind::memory::{
    Forgetting, ForgettingReason, Percept, Recollection, RememberRequest, RememberResponse, Sensor,
};
pub use mind::steering::{Heading, Observation, SteerRequest, SteerResponse};
pub use mind::suspicion::{AlertLevel, Suspicion, SuspicionCause};
#[doc(hidden)]
pub use perceive::undo;
pub use perceive::{PerceiveRequest, PerceiveResponse, Session};
#[doc(hidden)]
pub use runtime::{per_process, workers};
pub use scene::{
    Archive, GroundAtRequest, GroundAtResponse, Heightmap, LoadSceneRequest, LoadSceneResponse,
    MaterialRule, PlacedScene, Scene, SceneSource, UpAxis,
};
pub use state::{EditStateRequest, EditStateResponse};
pub use vision::{
    LightAtRequest, LightAtResponse, LineOfSightRequest, LineOfSightResponse, PairExposure,
    SeeRequest, SeeResponse, SightReason, Sighting,
};
pub use why::{WhyRequest, WhyResponse};
pub use world::spectrum::{Impact, MeasureSpectrumRequest, MeasureSpectrumResponse, Spectrum};
pub use world::{
    Agent, Attribute, Behaviour, DeafEar, Entity, Environment, Frame, HearingLoss, Level, Light,
    Material, Medium, Obstacle, Part, Protector, Sex, Shape, ShareBy, Sound, StandardAudiogram,
    Task, Volume, VoluntaryGroup, Weather,
};

/// Runs the manual's Rust as a doctest.
#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;
