## Something that agents can hear, which faces along this node's -Z. It plays no audio.
class_name LimenSound
extends "member.gd"

const Request = preload("request.gd")

const GROUP = &"limen_sounds"

## Such as "footstep", "sneak_on_wood" or "shout". A `spectrum` in `settings` replaces it.
@export var preset := "footstep"
## In dB SPL at 1 m. 0 keeps the preset's.
@export var level := 0.0
## Of each `play`, in seconds. 0 keeps the preset's, or is 0.5 for one that has none, such as a voice.
@export var duration := 0.0
## Sounds for as long as it is active, like a generator. Otherwise call `play`.
@export var steady := false
## How much quieter it is straight behind, in dB.
@export var directivity := 0.0
## What an agent takes it for once it is noticed.
@export var kind := ""
## The body that makes it, whose own agent does not hear it.
@export var emitter: LimenPerceivable

var _velocity := Vector3.ZERO
var _last_position := Vector3.INF


func _init() -> void:
	add_to_group(GROUP)


## Sounds once, now.
func play() -> void:
	var world := get_tree().get_first_node_in_group(&"limen_worlds")
	if world != null and active and not steady:
		world.loop.play(Request.sound(_describe().call()))


# It is followed while it is silent, so that its first sound has a velocity.
func _track(seconds: float) -> void:
	_velocity = Request.velocity(_last_position, global_position, seconds)
	_last_position = global_position


func _describe() -> Callable:
	var maker = emitter.id if is_instance_valid(emitter) else null
	return Rows.sound.bind(
		id, global_transform, _settings(), preset, level, duration, steady, directivity, kind, maker, _velocity
	)
