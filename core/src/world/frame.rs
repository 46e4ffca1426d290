//! The caller's axes and unit.

use crate::base::reflect::choice;
use crate::geometry::{Axes, Vec3};

choice! {
    /// The axes and unit of every position, size, range and velocity in a request and its reply.
    pub enum Frame {
        /// +X forward, +Y left, +Z up, in metres. Also Blender's axes.
        Ros = "ros",
        /// +X forward, -Y left, +Z up, in centimetres.
        Unreal = "unreal",
        /// +Z forward, -X left, +Y up, in metres.
        Unity = "unity",
        /// -Z forward, -X left, +Y up, in metres.
        Godot = "godot",
    }
}

impl Frame {
    fn units_per_metre(self) -> f64 {
        if self == Self::Unreal { 100.0 } else { 1.0 }
    }

    /// Which of x, y and z points up.
    pub(crate) fn up_axis(self) -> usize {
        match self {
            Self::Ros | Self::Unreal => 2,
            Self::Unity | Self::Godot => 1,
        }
    }

    /// The other two, in order.
    pub(crate) fn level_axes(self) -> [usize; 2] {
        [0, 3 - self.up_axis()]
    }

    pub(crate) fn length_in(self, length: f64) -> f64 {
        length / self.units_per_metre()
    }

    pub(crate) fn length_out(self, length_m: f64) -> f64 {
        length_m * self.units_per_metre()
    }

    /// A size is (length, width, height) in every frame.
    pub(crate) fn size_in(self, size: [f64; 3]) -> Vec3 {
        Vec3::from(size) / self.units_per_metre()
    }

    /// A position or velocity. Adding zero clears -0.0, which the wire does not carry.
    #[inline]
    pub(crate) fn vector_in(self, [x, y, z]: [f64; 3]) -> Vec3 {
        let vector = match self {
            Self::Ros => Vec3::new(x, y, z),
            Self::Unreal => Vec3::new(x, -y, z) / self.units_per_metre(),
            Self::Unity => Vec3::new(z, -x, y),
            Self::Godot => Vec3::new(-z, -x, y),
        };
        vector.add_scalar(0.0)
    }

    pub(crate) fn vector_out(self, vector: Vec3) -> [f64; 3] {
        self.direction_out(vector * self.units_per_metre())
    }

    pub(crate) fn direction_in(self, direction: [f64; 3]) -> Vec3 {
        self.vector_in(direction).normalize()
    }

    pub(crate) fn direction_out(self, direction: Vec3) -> [f64; 3] {
        let [forward, left, up]: [f64; 3] = direction.into();
        let vector = match self {
            Self::Ros => [forward, left, up],
            Self::Unreal => [forward, -left, up],
            Self::Unity => [-left, up, forward],
            Self::Godot => [-left, up, -forward],
        };
        vector.map(|part| part + 0.0)
    }

    /// An orientation; what is not given is the frame's own forward or up.
    pub(crate) fn axes_in(self, forward: Option<[f64; 3]>, up: Option<[f64; 3]>) -> Axes {
        if forward.is_none() && up.is_none() {
            return Axes::WORLD;
        }
        let or = |given: Option<[f64; 3]>, default| {
            given.map_or(default, |given| self.direction_in(given))
        };
        Axes::facing(or(forward, Vec3::x()), or(up, Vec3::z()))
    }

    /// Where this frame's engine imports a glTF point.
    pub(crate) fn gltf_point_in(self, [x, y, z]: [f64; 3]) -> Vec3 {
        match self {
            Self::Ros | Self::Unreal => Vec3::new(x, -z, y),
            Self::Unity => self.vector_in([-x, y, z]),
            Self::Godot => self.vector_in([x, y, z]),
        }
    }
}
