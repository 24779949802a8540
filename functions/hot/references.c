/* The functions that read the stack: its parameters, resources, files and parent. */
#include "functions/hot/hot.h"

static const HearthValue *character_at(HearthCall *call, const HearthValue *string, int64_t index) {
  size_t length;
  const char *text = hearth->string(call, string, &length);
  int64_t count = g_utf8_pointer_to_offset(text, text + length);
  if (index < -count || index >= count)
    return NULL;
  const char *at = g_utf8_offset_to_pointer(text, index < 0 ? index + count : index);
  return hearth->make_string(call, at, g_utf8_next_char(at) - at);
}

const HearthValue *hot_step_into(HearthCall *call, const HearthValue *value,
                                 const HearthValue *key) {
  if (is_unknown(call, value))
    return value;
  if (is_unknown(call, key))
    return key;
  int32_t kind = hearth->kind(call, value);
  int64_t index;
  if (kind == HEARTH_MAP)
    return hearth->lookup(call, value, key);
  if (is_kind(call, key, HEARTH_STRING) || is_kind(call, key, HEARTH_FLOAT) ||
      !read_integer(call, key, &index))
    return NULL;
  return kind == HEARTH_STRING ? character_at(call, value, index) : item_at(call, value, index);
}

static const HearthValue *get_param(HearthCall *call, const HearthValue *arguments) {
  if (!is_kind(call, arguments, HEARTH_LIST))
    return hearth->parameter(call, arguments);
  size_t count = hearth->count(call, arguments);
  if (!count)
    return reject(call, arguments, "the arguments", "a name, or [name, key, ...]");
  const HearthValue *value = hearth->parameter(call, hearth->item(call, arguments, 0));
  if (!value)
    return unknown_result(call);
  for (size_t i = 1; value && i < count; i++) {
    const HearthValue *key = hearth->item(call, arguments, i);
    if (!is_kind(call, value, HEARTH_MAP) && is_kind(call, key, HEARTH_STRING)) {
      Span index = span_of(call, key); /* only here may an index be text */
      key = hearth->parse_number(call, index.start, index.length);
    }
    value = hot_step_into(call, value, key);
  }
  return value ? value : hearth->make_string(call, "", 0);
}

static void check_get_resource(HearthCall *call, G_GNUC_UNUSED const HearthValue *arguments) {
  hearth->depend(call, hearth->argument(call, HEARTH_WHOLE), NULL);
}

static const HearthValue *get_resource(HearthCall *call, const HearthValue *name) {
  return hearth->reference(call, name);
}

static void check_get_attr(HearthCall *call, const HearthValue *arguments) {
  if (!expect_arguments(call, arguments, 1, SIZE_MAX,
                        "[resource] or [resource, attribute, key, ...]"))
    return;
  bool wants_all = is_kind(call, hearth->item(call, arguments, 1), HEARTH_NULL);
  hearth->depend(call, hearth->argument(call, 0), wants_all ? NULL : hearth->argument(call, 1));
}

static void check_get_named_attr(HearthCall *call, const HearthValue *arguments) {
  if (expect_arguments(call, arguments, 2, SIZE_MAX, "[resource, attribute, key, ...]"))
    hearth->depend(call, hearth->argument(call, 0), hearth->argument(call, 1));
}

/* For a path with an unknown key: still looks the attribute up, to report one that does not
 * exist. */
static const HearthValue *try_attribute(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *name = hearth->item(call, arguments, 1);
  if (g_strcmp0(hearth->string(call, name, NULL), "attributes") != 0) /* a group's needs a key */
    hearth->attribute(call, hearth->item(call, arguments, 0), hearth->make_list(call, &name, 1));
  return unknown_result(call);
}

static const HearthValue *get_attr(HearthCall *call, const HearthValue *arguments) {
  if (!expect_arguments(call, arguments, 1, SIZE_MAX, "[resource, attribute, key, ...]"))
    return NULL;
  bool wants_all = is_kind(call, hearth->item(call, arguments, 1), HEARTH_NULL);
  for (size_t i = 2, count = wants_all ? 0 : hearth->count(call, arguments); i < count; i++)
    if (is_unknown(call, hearth->item(call, arguments, i)))
      return try_attribute(call, arguments);
  return hearth->attribute(call, hearth->item(call, arguments, 0),
                           list_from(call, arguments, wants_all ? SIZE_MAX : 1));
}

