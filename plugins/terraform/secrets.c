#include "plugins/terraform/secrets.h"

#define MASK "******"

/* A shorter secret matches only as a whole word, since it would occur in most texts by chance. */
enum { DISTINCTIVE_BYTES = 4 };

void secrets_init(Secrets *secrets) {
  *secrets = (Secrets){.texts = g_ptr_array_new_with_free_func(g_free)};
}

void secrets_clear(Secrets *secrets) { g_ptr_array_unref(secrets->texts); }

static void add_text(Secrets *secrets, char *text) {
  if (text && *text && !g_ptr_array_find_with_equal_func(secrets->texts, text, g_str_equal, NULL))
    g_ptr_array_add(secrets->texts, text);
  else
    g_free(text);
}

/* Also records the forms that a message may use: escaped, and trimmed. */
static void note_text(Secrets *secrets, const char *start, size_t size) {
  g_autofree char *text = g_strndup(size ? start : "", size);
  char beyond_ascii[129] = {0};
  for (int i = 0; i < 128; i++)
    beyond_ascii[i] = (char)(128 + i);
  add_text(secrets, g_strescape(text, beyond_ascii));
  add_text(secrets, g_strdup(text));
  add_text(secrets, g_strdup(g_strstrip(text)));
}

static bool is_secret_throughout(HearthCall *call, const HearthValue *value) {
  return host->is_secret(call, value) && host->mark(call, value, true) == value;
}

const HearthValue *get_marked(HearthCall *call, const HearthValue *map, const char *key) {
  if (!is_secret_throughout(call, map))
    return host->get(call, map, key);
  return host->mark(call, host->get(call, host->mark(call, map, false), key), true);
}

static void note_value(Secrets *secrets, HearthCall *call, const Shape *shape,
                       const HearthValue *value, bool is_declared) {
  if (!host->is_secret(call, value))
    return;
  bool is_whole = is_secret_throughout(call, value);
  const HearthValue *open = is_whole ? host->mark(call, value, false) : value;
  int kind = host->kind(call, open);
  size_t size;
  is_declared |= !shape || shape->sensitive;
  if (kind == HEARTH_STRING || kind == HEARTH_INTEGER || kind == HEARTH_FLOAT) {
    const char *text = host->text(call, open, HEARTH_TEXT_PLAIN, &size);
    note_text(secrets, text, size);
  }
  secrets->has_undeclared |= !is_declared && kind != HEARTH_NULL && !host->count(call, open);

  for (size_t i = 0; i < host->count(call, open); i++) {
    const char *key = host->string(call, host->key(call, open, i), &size);
    const Shape *inner = NULL;
    if (shape)
      inner = shape->kind == SHAPE_DYNAMIC         ? shape
              : shape->kind == SHAPE_OBJECT && key ? shape_member(shape, key, size)
                                                   : shape_item(shape, i);
    const HearthValue *item = host->item(call, open, i);
    if (is_whole && key && shape && shape->kind == SHAPE_MAP)
      note_text(secrets, key, size);
    note_value(secrets, call, inner, is_whole ? host->mark(call, item, true) : item, is_declared);
  }
}

void secrets_note_value(Secrets *secrets, HearthCall *call, const Shape *shape,
                        const HearthValue *value) {
  note_value(secrets, call, shape, value, false);
}

static void note_strings(Secrets *secrets, Object object) {
  if (object.type == MSGPACK_OBJECT_STR)
    note_text(secrets, object.via.str.ptr, object.via.str.size);
  for (size_t i = 0; i < object_count(object); i++)
    note_strings(secrets, object_item(object, i));
}

void secrets_note_object(Secrets *secrets, const Shape *shape, Object object) {
  if (shape && shape->sensitive)
    note_strings(secrets, object);
  else
    for (size_t i = 0; shape && i < object_count(object); i++)
      secrets_note_object(secrets, object_entry_shape(shape, object, i), object_item(object, i));
}

/* Where `secret` next occurs in `text`, at `from` or later; or NULL. */
static const char *find_secret(const char *secret, const char *text, size_t size,
                               const char *from) {
  size_t length = strlen(secret);
  const char *end = text + size;
  for (const char *at = from; (at = memmem(at, end - at, secret, length)); at++)
    if (length >= DISTINCTIVE_BYTES || ((at == text || !g_ascii_isalnum(at[-1])) &&
                                        (at + length == end || !g_ascii_isalnum(at[length]))))
      return at;
  return NULL;
}

bool secrets_are_in(const Secrets *secrets, const char *text, size_t size) {
  for (guint i = 0; size && i < secrets->texts->len; i++)
    if (find_secret(secrets->texts->pdata[i], text, size, text))
      return true;
  return false;
}

char *secrets_mask(const Secrets *secrets, const char *text) {
  size_t size = strlen(text);
  g_autofree bool *is_hidden = g_new0(bool, size + 1); /* secrets may overlap */
  for (guint i = 0; i < secrets->texts->len; i++) {
    const char *secret = secrets->texts->pdata[i];
    for (const char *at = text; (at = find_secret(secret, text, size, at)); at++)
      memset(is_hidden + (at - text), true, strlen(secret));
  }
  GString *masked = g_string_new(NULL);
  for (size_t i = 0; i < size; i++)
    if (!is_hidden[i])
      g_string_append_c(masked, text[i]);
    else if (!i || !is_hidden[i - 1])
      g_string_append(masked, MASK);
  return g_string_free(masked, false);
}
