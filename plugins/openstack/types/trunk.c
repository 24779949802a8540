/* OS::Neutron::Trunk. */
#include "plugins/openstack/types/types.h"

static void send_sub_port(Job *job, Value *trunk, const char *action, Value *sub_port) {
  api_send(job, &trunks,
           (Request){"PUT", id_of(job, trunk), action,
                     map_of(job, "sub_ports", appended(job, NULL, sub_port), NULL)});
}

static void add_sub_port(Job *job, Value *trunk, Value *sub_port) {
  send_sub_port(job, trunk, "add_subports", sub_port);
}

static void remove_sub_port(Job *job, Value *trunk, Value *sub_port) {
  send_sub_port(job, trunk, "remove_subports",
                map_of(job, "port_id", get(job, sub_port, "port_id"), NULL));
}

/* A server may be running on a subport that goes. */
static void plan_trunk(Job *job) {
  Value *before = get(job, job->old, "sub_ports"), *after = get(job, job->wanted, "sub_ports");
  size_t kept = 0;
  for (size_t i = 0; i < count(job, before); i++)
    for (size_t j = 0; j < count(job, after); j++)
      kept += is_same(job, item(job, before, i), item(job, after, j));
  if (kept < count(job, before))
    host->decide(job->call, "sub_ports", HEARTH_CHANGE_DESTRUCTIVE);
}

/* A disabled trunk's subports cannot change, so they go before it is disabled. */
static void converge_trunk(Job *job, Value *trunk) {
  if (is_true_at(job, trunk, "admin_state_up"))
    put_entries(job, trunk);
  if (is_going(job))
    put_changes(job, trunk, changes_for(job, trunk));
}

/* Neutron deletes no disabled trunk. */
static void enable_trunk(Job *job, Value *trunk) {
  if (!is_true_at(job, trunk, "admin_state_up"))
    api_update(job, &trunks, id_of(job, trunk), json(job, "{\"admin_state_up\": true}"));
}

const Kind trunk_kind = {
    .name = "OS::Neutron::Trunk",
    .summary = "Carries several networks over one port, as VLANs",
    .collection = &trunks,
    .fields = FIELDS(
        NAME_FIELD, DESCRIPTION_FIELD, {"admin_state_up", BOOLEAN, IN_PLACE, .cleared = "true"},
        {"port", TEXT, REQUIRED | IMMUTABLE, .sent_as = "port_id", .names = &ports},
        {"sub_ports", LIST, IN_PLACE, .entries = &(const Entries){add_sub_port, remove_sub_port},
         .fields = FIELDS(
             {"port", TEXT, REQUIRED, .sent_as = "port_id", .names = &ports},
             {"segmentation_type", TEXT, REQUIRED, .constraint = ONE_OF("vlan")},
             {"segmentation_id", INTEGER, REQUIRED, .constraint = RANGE("min: 1, max: 4094")})}),
    .attributes = ATTRIBUTES({"port_id", STABLE}),
    .plan = plan_trunk,
    .converge = converge_trunk,
    .deleting = enable_trunk,
};
