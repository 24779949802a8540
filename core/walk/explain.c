/* Why a step is taken: what changes, and what that follows from. */
#include "core/walk/visit.h"

#include "core/walk/containers.h"
#include "core/walk/definition.h"

static void add_cause(GPtrArray *causes, char *cause) {
  if (g_ptr_array_find_with_equal_func(causes, cause, g_str_equal, NULL))
    g_free(cause);
  else
    g_ptr_array_add(causes, cause);
}

static void find_causes(Node *node, const Value *property, GPtrArray *causes);

/* Follows a parameter out to whatever its owner sets it from. */
static void explain_parameter(const Walk *walk, const Value *name, GPtrArray *causes) {
  const Value *now = value_lookup(walk->layout.parameters, name);
  guint known = causes->len;
  if (!now || value_equal(now, value_lookup(walk->old_parameters, name), LIKENESS_TYPED))
    return;
  if (walk->owner && !walk->owner->walk->is_stub)
    find_causes(walk->owner, name, causes);
  if (causes->len == known)
    add_cause(causes, g_strdup_printf("the parameter \"%s\"%s%s", value_text(name),
                                      walk->path ? " of " : "", walk->path ? walk->path : ""));
}

static void explain_resource(const Node *read, GPtrArray *causes) {
  static const char *const fates[ACTION_COUNT] = {"kept",     "created", "updated",
                                                  "replaced", "deleted", "imported"};
  g_autofree char *path = node_path_in_tree(read);
  if (read->inner_path && read->action != ACTION_CREATE && read->action != ACTION_REPLACE)
    add_cause(causes, g_strdup_printf("%s being %s", read->inner_path, fates[read->inner_action]));
  else if (read->action != ACTION_SAME)
    add_cause(causes, g_strdup_printf("%s being %s", path, fates[read->action]));
}

static void find_causes(Node *node, const Value *property, GPtrArray *causes) {
  const Walk *walk = node->walk;
  const char *shared =
      walk->owner ? container_kind(walk->owner->container)->members_property : NULL;
  if (shared) {
    g_autoptr(Value) name = value_string(shared);
    find_causes(walk->owner, name, causes);
    return;
  }
  g_autoptr(Value) names = node_trace_origin(node, property, &walk);
  for (size_t i = 0; i < names->length; i++) {
    const Node *read = walk_node_named(walk, value_key(names, i));
    const Value *file = value_lookup(walk->run->config.changed_files, value_key(names, i));
    if (read)
      explain_resource(read, causes);
    else if (value_is_text(value_key(names, i), TRACE_OF_PLUGIN) && walk->run->config.build_switch)
      add_cause(causes, g_strdup(walk->run->config.build_switch->change));
    else if (file)
      add_cause(causes, g_strdup_printf("the file %s", value_text(file)));
    else
      explain_parameter(walk, value_key(names, i), causes);
  }
}

static const char *consequence_of(int64_t change, bool is_known) {
  if (change == HEARTH_CHANGE_REPLACE)
    return is_known ? ", which forces a replacement" : ", which would force a replacement";
  if (change == HEARTH_CHANGE_DESTRUCTIVE)
    return is_known ? ", which is destructive" : ", which would be destructive";
  return "";
}

static Value *explain_property(const Visit *visit, const Value *name, int64_t change) {
  const Value *properties = visit->work.goal.row.properties;
  bool is_known =
      !value_is(properties, VALUE_UNKNOWN) && !value_has_unknown(value_lookup(properties, name));
  g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
  find_causes(visit->node, name, causes);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "properties.%s %s", value_text(name), is_known ? "changes" : "may change");
  g_string_append(text, consequence_of(change, is_known));
  for (guint i = 0; i < causes->len; i++)
    g_string_append_printf(text, "%s%s", i ? " and " : "; it follows from ",
                           (char *)causes->pdata[i]);
  return value_string_from(text);
}

/* A whole plan may decide on a name that the template has never set. */
static bool is_property(const Work *work, const Value *name) {
  const Value *properties = work->goal.row.properties;
  const Instance *current = work->decision.current;
  return !type_plans_whole(work->goal.type) || !value_is(properties, VALUE_MAP) ||
         value_lookup(properties, name) || (current && value_lookup(current->row.properties, name));
}

static Value *explain_attribute(const Value *name, int64_t change) {
  return value_string_take(g_strdup_printf("its attribute %s is to change%s", value_text(name),
                                           consequence_of(change, true)));
}

void run_explain_build(const Run *run, Value **reasons) {
  const BuildSwitch *news = run->config.build_switch;
  if (!news || !news->is_only_change)
    return;
  g_auto(Builder) all = {0};
  for (size_t i = 0; i < value_count(*reasons); i++)
    if (strstr(value_text(value_item(*reasons, i)), news->change))
      return;
  builder_extend(&all, *reasons);
  builder_add(&all, value_string_take(
                        g_strconcat("the input is the same, apart from ", news->change, NULL)));
  value_replace(reasons, builder_list(&all));
}

Value *visit_explain(Visit *visit) {
  const Step *step = visit_step(visit);
  g_auto(Builder) reasons = {0};
  builder_extend(&reasons, step->reasons);
  if (visit->node->container == CONTAINER_EACH && step->changed) {
    builder_add(&reasons,
                value_string(step->is_certain ? "its members change" : "its members may change"));
    return builder_list(&reasons);
  }
  for (size_t i = 0; i < value_count(step->changed); i++) {
    const Value *name = value_key(step->changed, i);
    int64_t change = value_item(step->changed, i)->as.integer;
    if (change != HEARTH_CHANGE_NONE)
      builder_add(&reasons, is_property(&visit->work, name) ? explain_property(visit, name, change)
                                                            : explain_attribute(name, change));
  }
  if (!reasons.count && step->action == ACTION_CREATE)
    builder_add(&reasons,
                value_string(visit->work.decision.current ? "its creation did not complete"
                                                          : REASON_TO_CREATE));
  Value *list = builder_list(&reasons);
  run_explain_build(visit->node->walk->run, &list);
  return list;
}
