#include "plugins/openstack/config.h"

#include <yaml.h>

enum { DEEPEST_MERGE = 8 }; /* an anchor can hold itself */

typedef struct {
  char *path;
  yaml_document_t document;
} File;

static void file_clear(File *file) {
  g_free(file->path);
  yaml_document_delete(&file->document);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(File, file_clear)

static char *find_file(const char *stem, const char *variable) {
  static const char *const endings[] = {"yaml", "yml", "json"};
  const char *named = variable ? g_getenv(variable) : NULL;
  if (named && *named)
    return g_strdup(named);
  g_autofree char *own = g_build_filename(g_get_user_config_dir(), "openstack", NULL);
  g_autofree char *usual = g_build_filename(g_get_home_dir(), ".config", "openstack", NULL);
  const char *folders[] = {".", own, usual, "/etc/openstack"};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
    for (size_t j = 0; j < G_N_ELEMENTS(endings); j++) {
      g_autofree char *path = g_strdup_printf("%s/%s.%s", folders[i], stem, endings[j]);
      if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    }
  return NULL;
}

/* Where there is no such file, the document is empty. */
static void file_read(Job *job, File *file, const char *stem, const char *variable) {
  g_autoptr(GError) error = NULL;
  g_autofree char *text = NULL;
  size_t length;
  if (!(file->path = find_file(stem, variable)))
    return;
  if (!g_file_get_contents(file->path, &text, &length, &error)) {
    fail(job, "%s", error->message);
    return;
  }
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
  if (!yaml_parser_load(&parser, &file->document))
    fail(job, "%s:%zu:%zu: %s", file->path, parser.problem_mark.line + 1,
         parser.problem_mark.column + 1, parser.problem);
  yaml_parser_delete(&parser);
}

static const char *scalar(const yaml_node_t *node) {
  return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static bool is_null(const yaml_node_t *node) {
  static const char *const words[] = {"~", "null", "Null", "NULL", NULL};
  return node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && g_strv_contains(words, scalar(node));
}

/* The node of each key of a map, with those that `<<` brings in. The first to be added stays. */
static void gather(File *file, const yaml_node_t *node, GHashTable *entries, int depth) {
  yaml_document_t *document = &file->document;
  const yaml_node_t *inherited = NULL;
  if (!node || node->type == YAML_SCALAR_NODE || depth > DEEPEST_MERGE)
    return;
  if (node->type == YAML_SEQUENCE_NODE) {
    for (const int *at = node->data.sequence.items.start; at < node->data.sequence.items.top; at++)
      gather(file, yaml_document_get_node(document, *at), entries, depth + 1);
    return;
  }
  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++) {
    const char *key = scalar(yaml_document_get_node(document, pair->key));
    yaml_node_t *value = yaml_document_get_node(document, pair->value);
    if (key && g_str_equal(key, "<<"))
      inherited = value;
    else if (key && !g_hash_table_contains(entries, key))
      g_hash_table_insert(entries, (gpointer)key, value);
  }
  gather(file, inherited, entries, depth + 1);
}

static GHashTable *entries_of(File *file, const yaml_node_t *map) {
  GHashTable *entries = g_hash_table_new(g_str_hash, g_str_equal);
  gather(file, map, entries, 0);
  return entries;
}

static const yaml_node_t *child(File *file, const yaml_node_t *map, const char *key) {
  g_autoptr(GHashTable) entries = entries_of(file, map);
  return g_hash_table_lookup(entries, key);
}

/* Of two settings with one name, the first stays. */
static void offer(Config *config, const char *name, const char *text) {
  g_autofree char *key = g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
  if (text && *text && !g_hash_table_contains(config, key))
    g_hash_table_insert(config, g_steal_pointer(&key), g_strdup(text));
}

static void offer_scalars(Config *config, File *file, const yaml_node_t *map) {
  g_autoptr(GHashTable) entries = entries_of(file, map);
  GHashTableIter each;
  gpointer key, node;
  g_hash_table_iter_init(&each, entries);
  while (g_hash_table_iter_next(&each, &key, &node))
    if (scalar(node) && !is_null(node))
      offer(config, key, scalar(node));
}

/* The first of `regions`, which is a name or a map with one, is the default. */
static void offer_region(Config *config, File *file, const yaml_node_t *regions) {
  if (!regions || regions->type != YAML_SEQUENCE_NODE ||
      regions->data.sequence.items.start == regions->data.sequence.items.top)
    return;
  const yaml_node_t *first =
      yaml_document_get_node(&file->document, *regions->data.sequence.items.start);
  const yaml_node_t *name = scalar(first) ? first : child(file, first, "name");
  offer(config, "region_name", name ? scalar(name) : NULL);
}

/* Tells whether the file has that cloud. */
static bool offer_cloud(Config *config, File *file, const char *section, const char *name) {
  const yaml_node_t *clouds = child(file, yaml_document_get_root_node(&file->document), section);
  const yaml_node_t *cloud = child(file, clouds, name);
  offer_scalars(config, file, child(file, cloud, "auth"));
  offer_scalars(config, file, cloud);
  offer_region(config, file, child(file, cloud, "regions"));
  return cloud;
}

static void offer_files(Job *job, Config *config, const char *name) {
  g_auto(File) secure = {0};
  g_auto(File) clouds = {0};
  g_auto(File) profiles = {0};
  file_read(job, &secure, "secure", "OS_CLIENT_SECURE_FILE");
  file_read(job, &clouds, "clouds", "OS_CLIENT_CONFIG_FILE");
  bool is_known = offer_cloud(config, &secure, "clouds", name);
  if (!offer_cloud(config, &clouds, "clouds", name) && !is_known)
    fail(job, "there is no cloud \"%s\" in %s", name,
         clouds.path ? clouds.path
                     : "clouds.yaml, which is not in ., ~/.config/openstack or /etc/openstack");
  const char *profile = config_get(config, "profile");
  if (!profile)
    return;
  file_read(job, &profiles, "clouds-public", NULL);
  if (!offer_cloud(config, &profiles, "public-clouds", profile))
    fail(job, "the cloud \"%s\" has the profile \"%s\", which is not in clouds-public.yaml", name,
         profile);
}

static void offer_variables(Config *config) {
  g_auto(GStrv) names = g_listenv();
  for (char **name = names; *name; name++)
    if (g_str_has_prefix(*name, "OS_"))
      offer(config, *name + strlen("OS_"), g_getenv(*name));
}

Config *config_load(Job *job, const char *cloud) {
  g_autoptr(Config) config = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  offer(config, "region_name", g_getenv("OS_REGION_NAME"));
  offer(config, "interface", g_getenv("OS_INTERFACE"));
  offer(config, "cacert", g_getenv("OS_CACERT"));
  if (*cloud)
    offer_files(job, config, cloud);
  offer_variables(config);
  offer(config, "project_name", config_get(config, "tenant_name"));
  offer(config, "project_id", config_get(config, "tenant_id"));
  offer(config, "interface", config_get(config, "endpoint_type"));
  if (!config_get(config, "auth_url"))
    fail(job, *cloud ? "the cloud's entry has no auth_url"
                     : "no cloud is chosen: give --os-cloud, or set OS_CLOUD or OS_AUTH_URL");
  return is_going(job) ? g_steal_pointer(&config) : NULL;
}

const char *config_get(Config *config, const char *name) {
  return g_hash_table_lookup(config, name);
}

bool config_is(Config *config, const char *name, bool truth) {
  static const char *const yes[] = {"true", "yes", "on", "1", NULL};
  static const char *const no[] = {"false", "no", "off", "0", NULL};
  const char *text = config_get(config, name);
  g_autofree char *word = g_ascii_strdown(text ? text : "", -1);
  return g_strv_contains(truth ? yes : no, word);
}

static gboolean differs_in(gpointer name, gpointer text, gpointer other) {
  return g_strcmp0(text, config_get(other, name)) != 0;
}

bool config_equal(Config *a, Config *b) {
  return g_hash_table_size(a) == g_hash_table_size(b) && !g_hash_table_find(a, differs_in, b);
}
