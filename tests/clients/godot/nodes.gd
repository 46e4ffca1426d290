extends "stage.gd"


func check_streaming():
	add_thief()
	var level := add_wall()
	await world.prepared
	var told := [await after(1)]
	remove_child(level)
	told.append(await after(1))
	add_child(level)
	told.append(await after(2))
	return told


func check_door():
	add_thief()
	var door = add(LimenBox.new(), {"size": Vector3(2, 3, 0.05), "position": Vector3(0, 1.5, -5)})
	add(LimenBox.new(), {"position": Vector3(0, 1, 5)})
	var told := [await after(1)]
	door.rotation.y = PI / 2
	return told + [await after(1)]


func check_hidden_and_inactive():
	var thief := add_thief()
	thief.hide()
	var told := [await after(1)]
	guard.active = false
	thief.show()
	told.append(await after(1))
	guard.active = true
	return told + [await after(1)]


func check_two_plays_in_a_frame():
	var steps = add(LimenSound.new(), {"id": 3, "position": Vector3(2, 0, 0)})
	steps.play()
	steps.play()
	return await after(1)


func check_two_plays_of_a_voice():
	var voice = add(LimenSound.new(), {"id": 3, "preset": "shout", "position": Vector3(2, 0, 0)})
	voice.play()
	voice.play()
	return await after(1)


func check_steady_footstep():
	world.settings = {"eventsOnly": false}
	var steps = add(LimenSound.new(), {"id": 3, "steady": true, "position": Vector3(2, 0, 0)})
	await after(3)
	var heard := [(await world.loop.answered).heard.size()]
	steps.active = false
	await after(0.5)
	return heard + [(await world.loop.answered).heard.size()]


func check_copied_ids():
	add_thief()
	add_thief(Vector3(4, 0, -10))
	var noticed := {}
	guard.noticed.connect(func(thing): noticed[thing] = true)
	await after(2)
	return noticed.size()


func check_a_handler_frees_its_subject():
	add_thief()
	guard.noticed.connect(func(thing): thing.free())
	return await after(3)


func check_saving():
	var empty = world.loop.save()
	var thief := add_thief()
	await after(1)
	var saved = JSON.parse_string(JSON.stringify(world.loop.save()))
	thief.hide()
	var told := [await after(2)]
	world.loop.restore(saved)
	told.append(await after(2))
	world.loop.restore(empty)
	return told + [await after(2)]


func check_forgetting():
	var thief := add_thief()
	await after(1)
	world.loop.edit_state({"forget": "nonsense"})
	world.forget(thief)
	return (await after(2)).map(func(it): return it.get_slice(":", 0))


func check_head():
	guard.head = add(Node3D.new(), {}, add(Node3D.new(), {"rotation": Vector3(0, 2, 0)}))
	var places := PackedVector3Array([Vector3(9, 1.625, -9)])
	guard.task = {"behaviour": "GAZE_BEHAVIOUR_TRACK", "places": places}
	await after(3)
	var directions := [guard.gaze, (await world.loop.answered).gaze[0].head, -guard.head.global_basis.z]
	return directions.map(func(it): return rad_to_deg(atan2(it.x, -it.z)))


func check_light():
	world.illuminance = 0.5
	world.sun_illuminance = 100
	var thief := add_thief()
	thief.measures_light = true
	var down := {"position": Vector3(0, 2.9, -10), "rotation": Vector3(-PI / 2, 0, 0)}
	var spot = add(SpotLight3D.new(), down.merged({"light_energy": 2, "spot_angle": 20}))
	var lux := []
	for change in [
		func(): spot.rotation.x += deg_to_rad(15),
		func(): spot.rotation.x += deg_to_rad(10),
		func(): add(DirectionalLight3D.new(), {"rotation": Vector3(-0.2, 0, 0)}),
		add_wall,
	]:
		change.call()
		await after(0.25)
		lux.append(thief.illuminance)
	return lux


func check_meter_and_why():
	guard.notice_curve = [Vector2(2, 0.5), Vector2(10, 2), Vector2(40, 6)]
	var thief := add_thief()
	await after(1.125)
	var meter := [guard.awareness_of(thief)]
	add_wall()
	await after(1)
	return meter + [guard.awareness_of(thief), await world.why(guard, thief)]


func check_suspicion():
	var idol := add_thief()
	guard.expect = [idol]
	guard.suspicious = true
	guard.task = {"calm_time": 4}
	var raised := {}
	guard.missed.connect(func(place): raised["missed"] = place)
	guard.suspected.connect(func(place): raised["suspected"] = place)
	guard.calmed.connect(func(): raised["calmed"] = null)
	await after(2)
	idol.free()
	await after(8)
	return [raised.keys(), [raised.missed.x, raised.missed.y, raised.missed.z]]


func check_overlay():
	add_thief()
	var overlay = add(LimenOverlay.new(), {"visible": false})
	await after(1)
	var beliefs := [guard.beliefs.size()]
	overlay.show()
	await after(0.5)
	return beliefs + [guard.beliefs.size(), overlay.get_aabb().position.z]
