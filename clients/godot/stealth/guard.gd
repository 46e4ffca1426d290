## Walks a round, searches where it suspects something, and chases a thief that it has noticed.
## It uses the thief's true place only between its LimenAgent's `noticed` and `lost`.
extends CharacterBody3D

signal caught
signal began(duty: String)

const WALK_METRES_PER_SECOND = 1.6
const RUN_METRES_PER_SECOND = 4.6
const TURN_RATE = 6.0
const CATCH_METRES = 1.1
const SEARCH_SECONDS = 6.0
const SIGNS = {"round": "", "search": "?", "chase": "!"}

## The places that it walks between. With none, it stands where it starts.
@export var round_places := PackedVector3Array()
@export var paths: Node
@export var guarded: LimenPerceivable

var _duty := "round"
var _quarry: LimenPerceivable
var _path := PackedVector3Array()
var _searched_seconds := 0.0
var _leg := 0

@onready var agent: LimenAgent = $Eyes
@onready var _post := transform


func _ready() -> void:
	if guarded:
		agent.expect = [guarded]
	agent.noticed.connect(_on_noticed)
	agent.lost.connect(_on_lost)
	agent.suspected.connect(_search)
	agent.alerted.connect(_search)
	agent.heard.connect(_on_heard)


func _physics_process(delta: float) -> void:
	if _duty == "chase":
		_path = paths.between(position, _quarry.global_position)
		if position.distance_to(_quarry.global_position) < CATCH_METRES:
			caught.emit()
	elif _path.is_empty():
		_on_arrived(delta)
	_walk(delta)


func _on_noticed(thing: LimenPerceivable) -> void:
	if thing.kind == "thief":
		_quarry = thing
		_begin("chase")


func _on_lost(thing: LimenPerceivable) -> void:
	if thing == _quarry:
		_duty = "round"
		_search(_path[-1] if _path else position)


func _on_heard(place: Vector3, label: String) -> void:
	if label == "bottle":
		_search(place)


func _search(place: Vector3) -> void:
	if _duty != "chase":
		_path = paths.between(position, place)
		_searched_seconds = 0.0
		_begin("search")


func _on_arrived(delta: float) -> void:
	if _duty == "search":
		_searched_seconds += delta
		if _searched_seconds > SEARCH_SECONDS:
			_path = paths.between(position, _post.origin)
			_begin("round")
	elif round_places:
		_leg = (_leg + 1) % round_places.size()
		_path = paths.between(position, round_places[_leg])


func _begin(duty: String) -> void:
	if duty == _duty:
		return
	_duty = duty
	$Sign.text = SIGNS[duty]
	agent.task.behaviour = "GAZE_BEHAVIOUR_SEARCH" if duty == "search" else "GAZE_BEHAVIOUR_IDLE"
	began.emit(duty)


func _walk(delta: float) -> void:
	while _path and position.distance_to(_path[0]) < 0.4:
		_path.remove_at(0)
	var speed := RUN_METRES_PER_SECOND if _duty == "chase" else WALK_METRES_PER_SECOND
	velocity = position.direction_to(_path[0]) * speed if _path else Vector3.ZERO
	move_and_slide()
	var ahead := velocity if _path else agent.facing if _duty == "search" else -_post.basis.z
	if ahead != Vector3.ZERO:
		rotation.y = lerp_angle(rotation.y, atan2(-ahead.x, -ahead.z), TURN_RATE * delta)
