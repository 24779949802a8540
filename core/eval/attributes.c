#include "core/eval/attributes.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "core/host/containers.h"
#include "core/state/consumers.h"
#include "core/state/load.h"

#include <string.h>

#define INSIDE "resource."

/* An attribute's name, and the keys after it, which are those of `path` from `next` on. */
typedef struct {
  const Value *name; /* NULL asks for the reference */
  const Value *path;
  size_t next;
  Viewer viewer;
} Wanted;

static bool is_seen_as(Viewer viewer, const Instance *instance, Visibility visibility) {
  return viewer.see && viewer.see(viewer.data, instance) == visibility;
}

static void note_read(Viewer viewer, const Instance *instance, const Value *attribute,
                      const Value *key) {
  if (viewer.note_read)
    viewer.note_read(viewer.data, instance, attribute, key);
}

static Value *look_up(Instance *instance, Wanted wanted, GError **error);

static const Value *step_into(const Value *value, const Value *key) {
  if (value->kind != VALUE_LIST)
    return value_lookup(value, key);
  if (key->kind != VALUE_INTEGER && key->kind != VALUE_BOOLEAN)
    return NULL;
  int64_t index = key->kind == VALUE_BOOLEAN ? key->as.boolean : key->as.integer;
  index += index < 0 ? value->length : 0;
  return index >= 0 && index < value->length ? value_item(value, index) : NULL;
}

/* Heat indexes a string as it does a list. */
static Value *characters_of(const Value *string) {
  g_auto(Builder) characters = {0};
  const char *end = value_text(string) + string->length;
  for (const char *at = value_text(string); at < end; at = g_utf8_next_char(at))
    builder_add(&characters, value_string_sized(at, g_utf8_next_char(at) - at));
  return value_derived(builder_list(&characters), string);
}

static Value *follow(const Value *value, Wanted wanted) {
  g_autoptr(Value) characters = NULL;
  for (size_t i = wanted.next; value && value->kind != VALUE_UNKNOWN && i < wanted.path->length;
       i++) {
    const Value *key = value_item(wanted.path, i);
    if (value->kind == VALUE_STRING && key->kind == VALUE_INTEGER) {
      value_replace(&characters, characters_of(value));
      value = characters;
    }
    value = step_into(value, key);
  }
  return value ? value_ref(value) : value_null();
}

Value *value_along(const Value *value, const Value *path, size_t first) {
  return follow(value, (Wanted){.path = path, .next = first});
}

/* Treats the first key as the name of an attribute of something inside. */
static Wanted shifted(Wanted wanted) {
  bool has_more = wanted.next < wanted.path->length;
  return (Wanted){has_more ? value_item(wanted.path, wanted.next) : NULL, wanted.path,
                  wanted.next + has_more, wanted.viewer};
}

Value *stack_project_id(const StackRow *root) {
  const Value *bound = value_get(root->bindings, PROJECT_ID_PARAMETER);
  return bound ? value_ref(bound) : value_string(PROJECT_ID);
}

Value *stack_arn(const Stack *stack) {
  if (value_has_unknown(stack->row.uuid))
    return value_unknown();
  g_autofree char *name = g_uri_escape_string(value_text(stack->row.name), NULL, false);
  return value_string_take(g_strdup_printf("arn:openstack:heat::" PROJECT_ID ":stacks/%s/%s", name,
                                           value_text(stack->row.uuid)));
}

static Value *reference_of(const Instance *instance) {
  const ResourceRow *row = &instance->row;
  if (!instance->child || container_of(row->implementation) != CONTAINER_TEMPLATE)
    return value_ref(row->reference     ? row->reference
                     : row->physical_id ? row->physical_id
                                        : row->name);
  const StackRow *child = &instance->child->row;
  const Value *chosen = value_get(child->outputs, "OS::stack_id");
  if (chosen && !value_get(child->output_errors, "OS::stack_id"))
    return value_ref(chosen);
  return row->reference ? value_ref(row->reference) : stack_arn(instance->child);
}

static Instance *find_member(const Instance *owner, const Value *name, Viewer viewer,
                             GError **error) {
  Instance *member;
  if (!stack_find(owner->child, name, &member, error))
    return NULL;
  if (member && !is_seen_as(viewer, member, VISIBILITY_LEAVING))
    return member;
  g_autofree char *shown = text_describe(name);
  return fail_null(error, ERROR_NOT_FOUND, "\"%s\" holds no resource %s",
                   value_text(owner->row.name), shown);
}

