/* The part of a stored template that defines one resource. */
#include "core/inspect/stored_input.h"

#include "base/error.h"
#include "base/text.h"
#include "core/inspect/template.h"
#include "templates/dialect.h"

/* These calls only name a value, so their arguments cannot reveal a secret. */
static bool is_reference(const Value *written) {
  static const char *const functions[] = {"get_param", "get_attr", "get_resource", "get_file",
                                          "each",      "Ref",      "Fn::GetAtt",   NULL};
  return value_is(written, VALUE_MAP) && written->length == 1 &&
         text_index(functions, value_key(written, 0)) >= 0;
}

/* A key that the stored value has too is data, and not a function's name. */
static void hide_literals(Source *source, const Value *written, const Value *stored) {
  if (!value_is_container(written))
    source_hide(source, written);
  for (size_t i = 0; !is_reference(written) && i < value_count(written); i++) {
    const Value *key = written->kind == VALUE_MAP ? value_key(written, i) : NULL;
    if (key && value_lookup(stored, key)) {
      source_hide(source, key);
      source_hide(source, value_item(written, i));
    } else {
      hide_literals(source, value_item(written, i), stored);
    }
  }
}

/* Hides what was written for each secret in `stored`. Where a function made the value, any of its
 * arguments may be the secret. */
static void hide_secrets(Source *source, const Value *written, const Value *stored) {
  if (!written || !value_has_secret(stored))
    return;
  bool is_literal = !value_is_secret(stored) && written->kind == stored->kind &&
                    (stored->kind == VALUE_MAP || written->length == stored->length);
  if (!is_literal) {
    hide_literals(source, written, stored);
    return;
  }
  for (size_t i = 0; i < value_count(written); i++) {
    const Value *part = written->kind == VALUE_MAP ? value_lookup(stored, value_key(written, i))
                                                   : value_item(stored, i);
    if (part)
      hide_secrets(source, value_item(written, i), part);
    else
      hide_literals(source, value_item(written, i), stored);
  }
}

static void hide_in_definition(Source *source, const Value *definition, const ResourceRow *row) {
  hide_secrets(source, either_key(definition, "properties", "Properties"), row->properties);
  hide_secrets(source, either_key(definition, "metadata", "Metadata"), row->metadata);
}

/* A member's values may come from anywhere in its container's definition. */
static void hide_for_member(Source *source, const Value *definition, const ResourceRow *member) {
  if (!value_has_secret(member->properties) && !value_has_secret(member->metadata))
    return;
  for (size_t i = 0; i < value_count(definition); i++)
    if (value_item(definition, i) != either_key(definition, "type", "Type"))
      hide_literals(source, value_item(definition, i), NULL);
}

static bool precedes(Mark a, Mark b) {
  return a.line < b.line || (a.line == b.line && a.column < b.column);
}

/* Brings `end` forward to the map's first key after `start`. */
static void end_at_next_key(Mark *end, Mark start, const Value *map) {
  for (size_t i = 0; i < value_count(map); i++)
    if (precedes(start, value_key(map, i)->mark) && precedes(value_key(map, i)->mark, *end))
      *end = value_key(map, i)->mark;
}

/* Blank lines and comments that are not indented under the name belong to what follows. */
static bool belongs_to_next(const char *line, size_t indent) {
  size_t spaces = strspn(line, " \t");
  return !line[spaces] || (line[spaces] == '#' && spaces <= indent);
}

static Value *lines_between(Source *source, Mark start, Mark end) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
  g_free(source_excerpt(source, start.line)); /* which counts the lines */
  for (uint32_t line = start.line; line <= MIN(end.line, source->lines->len); line++) {
    uint32_t column = line == start.line ? start.column : 1;
    Mark part = {line, column, line == end.line ? end.column - column : UINT32_MAX};
    g_ptr_array_add(lines, source_excerpt_part(source, part));
  }
  size_t indent = start.column - 1;
  while (lines->len > 1 && belongs_to_next(lines->pdata[lines->len - 1], indent))
    g_ptr_array_set_size(lines, (gint)lines->len - 1);
  g_auto(Builder) list = {0};
  for (guint i = 0; i < lines->len; i++) {
    const char *line = lines->pdata[i];
    builder_add(&list, value_string(line + MIN(strspn(line, " "), indent)));
  }
  return builder_list(&list);
}

static Value *view_definition(Engine *engine, const Location *location, G_GNUC_UNUSED void *data,
                              GError **error) {
  if (!location_need_resource(location, error))
    return NULL;
  const Instance *defined = location->instance;
  while (defined->stack->owner && !defined->stack->row.template_path)
    defined = defined->stack->owner;
  g_auto(StoredTemplate) template = {0};
  if (!stored_template_read(&template, engine, location, defined->stack, error))
    return NULL;
  g_autofree char *file = input_display_name(template.source->name);
  const Value *resources = either_key(template.document, "resources", "Resources");
  ptrdiff_t index = value_find(resources, defined->row.name);
  if (index < 0)
    return fail_null(error, ERROR_NOT_FOUND, "the stored %s does not define \"%s\"", file,
                     value_text(defined->row.name));

  const Value *definition = value_item(resources, index);
  hide_in_definition(template.source, definition, &defined->row);
  for (const Instance *member = location->instance; member != defined;
       member = member->stack->owner)
    hide_for_member(template.source, definition, &member->row);
  Mark start = value_key(resources, index)->mark, end = {.line = UINT32_MAX};
  end_at_next_key(&end, start, resources);
  end_at_next_key(&end, start, template.document);

  g_auto(Builder) fields = {0};
  builder_set(&fields, "path", value_string(file));
  builder_set(&fields, "line", value_integer(start.line));
  builder_set(&fields, "lines", lines_between(template.source, start, end));
  return builder_map(&fields);
}

Value *inspect_definition(Engine *engine, const char *path, When at, GError **error) {
  return location_view(engine, path, at, view_definition, NULL, error);
}
