## Gathers the tree's Limen nodes and lights, ticks, and emits the agents' signals. Have one.
class_name LimenWorld
extends Node

## The levels that are in the tree have been surveyed. A loading screen can wait for this.
signal prepared

const Lights = preload("lights.gd")
const Member = preload("member.gd")
const PerceptionLoop = preload("../perception_loop.gd")
const Reply = preload("reply.gd")
const Request = preload("request.gd")

## A server's address. Leave it empty to run in process.
@export var url := ""
@export var ticks_per_second := 20.0
## Makes thresholds sharp, with nothing left to luck.
@export var predictable := false
## Takes each reply just when the next tick is due, and waits if it is late. A run then does not
## depend on the machine's speed, which suits replays and tests.
@export var lockstep := false
## Keeps the agents' `beliefs`, which makes replies much larger.
@export var with_beliefs := false
## Further fields of each PerceiveRequest.
@export var settings := {}

@export_group("Environment")
## The light that reaches everywhere, even into shadow: 10000 by day, and about 0.002 at night.
@export_custom(PROPERTY_HINT_NONE, "suffix:lx") var illuminance := 10000.0
## Of a lamp, and of a directional light, whose energy is 1. Physical light units replace them.
@export_custom(PROPERTY_HINT_NONE, "suffix:cd") var lamp_intensity := 30.0
@export_custom(PROPERTY_HINT_NONE, "suffix:lx") var sun_illuminance := 50000.0
## The preset of the background noise, such as "rural_night". In silence, footsteps carry far.
@export var ambient := ""
## Further fields of the EnvironmentSpec.
@export var environment := {}

@export_group("In process")
@export var threads := 1
## A folder that keeps surveys between runs, such as "user://limen".
@export var cache_dir := ""
## A folder that gets a recording of each run, for `limen replay`, such as "user://recordings".
@export var record_dir := ""

## For whole replies, failures, saving and other calls.
var loop := PerceptionLoop.new()

var _request := Request.new()
var _lights: Lights
var _levels := {}
var _agents := {}
var _perceivables := {}
var _sounds := {}
var _boxes := {}
var _minds := {}
var _spent_minds := {}
var _known_changes := -1
var _preparing := 0
var _since_tick_seconds := INF


func _init() -> void:
	add_to_group(&"limen_worlds")
	# After the game has moved its bodies.
	process_physics_priority = 1000
	add_child(loop, false, INTERNAL_MODE_BACK)
	loop.failed.connect(func(_code, message): push_warning("Limen: ", message))
	loop.prepared.connect(_on_prepared)


func _ready() -> void:
	_lights = Lights.new(get_tree())
	loop.set_process(false)
	loop.url = url
	loop.engine_options["threads"] = threads
	if cache_dir != "":
		loop.engine_options["cache_dir"] = ProjectSettings.globalize_path(cache_dir)
	if record_dir != "" and url == "":
		var folder := ProjectSettings.globalize_path(record_dir)
		var now := Time.get_datetime_string_from_system(true).replace(":", "")
		DirAccess.make_dir_recursive_absolute(folder)
		loop.session_options["record"] = folder.path_join("%s-%d.limen" % [now, Time.get_ticks_msec()])


func _physics_process(delta: float) -> void:
	loop.time += delta
	_since_tick_seconds += delta
	if not lockstep:
		loop.poll()
	if (_since_tick_seconds + delta / 2) * ticks_per_second < 1:
		return
	if lockstep:
		loop.finish()
		loop.poll()
	# A handler may have changed the scene.
	if is_inside_tree() and loop.is_due():
		_update_levels()
		_tick()
		_since_tick_seconds = 0.0


## Why the agent does or does not perceive a LimenPerceivable or LimenSound, in words. Await it.
func why(agent: LimenAgent, subject: Member) -> String:
	var reply: Dictionary = await loop.ask("why", {"agent": agent.id, "subject": subject.id})
	return reply.get("text", reply.get("message"))


