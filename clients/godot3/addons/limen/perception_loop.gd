## Calls Limen's Perceive from a game loop, one tick at a time, as JSON.
## It holds the agents' state and the level, so any replica can answer the next tick.
extends Node

## A tick was answered. The reply is a PerceiveResponse, whose ids are strings.
signal answered(reply)
## A tick was not. The code is gRPC's. The state is as it was.
signal failed(code, message)
## A call of `prepare` has ended. The problem is empty if it succeeded.
signal prepared(problem)

const NOT_FOUND = 5
const UNAVAILABLE = 14
# DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, ABORTED and UNAVAILABLE.
const TRANSIENT = [4, 8, 10, 14]
const FIRST_PAUSE_SECONDS = 0.05
const LONGEST_PAUSE_SECONDS = 2.0
const SOUND_PATIENCE_SECONDS = 10.0

export var url = "http://127.0.0.1:50051"
export var timeout_seconds = 30
## The bearer token. It is not exported, so that it is never saved in a scene.
var token = OS.get_environment("LIMEN_TOKEN")
## The game's clock, in seconds. It stands still while this node is paused.
var time = 0.0

var _http = HTTPRequest.new()
var _state = ""
var _cells = {}
var _sounds = []
var _pause_seconds = 0.0
var _resume_at = 0.0
# The tick in flight, or null.
var _tick = null


func _ready():
	add_child(_http)
	_http.timeout = timeout_seconds
	# It reads one chunk in a frame, by default of 4 kB. This is the most that it allows.
	_http.download_chunk_size = 1 << 24
	_http.connect("request_completed", self, "_on_completed")


func _process(delta):
	time += delta


static func xyz(vector):
	return {"x": vector.x, "y": vector.y, "z": vector.z}


## A SceneSource of every mesh at or under a node, where it stands now.
static func scene_of(root, material = "concrete"):
	var vertices = []
	var pending = [root]
	while not pending.empty():
		var node = pending.pop_back()
		pending += node.get_children()
		if node is MeshInstance and node.mesh != null:
			var placement = node.global_transform
			for corner in node.mesh.get_faces():
				var point = placement * corner
				for axis in 3:
					vertices.append(point[axis])
	var corner_count = int(vertices.size() / 3.0)
	return {"vertices": vertices, "triangles": range(corner_count), "material": {"name": material}}


## Adds or replaces a part of the level: a SceneSource, and the other fields of a PlacedScene.
func set_cell(cell_name, scene, placement = {}):
	var source = JSON.print(scene)
	var digest = ""
	for cell in _cells.values():
		if cell.source == source:
			digest = cell.digest
	_cells[cell_name] = {"source": source, "placement": placement.duplicate(true), "digest": digest}


func remove_cell(cell_name):
	_cells.erase(cell_name)


## Has the server work out the level as it will be with these further PlacedScenes, while ticks go on.
func prepare(coming = []):
	var scenes = PoolStringArray()
	for cell in _cells.values():
		scenes.append(_placed(cell, cell.digest == ""))
	for placed in coming:
		scenes.append(JSON.print(placed))
	var http = HTTPRequest.new()
	add_child(http)
	http.timeout = timeout_seconds
	http.connect("request_completed", self, "_on_prepared", [http])
	var body = '{"frame":"FRAME_GODOT","scenes":[' + scenes.join(",") + "]}"
	var problem = _request(http, "prepare", body, true)
	if problem != "":
		http.queue_free()
		emit_signal("prepared", problem)


## Sends a finite SoundSpec with the next tick. While the server is away it waits for 10 s.
func play(sound):
	var started = sound.duplicate(true)
	started["start"] = sound.get("start", time)
	_sounds.append(started)


## What the agents know, for a save game.
func save():
	return {"state": _state, "time": time}


## Goes back to what `save` gave. The answer to a tick in flight is thrown away.
func restore(saved):
	_state = saved.state
	time = saved.time
	_resume_at = time
	_sounds = []
	if _tick != null:
		_tick.is_stale = true


## Whether `perceive` would send a tick now.
func is_due():
	return _tick == null and time >= _resume_at


