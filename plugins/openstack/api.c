#include "plugins/openstack/api.h"

#include "plugins/openstack/values.h"

enum { CONFLICTS = 16 }; /* most of a minute */

/* 2.26 has descriptions and tags, and still shows a flavor's id and makes keys. */
static const Service nova = {"Nova", NAMES("compute"), NULL, "compute 2.26"};
static const Service neutron = {"Neutron", NAMES("network"), "/v2.0", NULL};
static const Service glance = {"Glance", NAMES("image"), "/v2", NULL};
static const Service cinder = {"Cinder", NAMES("block-storage", "volumev3", "block-store"), NULL,
                               "volume 3.0"};

const Collection flavors = {&nova, "flavor", "flavors", "flavor", "flavors", ANY_ID};
const Collection keypairs = {&nova,     "key pair", "os-keypairs",
                             "keypair", "keypairs", ANY_ID | NAMED_BY_ID};
const Collection server_groups = {&nova, "server group", "os-server-groups", "server_group",
                                  "server_groups"};
const Collection servers = {&nova,
                            "server",
                            "servers",
                            "server",
                            "servers",
                            DESCRIBED | LINGERS,
                            "servers/detail",
                            "os:scheduler_hints"};
const Collection images = {&glance, "image", "images", NULL, "images", FILTERS};
const Collection snapshots = {&cinder, "snapshot", "snapshots", "snapshot", "snapshots", FILTERS};
const Collection volume_types = {&cinder, "volume type", "types", "volume_type", "volume_types"};
const Collection volumes = {&cinder,          "volume",
                            "volumes",        "volume",
                            "volumes",        FILTERS | DESCRIBED | LINGERS,
                            "volumes/detail", "OS-SCH-HNT:scheduler_hints"};

#define NEUTRON(noun, path, one, traits)                                                           \
  { &neutron, noun, path, one, one "s", DESCRIBED | (traits) }

const Collection floating_ips = NEUTRON("floating IP", "floatingips", "floatingip", 0);
const Collection networks = NEUTRON("network", "networks", "network", 0);
const Collection ports = NEUTRON("port", "ports", "port", 0);
const Collection routers = NEUTRON("router", "routers", "router", 0);
const Collection security_groups =
    NEUTRON("security group", "security-groups", "security_group", OWN_PROJECT);
const Collection security_group_rules =
    NEUTRON("security group rule", "security-group-rules", "security_group_rule", 0);
const Collection segments = NEUTRON("segment", "segments", "segment", 0);
const Collection subnet_pools = NEUTRON("subnet pool", "subnetpools", "subnetpool", 0);
const Collection subnets = NEUTRON("subnet", "subnets", "subnet", 0);
const Collection qos_policies = {&neutron, "QoS policy", "qos/policies", "policy", "policies"};

/* A 404 from a gateway, or for a path that the service does not know, says nothing about the
 * object. Glance answers in HTML, and owns nothing of ours. */
static bool says_gone(Job *job, const Service *service, const HttpReply *reply) {
  const char *type = text_at(job, get(job, reply->body, "NeutronError"), "type");
  return reply->status == 404 && (service == &glance || has(job, reply->body, "itemNotFound") ||
                                  (strstr(type, "NotFound") && !g_str_equal(type, "HTTPNotFound")));
}

static Value *send_to(Job *job, const Service *service, const char *path, const Request *request) {
  if (!is_going(job) || (request->deed && is_done(job, request->deed)))
    return NULL;
  bool may_be_lost = request->tolerates & MAY_BE_LOST;
  HttpReply reply = session_send(
      job, service,
      (HttpRequest){.method = request->method,
                    .url = path,
                    .version =
                        request->microversion ? request->microversion : service->microversion,
                    .body = request->body,
                    .is_repeatable = !may_be_lost && !g_str_equal(request->method, "POST")});
  if (is_success(&reply) && !reply.body && g_str_equal(request->method, "GET"))
    return fail(job, "%s's answer to GET /%s is not JSON", service->title, path);
  if (is_success(&reply) || (may_be_lost && reply.is_in_doubt)) {
    if (request->deed)
      note_done(job, request->deed);
    if (reply.trouble)
      host->warn(job->call, "%s may or may not have carried out %s /%s: %s", service->title,
                 request->method, path, reply.trouble);
    return reply.trouble ? NULL : reply.body;
  }
  if (reply.status == 409 && (request->tolerates & MAY_BE_BUSY) &&
      job_count(job, "conflicts") < CONFLICTS)
    job_wait(job, print(job, "%s, which answered %s", service->title, reply.trouble));
  else if (!(says_gone(job, service, &reply) && (request->tolerates & MAY_BE_GONE)) &&
           !(reply.status == 404 && (request->tolerates & MAY_BE_UNFOUND)))
    fail(job, "%s /%s failed at %s: %s", request->method, path, service->title, reply.trouble);
  return NULL;
}

