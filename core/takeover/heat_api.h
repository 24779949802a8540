/* Requests to the Heat of the chosen cloud. Each blocks. */
#pragma once

#include "base/text.h"
#include "core/engine.h"

G_BEGIN_DECLS

typedef struct {
  Engine *engine;
  Plugin *plugin;
  Value *binding;
} HeatApi;

/* Logs in. `remembered` (nullable) is a stored root's bindings, whose project it must be. */
bool heat_api_open(HeatApi *api, Engine *engine, const Value *remembered, GError **error);
void heat_api_clear(HeatApi *api);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeatApi, heat_api_clear)

/* Gives the answer's map, null if Heat says that there is no such thing, and NULL on error. Takes
 * `path` and `body`, which is nullable. */
Value *heat_send(const HeatApi *api, const char *method, char *path, Value *body, GError **error);
/* A GET that gives what the answer has under `key`, or with NULL all of it. ERROR_NOT_FOUND if
 * there is no such thing. */
Value *heat_get(const HeatApi *api, char *path, const char *key, GError **error);

/* `stack` is a map with its name and id. The last two are nullable. */
char *heat_path(const Value *stack, const Value *resource, const char *rest);

/* The properties that Heat has stored for an item of a stack's resource list, from its latest
 * event. Null if its events have been purged. */
Value *heat_stored_properties(const HeatApi *api, const Value *stack, const Value *resource,
                              GError **error);

static inline bool heat_status_is(const Value *map, const char *key, const char *suffix) {
  return g_str_has_suffix(text_at_key(map, key), suffix);
}

G_END_DECLS
