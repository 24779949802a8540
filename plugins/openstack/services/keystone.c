#include "plugins/openstack/names.h"
#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static bool says_gone(Job *job, Value *body) {
  return g_str_has_prefix(text_at(job, get(job, body, "error"), "message"), "Could not find ");
}

static const Service keystone = {"Keystone", NAMES("identity"), "v3",
                                 NULL,       FILTERS_ALL,       .says_gone = says_gone};

/* As in Heat, NAME{DOMAIN} is the one of that name in that domain. */
static Value *named_in_domain(Job *job, const Collection *collection, const char *name) {
  g_auto(GStrv) parts = g_regex_split_simple("\\{(.+)\\}$", name, 0, 0);
  if (!parts[1])
    return api_list(job, collection, "name", name);
  Value *domain = resolve(job, &domains, string(job, parts[1]), false);
  Collection in_domain = *collection;
  in_domain.query = print(job, "domain_id=%s", escaped(job, text_of(job, domain)));
  return api_list(job, &in_domain, "name", parts[0]);
}

#define USUAL(one)                                                                                 \
  &keystone, one, one "s", one, one "s", ANY_ID, .update_verb = "PATCH", .links = "links"

const Collection domains = {USUAL("domain")};
const Collection user_groups = {USUAL("group"), .named = named_in_domain};
const Collection projects = {USUAL("project"), .named = named_in_domain};
const Collection roles = {USUAL("role"), .named = named_in_domain};
const Collection users = {USUAL("user"), .named = named_in_domain};
const Collection catalog_endpoints = {USUAL("endpoint")};
const Collection regions = {USUAL("region")};
const Collection catalog_services = {USUAL("service")};

const Collection role_assignments = {&keystone, "role assignment", "role_assignments", NULL,
                                     "role_assignments"};