Value *api_send(Job *job, const Collection *collection, Request request) {
  const char *path = collection->path;
  if (request.id)
    path = print(job, "%s/%s", path, escaped(job, request.id));
  if (request.below)
    path = print(job, "%s/%s", path, request.below);
  return send_to(job, collection->service, path, &request);
}

static Value *expected(Job *job, const Collection *collection, Value *part) {
  return part || !is_going(job) ? part
                                : fail(job, "%s's answer about a %s is not what its API describes",
                                       collection->service->title, collection->noun);
}

Value *api_get(Job *job, const Collection *collection, const char *id) {
  Value *body =
      *id ? api_send(job, collection, (Request){"GET", id, .tolerates = MAY_BE_GONE}) : NULL;
  Value *object =
      body && collection->one ? expected(job, collection, get(job, body, collection->one)) : body;
  return g_str_has_suffix(text_at(job, object, "status"), "DELETED") ? NULL : object;
}

/* Only the link's query is used: the token must not follow it to another host. */
static const char *next_query(Job *job, const Collection *collection, Value *page) {
  Value *links = get(job, page, print(job, "%s_links", collection->many));
  Value *link =
      links ? get(job, find_by(job, links, "rel", "next"), "href") : get(job, page, "next");
  return strchr(text_of(job, link), '?');
}

static const char *first_query(Job *job, const Collection *collection, const char *key,
                               const char *text) {
  bool is_by_name = key && g_str_equal(key, "name") && (collection->traits & FILTERS);
  if (!key || !(collection->service == &neutron || is_by_name))
    return "";
  /* To Glance, what comes before a colon is an operator. */
  bool needs_operator = collection->service == &glance && strchr(text, ':');
  return print(job, "?%s=%s%s", key, needs_operator ? "eq:" : "", escaped(job, text));
}

Value *api_list(Job *job, const Collection *collection, const char *key, const char *text) {
  g_autoptr(GPtrArray) objects = g_ptr_array_new();
  g_autoptr(GHashTable) asked = g_hash_table_new(g_str_hash, g_str_equal);
  const char *listing = collection->listing ? collection->listing : collection->path;
  const char *query = first_query(job, collection, key, text);
  while (query && g_hash_table_add(asked, (gpointer)query)) {
    Value *page = send_to(job, collection->service, print(job, "%s%s", listing, query),
                          &(Request){.method = "GET"});
    Value *listed = expected(job, collection, get(job, page, collection->many));
    for (size_t i = 0; i < count(job, listed); i++) {
      Value *object = item(job, listed, i);
      if (collection == &keypairs)
        object = get(job, object, collection->one);
      if (object && (!key || says(job, object, key, text)))
        g_ptr_array_add(objects, (gpointer)object);
    }
    query = count(job, listed) ? next_query(job, collection, page) : NULL;
  }
  if (query)
    fail(job, "%s's pages of %s go round in a circle", collection->service->title, listing);
  return is_going(job) ? list_from(job, objects) : NULL;
}

void api_put(Job *job, const Collection *collection, const char *id, Value *changes) {
  api_send(job, collection,
           (Request){"PUT", id, .body = map_of(job, collection->one, changes, NULL),
                     .tolerates = MAY_BE_BUSY});
}

void api_delete(Job *job, const Collection *collection, const char *id) {
  const char *deed = print(job, "delete %s", id);
  api_send(job, collection,
           (Request){"DELETE", id, .tolerates = MAY_BE_UNFOUND | MAY_BE_BUSY, .deed = deed});
  if (is_going(job) && !is_done(job, deed) && api_get(job, collection, id))
    fail(job, "the %s is still there, although its delete was answered with 404", collection->noun);
}

const char *id_of(Job *job, Value *object) { return text_at(job, object, "id"); }

bool is_busy(Job *job, Value *object) {
  static const char *const statuses[] = {"BUILD",     "creating", "downloading", "uploading",
                                         "extending", "retyping", "reserved",    "attaching",
                                         "detaching", "deleting", "backing-up",  "restoring-backup",
                                         NULL};
  return given(job, object, "OS-EXT-STS:task_state") ||
         g_strv_contains(statuses, text_at(job, object, "status"));
}

bool is_broken(Job *job, Value *object) {
  return !g_ascii_strncasecmp(text_at(job, object, "status"), "error", strlen("error")) &&
         !is_busy(job, object);
}
