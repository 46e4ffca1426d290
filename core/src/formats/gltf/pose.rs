//! Where a mesh's vertices are before any animation: morphed by default weights, then skinned.

use nalgebra::{Matrix4, Point3, Vector3};

use super::accessor::{Accessor, Data};
use super::schema::{Primitive, SkinSpec, item};
use crate::base::error::Result;

pub type Transform = Matrix4<f64>;

/// What shapes one node's copy of a mesh.
pub struct Pose<'a> {
    /// One for each morph target.
    pub weights: &'a [f64],
    pub skin: Option<&'a SkinSpec>,
    /// Of every node, in the file's axes. It may be empty where there is no skin.
    pub transforms: &'a [Transform],
}

/// The vertices of one primitive, in a pose.
pub struct PosedVertices<'a> {
    positions: Accessor<'a, 3>,
    /// Displacements, with their weights.
    morphs: Vec<(Accessor<'a, 3>, f64)>,
    /// Four joints for each vertex, and their weights.
    influences: Vec<[Accessor<'a, 4>; 2]>,
    inverse_binds: Option<Accessor<'a, 16>>,
    joints: &'a [usize],
    transforms: &'a [Transform],
}

impl<'a> PosedVertices<'a> {
    pub fn new(
        data: &'a Data,
        primitive: &Primitive,
        positions: usize,
        pose: &Pose<'a>,
    ) -> Result<Self> {
        let mut morphs = Vec::new();
        for (target, &weight) in primitive.targets.iter().zip(pose.weights) {
            if let Some(offsets) = target.position.filter(|_| weight != 0.0)
                && item(&data.document.accessors, "accessor", offsets)?.has_data()
            {
                morphs.push((data.accessor(offsets)?, weight));
            }
        }
        let mut influences = Vec::new();
        for (joints, weights) in primitive.attributes.influences().filter(|_| pose.skin.is_some()) {
            influences.push([data.accessor(joints)?, data.accessor(weights)?]);
        }
        let inverse_binds = pose.skin.and_then(|skin| skin.inverse_bind_matrices);
        Ok(Self {
            positions: data.accessor(positions)?,
            morphs,
            influences,
            inverse_binds: inverse_binds.map(|index| data.accessor(index)).transpose()?,
            joints: pose.skin.map_or(&[], |skin| &skin.joints),
            transforms: pose.transforms,
        })
    }

    pub fn get(&self, vertex: usize) -> Result<[f64; 3]> {
        let mut point = Point3::from(self.positions.get(vertex)?);
        for (offsets, weight) in &self.morphs {
            point += Vector3::from(offsets.get(vertex)?) * *weight;
        }
        let (mut sum, mut total_weight) = (Vector3::zeros(), 0.0);
        for [joints, weights] in &self.influences {
            for (joint, weight) in joints.get(vertex)?.into_iter().zip(weights.get(vertex)?) {
                if weight > 0.0 {
                    sum += self.moved_by(joint as usize, point)?.coords * weight;
                    total_weight += weight;
                }
            }
        }
        // Weights should add up to 1, but rounded ones do not.
        Ok(if total_weight > 0.0 { sum / total_weight } else { point.coords }.into())
    }

    fn moved_by(&self, joint: usize, point: Point3<f64>) -> Result<Point3<f64>> {
        let transform = item(self.transforms, "node", *item(self.joints, "joint", joint)?)?;
        let unbound = match &self.inverse_binds {
            Some(all) => Transform::from_column_slice(&all.get(joint)?).transform_point(&point),
            None => point,
        };
        Ok(transform.transform_point(&unbound))
    }
}
