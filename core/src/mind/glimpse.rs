//! What the eyes hand to the mind.

use crate::geometry::Vec3;
use crate::vision::Look;
use crate::world::Level;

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
