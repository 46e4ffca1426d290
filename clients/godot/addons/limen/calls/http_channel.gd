## Makes one call at a time to a server, over a connection that it keeps.
extends RefCounted

const UNAVAILABLE = 14
# The most that HTTPClient allows. Its default of 64 kB would take many polls to read a state.
const CHUNK_BYTES = 1 << 24
const POLL_MICROSECONDS = 200
const WAITING = [
	HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING, HTTPClient.STATUS_REQUESTING
]

var url := ""
var token := ""
var timeout_seconds := 0.0
## Any thread may set it, to end the call that is under way and all later ones.
var is_closed := false

var _client := HTTPClient.new()
var _connected_to := ""
var _address := RegEx.create_from_string("^(https?://)?(\\[.*\\]|[^:/]*)(?::(\\d+))?(.*?)/?$")
var _started_ms := 0


## Gives {code, text}, as LimenNative does.
func send(call_name: String, json: String) -> Dictionary:
	var parts := _address.search(url)
	_started_ms = Time.get_ticks_msec()
	if _client.get_status() == HTTPClient.STATUS_CONNECTED:
		_client.poll()
	if _client.get_status() != HTTPClient.STATUS_CONNECTED or _connected_to != url:
		_connect(parts)
		await _poll_while(WAITING)
	if _client.get_status() != HTTPClient.STATUS_CONNECTED:
		return _unanswered("it cannot be reached")

	var headers := PackedStringArray(["Content-Type: application/json"])
	if token != "":
		headers.append("Authorization: Bearer " + token)
	_client.request(HTTPClient.METHOD_POST, parts.get_string(4) + "/v1/" + call_name, headers, json)
	await _poll_while(WAITING)
	if not _client.has_response():
		return _unanswered("it is silent")

	var status := _client.get_response_code()
	var size := _client.get_response_body_length()
	# Reading the headers clears them, so that they cannot pass for those of the next reply.
	_client.get_response_headers()
	var body := await _read_body()
	if _client.get_status() == HTTPClient.STATUS_BODY or body.size() < size:
		return _unanswered("the reply is cut short")
	return _outcome(status, body.get_string_from_utf8())


func _connect(parts: RegExMatch) -> void:
	_connected_to = url
	_client.close()
	_client.read_chunk_size = CHUNK_BYTES
	_client.connect_to_host(
		parts.get_string(2).trim_prefix("[").trim_suffix("]"),
		int(parts.get_string(3)) if parts.get_string(3) != "" else -1,
		TLSOptions.client() if parts.get_string(1) == "https://" else null
	)


func _poll_while(statuses: Array) -> void:
	_client.poll()
	while _client.get_status() in statuses and await _idle():
		_client.poll()


func _read_body() -> PackedByteArray:
	var body := PackedByteArray()
	while _client.get_status() == HTTPClient.STATUS_BODY:
		var chunk := _client.read_response_body_chunk()
		body.append_array(chunk)
		if chunk.is_empty():
			if not await _idle():
				break
			_client.poll()
	return body


# Gives whether to go on waiting.
func _idle() -> bool:
	if OS.get_thread_caller_id() == OS.get_main_thread_id():
		await Engine.get_main_loop().process_frame
	else:
		OS.delay_usec(POLL_MICROSECONDS)
	var waited_seconds := (Time.get_ticks_msec() - _started_ms) / 1000.0
	return not is_closed and (timeout_seconds <= 0 or waited_seconds < timeout_seconds)


func _outcome(status: int, text: String) -> Dictionary:
	if not text.begins_with("{"):
		return _unanswered("HTTP status %d" % status)
	if status == HTTPClient.RESPONSE_OK:
		return {"code": 0, "text": text}
	var refusal = JSON.parse_string(text)
	if refusal == null:
		return _unanswered("HTTP status %d" % status)
	return {"code": int(refusal.get("code", UNAVAILABLE)), "text": str(refusal.get("message", text))}


func _unanswered(why: String) -> Dictionary:
	_client.close()
	return {"code": UNAVAILABLE, "text": "no answer from %s: %s" % [url, why]}
