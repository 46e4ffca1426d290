//! The part of glTF 2.0 that gives shape and transparency. Whatever else a file holds is never
//! looked at, so it cannot make the file unreadable.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::error::{Result, invalid};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    pub asset: Asset,
    pub scene: Option<usize>,
    #[serde(default)]
    pub scenes: Vec<SceneSpec>,
    #[serde(default)]
    pub nodes: Vec<Node>,
    #[serde(default)]
    pub meshes: Vec<MeshSpec>,
    #[serde(default)]
    pub skins: Vec<SkinSpec>,
    #[serde(default)]
    pub materials: Vec<MaterialSpec>,
    #[serde(default)]
    pub accessors: Vec<AccessorSpec>,
    #[serde(default)]
    pub buffer_views: Vec<BufferView>,
    #[serde(default)]
    pub buffers: Vec<BufferSpec>,
    #[serde(default)]
    pub extensions_required: Vec<String>,
}

#[derive(Deserialize)]
pub struct Asset {
    pub version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SceneSpec {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub weights: Option<Vec<f64>>,
    pub extensions: NodeExtensions,
}

impl Node {
    /// A hidden node hides all that is below it too.
    pub fn is_hidden(&self) -> bool {
        self.extensions.visibility.as_ref().is_some_and(|it| it.visible == Some(false))
    }
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SkinSpec {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: InstanceAttributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct InstanceAttributes {
    pub translation: Option<usize>,
    pub rotation: Option<usize>,
    pub scale: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MeshSpec {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f64>>,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    pub mode: Option<u32>,
    #[serde(default)]
    pub targets: Vec<MorphTarget>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct MorphTarget {
    pub position: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct Attributes {
    pub position: Option<usize>,
    joints_0: Option<usize>,
    joints_1: Option<usize>,
    joints_2: Option<usize>,
    joints_3: Option<usize>,
    weights_0: Option<usize>,
    weights_1: Option<usize>,
    weights_2: Option<usize>,
    weights_3: Option<usize>,
}

impl Attributes {
    /// The accessors of joints and of their weights, for the first 16 joints of a vertex.
    pub fn influences(&self) -> impl Iterator<Item = (usize, usize)> {
        let joints = [self.joints_0, self.joints_1, self.joints_2, self.joints_3];
        let weights = [self.weights_0, self.weights_1, self.weights_2, self.weights_3];
        joints.into_iter().zip(weights).filter_map(|(joints, weights)| joints.zip(weights))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MaterialSpec {
    pub name: Option<String>,
    pub alpha_mode: Option<String>,
    pub alpha_cutoff: Option<f64>,
    pub pbr_metallic_roughness: Option<Colour>,
    pub extensions: Option<MaterialExtensions>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Colour {
    #[serde(alias = "diffuseFactor")]
    pub base_color_factor: Option<Vec<f64>>,
    #[serde(alias = "diffuseTexture")]
    pub base_color_texture: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct MaterialExtensions {
    #[serde(rename = "KHR_materials_transmission")]
    pub transmission: Option<Transmission>,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    pub specular_glossiness: Option<Colour>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Transmission {
    pub transmission_factor: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AccessorSpec {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

impl AccessorSpec {
    /// One without data is all zeros, unless an extension holds its data.
    pub fn has_data(&self) -> bool {
        self.buffer_view.is_some() || self.sparse.is_some()
    }
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: usize,
    #[serde(default)]
    pub byte_offset: usize,
    #[serde(default)]
    pub component_type: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub struct BufferSpec {
    pub uri: Option<String>,
}

/// An item that the file refers to by index.
pub fn item<'a, T>(list: &'a [T], what: &str, index: usize) -> Result<&'a T> {
    list.get(index).ok_or_else(|| {
        invalid(format_args!("refers to {what} {index}, but has only {}", list.len()))
    })
}
