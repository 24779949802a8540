#include "plugins/terraform/session.h"

#include "plugins/terraform/catalog.h"
#include "plugins/terraform/diagnostic.h"

void session_init_untyped(Session *session, HearthCall *call, Provider *provider) {
  *session = (Session){call, provider, .zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE),
                       .kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
  secrets_init(&session->secrets);
}

void session_init(Session *session, HearthCall *call) {
  const Type *type =
      catalog_get(call, host->string(call, host->field(call, HEARTH_FIELD_TYPE), NULL));
  const HearthValue *properties = host->field(call, HEARTH_FIELD_PROPERTIES);
  session_init_untyped(session, call, type->provider);
  session->type = type;
  session->properties = host->mark(call, properties, false);
  secrets_note_value(&session->secrets, call, type->shape, properties);
  secrets_note_value(&session->secrets, call, type->shape,
                     host->field(call, HEARTH_FIELD_OLD_PROPERTIES));
}

void session_clear(Session *session) {
  session_disconnect(session, false);
  secrets_clear(&session->secrets);
  msgpack_zone_free(session->zone);
  g_ptr_array_unref(session->kept);
}

bool session_fail(Session *session, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *masked = secrets_mask(&session->secrets, text);
  host->fail(session->call, "%s", masked);
  return false;
}

Proto session_keep(Session *session, GBytes *bytes) {
  g_ptr_array_add(session->kept, bytes);
  return proto_open(bytes, &session->is_malformed);
}

bool session_connect(Session *session, GBytes *settings) {
  HearthCall *call = session->call;
  g_autofree char *here = session->type ? NULL : g_get_current_dir();
  const char *folder =
      settings ? host->string(call, host->field(call, HEARTH_FIELD_FOLDER), NULL) : here;
  g_autoptr(GError) error = NULL;
  session_disconnect(session, false);
  session->server = pool_take(session->provider->pool, call, settings, folder, &error);
  return session->server || session_fail(session, "%s", error->message);
}

void session_disconnect(Session *session, bool discards) {
  if (session->server)
    pool_return(session->provider->pool, g_steal_pointer(&session->server), discards);
}

/* Points the error at the deepest part of the path that is written in the properties. */
static void blame_path(Session *session, Proto path) {
  HearthCall *call = session->call;
  const HearthValue *value = session->properties;
  for (Object step; path_next(&path, &step);) {
    bool is_key = step.type == MSGPACK_OBJECT_STR;
    g_autofree char *key = is_key ? g_strndup(step.via.str.ptr, step.via.str.size) : NULL;
    value = is_key ? host->get(call, value, key) : host->item(call, value, step.via.u64);
    if (value)
      host->blame(call, value);
  }
}

static bool report(Session *session, Proto answer, unsigned field) {
  g_autoptr(GString) errors = NULL;
  for (Proto diagnostic; proto_next(&answer, field, &diagnostic);) {
    g_autofree char *text = diagnostic_text(diagnostic);
    if (diagnostic_is_error(diagnostic) && errors) {
      g_string_append_printf(errors, "\n%s", text);
    } else if (diagnostic_is_error(diagnostic)) {
      errors = g_string_new(text);
      blame_path(session, diagnostic_path(diagnostic));
    } else {
      session->has_warned = true;
      g_autofree char *masked = secrets_mask(&session->secrets, text);
      host->warn(session->call, "%s", masked);
    }
  }
  if (errors)
    return session_fail(session, "%s", errors->str);
  return !session->is_malformed ||
         session_fail(session, "the provider %s gave a malformed answer", session->provider->name);
}

bool session_ask(Session *session, Rpc rpc, const GByteArray *request, unsigned diagnostics,
                 Proto *answer) {
  g_autoptr(GError) error = NULL;
  GBytes *bytes = client_call(session->server->client, session->call, rpc, request, &error);
  *answer = session_keep(session, bytes ? bytes : g_bytes_new(NULL, 0));
  return bytes ? report(session, *answer, diagnostics)
               : session_fail(session, "%s", error->message);
}
