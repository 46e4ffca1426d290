## A door, or anything else that moves and blocks sight and sound: a box with this node as its middle.
class_name LimenBox
extends "member.gd"

const GROUP = &"limen_boxes"

## Along the node's own axes.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3(1, 2, 0.05)
@export var material := "wood_door"


func _init() -> void:
	add_to_group(GROUP)


func _describe() -> Callable:
	return Rows.box.bind(id, global_transform, _settings(), size, material)
