/* openstack.so: hands the host's callbacks to the types, and ties a stack to its project. */
#include "plugins/openstack/mailbox.h"
#include "plugins/openstack/orchestration.h"
#include "plugins/openstack/plan.h"
#include "plugins/openstack/types/types.h"

const HearthHost *host;

static const Kind *const kinds[] = {
    &composite_alarm_kind,
    &event_alarm_kind,
    &metrics_alarm_kind,
    &resources_alarm_kind,
    &resource_alarm_kind,
    &certificate_container_kind,
    &generic_container_kind,
    &order_kind,
    &rsa_container_kind,
    &secret_kind,
    &volume_quota_kind,
    &volume_kind,
    &volume_attachment_kind,
    &volume_type_kind,
    &record_set_kind,
    &zone_kind,
    &web_image_kind,
    &remote_stack_kind,
    &domain_kind,
    &endpoint_kind,
    &group_kind,
    &group_roles_kind,
    &project_kind,
    &region_kind,
    &role_kind,
    &catalog_service_kind,
    &user_kind,
    &user_roles_kind,
    &address_scope_kind,
    &extra_route_kind,
    &extra_route_set_kind,
    &floating_ip_kind,
    &floating_ip_association_kind,
    &port_forward_kind,
    &net_kind,
    &port_kind,
    &provider_net_kind,
    &qos_bandwidth_limit_kind,
    &qos_dscp_mark_kind,
    &qos_minimum_bandwidth_kind,
    &qos_minimum_packet_rate_kind,
    &qos_policy_kind,
    &network_quota_kind,
    &rbac_policy_kind,
    &router_kind,
    &router_gateway_kind,
    &router_interface_kind,
    &security_group_kind,
    &security_group_rule_kind,
    &segment_kind,
    &subnet_kind,
    &subnet_pool_kind,
    &trunk_kind,
    &flavor_kind,
    &nova_floating_ip_kind,
    &nova_floating_ip_association_kind,
    &aggregate_kind,
    &key_pair_kind,
    &compute_quota_kind,
    &server_kind,
    &server_group_kind,
    &health_monitor_kind,
    &l7_policy_kind,
    &l7_rule_kind,
    &listener_kind,
    &load_balancer_kind,
    &pool_kind,
    &pool_member_kind,
    &container_kind,
    NULL,
};

static const Kind *kind_called(HearthCall *call) {
  const char *name = host->string(call, host->field(call, HEARTH_FIELD_TYPE), NULL);
  const Kind *const *kind = kinds;
  while (!g_str_equal((*kind)->name, name))
    kind++;
  return *kind;
}

static const Lifecycle *lifecycle_of(const Job *job) {
  return job->kind->lifecycle ? job->kind->lifecycle
         : job->kind->link    ? &link_lifecycle
                              : &object_lifecycle;
}

static void plan(Job *job) { plan_properties(job, kinds); }

/* Two types share objects only if they share a collection. */
static void on_identify(HearthCall *call) {
  Job *job = &(Job){.call = call, .kind = kind_called(call)};
  const Collection *collection = job->kind->collection;
  const char *sort = collection ? print(job, "%s/%s", collection->service->title, collection->path)
                                : job->kind->name;
  Value *place = get(job, field_of(job, HEARTH_FIELD_STATE), "place");
  host->set(call, HEARTH_FIELD_LOCATION,
            map_of(job, "sort", string(job, sort), "place", place, NULL));
}

static void note_place(Job *job) {
  Value *binding = job->kind->has_local_ids ? host->binding(job->call) : NULL;
  if (binding)
    job->state = with(job, job->state, "place",
                      string(job, print(job, "%s %s", text_at(job, binding, "project"),
                                        text_at(job, binding, "region"))));
}

static void create(Job *job) {
  note_place(job);
  lifecycle_of(job)->create(job);
}

static void read_or_import(Job *job) {
  note_place(job);
  lifecycle_of(job)->read(job);
}

#define CALLBACK(name, work)                                                                       \
  static void on_##name(HearthCall *call) {                                                        \
    g_auto(Job) job;                                                                               \
    job_begin(&job, call, kind_called(call));                                                      \
    (work)(&job);                                                                                  \
  }

CALLBACK(check, check_properties)
CALLBACK(plan, plan)
CALLBACK(create, create)
CALLBACK(update, lifecycle_of(&job)->update)
CALLBACK(destroy, lifecycle_of(&job)->destroy)
CALLBACK(read, read_or_import)
CALLBACK(recover, lifecycle_of(&job)->recover)
CALLBACK(suspend, job.kind->suspend)
CALLBACK(resume, job.kind->resume)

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

static Value *ask_cloud(HearthCall *call, Value *request) {
  Job *job = &(Job){.call = call};
  return (says(job, request, "action", "heat") ? orchestration_send : mailbox_serve)(job, request);
}

/* SHARED_IDS has a revived instance updated, so that it takes back its ports and addresses.
 */
static HearthType type_for(const Kind *kind) {
  return (HearthType){.size = sizeof(HearthType),
                      .flags =
                          HEARTH_TYPE_PLANS_CREATE | (kind->snapshots ? HEARTH_TYPE_SNAPSHOTS : 0) |
                          (kind->deletes_first ? HEARTH_TYPE_DELETE_FIRST : HEARTH_TYPE_SHARED_IDS),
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
                      .after = kind->after,
                      .suspend = kind->suspend ? on_suspend : NULL,
                      .resume = kind->resume ? on_resume : NULL,
                      .identify = kind->deletes_first ? NULL : on_identify};
}

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  static HearthType types[G_N_ELEMENTS(kinds)];
  static const HearthType *listed[G_N_ELEMENTS(kinds)];
  static const HearthPlugin plugin = {
      .size = sizeof plugin,
      .abi_major = HEARTH_ABI_MAJOR,
      .threading = HEARTH_PARALLEL,
      .name = "openstack",
      .summary = "Servers, networks, volumes and other resources of an OpenStack cloud",
      .types = listed,
      .constraints = cloud_constraints,
      .bind = bind_cloud,
      .ask_cloud = ask_cloud};
  host = given;
  for (size_t i = 0; kinds[i] && !listed[i]; i++) {
    types[i] = type_for(kinds[i]);
    listed[i] = &types[i];
  }
  return &plugin;
}
