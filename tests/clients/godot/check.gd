# Runs each method of the script in CHECK whose name starts with "check", in a world of its own,
# and prints what it gives as JSON. URL names a server, if there is to be one.
extends Node


func _ready():
	Engine.physics_ticks_per_second = 16
	var script: Script = load("res://godot/%s.gd" % OS.get_environment("CHECK"))
	for method in script.get_script_method_list():
		if method.name.begins_with("check_"):
			await get_tree().process_frame
			var stage: Node = script.new()
			add_child(stage)
			var result = await stage.call(method.name)
			print("result ", JSON.stringify({method.name.trim_prefix("check_"): result}))
			await get_tree().process_frame
			stage.free()
	get_tree().quit()
