## The calls that make up a tick or a `prepare`, as they run on a worker. Each method gives
## {code, text}, and where the code is 0 also the parsed `reply`.
extends RefCounted

const Cell = preload("cell.gd")
const NativeChannel = preload("native_channel.gd")

const FRAME = "FRAME_GODOT"
const NOT_FOUND = 5
const UNAVAILABLE = 14
const ABOUT_THE_WORLD = ["see", "hear", "localize", "light_at", "line_of_sight", "ground_at"]

var channel: RefCounted

# The cells of the last tick, whose scenes need no second upload.
var _loaded := []


func _init(to: RefCounted) -> void:
	channel = to


## The `describe` of a request that is ready.
static func as_it_is(request: Dictionary) -> Dictionary:
	return request


## `order` is described in perception_loop.gd. The outcome also has `answers` and `digested`.
func tick(order: Dictionary) -> Dictionary:
	var request: Dictionary = order.describe.call()
	request["frame"] = FRAME
	request["time"] = order.time
	request["sounds"] = request.get("sounds", []) + order.sounds
	var outcome := await _load(order.cells)
	if outcome.code == 0:
		outcome = await _starting_state(order)
	if outcome.code != 0:
		return outcome
	request["state"] = outcome.reply.state
	outcome = await _send_with_level("perceive", JSON.stringify(request), order.cells)
	if outcome.code != 0:
		return outcome
	request["state"] = outcome.reply.get("state", "")
	outcome["answers"] = []
	for question in order.questions:
		outcome.answers.append(await _answer(question, request, order.cells))
	if order.digest.is_valid():
		outcome["digested"] = order.digest.call(outcome.reply)
	return outcome


func prepare(cells: Array, coming: Array) -> Dictionary:
	var more := PackedStringArray(coming.map(func(placed): return JSON.stringify(placed)))
	return await _send_with_level("prepare", JSON.stringify({"frame": FRAME}), cells, more)


## The state that a session in process holds.
func held_state() -> Dictionary:
	return _parsed(channel.send("state", "{}"))


# Its reply's state is empty where the session is to go on from its own. A failure names
# the `edit` that was refused.
func _starting_state(order: Dictionary) -> Dictionary:
	var outcome := {"code": 0, "reply": {"state": order.state}}
	# To a session, no state means "go on". So it is given a blank one in full.
	if channel is NativeChannel and not order.is_held and order.state == "":
		outcome = _parsed(channel.send("edit_state", "{}"))
	if order.is_held and not order.edits.is_empty():
		outcome = held_state()
	for n in order.edits.size():
		if outcome.code == 0:
			var fields: Dictionary = order.edits[n].duplicate()
			fields["frame"] = FRAME
			fields["states"] = [outcome.reply.state] + fields.get("states", [])
			outcome = _parsed(await channel.send("edit_state", JSON.stringify(fields)))
			outcome["edit"] = n
	return outcome


func _load(cells: Array) -> Dictionary:
	for cell in cells:
		if cell.digest() != "":
			continue
		for other in _loaded + cells:
			if other.digest() != "" and other.source() == cell.source():
				cell.set_digest(other.digest())
		if cell.digest() == "":
			var json := Cell.with_field(JSON.stringify({"frame": FRAME}), "scene", cell.source())
			var outcome := _parsed(await channel.send("load_scene", json))
			if outcome.code != 0:
				return outcome
			cell.set_digest(outcome.reply.digest)
	_loaded = cells
	return {"code": 0}


func _answer(question: Dictionary, tick_request: Dictionary, cells: Array) -> Dictionary:
	var fields: Dictionary = question.request.duplicate()
	if question.name in ABOUT_THE_WORLD:
		fields.merge({"frame": FRAME, "environment": tick_request.get("environment", {})})
		return await _send_with_level(question.name, JSON.stringify(fields), cells)
	var json := JSON.stringify(fields)
	if question.name == "why" and not channel is NativeChannel:
		var nest := func(tick_json: String): return Cell.with_field(json, "tick", tick_json)
		return await _send_with_level("why", JSON.stringify(tick_request), cells, [], nest)
	return _parsed(await channel.send(question.name, json))


# A missing scene goes inline, since behind a balancer an upload may reach another replica.
func _send_with_level(
	call_name: String, json: String, cells: Array, more: PackedStringArray = [], nest := Callable()
) -> Dictionary:
	var missing := {}
	var outcome := {}
	var supplied := -1
	while missing.size() > supplied:
		supplied = missing.size()
		var unsent := missing.duplicate()
		var scenes := PackedStringArray()
		for cell in cells:
			scenes.append(cell.placed(cell.digest() == "" or unsent.erase(cell.digest())))
		var body := Cell.with_field(json, "scenes", "[%s]" % ",".join(scenes + more))
		outcome = await channel.send(call_name, nest.call(body) if nest.is_valid() else body)
		for cell in cells:
			if outcome.code == NOT_FOUND and cell.digest() != "" and cell.digest() in outcome.text:
				missing[cell.digest()] = true
	return _parsed(outcome)


static func _parsed(outcome: Dictionary) -> Dictionary:
	if outcome.code != 0:
		return outcome.duplicate()
	var reply = JSON.parse_string(outcome.text)
	if not reply is Dictionary:
		return {"code": UNAVAILABLE, "text": "the reply is not JSON"}
	return {"code": 0, "text": "", "reply": reply}
