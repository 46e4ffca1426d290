//! What becomes of the materials that a level file marks as see-through, where no rule matches.

use std::collections::BTreeSet;

use crate::formats::{AlphaTexture, Finish};
use crate::world::Surface;

/// Transparency is rounded to hundredths, which bounds the number of surfaces.
const STEPS: usize = 100;
const MOST_NAMES_IN_A_WARNING: usize = 20;

/// Gives out indices into a list of surfaces, whose last was the default when it began.
pub struct SeeThrough<'a> {
    finishes: &'a [Finish],
    is_used: Vec<bool>,
    pub surfaces: Vec<Surface>,
    default: usize,
    /// For each step of transparency, the copy of the default that has it.
    copies: [Option<usize>; STEPS],
}

impl<'a> SeeThrough<'a> {
    pub fn new(finishes: &'a [Finish], surfaces: Vec<Surface>) -> Self {
        let (is_used, default) = (vec![false; finishes.len()], surfaces.len() - 1);
        Self { finishes, is_used, surfaces, default, copies: [None; STEPS] }
    }

    /// The default surface, made as transparent as the finish is. Sound meets it unchanged.
    pub fn surface_for(&mut self, finish: Option<u32>) -> u16 {
        let Some(finish) = finish.map(|index| index as usize) else { return self.default as u16 };
        self.is_used[finish] = true;
        // It stops short of 1, at which steering would walk through the surface.
        let step = (self.finishes[finish].transparency * STEPS as f64).round() as usize;
        let step = step.min(STEPS - 1);
        let (transparency, default) = (step as f64 / STEPS as f64, &self.surfaces[self.default]);
        if transparency <= default.transparency {
            return self.default as u16;
        }
        *self.copies[step].get_or_insert_with(|| {
            self.surfaces.push(Surface { transparency, ..self.surfaces[self.default].clone() });
            self.surfaces.len() - 1
        }) as u16
    }

    /// About the finishes in use whose transparency had to be guessed.
    pub fn warnings(&self) -> Vec<String> {
        let guesses = [
            (AlphaTexture::CutOut, "are cut out, but count as solid"),
            (AlphaTexture::Blended, "blend by a texture, which counts as half clear"),
        ];
        let warning = |(kind, guess)| {
            let used = self.finishes.iter().zip(&self.is_used).filter(|(_, is_used)| **is_used);
            let names: BTreeSet<_> =
                used.filter(|(it, _)| it.texture == Some(kind)).map(|(it, _)| &it.name).collect();
            let listed: Vec<_> = names.iter().take(MOST_NAMES_IN_A_WARNING).collect();
            let more = match names.len() - listed.len() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            (!names.is_empty()).then(|| {
                format!(
                    "the materials {listed:?}{more} {guess}, since textures are not read; \
                     give each a rule with its transparency"
                )
            })
        };
        guesses.into_iter().filter_map(warning).collect()
    }
}
