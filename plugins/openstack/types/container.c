/* OS::Swift::Container. Its name is its id, and its fields are headers. */
#include "plugins/openstack/types/types.h"

enum { DELETES_PER_ROUND = 100 };

#define ACLS NAMES("X-Container-Read", "X-Container-Write")
#define META "X-Container-Meta"
#define ACCOUNT_META "X-Account-Meta"

static Value *head(Job *job, const char *name) {
  return api_send(job, &containers, (Request){"HEAD", name, .tolerates = MAY_BE_GONE});
}

/* As Swift shows it. */
static const char *header_name(Job *job, const char *property, const char *key) {
  g_autofree char *name = g_ascii_strdown(key ? print(job, "%s-%s", property, key) : property, -1);
  return print(job, "%s", g_strdelimit(name, "_", '-'));
}

static Value *meta_headers(Job *job, Value *properties, const char *property) {
  Value *meta = get(job, properties, property), *headers = NULL;
  for (size_t i = 0; i < count(job, meta); i++)
    headers = with(job, headers, header_name(job, property, key_at(job, meta, i)),
                   string(job, text_of(job, item(job, meta, i))));
  return headers;
}

static Value *headers_for(Job *job, Value *properties) {
  Value *headers = meta_headers(job, properties, META);
  for (const char *const *acl = ACLS; *acl; acl++)
    headers = with(job, headers, header_name(job, *acl, NULL), get(job, properties, *acl));
  return headers;
}

static void check_container(Job *job) {
  Value *headers =
      merged(job, headers_for(job, job->wanted), meta_headers(job, job->wanted, ACCOUNT_META));
  for (size_t i = 0; i < count(job, headers); i++)
    if (!is_header(key_at(job, headers, i), text_of(job, item(job, headers, i))))
      fail(job,
           "\"%s\" cannot be a header: its name must be one ASCII word, and its value one line",
           key_at(job, headers, i));
}

static void publish(Job *job, Value *headers) {
  const char *root = session_endpoint(job, containers.service);
  g_autoptr(GUri) uri = g_uri_parse(root, G_URI_FLAGS_ENCODED, NULL);
  Value *facts = map_of(job, "DomainName", string(job, uri ? g_uri_get_host(uri) : NULL), "RootURL",
                        string(job, root), "WebsiteURL",
                        string(job, print(job, "%s/%s", root, escaped(job, physical_id(job)))),
                        "headers", headers, NULL);
  if (is_going(job))
    host->set(job->call, HEARTH_FIELD_ATTRIBUTES, attributes_of(job, merged(job, headers, facts)));
}

/* An empty header removes what the template had before. The account's metadata is only added to. */
static void put_container(Job *job, const char *method) {
  Value *former = headers_for(job, job->old), *headers = NULL;
  for (size_t i = 0; i < count(job, former); i++)
    headers = with(job, headers, key_at(job, former, i), string(job, ""));
  Value *account = meta_headers(job, job->wanted, ACCOUNT_META);
  if (account)
    api_send(job, &containers, (Request){"POST", .body = account});
  api_send(job, &containers,
           (Request){method, physical_id(job),
                     .body = merged(job, headers, headers_for(job, job->wanted))});
  publish(job, head(job, physical_id(job)));
}

/* Swift would take a second create of the same name for an update. */
static void create(Job *job) {
  if (!has(job, job->state, "begun")) {
    Value *name =
        given(job, job->wanted, "name") ? get(job, job->wanted, "name") : default_name(job);
    if (!g_str_equal(text_of(job, name), replaced_id(job)) && head(job, text_of(job, name)))
      fail(job, "the container \"%s\" exists already; \"hearth import\" can adopt it",
           text_of(job, name));
    if (!is_going(job))
      return;
    job->state = with(job, job->state, "begun", json(job, "true"));
    host->set(job->call, HEARTH_FIELD_PHYSICAL_ID, name);
    job_record(job);
  }
  put_container(job, "PUT");
}

static void update(Job *job) { put_container(job, "POST"); }

