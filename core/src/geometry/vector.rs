//! Vectors, segments, orientations and angles.

/// A margin that covers rounding, so that a search or a cull never decides a result.
pub const ROUNDING_M: f64 = 1e-6;

pub type Vec3 = nalgebra::Vector3<f64>;

/// From a point that is stored in single precision.
#[inline(always)]
pub fn widened([x, y, z]: [f32; 3]) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub from: Vec3,
    pub to: Vec3,
}

impl Segment {
    pub fn span(&self) -> Vec3 {
        self.to - self.from
    }

    /// The point a share `t` of the way along.
    pub fn at(&self, t: f64) -> Vec3 {
        self.from + self.span() * t
    }
}

/// An orientation, as three unit vectors.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    pub forward: Vec3,
    pub left: Vec3,
    pub up: Vec3,
}

impl Axes {
    pub const WORLD: Self = Self {
        forward: Vec3::new(1.0, 0.0, 0.0),
        left: Vec3::new(0.0, 1.0, 0.0),
        up: Vec3::new(0.0, 0.0, 1.0),
    };

    /// Faces along the unit vector `forward`, with its top as near to `up` as that allows.
    pub fn facing(forward: Vec3, up: Vec3) -> Self {
        // Looking straight along `up` leaves the roll open, so it is taken from the world.
        let left = [up, -Vec3::x() * forward.z.signum(), Vec3::z()]
            .iter()
            .find_map(|up| up.cross(&forward).try_normalize(1e-9))
            .unwrap_or(Vec3::y());
        Self { forward, left, up: forward.cross(&left) }
    }

    pub fn local(&self, vector: Vec3) -> Vec3 {
        Vec3::new(self.forward.dot(&vector), self.left.dot(&vector), self.up.dot(&vector))
    }

    pub fn global(&self, vector: Vec3) -> Vec3 {
        self.forward * vector.x + self.left * vector.y + self.up * vector.z
    }

    /// Where `vector` points, as seen from these axes. The zero vector points ahead.
    pub fn angles(&self, vector: Vec3) -> Angles {
        // Adding zero clears the sign of -0.0, which would turn "ahead" into "behind".
        let local = self.local(vector).add_scalar(0.0);
        Angles {
            azimuth_deg: libm::atan2(local.y, local.x).to_degrees(),
            elevation_deg: libm::atan2(local.z, local.xy().norm()).to_degrees(),
        }
    }

    pub fn direction(&self, angles: Angles) -> Vec3 {
        let (left, ahead) = libm::sincos(angles.azimuth_deg.to_radians());
        let (up, horizontal) = libm::sincos(angles.elevation_deg.to_radians());
        self.global(Vec3::new(ahead * horizontal, left * horizontal, up))
    }
}

/// Azimuth is positive to the left, elevation upward.
#[derive(Clone, Copy, Debug, Default)]
pub struct Angles {
    pub azimuth_deg: f64,
    pub elevation_deg: f64,
}

/// The same direction, from -180 to 180.
pub fn wrap_deg(angle_deg: f64) -> f64 {
    libm::remainder(angle_deg, 360.0)
}

pub fn angle_between_deg(a: Vec3, b: Vec3) -> f64 {
    libm::atan2(a.cross(&b).norm(), a.dot(&b) + 0.0).to_degrees()
}

/// Of the path through `points`.
pub fn path_length_m(points: &[Vec3]) -> f64 {
    points.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum()
}
