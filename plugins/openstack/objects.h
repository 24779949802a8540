/* The life of a resource that is one object in a collection. */
#pragma once

#include "plugins/openstack/translate.h"

typedef struct {
  void (*create)(Job *job), (*update)(Job *job), (*destroy)(Job *job);
  void (*read)(Job *job), (*recover)(Job *job);
} Life;

extern const Life object_life, link_life;

/* The description by which what this resource made is found again. */
const char *own_mark(Job *job);
bool is_marked(Job *job, Value *object); /* by any resource */
/* Has the resource destroyed even if its create fails before there is an object. */
void leave_trace(Job *job);
/* The id of the instance that this one takes the place of, or "". */
const char *replaced_id(Job *job);

/* Steps for a type's `converge`. Each that changes something ends the round. */
void put_changes(Job *job, Value *object, Value *changes);
void put_metadata(Job *job, Value *object);
void put_tags(Job *job, Value *object);
/* Sends POST .../action once in this step. Tells whether that had been done already. */
bool act(Job *job, Value *object, const char *action, Value *arguments, const char *microversion);