/* The resource never sees the keys, so a group does not hand them on to its members. */
const HearthValue *hot_get_attr_then_select(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *name = hearth->item(call, arguments, 1);
  const HearthValue *value =
      hearth->attribute(call, hearth->item(call, arguments, 0), hearth->make_list(call, &name, 1));
  if (!value)
    return unknown_result(call);
  for (size_t i = 2; value && i < hearth->count(call, arguments); i++)
    value = hot_step_into(call, value, hearth->item(call, arguments, i));
  return value ? value : hearth->make_null(call);
}

static const HearthValue *get_file(HearthCall *call, const HearthValue *name) {
  return hearth->file(call, name);
}

int32_t hot_facade_field(HearthCall *call, const HearthValue *name, const FacadeNames *names) {
  const char *text = hearth->string(call, name, NULL);
  if (!g_strcmp0(text, names->metadata))
    return HEARTH_FIELD_METADATA;
  if (!g_strcmp0(text, names->deletion_policy))
    return HEARTH_FIELD_DELETION_POLICY;
  if (!g_strcmp0(text, names->update_policy))
    return HEARTH_FIELD_UPDATE_POLICY;
  g_autofree char *choice = g_strdup_printf("%s, %s or %s", names->metadata, names->deletion_policy,
                                            names->update_policy);
  reject(call, name, "the argument", choice);
  return -1;
}

const HearthValue *hot_facade(HearthCall *call, const HearthValue *name, const FacadeNames *names) {
  const HearthParent *parent = hearth->parent(call);
  if (!parent)
    return hearth->fail(call, "this is the root stack, which no resource owns");
  return hearth->parent_field(call, parent, hot_facade_field(call, name, names));
}

static const FacadeNames facade_names = {"metadata", "deletion_policy", "update_policy"};

static void check_resource_facade(HearthCall *call, const HearthValue *name) {
  hot_facade_field(call, name, &facade_names);
}

static const HearthValue *resource_facade(HearthCall *call, const HearthValue *name) {
  return hot_facade(call, name, &facade_names);
}

#define GET_ATTR                                                                                   \
  .name = "get_attr", .signature = "[RESOURCE, ATTRIBUTE, KEY, ...] -> any",                       \
  .example = "{get_attr: [server, addresses, private]}", .summary = "An attribute of a resource",  \
  .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN

const HearthFunction *const reference_functions[] = {
    HOT_FUNCTION(.name = "get_param", .signature = "NAME or [NAME, KEY, ...] -> any",
                 .example = "{get_param: tier}", .summary = "A parameter's value, or a part of it",
                 .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_HANDLES_UNKNOWN,
                 .evaluate = get_param),
    HOT_FUNCTION(.name = "get_resource", .signature = "RESOURCE -> string",
                 .example = "{get_resource: server}",
                 .summary = "A resource's reference, usually its physical id",
                 .check = check_get_resource, .evaluate = get_resource),
    HOT_FUNCTION(GET_ATTR, .until = JUNO, .check = check_get_named_attr,
                 .evaluate = hot_get_attr_then_select),
    HOT_FUNCTION(GET_ATTR, .since = JUNO, .until = LIBERTY, .check = check_get_named_attr,
                 .evaluate = get_attr),
    HOT_FUNCTION(GET_ATTR, .since = LIBERTY, .check = check_get_attr, .evaluate = get_attr),
    HOT_FUNCTION(.name = "get_file", .signature = "PATH -> string",
                 .example = "{get_file: boot.sh}", .summary = "The content of a file",
                 .evaluate = get_file),
    HOT_FUNCTION(.name = "resource_facade",
                 .signature = "metadata, deletion_policy or update_policy -> any",
                 .example = "{resource_facade: metadata}",
                 .summary = "The metadata or a policy of the resource that owns this stack",
                 .check = check_resource_facade, .evaluate = resource_facade),
    NULL,
};
