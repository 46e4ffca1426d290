## Gathers the triangles of meshes, CSG, grid maps, multimeshes and collision shapes.
## What is hidden is left out. The metadata `limen_material` sets the material from a node down.
extends RefCounted

# Of round collision shapes, whose own debug meshes have thousands of triangles.
const SEGMENTS = 16

## A static body has either its shapes or its meshes exported. With both, this chooses the shapes.
var prefers_collision := false
## Takes a node, and says whether to leave out all from there down.
var leaves_out := func(_node: Node) -> bool: return false

var _corners := PackedVector3Array()
var _materials := []
var _triangle_materials := PackedInt32Array()
var _faces_by_resource := {}


## A SceneSource, in global coordinates.
func scene_of(root: Node, material: String) -> Dictionary:
	_add_tree(root, material, false)
	return {
		"vertices": _coordinates(),
		"triangles": PackedInt32Array(range(_corners.size())),
		"triangle_materials": _triangle_materials,
		"materials": _materials.map(func(name): return {"name": name}),
		"material": {"name": material},
	}


func _coordinates():
	var bytes := _corners.to_byte_array()
	return bytes.to_float64_array() if OS.has_feature("double") else bytes.to_float32_array()


func _add_tree(node: Node, material: String, is_replaced: bool) -> void:
	if node is Node3D and not node.visible:
		return
	material = node.get_meta("limen_material", material)
	if node is StaticBody3D:
		is_replaced = _has_shapes_that_count(node)
	if node is CollisionShape3D or node is CollisionPolygon3D:
		if is_replaced and node.get_parent() is StaticBody3D and not node.disabled:
			_add_shapes(node, material)
	elif not is_replaced:
		# An imported mesh has its body as a child.
		if not (node is MeshInstance3D and node.get_children().any(_has_shapes_that_count)):
			_add_drawn(node, material)
	for child in node.get_children():
		if not leaves_out.call(child):
			_add_tree(child, material, is_replaced)


func _has_shapes_that_count(node: Node) -> bool:
	if not node is StaticBody3D or not node.visible or leaves_out.call(node):
		return false
	if not Array(node.get_shape_owners()).any(func(it): return not node.is_shape_owner_disabled(it)):
		return false
	return prefers_collision or not (node.get_parent() is MeshInstance3D or _draws(node))


static func _draws(node: Node) -> bool:
	if node is Node3D and not node.visible:
		return false
	var is_drawn := node is MeshInstance3D or node is MultiMeshInstance3D or node is CSGShape3D
	return is_drawn or node.get_children().any(_draws)


func _add_drawn(node: Node, material: String) -> void:
	if node is GeometryInstance3D:
		var is_far_detail: bool = node.visibility_range_begin > 0
		if is_far_detail or node.cast_shadow == node.SHADOW_CASTING_SETTING_SHADOWS_ONLY:
			return
	if node is MeshInstance3D:
		_add(node.mesh, node.global_transform, material)
	elif node is MultiMeshInstance3D and node.multimesh != null:
		for placement in _placements(node.multimesh):
			_add(node.multimesh.mesh, node.global_transform * placement, material)
	elif node is CSGShape3D and node.is_root_shape():
		# Godot works the mesh out only at the end of the frame in which the shape is added.
		node._update_shape()
		_add_listed(node.get_meshes(), node.global_transform, material)
	elif node is GridMap:
		_add_listed(node.get_meshes(), node.global_transform, material)


# A headless Godot keeps a multimesh's buffer, but answers get_instance_transform with identity.
static func _placements(multimesh: MultiMesh) -> Array[Transform3D]:
	var placements: Array[Transform3D] = []
	var buffer := multimesh.buffer
	if multimesh.transform_format != MultiMesh.TRANSFORM_3D or buffer.is_empty():
		return placements
	var stride := 12 + 4 * int(multimesh.use_colors) + 4 * int(multimesh.use_custom_data)
	var count := multimesh.visible_instance_count
	for at in range(0, buffer.size() if count < 0 else count * stride, stride):
		var columns := []
		for n in range(at, at + 4):
			columns.append(Vector3(buffer[n], buffer[n + 4], buffer[n + 8]))
		placements.append(Transform3D(columns[0], columns[1], columns[2], columns[3]))
	return placements


# The list has a transform and then a mesh, for each mesh.
func _add_listed(list: Array, placement: Transform3D, material: String) -> void:
	for n in range(0, list.size(), 2):
		_add(list[n + 1], placement * list[n], material)


# The body has already cut a CollisionPolygon3D into convex shapes.
func _add_shapes(node: Node3D, material: String) -> void:
	var body: StaticBody3D = node.get_parent()
	for id in body.get_shape_owners():
		if body.shape_owner_get_owner(id) == node:
			for n in body.shape_owner_get_shape_count(id):
				_add(body.shape_owner_get_shape(id, n), node.global_transform, material)


func _add(resource: Resource, placement: Transform3D, material: String) -> void:
	if resource == null:
		return
	if not resource in _faces_by_resource:
		_faces_by_resource[resource] = _faces(resource)
	var faces: PackedVector3Array = _faces_by_resource[resource]
	_corners.append_array(placement * faces)
	if not material in _materials:
		_materials.append(material)
	var indices := PackedInt32Array()
	indices.resize(roundi(faces.size() / 3.0))
	indices.fill(_materials.find(material))
	_triangle_materials.append_array(indices)


static func _faces(resource: Resource) -> PackedVector3Array:
	if resource is Mesh or resource is ConcavePolygonShape3D:
		return resource.get_faces()
	if resource is WorldBoundaryShape3D:
		return []
	var mesh: PrimitiveMesh
	if resource is CylinderShape3D:
		mesh = CylinderMesh.new()
		mesh.top_radius = resource.radius
		mesh.bottom_radius = resource.radius
		mesh.height = resource.height
		mesh.rings = 0
	elif resource is CapsuleShape3D or resource is SphereShape3D:
		mesh = CapsuleMesh.new()
		mesh.height = resource.height if resource is CapsuleShape3D else 2 * resource.radius
		mesh.radius = resource.radius
		mesh.rings = 3
	else:
		# A copy is filled even if the shape's node has `debug_fill` off.
		return resource.duplicate().get_debug_mesh().get_faces()
	mesh.radial_segments = SEGMENTS
	return mesh.get_faces()
