## Sorts a PerceiveResponse by agent, in Godot's types. It runs on the worker.
extends RefCounted


## Gives {minds, events}. The minds are by the agents' ids.
static func digest(reply: Dictionary) -> Dictionary:
	var minds := {}
	for glance: Dictionary in reply.gaze:
		var head := _vector(glance.head)
		var is_upright := absf(head.y) < 0.999
		minds[int(glance.agent)] = {
			"gaze": _vector(glance.eye),
			"facing": _vector(glance.body),
			"focus": _vector(glance.focus),
			"head": Quaternion(Basis.looking_at(head, Vector3.UP if is_upright else Vector3.BACK)),
			"suspicion": 0.0,
			"suspected_place": Vector3.ZERO,
			"awareness": {},
			"beliefs": [],
		}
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
