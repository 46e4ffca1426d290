//! Attention as a zoom lens (Hill): groups by default, and individuals where attention is.

use crate::geometry::Vec3;
use crate::mind::events::AgentTick;
use crate::state::{Attention, Memory};
use crate::vision::Look;
use crate::world::{Behaviour, Level};

const DEFAULT_CAPACITY: u32 = 16;
/// The lens falls to half this far from its middle.
const LENS_RAD: f64 = 0.035;
/// What is left of it everywhere else, except during a search.
const LENS_FLOOR: f64 = 0.5;
/// What is already attended keeps its place against rivals up to this much stronger.
const HOLD: f64 = 2.0;

/// Something that the eyes deliver during one tick, whether or not it is attended.
pub struct Glimpse<'a> {
    /// Its level is eased for what is already watched, so that it does not flicker.
    pub look: Look<'a>,
    /// The level that the eyes allow, without that easing.
    pub level: Level,
    pub luck: f64,
    /// From the eyes to the part that shows.
    pub offset: Vec3,
    pub group: Option<i64>,
    /// How much it stands out by motion, contrast and colour; 1 is plain.
    pub conspicuity: f64,
    /// Its claim on attention, bottom-up and top-down together.
    pub salience: f64,
    /// Whether, as far as can be made out, it is what the task asks for.
    pub wanted: bool,
    pub attended: bool,
}

impl<'a> Glimpse<'a> {
    pub fn new(look: Look<'a>, luck: f64, eye: Vec3) -> Self {
        let (level, offset) = (look.resolution.level(luck), look.exposure.point - eye);
        Self {
            look,
            level,
            luck,
            offset,
            group: None,
            conspicuity: 1.0,
            salience: 0.0,
            wanted: false,
            attended: false,
        }
    }

    pub fn id(&self) -> i64 {
        self.look.target.entity.id
    }
}

/// Groups and individuals that can be perceived at once.
pub fn attention_capacity(tick: &AgentTick) -> usize {
    tick.task.attention_capacity.unwrap_or(DEFAULT_CAPACITY) as usize
}

/// Marks the individuals that get the room that `groups` leave. `focus` is a unit vector.
pub fn select(
    glimpses: &mut [Glimpse],
    groups: usize,
    focus: Vec3,
    attention: &Attention,
    memory: &Memory,
    tick: &AgentTick,
) {
    let room = (attention_capacity(tick) - groups).min(memory.capacity as usize);
    if glimpses.len() <= room {
        return glimpses.iter_mut().for_each(|glimpse| glimpse.attended = true);
    }
    let floor = if tick.task.behaviour == Behaviour::Search { 0.0 } else { LENS_FLOOR };
    let claim = |glimpse: &Glimpse| {
        let chord = (glimpse.offset.try_normalize(0.0).unwrap_or(focus) - focus).norm() / LENS_RAD;
        let hold = if attention.encounter(glimpse.id()).is_some() { HOLD } else { 1.0 };
        glimpse.salience * hold * (floor + 1.0 / (1.0 + chord * chord))
    };
    let mut claims: Vec<(f64, usize)> = glimpses.iter().map(claim).zip(0..).collect();
    claims.select_nth_unstable_by(room, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    claims[..room].iter().for_each(|&(_, index)| glimpses[index].attended = true);
}
