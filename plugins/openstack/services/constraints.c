/* The custom constraints that ask the cloud. */
#include "plugins/openstack/names.h"
#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static void check_each(HearthCall *call, Value *value, const Collection *collection) {
  Job *job = &(Job){.call = call};
  for (size_t i = 0; kind_of(job, value) == HEARTH_LIST && i < count(job, value); i++)
    check_each(call, item(job, value, i), collection);
  bool is_no_key = collection == &keypairs && !*text_of(job, value); /* a server needs none */
  if (kind_of(job, value) != HEARTH_LIST && !is_no_key)
    check_exists(job, collection, value);
}

#define CONSTRAINT(collection, id, what)                                                           \
  static void check_##collection(HearthCall *call, Value *value) {                                 \
    check_each(call, value, &(collection));                                                        \
  }                                                                                                \
  static const HearthConstraint in_##collection = {.size = sizeof(HearthConstraint),               \
                                                   .flags = HEARTH_CONSTRAINT_ONLINE,              \
                                                   .name = (id),                                   \
                                                   .summary = "The name or id of " what,           \
                                                   .check = check_##collection}

CONSTRAINT(flavors, "nova.flavor", "a flavor");
CONSTRAINT(keypairs, "nova.keypair", "a key pair");
CONSTRAINT(images, "glance.image", "an image");
CONSTRAINT(networks, "neutron.network", "a network");
CONSTRAINT(subnets, "neutron.subnet", "a subnet");
CONSTRAINT(security_groups, "neutron.security_group", "a security group");
CONSTRAINT(volumes, "cinder.volume", "a volume");

const HearthConstraint *const cloud_constraints[] = {
    &in_flavors, &in_keypairs,        &in_images,  &in_networks,
    &in_subnets, &in_security_groups, &in_volumes, NULL};
