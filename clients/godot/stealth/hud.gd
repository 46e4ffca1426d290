## Ends the game, and takes the keys that work while it is paused.
extends CanvasLayer

signal ended(outcome: String)


func end(outcome: String) -> void:
	$Goal.text = "%s! Press R to play again" % outcome.capitalize()
	get_tree().paused = true
	ended.emit(outcome)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("overlay"):
		$"../Overlay".visible = not $"../Overlay".visible
	elif event.is_action_pressed("restart"):
		get_tree().paused = false
		get_tree().reload_current_scene()
