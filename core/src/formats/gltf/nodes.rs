//! Flattens a glTF's nodes and instances into triangles.

use nalgebra::{Quaternion, UnitQuaternion};

use super::accessor::Data;
use super::pose::{Pose, PosedVertices, Transform};
use super::schema::{Document, Node, Primitive, item};
use crate::base::error::{Result, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::formats::mesh::{Tag, TaggedTriangle, UNTAGGED};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;
/// Towards the limit on triangles, this many morph targets count as one more copy of a mesh.
const TARGETS_PER_COPY: usize = 8;

pub fn flatten_nodes(
    data: &Data,
    tag: &mut dyn FnMut(&str) -> Tag,
    limits: &Limits,
) -> Result<Vec<TaggedTriangle>> {
    let document = data.document;
    let roots = roots(document)?;
    let order = parents_first(&document.nodes)?;
    let uses = uses_per_node(&document.nodes, &roots, &order)?;
    check_limit!(limits, triangles, expanded_size(data, &uses)?)?;
    let transforms =
        if document.skins.is_empty() { Vec::new() } else { transforms(&document.nodes, &order) };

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
        if node.is_hidden() {
            continue;
        }
        let (transform, tag) = (parent * local_transform(node), inherited.min(node_tags[index]));
        pending.extend(node.children.iter().rev().map(|&child| (child, transform, tag)));
        let Some(mesh) = node.mesh else { continue };
        let spec = &document.meshes[mesh];
        let pose = Pose {
            weights: node.weights.as_deref().or(spec.weights.as_deref()).unwrap_or_default(),
            skin: node.skin.map(|skin| item(&document.skins, "skin", skin)).transpose()?,
            transforms: &transforms,
        };
        let mut unshared = None;
        let parts = match if has_own_pose(node) { &mut unshared } else { &mut meshes[mesh] } {
            Some(parts) => parts,
            slot => slot.insert(read_mesh(data, &spec.primitives, &pose, &material_tags)?),
        };
        // Joints place a skinned mesh, not its node.
        let transform = if node.skin.is_some() { Transform::identity() } else { transform };
        for instance in 0..instance_count(data, node)? {
            let transform = transform * instance_transform(data, node, instance)?;
            triangles.extend(parts.iter().map(|part| TaggedTriangle {
                corners:
                    part.corners.map(|corner| transform.transform_point(&corner.into()).into()),
                tag: part.tag.min(tag).min(mesh_tags[mesh]),
                finish: part.finish,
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

/// Every node, each after all its parents.
fn parents_first(nodes: &[Node]) -> Result<Vec<usize>> {
    let mut parents_left = vec![0usize; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, "node", child)?;
        parents_left[child] += 1;
    }
    let mut ready: Vec<usize> = (0..nodes.len()).filter(|&node| parents_left[node] == 0).collect();
    let mut order = Vec::with_capacity(nodes.len());
    while let Some(node) = ready.pop() {
        order.push(node);
        for &child in &nodes[node].children {
            parents_left[child] -= 1;
            if parents_left[child] == 0 {
                ready.push(child);
            }
        }
    }
    match parents_left.iter().position(|&left| left > 0) {
        Some(node) => Err(invalid(format_args!("has a cycle of nodes at or above node {node}"))),
        None => Ok(order),
    }
}

/// How often each node is reached. Shared children multiply, so this is counted, not walked.
fn uses_per_node(nodes: &[Node], roots: &[usize], order: &[usize]) -> Result<Vec<u64>> {
    let mut uses = vec![0u64; nodes.len()];
    for &root in roots {
        item(nodes, "node", root)?;
        uses[root] += 1;
    }
    for &node in order.iter().filter(|&&node| !nodes[node].is_hidden()) {
        for &child in &nodes[node].children {
            uses[child] = uses[child].saturating_add(uses[node]);
        }
    }
    Ok(uses)
}

/// Where each node is, shown or not, since any may be a joint.
fn transforms(nodes: &[Node], order: &[usize]) -> Vec<Transform> {
    let mut transforms = vec![Transform::identity(); nodes.len()];
    for &node in order {
        transforms[node] *= local_transform(&nodes[node]);
        for &child in &nodes[node].children {
            transforms[child] = transforms[node];
        }
    }
    transforms
}

fn local_transform(node: &Node) -> Transform {
    node.matrix.map_or_else(
        || compose(node.translation, node.rotation, node.scale),
        |matrix| Transform::from_column_slice(&matrix),
    )
}

/// Whether its mesh must be read again for it alone.
fn has_own_pose(node: &Node) -> bool {
    node.skin.is_some() || node.weights.is_some()
}

/// The number of triangles, or of placements where a file has more of those.
fn expanded_size(data: &Data, uses: &[u64]) -> Result<u64> {
    // For each mesh, its triangles and the parts that one reading of it visits.
    let mut meshes = Vec::new();
    for mesh in &data.document.meshes {
        let (mut size, mut parts) = (0u64, 0u64);
        for primitive in &mesh.primitives {
            let count = triangle_count(data.document, primitive)? as u64;
            let copies = 1 + (primitive.targets.len() / TARGETS_PER_COPY) as u64;
            (size, parts) = (size.saturating_add(count.saturating_mul(copies)), parts + 1);
        }
        meshes.push((size, parts));
    }
    let (mut triangles, mut placements) = (0u64, 0u64);
    for (node, &uses) in data.document.nodes.iter().zip(uses) {
        let &(size, parts) = node.mesh.map_or(Ok(&(0, 0)), |mesh| item(&meshes, "mesh", mesh))?;
        if node.is_hidden() {
            placements = placements.saturating_add(uses);
            continue;
        }
        let copies = uses.saturating_mul(instance_count(data, node)?.max(1) as u64);
        let rereads = if has_own_pose(node) { uses.saturating_mul(parts) } else { 0 };
        triangles = triangles.saturating_add(copies.saturating_mul(size));
        placements = placements.saturating_add(copies.max(rereads));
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
    pose: &Pose,
    material_tags: &[Tag],
) -> Result<Vec<TaggedTriangle>> {
    let mut triangles = Vec::new();
    for primitive in primitives {
        let count = triangle_count(data.document, primitive)?;
        let Some(positions) = primitive.attributes.position.filter(|_| count > 0) else { continue };
        let positions = PosedVertices::new(data, primitive, positions, pose)?;
        let indices = primitive.indices.map(|indices| data.accessor::<1>(indices)).transpose()?;
        let corner = |n: usize| {
            positions
                .get(indices.as_ref().map_or(Ok(n), |indices| Ok(indices.get(n)?[0] as usize))?)
        };
        let material = primitive.material.filter(|&material| material < material_tags.len());
        let tag = material.map_or(UNTAGGED, |material| material_tags[material]);
        let finish = material.map(|material| material as u32);
        for n in 0..count {
            let [a, b, c] = match primitive.mode {
                Some(STRIP) => [n, n + 1 + n % 2, n + 2 - n % 2],
                Some(FAN) => [0, n + 1, n + 2],
                _ => [3 * n, 3 * n + 1, 3 * n + 2],
            };
            triangles.push(TaggedTriangle {
                corners: [corner(a)?, corner(b)?, corner(c)?],
                tag,
                finish,
            });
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
