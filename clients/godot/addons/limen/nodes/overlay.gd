## While it is visible, draws each agent's gaze, meters and beliefs over the game.
class_name LimenOverlay
extends MeshInstance3D

const GROUP = &"limen_overlays"
const GAZE_METRES = 5.0
const METER_METRES = 1.0
const CIRCLE_SEGMENTS = 24
const GAZE = Color.CYAN
const AWARENESS = Color.YELLOW
const SUSPICION = Color.ORANGE_RED
const SEEN = Color.LIME_GREEN
const HEARD = Color.MAGENTA
const TOLD = Color.CORNFLOWER_BLUE

var _points := PackedVector3Array()
var _colors := PackedColorArray()


func _init() -> void:
	add_to_group(GROUP)


func _ready() -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.vertex_color_use_as_albedo = true
	material.no_depth_test = true
	material.render_priority = Material.RENDER_PRIORITY_MAX
	material_override = material
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	top_level = true
	global_transform = Transform3D.IDENTITY
	mesh = ArrayMesh.new()


func _process(_delta: float) -> void:
	if not is_visible_in_tree():
		return
	_points.clear()
	_colors.clear()
	for agent: LimenAgent in get_tree().get_nodes_in_group(LimenAgent.GROUP):
		if agent.active:
			_draw_agent(agent)
	mesh.clear_surfaces()
	if not _points.is_empty():
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = _points
		arrays[Mesh.ARRAY_COLOR] = _colors
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_LINES, arrays)


func _draw_agent(agent: LimenAgent) -> void:
	var eyes := agent.global_position
	_line(eyes, eyes + GAZE_METRES * agent.gaze, GAZE)
	# What it has already noticed shows as a belief, and would keep the meter full.
	var rising := agent._mind.awareness.values().filter(func(it): return it < 1)
	_meter(eyes + Vector3(0, 0.7, 0), 0.0 if rising.is_empty() else rising.max(), AWARENESS)
	if agent.suspicious:
		_meter(eyes + Vector3(0, 1.1, 0), agent.suspicion, SUSPICION)
	for belief: Dictionary in agent.beliefs:
		var color := TOLD if belief.hearsay else SEEN if belief.sensor == "SENSOR_SIGHT" else HEARD
		_line(eyes, belief.predicted, color.darkened(0.5))
		_circle(belief.predicted, maxf(belief.uncertainty, 0.3), color)


func _meter(middle: Vector3, share: float, color: Color) -> void:
	var camera := get_viewport().get_camera_3d()
	var view := camera.global_basis if camera else Basis.IDENTITY
	var across := view.x * METER_METRES
	for row in 8:
		var left := middle - across / 2 + view.y * row * METER_METRES / 60
		_line(left, left + share * across, color)
		_line(left + share * across, left + across, Color.DIM_GRAY)


func _circle(center: Vector3, radius: float, color: Color) -> void:
	var spoke := Vector3(radius, 0, 0)
	for n in CIRCLE_SEGMENTS:
		var next := spoke.rotated(Vector3.UP, TAU / CIRCLE_SEGMENTS)
		_line(center + spoke, center + next, color)
		spoke = next


func _line(from: Vector3, to: Vector3, color: Color) -> void:
	_points.append_array([from, to])
	_colors.append_array([color, color])
