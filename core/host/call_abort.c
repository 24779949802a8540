/* The error message of a process whose plugin has crashed, exited or hung. */
#include "core/host/call_guard.h"

#include "core/host/resource_call.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *name_of_resource(const ResourceCall *resource) {
  const Value *name = resource->fields[HEARTH_FIELD_NAME];
  if (resource->path)
    return resource->path;
  return value_is(name, VALUE_STRING) && !value_is_secret(name) ? value_text(name) : "a resource";
}

static void describe_place(char *out, size_t size, const HearthCall *call) {
  if (call && call->place.source && call->place.node)
    g_snprintf(out, size, "%s:%" PRIu32 ":%" PRIu32, call->place.source->name,
               call->place.node->mark.line, call->place.node->mark.column);
  else
    g_snprintf(out, size, "%s",
               call && call->resource ? name_of_resource(call->resource) : "hearth");
}

static void describe_subject(char *out, size_t size, const HearthCall *call) {
  const char *plugin = call ? call->plugin->about.name : NULL;
  if (!call)
    g_snprintf(out, size, "while it was being loaded, a plugin");
  else if (call->resource)
    g_snprintf(out, size, "the type %s of the plugin %s", call->resource->type->api.name, plugin);
  else if (call->callee)
    g_snprintf(out, size, "the %s %s of the plugin %s",
               call->function                    ? "function"
               : call->problem == PROBLEM_POLICY ? "policy"
                                                 : "constraint",
               call->callee, plugin);
  else
    g_snprintf(out, size, "the plugin %s", plugin);
}

static void write_line(char *line) {
  size_t length = strlen(line);
  for (size_t i = 0; i < length; i++)
    line[i] = g_ascii_iscntrl(line[i]) ? '?' : line[i];
  line[length] = '\n';
  G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, line, length + 1);
}

void call_guard_abort(const CallGuard *guard, const char *did) {
  char place[1024], subject[512], line[2048];
  describe_place(place, sizeof place, guard->call);
  describe_subject(subject, sizeof subject, guard->call);
  g_snprintf(line, sizeof line, "%s: error[plugin]: %s %s", place, subject, did);
  write_line(line);
  g_snprintf(line, sizeof line,
             "hearth: stopped because of %s. A stack that was being changed keeps what is stored, "
             "and the next run carries on from there.",
             guard->file);
  write_line(line);
  _exit(EXIT_FAILURE);
}
