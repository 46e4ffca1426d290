## What the nodes that a LimenWorld gathers have in common.
extends Node3D

# Automatic ids lie above those that a game is likely to give.
const FIRST_AUTOMATIC_ID = 1 << 32

## Unique among nodes of its class. At 0 it follows from the node's path, which suits saved games.
@export var id := 0
## While it is off, the node is left out of ticks.
@export var active := true
## Further fields of its message in the schema. A Vector3 may stand for an Xyz.
@export var settings := {}


func _enter_tree() -> void:
	if id == 0:
		id = FIRST_AUTOMATIC_ID + str(get_path()).hash()


## The nodes of a group by their ids, which it first makes unique.
static func roll_call(tree: SceneTree, group: StringName) -> Dictionary:
	var by_id := {}
	for member in tree.get_nodes_in_group(group):
		if member.id in by_id:
			if member.id < FIRST_AUTOMATIC_ID:
				push_warning("Limen: %s has an id that is taken" % member.get_path())
			member.id = FIRST_AUTOMATIC_ID + str(member.get_path()).hash()
			while member.id in by_id:
				member.id += 1
		by_id[member.id] = member
	return by_id


# The node as it is now, in values that the worker may keep. See request.gd.
func _row(fields: Dictionary) -> Dictionary:
	fields["id"] = id
	fields["pose"] = global_transform
	if not settings.is_empty():
		fields["settings"] = settings.duplicate(true)
	return fields
