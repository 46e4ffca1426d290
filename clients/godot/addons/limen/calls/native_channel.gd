## Makes calls in process. Any thread may call the engine, and one at a time the session.
extends RefCounted

const UNIMPLEMENTED = 12
const SESSION_CALLS = ["perceive", "state", "why"]

var _native: RefCounted
# Why there is no engine, if there is none.
var _opened := {
	"code": UNIMPLEMENTED,
	"text": "the add-on has no GDExtension for this platform: build it, or give a server's url",
}


func _init(engine_options: Dictionary, session_options: Dictionary) -> void:
	if ClassDB.class_exists("LimenNative"):
		_native = ClassDB.instantiate("LimenNative")
		_opened = _native.open_engine(JSON.stringify(engine_options))
	if _opened.code == 0:
		_opened = _native.open_session(JSON.stringify(session_options))


## Gives {code, text}: a gRPC code, and the reply or the error.
func send(call_name: String, json: String) -> Dictionary:
	if _opened.code != 0:
		return _opened
	if call_name in SESSION_CALLS:
		return _native.call_session(call_name, json)
	return _native.call_engine(call_name, json)
