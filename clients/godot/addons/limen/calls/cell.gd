## A part of the level. The threads that tick and prepare share it, and its JSON is made once.
extends RefCounted

var _placement: Dictionary
var _scene: Dictionary
var _source := ""
var _digest := ""
var _mutex := Mutex.new()


func _init(scene: Dictionary, placement: Dictionary) -> void:
	_scene = scene.duplicate(true)
	_placement = placement.duplicate(true)


## Joins text, so that a large mesh is not turned into JSON again.
static func with_field(object_json: String, field: String, value_json: String) -> String:
	var rest := object_json.trim_prefix("{")
	return '{"%s":%s%s%s' % [field, value_json, "" if rest == "}" else ",", rest]


## The JSON of its SceneSource.
func source() -> String:
	_mutex.lock()
	if _source == "":
		if _scene.get("file") is PackedByteArray:
			_scene.file = Marshalls.raw_to_base64(_scene.file)
		_source = JSON.stringify(_scene)
		_scene = {}
	_mutex.unlock()
	return _source


## It is empty until the scene has been loaded.
func digest() -> String:
	_mutex.lock()
	var known := _digest
	_mutex.unlock()
	return known


func set_digest(known: String) -> void:
	_mutex.lock()
	_digest = known
	_mutex.unlock()


## The JSON of its PlacedScene.
func placed(is_inline: bool) -> String:
	var fields := _placement.duplicate()
	fields["digest"] = digest()
	var json := JSON.stringify(fields)
	return with_field(json, "scene", source()) if is_inline else json
