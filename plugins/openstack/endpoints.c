#include "plugins/openstack/endpoints.h"

#include "plugins/openstack/http.h"
#include "plugins/openstack/values.h"

struct Endpoints {
  Config *config;
  char *project, *region, *all_regions;
  GHashTable *catalog; /* "TYPE INTERFACE REGION" to the first such URL */
  GMutex lock;
  GHashTable *found; /* Service to its URL */
};

/* With no region in the settings, it is that of the first endpoint that is not Keystone's. */
static void read_catalog(Job *job, Endpoints *endpoints, Value *catalog) {
  for (size_t i = 0; i < count(job, catalog); i++) {
    const char *type = text_at(job, item(job, catalog, i), "type");
    Value *listed = get(job, item(job, catalog, i), "endpoints");
    for (size_t j = 0; j < count(job, listed); j++) {
      Value *endpoint = item(job, listed, j);
      const char *region = text_at(job, endpoint, "region");
      const char *key = print(job, "%s %s %s", type, text_at(job, endpoint, "interface"), region);
      if (!endpoints->region && !g_str_equal(type, "identity"))
        endpoints->region = g_strdup(region);
      if (!g_hash_table_contains(endpoints->catalog, key))
        g_hash_table_insert(endpoints->catalog, g_strdup(key),
                            g_strdup(text_at(job, endpoint, "url")));
    }
  }
}

static char *list_regions(const Endpoints *endpoints) {
  g_autoptr(GList) names =
      g_list_sort(g_hash_table_get_keys(endpoints->config), (GCompareFunc)strcmp);
  GString *text = g_string_new(endpoints->region);
  for (const GList *name = names; name; name = name->next) {
    const char *region = config_get(endpoints->config, name->data);
    if (g_str_has_suffix(name->data, "_region_name") && !g_str_equal(region, endpoints->region))
      g_string_append_printf(text, ", %s=%s", (char *)name->data, region);
  }
  return g_string_free(text, false);
}

Endpoints *endpoints_new(Job *job, Config *config, Value *token) {
  Endpoints *endpoints = g_new0(Endpoints, 1);
  endpoints->config = config;
  endpoints->project = g_strdup(text_at(job, get(job, token, "project"), "id"));
  endpoints->region = g_strdup(config_get(config, "region_name"));
  endpoints->catalog = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  endpoints->found = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  read_catalog(job, endpoints, get(job, token, "catalog"));
  if (!endpoints->region)
    endpoints->region = g_strdup("");
  endpoints->all_regions = list_regions(endpoints);
  return endpoints;
}

const char *endpoints_region(const Endpoints *endpoints) { return endpoints->all_regions; }

/* Such as compute_region_name. */
static const char *own_setting(const Endpoints *endpoints, const Service *service,
                               const char *name) {
  const char *text = NULL;
  for (const char *const *type = service->types; !text && *type; type++) {
    g_autofree char *key = g_strconcat(*type, "_", name, NULL);
    text = config_get(endpoints->config, g_strdelimit(key, "-", '_'));
  }
  return text;
}

static const char *listed_url(Job *job, const Endpoints *endpoints, const Service *service) {
  const char *url = own_setting(endpoints, service, "endpoint_override");
  const char *region = own_setting(endpoints, service, "region_name");
  const char *interface = own_setting(endpoints, service, "interface");
  region = region ? region : endpoints->region;
  interface = interface ? interface : config_get(endpoints->config, "interface");
  interface = interface ? print(job, "%.*s", (int)strcspn(interface, "U"), interface) : "public";
  for (const char *const *type = service->types; !url && *type; type++)
    url = g_hash_table_lookup(endpoints->catalog, print(job, "%s %s %s", *type, interface, region));
  if (!url)
    fail(job, "the catalog has no %s endpoint for this interface in the region \"%s\"",
         service->types[0], region);
  return url;
}

static const char *trimmed(Job *job, const char *url) {
  int length = (int)strlen(url);
  while (length && url[length - 1] == '/')
    length--;
  return print(job, "%.*s", length, url);
}

const char *url_with_version(Job *job, const char *url, const char *version) {
  url = trimmed(job, url);
  return g_str_has_suffix(url, print(job, "/%s", version)) ? url
                                                           : print(job, "%s/%s", url, version);
}

/* Only the last segment of its link is used: behind a proxy, the host there is often wrong. */
static const char *offered_version(Job *job, const Endpoints *endpoints, const Service *service,
                                   const char *base) {
  HttpRequest request = {"GET", print(job, "%s/", base), .is_repeatable = true};
  Value *versions = get(job, http_send(job, endpoints->config, &request).body, "versions");
  versions = has(job, versions, "values") ? get(job, versions, "values") : versions;
  for (size_t i = 0; i < count(job, versions); i++) {
    Value *self = find_by(job, get(job, item(job, versions, i), "links"), "rel", "self");
    const char *segment = strrchr(trimmed(job, text_at(job, self, "href")), '/');
    if (segment && g_str_has_prefix(text_at(job, item(job, versions, i), "id"), service->version))
      return segment + 1;
  }
  if (count(job, versions))
    fail(job, "%s at %s does not offer the version %s", service->title, base, service->version);
  return service->version; /* the list may be closed to us */
}

/* A catalog may give no version, or another one, and a project's id after it. */
static const char *versioned(Job *job, const Endpoints *endpoints, const Service *service,
                             const char *url) {
  url = trimmed(job, url);
  if (!service->version)
    return url;
  if (!(service->traits & LISTS_VERSIONS))
    return url_with_version(job, url, service->version);
  g_auto(GStrv) parts =
      g_regex_split_simple("(?<!/)/(v\\d[\\d.]*)(?:/[^/]+)?$", url, G_REGEX_RAW, 0);
  if (parts[0] && parts[1] && g_str_equal(parts[1], service->version))
    return url;
  const char *base = parts[0] ? parts[0] : "";
  url = url_with_version(job, base, offered_version(job, endpoints, service, base));
  return service->traits & PROJECT_IN_URL ? print(job, "%s/%s", url, endpoints->project) : url;
}

const char *endpoints_find(Job *job, Endpoints *endpoints, const Service *service) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&endpoints->lock);
  const char *url = g_hash_table_lookup(endpoints->found, service);
  if (url)
    return url;
  url = listed_url(job, endpoints, service);
  url = url ? versioned(job, endpoints, service, url) : "";
  if (is_going(job))
    g_hash_table_insert(endpoints->found, (gpointer)service, g_strdup(url));
  return url;
}
