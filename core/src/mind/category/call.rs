//! Categorize: each agent sorts what it perceives into categories of its own (Lozano et al.).

use std::collections::BTreeMap;

use super::fuzzy_art::{FuzzyArt, Settings};
use super::lower_bound::fewest_categories;
use crate::base::error::{Result, Within, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::base::reflect::{Record, record};
use crate::base::validate::{between, positive, share};
use crate::context::Context;
use crate::runtime::cancellation::stop_if_cancelled;
use crate::state::{Network, State};

const MOST_FEATURES: f64 = 65_536.0;

record! {
    /// Presents samples, in order, to the Fuzzy ART networks of their agents.
    pub struct CategorizeRequest {
        /// One sample after another, each value from 0 to 1. With none, every network is read out.
        features: Vec<f64>;
        /// Values per sample.
        width: u32 => |&width: &u32| between(0.0, MOST_FEATURES)(&width.into());
        /// The id of each sample's agent, or one for all. Default: agent 0.
        agent: Vec<i64>;
        /// From an earlier reply. Default: nothing is learnt yet.
        state: Vec<u8>;
        /// The match that a category must reach, from 0 to 1. Default 0.75.
        vigilance: f64 = 0.75 => share;
        /// Larger values favour narrower categories. Default 0.001.
        choice: f64 = 0.001 => positive(1e6);
        /// Above 0, up to 1. Default 1.
        learning_rate: f64 = 1.0 => positive(1.0);
        /// Classifies without changing the networks.
        freeze_learning: bool;
    }
}

record! {
    /// What became of one sample.
    pub struct Assignment {
        /// The agent's id.
        agent: i64;
        /// Counted from 0 for each agent; -1 for a novel sample while learning is frozen.
        category: i64;
        /// From 0 to 1. For a novel sample, the best match that fell short.
        r#match: f64;
        /// Whether no known category reached the vigilance.
        novel: bool;
    }
}

record! {
    /// One category of one agent.
    pub struct Category {
        /// The agent's id.
        agent: i64;
        /// Its number.
        category: i64;
        /// Its share of the agent's samples in this call. Those above 0 are the short-term memory.
        activity: f64;
        /// How many samples it has ever learnt from.
        samples: u64;
        /// The low corner of its box, then 1 minus the high corner.
        weights: Vec<f64>;
    }
}

record! {
    /// The answer to [`CategorizeRequest`].
    pub struct CategorizeResponse {
        /// One for each sample, in their order.
        assignments: Vec<Assignment>;
        /// Of the agents that had samples, sorted by agent and number.
        categories: Vec<Category>;
        /// For the next call.
        state: Vec<u8>;
    }
}

pub fn categorize(request: &CategorizeRequest, context: &Context) -> Result<CategorizeResponse> {
    let count = sample_count(request, &context.limits)?;
    let mut state = State::open(&request.state)?;
    let mut rows_by_agent = BTreeMap::<i64, Vec<usize>>::new();
    for row in 0..count {
        let agent = request.agent.get(row).or(request.agent.first()).copied().unwrap_or(0);
        rows_by_agent.entry(agent).or_default().push(row);
    }
    let lessons: Vec<_> = rows_by_agent.into_iter().collect();
    let outcomes = context.workers.pieces(&lessons, count as u64, |_, piece| {
        let known = |agent| state.agents.get(agent).and_then(|mind| mind.network.as_ref());
        piece
            .iter()
            .map(|(agent, rows)| teach(request, *agent, rows, known(agent), &context.limits))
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
    for (index, feature) in request.features.iter().enumerate() {
        share(feature).map_err(|error| {
            error.within(format_args!("features[{}][{}]", index / width, index % width))
        })?;
    }
    match request.agent.len() {
        ids if ids <= 1 || ids == count => Ok(count),
        ids => Err(invalid(format_args!("has {ids} ids for {count} samples"))).within("agent"),
    }
}

fn teach(
    request: &CategorizeRequest,
    agent: i64,
    rows: &[usize],
    known: Option<&Network>,
    limits: &Limits,
) -> Result<(Vec<Assignment>, Option<Network>)> {
    let CategorizeRequest { width, vigilance, choice, learning_rate, .. } = *request;
    if let Some(network) = known.filter(|network| network.width != width) {
        return Err(invalid(format_args!(
            "has {width} values per sample, but agent {agent} has learnt from {}",
            network.width
        )))
        .within("features");
    }
    check_limit!(limits, categories, fewest_categories(request, rows, limits.categories))?;
    let (width, settings) = (width as usize, Settings { vigilance, choice, learning_rate });
    let mut art = known.map_or_else(|| FuzzyArt::new(width), FuzzyArt::restore);
    let mut assignments = Vec::with_capacity(rows.len());
    for row in rows {
        stop_if_cancelled();
        let (winner, r#match) = art.present(&request.features[row * width..][..width], settings);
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

fn read_out(agent: i64, network: &Network, assignments: &[Assignment]) -> Vec<Category> {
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
