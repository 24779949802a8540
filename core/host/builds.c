#include "core/host/builds.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/suggest.h"
#include "base/uuid.h"

#include <string.h>

const Build *build_find(const GPtrArray *sets, const char *id, GError **error) {
  Suggestion guess = {.wanted = id};
  for (guint i = 0; i < sets->len; i++) {
    const GPtrArray *builds = ((const BuildSet *)sets->pdata[i])->builds;
    for (guint j = 0; j < builds->len; j++) {
      const Build *build = builds->pdata[j];
      if (!strcmp(build->id, id))
        return build;
      suggestion_offer(&guess, build->id);
    }
  }
  g_autofree char *advice = suggestion_text(&guess);
  return fail_null(error, ERROR_INVALID, "there is no build \"%s\"%s", id,
                   *advice ? advice : "; \"hearth build list\" shows those that there are");
}

const BuildSet *build_set_find(const GPtrArray *sets, const char *set_id) {
  for (guint i = 0; i < sets->len; i++) {
    const BuildSet *set = sets->pdata[i];
    if (set_id ? !strcmp(set->id, set_id) : set->is_default)
      return set;
  }
  return NULL;
}

bool build_choose(const GPtrArray *sets, const StackRow *root, const char *wanted,
                  const Build **build, GError **error) {
  const BuildSet *set = NULL;
  if (wanted) {
    const Build *member = build_find(sets, wanted, error);
    if (!member)
      return false;
    set = member->set;
  } else if (root->build_set) {
    set = build_set_find(sets, value_text(root->build_set));
    if (!set)
      return fail(error, ERROR_DATABASE,
                  "the stack's set of builds is missing; move it to another with deploy --build");
  } else if (!root->id) {
    set = build_set_find(sets, NULL);
  }
  *build = set ? set->default_build : NULL;
  return true;
}

bool build_check_id(const char *id, GError **error) {
  bool ok = g_ascii_isalnum(id[0]) && strlen(id) <= LONGEST_BUILD_ID;
  for (const char *at = id; ok && *at; at++)
    ok = g_ascii_isalnum(*at) || strchr("_.+~:@/-", *at);
  return ok || fail(error, ERROR_INVALID,
                    "\"%s\" cannot be a build's id, which starts with a letter or digit, and has "
                    "up to %d of those and of _ . + ~ : @ / -",
                    id, LONGEST_BUILD_ID);
}

bool worker_serves(const Worker *worker, const BuildSet *set) {
  return g_strv_contains((const char *const *)worker->bundles, set->default_build->digest);
}

/* The context of one change, inside its transaction. */
typedef struct {
  Store *store;
  const GPtrArray *sets;
  Signature signature;
} Registry;

static Value *describe(const char *id, const char *set_id, const char *digest) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_string(id));
  builder_set(&fields, "set", value_string(set_id));
  builder_set(&fields, "bundle", value_string(digest));
  return builder_map(&fields);
}

static bool check_room(const GPtrArray *sets, bool needs_set, GError **error) {
  guint builds = 0;
  for (guint i = 0; i < sets->len; i++)
    builds += ((const BuildSet *)sets->pdata[i])->builds->len;
  bool lacks_set = needs_set && sets->len >= MOST_BUILD_SETS;
  return (!lacks_set && builds < MOST_BUILDS) ||
         fail(error, ERROR_LIMIT,
              "the limit of %d %s is reached; make room with \"hearth build remove\"",
              lacks_set ? MOST_BUILD_SETS : MOST_BUILDS, lacks_set ? "sets" : "builds");
}

bool build_check_addition(const GPtrArray *sets, const BuildChange *change, const Build **other,
                          GError **error) {
  *other = NULL;
  if (build_find(sets, change->id, NULL))
    return fail(error, ERROR_REFUSED,
                "there is a build %s already, and a build never changes; choose another id",
                change->id);
  if (change->compatible_with)
    *other = build_find(sets, change->compatible_with, error);
  return (*other || !change->compatible_with) && check_room(sets, !*other, error);
}

