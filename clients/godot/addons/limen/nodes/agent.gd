## Eyes and ears. Put it at eye height on the body, which faces along -Z, and not under `head`.
class_name LimenAgent
extends "member.gd"

## Every event, as a PerceptionEvent whose ids are ints and whose position is a Vector3.
signal perceived(event: Dictionary)
## Its awareness of something has reached 1.
signal noticed(thing: LimenPerceivable)
signal lost(thing: LimenPerceivable)
## The place is its guess, and not the truth. The label is the sound's `kind`.
signal heard(place: Vector3, label: String)
## Something in `expect` is not where it was.
signal missed(place: Vector3)
## Its suspicion has crossed a threshold. The place is where to search.
signal suspected(place: Vector3)
signal alerted(place: Vector3)
signal calmed

enum ShareBy { RADIO, VOICE }

const Reply = preload("reply.gd")

const GROUP = &"limen_agents"
# The head closes this share of its gap to Limen's in each second, as a rate, to hide the ticks.
const HEAD_RATE = 25.0

## Its own body, which it neither sees nor hears.
@export var body: LimenPerceivable
## It is turned so that its -Z is where the head points.
@export var head: Node3D
## Agents of one team tell each other what they perceive.
@export var team := ""
@export var share_by := ShareBy.RADIO
## Metres and seconds: how long it takes to notice a person whom it looks at by day.
@export var notice_curve := PackedVector2Array()
## Keeps `suspicion`, and emits the signals of that.
@export var suspicious := false
## The things whose absence it notices. To change the list, assign a new one.
@export var expect: Array[LimenPerceivable] = []:
	set(things):
		expect = things
		_expected_ids = []
## In degrees, both sides together. 0 is a person's 200.
@export var field_of_view := 0.0
## Scales its errors in placing sounds.
@export var localization_error := 1.0
## The seconds between its looks, which spreads the work. 0 looks at every tick.
@export var refresh := 0.2
## Further fields of its TaskSpec.
@export var task := {}

## Where its eyes point. It is zero before its first tick.
var gaze: Vector3:
	get:
		return _mind.gaze
## Where its body must face for that.
var facing: Vector3:
	get:
		return _mind.facing
## The point that it attends to.
var focus: Vector3:
	get:
		return _mind.focus
## From 0 to 1.
var suspicion: float:
	get:
		return _mind.suspicion
## Where it would search.
var suspected_place: Vector3:
	get:
		return _mind.suspected_place
## Its rows of `memory`, while the world has `with_beliefs` or a LimenOverlay shows.
var beliefs: Array:
	get:
		return _mind.beliefs

var _mind := Reply.Mind.new()
# They outlast the nodes, since a thing that is stolen may be freed.
var _expected_ids := []


func _init() -> void:
	add_to_group(GROUP)


func _process(delta: float) -> void:
	if head == null or not active or _mind.gaze == Vector3.ZERO:
		return
	var parent := head.get_parent_node_3d()
	var neck := parent.global_basis.get_rotation_quaternion() if parent else Quaternion.IDENTITY
	head.quaternion = head.quaternion.slerp(
		neck.inverse() * _mind.head, 1 - exp(-HEAD_RATE * delta)
	)


## From 0 to 1, for a stealth meter. At 1 the thing is noticed.
func awareness_of(thing: LimenPerceivable) -> float:
	return _mind.awareness.get(thing.id, 0.0)


func _describe() -> Callable:
	var own = body.id if is_instance_valid(body) else null
	return Rows.agent.bind(
		id, global_transform, _settings(), own, team, field_of_view, localization_error, refresh
	)


func _describe_task() -> Callable:
	if _expected_ids.is_empty() and not expect.is_empty():
		_expected_ids = expect.filter(is_instance_valid).map(func(thing): return thing.id)
	var more = task.duplicate(true) if task else null
	var is_by_voice := share_by == ShareBy.VOICE
	return Rows.task.bind(id, more, notice_curve.duplicate(), suspicious, _expected_ids, is_by_voice)


func _raise(event: Dictionary, thing: LimenPerceivable) -> void:
	perceived.emit(event)
	match event.kind:
		"EVENT_KIND_NOTICED" when thing != null:
			noticed.emit(thing)
		"EVENT_KIND_LOST" when thing != null:
			lost.emit(thing)
		"EVENT_KIND_HEARD":
			heard.emit(event.position, event.label)
		"EVENT_KIND_MISSING":
			missed.emit(event.position)
		"EVENT_KIND_SUSPICIOUS":
			suspected.emit(event.position)
		"EVENT_KIND_ALERTED":
			alerted.emit(event.position)
		"EVENT_KIND_CALMED":
			calmed.emit()
