## Plays by pressing keys, prints what happens, and quits. Run with `--fixed-fps 60`, a plan
## has the same outcome on any machine.
extends Node

# A Vector2 is a place to sneak to, a number is seconds to wait, and a word is an action.
const SHADOW = [Vector2(-14, -10), Vector2(-3, -10), "why", Vector2(5, -10)]
const LIGHT = [Vector2(-14, -10), Vector2(-4, -10), Vector2(-4, -4), 5]
const IDOL = [Vector2(12, -10), Vector2(12, -7), Vector2(15.5, -7)]
const PLANS = {
	"shadow": [SHADOW],
	"light": [LIGHT],
	"bottle": [SHADOW, [Vector2(5, -9), "throw", Vector2(5, -10), 5], IDOL],
	"no_bottle": [SHADOW, [Vector2(5, -9), Vector2(5, -10), 5], IDOL],
}
const NEAR_METRES = 0.1

var _steps: Array
var _waited_seconds := 0.0
var _brightest_lux := 0.0
var _held := {}

@onready var _world: LimenWorld = $"../World"
@onready var _thief := $"../Thief"


func _init(plan: String) -> void:
	for part in PLANS.get(plan, [["there is no such plan"]]):
		_steps += part


func _ready() -> void:
	$"../Hud".ended.connect(_end)
	_world.loop.failed.connect(func(_code, message): _end("failed: " + message))
	for guard in $"../Guards".get_children():
		guard.began.connect(func(duty): _say("%s begins to %s" % [guard.name, duty]))
		guard.get_node("Eyes").perceived.connect(_on_perceived.bind(guard))
	_hold("sneak", true)


func _physics_process(delta: float) -> void:
	_brightest_lux = maxf(_brightest_lux, _thief.body.illuminance)
	if _steps.is_empty():
		_end("got past")
		return
	var step = _steps[0]
	var gap := Vector2.ZERO
	if step is Vector2:
		gap = step - Vector2(_thief.position.x, _thief.position.z)
	elif step is int:
		_waited_seconds += delta
	else:
		_act(step)
	_hold("west", gap.x < -NEAR_METRES)
	_hold("east", gap.x > NEAR_METRES)
	_hold("north", gap.y < -NEAR_METRES)
	_hold("south", gap.y > NEAR_METRES)
	if _waited_seconds >= step if step is int else maxf(absf(gap.x), absf(gap.y)) <= NEAR_METRES:
		_steps.pop_front()
		_waited_seconds = 0.0


func _act(action: String) -> void:
	if action == "why":
		_say("Sentry: " + await _world.why($"../Guards/Sentry".agent, _thief.body))
	elif InputMap.has_action(action):
		_hold(action, true)
		_hold(action, false)
	else:
		_end(action)


func _hold(action: String, is_down: bool) -> void:
	if _held.get(action, false) != is_down:
		_held[action] = is_down
		var key: InputEventKey = InputMap.action_get_events(action)[0].duplicate()
		key.pressed = is_down
		Input.parse_input_event(key)


func _on_perceived(event: Dictionary, guard: Node) -> void:
	var kind: String = event.kind.trim_prefix("EVENT_KIND_").to_lower()
	var subject: String = "thief" if event.subject == _thief.body.id else event.label
	_say("%s %s %s" % [guard.name, kind, subject])


func _end(outcome: String) -> void:
	_say("%s, in at most %.3f lx" % [outcome, _brightest_lux])
	get_tree().quit()


func _say(words: String) -> void:
	print("%.2f %s" % [_world.loop.time, words.strip_edges()])
