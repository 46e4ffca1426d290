//! Finds out early, from random pairs, that too many of a call's pairs will be seen.
//!
//! The constants are Limen's own.

use super::eye::Eye;
use super::pair::{PairScratch, SightPair};
use super::view::View;
use crate::base::error::Result;
use crate::base::forecast::{Forecast, LateLimit};
use crate::math::random::{Draws, Purpose};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::world::{Agent, Frame};

/// A call at the limit shows about so many rows before its sample may be taken to fit.
const FEWEST_ROWS: u64 = 200;
const MOST_PAIRS: u64 = 100_000;

/// The agents have `pairs` between them. `luck` is that of an agent with an entity.
pub fn check_forecast(
    view: &View,
    agents: &[&Agent],
    pairs: u64,
    frame: Frame,
    luck: &dyn Fn(i64, i64) -> f64,
    limit: LateLimit,
) -> Result<()> {
    if pairs <= limit.value || limit.is_soon_reached() {
        return Ok(());
    }
    let proxies_of = |agent: &Agent| view.proxies.get(agent.world).items();
    let mut end = 0;
    let ends: Vec<u64> = agents
        .iter()
        .map(|agent| {
            end += proxies_of(agent).len() as u64;
            end
        })
        .collect();
    let (mut forecast, mut scratch) = (Forecast::new(limit), PairScratch::default());
    let mut draws = Draws::new(0, Purpose::Forecast, &[]);
    for trial in 1..=MOST_PAIRS {
        stop_if_cancelled();
        let pair = (draws.uniform() * pairs as f64) as u64;
        let index = ends.partition_point(|&end| end <= pair);
        let agent = agents[index];
        let proxy = &proxies_of(agent)[(ends[index] - pair - 1) as usize];
        let eye = Eye::new(agent, frame, view.scenes);
        let look = SightPair::new(view, &eye, &view.targets[proxy.index as usize]).look(
            None,
            false,
            &|entity| luck(agent.id, entity),
            &mut scratch,
        );
        forecast.observe(0.0, if look.is_some() { pairs as f64 } else { 0.0 })?;
        if trial >= FEWEST_ROWS * pairs / limit.value && forecast.fits() {
            break;
        }
    }
    forecast.conclude()
}