## Every agent forgets the thing, with no signal. Hide or free it too, or it will be noticed again.
func forget(thing: LimenPerceivable) -> void:
	loop.edit_state({"forget": [thing.id]})


func _update_levels() -> void:
	var levels := {}
	var has_changed := false
	for level: LimenLevel in get_tree().get_nodes_in_group(LimenLevel.GROUP):
		if not level.is_visible_in_tree():
			continue
		var key := level.get_instance_id()
		levels[key] = true
		if not _levels.erase(key) or level._is_stale:
			var exported := level.export()
			loop.set_cell(key, exported.scene, exported.placement)
			level._is_stale = false
			has_changed = true
	for key in _levels:
		loop.remove_cell(key)
		has_changed = true
	_levels = levels
	if has_changed:
		_preparing += 1
		loop.prepare()


func _tick() -> void:
	var tree := get_tree()
	if _known_changes != Member.changes:
		_perceivables = Member.roll_call(tree, LimenPerceivable.GROUP)
		_agents = Member.roll_call(tree, LimenAgent.GROUP)
		_sounds = Member.roll_call(tree, LimenSound.GROUP)
		_boxes = Member.roll_call(tree, LimenBox.GROUP)
		_known_changes = Member.changes
	var overlay := tree.get_first_node_in_group(LimenOverlay.GROUP)
	var rows := {
		"agents": [],
		"tasks": [],
		"entities": _shown(_perceivables),
		"sounds": [],
		"environment": _describe_environment(),
		"predictable": predictable,
		"events_only": not (with_beliefs or (overlay and overlay.is_visible_in_tree())),
		"with_motion": true,
		"with_meters": true,
		"vocabulary": 1,
		"settings": settings.duplicate(true),
	}
	for agent: LimenAgent in _agents.values():
		if agent.active:
			rows.agents.append(agent._describe())
			rows.tasks.append(agent._describe_task())
	for sound: LimenSound in _sounds.values():
		sound._track(_since_tick_seconds)
		if sound.steady and sound.active:
			rows.sounds.append(sound._describe())
	_measure_light()
	loop._send(_request.of.bind(rows, loop.time), Reply.digest.bind(_spent_minds), _on_digested)
	_spent_minds = {}


static func _shown(members: Dictionary) -> Array:
	var rows := []
	for member in members.values():
		if member.active and member.is_visible_in_tree():
			rows.append(member._describe())
	return rows


func _describe_environment() -> Dictionary:
	var fields := _lights.describe(lamp_intensity, sun_illuminance)
	fields["illuminance"] = {"set": true, "value": illuminance}
	fields["ambient"] = {"preset": ambient}
	fields["boxes"] = _shown(_boxes)
	fields["settings"] = environment.duplicate(true)
	return fields


func _measure_light() -> void:
	var measured := []
	var points := []
	for thing: LimenPerceivable in _perceivables.values():
		if thing.measures_light:
			var middle := thing.global_transform * Vector3(0, thing.size.y / 2, 0)
			measured.append(thing)
			points.append_array([middle.x, middle.y, middle.z])
	if not measured.is_empty():
		loop.ask("light_at", {"points": points}).connect(_on_light.bind(measured))


func _on_light(reply: Dictionary, measured: Array) -> void:
	for n in reply.get("illuminance", []).size():
		if is_instance_valid(measured[n]):
			measured[n].illuminance = reply.illuminance[n]


func _on_digested(digested: Dictionary) -> void:
	_spent_minds = _minds
	_minds = digested.minds
	for id: int in _minds:
		if is_instance_valid(_agents.get(id)):
			_agents[id]._mind = _minds[id]
	for event: Dictionary in digested.events:
		var thing = _perceivables.get(event.subject) if event.sensor == "SENSOR_SIGHT" else null
		if is_instance_valid(_agents.get(event.agent)):
			_agents[event.agent]._raise(event, thing if is_instance_valid(thing) else null)


func _on_prepared(problem: String) -> void:
	if problem != "":
		push_warning("Limen: ", problem)
	_preparing = maxi(_preparing - 1, 0)
	if _preparing == 0:
		prepared.emit()
