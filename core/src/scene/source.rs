//! A scene as the caller gives it, and how that becomes triangles with materials.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use crate::base::error::{Result, Within, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::base::reflect::{Record, choice, record};
use crate::base::validate::{between, each, text, up_to, valid, vector};
use crate::formats::gltf::buffer_names;
use crate::formats::{Buffer, Tag, UNTAGGED, read_level_file};
use crate::geometry::{Bounds, Vec3};
use crate::world::{Frame, Material, Surface};

const MOST_MATERIALS: usize = 1024;
const MOST_NAMES_LISTED: usize = 1000;

choice! {
    /// Which axis of a file points up.
    pub enum UpAxis {
        /// As in glTF.
        Y = "y",
        /// As in much CAD software.
        Z = "z",
    }
}

record! {
    /// Gives a material to the parts of a file that have a certain name.
    pub struct MaterialRule {
        /// Matches the name of a material, mesh, node, object or group, in any letter case.
        /// `*` and `?` are wildcards.
        pattern: String => text;
        /// What those parts are made of.
        material: Material => valid;
    }
}

record! {
    /// Triangles, or a level file.
    pub struct SceneSource {
        /// In the request's frame.
        vertices: Vec<[f64; 3]> => each(vector);
        /// Indices into `vertices`. Both faces block.
        triangles: Vec<[u32; 3]>;
        /// For each triangle, an index into `materials`. Default: all are of `material`.
        triangle_materials: Vec<u32>;
        /// The materials that `triangle_materials` chooses from.
        materials: Vec<Material> => up_to(MOST_MATERIALS, valid);
        /// A glTF, GLB or OBJ file, in place of `vertices` and `triangles`.
        file: Vec<u8>;
        /// The files that a glTF names; see [`SceneSource::buffer_names`].
        buffers: Vec<Buffer> => each(valid);
        /// The file's up axis.
        up: UpAxis;
        /// Metres per unit of the file. Default 1.
        scale: f64 = 1.0 => between(1e-9, 1e9);
        /// Materials for the file's parts. The first rule that matches wins.
        rules: Vec<MaterialRule> => up_to(MOST_MATERIALS, valid);
        /// The material of everything else.
        material: Material => valid;
    }
}

pub struct Mesh {
    /// Corners, and an index into `surfaces`.
    pub triangles: Vec<([Vec3; 3], u16)>,
    pub surfaces: Vec<Surface>,
    pub names: BTreeSet<String>,
    pub unmatched: Vec<String>,
}

impl SceneSource {
    /// The names of the buffers that must be given with a level file.
    pub fn buffer_names(file: &[u8]) -> Result<Vec<String>> {
        buffer_names(file).within("file")
    }

    pub(super) fn read(&self, frame: Frame, limits: &Limits) -> Result<Mesh> {
        check_limit!(limits, triangles, self.triangles.len())?;
        check_limit!(
            limits,
            file_bytes,
            self.file.len() + self.buffers.iter().map(|buffer| buffer.data.len()).sum::<usize>()
        )?;
        self.validate()?;
        if self.file.is_empty() {
            return self.read_triangles(frame);
        }
        if !self.vertices.is_empty() || !self.triangles.is_empty() {
            return Err(invalid("give a file or triangles, not both")).within("file");
        }
        self.read_file(frame, limits).within("file")
    }

    /// Those of `materials`, then the default.
    fn surfaces<'a>(
        &'a self,
        materials: impl Iterator<Item = &'a Material>,
    ) -> Result<Vec<Surface>> {
        materials.chain([&self.material]).map(Material::surface).collect()
    }

    fn read_triangles(&self, frame: Frame) -> Result<Mesh> {
        let (given, needed) = (self.triangle_materials.len(), self.triangles.len());
        if given != 0 && given != needed {
            return Err(invalid(format_args!("has {given} values for {needed} triangles")))
                .within("triangle_materials");
        }
        let out_of_range = |index, count, what| {
            invalid(format_args!("index {index} is out of range for {count} {what}"))
        };
        let triangle = |(row, indices): (usize, &[u32; 3])| {
            let [a, b, c] = indices.map(|index| {
                let vertex =
                    self.vertices.get(index as usize).map(|&vertex| frame.vector_in(vertex));
                vertex
                    .ok_or_else(|| out_of_range(index, self.vertices.len(), "vertices"))
                    .within_row("triangles", row)
            });
            let material = match self.triangle_materials.get(row) {
                None => self.materials.len() as u16,
                Some(&index) if (index as usize) < self.materials.len() => index as u16,
                Some(&index) => {
                    return Err(out_of_range(index, self.materials.len(), "materials"))
                        .within_row("triangle_materials", row);
                }
            };
            Ok(([a?, b?, c?], material))
        };
        Ok(Mesh {
            triangles: self.triangles.iter().enumerate().map(triangle).collect::<Result<_>>()?,
            surfaces: self.surfaces(self.materials.iter())?,
            names: BTreeSet::new(),
            unmatched: self.rules.iter().map(|rule| rule.pattern.clone()).collect(),
        })
    }

    fn read_file(&self, frame: Frame, limits: &Limits) -> Result<Mesh> {
        let mut patterns: Vec<_> = self
            .rules
            .iter()
            .map(|rule| (WildMatch::new_case_insensitive(&rule.pattern), false))
            .collect();
        let mut names = BTreeSet::new();
        let mut first_rule_for = |name: &str| {
            if !name.is_empty() && names.insert(name.to_owned()) && names.len() > MOST_NAMES_LISTED
            {
                names.pop_last();
            }
            let mut first = UNTAGGED;
            for (rule, (pattern, matched)) in patterns.iter_mut().enumerate() {
                if pattern.matches(name) {
                    (first, *matched) = (first.min(rule as Tag), true);
                }
            }
            first
        };
        let imported = |[x, y, z]: [f64; 3]| {
            let point = if self.up == UpAxis::Z { [x, z, -y] } else { [x, y, z] }
                .map(|part| part * self.scale);
            vector(&point).within("vertex").map(|()| frame.gltf_point_in(point))
        };
        let triangles = read_level_file(&self.file, &self.buffers, &mut first_rule_for, limits)?
            .into_iter()
            .map(|triangle| {
                let [a, b, c] = triangle.corners.map(imported);
                Ok(([a?, b?, c?], triangle.tag.min(self.rules.len() as Tag)))
            });
        Ok(Mesh {
            triangles: triangles.collect::<Result<_>>()?,
            surfaces: self.surfaces(self.rules.iter().map(|rule| &rule.material))?,
            names,
            unmatched: self
                .rules
                .iter()
                .zip(patterns)
                .filter(|(_, (_, matched))| !matched)
                .map(|(rule, _)| rule.pattern.clone())
                .collect(),
        })
    }
}

impl Mesh {
    /// A point at the origin where there are no triangles.
    pub fn bounds(&self) -> Bounds {
        let origin = self.triangles.is_empty().then(Vec3::zeros);
        Bounds::of(self.triangles.iter().flat_map(|(corners, _)| *corners).chain(origin))
    }
}
