#include "plugins/openstack/clouds.h"

#include "plugins/openstack/http.h"
#include "plugins/openstack/values.h"

#include <glob.h>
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

static void file_parse(Job *job, File *file, const char *text, size_t length) {
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
  if (!yaml_parser_load(&parser, &file->document))
    fail(job, "%s:%zu:%zu: %s", file->path, parser.problem_mark.line + 1,
         parser.problem_mark.column + 1, parser.problem);
  yaml_parser_delete(&parser);
}

/* Takes `path`. Where that is NULL, the document is empty. */
static void file_read(Job *job, File *file, char *path) {
  g_autoptr(GError) error = NULL;
  g_autofree char *text = NULL;
  size_t length;
  if (!(file->path = path))
    return;
  if (g_file_get_contents(path, &text, &length, &error))
    file_parse(job, file, text, length);
  else
    fail(job, "%s", error->message);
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
static void set_default(Config *config, const char *name, const char *text) {
  g_autofree char *key = g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
  if (text && *text && !g_hash_table_contains(config, key))
    g_hash_table_insert(config, g_steal_pointer(&key), g_strdup(text));
}

static void load_scalars(Config *config, File *file, const yaml_node_t *map) {
  g_autoptr(GHashTable) entries = entries_of(file, map);
  GHashTableIter each;
  gpointer key, node;
  g_hash_table_iter_init(&each, entries);
  while (g_hash_table_iter_next(&each, &key, &node))
    if (scalar(node) && !is_null(node))
      set_default(config, key, scalar(node));
}

/* Each of `regions` is a name, or a map with a name and values. The first is the default. */
static void load_region(Config *config, File *file, const yaml_node_t *cloud) {
  const yaml_node_t *regions = child(file, cloud, "regions");
  const yaml_node_t *chosen = child(file, cloud, "region_name");
  set_default(config, "region_name", chosen && !is_null(chosen) ? scalar(chosen) : NULL);
  if (!regions || regions->type != YAML_SEQUENCE_NODE)
    return;
  for (const int *at = regions->data.sequence.items.start; at < regions->data.sequence.items.top;
       at++) {
    const yaml_node_t *region = yaml_document_get_node(&file->document, *at);
    const yaml_node_t *name = scalar(region) ? region : child(file, region, "name");
    set_default(config, "region_name", name ? scalar(name) : NULL);
    if (!name || g_strcmp0(scalar(name), config_get(config, "region_name")))
      continue;
    const yaml_node_t *values = child(file, region, "values");
    load_scalars(config, file, child(file, values, "auth"));
    load_scalars(config, file, values);
  }
}

static bool load_entry(Config *config, File *file, const yaml_node_t *cloud) {
  load_region(config, file, cloud);
  load_scalars(config, file, child(file, cloud, "auth"));
  load_scalars(config, file, cloud);
  return cloud;
}

static const yaml_node_t *section(File *file, const char *name) {
  return child(file, yaml_document_get_root_node(&file->document), name);
}

/* Tells whether the file has that cloud. */
static bool load_cloud(Config *config, File *file, const char *list, const char *name) {
  return load_entry(config, file, child(file, section(file, list), name));
}

/* The vendors' profiles come with openstacksdk. NULL if it is not installed. */
static char *find_vendor(const char *name) {
  const char *prefixes[] = {g_getenv("VIRTUAL_ENV"), "~/.local", "/usr/local", "/usr"};
  char *path = NULL;
  if (name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")])
    return NULL;
  for (size_t i = !prefixes[0]; !path && i < G_N_ELEMENTS(prefixes); i++) {
    g_autofree char *pattern = g_strdup_printf(
        "%s/lib/python3*/*-packages/openstack/config/vendors/%s.{json,yaml}", prefixes[i], name);
    glob_t found;
    if (!glob(pattern, GLOB_BRACE | GLOB_TILDE, NULL, &found))
      path = g_strdup(found.gl_pathv[0]);
    globfree(&found);
  }
  return path;
}

/* A provider may publish its profile on its own site. */
static void load_published(Job *job, Config *config, const char *site) {
  g_autofree char *url = g_uri_resolve_relative(site, "/.well-known/openstack/api", 0, NULL);
  HttpReply reply = http_send(
      job, config,
      &(HttpRequest){"GET", url ? url : site, .is_repeatable = true, .follows_redirects = true});
  if (!is_success(&reply) || !has(job, reply.body, "profile")) {
    fail(job, "the profile at %s cannot be fetched: %s", site,
         reply.error ? reply.error : "the answer holds none");
    return;
  }
  g_auto(File) file = {g_strdup(site)};
  const char *text = json_text(job, reply.body);
  file_parse(job, &file, text, strlen(text));
  load_entry(config, &file, section(&file, "profile"));
}

/* Tells whether there is such a profile. */
static bool load_profile(Job *job, Config *config, const char *profile) {
  g_auto(File) listed = {0};
  g_auto(File) vendor = {0};
  file_read(job, &listed, find_file("clouds-public", NULL));
  if (load_cloud(config, &listed, "public-clouds", profile))
    return true;
  file_read(job, &vendor, find_vendor(profile));
  load_entry(config, &vendor, section(&vendor, "profile"));
  const yaml_node_t *moved = child(&vendor, section(&vendor, "profile"), "profile");
  const char *site = moved && scalar(moved) ? scalar(moved) : profile;
  if (strstr(site, "://"))
    load_published(job, config, site);
  return vendor.path || strstr(site, "://");
}

static void load_files(Job *job, Config *config, const char *name) {
  g_auto(File) secure = {0};
  g_auto(File) clouds = {0};
  file_read(job, &secure, find_file("secure", "OS_CLIENT_SECURE_FILE"));
  file_read(job, &clouds, find_file("clouds", "OS_CLIENT_CONFIG_FILE"));
  bool is_known = load_cloud(config, &secure, "clouds", name);
  if (!load_cloud(config, &clouds, "clouds", name) && !is_known)
    fail(job, "there is no cloud \"%s\" in %s", name,
         clouds.path ? clouds.path
                     : "clouds.yaml, which is not in ., ~/.config/openstack or /etc/openstack");
  set_default(config, "profile", config_get(config, "cloud"));
  const char *profile = config_get(config, "profile");
  if (profile && !load_profile(job, config, profile) && !config_get(config, "auth_url"))
    fail(job,
         "the cloud \"%s\" has the profile \"%s\", which is neither in clouds-public.yaml nor "
         "in an installed openstacksdk",
         name, profile);
}

static gboolean expand_name(const GMatchInfo *match, GString *result, gpointer config) {
  g_autofree char *whole = g_match_info_fetch(match, 0);
  g_autofree char *name = g_match_info_fetch(match, 1);
  g_string_append(result, config_get(config, name) ? config_get(config, name) : whole);
  return false;
}

/* {region_name} and the like stand for other settings, and ~ in a path for the home folder. */
static void expand(Config *config) {
  g_autoptr(GRegex) braces = g_regex_new("\\{(\\w+)\\}", G_REGEX_RAW, 0, NULL);
  GHashTableIter each;
  gpointer name, text;
  g_hash_table_iter_init(&each, config);
  while (g_hash_table_iter_next(&each, &name, &text))
    if (g_strv_contains(NAMES("cacert", "cert", "key"), name) && g_str_has_prefix(text, "~/"))
      g_hash_table_iter_replace(&each, g_build_filename(g_get_home_dir(), (char *)text + 1, NULL));
    else if (!g_strv_contains(SECRET_SETTINGS, name))
      g_hash_table_iter_replace(
          &each, g_regex_replace_eval(braces, text, -1, 0, 0, expand_name, config, NULL));
}

static void load_variables(Config *config) {
  g_auto(GStrv) names = g_listenv();
  for (char **name = names; *name; name++)
    if (g_str_has_prefix(*name, "OS_"))
      set_default(config, *name + strlen("OS_"), g_getenv(*name));
}

Config *config_load(Job *job, const char *cloud) {
  g_autoptr(Config) config = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  set_default(config, "region_name", g_getenv("OS_REGION_NAME"));
  set_default(config, "interface", g_getenv("OS_INTERFACE"));
  set_default(config, "cacert", g_getenv("OS_CACERT"));
  if (*cloud)
    load_files(job, config, cloud);
  load_variables(config);
  set_default(config, "project_name", config_get(config, "tenant_name"));
  set_default(config, "project_id", config_get(config, "tenant_id"));
  set_default(config, "interface", config_get(config, "endpoint_type"));
  expand(config);
  if (!config_get(config, "auth_url"))
    fail(job, *cloud ? "the cloud's entry has no auth_url"
                     : "no cloud is chosen: give --os-cloud, or set OS_CLOUD or OS_AUTH_URL");
  return is_going(job) ? g_steal_pointer(&config) : NULL;
}
