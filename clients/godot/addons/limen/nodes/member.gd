## What the nodes that a LimenWorld gathers have in common.
## Each has `_describe`, which binds its values to a function of rows.gd for the worker to call.
extends Node3D

const Rows = preload("rows.gd")

# Automatic ids lie above those that a game is likely to give.
const FIRST_AUTOMATIC_ID = 1 << 32

## Unique among nodes of its class. At 0 it follows from the node's path, which suits saved games.
@export var id := 0:
	set(given):
		id = given
		changes += 1
## While it is off, the node is left out of ticks.
@export var active := true
## Further fields of its message in the schema. A Vector3 may stand for an Xyz.
@export var settings := {}

## Counts the times that any member has come, gone or changed its id.
static var changes := 0


# Godot calls this in each class, so a script that extends a node cannot replace it by mistake.
func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE or what == NOTIFICATION_EXIT_TREE:
		changes += 1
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


func _settings():
	return settings.duplicate(true) if settings else null
