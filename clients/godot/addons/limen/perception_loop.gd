## Calls Limen's Perceive from a game loop, one tick at a time, in process or on a server.
## Encoding, the call and parsing all run on a worker thread.
extends Node

## A tick was answered. The reply is a PerceiveResponse, whose ids are strings.
signal answered(reply)
## A tick was not. The code is gRPC's. The state is as it was.
signal failed(code, message)
## A call of `prepare` has ended. The problem is empty if it succeeded.
signal prepared(problem)

const Cell = preload("calls/cell.gd")
const Exchange = preload("calls/exchange.gd")
const HttpChannel = preload("calls/http_channel.gd")
const NativeChannel = preload("calls/native_channel.gd")
const Triangles = preload("triangles.gd")
const Worker = preload("calls/worker.gd")

const NOT_FOUND = 5
const ABORTED = 10
const UNAVAILABLE = 14
# DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, ABORTED and UNAVAILABLE.
const TRANSIENT = [4, 8, 10, 14]
# INVALID_ARGUMENT and OUT_OF_RANGE.
const REQUEST_AT_FAULT = [3, 11]
const FIRST_PAUSE_SECONDS = 0.05
const LONGEST_PAUSE_SECONDS = 2.0
const SOUND_PATIENCE_SECONDS = 10.0
# Sounds that share an id must differ in their starts.
const STAGGER_SECONDS = 1e-6

## A server's address. If it is empty at the first call, Limen runs in process.
@export var url = "http://127.0.0.1:50051"
@export var timeout_seconds = 30
## The bearer token. It is not exported, so that it is never saved in a scene.
var token = OS.get_environment("LIMEN_TOKEN")
## In process, the options of limen_engine_new and limen_session_new. Set them before the first call.
var engine_options = {}
var session_options = {}
## Without threads, as in a browser, the calls are coroutines. Set it before the first call.
var use_threads = not OS.has_feature("web")
## The game's clock, in seconds. It stands still while this node is paused.
var time = 0.0

var _ticker: Worker
var _preparer: Worker
var _exchange: Exchange
var _http_channels := []
var _state := ""
# Whether the session in process has the state, which `_state` then lacks.
var _is_held := false
var _cells := {}
var _sounds := []
var _edits := []
var _questions := []
var _pause_seconds := 0.0
var _resume_at := 0.0
# Counts the calls of `restore`, so that a tick from before one can be told.
var _epoch := 0


class Question:
	signal answered(reply)


func _process(delta):
	time += delta
	poll()


func _notification(what):
	if what == NOTIFICATION_PREDELETE and _exchange != null:
		for channel in _http_channels:
			channel.is_closed = true
		_ticker.stop()
		_preparer.stop()


static func xyz(vector):
	return {"x": vector.x, "y": vector.y, "z": vector.z}


## A SceneSource of all that is visible at or under a node, where it stands now.
static func scene_of(root, material = "concrete"):
	var scene := Triangles.new().scene_of(root, material)
	# Scripts join and change these as plain arrays.
	scene.vertices = Array(scene.vertices)
	scene.triangles = Array(scene.triangles)
	if scene.materials.size() == 1 and scene.materials[0].name == material:
		scene.erase("materials")
		scene.erase("triangle_materials")
	return scene


## Adds or replaces a part of the level: a SceneSource, and the other fields of a PlacedScene.
func set_cell(cell_name, scene, placement = {}):
	_cells[cell_name] = Cell.new(scene, placement)


func remove_cell(cell_name):
	_cells.erase(cell_name)


## Works out the level as it will be with these further PlacedScenes, while ticks go on.
func prepare(coming = []):
	_start()
	var exchange := _exchange if _is_in_process() else Exchange.new(_new_http_channel())
	var job := exchange.prepare.bind(_cells.values(), coming.duplicate(true))
	_preparer.start(job, _on_prepared.bind(exchange))


## Sends a finite SoundSpec with the next tick. While the server is away it waits for 10 s.
func play(sound):
	var started = sound.duplicate(true)
	started["start"] = sound.get("start", time)
	while _sounds.any(func(it): return it.get("id") == started.get("id") and it.start == started.start):
		started.start -= maxf(STAGGER_SECONDS, 1e-12 * absf(started.start))
	_sounds.append(started)


## Changes the state before the next tick, by the fields of an EditStateRequest.
func edit_state(edit):
	_edits.append(edit.duplicate(true))


