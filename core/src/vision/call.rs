//! See: takes each agent through the targets of its world.

use super::api::{SeeRequest, SeeResponse};
use super::culling::Shortlist;
use super::eye::Eye;
use super::occluders::Corridor;
use super::pair::{Look, Pair};
use super::view::{Sights, View};
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::base::reflect::Record;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::math::random::{Draws, Purpose};

/// One draw per pair, never per call: else looking more often would find more. Without a seed,
/// thresholds are sharp.
pub fn luck(seed: Option<u64>, agent: i64, entity: i64) -> f64 {
    seed.map_or(0.5, |seed| Draws::new(seed, Purpose::Sighting, &[agent, entity]).uniform())
}

pub fn see(request: &SeeRequest, context: &Context) -> Result<SeeResponse> {
    request.validate()?;
    let SeeRequest { frame, explain, ref entities, ref environment, ref exposures, .. } = *request;
    let seed = (!request.predictable).then_some(request.seed);
    let agents = sorted_by_unique(&request.agents, "agents", "id", |agent| agent.id)?;
    let stage = context.place_scenes(frame, &request.scenes, environment)?;
    let view =
        View::new(&Sights { frame, entities, environment, exposures }, &agents, &stage, context)?;
    let pairs = view.marks.pairs_with(&agents, &context.limits)?;
    check_limit!(context.limits, rows, if explain { pairs } else { 0 })?;
    let sightings =
        context.agent_rows(&agents, pairs, |index, scratch: &mut SightScratch, rows| {
            let agent = agents[index];
            let eye = Eye::new(agent, frame);
            each_look(
                &view,
                &eye,
                explain,
                |entity| luck(seed, agent.id, entity),
                scratch,
                |look| rows.push(look.row(&eye, frame)),
            );
        })?;
    Ok(SeeResponse { sightings })
}

#[derive(Default)]
pub struct SightScratch<'a> {
    shortlist: Shortlist,
    corridor: Corridor<'a>,
}

/// Reports what `eye` sees, or with `explain` every target, in the order of their ids.
pub fn each_look<'a>(
    view: &'a View<'a>,
    eye: &Eye,
    explain: bool,
    luck: impl Fn(i64) -> f64,
    scratch: &mut SightScratch<'a>,
    mut report: impl FnMut(Look<'a>),
) {
    let SightScratch { shortlist, corridor } = scratch;
    if explain {
        shortlist.take_all(view, eye);
    } else {
        shortlist.take_likely(view, eye, &luck);
    }
    for &(place, shade) in &shortlist.entries {
        let pair = Pair::new(view, eye, &view.targets[place as usize]);
        if let Some(look) = pair.look(shade, explain, &luck, corridor) {
            report(look);
        }
    }
}