static Value *look_up_member(const Instance *owner, const Value *name, Wanted wanted,
                             GError **error) {
  Instance *member = find_member(owner, name, wanted.viewer, error);
  return member ? look_up(member, wanted, error) : NULL;
}

/* Where the name in NAME.ATTRIBUTE ends, or NULL. A key of for_each may have dots of its own. */
static const char *find_dot(const Instance *owner, const char *start) {
  const Value *keys = container_of(owner->row.implementation) == CONTAINER_EACH
                          ? value_get(owner->row.properties, EACH_MEMBERS)
                          : NULL;
  const char *dot = value_get(keys, start) ? NULL : strchr(start, '.');
  for (const char *at = dot; keys && at; at = strchr(at + 1, '.'))
    if (value_find_sized(keys, start, at - start) >= 0)
      dot = at;
  return dot;
}

/* An AutoScalingGroup names its members at random, so `resource.N` counts them. */
static Value *member_at(const Instance *owner, const Value *name) {
  const Value *members = container_of(owner->row.implementation) == CONTAINER_SCALING
                             ? value_get(owner->child->row.outputs, GROUP_MEMBERS)
                             : NULL;
  guint64 index;
  bool is_index =
      value_count(members) &&
      g_ascii_string_to_unsigned(value_text(name), 10, 0, value_count(members) - 1, &index, NULL);
  return value_ref(is_index ? value_item(members, index) : name);
}

/* resource.NAME, and resource.NAME.ATTRIBUTE */
static Value *look_inside(const Instance *owner, Wanted wanted, GError **error) {
  const char *start = value_text(wanted.name) + strlen(INSIDE);
  const char *dot = find_dot(owner, start);
  g_autoptr(Value) name = value_derived(
      dot ? value_string_sized(start, dot - start) : value_string(start), wanted.name);
  value_replace(&name, member_at(owner, name));
  g_autoptr(Value) attribute = dot ? value_derived(value_string(dot + 1), wanted.name) : NULL;
  return look_up_member(
      owner, name,
      dot ? (Wanted){attribute, wanted.path, wanted.next, wanted.viewer} : shifted(wanted), error);
}

static Value *gather(const Instance *group, Wanted wanted, bool by_name, GError **error) {
  const Value *members = value_get(group->child->row.outputs, GROUP_MEMBERS);
  g_auto(Builder) parts = {0};
  for (size_t i = 0; i < value_count(members); i++) {
    Value *part = look_up_member(group, value_item(members, i), wanted, error);
    if (!part)
      return NULL;
    if (by_name)
      builder_add(&parts, value_ref(value_item(members, i)));
    builder_add(&parts, part);
  }
  return by_name ? builder_map(&parts) : builder_list(&parts);
}

static Value *look_up_in_group(const Instance *group, Container kind, Wanted wanted,
                               GError **error) {
  Wanted reference = {NULL, wanted.path, wanted.path->length, wanted.viewer};
  const Value *members = value_get(group->child->row.outputs, GROUP_MEMBERS);
  const Value *index = shifted(wanted).name;
  if (value_is_text(wanted.name, "refs") && index && value_is(members, VALUE_LIST)) {
    const Value *member = step_into(members, index);
    g_autoptr(Value) one = member ? look_up_member(group, member, reference, error) : value_null();
    return one ? follow(one, shifted(wanted)) : NULL;
  }
  if (value_is_text(wanted.name, "refs")) {
    g_autoptr(Value) references = gather(group, reference, false, error);
    return references ? follow(references, wanted) : NULL;
  }
  if (kind == CONTAINER_GROUP && value_is_text(wanted.name, "refs_map"))
    return gather(group, reference, true, error);
  if (kind == CONTAINER_GROUP && value_is_text(wanted.name, "removed_rsrc_list"))
    return follow(value_get(group->child->row.outputs, GROUP_REMOVED), reference);
  if (!value_is_text(wanted.name, "attributes"))
    return gather(group, wanted, false, error);
  if (!shifted(wanted).name)
    return fail_null(error, ERROR_NOT_FOUND,
                     "\"attributes\" must be followed by the name of the members' attribute");
  return gather(group, shifted(wanted), true, error);
}

