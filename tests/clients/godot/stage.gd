# A world that ticks at each physics frame, with a guard at the origin who faces -Z.
extends Node3D

var world: LimenWorld
var guard: LimenAgent
var events := []
var record_dir := ""


func _ready():
	var url := OS.get_environment("URL")
	var fields := {"url": url, "predictable": true, "lockstep": true, "record_dir": record_dir}
	world = add(LimenWorld.new(), fields)
	world.loop.failed.connect(func(_code, message): events.append("failed: " + message))
	guard = add(LimenAgent.new(), {"id": 1, "refresh": 0, "position": Vector3(0, 1.625, 0)})
	guard.perceived.connect(_on_perceived)


func add(node: Node, properties := {}, parent: Node = self):
	for property in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node


func add_thief(place := Vector3(0, 0, -10)) -> LimenPerceivable:
	return add(LimenPerceivable.new(), {"id": 2, "kind": "thief", "position": place})


func add_wall() -> LimenLevel:
	var level: LimenLevel = add(LimenLevel.new(), {"material": "brick"})
	add(CSGBox3D.new(), {"size": Vector3(4, 3, 0.25), "position": Vector3(0, 1.5, -8)}, level)
	return level


# Gives the events of that time, but for changes of level.
func after(seconds: float) -> Array:
	for n in roundi(16 * seconds):
		await get_tree().physics_frame
	var told := events.filter(func(it): return not it.begins_with("level"))
	events = []
	return told


func _on_perceived(event: Dictionary):
	events.append("%s %d" % [event.kind.trim_prefix("EVENT_KIND_").to_lower(), event.subject])
