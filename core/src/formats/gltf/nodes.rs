//! Flattens a glTF's nodes and instances into triangles.

use nalgebra::{Matrix4, Quaternion, UnitQuaternion};

use super::accessor::Data;
use super::schema::{Document, Node, Primitive, item};
use crate::base::error::{Result, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::formats::mesh::{Tag, TaggedTriangle, UNTAGGED};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

type Transform = Matrix4<f64>;

pub fn flatten_nodes(
    data: &Data,
    tag: &mut dyn FnMut(&str) -> Tag,
    limits: &Limits,
) -> Result<Vec<TaggedTriangle>> {
    let document = data.document;
    let roots = roots(document)?;
    let uses = uses_per_node(document, &roots)?;
    check_limit!(limits, triangles, expanded_size(data, &uses)?)?;

    let mut tag = |name: &Option<String>| name.as_deref().map_or(UNTAGGED, &mut *tag);
    let material_tags: Vec<Tag> =
        document.materials.iter().map(|material| tag(&material.name)).collect();
    let mesh_tags: Vec<Tag> = document.meshes.iter().map(|mesh| tag(&mesh.name)).collect();
    let node_tags: Vec<Tag> = document.nodes.iter().map(|node| tag(&node.name)).collect();

    let mut meshes: Vec<Option<Vec<TaggedTriangle>>> =
        document.meshes.iter().map(|_| None).collect();
    let mut triangles = Vec::new();
    let mut pending: Vec<_> =
        roots.iter().rev().map(|&root| (root, Transform::identity(), UNTAGGED)).collect();
    while let Some((index, parent, inherited)) = pending.pop() {
        let node = &document.nodes[index];
        let local = node.matrix.map_or_else(
            || compose(node.translation, node.rotation, node.scale),
            |matrix| Transform::from_column_slice(&matrix),
        );
        let (transform, tag) = (parent * local, inherited.min(node_tags[index]));
        pending.extend(node.children.iter().rev().map(|&child| (child, transform, tag)));
        let Some(mesh) = node.mesh else { continue };
        let parts = match &mut meshes[mesh] {
            Some(parts) => parts,
            slot => {
                slot.insert(read_mesh(data, &document.meshes[mesh].primitives, &material_tags)?)
            }
        };
        // Joints place a skinned mesh, not its node. It is taken in its bind pose.
        let transform = if node.skin.is_some() { Transform::identity() } else { transform };
        for instance in 0..instance_count(data, node)? {
            let transform = transform * instance_transform(data, node, instance)?;
            triangles.extend(parts.iter().map(|part| TaggedTriangle {
                corners:
                    part.corners.map(|corner| transform.transform_point(&corner.into()).into()),
                tag: part.tag.min(tag).min(mesh_tags[mesh]),
            }));
        }
    }
    Ok(triangles)
}

/// The nodes of the default scene, or without scenes all that have no parent.
fn roots(document: &Document) -> Result<Vec<usize>> {
    if !document.scenes.is_empty() {
        return Ok(item(&document.scenes, "scene", document.scene.unwrap_or(0))?.nodes.clone());
    }
    let children: std::collections::HashSet<_> =
        document.nodes.iter().flat_map(|node| &node.children).collect();
    Ok((0..document.nodes.len()).filter(|node| !children.contains(node)).collect())
}

/// How often each node is reached. Shared children multiply, so this is counted, not walked.
fn uses_per_node(document: &Document, roots: &[usize]) -> Result<Vec<u64>> {
    let nodes = &document.nodes;
    let (mut uses, mut parents_left) = (vec![0u64; nodes.len()], vec![0usize; nodes.len()]);
    for &root in roots {
        item(nodes, "node", root)?;
        uses[root] += 1;
    }
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, "node", child)?;
        parents_left[child] += 1;
    }
    let mut ready: Vec<usize> = (0..nodes.len()).filter(|&node| parents_left[node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &child in &nodes[node].children {
            uses[child] = uses[child].saturating_add(uses[node]);
            parents_left[child] -= 1;
            if parents_left[child] == 0 {
                ready.push(child);
            }
        }
    }
    match parents_left.iter().position(|&left| left > 0) {
        Some(node) => Err(invalid(format_args!("has a cycle of nodes at or above node {node}"))),
        None => Ok(uses),
    }
}