static Value *look_up_in_scaling_group(const Instance *group, Wanted wanted, GError **error) {
  bool by_name = value_is_text(wanted.name, "outputs");
  if (value_is_text(wanted.name, "current_size"))
    return value_integer((int64_t)value_count(value_get(group->child->row.outputs, GROUP_MEMBERS)));
  if (value_is_text(wanted.name, "refs") || value_is_text(wanted.name, "refs_map"))
    return look_up_in_group(group, CONTAINER_GROUP, wanted, error);
  if ((by_name || value_is_text(wanted.name, "outputs_list")) && shifted(wanted).name)
    return gather(group, shifted(wanted), by_name, error);
  g_autofree char *shown = text_describe(wanted.name);
  return fail_null(error, ERROR_NOT_FOUND,
                   "an AutoScalingGroup has current_size, refs, refs_map, resource.N, and outputs "
                   "and outputs_list with a member's attribute after them; not %s alone",
                   shown);
}

/* Any output of the config, as a map of the servers' names. */
static Value *look_up_in_deployments(const Instance *group, Wanted wanted, GError **error) {
  static const char *const plurals[] = {"deploy_stdouts", "deploy_stderrs", "deploy_status_codes",
                                        NULL};
  g_autoptr(Value) name =
      text_index(plurals, wanted.name) < 0
          ? value_ref(wanted.name)
          : value_string_sized(value_text(wanted.name), wanted.name->length - 1);
  g_autoptr(Value) outputs =
      gather(group, (Wanted){name, wanted.path, wanted.path->length, wanted.viewer}, true, error);
  return outputs ? follow(outputs, wanted) : NULL;
}

/* A placeholder has no attributes at all, and answers null to everything. */
static Value *look_up_entry(const Instance *instance, const Value *entries, Wanted wanted,
                            GError **error) {
  if (value_is(entries, VALUE_UNKNOWN))
    return value_unknown();
  const Value *found = value_lookup(entries, wanted.name);
  if (found || !entries || value_is_text(wanted.name, "show"))
    return follow(found, wanted);
  g_autofree char *shown = text_describe(wanted.name);
  g_autofree char *guess = suggest_from(value_text(wanted.name), entries);
  return fail_null(error, ERROR_NOT_FOUND, "\"%s\" has no %s %s%s", value_text(instance->row.name),
                   instance->child ? "output" : "attribute", shown, guess);
}

/* A missing key usually evaluates to null, but a missing output of another stack is an error. */
static bool has_wanted_output(const Instance *instance, Wanted wanted, GError **error) {
  const Value *name = shifted(wanted).name;
  if (!name || !row_is_stack_reference(&instance->row))
    return true;
  const Value *outputs = value_lookup(instance->row.attributes, wanted.name);
  if (!value_is(outputs, VALUE_MAP) || value_lookup(outputs, name))
    return true;
  g_autofree char *shown = text_describe(name);
  g_autofree char *guess =
      suggest_from(name->kind == VALUE_STRING ? value_text(name) : "", outputs);
  return fail(error, ERROR_NOT_FOUND, "the stack %s has no output %s with a value%s",
              value_text(instance->row.reference), shown, guess);
}

static Value *look_up(Instance *instance, Wanted wanted, GError **error) {
  if (is_seen_as(wanted.viewer, instance, VISIBILITY_UNKNOWN))
    return value_unknown();
  if (!instance_open_child(instance, error))
    return NULL;
  Container kind = instance->child ? container_of(instance->row.implementation) : CONTAINER_NONE;
  if (!wanted.name)
    return kind == CONTAINER_EACH ? gather(instance, wanted, true, error) : reference_of(instance);
  if (wanted.name->kind != VALUE_STRING)
    return fail_null(error, ERROR_NOT_FOUND, "an attribute's name must be a string, not %s",
                     text_kind(wanted.name));
  if (!instance->child) {
    note_read(wanted.viewer, instance, wanted.name, shifted(wanted).name);
    return has_wanted_output(instance, wanted, error)
               ? look_up_entry(instance, instance->row.attributes, wanted, error)
               : NULL;
  }
  if (g_str_has_prefix(value_text(wanted.name), INSIDE))
    return look_inside(instance, wanted, error);
  if (kind == CONTAINER_EACH)
    return gather(instance, wanted, true, error);
  if (kind == CONTAINER_SCALING || kind == CONTAINER_DEPLOYMENTS)
    return (kind == CONTAINER_SCALING ? look_up_in_scaling_group
                                      : look_up_in_deployments)(instance, wanted, error);
  if (kind != CONTAINER_TEMPLATE)
    return look_up_in_group(instance, kind, wanted, error);

  const Value *failure = value_lookup(instance->child->row.output_errors, wanted.name);
  if (failure && instance->child->row.never_complete && wanted.viewer.see)
    return value_unknown(); /* a run sees it as not deployed yet */
  if (value_is(failure, VALUE_STRING))
    return fail_null(error, ERROR_FAILED, "the output \"%s\" of \"%s\" has no value: %s",
                     value_text(wanted.name), value_text(instance->row.name),
                     value_is_secret(failure) ? SECRET_MASK : value_text(failure));
  return look_up_entry(instance, instance->child->row.outputs, wanted, error);
}

