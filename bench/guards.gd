# The castle of godot.py as nodes. It times all that the add-on does on the main thread: its
# physics frame, the turning of heads, and the footsteps. The arguments are a tick rate and a URL.
extends SceneTree

var castle: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://castle.json"))
var world := LimenWorld.new()
var guards := []
var channel := TimedChannel.new()
var frames_ms := []
var frame := 0
var started := 0


# Stands before the channel, to time each tick on the worker.
class TimedChannel:
	var ticks_ms := []

	func send(inner, call_name, json):
		var started := Time.get_ticks_usec()
		var outcome = await inner.call(call_name, json)
		if call_name == "perceive":
			assert(outcome.code == 0, outcome.text)
			ticks_ms.append((Time.get_ticks_usec() - started) / 1000.0)
		return outcome


class Native:
	extends "res://addons/limen/calls/native_channel.gd"
	var timed: TimedChannel

	func send(call_name: String, json: String) -> Dictionary:
		return await timed.send(_untimed, call_name, json)

	func _untimed(call_name, json):
		return super.send(call_name, json)


class Http:
	extends "res://addons/limen/calls/http_channel.gd"
	var timed: TimedChannel

	func send(call_name: String, json: String) -> Dictionary:
		return await timed.send(_untimed, call_name, json)

	func _untimed(call_name, json):
		return await super.send(call_name, json)


# It runs after every other node.
class Last:
	extends Node
	signal reached

	func _process(_delta):
		reached.emit()

	func _physics_process(_delta):
		reached.emit()


func _initialize():
	var arguments := OS.get_cmdline_user_args()
	world.ticks_per_second = float(arguments[0])
	world.url = arguments[1] if arguments.size() > 1 else ""
	world.illuminance = 0.02
	world.ambient = "rural_night"
	root.add_child(world)
	add_level()
	for n in castle.feet[0].size() / 3:
		guards.append(add_guard())
	var last := Last.new()
	last.process_priority = 9999
	last.process_physics_priority = 9999
	root.add_child(last)
	place_guards()

	await process_frame
	world.loop._start()
	world.loop.finish()
	var timing = Http.new() if world.url else Native.new(world.loop.engine_options, {})
	timing.timed = channel
	if world.url:
		world.loop._point(timing)
	world.loop._exchange.channel = timing
	world.loop.prepare()
	world.loop._preparer.finish()
	await physics_frame
	frames_ms.append(0.0)
	physics_frame.connect(on_physics_frame)
	process_frame.connect(start_watch)
	last.reached.connect(func(): frames_ms[-1] += (Time.get_ticks_usec() - started) / 1000.0)


func points(numbers: Array) -> PackedVector3Array:
	return PackedFloat32Array(numbers).to_byte_array().to_vector3_array()


func add_level():
	var scene := {"vertices": castle.corners, "triangles": range(castle.corners.size() / 3)}
	world.loop.set_cell("castle", scene.merged({"material": {"absorption": [0.2]}}))
	for place in points(castle.torches):
		var torch := OmniLight3D.new()
		torch.position = place
		root.add_child(torch)


func add_guard() -> LimenPerceivable:
	var body := LimenPerceivable.new()
	var agent := LimenAgent.new()
	var steps := LimenSound.new()
	body.kind = "guard"
	body.team = "guards"
	agent.team = "guards"
	agent.body = body
	agent.head = Node3D.new()
	agent.position.y = 1.65
	steps.emitter = body
	steps.position.y = 0.05
	for child in [steps, agent, agent.head]:
		body.add_child(child)
	root.add_child(body)
	return body


func place_guards():
	var feet := points(castle.feet[frame])
	var next := points(castle.feet[frame + 1])
	for n in guards.size():
		guards[n].transform = Transform3D(Basis.looking_at(next[n] - feet[n]), feet[n])


func start_watch():
	started = Time.get_ticks_usec()


func on_physics_frame():
	frame += 1
	if frame == castle.warm_frames:
		frames_ms = []
		channel.ticks_ms = []
	if frame + 1 == castle.feet.size():
		print(JSON.stringify({"frames_ms": frames_ms, "ticks_ms": channel.ticks_ms}))
		physics_frame.disconnect(on_physics_frame)
		quit()
		return
	place_guards()
	# Off the clock, so that each tick has the same work however busy the machine is.
	if world.loop._ticker.is_busy():
		world.loop._ticker._ended.wait()
		world.loop._ticker._ended.post()
	frames_ms.append(0.0)
	start_watch()
	for n in guards.size():
		if (frame + n) % int(castle.step_frames) == 0:
			guards[n].get_child(0).play()
