# Directs the guard scene through the story that test_engines.py describes. As written, it is
# for Godot 3.
extends SceneTree

const UNAUTHENTICATED = 16

var scene = load("res://guard.tscn").instance()
var limen = scene.get_node("Limen")
var thief = scene.get_node("Thief")
var answers = 0
var frames_unanswered = 0
var has_failed = false


func _initialize():
	Engine.target_fps = 60
	limen.url = "http://" + OS.get_environment("STORY_ADDRESS")
	scene.thief_walks = false
	root.add_child(scene)
	limen.connect("answered", self, "_on_answered", [], CONNECT_DEFERRED)
	limen.connect("failed", self, "_on_failed", [], CONNECT_DEFERRED)
	limen.connect("prepared", self, "_on_prepared")


func _street():
	return limen.scene_of(scene.get_node("Yard"), "wood")


func _on_prepared(problem):
	print("prepared" if problem == "" else "failed " + problem)


func _idle(_delta):
	frames_unanswered += 1
	if frames_unanswered % 30 == 0:
		print("still running")


func _on_answered(reply):
	frames_unanswered = 0
	answers += 1
	if answers == 1:
		limen.prepare([{"scene": _street(), "position": {"z": 50}}])
	if answers == 30:
		print("steps out")
		limen.set_cell("street", _street(), {"position": {"z": 50}})
		thief.transform.origin.x = 6
		var mouth = {"x": 6, "y": 1.6, "z": -10}
		limen.play({"id": 3, "position": mouth, "spectrum": {"preset": "shout"}, "duration": 0.3})
	if has_failed:
		thief.transform.origin.x = 0
	for event in reply.events:
		if event.kind == "EVENT_KIND_LOST":
			quit()


func _on_failed(code, _message):
	has_failed = true
	if code == UNAUTHENTICATED:
		quit()
