//! How much of what is behind it a glTF material lets be seen.

use super::schema::MaterialSpec;
use crate::formats::mesh::{AlphaTexture, Finish};

/// What passes a pane that transmits fully: as much as passes the built-in glass.
const PANE_TRANSPARENCY: f64 = 0.9;
/// Textures are not read, so one that blends is taken to cover this share. Limen's own.
const TEXTURE_COVERAGE: f64 = 0.5;
/// glTF's default.
const ALPHA_CUTOFF: f64 = 0.5;
const LONGEST_NAME_CHARS: usize = 64;

pub fn finish_of(index: usize, material: &MaterialSpec) -> Finish {
    let extensions = material.extensions.as_ref();
    let colour = extensions
        .and_then(|it| it.specular_glossiness.as_ref())
        .or(material.pbr_metallic_roughness.as_ref());
    let factor = colour.and_then(|it| it.base_color_factor.as_ref()?.get(3));
    let alpha = factor.map_or(1.0, |alpha| alpha.clamp(0.0, 1.0));
    let is_textured = colour.is_some_and(|it| it.base_color_texture.is_some());
    let (coverage, texture) = match material.alpha_mode.as_deref() {
        Some("BLEND") if is_textured => (alpha * TEXTURE_COVERAGE, Some(AlphaTexture::Blended)),
        Some("BLEND") => (alpha, None),
        // A texture only lowers alpha, so all of this one is cut away.
        Some("MASK") if alpha < material.alpha_cutoff.unwrap_or(ALPHA_CUTOFF) => (0.0, None),
        Some("MASK") => (1.0, Some(AlphaTexture::CutOut)),
        _ => (1.0, None),
    };
    let transmission = extensions.and_then(|it| it.transmission.as_ref()?.transmission_factor);
    let transmitted = PANE_TRANSPARENCY * transmission.unwrap_or(0.0).clamp(0.0, 1.0);
    Finish {
        name: match &material.name {
            Some(name) => name.chars().take(LONGEST_NAME_CHARS).collect(),
            None => format!("material {index}"),
        },
        transparency: 1.0 - coverage * (1.0 - transmitted),
        texture,
    }
}
