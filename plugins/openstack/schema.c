#include "plugins/openstack/schema.h"

const Field *field_named(const Field *fields, const char *name) {
  while (fields->name && !g_str_equal(fields->name, name))
    fields++;
  return fields->name ? fields : NULL;
}

static void declare_all(GString *out, const Field *fields);

static void declare(GString *out, const Field *field, const char *name) {
  static const char *const types[] = {
      [TEXT] = "string", [INTEGER] = "integer", [NUMBER] = "number", [BOOLEAN] = "boolean",
      [LIST] = "list",   [TEXTS] = "list",      [MAP] = "map"};
  g_string_append_printf(out, "\"%s\": {type: %s", name, types[field->shape]);
  if ((field->traits & REQUIRED) && !field->formerly)
    g_string_append(out, ", required: true");
  if ((field->traits & DESTRUCTIVE) == DESTRUCTIVE)
    g_string_append(out, ", update: destructive");
  else if (field->traits & IN_PLACE)
    g_string_append(out, ", update: in_place");
  else if (field->traits & IMMUTABLE)
    g_string_append(out, ", update: never");
  if (field->traits & SECRET)
    g_string_append(out, ", secret: true");
  if (field->fallback)
    g_string_append_printf(out, ", default: %s", field->fallback);
  g_string_append(out, field->shape == TEXTS ? ", items: {type: string" : "");
  if (field->constraint)
    g_string_append_printf(out, ", constraints: [{%s}]", field->constraint);
  g_string_append(out, field->shape == TEXTS ? "}" : "");
  if (field->refused)
    g_string_append_printf(out, ", description: \"Not supported: %s.\"", field->refused);
  else if (field->ignored)
    g_string_append_printf(out, ", description: \"No effect: %s.\"", field->ignored);
  else if (name == field->formerly)
    g_string_append_printf(out, ", description: An older spelling of %s.", field->name);
  else if (field->names)
    g_string_append_printf(out, ", description: By name or id.");
  if (field->fields) {
    g_string_append(out, field->shape == LIST ? ", items: {fields: " : ", fields: ");
    declare_all(out, field->fields);
    g_string_append(out, field->shape == LIST ? "}" : "");
  }
  g_string_append(out, "},\n ");
}

static void declare_all(GString *out, const Field *fields) {
  g_string_append_c(out, '{');
  for (const Field *field = fields; field->name; field++) {
    declare(out, field, field->name);
    if (field->formerly)
      declare(out, field, field->formerly);
  }
  g_string_append_c(out, '}');
}

/* Attributes are volatile: a network's subnets and a port's device change as a stack is made. */
char *schema_text(const Kind *kind) {
  GString *out = g_string_new("properties: ");
  declare_all(out, kind->fields);
  g_string_append(out, "\nattributes: {");
  for (const Attribute *each = kind->attributes; each && each->name; each++)
    g_string_append_printf(out, "%s: {%s: true%s}, ", each->name,
                           each->traits & STABLE ? "stable" : "volatile",
                           each->traits & HIDDEN ? ", secret: true" : "");
  if (kind->collection)
    g_string_append_printf(out, "show: {volatile: true%s}",
                           kind->collection->traits & HOLDS_SECRETS ? ", secret: true" : "");
  g_string_append_c(out, '}');
  return g_string_free(out, false);
}

/* The message holds no secret, so it is passed as the format, which the host does not mask. */
void reject(Job *job, Value *culprit, const char *words) {
  g_autoptr(GString) format = g_string_new(words);
  g_string_replace(format, "%", "%%", 0);
  host->blame(job->call, culprit);
  fail(job, format->str, NULL);
}

void at_most_one(Job *job, Value *map, const char *const *keys) {
  for (const char *const *one = keys; *one; one++)
    for (const char *const *other = one + 1; *other; other++)
      if (has(job, map, *one) && has(job, map, *other) && given(job, map, *one) &&
          given(job, map, *other))
        reject(job, get(job, map, *other),
               print(job, "%s and %s cannot both be given", *one, *other));
}

void at_least_one(Job *job, Value *map, const char *const *keys) {
  for (const char *const *key = keys; *key; key++)
    if (has(job, map, *key))
      return;
  g_autofree char *choices = g_strjoinv(", ", (char **)keys);
  reject(job, map, print(job, "one of these must be given: %s", choices));
}

void needs(Job *job, Value *map, const char *key, const char *cause) {
  if (!has(job, map, key) || !given(job, map, key))
    reject(job, map, print(job, "%s needs %s", cause, key));
}

void excludes(Job *job, Value *map, const char *key, const char *cause) {
  if (has(job, map, key) && given(job, map, key))
    reject(job, get(job, map, key), print(job, "%s takes no %s", cause, key));
}

static Value *respell(Job *job, const Field *fields, Value *map);

static Value *respell_inside(Job *job, const Field *field, Value *value) {
  if (kind_of(job, value) != HEARTH_LIST)
    return respell(job, field->fields, value);
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  bool is_changed = false;
  for (size_t i = 0; i < count(job, value); i++) {
    g_ptr_array_add(items, (gpointer)respell(job, field->fields, item(job, value, i)));
    is_changed |= items->pdata[i] != item(job, value, i);
  }
  return is_changed ? list_from(job, items) : value;
}

static Value *respell_field(Job *job, const Field *field, Value *map) {
  if (field->formerly && has(job, map, field->formerly)) {
    at_most_one(job, map, NAMES(field->name, field->formerly));
    if (!has(job, map, field->name) || given(job, map, field->formerly))
      map = with(job, map, field->name, host->get(job->call, map, field->formerly));
    map = with(job, map, field->formerly, NULL);
  }
  if ((field->traits & REQUIRED) && !has(job, map, field->name))
    reject(job, map, print(job, "properties needs the key \"%s\"", field->name));
  Value *inner = field->fields ? get(job, map, field->name) : NULL;
  Value *rewritten = inner ? respell_inside(job, field, inner) : NULL;
  return rewritten == inner ? map : with(job, map, field->name, rewritten);
}

static Value *respell(Job *job, const Field *fields, Value *map) {
  for (const Field *field = fields; field->name && kind_of(job, map) == HEARTH_MAP; field++)
    map = respell_field(job, field, map);
  return map;
}

/* The host holds back a failure that follows the reading of an unknown, until that is known. So
 * the checks that read the least come first. */
void check_properties(Job *job) {
  for (const Field *field = job->kind->fields; field->name; field++)
    if (field->refused && is_true_at(job, job->wanted, field->name))
      reject(job, get(job, job->wanted, field->name),
             print(job, "%s is not supported: %s", field->name, field->refused));
  for (const Field *field = job->kind->fields; field->name; field++)
    if (field->ignored && has(job, job->wanted, field->name))
      host->warn(job->call, "%s has no effect: %s", field->name, field->ignored);
  job->wanted = respell(job, job->kind->fields, job->wanted);
  if (job->kind->check)
    job->kind->check(job);
  host->set(job->call, HEARTH_FIELD_PROPERTIES, job->wanted);
}
