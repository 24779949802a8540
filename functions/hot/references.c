/* The functions that read the stack: its parameters, resources, files and parent. */
#include "functions/hot/hot.h"

#include <string.h>

static const HearthValue *character_at(HearthCall *call, const HearthValue *string, int64_t index) {
  size_t length;
  const char *text = hearth->string(call, string, &length);
  int64_t count = g_utf8_pointer_to_offset(text, text + length);
  if (index < -count || index >= count)
    return NULL;
  const char *at = g_utf8_offset_to_pointer(text, index < 0 ? index + count : index);
  return hearth->make_string(call, at, g_utf8_next_char(at) - at);
}

/* A list takes an index, also as text or from the end; so does a string. */
static const HearthValue *step_into(HearthCall *call, const HearthValue *value,
                                    const HearthValue *key) {
  if (is_kind(call, value, HEARTH_MAP))
    return hearth->lookup(call, value, key);
  size_t length;
  const char *text = hearth->string(call, key, &length);
  int64_t index = hearth->truth(call, key);
  if (!is_kind(call, key, HEARTH_BOOLEAN) &&
      !hearth->integer(call, text ? hearth->parse_number(call, text, length) : key, &index))
    return NULL;
  if (is_kind(call, value, HEARTH_STRING))
    return character_at(call, value, index);
  return hearth->item(call, value, index < 0 ? index + hearth->count(call, value) : (size_t)index);
}

static const HearthValue *get_param(HearthCall *call, const HearthValue *arguments) {
  if (!is_kind(call, arguments, HEARTH_LIST))
    return hearth->parameter(call, arguments);
  if (!expect_arguments(call, arguments, 1, SIZE_MAX, "a name, or [name, key, ...]"))
    return NULL;
  const HearthValue *value = hearth->parameter(call, hearth->item(call, arguments, 0));
  for (size_t i = 1; value && i < hearth->count(call, arguments); i++)
    value = step_into(call, value, hearth->item(call, arguments, i));
  return value ? value : hearth->make_string(call, "", 0);
}

static void check_get_resource(HearthCall *call, G_GNUC_UNUSED const HearthValue *arguments) {
  hearth->depend(call, hearth->argument(call, HEARTH_WHOLE), NULL);
}

static const HearthValue *get_resource(HearthCall *call, const HearthValue *name) {
  return hearth->reference(call, name);
}

static void depend_on_attribute(HearthCall *call) {
  hearth->depend(call, hearth->argument(call, 0), hearth->argument(call, 1));
}

static void check_get_attr(HearthCall *call, const HearthValue *arguments) {
  if (expect_arguments(call, arguments, 1, SIZE_MAX,
                       "[resource] or [resource, attribute, key, ...]"))
    depend_on_attribute(call);
}

static void check_get_named_attr(HearthCall *call, const HearthValue *arguments) {
  if (expect_arguments(call, arguments, 2, SIZE_MAX, "[resource, attribute, key, ...]"))
    depend_on_attribute(call);
}

static const HearthValue *get_attr(HearthCall *call, const HearthValue *arguments) {
  return expect_arguments(call, arguments, 1, SIZE_MAX, "[resource, attribute, key, ...]")
             ? hearth->attribute(call, hearth->item(call, arguments, 0),
                                 list_from(call, arguments, 1))
             : NULL;
}

static const HearthValue *get_file(HearthCall *call, const HearthValue *name) {
  return hearth->file(call, name);
}

static int32_t facade_field(HearthCall *call, const HearthValue *name) {
  static const struct {
    const char *name;
    int32_t field;
  } fields[] = {{"metadata", HEARTH_FIELD_METADATA},
                {"deletion_policy", HEARTH_FIELD_DELETION_POLICY},
                {"update_policy", HEARTH_FIELD_UPDATE_POLICY}};
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
    if (!g_strcmp0(hearth->string(call, name, NULL), fields[i].name))
      return fields[i].field;
  reject(call, name, "the argument", "metadata, deletion_policy or update_policy");
  return -1;
}

static void check_resource_facade(HearthCall *call, const HearthValue *name) {
  facade_field(call, name);
}

static const HearthValue *resource_facade(HearthCall *call, const HearthValue *name) {
  const HearthParent *parent = hearth->parent(call);
  if (!parent)
    return hearth->fail(call, "this is the root stack, which no resource owns");
  return hearth->parent_field(call, parent, facade_field(call, name));
}

#define GET_ATTR .name = "get_attr", .summary = "An attribute of a resource", .evaluate = get_attr

const HearthFunction *const reference_functions[] = {
    HOT_FUNCTION(.name = "get_param", .summary = "A parameter's value, or a part of it",
                 .flags = HEARTH_FUNCTION_IN_CONDITIONS, .evaluate = get_param),
    HOT_FUNCTION(.name = "get_resource",
                 .summary = "A resource's reference, usually its physical id",
                 .check = check_get_resource, .evaluate = get_resource),
    HOT_FUNCTION(GET_ATTR, .until = LIBERTY, .check = check_get_named_attr),
    HOT_FUNCTION(GET_ATTR, .since = LIBERTY, .check = check_get_attr),
    HOT_FUNCTION(.name = "get_file", .summary = "The content of a file", .evaluate = get_file),
    HOT_FUNCTION(.name = "resource_facade",
                 .summary = "The metadata or a policy of the resource that owns this stack",
                 .check = check_resource_facade, .evaluate = resource_facade),
    NULL,
};
