/* Steps for a type's `converge`. Each that changes something ends the round. */
#pragma once

#include "plugins/openstack/translate.h"

/* Of an object in the resource's own collection. */
const char *own_id(Job *job, Value *object);

void put_changes(Job *job, Value *object, Value *changes);
void put_metadata(Job *job, Value *object);
void put_tags(Job *job, Value *object);
/* Sends POST .../action once in this step. Tells whether that had been done already. */
bool act(Job *job, Value *object, const char *action, Value *arguments, const char *microversion);

/* Requests about the object, for the entries of its fields. They do not end the round. */
void post_action(Job *job, Value *object, const char *action, Value *arguments);
/* What the answer to GET .../part has under `key`. */
Value *get_part(Job *job, Value *object, const char *part, const char *key);
void delete_part(Job *job, Value *object, const char *part, const char *name);
