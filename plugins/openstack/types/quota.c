/* OS::Nova::Quota, OS::Neutron::Quota and OS::Cinder::Quota. A project always has limits, so a
 * create sets them and a delete resets them. The physical id is the project's. */
#include "plugins/openstack/types/types.h"

static const Collection *quotas_of(Job *job) {
  return job->kind == &compute_quota_kind   ? &compute_quotas
         : job->kind == &network_quota_kind ? &network_quotas
                                            : &volume_quotas;
}

static void check_quota(Job *job) {
  for (const Field *field = job->kind->fields + 1; field->name; field++)
    if (has(job, job->wanted, field->name))
      return;
  reject(job, job->wanted, "it needs at least one limit");
}

static bool has_own_limits(Job *job, const char *project) {
  const Collection *quotas = quotas_of(job);
  Request request = {"GET", project, quotas == &network_quotas ? "default" : "defaults"};
  Value *defaults = get(job, api_send(job, quotas, request), quotas->one);
  return !satisfies(job, api_get(job, quotas, project), with(job, defaults, "id", NULL));
}

static void update(Job *job) {
  api_update(job, quotas_of(job), physical_id(job), encode(job, job->kind->fields, job->wanted));
}

/* A rollback must not reset limits that somebody had set before. */
static void create(Job *job) {
  if (!has(job, job->state, "begun")) {
    Value *project = encode_property(job, "project");
    bool is_found = has_own_limits(job, text_of(job, project));
    if (!is_going(job))
      return;
    if (is_found)
      host->adopt(job->call);
    job->state =
        map_of(job, "begun", json(job, "true"), "found", is_found ? json(job, "true") : NULL, NULL);
    host->set(job->call, HEARTH_FIELD_PHYSICAL_ID, unmarked(job, project));
    job_record(job);
  }
  update(job);
}

/* Neutron answers 404 if the limits are the defaults already. */
static void destroy(Job *job) {
  api_send(job, quotas_of(job), (Request){"DELETE", physical_id(job), .tolerates = MAY_BE_GONE});
}

static void read_quota(Job *job) {
  job->is_reading = true;
  if (field_of(job, HEARTH_FIELD_FROM_HEAT)) /* Heat's id is only a name */
    host->set(job->call, HEARTH_FIELD_PHYSICAL_ID, unmarked(job, encode_property(job, "project")));
  Value *project = api_get(job, &projects, physical_id(job));
  Value *limits = project ? api_get(job, quotas_of(job), physical_id(job)) : NULL;
  Value *properties =
      observe(job, with(job, limits, "project", get(job, project, "id")), is_import(job));
  if (is_going(job) && limits)
    host->set(job->call, HEARTH_FIELD_PROPERTIES, properties);
  else if (is_going(job))
    host->missing(job->call);
}

static void recover(Job *job) {
  if (has(job, job->state, "found"))
    host->adopt(job->call);
  if (has(job, job->state, "begun"))
    read_quota(job);
  else
    host->missing(job->call);
}

static const Lifecycle quota_lifecycle = {create, update, destroy, read_quota, recover};

#define OWNER_FIELD                                                                                \
  { "project", TEXT, REQUIRED | UNSENT, .names = &projects }
#define LIMIT(name)                                                                                \
  { name, INTEGER, IN_PLACE, .constraint = RANGE("min: -1") }
#define NEUTRON_LIMIT(name)                                                                        \
  { name, INTEGER, SETTING, .ignored = "set this limit with OS::Neutron::Quota" }

const Kind compute_quota_kind = {
    .name = "OS::Nova::Quota",
    .summary = "A project's limits in Nova",
    .lifecycle = &quota_lifecycle,
    .fields = FIELDS(OWNER_FIELD, LIMIT("cores"), LIMIT("instances"), LIMIT("ram"),
                     LIMIT("key_pairs"), LIMIT("metadata_items"), LIMIT("server_groups"),
                     LIMIT("server_group_members"), LIMIT("injected_files"),
                     LIMIT("injected_file_content_bytes"), LIMIT("injected_file_path_bytes"),
                     NEUTRON_LIMIT("fixed_ips"), NEUTRON_LIMIT("floating_ips"),
                     NEUTRON_LIMIT("security_groups"), NEUTRON_LIMIT("security_group_rules")),
    .check = check_quota,
};

const Kind network_quota_kind = {
    .name = "OS::Neutron::Quota",
    .summary = "A project's limits in Neutron",
    .lifecycle = &quota_lifecycle,
    .fields = FIELDS(OWNER_FIELD, LIMIT("network"), LIMIT("subnet"), LIMIT("subnetpool"),
                     LIMIT("port"), LIMIT("router"), LIMIT("floatingip"), LIMIT("security_group"),
                     LIMIT("security_group_rule"), LIMIT("rbac_policy")),
    .check = check_quota,
};

const Kind volume_quota_kind = {
    .name = "OS::Cinder::Quota",
    .summary = "A project's limits in Cinder",
    .lifecycle = &quota_lifecycle,
    .fields = FIELDS(OWNER_FIELD, LIMIT("volumes"), LIMIT("gigabytes"), LIMIT("snapshots"),
                     LIMIT("backups"), LIMIT("backup_gigabytes")),
    .check = check_quota,
};
