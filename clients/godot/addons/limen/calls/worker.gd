## Runs jobs in turn on a thread of its own, and hands their results to the thread that polls it.
## Without threads, as in a browser, a job runs as a coroutine on the main thread.
extends RefCounted

var _use_threads: bool
var _thread := Thread.new()
var _mutex := Mutex.new()
var _queued := Semaphore.new()
var _ended := Semaphore.new()
var _jobs: Array[Callable] = []
var _results := []
# The main thread's: one for each job whose result it has not yet taken.
var _receivers: Array[Callable] = []


func _init(use_threads: bool) -> void:
	_use_threads = use_threads


func is_busy() -> bool:
	return not _receivers.is_empty()


func start(job: Callable, receiver: Callable) -> void:
	_receivers.append(receiver)
	if not _use_threads:
		_end(await job.call())
		return
	if not _thread.is_started():
		_thread.start(_work)
	_queue(job)


func poll() -> void:
	while _ended.try_wait():
		_deliver()


## Waits for the oldest job, and delivers its result. Without threads it cannot wait.
func finish() -> void:
	if is_busy() and _use_threads:
		_ended.wait()
		_deliver()


## Waits for the job that is running, and drops the rest.
func stop() -> void:
	if _thread.is_started():
		_mutex.lock()
		_jobs.clear()
		_mutex.unlock()
		_queue(Callable())
		_thread.wait_to_finish()


func _queue(job: Callable) -> void:
	_mutex.lock()
	_jobs.append(job)
	_mutex.unlock()
	_queued.post()


func _work() -> void:
	# It is held until the next job ends, so that this thread frees it, and not the game's.
	var result
	while true:
		_queued.wait()
		_mutex.lock()
		var job = _jobs.pop_front()
		_mutex.unlock()
		if job == null or job.is_null():
			return
		result = await job.call()
		_end(result)


func _end(result) -> void:
	_mutex.lock()
	_results.append(result)
	_mutex.unlock()
	_ended.post()


func _deliver() -> void:
	_mutex.lock()
	var result = _results.pop_front()
	_mutex.unlock()
	_receivers.pop_front().call(result)
