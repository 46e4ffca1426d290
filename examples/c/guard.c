// A guard faces a wall. A thief drops a bottle behind it, walks out into the open, and goes back.
//
//     make lib
//     cc examples/c/guard.c -Idist dist/liblimen.a -lm -o guard && ./guard

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "limen.h"

enum { TICKS_PER_SECOND = 10, SECONDS = 40 };

// In metres, with +X forward, +Y left and +Z up.
static const char WALL[] =
    "{\"scene\": {\"vertices\": [8,-3,0, 8,3,0, 8,3,3, 8,-3,3], \"triangles\": [0,1,2, 0,2,3],"
    " \"material\": {\"name\": \"wood\"}}}";

static const char TICK[] =
    "{\"time\": %.1f, \"eventsOnly\": true, \"scenes\": [{\"digest\": \"%s\"}],"
    " \"agents\": [{\"id\": 1, \"position\": {\"z\": 1.65}}],"
    " \"tasks\": [{\"agent\": 1, \"suspicious\": true, \"noticeCurve\": [2, 0.3, 12, 1.5]}],"
    " \"entities\": [{\"id\": 7, \"kind\": \"thief\", \"priority\": 1,"
    "                 \"position\": {\"x\": 12, \"y\": %.1f}}],"
    " \"sounds\": [%s]}";

static const char BOTTLE[] =
    "{\"id\": 20, \"kind\": \"bottle\", \"position\": {\"x\": 11}, \"start\": 1,"
    " \"spectrum\": {\"impact\": {\"materials\": [{\"name\": \"glass\"}, {\"name\": \"concrete\"}],"
    "                             \"speed\": 6}}}";

static void check(int32_t status, const LimenBytes *message) {
  if (status != LIMEN_OK) {
    fprintf(stderr, "limen: %s\n", (const char *)message->data);
    exit(EXIT_FAILURE);
  }
}

// The caller frees the reply.
static LimenBytes call(LimenSession *session, const char *name, const char *json) {
  LimenBytes reply;
  const uint8_t *request = (const uint8_t *)json;
  check(limen_session_call(session, name, LIMEN_JSON, request, strlen(json), &reply), &reply);
  return reply;
}

// What follows the next `key`, or NULL. A real game would use a JSON or protobuf library.
static const char *after(const char *json, const char *key) {
  const char *found = strstr(json, key);
  return found ? found + strlen(key) : NULL;
}

static void print_events(const char *json) {
  while ((json = after(json, "\"subject\":\""))) {
    const char *kind = after(json, "\"kind\":\"EVENT_KIND_");
    double time = atof(after(json, "\"time\":"));
    printf("%6.2f s  %.*s %d\n", time, (int)strcspn(kind, "\""), kind, atoi(json));
  }
}

// He walks left at 1 m/s from 2 s to 10 s, and then back.
static double thief_y(double time) {
  double y = time < 10 ? time - 2 : 18 - time;
  return y > 0 ? y : 0;
}

int main(void) {
  LimenEngine *engine;
  LimenSession *session;
  LimenBytes reply;
  check(limen_engine_new(NULL, &engine, &reply), &reply);
  check(limen_session_new(engine, NULL, &session, &reply), &reply);

  char digest[65], tick[2048];
  reply = call(session, "load_scene", WALL);
  snprintf(digest, sizeof digest, "%s", after((const char *)reply.data, "\"digest\":\""));
  limen_bytes_free(&reply);

  for (int n = 0; n <= SECONDS * TICKS_PER_SECOND; n++) {
    double time = (double)n / TICKS_PER_SECOND;
    snprintf(tick, sizeof tick, TICK, time, digest, thief_y(time), time == 1 ? BOTTLE : "");
    reply = call(session, "perceive", tick);
    print_events((const char *)reply.data);
    limen_bytes_free(&reply);
  }

  reply = call(session, "why", "{\"agent\": 1, \"subject\": 7}");
  printf("%s\n", (const char *)reply.data);
  limen_bytes_free(&reply);

  limen_session_free(session);
  limen_engine_free(engine);
  return EXIT_SUCCESS;
}