## Makes another call straight after the next tick, about the same level and environment.
## Await the result, which is the reply, or else {code, message}.
func ask(call_name, request) -> Signal:
	var question := Question.new()
	_questions.append({"name": call_name, "request": request.duplicate(true), "asker": question})
	return question.answered


## What the agents know, for a save game. In process it first finishes the tick in flight.
func save():
	if _is_in_process():
		finish()
	var state = _exchange.held_state().reply.state if _is_held else _state
	return {"state": state, "time": time, "edits": _edits.duplicate(true)}


## Goes back to what `save` gave. The answer to a tick in flight is thrown away.
func restore(saved):
	_state = saved.state
	_is_held = false
	_edits = saved.get("edits", []).duplicate(true)
	time = saved.time
	_resume_at = time
	_sounds = []
	_epoch += 1


## Whether `perceive` would send a tick now.
func is_due():
	return (_ticker == null or not _ticker.is_busy()) and time >= _resume_at


## Sends a PerceiveRequest if a tick is due, and returns at once. The loop fills in the frame,
## time, state and scenes.
func perceive(request):
	if is_due():
		_send(Exchange.as_it_is.bind(request.duplicate(true)))


## Emits the signals of the calls that have ended. The node does this at each frame.
func poll():
	if _exchange != null:
		_ticker.poll()
		_preparer.poll()


## Waits for the tick in flight, and emits its signal.
func finish():
	if _exchange != null:
		_ticker.finish()


# On the worker, `describe` makes the request, and `digest` turns the reply into what `receive`
# is given on the main thread.
func _send(describe: Callable, digest := Callable(), receive := Callable()):
	_start()
	if not _is_in_process():
		_point(_exchange.channel)
	var order := {
		"describe": describe,
		"digest": digest,
		"time": time,
		"state": _state,
		"is_held": _is_held,
		"cells": _cells.values(),
		"sounds": _sounds,
		"edits": _edits.duplicate(),
		"questions": _questions,
		"epoch": _epoch,
	}
	_sounds = []
	_questions = []
	_ticker.start(_exchange.tick.bind(order), _on_ticked.bind(order, receive))


func _start():
	if _exchange == null:
		_ticker = Worker.new(use_threads)
		_preparer = Worker.new(use_threads)
		_exchange = Exchange.new(
			NativeChannel.new(engine_options, session_options) if url == "" else _new_http_channel()
		)


func _is_in_process() -> bool:
	return _exchange != null and _exchange.channel is NativeChannel


func _new_http_channel() -> HttpChannel:
	_http_channels.append(HttpChannel.new())
	_point(_http_channels.back())
	return _http_channels.back()


func _point(channel: HttpChannel):
	channel.url = url
	channel.token = token
	channel.timeout_seconds = timeout_seconds


# A Callable does not keep its object alive, so the exchange is held here until its job ends.
func _on_prepared(outcome, exchange):
	_http_channels.erase(exchange.channel)
	prepared.emit(outcome.text)


func _on_ticked(outcome, order, receive):
	if order.epoch != _epoch:
		_answer(order.questions, {"code": ABORTED, "text": "a saved state was restored"})
	elif outcome.code != 0:
		_fail(outcome, order)
	else:
		_is_held = _is_in_process()
		_state = "" if _is_held else outcome.reply.state
		_edits = _edits.slice(order.edits.size())
		_pause_seconds = 0.0
		_answer(order.questions, outcome)
		if receive.is_valid():
			receive.call(outcome.digested)
		answered.emit(outcome.reply)


func _answer(questions, outcome):
	for n in questions.size():
		var it = outcome.answers[n] if outcome.code == 0 else outcome
		var refusal = {"code": it.code, "message": it.text}
		questions[n].asker.answered.emit(it.reply if it.code == 0 else refusal)


func _fail(outcome, order):
	if outcome.code in TRANSIENT:
		var oldest = time - SOUND_PATIENCE_SECONDS
		_sounds = order.sounds.filter(func(sound): return sound.start > oldest) + _sounds
	elif outcome.code in REQUEST_AT_FAULT and outcome.has("edit"):
		_edits.remove_at(outcome.edit)
	_pause_seconds = clamp(2 * _pause_seconds, FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
	_resume_at = time + _pause_seconds
	_answer(order.questions, outcome)
	failed.emit(outcome.code, outcome.text)
