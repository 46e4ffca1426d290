## Turns the rows that the nodes gave into a PerceiveRequest. It runs on the worker.
## A row has its message's fields, with a `pose`, an `extent` along its axes, and further `settings`.
extends RefCounted

# Anything faster has been teleported.
const FASTEST_METRES_PER_SECOND = 100.0

# For agents and for entities, where each was at the last tick.
var _positions := {"agents": {}, "entities": {}}
var _time := 0.0


static func velocity(from: Vector3, to: Vector3, seconds: float) -> Vector3:
	var is_motion := seconds > 0 and from.distance_to(to) < FASTEST_METRES_PER_SECOND * seconds
	return (to - from) / seconds if is_motion else Vector3.ZERO


static func sound(row: Dictionary) -> Dictionary:
	return _message(row, "position", false)


## `rows` has the fields of a request. Each of its tables has the Callables that the nodes gave.
func of(rows: Dictionary, time: float) -> Dictionary:
	for table: String in _positions:
		rows[table] = _made(rows[table])
		_add_velocities(table, rows[table], time - _time)
		rows[table] = rows[table].map(_message)
	_time = time
	rows["tasks"] = _made(rows.tasks).map(_message)
	rows["sounds"] = _made(rows.sounds).map(sound)
	var environment: Dictionary = rows.environment
	environment["lights"] = _made(environment.lights).map(sound)
	environment["boxes"] = _made(environment.boxes).map(_message.bind("center"))
	rows["environment"] = _message(environment)
	var request := _message(rows)
	# So that this thread frees them, and not the game's.
	rows.clear()
	return request


static func _made(rows: Array) -> Array:
	return rows.map(func(row: Callable): return row.call())


func _add_velocities(table: String, rows: Array, seconds: float) -> void:
	var positions := {}
	for row: Dictionary in rows:
		var position: Vector3 = row.pose.origin
		row["velocity"] = velocity(_positions[table].get(row.id, position), position, seconds)
		positions[row.id] = position
	_positions[table] = positions


# It leaves out what is zero or empty, as the schema does.
static func _message(row: Dictionary, origin := "position", has_up := true) -> Dictionary:
	var message := {}
	for field: String in row:
		var value = row[field]
		if field == "pose":
			message[origin] = _xyz(value.origin)
			message["forward"] = _xyz(-value.basis.z)
			if has_up:
				message["up"] = _xyz(value.basis.y)
		elif field == "extent":
			var size: Vector3 = value * row.pose.basis.get_scale().abs()
			message["size"] = _xyz(Vector3(size.z, size.x, size.y))
		elif field != "settings" and value:
			message[field] = _plain(value) if value is Vector3 or value is PackedVector2Array else value
	var settings: Dictionary = row.settings if row.get("settings") else {}
	for field: String in settings:
		var known := field.to_snake_case()
		var value = _plain(settings[field])
		message[known] = message[known] + value if value is Array and _is_table(message, known) else value
	return message


# Rows in the settings go with those of the nodes.
static func _is_table(message: Dictionary, field: String) -> bool:
	return field in ["agents", "entities", "sounds", "tasks", "lights", "boxes"] and field in message


static func _plain(value):
	if value is Vector3:
		return _xyz(value)
	if value is Array:
		return value.map(_plain)
	if value is PackedVector2Array or value is PackedVector3Array:
		var bytes: PackedByteArray = value.to_byte_array()
		return bytes.to_float64_array() if OS.has_feature("double") else bytes.to_float32_array()
	if value is Dictionary:
		var plain := {}
		for field in value:
			plain[field] = _plain(value[field])
		return plain
	return value


static func _xyz(vector: Vector3) -> Dictionary:
	return {"x": vector.x, "y": vector.y, "z": vector.z}
