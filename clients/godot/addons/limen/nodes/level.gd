## What is under this node blocks sight, light and sound. It must not move: use a LimenBox for a door.
## Each level is loaded and prepared when it enters the tree, so use one for each streamed cell.
class_name LimenLevel
extends Node3D

const Triangles = preload("../triangles.gd")

const GROUP = &"limen_levels"

## Such as "concrete", "brick" or "wood". The metadata `limen_material` sets another from a node down.
@export var material := "concrete"
## Takes a static body's collision shapes in place of its meshes, which are usually finer.
@export var prefers_collision := false
## A glTF binary or OBJ file to read in place of the nodes. Import it as "Keep File".
@export_file("*.glb", "*.obj") var file := ""

var _is_stale := true


func _init() -> void:
	add_to_group(GROUP)


## Has the level read again before the next tick, after its nodes have changed.
func rebuild() -> void:
	_is_stale = true


## Its SceneSource, and the other fields of its PlacedScene.
func export() -> Dictionary:
	if file != "":
		return _export_file()
	var triangles := Triangles.new()
	triangles.prefers_collision = prefers_collision
	triangles.leaves_out = _is_apart
	return {"scene": triangles.scene_of(self, material), "placement": {}}


func _export_file() -> Dictionary:
	var bytes := FileAccess.get_file_as_bytes(file)
	# This fails in the editor too, where the file could be read, so that it is not found too late.
	var import := ConfigFile.new()
	import.load(file + ".import")
	if bytes.is_empty() or import.get_value("remap", "importer", "keep") != "keep":
		push_error('Limen: an exported game cannot read %s. Import it as "Keep File"' % file)
	if bytes.is_empty():
		return {"scene": {}, "placement": {}}
	var xyz := preload("../perception_loop.gd").xyz
	var placement := {
		"position": xyz.call(global_position),
		"forward": xyz.call(-global_basis.z),
		"up": xyz.call(global_basis.y),
		"scale": global_basis.get_scale().x,
	}
	return {"scene": {"file": bytes, "material": {"name": material}}, "placement": placement}


# What moves, and what is another level's.
static func _is_apart(node: Node) -> bool:
	var moves := node is PhysicsBody3D and (node is AnimatableBody3D or not node is StaticBody3D)
	return moves or node is LimenLevel or node is LimenBox or node is LimenPerceivable