static void purge(Job *job) {
  Collection page = containers;
  page.path =
      print(job, "%s?format=json&limit=%d", escaped(job, physical_id(job)), DELETES_PER_ROUND);
  Value *objects = api_send(job, &page, (Request){"GET", .tolerates = MAY_BE_GONE});
  bool has_deleted = false;
  for (size_t i = 0; i < count(job, objects); i++) {
    const char *name = escaped(job, text_at(job, item(job, objects, i), "name"));
    has_deleted |= !!api_send(
        job, &containers, (Request){"DELETE", physical_id(job), name, .tolerates = MAY_BE_GONE});
  }
  if (has_deleted)
    job_repeat(job);
}

static void destroy(Job *job) {
  Value *headers = head(job, physical_id(job));
  if (!headers)
    return;
  if (is_true_at(job, job->wanted, "PurgeOnDelete"))
    purge(job);
  else if (!says(job, headers, "x-container-object-count", "0"))
    fail(job, "the container still has objects; delete them, or deploy with PurgeOnDelete: true");
  api_send(job, &containers,
           (Request){"DELETE", physical_id(job), .tolerates = MAY_BE_GONE | MAY_BE_BUSY});
}

/* Swift drops the blanks of a list of readers, and abbreviates ".referrer:". */
static char *tidied_acl(const char *acl) {
  g_autoptr(GRegex) noise = g_regex_new("\\s+|(?<=\\.r)ef(err?er)?(?=\\s*:)", 0, 0, NULL);
  return g_regex_replace_literal(noise, acl, -1, 0, "", 0, NULL);
}

static Value *observe_container(Job *job, Value *headers) {
  Value *properties = job->wanted, *meta = get(job, properties, META), *seen = meta;
  for (const char *const *acl = ACLS; *acl; acl++) {
    const char *real = text_at(job, headers, header_name(job, *acl, NULL));
    g_autofree char *wanted = tidied_acl(text_at(job, properties, *acl)), *shown = tidied_acl(real);
    if (has(job, properties, *acl) && !g_str_equal(wanted, shown))
      properties = with(job, properties, *acl, string(job, real));
  }
  for (size_t i = 0; i < count(job, meta); i++) {
    const char *name = header_name(job, META, key_at(job, meta, i));
    if (!says(job, headers, name, text_of(job, item(job, meta, i))))
      seen = with(job, seen, key_at(job, meta, i), get(job, headers, name));
  }
  if (given(job, properties, "name") && !says(job, properties, "name", physical_id(job)))
    properties = with(job, properties, "name", string(job, physical_id(job)));
  return with(job, properties, META, seen);
}

static void read_container(Job *job) {
  Value *headers = head(job, physical_id(job));
  if (headers) {
    publish(job, headers);
    host->set(job->call, HEARTH_FIELD_PROPERTIES, observe_container(job, headers));
  } else if (is_going(job)) {
    host->missing(job->call);
  }
}

static void recover(Job *job) {
  if (!has(job, job->state, "begun"))
    host->missing(job->call);
  else if (head(job, physical_id(job)) || !awaits_lost_request(job))
    read_container(job);
}

const Kind container_kind = {
    .name = "OS::Swift::Container",
    .summary = "A container in the object store",
    .lifecycle = &(const Lifecycle){create, update, destroy, read_container, recover},
    .fields = FIELDS({"name", TEXT, .constraint = "allowed_pattern: '[^/]*'"},
                     {"X-Container-Read", TEXT, IN_PLACE}, {"X-Container-Write", TEXT, IN_PLACE},
                     {META, MAP, IN_PLACE, .fallback = "{}"},
                     {ACCOUNT_META, MAP, IN_PLACE, .fallback = "{}"},
                     {"PurgeOnDelete", BOOLEAN, SETTING, .fallback = "false"}),
    .attributes = ATTRIBUTES({"DomainName", STABLE}, {"WebsiteURL", STABLE}, {"RootURL", STABLE},
                             {"ObjectCount", .key = "x-container-object-count"},
                             {"BytesUsed", .key = "x-container-bytes-used"},
                             {"HeadContainer", .key = "headers"}, {"show", .key = "headers"}),
    .has_local_ids = true,
    .check = check_container,
};
