## Sorts a PerceiveResponse by agent, in Godot's types. It runs on the worker.
extends RefCounted


class Mind:
	var gaze := Vector3.ZERO
	var facing := Vector3.ZERO
	var focus := Vector3.ZERO
	var head := Quaternion.IDENTITY
	var suspicion := 0.0
	var suspected_place := Vector3.ZERO
	var awareness := {}
	var beliefs := []


## Gives {minds, events}. The minds are by the agents' ids. It empties `spent`, the minds that no
## agent holds any more, so that this thread frees them and not the game's.
static func digest(reply: Dictionary, spent: Dictionary) -> Dictionary:
	spent.clear()
	var minds := {}
	for glance: Dictionary in reply.gaze:
		var mind := Mind.new()
		var head := _vector(glance.head)
		var is_upright := absf(head.y) < 0.999
		mind.gaze = _vector(glance.eye)
		mind.facing = _vector(glance.body)
		mind.focus = _vector(glance.focus)
		mind.head = Quaternion(Basis.looking_at(head, Vector3.UP if is_upright else Vector3.BACK))
		minds[int(glance.agent)] = mind
	for row: Dictionary in reply.get("awareness", []):
		minds[int(row.agent)].awareness[int(row.entity)] = row.awareness
	for row: Dictionary in reply.get("suspicion", []):
		minds[int(row.agent)].suspicion = row.level
		minds[int(row.agent)].suspected_place = _vector(row.position)
	for row: Dictionary in reply.memory:
		minds[int(row.agent)].beliefs.append(_typed(row))
	return {"minds": minds, "events": reply.events.map(_typed)}


static func _typed(row: Dictionary) -> Dictionary:
	var typed := row.duplicate()
	for field in ["agent", "subject", "level"]:
		typed[field] = int(row[field])
	for field in ["position", "predicted", "velocity"]:
		if field in row:
			typed[field] = _vector(row[field])
	return typed


static func _vector(xyz: Dictionary) -> Vector3:
	return Vector3(xyz.x, xyz.y, xyz.z)
