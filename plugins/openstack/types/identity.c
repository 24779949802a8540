/* OS::Keystone::Domain, Project, Role, User and Group, and the role assignments. */
#include "plugins/openstack/types/types.h"

enum { LONGEST_NAME = 64 };

/* Keystone moves nothing to another domain, and a replacement would lose all that it owns. */
#define DOMAIN_FIELD                                                                               \
  { "domain", TEXT, IMMUTABLE, .fallback = "default", .sent_as = "domain_id", .names = &domains }
#define NAMED_FIELDS NAME_FIELD, PUBLIC_DESCRIPTION_FIELD

/* A name is unique within its domain. */
static Value *name_and_domain(Job *job, Value *body) {
  return map_of(job, "name", get(job, body, "name"), "domain_id", get(job, body, "domain_id"),
                NULL);
}

/* Keystone deletes only a disabled domain, and with it all that is in it. */
static void disable_empty_domain(Job *job, Value *domain) {
  const Collection *const contents[] = {&projects, &users, &user_groups, &roles};
  for (size_t i = 0; i < G_N_ELEMENTS(contents); i++) {
    Value *left = item(job, api_list(job, contents[i], "domain_id", id_of(job, domain)), 0);
    if (left)
      fail(job, "the domain still has the %s \"%s\", which would be deleted with it",
           contents[i]->noun, text_at(job, left, "name"));
  }
  if (is_true_at(job, domain, "enabled"))
    api_update(job, &domains, id_of(job, domain), json(job, "{\"enabled\": false}"));
}

const Kind domain_kind = {
    .name = "OS::Keystone::Domain",
    .summary = "A namespace of projects, users and groups",
    .collection = &domains,
    .fields = FIELDS(NAMED_FIELDS, ENABLED_FIELD),
    .longest_name = LONGEST_NAME,
    .sought = name_and_domain,
    .deleting = disable_empty_domain,
};

/* Neutron makes this group by itself, and would keep it for ever. */
static void delete_default_group(Job *job, Value *project) {
  Value *owned = api_list(job, &security_groups, "project_id", id_of(job, project));
  Value *group = find_by(job, owned, "name", "default");
  if (group)
    api_delete(job, &security_groups, id_of(job, group));
}

const Kind project_kind = {
    .name = "OS::Keystone::Project",
    .summary = "A project",
    .collection = &projects,
    .fields = FIELDS(NAMED_FIELDS, DOMAIN_FIELD, ENABLED_FIELD,
                     {"parent", TEXT, .sent_as = "parent_id", .names = &projects},
                     {"tags", TEXTS, IN_PLACE, .fallback = "[]"}),
    .attributes = ATTRIBUTES({"name"}, {"parent_id", STABLE}, {"domain_id", STABLE}, {"enabled"},
                             {"is_domain", STABLE}),
    .longest_name = LONGEST_NAME,
    .sought = name_and_domain,
    .deleting = delete_default_group,
};

const Kind role_kind = {
    .name = "OS::Keystone::Role",
    .summary = "A role that users and groups can be given",
    .collection = &roles,
    .fields = FIELDS(NAME_FIELD, {"domain", TEXT, .sent_as = "domain_id", .names = &domains}),
    .sought = name_and_domain,
};

/* Whoever is given the roles: the resource itself, or what its first field names. */
static const Collection *actors_of(Job *job) {
  return job->kind->collection ? job->kind->collection : job->kind->fields->names;
}

static Value *list_roles(Job *job, Value *actor) {
  Collection own = role_assignments;
  own.path =
      print(job, "%s?%s.id=%s", own.path, actors_of(job)->one, escaped(job, id_of(job, actor)));
  Value *listed = get(job, api_send(job, &own, (Request){.method = "GET"}), own.many),
        *found = NULL;
  for (size_t i = 0; i < count(job, listed); i++) {
    Value *assignment = item(job, listed, i), *scope = get(job, assignment, "scope");
    if (!has(job, scope, "OS-INHERIT:inherited_to"))
      found = appended(job, found,
                       map_of(job, "role", get(job, get(job, assignment, "role"), "id"), "project",
                              get(job, get(job, scope, "project"), "id"), "domain",
                              get(job, get(job, scope, "domain"), "id"), NULL));
  }
  return found;
}

