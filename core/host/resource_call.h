/* A call to a resource type: what it is given, and what it sets. */
#pragma once

#include "core/host/call.h"
#include "db/rows.h"

G_BEGIN_DECLS

enum { FIELD_COUNT = HEARTH_FIELD_FRESH_SINCE + 1 };

typedef void TypeCallback(HearthCall *call);

typedef struct ResourceCall {
  HearthCall call;
  const Type *type;
  Value *fields[FIELD_COUNT];
  bool has_set_fields, is_missing, is_adopted;
  double wait_seconds; /* negative unless it asked to wait */
  Value *waiting_for;  /* a sentence, if it waits for the world and needs no slot meanwhile */
  Value *guest;        /* as in the row */
  Value *decisions;    /* from plan: a map of properties to HEARTH_CHANGE_* */
  /* What its surroundings offer; each is nullable. */
  const gint *cancelled;
  void (*record)(HearthCall *call);
  GHashTable *findable; /* physical id to attributes */
  /* For the log, which leaves out a call that lacks them: */
  const char *callback_name;
  char *path; /* owned */
} ResourceCall;

/* Starts with the fields of `row`. */
void resource_call_init(ResourceCall *call, const CallSettings *settings, const Type *type,
                        const ResourceRow *row, Problem problem);
void resource_call_clear(ResourceCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ResourceCall, resource_call_clear)

void resource_call_give(ResourceCall *call, int field, const Value *value);
/* Names the call in the log. Takes `path`. */
void resource_call_label(ResourceCall *call, const char *callback_name, char *path);
/* `callback` is nullable. Tells whether it did not fail. */
bool resource_call_run(ResourceCall *call, TypeCallback *callback);
/* Copies the physical id, reference, attributes, state, guest and adoption into `row`. */
void resource_call_collect(const ResourceCall *call, ResourceRow *row);

void resource_api_fill(HearthHost *api);

G_END_DECLS
