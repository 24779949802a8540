/* OS::Nova::Server. */
#include "plugins/openstack/types/server.h"

enum { LONGEST_HOST_NAME = 53 }; /* which leaves room for ".novalocal" */

static Value *encode_password(Job *job, Value *password) {
  return host->truth(job->call, unmarked(job, password)) ? unmarked(job, password) : NULL;
}

static Value *encode_files(Job *job, Value *files) {
  Value *listed = NULL;
  for (size_t i = 0; i < count(job, files); i++) {
    Value *contents = encode_for_guest(job, item(job, files, i));
    listed = appended(job, listed,
                      map_of(job, "path", host->key(job->call, files, i), "contents",
                             contents ? contents : string(job, ""), NULL));
  }
  return listed;
}

static void check_server(Job *job) {
  check_disks(job);
  check_networks(job);
  if (has(job, job->wanted, "admin_user"))
    host->warn(job->call, "admin_user has no effect, as in Heat; make the user in user_data");
  check_user_data(job);
}

/* A policy that is not known yet may be REPLACE. */
static void follow_policy(Job *job, const char *property) {
  const char *policy = text_at(job, job->wanted, print(job, "%s_update_policy", property));
  if (!*policy || g_str_equal(policy, "REPLACE"))
    host->decide(job->call, property, HEARTH_CHANGE_REPLACE);
  else if (g_str_equal(policy, "IGNORE"))
    host->decide(job->call, property, HEARTH_CHANGE_STORE);
  else if (g_str_has_prefix(policy, "REBUILD"))
    host->decide(job->call, property, HEARTH_CHANGE_DESTRUCTIVE);
}

/* A floating IP can come and go while the port stays. */
static Value *without_floating_ip(Job *job, Value *nic) {
  return kind_of(job, nic) == HEARTH_MAP ? with(job, nic, "floating_ip", NULL) : nic;
}

static size_t count_same_port(Job *job, Value *nics, Value *nic) {
  size_t found = 0;
  for (size_t i = 0; i < count(job, nics); i++)
    found +=
        is_same(job, without_floating_ip(job, item(job, nics, i)), without_floating_ip(job, nic));
  return found;
}

/* Without any networks, it has a port that Nova chose. */
static bool may_lose_port(Job *job) {
  Value *before = get(job, job->old, "networks"), *after = get(job, job->wanted, "networks");
  for (size_t i = 0; i < count(job, before); i++) {
    Value *nic = item(job, before, i);
    if (count_same_port(job, after, nic) < count_same_port(job, before, nic) &&
        !says(job, nic, "allocate_network", "none"))
      return true;
  }
  return !count(job, before);
}

static void plan_server(Job *job) {
  follow_policy(job, "flavor");
  follow_policy(job, "image");
  follow_policy(job, "user_data");
  plan_guest(job);
  if (!has(job, job->old, "image") || !has(job, job->wanted, "image"))
    host->decide(job->call, "image", HEARTH_CHANGE_REPLACE);
  if (may_lose_port(job))
    host->decide(job->call, "networks", HEARTH_CHANGE_DESTRUCTIVE);
}

static bool any_has(Job *job, Value *list, const char *key) {
  for (size_t i = 0; i < count(job, list); i++)
    if (has(job, item(job, list, i), key))
      return true;
  return false;
}

/* The oldest that will do. Files need one before 2.57, and from 2.37 on networks must be named. */
static const char *microversion_for(Job *job, Value *body) {
  Value *disks = get(job, body, "block_device_mapping_v2"), *nics = get(job, body, "networks");
  if (any_has(job, disks, "volume_type"))
    return "compute 2.67";
  if (nics && find_by(job, disks, "source_type", "volume") && !has(job, body, "personality"))
    return MULTIATTACH;
  return kind_of(job, nics) == HEARTH_STRING || any_has(job, nics, "tag") ? "compute 2.42" : NULL;
}

static Value *prepare_server(Job *job, Value *body, const char **microversion) {
  Value *groups = get(job, body, "security_groups"), *named = NULL;
  for (size_t i = 0; i < count(job, groups); i++)
    named = appended(job, named, map_of(job, "name", item(job, groups, i), NULL));
  body = with(job, body, "security_groups", named);
  body = with(job, body, "user_data", encode_user_data(job));
  body = with(job, body, "block_device_mapping_v2", encode_disks(job, get(job, body, "imageRef")));
  body = with(job, body, "networks", prepare_networks(job));
  *microversion = microversion_for(job, body);
  if (*microversion && !has(job, body, "networks"))
    body = with(job, body, "networks", string(job, "auto"));
  return body;
}

/* Outputs are stored, but a console's URL lets anyone in and lapses within minutes. Where Heat has
 * no URL it gives the reason in its place, and so do we. */
static Value *console_advice(Job *job, Value *server) {
  static const char *const consoles[][2] = {{"novnc", "novnc"},       {"xvpvnc", "xvpvnc"},
                                            {"spice-html5", "spice"}, {"rdp-html5", "rdp"},
                                            {"serial", "serial"},     {"webmks", "mks"}};
  Value *advice = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(consoles); i++)
    advice =
        with(job, advice, consoles[i][0],
             string(job, print(job, "No URL is stored; run: openstack console url show --%s %s",
                               consoles[i][1], id_of(job, server))));
  return advice;
}

