#include "core/host/lock_file.h"

#include "base/builder.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"

#include <sys/utsname.h>

enum { LOCK_FORMAT = 1, DIGEST_DIGITS = 64 };

static const char *const sections[] = {[PIN_PLUGIN] = "plugins", [PIN_PROVIDER] = "providers"};

const char *pin_kind_name(PinKind kind) { return kind == PIN_PLUGIN ? "plugin" : "provider"; }

static gpointer name_platform(G_GNUC_UNUSED gpointer unused) {
  struct utsname system = {0};
  uname(&system);
  return g_strconcat("linux_",
                     !strcmp(system.machine, "x86_64")    ? "amd64"
                     : !strcmp(system.machine, "aarch64") ? "arm64"
                                                          : system.machine,
                     NULL);
}

const char *lock_platform(void) {
  static GOnce named = G_ONCE_INIT;
  return g_once(&named, name_platform, NULL);
}

typedef struct {
  Source *source;
  Diagnostics *found;
} Checker;

static bool reject(const Checker *checker, const Value *node, const char *rule) {
  return diagnostics_error(checker->found, PROBLEM_SYNTAX, (Place){checker->source, node}, "%s",
                           rule);
}

/* `keys` ends in NULL. */
static bool check_map(const Checker *checker, const Value *map, const char *const *keys,
                      const char *rule) {
  if (map->kind != VALUE_MAP)
    return reject(checker, map, rule);
  for (size_t i = 0; i < map->length; i++)
    if (text_index(keys, value_key(map, i)) < 0)
      return reject(checker, value_key(map, i), rule);
  return true;
}

static bool is_digest(const Value *value) {
  return value->kind == VALUE_STRING && value->length == DIGEST_DIGITS &&
         strspn(value_text(value), "0123456789abcdef") == DIGEST_DIGITS;
}

static void check_entry(const Checker *checker, const Value *name, const Value *entry) {
  if (!check_map(checker, entry, (const char *const[]){"version", "sha256", NULL},
                 "an entry is a map of version and sha256"))
    return;
  const Value *version = value_get(entry, "version");
  const Value *digests = value_get(entry, "sha256");
  if (version && (version->kind != VALUE_STRING || strlen(value_text(version)) < version->length))
    reject(checker, version, "a version is text, in quotes");
  if (!value_is(digests, VALUE_MAP))
    reject(checker, name, "an entry needs sha256, a map of platforms to digests");
  for (size_t i = 0; value_is(digests, VALUE_MAP) && i < digests->length; i++)
    if (!is_digest(value_item(digests, i)))
      reject(checker, value_item(digests, i), "a digest is 64 of 0-9 and a-f, in quotes");
}

static void check_lock(const Checker *checker, const Value *lock) {
  const Value *format = value_get(lock, "format");
  if (!value_is(format, VALUE_INTEGER)) {
    reject(checker, format ? format : lock, "a lock file is a map that has \"format: 1\"");
    return;
  }
  if ((format->flags & VALUE_BIG) || format->as.integer != LOCK_FORMAT) {
    reject(checker, format, "this hearth reads only format 1; a higher one needs a newer hearth");
    return;
  }
  check_map(checker, lock, (const char *const[]){"format", "plugins", "providers", NULL},
            "a lock file has only format, plugins and providers");
  for (PinKind kind = 0; kind < PIN_KINDS; kind++) {
    const Value *section = value_get(lock, sections[kind]);
    if (value_is(section, VALUE_MAP))
      for (size_t i = 0; i < section->length; i++)
        check_entry(checker, value_key(section, i), value_item(section, i));
    else if (!value_is_absent(section))
      reject(checker, section, "a section is a map of names to entries");
  }
}

