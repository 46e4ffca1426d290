//! A scene as the caller gives it, and how that becomes triangles with materials.

use std::collections::BTreeSet;

use super::heightmap::Heightmap;
use super::rules::{MaterialRule, RuleMatcher};
use super::see_through::SeeThrough;
use crate::base::error::{Result, Within, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::base::reflect::{Record, choice, record};
use crate::base::validate::{between, each, up_to, valid, vector};
use crate::formats::{Buffer, UNTAGGED, buffer_names, read_level_file};
use crate::geometry::{Bounds, Vec3};
use crate::world::{Frame, Material, Surface};

const MOST_MATERIALS: usize = 1024;
const EMPTY: &str =
    "the scene is empty, and blocks nothing: its file or its arrays hold no triangles";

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
    /// Triangles, a level file, or a heightmap.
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
        /// Terrain of `material`, in place of triangles or a file.
        heightmap: Heightmap => valid;
    }
}

#[derive(Default)]
pub struct Mesh {
    /// Corners, and an index into `surfaces`.
    pub triangles: Vec<([Vec3; 3], u16)>,
    pub surfaces: Vec<Surface>,
    pub names: BTreeSet<String>,
    pub unmatched: Vec<String>,
    pub warnings: Vec<String>,
}

impl SceneSource {
    /// About the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let buffers: usize = self.buffers.iter().map(|it| it.data.len()).sum();
        let mesh = size_of_val(&self.vertices[..])
            + size_of_val(&self.triangles[..])
            + size_of_val(&self.triangle_materials[..]);
        let materials = size_of_val(&self.materials[..]) + size_of_val(&self.rules[..]);
        self.file.len() + buffers + mesh + materials + size_of_val(&self.heightmap.heights[..])
    }

    /// The names of the buffers that must be given with a level file.
    pub fn buffer_names(file: &[u8]) -> Result<Vec<String>> {
        buffer_names(file).within("file")
    }

    pub(super) fn read(&self, frame: Frame, limits: &Limits) -> Result<Mesh> {
        check_limit!(limits, triangles, self.triangles.len().max(self.heightmap.triangle_count()))?;
        check_limit!(
            limits,
            file_bytes,
            self.file.len() + self.buffers.iter().map(|buffer| buffer.data.len()).sum::<usize>()
        )?;
        self.validate()?;
        let has_triangles = !self.vertices.is_empty() || !self.triangles.is_empty();
        let mut mesh = match (has_triangles, !self.file.is_empty(), self.heightmap.is_given()) {
            (_, false, false) => self.read_triangles(frame),
            (false, true, false) => self.read_file(frame, limits).within("file"),
            (false, false, true) => self.read_heightmap(frame).within("heightmap"),
            (true, true, false) => {
                Err(invalid("give a file or triangles, not both")).within("file")
            }
            _ => Err(invalid("cannot be given with a file or triangles")).within("heightmap"),
        }?;
        if mesh.triangles.is_empty() {
            mesh.warnings.push(EMPTY.to_owned());
        }
        Ok(mesh)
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
            unmatched: RuleMatcher::new(&self.rules).unmatched(),
            ..Mesh::default()
        })
    }

    fn read_heightmap(&self, frame: Frame) -> Result<Mesh> {
        Ok(Mesh {
            triangles: self.heightmap.triangles(frame)?.map(|corners| (corners, 0)).collect(),
            surfaces: vec![self.material.surface()?],
            unmatched: RuleMatcher::new(&self.rules).unmatched(),
            ..Mesh::default()
        })
    }

    fn read_file(&self, frame: Frame, limits: &Limits) -> Result<Mesh> {
        let imported = |[x, y, z]: [f64; 3]| {
            let point = if self.up == UpAxis::Z { [x, z, -y] } else { [x, y, z] }
                .map(|part| part * self.scale);
            vector(&point).within("vertex").map(|()| frame.gltf_point_in(point))
        };
        let mut rules = RuleMatcher::new(&self.rules);
        let mut first_rule_for = |name: &str| rules.first_rule_for(name);
        let level = read_level_file(&self.file, &self.buffers, &mut first_rule_for, limits)?;
        let surfaces = self.surfaces(self.rules.iter().map(|rule| &rule.material))?;
        let mut unruled = SeeThrough::new(&level.finishes, surfaces);
        let triangles = level.triangles.into_iter().map(|triangle| {
            let [a, b, c] = triangle.corners.map(imported);
            let surface = match triangle.tag {
                UNTAGGED => unruled.surface_for(triangle.finish),
                rule => rule,
            };
            Ok(([a?, b?, c?], surface))
        });
        Ok(Mesh {
            triangles: triangles.collect::<Result<_>>()?,
            warnings: unruled.warnings(),
            surfaces: unruled.surfaces,
            unmatched: rules.unmatched(),
            names: rules.names,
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
