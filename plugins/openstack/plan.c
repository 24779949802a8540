#include "plugins/openstack/plan.h"

#include "plugins/openstack/schema.h"

/* What the steps that were planned so far may do to the meaning of a name. Another plugin's may
 * make any object. */
static NameFate fate_of_name(Job *job, const Kind *const *kinds, const Collection *collection,
                             Value *name) {
  Value *pending = field_of(job, HEARTH_FIELD_PENDING_TYPES);
  size_t ours = 0, related = 0;
  for (; *kinds; kinds++) {
    ours += has(job, pending, (*kinds)->name);
    related += has(job, pending, (*kinds)->name) && (*kinds)->collection == collection;
  }
  if (ours < count(job, pending) || (related && is_name_planned(job, collection, name)))
    return NAME_MAY_CHANGE;
  return related ? NAME_MAY_APPEAR : NAME_STAYS;
}

/* `value` may be a list, and may hold unknowns. */
static void check_names(Job *job, const Kind *const *kinds, const Field *field, Value *value) {
  int32_t kind = kind_of(job, value);
  const char *name = kind == HEARTH_STRING && field->names ? text_of(job, value) : "";
  if (*name && !((field->names->traits & MAY_BE_HIDDEN) && g_uuid_string_is_valid(name))) {
    host->blame(job->call, value);
    preview_name(job, field->names, value, fate_of_name(job, kinds, field->names, value));
    host->blame(job->call, NULL);
  }
  for (size_t i = 0; kind == HEARTH_LIST && i < count(job, value); i++)
    check_names(job, kinds, field, item(job, value, i));
  for (const Field *inner = field->fields; kind == HEARTH_MAP && inner && inner->name; inner++)
    check_names(job, kinds, inner, get(job, value, inner->name));
}

static bool gives_id_for_name(Job *job, const Field *field) {
  Value *before = field->names && field->shape == TEXT ? given(job, job->old, field->name) : NULL;
  Value *id = before ? remembered_id(job, field->names, before) : NULL;
  return id && is_same(job, id, get(job, job->wanted, field->name));
}

static void check_changed_names(Job *job, const Kind *const *kinds) {
  for (const Field *field = job->kind->fields; field->name; field++) {
    Value *value = field->names || field->fields ? get(job, job->wanted, field->name) : NULL;
    if (value && has_changed(job, field->name) && !gives_id_for_name(job, field))
      check_names(job, kinds, field, value);
  }
}

void plan_properties(Job *job, const Kind *const *kinds) {
  note_planned_names(job);
  if (!field_of(job, HEARTH_FIELD_OLD_PROPERTIES)) {
    check_names(job, kinds, &(Field){.fields = job->kind->fields}, job->wanted);
    return;
  }
  check_changed_names(job, kinds);
  host->decide(job->call, BAD_STATUS, HEARTH_CHANGE_REPLACE);
  if (job->kind->plan)
    job->kind->plan(job);
  for (const Field *field = job->kind->fields; field->name; field++)
    if ((field->traits & SETTING) == SETTING || field->refused || gives_id_for_name(job, field))
      host->decide(job->call, field->name, HEARTH_CHANGE_STORE);
}
