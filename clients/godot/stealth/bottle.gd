## Flies until it hits something, and breaks.
extends CharacterBody3D


func _physics_process(delta: float) -> void:
	velocity += get_gravity() * delta
	if move_and_collide(velocity * delta):
		var materials := [{"name": "glass"}, {"name": "concrete"}]
		var impact := {"materials": materials, "speed": velocity.length(), "mass": 0.4}
		$Crash.settings = {"spectrum": {"impact": impact}}
		$Crash.play()
		queue_free()
