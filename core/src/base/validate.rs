//! What values the fields of a request may take.

use std::cmp::Ordering;

use super::error::{Result, Within, invalid};
use super::reflect::Record;

/// Keeps the products of the single-precision triangle test finite.
pub const LARGEST_COORDINATE: f64 = 1e9;
/// Leaves room for Unix time, at a resolution below a millisecond.
const LARGEST_TIME_S: f64 = 1e12;
const LONGEST_TEXT_BYTES: usize = 256;

/// From `low` to `high`, both included.
pub fn between(low: f64, high: f64) -> impl Fn(&f64) -> Result<()> {
    move |&value| {
        if (low..=high).contains(&value) {
            return Ok(());
        }
        let [low, high, value] = [low, high, value].map(short);
        Err(invalid(format_args!("must be a finite number from {low} to {high}, not {value}")))
    }
}

/// Above zero, up to `high`.
pub fn positive(high: f64) -> impl Fn(&f64) -> Result<()> {
    move |&value| {
        if value > 0.0 && value <= high {
            return Ok(());
        }
        let [high, value] = [high, value].map(short);
        Err(invalid(format_args!(
            "must be a finite number above 0 and at most {high}, not {value}"
        )))
    }
}

fn short(value: f64) -> String {
    let plain = value == 0.0 || (1e-4..1e6).contains(&value.abs());
    if plain { format!("{value}") } else { format!("{value:e}") }
}

pub fn share(value: &f64) -> Result<()> {
    between(0.0, 1.0)(value)
}

pub fn length(value: &f64) -> Result<()> {
    between(0.0, LARGEST_COORDINATE)(value)
}

pub fn instant(value: &f64) -> Result<()> {
    between(-LARGEST_TIME_S, LARGEST_TIME_S)(value)
}

pub fn time_span(value: &f64) -> Result<()> {
    positive(LARGEST_TIME_S)(value)
}

pub fn lux(value: &f64) -> Result<()> {
    between(0.0, 1e9)(value)
}

pub fn priority(value: &f64) -> Result<()> {
    between(0.0, 1e6)(value)
}

#[inline]
pub fn vector(value: &[f64; 3]) -> Result<()> {
    if value.iter().fold(true, |all, part| all & (part.abs() <= LARGEST_COORDINATE)) {
        return Ok(());
    }
    value.iter().try_for_each(between(-LARGEST_COORDINATE, LARGEST_COORDINATE))
}

pub fn direction(value: &[f64; 3]) -> Result<()> {
    vector(value)?;
    // Shorter vectors underflow when they are squared.
    if value.iter().all(|part| part.abs() < 1e-100) {
        return Err(invalid("must not be zero"));
    }
    Ok(())
}

/// One or two sides may be zero, for a sign or a pane.
pub fn size(value: &[f64; 3]) -> Result<()> {
    value.iter().try_for_each(length)?;
    direction(value)
}

pub fn text(value: &impl AsRef<str>) -> Result<()> {
    match value.as_ref().len() {
        0..=LONGEST_TEXT_BYTES => Ok(()),
        bytes => Err(invalid(format_args!(
            "has {bytes} bytes; at most {LONGEST_TEXT_BYTES} are allowed"
        ))),
    }
}

pub fn valid<R: Record>(record: &R) -> Result<()> {
    record.validate()
}

pub fn optional<T>(rule: impl Fn(&T) -> Result<()>) -> impl Fn(&Option<T>) -> Result<()> {
    move |value| value.as_ref().map_or(Ok(()), &rule)
}

pub fn each<T>(rule: impl Fn(&T) -> Result<()>) -> impl Fn(&Vec<T>) -> Result<()> {
    up_to(usize::MAX, rule)
}

/// A list of at most `most` items.
pub fn up_to<T>(most: usize, rule: impl Fn(&T) -> Result<()>) -> impl Fn(&Vec<T>) -> Result<()> {
    move |items| {
        if items.len() > most {
            return Err(invalid(format_args!(
                "has {} items; at most {most} are allowed",
                items.len()
            )));
        }
        items.iter().enumerate().try_for_each(|(row, item)| rule(item).within_row("", row))
    }
}

/// The rows in the order of their keys, so that the caller's order never shapes a result.
/// Two rows with one key are an error that names `list[row].field`.
pub fn sorted_by_unique<'a, T, K: PartialOrd>(
    rows: &'a [T],
    list: &str,
    field: &str,
    key: impl Fn(&'a T) -> K,
) -> Result<Vec<&'a T>> {
    let compare = |a: usize, b: usize| key(&rows[a]).partial_cmp(&key(&rows[b]));
    let order = unique_order(rows.len(), &compare, list, field)?;
    Ok(order.into_iter().map(|row| &rows[row]).collect())
}

/// It is not generic, so that the sort is compiled once.
fn unique_order(
    count: usize,
    compare: &dyn Fn(usize, usize) -> Option<Ordering>,
    list: &str,
    field: &str,
) -> Result<Vec<usize>> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| compare(a, b).unwrap_or(Ordering::Equal));
    if let Some(pair) =
        order.windows(2).find(|pair| compare(pair[0], pair[1]) == Some(Ordering::Equal))
    {
        let problem =
            invalid(format_args!("duplicate of {list}[{}]; each must be unique", pair[0]));
        return Err(problem).within(field).within_row(list, pair[1]);
    }
    Ok(order)
}
