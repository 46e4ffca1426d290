//! Which of the caller's rules gives its material to each name in a level file.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use crate::base::reflect::record;
use crate::base::validate::{text, valid};
use crate::formats::{Tag, UNTAGGED};
use crate::world::Material;

const MOST_NAMES_LISTED: usize = 1000;

record! {
    /// Gives a material to the parts of a file that have a certain name.
    pub struct MaterialRule {
        /// Matches the name of a material, mesh, node, object or group, in any letter case.
        /// `*` and `?` are wildcards. `glass` also matches a numbered copy, such as `Glass.001`.
        pattern: String => text;
        /// What those parts are made of.
        material: Material => valid;
    }
}

/// Matches names against rules, and keeps track of both.
pub struct RuleMatcher<'a> {
    patterns: Vec<Pattern<'a>>,
    /// The first of those that it was asked about, in sorted order.
    pub names: BTreeSet<String>,
}

struct Pattern<'a> {
    text: &'a str,
    wildcards: WildMatch,
    has_matched: bool,
}

impl<'a> RuleMatcher<'a> {
    pub fn new(rules: &'a [MaterialRule]) -> Self {
        let pattern = |rule: &'a MaterialRule| Pattern {
            text: &rule.pattern,
            wildcards: WildMatch::new_case_insensitive(&rule.pattern),
            has_matched: false,
        };
        Self { patterns: rules.iter().map(pattern).collect(), names: BTreeSet::new() }
    }

    pub fn first_rule_for(&mut self, name: &str) -> Tag {
        if !name.is_empty()
            && self.names.insert(name.to_owned())
            && self.names.len() > MOST_NAMES_LISTED
        {
            self.names.pop_last();
        }
        // A rule that is written for this very copy beats one for the original.
        let names_the_copy = |it: &Pattern| it.text.contains('.') && it.wildcards.matches(name);
        let original = original_of(name).filter(|_| !self.patterns.iter().any(names_the_copy));
        let mut first = UNTAGGED;
        for (rule, pattern) in self.patterns.iter_mut().enumerate() {
            if original.into_iter().chain([name]).any(|it| pattern.wildcards.matches(it)) {
                (first, pattern.has_matched) = (first.min(rule as Tag), true);
            }
        }
        first
    }

    pub fn unmatched(&self) -> Vec<String> {
        self.patterns.iter().filter(|it| !it.has_matched).map(|it| it.text.to_owned()).collect()
    }
}

/// Blender names the copies of `Glass` `Glass.001`, `Glass.002` and so on.
fn original_of(name: &str) -> Option<&str> {
    let (original, number) = name.rsplit_once('.')?;
    (number.len() >= 3 && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(original)
}