static Value *all_of_group(Instance *group, Viewer viewer, GError **error) {
  static const char *const names[][4] = {
      [CONTAINER_GROUP] = {"refs", "refs_map", "removed_rsrc_list"},
      [CONTAINER_CHAIN] = {"refs"},
      [CONTAINER_SCALING] = {"current_size", "refs", "refs_map"},
      [CONTAINER_DEPLOYMENTS] = {"deploy_stdouts", "deploy_stderrs", "deploy_status_codes"}};
  g_auto(Builder) entries = {0};
  for (const char *const *each = names[container_of(group->row.implementation)]; *each; each++) {
    g_autoptr(Value) name = value_string(*each);
    Value *value = look_up(group, (Wanted){name, value_empty_list(), 0, viewer}, error);
    if (!value)
      return NULL;
    builder_put(&entries, name, value);
  }
  return builder_map(&entries);
}

/* As in Heat. */
static Value *without_show(const Value *entries) {
  if (!entries)
    return value_empty_map();
  if (!value_get(entries, "show"))
    return value_ref(entries);
  g_auto(Builder) rest = {0};
  for (size_t i = 0; i < value_count(entries); i++)
    if (!value_is_text(value_key(entries, i), "show"))
      builder_put(&rest, value_key(entries, i), value_ref(value_item(entries, i)));
  return builder_like(&rest, entries);
}

static Value *all_attributes(Instance *instance, Viewer viewer, GError **error);

static Value *all_of_each(const Instance *owner, Viewer viewer, GError **error) {
  const Value *keys = value_get(owner->child->row.outputs, GROUP_MEMBERS);
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < value_count(keys); i++) {
    Instance *member = find_member(owner, value_item(keys, i), viewer, error);
    Value *attributes = member ? all_attributes(member, viewer, error) : NULL;
    if (!attributes)
      return NULL;
    builder_put(&entries, value_item(keys, i), attributes);
  }
  return builder_map(&entries);
}

static Value *all_attributes(Instance *instance, Viewer viewer, GError **error) {
  if (is_seen_as(viewer, instance, VISIBILITY_UNKNOWN))
    return value_unknown();
  if (!instance_open_child(instance, error))
    return NULL;
  if (!instance->child) {
    note_read(viewer, instance, NULL, NULL);
    return without_show(instance->row.attributes);
  }
  if (container_of(instance->row.implementation) == CONTAINER_EACH)
    return all_of_each(instance, viewer, error);
  if (container_of(instance->row.implementation) != CONTAINER_TEMPLATE)
    return all_of_group(instance, viewer, error);
  const StackRow *child = &instance->child->row;
  if (value_count(child->output_errors))
    return look_up(instance,
                   (Wanted){value_key(child->output_errors, 0), value_empty_list(), 0, viewer},
                   error);
  return without_show(child->outputs);
}

Value *instance_reference(Instance *instance, Viewer viewer, GError **error) {
  return look_up(instance, (Wanted){NULL, value_empty_list(), 0, viewer}, error);
}

Value *instance_attribute(Instance *instance, const Value *path, Viewer viewer, GError **error) {
  return path->length ? look_up(instance, shifted((Wanted){NULL, path, 0, viewer}), error)
                      : all_attributes(instance, viewer, error);
}
