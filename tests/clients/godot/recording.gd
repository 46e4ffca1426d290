extends "stage.gd"


func _init():
	record_dir = OS.get_environment("HOME").path_join("runs")


func check_recording():
	var blank = world.loop.save()
	add_thief(Vector3(4, 0, -10))
	add_wall()
	for n in 23:
		await world.loop.answered
		if n == 15:
			world.loop.restore(blank)
	world.set_physics_process(false)
	await get_tree().process_frame
	world.loop.finish()
