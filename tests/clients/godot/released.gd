# Uses the node as its first release had it, and nothing newer.
extends Node3D

const PerceptionLoop = preload("res://addons/limen/perception_loop.gd")

var limen = PerceptionLoop.new()


func tick(count):
	var kinds = []
	var guard = {"id": 1, "position": PerceptionLoop.xyz(Vector3(0, 1.6, 0))}
	var thief = {"id": 2, "position": {"z": -10}}
	for n in count:
		limen.time += 0.1
		limen.perceive({"agents": [guard], "entities": [thief], "predictable": true, "eventsOnly": true})
		var reply = await limen.answered
		assert(reply.state == limen.save().state and limen.is_due())
		kinds += reply.events.map(func(it): return it.kind.trim_prefix("EVENT_KIND_"))
	return kinds.filter(func(it): return it in ["NOTICED", "LOST"])


func check_released():
	limen.url = "http://" + OS.get_environment("URL")
	add_child(limen)
	var wall = MeshInstance3D.new()
	wall.mesh = BoxMesh.new()
	wall.mesh.size = Vector3(4, 6, 1)
	add_child(wall)
	var scene = PerceptionLoop.scene_of(wall, "brick")
	scene.vertices = scene.vertices.map(func(it): return 2 * it) + scene.vertices
	scene.triangles = range(scene.vertices.size() / 3)

	var told = await tick(10)
	var saved = limen.save()
	limen.set_cell("wall", scene, {"position": {"z": -5}})
	told += await tick(15)
	limen.restore({"state": saved.state, "time": saved.time})
	return [told, await tick(15), scene.vertices.size()]