static Value *add(const Registry *registry, const BuildChange *change, GError **error) {
  const Signature *signature = &registry->signature;
  const char *digest = change->bundle->digest.hex;
  const Build *other;
  if (!build_check_addition(registry->sets, change, &other, error))
    return NULL;
  g_autoptr(Value) fresh = uuid_new();
  const char *set_id = other ? other->set->id : value_text(fresh);
  bool ok = store_add_build(registry->store, change->id, set_id, digest, change->bundle->files,
                            signature, error) &&
            store_promote_build(registry->store, change->id, signature, error) &&
            ((other && !change->makes_default) ||
             store_promote_set(registry->store, set_id, signature, error));
  return ok ? describe(change->id, set_id, digest) : NULL;
}

static bool check_no_stack_needs(Store *store, const Build *build, GError **error) {
  g_autoptr(GPtrArray) stacks = store_read_pinned(store, build->set->id, error);
  if (!stacks || !stacks->len)
    return stacks;
  g_autofree char *others =
      stacks->len > 1 ? g_strdup_printf(" and %u more", stacks->len - 1) : g_strdup("");
  return fail(error, ERROR_REFUSED,
              "the build %s is still needed by the stack %s%s; move each to another set with "
              "\"hearth deploy STACK --build ID\", or destroy it",
              build->id, (const char *)stacks->pdata[0], others);
}

static bool check_no_worker_needs(const Registry *registry, const Build *build, GError **error) {
  g_autoptr(GPtrArray) workers = store_read_workers(registry->store, registry->signature.at, error);
  for (guint i = 0; workers && i < workers->len; i++) {
    const Worker *worker = workers->pdata[i];
    if (!g_strcmp0(worker->build, build->id))
      return fail(error, ERROR_REFUSED, "the build %s is still needed by the worker %s; stop it",
                  build->id, worker->name);
  }
  return workers;
}

static bool check_unneeded(const Registry *registry, const Build *build, GError **error) {
  const BuildSet *set = build->set;
  bool is_last = set->builds->len == 1;
  if (!is_last && build == set->default_build)
    return fail(error, ERROR_REFUSED,
                "the build %s is its set's default; promote or remove the set's other builds first",
                build->id);
  if (is_last && !check_no_stack_needs(registry->store, build, error))
    return false;
  if (is_last && set->is_default && registry->sets->len > 1)
    return fail(
        error, ERROR_REFUSED,
        "the build %s is the only one in the default set; choose another set first, with \"hearth "
        "build promote-set\"",
        build->id);
  return check_no_worker_needs(registry, build, error);
}

static Value *alter(const Registry *registry, const BuildChange *change, GError **error) {
  Store *store = registry->store;
  const Build *build = build_find(registry->sets, change->id, error);
  if (!build)
    return NULL;
  bool ok;
  if (change->action == BUILD_PROMOTE)
    ok = store_promote_build(store, build->id, &registry->signature, error);
  else if (change->action == BUILD_PROMOTE_SET)
    ok = store_promote_set(store, build->set->id, &registry->signature, error);
  else
    ok = check_unneeded(registry, build, error) && store_remove_build(store, build, error);
  return ok ? describe(build->id, build->set->id, build->digest) : NULL;
}

Value *builds_change(Store *store, const BuildChange *change, GError **error) {
  g_autofree char *account = g_strdup_printf("%s on %s", g_get_user_name(), g_get_host_name());
  g_autofree char *who = g_utf8_make_valid(account, -1);
  if (!store_begin(store, true, error))
    return NULL;
  g_autoptr(GPtrArray) sets = store_read_build_sets(store, error);
  Registry registry = {store, sets, {who, g_get_real_time() / G_TIME_SPAN_MILLISECOND}};
  g_autoptr(Value) result =
      sets ? (change->action == BUILD_ADD ? add : alter)(&registry, change, error) : NULL;
  return store_end(store, result, error) ? g_steal_pointer(&result) : NULL;
}
