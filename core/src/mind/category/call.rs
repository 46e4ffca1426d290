//! Categorize: presents each agent's samples to its network, in order.

use std::collections::BTreeMap;

use super::api::{Assignment, CategorizeRequest, CategorizeResponse, Category};
use super::fuzzy_art::{ArtSettings, FuzzyArt, Resonance};
use super::growth_forecast::check_growth;
use crate::base::error::{Result, Within, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::base::reflect::Record;
use crate::base::validate::share;
use crate::context::Context;
use crate::runtime::cancellation::stop_if_cancelled;
use crate::state::saved;

/// Looking for a cancellation may read a clock, which takes as long as a small sample.
const SAMPLES_PER_CHECK: usize = 8;

pub fn categorize(request: &CategorizeRequest, context: &Context) -> Result<CategorizeResponse> {
    let count = sample_count(request, &context.limits)?;
    let mut state = saved::State::open(&request.state)?;
    let mut rows_by_agent = BTreeMap::<i64, Vec<usize>>::new();
    for row in 0..count {
        let agent = request.agent.get(row).or(request.agent.first()).copied().unwrap_or(0);
        rows_by_agent.entry(agent).or_default().push(row);
    }
    let lessons: Vec<_> = rows_by_agent.into_iter().collect();
    let known = |agent: i64| state.agents.get(&agent).and_then(|mind| mind.network.as_ref());
    for (agent, rows) in &lessons {
        check_width(request.width, *agent, known(*agent))?;
        check_growth(request, rows, known(*agent), context.limits.categories)?;
    }
    let outcomes = context.workers.pieces(&lessons, count as u64, |_, piece| {
        piece
            .iter()
            .map(|(agent, rows)| teach(request, *agent, rows, known(*agent), &context.limits))
            .collect::<Vec<_>>()
    });

    let mut response = CategorizeResponse {
        assignments: vec![Assignment::default(); count],
        ..CategorizeResponse::default()
    };
    for ((agent, rows), outcome) in lessons.iter().zip(outcomes.into_iter().flatten()) {
        let (assignments, network) = outcome?;
        if let Some(network) = network {
            response.categories.extend(read_out(*agent, &network, &assignments));
            state.agents.entry(*agent).or_default().network = Some(network);
        }
        rows.iter()
            .zip(assignments)
            .for_each(|(&row, assignment)| response.assignments[row] = assignment);
    }
    if count == 0 {
        let networks =
            state.agents.iter().filter_map(|(&agent, mind)| Some((agent, mind.network.as_ref()?)));
        response
            .categories
            .extend(networks.flat_map(|(agent, network)| read_out(agent, network, &[])));
    }
    response.state = state.seal();
    Ok(response)
}

/// Checks the request on the way.
fn sample_count(request: &CategorizeRequest, limits: &Limits) -> Result<usize> {
    let (values, width) = (request.features.len(), request.width as usize);
    check_limit!(limits, samples, values)?;
    request.validate()?;
    if !values.is_multiple_of(width) {
        return Err(invalid(format_args!(
            "has {values} values, which do not make samples of width {width}"
        )))
        .within("features");
    }
    let count = values.checked_div(width).unwrap_or(0);
    check_limit!(limits, rows, count)?;
    if let Some(index) = request.features.iter().position(|it| !(0.0..=1.0).contains(it)) {
        share(&request.features[index]).map_err(|error| {
            error.within(format_args!("features[{}][{}]", index / width, index % width))
        })?;
    }
    match request.agent.len() {
        ids if ids <= 1 || ids == count => Ok(count),
        ids => Err(invalid(format_args!("has {ids} ids for {count} samples"))).within("agent"),
    }
}

fn check_width(width: u32, agent: i64, known: Option<&saved::Network>) -> Result<()> {
    let Some(network) = known.filter(|network| network.width != width) else { return Ok(()) };
    Err(invalid(format_args!(
        "has {width} values per sample, but agent {agent} has learnt from {}",
        network.width
    )))
    .within("features")
}

fn teach(
    request: &CategorizeRequest,
    agent: i64,
    rows: &[usize],
    known: Option<&saved::Network>,
    limits: &Limits,
) -> Result<(Vec<Assignment>, Option<saved::Network>)> {
    let CategorizeRequest { width, vigilance, choice, learning_rate, .. } = *request;
    let (width, settings) = (width as usize, ArtSettings { vigilance, choice, learning_rate });
    let mut art = known.map_or_else(|| FuzzyArt::new(width), FuzzyArt::restore);
    let mut assignments = Vec::with_capacity(rows.len());
    for (number, row) in rows.iter().enumerate() {
        if number % SAMPLES_PER_CHECK == 0 {
            stop_if_cancelled();
        }
        let Resonance { winner, r#match } =
            art.present(&request.features[row * width..][..width], settings);
        let category = match winner {
            _ if request.freeze_learning => winner,
            Some(category) => {
                art.learn(category, settings.learning_rate);
                winner
            }
            None => {
                check_limit!(limits, categories, art.len() + 1)?;
                Some(art.commit())
            }
        };
        assignments.push(Assignment {
            agent,
            category: category.map_or(-1, |category| category as i64),
            r#match,
            novel: winner.is_none(),
        });
    }
    Ok((assignments, art.save()))
}

fn read_out(agent: i64, network: &saved::Network, assignments: &[Assignment]) -> Vec<Category> {
    let mut wins = vec![0usize; network.samples.len()];
    assignments
        .iter()
        .filter_map(|row| usize::try_from(row.category).ok())
        .for_each(|category| wins[category] += 1);
    let category = |(number, weights): (usize, &[f64])| Category {
        agent,
        category: number as i64,
        activity: wins[number] as f64 / assignments.len().max(1) as f64,
        samples: network.samples[number],
        weights: weights.to_vec(),
    };
    network.weights.chunks(2 * network.width as usize).enumerate().map(category).collect()
}
