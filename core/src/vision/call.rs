//! See: takes each agent through the targets of its world.

use super::api::{SeeRequest, SeeResponse};
use super::culling::{Candidate, Candidates};
use super::eye::Eye;
use super::judged_range::RangeError;
use super::look::Look;
use super::pair::{PairScratch, SightPair};
use super::row_forecast::check_forecast;
use super::view::{View, ViewRequest, Viewpoint};
use crate::base::error::Result;
use crate::base::forecast::LateLimit;
use crate::base::limits::check_limit;
use crate::base::reflect::Record;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::math::random::{Draws, Purpose};
use crate::runtime::scouting::Scouting;
use crate::world::Level;

/// With this luck, a thing is seen exactly from its threshold on.
const EVEN_LUCK: f64 = 0.5;

/// One draw per pair, never per call: else looking more often would find more. Without a seed,
/// thresholds are sharp.
pub fn luck(seed: Option<u64>, agent: i64, entity: i64) -> f64 {
    seed.map_or(EVEN_LUCK, |seed| Draws::new(seed, Purpose::Sighting, &[agent, entity]).uniform())
}

pub fn see(request: &SeeRequest, context: &Context) -> Result<SeeResponse> {
    request.validate()?;
    let SeeRequest { frame, explain, ref entities, ref environment, ref exposures, .. } = *request;
    let seed = (!request.predictable).then_some(request.seed);
    let agents = sorted_by_unique(&request.agents, "agents", "id", |agent| agent.id)?;
    let scenes = context.place_scenes(frame, &request.scenes, environment)?;
    let view = View::new(
        &ViewRequest { frame, entities, environment, exposures, flashes: None },
        &agents,
        &scenes,
        context,
    )?;
    let pairs = view.proxies.pairs_with(&agents, &context.limits)?;
    check_limit!(context.limits, rows, if explain { pairs } else { 0 })?;
    let luck = |agent, entity| luck(seed, agent, entity);
    check_forecast(&view, &agents, pairs, frame, &luck, LateLimit::rows(context.limits.rows))?;
    let mut sightings = context.agent_rows(
        &agents,
        pairs,
        Scouting::None,
        |index, scratch: &mut SightScratch, rows| {
            let agent = agents[index];
            let eye = Eye::new(agent, frame, &scenes);
            each_look(
                Viewpoint { view: &view, eye: &eye },
                explain,
                &|entity| luck(agent.id, entity),
                scratch,
                &mut |look| {
                    rows.push(look.row(&eye, frame));
                    if let (true, Some(row)) = (look.level > Level::Unseen, rows.last_mut()) {
                        RangeError::new(agent, seed, eye.position, look.target).apply(row, frame);
                    }
                },
            );
        },
    )?;
    sightings.iter_mut().for_each(|row| row.reason = row.reason.within(request.vocabulary));
    Ok(SeeResponse { sightings })
}

#[derive(Default)]
pub struct SightScratch<'a> {
    candidates: Candidates,
    pair: PairScratch<'a>,
    /// The pairs for which lines were traced, and those lines, summed until the caller resets them.
    /// Rays of light are left out, so that neither count depends on a cache or on who looked first.
    pub traced_pairs: u64,
    pub rays: u64,
}

/// Reports what the eye sees, or with `explain` every target, in the order of their ids.
pub fn each_look<'a>(
    viewpoint: Viewpoint<'a, '_>,
    explain: bool,
    luck: &dyn Fn(i64) -> f64,
    scratch: &mut SightScratch<'a>,
    report: &mut dyn FnMut(Look<'a>),
) {
    let Viewpoint { view, eye } = viewpoint;
    let SightScratch { candidates, pair: scratch, traced_pairs, rays } = scratch;
    if explain {
        candidates.take_all(view, eye);
    } else {
        candidates.take_likely(view, eye, luck, &mut scratch.work);
    }
    // A lamp and its spot are one thing, which is placed at the spot only if the lamp is unseen.
    let mut lamp: Option<Look> = None;
    for &Candidate { index, blocked } in &candidates.entries {
        let target = &view.targets[index as usize];
        let is_its_spot = |lamp: &Look| lamp.target.entity.id == target.entity.id;
        if lamp.as_ref().is_some_and(|lamp| !is_its_spot(lamp)) {
            lamp.take().into_iter().for_each(&mut *report);
        }
        if lamp.as_ref().is_some_and(|lamp| lamp.level > Level::Unseen) {
            continue;
        }
        let Some(look) = SightPair::new(view, eye, target).look(blocked, explain, luck, scratch)
        else {
            continue;
        };
        if target.lamp().is_none() {
            report(look);
        } else if target.is_lamp() || look.level > Level::Unseen {
            lamp = Some(look);
        }
    }
    lamp.into_iter().for_each(report);
    let work = std::mem::take(&mut scratch.work);
    *traced_pairs += work.pairs;
    *rays += work.lines;
}