/// The number of triangles, or of placements where a file has more of those.
fn expanded_size(data: &Data, uses: &[u64]) -> Result<u64> {
    let mut mesh_sizes = Vec::new();
    for mesh in &data.document.meshes {
        let counts =
            mesh.primitives.iter().map(|primitive| triangle_count(data.document, primitive));
        mesh_sizes.push(
            counts
                .into_iter()
                .try_fold(0u64, |sum, count| Ok(sum.saturating_add(count? as u64)))?,
        );
    }
    let (mut triangles, mut placements) = (0u64, 0u64);
    for (node, &uses) in data.document.nodes.iter().zip(uses) {
        let copies = uses.saturating_mul(instance_count(data, node)?.max(1) as u64);
        let size = node.mesh.map_or(Ok(&0), |mesh| item(&mesh_sizes, "mesh", mesh))?;
        triangles = triangles.saturating_add(copies.saturating_mul(*size));
        placements = placements.saturating_add(copies);
    }
    Ok(triangles.max(placements))
}

fn triangle_count(document: &Document, primitive: &Primitive) -> Result<usize> {
    let Some(positions) = primitive.attributes.position else { return Ok(0) };
    let corners =
        item(&document.accessors, "accessor", primitive.indices.unwrap_or(positions))?.count;
    Ok(match primitive.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => corners / 3,
        STRIP | FAN => corners.saturating_sub(2),
        // Points and lines hide nothing.
        _ => 0,
    })
}

fn read_mesh(
    data: &Data,
    primitives: &[Primitive],
    material_tags: &[Tag],
) -> Result<Vec<TaggedTriangle>> {
    let mut triangles = Vec::new();
    for primitive in primitives {
        let count = triangle_count(data.document, primitive)?;
        let Some(positions) = primitive.attributes.position.filter(|_| count > 0) else { continue };
        let positions = data.accessor::<3>(positions)?;
        let indices = primitive.indices.map(|indices| data.accessor::<1>(indices)).transpose()?;
        let corner = |n: usize| {
            positions
                .get(indices.as_ref().map_or(Ok(n), |indices| Ok(indices.get(n)?[0] as usize))?)
        };
        let tag = primitive
            .material
            .and_then(|material| material_tags.get(material).copied())
            .unwrap_or(UNTAGGED);
        for n in 0..count {
            let [a, b, c] = match primitive.mode {
                Some(STRIP) => [n, n + 1 + n % 2, n + 2 - n % 2],
                Some(FAN) => [0, n + 1, n + 2],
                _ => [3 * n, 3 * n + 1, 3 * n + 2],
            };
            triangles.push(TaggedTriangle { corners: [corner(a)?, corner(b)?, corner(c)?], tag });
        }
    }
    Ok(triangles)
}

fn instance_count(data: &Data, node: &Node) -> Result<usize> {
    let attributes = node.extensions.instancing.as_ref().map(|instancing| &instancing.attributes);
    match attributes.and_then(|given| given.translation.or(given.rotation).or(given.scale)) {
        Some(accessor) => Ok(item(&data.document.accessors, "accessor", accessor)?.count),
        None => Ok(1),
    }
}

fn instance_transform(data: &Data, node: &Node, instance: usize) -> Result<Transform> {
    fn part<const N: usize>(
        data: &Data,
        accessor: Option<usize>,
        instance: usize,
    ) -> Result<Option<[f64; N]>> {
        accessor.map(|accessor| data.accessor(accessor)?.get(instance)).transpose()
    }
    let Some(instancing) = &node.extensions.instancing else { return Ok(Transform::identity()) };
    let given = &instancing.attributes;
    Ok(compose(
        part(data, given.translation, instance)?,
        part(data, given.rotation, instance)?,
        part(data, given.scale, instance)?,
    ))
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> Transform {
    let rotation = rotation
        .and_then(|xyzw| UnitQuaternion::try_new(Quaternion::from(xyzw), 0.0))
        .unwrap_or_default();
    Transform::new_translation(&translation.unwrap_or_default().into())
        * rotation.to_homogeneous()
        * Transform::new_nonuniform_scaling(&scale.unwrap_or([1.0; 3]).into())
}
