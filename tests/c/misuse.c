// Passes the library null handles and damaged bytes, and checks that it still answers afterwards.

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "limen.h"

static const char TICK[] =
    "{\"agents\": [{\"id\": 1, \"position\": {\"z\": 1.65}}], \"time\": 1,"
    " \"entities\": [{\"id\": 7, \"position\": {\"x\": 5}}]}";
// The same in protobuf.
static const uint8_t BINARY[] = {
    0x12, 0x0d, 0x08, 0x01, 0x1a, 0x09, 0x19, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0xfa, 0x3f,
    0x1a, 0x0d, 0x08, 0x07, 0x1a, 0x09, 0x09, 0,    0,    0,    0,    0,    0,    0x14, 0x40,
    0x41, 0,    0,    0,    0,    0,    0,    0xf0, 0x3f};

static LimenBytes reply;

static void expect(int32_t status, int32_t wanted, const char *words) {
  if (status != wanted || !strstr((const char *)reply.data, words)) {
    fprintf(stderr, "wanted %d \"%s\", got %d \"%s\"\n", wanted, words, status, reply.data);
    assert(0);
  }
  assert(reply.data[reply.size] == 0);
  limen_bytes_free(&reply);
  assert(reply.data == NULL && reply.size == 0);
  limen_bytes_free(&reply);
}

static int32_t send(LimenSession *session, const char *name, const char *json) {
  return limen_session_call(session, name, LIMEN_JSON, (const uint8_t *)json, strlen(json), &reply);
}

// Each start of the request, and the request with each byte changed, in a session of its own.
static void damage(LimenEngine *engine, int32_t encoding, const void *whole, size_t size) {
  int refusals = 0;
  for (size_t n = 0; n < 2 * size; n++) {
    uint8_t bytes[256];
    memcpy(bytes, whole, size);
    if (n >= size) bytes[n - size] ^= 0x95;
    LimenSession *session;
    assert(limen_session_new(engine, NULL, &session, NULL) == LIMEN_OK);
    int32_t status =
        limen_session_call(session, "perceive", encoding, bytes, n < size ? n : size, &reply);
    assert(status == LIMEN_OK || (status == LIMEN_INVALID_INPUT && reply.size > 0));
    refusals += status != LIMEN_OK;
    limen_bytes_free(&reply);
    limen_session_free(session);
  }
  assert(refusals > (int)size);
}

int main(void) {
  const int32_t INVALID = LIMEN_INVALID_INPUT;
  const uint8_t *tick = (const uint8_t *)TICK;
  LimenEngine *engine = (LimenEngine *)&reply;
  LimenSession *session = (LimenSession *)&reply;

  limen_bytes_free(NULL);
  limen_engine_free(NULL);
  limen_session_free(NULL);
  expect(limen_engine_new(NULL, NULL, &reply), INVALID, "engine: is null");
  expect(limen_engine_new("{\"thread\": 1}", &engine, &reply), INVALID, "unknown field `thread`");
  assert(engine == NULL);
  expect(limen_engine_new("{\"threads\": 0}", &engine, &reply), INVALID, "threads: must be from 1");
  expect(limen_engine_new("{\"limits\": {\"row\": 1}}", &engine, &reply), INVALID, "\"rows\"");
  expect(limen_engine_new("\xff", &engine, &reply), INVALID, "options: invalid utf-8");
  expect(limen_session_new(NULL, NULL, &session, &reply), INVALID, "engine: is null");
  assert(session == NULL);
  expect(limen_engine_call(NULL, "see", LIMEN_JSON, tick, 2, &reply), INVALID, "engine: is null");
  expect(send(NULL, "perceive", TICK), INVALID, "session: is null");
  assert(limen_engine_call(NULL, NULL, 0, NULL, 0, NULL) == INVALID);

  const char *options = "{\"threads\": 2, \"limits\": {\"pairs\": 1000}}";
  assert(limen_engine_new(options, &engine, &reply) == LIMEN_OK && reply.data == NULL);
  expect(limen_session_new(engine, "{\"record\": \"\"}", &session, &reply), INVALID, "cannot write");
  assert(limen_session_new(engine, "", &session, NULL) == LIMEN_OK);
  expect(send(session, NULL, TICK), LIMEN_UNKNOWN_CALL, "choose from hear, see");
  expect(send(session, "Perceive", TICK), LIMEN_UNKNOWN_CALL, "no call \"Perceive\"");
  expect(limen_session_call(session, "see", 2, tick, 2, &reply), INVALID, "encoding: must be");
  expect(limen_session_call(session, "see", 0, NULL, 9, &reply), INVALID, "request: is null");
  expect(limen_session_call(session, "see", 0, tick, (size_t)-1, &reply), INVALID, "too large");
  expect(send(session, "perceive", "{\"state\": \"TElNTg==\"}"), INVALID, "state: is damaged");
  expect(send(session, "why", "{\"agent\": 1}"), INVALID, "no agent of the last tick");
  expect(send(session, "see", "{\"scenes\": [{\"digest\": \"0123456789abcdef0123456789abcdef"
                              "0123456789abcdef0123456789abcdef\"}]}"),
         LIMEN_UNKNOWN_SCENES, "0123");
  damage(engine, LIMEN_JSON, TICK, strlen(TICK));
  damage(engine, LIMEN_PROTOBUF, BINARY, sizeof BINARY);

  // Enough agents to start the engine's threads, and then too many segments.
  char large[16384] = "{\"agents\": [{\"id\": 99}";
  for (int id = 0; id < 40; id++) sprintf(large + strlen(large), ", {\"id\": %d}", id);
  expect(send(session, "perceive", strcat(large, "]}")), LIMEN_OK, "\"gaze\"");
  strcpy(large, "{\"origins\": [0,0,0], \"targets\": [1,1,1");
  for (int n = 0; n < 1000; n++) strcat(large, ",1,1,1");
  expect(send(session, "line_of_sight", strcat(large, "]}")), LIMEN_LIMIT_EXCEEDED, "`pairs`");

  limen_engine_free(engine);
  assert(limen_session_call(session, "perceive", LIMEN_PROTOBUF, BINARY, sizeof BINARY, NULL) == 0);
  expect(send(session, "why", "{\"agent\": 1, \"subject\": 7}"), LIMEN_OK, "entity 7");
  limen_session_free(session);
  printf("%s\n", limen_version());
  return 0;
}
