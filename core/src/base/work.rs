//! Counts of what a tick has had to work out.

use std::ops::AddAssign;

use super::reflect::record;

record! {
    /// What one tick had to work out. The counts follow from the request, whatever is cached, and
    /// may change with each release.
    pub struct Work {
        /// The agents that looked.
        looks: u64;
        /// The pairs of an eye and a thing to which lines were traced.
        pairs: u64;
        /// Those lines.
        rays: u64;
        /// The things on which the light of lamps was needed.
        lit: u64;
        /// The routes from a sound to a listener that were worked out.
        routes: u64;
        /// The routes from earlier ticks that were used instead.
        reused_routes: u64;
        /// The routes that a bound showed to be too faint to work out.
        culled_routes: u64;
        /// The sounds that a listener judged against its others.
        judged: u64;
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, more: Self) {
        let Self { looks, pairs, rays, lit, routes, reused_routes, culled_routes, judged } = more;
        self.looks += looks;
        self.pairs += pairs;
        self.rays += rays;
        self.lit += lit;
        self.routes += routes;
        self.reused_routes += reused_routes;
        self.culled_routes += culled_routes;
        self.judged += judged;
    }
}
