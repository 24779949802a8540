/* Names of existing objects, where a template may give a name or an id. */
#pragma once

#include "plugins/openstack/api.h"

/* The id. A resource remembers what each name stood for, so that a newer image of the same name is
 * not taken for drift; `is_new` looks again. */
Value *resolve(Job *job, const Collection *collection, Value *name, bool is_new);
Value *remembered_id(Job *job, const Collection *collection, Value *name); /* or NULL */
void remember_id(Job *job, const Collection *collection, Value *name, Value *id);

/* Fails unless exactly one object has this name or id. */
void check_exists(Job *job, const Collection *collection, Value *name);

typedef enum {
  NAME_STAYS,      /* no earlier step affects it */
  NAME_MAY_APPEAR, /* a step may create it, but an object that has it now will keep it */
  NAME_MAY_CHANGE, /* a step may give it to another object */
} NameFate;

/* The same in a plan. The id is cached for the resource's step, which looks up a name that may yet
 * change by itself. */
void preview_name(Job *job, const Collection *collection, Value *name, NameFate fate);
/* In a plan: notes the names that the resource has, and will have. */
void note_planned_names(Job *job);
/* Whether a step that has been planned may give an object this name, or take it away. */
bool is_name_planned(Job *job, const Collection *collection, Value *name);