Value *lock_parse(const char *name, GBytes *content, const Limits *limits,
                  Diagnostics *diagnostics) {
  gsize length;
  const char *bytes = g_bytes_get_data(content, &length);
  Mark bad;
  g_autoptr(Source) source = source_new(name, bytes ? bytes : "", length, &bad);
  if (!diagnostics_check_encoding(diagnostics, source, bad))
    return NULL;
  g_autoptr(Diagnostics) found = diagnostics_new();
  g_autoptr(Value) lock = yaml_parse_source(source, limits, found);
  if (lock)
    check_lock(&(Checker){source, found}, lock);
  /* A repeated key, as a Git merge may leave, is only a warning elsewhere. Here it means
   * conflicting pins. */
  for (guint i = 0; i < found->items->len; i++) {
    Diagnostic *diagnostic = diagnostic_copy(found->items->pdata[i]);
    diagnostic->is_warning = false;
    diagnostics_add(diagnostics, diagnostic);
  }
  return found->items->len ? NULL : g_steal_pointer(&lock);
}

static const Value *entry_of(const Value *lock, PinKind kind, const char *name) {
  return value_get(value_get(lock, sections[kind]), name);
}

Pin lock_find(const Value *lock, PinKind kind, const char *name) {
  const Value *entry = entry_of(lock, kind, name);
  const Value *version = value_get(entry, "version");
  const Value *digest = value_get(value_get(entry, "sha256"), lock_platform());
  return (Pin){kind, name,
               version ? value_text(version)
               : entry ? ""
                       : NULL,
               digest ? value_text(digest) : NULL};
}

Value *lock_with(const Value *lock, const Pin *pin) {
  bool is_same_version = !g_strcmp0(lock_find(lock, pin->kind, pin->name).version, pin->version);
  const Value *digests =
      is_same_version ? value_get(entry_of(lock, pin->kind, pin->name), "sha256") : NULL;
  g_auto(Builder) entry = {0};
  if (*pin->version)
    builder_set(&entry, "version", value_string(pin->version));
  builder_set(&entry, "sha256", value_map_set(digests, lock_platform(), value_string(pin->digest)));
  const char *section = sections[pin->kind];
  return value_map_set(lock, section,
                       value_map_set(value_get(lock, section), pin->name, builder_map(&entry)));
}

/* The provider "null" is one name that YAML would not take for text. */
static void append_key(GString *out, int depth, const char *key) {
  g_autoptr(Value) meaning = yaml_plain_scalar(key, strlen(key));
  bool is_plain = g_ascii_isalpha(*key) && meaning->kind == VALUE_STRING &&
                  !key[strspn(key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")];
  g_string_append_printf(out, "\n%*s%s", 2 * depth, "", is_plain ? key : "");
  if (!is_plain)
    json_append_string(out, key, strlen(key), JSON_COMPACT);
  g_string_append_c(out, ':');
}

/* A version goes before its digests. */
static int compare_keys(gconstpointer a, gconstpointer b) {
  int order = !strcmp(b, "version") - !strcmp(a, "version");
  return order ? order : strcmp(a, b);
}

static void append_node(GString *out, int depth, const Value *node) {
  if (!value_count(node)) {
    json_append(g_string_append_c(out, ' '), node, JSON_COMPACT);
    return;
  }
  g_autoptr(GList) keys = NULL;
  for (size_t i = 0; i < node->length; i++)
    keys = g_list_prepend(keys, (gpointer)value_text(value_key(node, i)));
  keys = g_list_sort(keys, compare_keys);
  for (const GList *key = keys; key; key = key->next) {
    const Value *item = value_get(node, key->data);
    if (value_is_absent(item))
      continue;
    append_key(out, depth, key->data);
    append_node(out, depth + 1, item);
  }
}

char *lock_format(const Value *lock) {
  GString *text = g_string_new("# Written by \"hearth lock\". Commit it with the templates.");
  g_autoptr(Value) whole = value_map_set(lock, "format", value_integer(LOCK_FORMAT));
  append_node(text, 0, whole);
  return g_string_free(g_string_append_c(text, '\n'), false);
}
