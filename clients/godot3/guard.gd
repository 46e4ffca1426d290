## A guard faces a wall. A thief walks out from behind it, and back.
extends Spatial

const PerceptionLoop = preload("res://addons/limen/perception_loop.gd")
const GUARD = 1
const THIEF = 2

export var thief_walks = true

onready var limen = $Limen


func _ready():
	limen.set_cell("yard", PerceptionLoop.scene_of($Yard, "brick"))
	limen.connect("answered", self, "_on_answered")
	limen.connect("failed", self, "_on_failed")


func _process(_delta):
	if thief_walks:
		$Thief.transform.origin.x = 6 * sin(limen.time / 2)
	if limen.is_due():
		limen.perceive(_describe())


func _describe():
	var eyes = $Guard.global_transform
	var guard = {
		"id": GUARD,
		"position": PerceptionLoop.xyz(eyes.origin),
		"forward": PerceptionLoop.xyz(-eyes.basis.z),
	}
	var feet = PerceptionLoop.xyz($Thief.global_transform.origin)
	var thief = {"id": THIEF, "position": feet, "kind": "thief"}
	return {"agents": [guard], "entities": [thief], "predictable": true, "eventsOnly": true}


func _on_answered(reply):
	for event in reply.events:
		print(event.kind.trim_prefix("EVENT_KIND_").to_lower(), " ", event.subject)


func _on_failed(_code, message):
	print("failed: ", message)
