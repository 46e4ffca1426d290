## Something that agents can see: a box that stands on this node. A hidden one is not seen.
class_name LimenPerceivable
extends "member.gd"

const GROUP = &"limen_perceivables"

## What an agent takes it for once it is recognised.
@export var kind := ""
@export var team := ""
## Along the node's own axes. Lower it to crouch.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3(0.5, 1.8, 0.3)
## Give the player 1, so that agents watch for it at every tick and remember it longer.
@export var priority := 0.0
## Keeps `illuminance` up to date, for a light gem.
@export var measures_light := false

## The light on its middle at the last tick, in lux.
var illuminance := 0.0


func _init() -> void:
	add_to_group(GROUP)


func _describe() -> Callable:
	return Rows.entity.bind(id, global_transform, _settings(), size, kind, team, priority)
