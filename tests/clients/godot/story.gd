# Plays the story of story.py with the nodes.
extends "stage.gd"


func check_story():
	add_wall()
	world.illuminance = 0.002
	add(OmniLight3D.new(), {"position": Vector3(4, 3, -8)})
	var thief := add_thief()
	var voice := {"id": 3, "preset": "shout", "duration": 0.25, "directivity": 60}
	var shout: LimenSound = add(LimenSound.new(), voice, thief)
	shout.transform = Transform3D(Basis.looking_at(Vector3.LEFT), Vector3(0, 1.5, 0))
	for tick in range(1, 90):
		await get_tree().physics_frame
		var time := tick / 16.0
		thief.position.x = clampf(minf(2 * (time - 1), 4 * (4.5 - time)), 0, 4)
		if tick == 9:
			shout.play()


func _on_perceived(it: Dictionary):
	var kind: String = it.kind.trim_prefix("EVENT_KIND_")
	prints("event", kind, it.subject, it.time, it.position.x, it.position.y, it.position.z)
