// Limen's C interface, which docs/c.md explains. `make generate` writes it from ffi/src.

#ifndef LIMEN_H
#define LIMEN_H

#include <stddef.h>
#include <stdint.h>

// Requests and replies are protobuf's binary encoding.
#define LIMEN_PROTOBUF 0

// Requests and replies are protobuf's JSON mapping, in UTF-8.
#define LIMEN_JSON 1

// The call succeeded.
#define LIMEN_OK 0

// An argument or the request is wrong. The message names the field.
#define LIMEN_INVALID_INPUT 3

// The request names scenes that the engine no longer holds. Load them again.
#define LIMEN_UNKNOWN_SCENES 5

// The request is larger than one of the engine's limits.
#define LIMEN_LIMIT_EXCEEDED 11

// There is no call of that name.
#define LIMEN_UNKNOWN_CALL 12

// A fault in Limen. The handles can still be used.
#define LIMEN_INTERNAL 13

// Threads and a cache of scenes. Neither changes a result.
typedef struct LimenEngine LimenEngine;

// What the agents of one run know.
typedef struct LimenSession LimenSession;

// Bytes that the library owns until `limen_bytes_free`. A zero byte follows them, so JSON and
// messages can be read as C strings. A call overwrites the struct without freeing what it held.
typedef struct LimenBytes {
  // The first byte.
  uint8_t *data;
  // How many there are, without the final zero.
  size_t size;
} LimenBytes;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0". The text is never freed.
const char *limen_version(void);

// Frees what the library wrote to `bytes`, and empties it, so a second call does nothing.
//
// # Safety
// `bytes` is null, all zeros, or as the library last left it.
void limen_bytes_free(struct LimenBytes *bytes);

// Makes an engine. `options` is null, or JSON with any of "threads", "cache_dir" and "limits".
// On failure `*engine` is null, and `*error` holds the message. Returns a status.
//
// # Safety
// Each pointer is null or valid, and `options` ends in a zero byte.
int32_t limen_engine_new(const char *options,
                         struct LimenEngine **engine,
                         struct LimenBytes *error);

// Frees an engine. Its threads have ended once it and all its sessions are freed.
//
// # Safety
// `engine` is null, or came from `limen_engine_new` and is not used again.
void limen_engine_free(struct LimenEngine *engine);

// Answers the call `name`, such as "see" or "load_scene". The request and the reply are the
// schema's messages in `encoding`. Returns a status; on failure `*reply` holds the message.
// Any number of threads may call one engine at once.
//
// # Safety
// Each pointer is null or valid, `name` ends in a zero byte, and `request` has `size` bytes.
int32_t limen_engine_call(const struct LimenEngine *engine,
                          const char *name,
                          int32_t encoding,
                          const uint8_t *request,
                          size_t size,
                          struct LimenBytes *reply);

// Makes a session, which keeps the agents' state from tick to tick. `options` is null, or JSON
// with "record", the path of a recording to write, and "record_bytes", the most that it may take.
// On failure `*session` is null, and `*error` holds the message. Returns a status.
//
// # Safety
// Each pointer is null or valid, and `options` ends in a zero byte.
int32_t limen_session_new(const struct LimenEngine *engine,
                          const char *options,
                          struct LimenSession **session,
                          struct LimenBytes *error);

// Frees a session. It may outlive its engine.
//
// # Safety
// `session` is null, or came from `limen_session_new` and is not used again.
void limen_session_free(struct LimenSession *session);

// Like `limen_engine_call`, but "perceive" keeps the state in the session and leaves it out of the
// reply, "state" gives a PerceiveResponse with only that state, and "why" explains the last tick.
// Those three take turns if several threads call them. A call that fails changes nothing.
//
// # Safety
// Each pointer is null or valid, `name` ends in a zero byte, and `request` has `size` bytes.
int32_t limen_session_call(struct LimenSession *session,
                           const char *name,
                           int32_t encoding,
                           const uint8_t *request,
                           size_t size,
                           struct LimenBytes *reply);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LIMEN_H */