static Value *enrich_server(Job *job, Value *server) {
  Value *more =
      map_of(job, "flavorRef", id_in(job, server, "flavor"), "imageRef",
             id_in(job, server, "image"), "console_urls", console_advice(job, server), NULL);
  return merged(job, merged(job, server, more), address_attributes(job, server));
}

/* An image's name is often given to a newer one, which is no reason to wipe the server. */
static void keep_image(Job *job, Value *server) {
  Value *name = given(job, job->wanted, "image"), *running = id_in(job, server, "image");
  if (kind_of(job, name) != HEARTH_STRING || !running || g_uuid_string_is_valid(text_of(job, name)))
    return;
  if (!is_same(job, encode_property(job, "image"), running))
    host->warn(job->call,
               "it runs on the image %s, which \"%s\" no longer means; to rebuild it, give "
               "another image's id",
               text_of(job, running), text_of(job, name));
  remember_id(job, &images, name, running);
}

static void import_server(Job *job, Value *server) {
  keep_image(job, server);
  adopt_ports(job, server);
}

/* Where Nova keeps deleted servers for a while, they keep their ports and volumes too. */
static void force_delete(Job *job, Value *server) {
  if (!says(job, server, "status", "SOFT_DELETED"))
    return;
  act(job, server, "forceDelete", json(job, "null"), NULL);
  job_wait(job, "the server to go");
}

static bool server_needs_replacing(Job *job, Value *server) {
  return is_broken(job, &servers, server);
}

static const Field server_fields[] = {
    NAME_FIELD,
    TAGS_FIELD,
    METADATA_FIELD(0),
    {"flavor", TEXT, REQUIRED | IN_PLACE, .sent_as = "flavorRef", .names = &flavors},
    {"flavor_update_policy", TEXT, SETTING, .fallback = "RESIZE",
     .constraint = ONE_OF("RESIZE, REPLACE")},
    {"image", TEXT, IN_PLACE, .sent_as = "imageRef", .names = &images},
    {"image_update_policy", TEXT, SETTING, .fallback = "REBUILD",
     .constraint = ONE_OF("REBUILD, REPLACE, REBUILD_PRESERVE_EPHEMERAL")},
    {"user_data", TEXT, IN_PLACE | UNREAD, .fallback = "''", .encode = encode_for_guest},
    {"user_data_format", TEXT, SETTING, .fallback = "HEAT_CFNTOOLS",
     .constraint = ONE_OF("HEAT_CFNTOOLS, RAW, SOFTWARE_CONFIG")},
    {"user_data_update_policy", TEXT, SETTING, .fallback = "REPLACE",
     .constraint = ONE_OF("REPLACE, IGNORE, REBUILD")},
    {"networks", LIST, IN_PLACE | UNSENT, .fields = nic_fields, .observe = observe_networks},
    {"security_groups", TEXTS, UNREAD, .fallback = "[]", .names = &security_groups},
    {"block_device_mapping", LIST, LOCAL, .fields = old_disk_fields},
    {"block_device_mapping_v2", LIST, LOCAL, .fields = disk_fields},
    {"key_name", TEXT, .names = &keypairs},
    {"availability_zone", TEXT, UNREAD},
    {"scheduler_hints", MAP, UNREAD},
    {"config_drive", BOOLEAN, UNREAD},
    {"diskConfig", TEXT, .sent_as = "OS-DCF:diskConfig", .constraint = ONE_OF("AUTO, MANUAL")},
    {"personality", MAP, UNREAD, .fallback = "{}", .encode = encode_files},
    {"admin_pass", TEXT, IN_PLACE | UNREAD | SECRET, .sent_as = "adminPass",
     .encode = encode_password},
    {"admin_user", TEXT, SETTING},
    {"reservation_id", TEXT, .refused = "Nova does not take it; see scheduler_hints"},
    {"software_config_transport", TEXT, SETTING,
     .constraint = ONE_OF("POLL_SERVER_CFN, POLL_SERVER_HEAT, POLL_TEMP_URL, ZAQAR_MESSAGE")},
    {"deployment_swift_data", MAP, SETTING,
     .fields = FIELDS({"container", TEXT}, {"object", TEXT})},
    {0}};

const Kind server_kind = {
    .name = "OS::Nova::Server",
    .summary = "A virtual machine",
    .collection = &servers,
    .fields = server_fields,
    .attributes = ATTRIBUTES({"name"}, {"addresses"}, {"networks"}, {"first_address"},
                             {"instance_name", STABLE, "OS-EXT-SRV-ATTR:instance_name"},
                             {"accessIPv4"}, {"accessIPv6"}, {"tags"}, {"console_urls", STABLE}),
    .after = NAMES("OS::Neutron::Subnet", "OS::Neutron::RouterInterface"),
    .longest_name = LONGEST_HOST_NAME,
    .check = check_server,
    .plan = plan_server,
    .prepare = prepare_server,
    .converge = converge_server,
    .enrich = enrich_server,
    .parts = server_own_ports,
    .parts_in = &ports,
    .imported = import_server,
    .deleting = force_delete,
    .deleted = withdraw_guest,
    .suspend = suspend_server,
    .resume = resume_server,
    .needs_replacing = server_needs_replacing,
};
