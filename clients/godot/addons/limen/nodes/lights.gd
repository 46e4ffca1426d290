## Follows the lights of a scene tree, and describes those that shine.
extends RefCounted

const Rows = preload("rows.gd")

# Above the automatic ids of perceivables, which lights may not share.
const FIRST_ID = 1 << 33

var _ids := {}
var _has_physical_units: bool = ProjectSettings.get_setting(
	"rendering/lights_and_shadows/use_physical_light_units"
)


func _init(tree: SceneTree) -> void:
	tree.node_added.connect(_on_added)
	tree.node_removed.connect(_on_removed)
	for light in tree.root.find_children("*", "Light3D", true, false):
		_on_added(light)


## The fields of an EnvironmentSpec. The brightest directional light is the sun.
func describe(lamp_candelas: float, sun_lux: float) -> Dictionary:
	var lit := {"lights": []}
	var brightest_lux := 0.0
	for light: Light3D in _ids:
		var energy := light.light_energy
		if energy <= 0 or light.light_negative or light.editor_only or not light.is_visible_in_tree():
			continue
		if not light is DirectionalLight3D:
			lit.lights.append(_lamp(light, energy * _candelas(light, lamp_candelas)))
			continue
		var lux := energy * (light.light_intensity_lux if _has_physical_units else sun_lux)
		if lux > brightest_lux and light.sky_mode != DirectionalLight3D.SKY_MODE_SKY_ONLY:
			brightest_lux = lux
			lit["sun"] = light.global_basis.z
			lit["sun_illuminance"] = {"value": lux}
	return lit


# Godot spreads a spot's lumens over pi steradians, whatever its angle.
func _candelas(light: Light3D, lamp_candelas: float) -> float:
	if not _has_physical_units:
		return lamp_candelas
	return light.light_intensity_lumens / (PI if light is SpotLight3D else 4 * PI)


func _lamp(light: Light3D, candelas: float) -> Callable:
	var settings = light.get_meta(&"limen").duplicate(true) if light.has_meta(&"limen") else null
	var cone: float = 2 * light.spot_angle if light is SpotLight3D else 0.0
	return Rows.light.bind(_ids[light], light.global_transform, settings, candelas, cone)


func _on_added(node: Node) -> void:
	if node is Light3D:
		var id := FIRST_ID + str(node.get_path()).hash()
		while _ids.find_key(id) != null:
			id += 1
		_ids[node] = id


func _on_removed(node: Node) -> void:
	_ids.erase(node)
