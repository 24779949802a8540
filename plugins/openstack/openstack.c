/* openstack.so: hands the host's callbacks to the types, and ties a stack to its project. */
#include "plugins/openstack/plan.h"
#include "plugins/openstack/types/types.h"

const HearthHost *host;

static const Kind *const kinds[] = {
    &server_kind,
    &key_pair_kind,
    &server_group_kind,
    &net_kind,
    &provider_net_kind,
    &subnet_kind,
    &port_kind,
    &router_kind,
    &router_interface_kind,
    &security_group_kind,
    &security_group_rule_kind,
    &floating_ip_kind,
    &floating_ip_association_kind,
    &qos_policy_kind,
    &qos_bandwidth_limit_kind,
    &volume_kind,
    &volume_attachment_kind,
    NULL,
};

static const Kind *kind_called(HearthCall *call) {
  const char *name = host->string(call, host->field(call, HEARTH_FIELD_TYPE), NULL);
  const Kind *const *kind = kinds;
  while (!g_str_equal((*kind)->name, name))
    kind++;
  return *kind;
}

static const Life *life_of(const Job *job) { return job->kind->link ? &link_life : &object_life; }

static void plan(Job *job) { plan_properties(job, kinds); }

#define CALLBACK(name, work)                                                                       \
  static void on_##name(HearthCall *call) {                                                        \
    g_auto(Job) job;                                                                               \
    job_begin(&job, call, kind_called(call));                                                      \
    (work)(&job);                                                                                  \
  }

CALLBACK(check, check_properties)
CALLBACK(plan, plan)
CALLBACK(create, life_of(&job)->create)
CALLBACK(update, life_of(&job)->update)
CALLBACK(destroy, life_of(&job)->destroy)
CALLBACK(read, life_of(&job)->read)
CALLBACK(recover, life_of(&job)->recover)

static const char *describe_place(Job *job, Value *place) {
  const char *cloud = text_at(job, place, "cloud");
  return print(job, "the project %s (%s) in the region \"%s\"%s%s",
               text_at(job, place, "project_name"), text_at(job, place, "project"),
               text_at(job, place, "region"), *cloud ? " of the cloud " : "", cloud);
}

/* A project's id tells clouds apart too, and outlasts a change of URL or of the name in a file. */
static Value *bind_cloud(HearthCall *call, Value *remembered) {
  Job *job = &(Job){.call = call};
  const char *cloud = g_getenv("OS_CLOUD");
  if (!cloud || !*cloud)
    cloud = g_getenv("OS_AUTH_URL") ? "" : text_at(job, remembered, "cloud");
  if (!session_open(job, cloud))
    return NULL;
  Value *place = with(job, session_place(job), "cloud", string(job, cloud));
  if (remembered && !(says(job, place, "project", text_at(job, remembered, "project")) &&
                      says(job, place, "region", text_at(job, remembered, "region"))))
    return fail(job, "this stack is in %s, but the login is to %s, where it would look deleted",
                describe_place(job, remembered), describe_place(job, place));
  return place;
}

/* With shared ids, a revived instance is updated, and takes back what its successor took from it.
 */
static HearthType type_for(const Kind *kind) {
  return (HearthType){.size = sizeof(HearthType),
                      .flags =
                          HEARTH_TYPE_PLANS_CREATE |
                          (kind->goes_first ? HEARTH_TYPE_DELETE_FIRST : HEARTH_TYPE_SHARED_IDS),
                      .name = kind->name,
                      .summary = kind->summary,
                      .schema = schema_text(kind),
                      .check = on_check,
                      .plan = on_plan,
                      .create = on_create,
                      .update = on_update,
                      .destroy = on_destroy,
                      .read = on_read,
                      .recover = on_recover,
                      .after = kind->after};
}

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  static HearthType types[G_N_ELEMENTS(kinds)];
  static const HearthType *listed[G_N_ELEMENTS(kinds)];
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .threading = HEARTH_PARALLEL,
                                      .name = "openstack",
                                      .summary =
                                          "Servers, networks and volumes of an OpenStack cloud",
                                      .types = listed,
                                      .constraints = cloud_constraints,
                                      .bind = bind_cloud};
  host = given;
  for (size_t i = 0; kinds[i] && !listed[i]; i++) {
    types[i] = type_for(kinds[i]);
    listed[i] = &types[i];
  }
  return &plugin;
}
