/* OS::Nova::Flavor. */
#include "plugins/openstack/types/types.h"

#define IS_PUBLIC "os-flavor-access:is_public"

static void check_flavor(Job *job) {
  if (count(job, get(job, job->wanted, "tenants")) && is_true_at(job, job->wanted, "is_public"))
    host->warn(job->call, "tenants has no effect: every project may use a public flavor");
}

/* As in Heat, a private flavor with no tenants is for the stack's project. */
static Value *encode_tenants(Job *job, Value *tenants) {
  if (is_true_at(job, job->wanted, "is_public"))
    return NULL;
  return count(job, tenants) ? tenants
                             : appended(job, NULL, get(job, host->binding(job->call), "project"));
}

static Value *encode_id(Job *job, Value *id) {
  return g_strv_contains(NAMES("", "auto"), text_of(job, id)) ? NULL : id;
}

static Value *list_tenants(Job *job, Value *flavor) {
  if (is_true_at(job, flavor, IS_PUBLIC))
    return NULL;
  return column(job, get_part(job, flavor, "os-flavor-access", "flavor_access"), "tenant_id");
}

static void add_tenant(Job *job, Value *flavor, Value *tenant) {
  post_action(job, flavor, "addTenantAccess", map_of(job, "tenant", tenant, NULL));
}

static void remove_tenant(Job *job, Value *flavor, Value *tenant) {
  post_action(job, flavor, "removeTenantAccess", map_of(job, "tenant", tenant, NULL));
}

static Value *list_specs(Job *job, Value *flavor) {
  return get_part(job, flavor, "os-extra_specs", "extra_specs");
}

static void add_spec(Job *job, Value *flavor, Value *spec) {
  api_send(job, &flavors,
           (Request){"POST", id_of(job, flavor), "os-extra_specs",
                     map_of(job, "extra_specs", spec, NULL)});
}

static void remove_spec(Job *job, Value *flavor, Value *spec) {
  delete_part(job, flavor, "os-extra_specs", key_at(job, spec, 0));
}

/* Nova shows no swap as "". */
static Value *enrich_flavor(Job *job, Value *flavor) {
  return merged(job, flavor,
                map_of(job, "swap", integer(job, integer_at(job, flavor, "swap")), "extra_specs",
                       list_specs(job, flavor), NULL));
}

const Kind flavor_kind = {
    .name = "OS::Nova::Flavor",
    .summary = "A size of server",
    .collection = &flavors,
    .fields =
        FIELDS({"name", TEXT}, {"flavorid", TEXT, .sent_as = "id", .encode = encode_id},
               {"ram", INTEGER, REQUIRED}, {"vcpus", INTEGER, REQUIRED},
               {"disk", INTEGER, .fallback = "0"}, {"swap", INTEGER, .fallback = "0"},
               {"ephemeral", INTEGER, .fallback = "0", .sent_as = "OS-FLV-EXT-DATA:ephemeral"},
               {"rxtx_factor", NUMBER, .fallback = "1.0"},
               {"is_public", BOOLEAN, .fallback = "true", .sent_as = IS_PUBLIC},
               {"tenants", TEXTS, IN_PLACE | UNSENT, .fallback = "[]", .names = &projects,
                .encode = encode_tenants,
                .entries = &(const Entries){add_tenant, remove_tenant, list_tenants}},
               {"extra_specs", MAP, IN_PLACE | UNSENT, .encode = encode_metadata,
                .entries = &(const Entries){add_spec, remove_spec, list_specs}}),
    .attributes = ATTRIBUTES({"is_public", STABLE, IS_PUBLIC}, {"extra_specs"}),
    .has_local_ids = true,
    .check = check_flavor,
    .enrich = enrich_flavor,
};
