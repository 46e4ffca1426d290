//! Limen as a C library. `limen.h` is generated from this crate, comments included.

mod boundary;
mod engine;
mod messages;
mod session;
mod status;

use std::ffi::c_char;

pub use boundary::LimenBytes;
use boundary::{bytes_at, create, free, handle_at, respond, text_at};
pub use engine::LimenEngine;
use messages::Request;
pub use session::LimenSession;

/// The library's version, such as "0.1.0". The text is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn limen_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Frees what the library wrote to `bytes`, and empties it, so a second call does nothing.
///
/// # Safety
/// `bytes` is null, all zeros, or as the library last left it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_bytes_free(bytes: *mut LimenBytes) {
    // SAFETY: the caller's promise.
    unsafe { bytes.as_mut().map(|bytes| bytes.free()) };
}

/// Makes an engine. `options` is null, or JSON with any of "threads", "cache_dir" and "limits".
/// On failure `*engine` is null, and `*error` holds the message. Returns a status.
///
/// # Safety
/// Each pointer is null or valid, and `options` ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_engine_new(
    options: *const c_char,
    engine: *mut *mut LimenEngine,
    error: *mut LimenBytes,
) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { create(engine, "engine", error, || LimenEngine::new(text_at(options, "options")?)) }
}

/// Frees an engine. Its threads have ended once it and all its sessions are freed.
///
/// # Safety
/// `engine` is null, or came from `limen_engine_new` and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_engine_free(engine: *mut LimenEngine) {
    // SAFETY: the caller's promise.
    unsafe { free(engine) }
}

/// Answers the call `name`, such as "see" or "load_scene". The request and the reply are the
/// schema's messages in `encoding`. Returns a status; on failure `*reply` holds the message.
/// Any number of threads may call one engine at once.
///
/// # Safety
/// Each pointer is null or valid, `name` ends in a zero byte, and `request` has `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_engine_call(
    engine: *const LimenEngine,
    name: *const c_char,
    encoding: i32,
    request: *const u8,
    size: usize,
    reply: *mut LimenBytes,
) -> i32 {
    // SAFETY: the caller's promise.
    unsafe {
        respond(reply, || {
            let request = Request::new(text_at(name, "name")?, encoding, bytes_at(request, size)?)?;
            handle_at(engine, "engine")?.call(request)
        })
    }
}

/// Makes a session, which keeps the agents' state from tick to tick. `options` is null, or JSON
/// with "record", the path of a recording to write, and "record_bytes", the most that it may take.
/// On failure `*session` is null, and `*error` holds the message. Returns a status.
///
/// # Safety
/// Each pointer is null or valid, and `options` ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_session_new(
    engine: *const LimenEngine,
    options: *const c_char,
    session: *mut *mut LimenSession,
    error: *mut LimenBytes,
) -> i32 {
    // SAFETY: the caller's promise.
    unsafe {
        create(session, "session", error, || {
            LimenSession::new(handle_at(engine, "engine")?, text_at(options, "options")?)
        })
    }
}

/// Frees a session. It may outlive its engine.
///
/// # Safety
/// `session` is null, or came from `limen_session_new` and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_session_free(session: *mut LimenSession) {
    // SAFETY: the caller's promise.
    unsafe { free(session) }
}

/// Like `limen_engine_call`, but "perceive" keeps the state in the session and leaves it out of the
/// reply, "state" gives a PerceiveResponse with only that state, and "why" explains the last tick.
/// Those three take turns if several threads call them. A call that fails changes nothing.
///
/// # Safety
/// Each pointer is null or valid, `name` ends in a zero byte, and `request` has `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn limen_session_call(
    session: *mut LimenSession,
    name: *const c_char,
    encoding: i32,
    request: *const u8,
    size: usize,
    reply: *mut LimenBytes,
) -> i32 {
    // SAFETY: the caller's promise.
    unsafe {
        respond(reply, || {
            let request = Request::new(text_at(name, "name")?, encoding, bytes_at(request, size)?)?;
            handle_at(session, "session")?.call(request)
        })
    }
}
