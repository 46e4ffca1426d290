## Steal the idol, and leave by the east gate.
## After `--` on the command line, --url=ADDRESS uses a server, --record=FOLDER records a game in
## process, --overlay shows what the guards know, and --thief=PLAN plays by itself.
extends Node3D

const ScriptedThief = preload("scripted_thief.gd")

const REACH_METRES = 1.2
# The light gem is black at the first, and white at the second.
const GEM_LUX = Vector2(0.002, 5)

var _has_idol := false

@onready var _thief := $Thief
@onready var _guards := $Guards.get_children()


func _enter_tree() -> void:
	for argument in OS.get_cmdline_user_args():
		var value := argument.substr(argument.find("=") + 1)
		if argument.begins_with("--url="):
			$World.url = value
		elif argument.begins_with("--record="):
			$World.record_dir = value
		elif argument == "--overlay":
			$Overlay.show()
		elif argument.begins_with("--thief="):
			$World.lockstep = true
			add_child(ScriptedThief.new(value))


func _ready() -> void:
	for guard in _guards:
		guard.caught.connect($Hud.end.bind("caught"))


func _physics_process(_delta: float) -> void:
	if not _has_idol and _is_within_reach($Idol):
		_has_idol = true
		$Idol.hide()
		$Hud/Goal.text = "Leave by the east gate"
	if _has_idol and _is_within_reach($Gate):
		$Hud.end("escaped")


func _process(_delta: float) -> void:
	var lux: float = maxf(_thief.body.illuminance, GEM_LUX.x)
	var brightness := minf(log(lux / GEM_LUX.x) / log(GEM_LUX.y / GEM_LUX.x), 1)
	$Hud/Gem.color = Color(0.03, 0.04, 0.08).lerp(Color.LIGHT_GOLDENROD, brightness * brightness)
	$Hud/Light.text = "%.3f lx    %d bottles" % [_thief.body.illuminance, _thief.bottles]
	$Hud/Meter.value = _guards.map(func(it): return it.agent.awareness_of(_thief.body)).max()


func _is_within_reach(node: Node3D) -> bool:
	return (_thief.position - node.position).slide(Vector3.UP).length() < REACH_METRES
