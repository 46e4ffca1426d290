## Makes the rows that request.gd reads. Dictionaries are slow to build, so a node only binds its
## values to one of these, and the worker calls it.
extends RefCounted

# For a sound whose preset has no duration, such as a voice.
const DEFAULT_SECONDS = 0.5


static func agent(id, pose, settings, body, team, field_of_view, localization_error, refresh):
	return {
		"id": id,
		"pose": pose,
		"settings": settings,
		"body": _optional(body),
		"team": team,
		"field_of_view": field_of_view,
		"localization_error": _optional(localization_error),
		"refresh": refresh,
	}


static func task(agent_id, settings, notice_curve, suspicious, expect, shares_by_voice):
	return {
		"agent": agent_id,
		"settings": settings,
		"notice_curve": notice_curve,
		"suspicious": suspicious,
		"expect": expect,
		"share_by": "SHARE_BY_VOICE" if shares_by_voice else "",
	}


static func entity(id, pose, settings, extent, kind, team, priority):
	return {
		"id": id,
		"pose": pose,
		"settings": settings,
		"extent": extent,
		"kind": kind,
		"team": team,
		"priority": priority,
	}


static func box(id, pose, settings, extent, material):
	return {"id": id, "pose": pose, "settings": settings, "extent": extent, "material": {"name": material}}


static func sound(id, pose, settings, preset, level, duration, steady, directivity, kind, emitter, velocity):
	return {
		"id": id,
		"pose": pose,
		"settings": settings,
		"spectrum": {"preset": preset, "level": {"value": level}},
		"duration": duration,
		"default_duration": DEFAULT_SECONDS,
		"steady": steady,
		"directivity": [directivity] if directivity else [],
		"kind": kind,
		"emitter": _optional(emitter),
		"velocity": velocity,
	}


static func light(id, pose, settings, candelas, cone):
	return {
		"id": id,
		"pose": pose,
		"settings": settings,
		"intensity": _optional(candelas),
		"cone": cone,
		"hidden": true,
	}


static func _optional(value):
	return null if value == null else {"set": true, "value": value}
