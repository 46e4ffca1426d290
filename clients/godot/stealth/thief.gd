## The player, who is harder to see and to hear when sneaking.
extends CharacterBody3D

const Bottle = preload("bottle.tscn")

const METRES_PER_SECOND = {"sneak": 1.5, "walk": 2.4, "run": 4.2}
const STRIDE_METRES = 1.0

var bottles := 3

var _since_step_metres := 0.0

@onready var body: LimenPerceivable = $Body


func _physics_process(delta: float) -> void:
	var gait := "run" if Input.is_action_pressed("run") else "walk"
	if Input.is_action_pressed("sneak"):
		gait = "sneak"
	body.size.y = 1.1 if gait == "sneak" else 1.8
	$Figure.scale.y = body.size.y / 1.8

	var way := Input.get_vector("west", "east", "north", "south")
	velocity = Vector3(way.x, 0, way.y) * METRES_PER_SECOND[gait]
	if way != Vector2.ZERO:
		basis = Basis.looking_at(velocity)
	move_and_slide()

	_since_step_metres += get_real_velocity().length() * delta
	if _since_step_metres > STRIDE_METRES:
		_since_step_metres = 0.0
		$Steps.preset = gait + "_on_concrete"
		$Steps.play()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("throw") and bottles > 0:
		bottles -= 1
		var bottle := Bottle.instantiate()
		bottle.position = position + Vector3.UP
		bottle.velocity = basis * Vector3(0, 6, -8)
		add_sibling(bottle)
