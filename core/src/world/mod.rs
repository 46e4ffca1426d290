//! The true world, as the caller describes it.

mod agent;
mod entity;
mod environment;
mod frame;
mod light;
mod material;
mod medium;
mod notice_curve;
mod per_world;
mod sound;
pub mod spectrum;
mod supplied;
mod task;

pub use agent::{Agent, DeafEar, HearingLoss, Protector, Sex, StandardAudiogram};
pub use entity::{Attribute, Entity, Level, MOST_ATTRIBUTES, Part};
pub use environment::{Environment, Obstacle, Shape, Volume, Weather};
pub use frame::Frame;
pub use light::Light;
pub use material::{Material, Surface};
pub use medium::{Medium, MediumProperties};
pub use notice_curve::seconds_to_notice;
pub use per_world::PerWorld;
pub use sound::Sound;
pub use supplied::Supplied;
pub use task::{Behaviour, MOST_MEMBERS, ShareBy, Task, VoluntaryGroup, tasks_of};