static void send_role(Job *job, Value *actor, Value *entry, Request request) {
  const Collection *scopes = has(job, entry, "project") ? &projects : &domains;
  request.id = text_at(job, entry, scopes->one);
  request.below = print(job, "%s/%s/roles/%s", actors_of(job)->path,
                        escaped(job, id_of(job, actor)), escaped(job, text_at(job, entry, "role")));
  api_send(job, scopes, request);
}

static void grant(Job *job, Value *actor, Value *entry) {
  send_role(job, actor, entry, (Request){.method = "PUT"});
}

static void revoke_role(Job *job, Value *actor, Value *entry) {
  send_role(job, actor, entry, (Request){"DELETE", .tolerates = MAY_BE_GONE});
}

static void check_roles(Job *job) {
  Value *entries = get(job, job->wanted, "roles");
  for (size_t i = 0; i < count(job, entries); i++) {
    Value *entry = item(job, entries, i);
    at_most_one(job, entry, NAMES("project", "domain"));
    if (!given(job, entry, "project") && !given(job, entry, "domain"))
      reject(job, entry, "a role needs a project or a domain");
  }
}

static const Entries role_entries = {grant, revoke_role, list_roles};
static const Field role_fields[] = {{"role", TEXT, REQUIRED, .names = &roles},
                                    {"project", TEXT, .names = &projects},
                                    {"domain", TEXT, .names = &domains},
                                    {0}};
#define ROLES_FIELD                                                                                \
  { "roles", LIST, IN_PLACE | UNSENT, .fields = role_fields, .entries = &role_entries }

const Kind group_kind = {
    .name = "OS::Keystone::Group",
    .summary = "A group of users",
    .collection = &user_groups,
    .fields = FIELDS(NAMED_FIELDS, DOMAIN_FIELD, ROLES_FIELD),
    .longest_name = LONGEST_NAME,
    .check = check_roles,
    .sought = name_and_domain,
};

static Value *list_groups(Job *job, Value *user) {
  return column(job, get_part(job, user, "groups", "groups"), "id");
}

static const char *membership(Job *job, Value *user) {
  return print(job, "users/%s", escaped(job, id_of(job, user)));
}

static void join_group(Job *job, Value *user, Value *group) {
  api_send(job, &user_groups, (Request){"PUT", text_of(job, group), membership(job, user)});
}

static void leave_group(Job *job, Value *user, Value *group) {
  api_send(
      job, &user_groups,
      (Request){"DELETE", text_of(job, group), membership(job, user), .tolerates = MAY_BE_GONE});
}

const Kind user_kind = {
    .name = "OS::Keystone::User",
    .summary = "A user",
    .collection = &users,
    .fields = FIELDS(NAMED_FIELDS, DOMAIN_FIELD, ENABLED_FIELD, ROLES_FIELD,
                     {"email", TEXT, IN_PLACE, .cleared = "null"},
                     {"password", TEXT, IN_PLACE | UNREAD | SECRET},
                     {"default_project", TEXT, IN_PLACE, .sent_as = "default_project_id",
                      .cleared = "null", .names = &projects},
                     {"groups", TEXTS, IN_PLACE | UNSENT, .names = &user_groups,
                      .entries = &(const Entries){join_group, leave_group, list_groups}}),
    .attributes = ATTRIBUTES({"name"}, {"default_project_id"}, {"domain_id", STABLE}, {"enabled"},
                             {"password_expires_at"}),
    .check = check_roles,
    .sought = name_and_domain,
};

const Kind user_roles_kind = {
    .name = "OS::Keystone::UserRoleAssignment",
    .summary = "Gives roles to a user",
    .lifecycle = &entries_lifecycle,
    .fields = FIELDS({"user", TEXT, REQUIRED, .names = &users}, ROLES_FIELD),
    .deletes_first = true,
    .check = check_roles,
};

const Kind group_roles_kind = {
    .name = "OS::Keystone::GroupRoleAssignment",
    .summary = "Gives roles to a group",
    .lifecycle = &entries_lifecycle,
    .fields = FIELDS({"group", TEXT, REQUIRED, .names = &user_groups}, ROLES_FIELD),
    .deletes_first = true,
    .check = check_roles,
};
