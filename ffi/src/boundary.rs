//! Turns the caller's pointers into references, and results and panics into statuses.
//!
//! Each function here needs its pointers to be null or valid.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null_mut, slice_from_raw_parts_mut};

use crate::status::{Failure, LIMEN_OK, Outcome};

/// Bytes that the library owns until `limen_bytes_free`. A zero byte follows them, so JSON and
/// messages can be read as C strings. A call overwrites the struct without freeing what it held.
#[repr(C)]
pub struct LimenBytes {
    /// The first byte.
    pub data: *mut u8,
    /// How many there are, without the final zero.
    pub size: usize,
}

impl LimenBytes {
    fn new(mut bytes: Vec<u8>) -> Self {
        let size = bytes.len();
        bytes.reserve_exact(1);
        bytes.push(0);
        Self { data: Box::into_raw(bytes.into_boxed_slice()).cast(), size }
    }

    pub(crate) unsafe fn free(&mut self) {
        let Self { data, size } = std::mem::replace(self, Self { data: null_mut(), size: 0 });
        if !data.is_null() {
            // SAFETY: `new` made it from a box of this length.
            drop(unsafe { Box::from_raw(slice_from_raw_parts_mut(data, size + 1)) });
        }
    }
}

pub(crate) unsafe fn handle_at<'a, T>(handle: *const T, name: &str) -> Outcome<&'a T> {
    // SAFETY: it is null or valid.
    unsafe { handle.as_ref() }.ok_or_else(|| Failure::invalid(format!("{name}: is null")))
}

/// Null is empty.
pub(crate) unsafe fn text_at<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    if text.is_null() {
        return Ok("");
    }
    // SAFETY: it is valid, and ends in a zero.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_str().map_err(|error| Failure::invalid(format!("{name}: {error}")))
}

pub(crate) unsafe fn bytes_at<'a>(data: *const u8, size: usize) -> Outcome<&'a [u8]> {
    match size {
        0 => Ok(&[]),
        _ if data.is_null() => {
            Err(Failure::invalid(format!("request: is null, but size is {size}")))
        }
        // As when a negative length was converted.
        _ if size > isize::MAX as usize => {
            Err(Failure::invalid(format!("size: {size} is too large")))
        }
        // SAFETY: it is valid for `size` bytes.
        _ => Ok(unsafe { std::slice::from_raw_parts(data, size) }),
    }
}

/// Runs `job`, and writes its bytes, or its message, to `reply` unless that is null.
pub(crate) unsafe fn respond(
    reply: *mut LimenBytes,
    job: impl FnOnce() -> Outcome<Vec<u8>>,
) -> i32 {
    let outcome = catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or_else(|| panic.downcast_ref().copied()).unwrap_or("no message");
        Err(Failure::internal(format_args!("a fault in Limen: {cause}")))
    });
    let (code, bytes) = match outcome {
        Ok(bytes) => (LIMEN_OK, bytes),
        Err(Failure { code, message }) => (code, message.into_bytes()),
    };
    if !reply.is_null() {
        // SAFETY: it is valid. It may be uninitialised, so it is not read.
        unsafe { reply.write(LimenBytes::new(bytes)) };
    }
    code
}

/// Writes a new handle to `handle`, or null.
pub(crate) unsafe fn create<T>(
    handle: *mut *mut T,
    name: &str,
    error: *mut LimenBytes,
    make: impl FnOnce() -> Outcome<T>,
) -> i32 {
    let job = || {
        if handle.is_null() {
            return Err(Failure::invalid(format!("{name}: is null")));
        }
        // SAFETY: it is valid.
        let write = |value| unsafe { handle.write(value) };
        write(null_mut());
        write(Box::into_raw(Box::new(make()?)));
        Ok(Vec::new())
    };
    // SAFETY: it is null or valid.
    let code = unsafe { respond(error, job) };
    if code == LIMEN_OK {
        // SAFETY: `respond` has just written it. A caller need not free an error that it never had.
        unsafe { error.as_mut().map(|error| error.free()) };
    }
    code
}

pub(crate) unsafe fn free<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: `create` made it from a box.
        let owned = unsafe { Box::from_raw(handle) };
        // There is no one to tell of a fault here.
        _ = catch_unwind(AssertUnwindSafe(|| drop(owned)));
    }
}