## Sends a PerceiveRequest if a tick is due, and returns at once. The loop fills in the frame,
## time, state and scenes.
func perceive(request):
	if not is_due():
		return
	var fields = request.duplicate()
	fields["frame"] = "FRAME_GODOT"
	fields["time"] = time
	fields["state"] = _state
	fields["sounds"] = request.get("sounds", []) + _sounds
	_tick = {
		"json": JSON.print(fields),
		"sounds": _sounds,
		"cells": _cells.values(),
		"inline": {},
		"loading": null,
		"is_stale": false,
	}
	_sounds = []
	_send_next()


# Uploads the next new cell, or with none left sends the tick.
func _send_next():
	var scenes = ""
	var unsent = _tick.inline.duplicate()
	for cell in _tick.cells:
		if cell.digest == "":
			_tick.loading = cell
			_post("load_scene", '{"frame":"FRAME_GODOT","scene":' + cell.source + "}", true)
			return
		var json = _placed(cell, unsent.erase(cell.digest))
		scenes += json if scenes == "" else "," + json
	_tick.loading = null
	var body = _with_field(_tick.json, "scenes", "[" + scenes + "]")
	_post("perceive", body, not _tick.inline.empty())


# The JSON of a cell's PlacedScene.
static func _placed(cell, is_inline):
	var placed = cell.placement.duplicate()
	placed["digest"] = cell.digest
	var json = JSON.print(placed)
	return _with_field(json, "scene", cell.source) if is_inline else json


# Joins text, so that a large mesh is turned into JSON only once.
static func _with_field(object_json, field, value_json):
	return '{"' + field + '":' + value_json + "," + object_json.trim_prefix("{")


func _post(route, body, is_large):
	var problem = _request(_http, route, body, is_large)
	if problem != "":
		_fail(UNAVAILABLE, problem)


# Gives the reason why it could not be sent, or else "".
func _request(http, route, body, is_large):
	var headers = ["Content-Type: application/json"]
	if token != "":
		headers.append("Authorization: Bearer " + token)
	# Writing more than the socket holds would stall the frame. A browser sends by itself.
	http.use_threads = is_large and OS.has_feature("pc")
	var target = url.trim_suffix("/") + "/v1/" + route
	var error = http.request(target, PoolStringArray(headers), true, HTTPClient.METHOD_POST, body)
	return "" if error == OK else "cannot send to %s: error %d" % [target, error]


func _on_prepared(result, status, _headers, body, http):
	http.queue_free()
	var problem = "result %d, status %d: %s" % [result, status, body.get_string_from_utf8()]
	emit_signal("prepared", "" if result == HTTPRequest.RESULT_SUCCESS and status == 200 else problem)


func _on_completed(result, status, _headers, body):
	if _tick == null:
		return
	if _tick.is_stale:
		_tick = null
		return
	var text = body.get_string_from_utf8()
	var reply = parse_json(text) if text.begins_with("{") else null
	if result != HTTPRequest.RESULT_SUCCESS or reply == null:
		_fail(UNAVAILABLE, "no answer from %s: result %d, status %d" % [url, result, status])
	elif status != 200:
		_refused(int(reply.get("code", UNAVAILABLE)), reply.get("message", text))
	elif _tick.loading != null:
		for cell in _tick.cells:
			if cell.source == _tick.loading.source:
				cell.digest = reply.digest
		_send_next()
	else:
		_state = reply.state
		_tick = null
		_pause_seconds = 0.0
		emit_signal("answered", reply)


# A missing scene goes inline, since behind a balancer an upload may reach another replica.
func _refused(code, message):
	var supplied = _tick.inline.size()
	for cell in _tick.cells:
		if code == NOT_FOUND and cell.digest != "" and cell.digest in message:
			_tick.inline[cell.digest] = true
	if _tick.inline.size() > supplied:
		_send_next()
	else:
		_fail(code, message)


func _fail(code, message):
	for sound in _tick.sounds:
		if code in TRANSIENT and sound.start > time - SOUND_PATIENCE_SECONDS:
			_sounds.append(sound)
	_tick = null
	_pause_seconds = clamp(2 * _pause_seconds, FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
	_resume_at = time + _pause_seconds
	emit_signal("failed", code, message)
