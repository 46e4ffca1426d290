//! Builds the wide tree, by collapsing a binary one.

use super::sah::{Aabb, BinaryBvh};
use super::tree::{Bvh, Face, LEAF, Leaf, Node, WIDTH};
use super::window::creases;

impl Bvh {
    pub fn new(faces: &[Face]) -> Self {
        if faces.is_empty() {
            return Self::default();
        }
        let extent = faces
            .iter()
            .flat_map(|face| face.corners.as_flattened())
            .fold(0.0, |most, x| x.abs().max(most));
        let binary = BinaryBvh::new(faces);
        let costs = collapse_costs(&binary);
        let surfaces = surfaces(&binary, faces);
        let density = |node: usize| surfaces[node] / area(&binary, node).max(f32::MIN_POSITIVE);
        // Growing the leaves by doubling would be the peak of a large build's memory.
        let leaves = Vec::with_capacity(binary.nodes.len().div_ceil(2));
        let mut bvh = Self { nodes: vec![Node::EMPTY], leaves, extent, stack_size: 1 };
        let mut pending = vec![(0, 0, 0)];
        while let Some((source, node, waiting)) = pending.pop() {
            let mut children = Vec::with_capacity(WIDTH);
            open(&binary, &costs, source, WIDTH, &mut children);
            // Traversal takes the last child first, and the densest is the likeliest blocker.
            children.sort_by(|&a, &b| density(a).total_cmp(&density(b)));
            bvh.stack_size = bvh.stack_size.max(waiting + children.len());
            for (lane, &child) in children.iter().enumerate() {
                let source = &binary.nodes[child];
                let index = if source.first_child.is_none() {
                    let members = &binary.faces[source.members.clone()];
                    bvh.leaves
                        .push(Leaf::new(members.iter().map(|&(_, face)| &faces[face as usize])));
                    (bvh.leaves.len() - 1) as u32 | LEAF
                } else {
                    pending.push((child, bvh.nodes.len(), waiting + lane));
                    bvh.nodes.push(Node::EMPTY);
                    (bvh.nodes.len() - 1) as u32
                };
                bvh.nodes[node].set(lane, &source.bounds, index);
            }
        }
        bvh.nodes.shrink_to_fit();
        bvh
    }
}

impl Node {
    const EMPTY: Self = {
        let (low, high) = ([f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]);
        Self { planes: [low, low, low, high, high, high], children: [0; WIDTH] }
    };

    fn set(&mut self, lane: usize, bounds: &Aabb, child: u32) {
        for axis in 0..3 {
            self.planes[axis][lane] = bounds.low[axis];
            self.planes[axis + 3][lane] = bounds.high[axis];
        }
        self.children[lane] = child;
    }
}

impl Leaf {
    fn new<'a>(faces: impl Iterator<Item = &'a Face> + Clone) -> Self {
        let corners = [[[f32::NAN; WIDTH]; 3]; 3];
        let mut leaf = Self { corners, materials: [0; WIDTH], creases: creases(faces.clone()) };
        for (lane, face) in faces.enumerate() {
            for (lanes, &value) in
                leaf.corners.as_flattened_mut().iter_mut().zip(face.corners.as_flattened())
            {
                lanes[lane] = value;
            }
            leaf.materials[lane] = face.material;
        }
        leaf
    }
}

fn area(binary: &BinaryBvh, node: usize) -> f32 {
    binary.nodes[node].bounds.half_area()
}

/// Twice the area of the triangles under each node.
fn surfaces(binary: &BinaryBvh, faces: &[Face]) -> Vec<f32> {
    let of_face = |&(_, face): &(Aabb, u32)| {
        let [a, b, c] = faces[face as usize].corners.map(nalgebra::Vector3::from);
        (b - a).cross(&(c - a)).norm()
    };
    let mut surfaces = vec![0.0; binary.nodes.len()];
    for (node, branch) in binary.nodes.iter().enumerate().rev() {
        surfaces[node] = match branch.first_child {
            Some(first) => surfaces[first] + surfaces[first + 1],
            None => binary.faces[branch.members.clone()].iter().map(of_face).sum(),
        };
    }
    surfaces
}

/// `costs[node][n - 1]` is the least area of wide nodes with which the subtree fits in `n` lanes
/// (Ylitie, Karras & Laine 2017).
fn collapse_costs(binary: &BinaryBvh) -> Vec<[f32; WIDTH]> {
    let mut costs = vec![[0.0; WIDTH]; binary.nodes.len()];
    for (node, branch) in binary.nodes.iter().enumerate().rev() {
        let Some(first) = branch.first_child else { continue };
        costs[node][0] = area(binary, node) + best_split(&costs, first, WIDTH).1;
        for lanes in 2..=WIDTH {
            costs[node][lanes - 1] = best_split(&costs, first, lanes).1.min(costs[node][0]);
        }
    }
    costs
}

/// How many of `lanes` the first of two siblings should get, and the cost of both.
fn best_split(costs: &[[f32; WIDTH]], first: usize, lanes: usize) -> (usize, f32) {
    (1..lanes)
        .map(|share| (share, costs[first][share - 1] + costs[first + 1][lanes - share - 1]))
        .fold((1, f32::INFINITY), |best, split| if split.1 < best.1 { split } else { best })
}

/// Replaces `node` by at most `lanes` of its descendants.
fn open(
    binary: &BinaryBvh,
    costs: &[[f32; WIDTH]],
    node: usize,
    lanes: usize,
    children: &mut Vec<usize>,
) {
    let Some(first) = binary.nodes[node].first_child else { return children.push(node) };
    let share = best_split(costs, first, lanes).0;
    for (child, lanes) in [(first, share), (first + 1, lanes - share)] {
        if costs[child][lanes - 1] < costs[child][0] {
            open(binary, costs, child, lanes, children);
        } else {
            children.push(child);
        }
    }
}
