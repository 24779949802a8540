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
