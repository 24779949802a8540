/* What get_resource and get_attr give for an instance. */
#pragma once

#include "core/state/state.h"

G_BEGIN_DECLS

/* A group's stack keeps these two lists of names as its outputs. */
#define GROUP_MEMBERS "members"
#define GROUP_REMOVED "removed"

/* For a stack that was created without a cloud. */
#define PROJECT_ID "admin"

typedef enum {
  VISIBILITY_KNOWN,
  VISIBILITY_UNKNOWN, /* its attributes and its nested stack are not known yet */
  VISIBILITY_LEAVING, /* its stack no longer has it, so it cannot be reached from outside */
} Visibility;

/* How instances look while a tree is being changed. Without a viewer, all are as stored. */
typedef struct {
  Visibility (*see)(void *data, const Instance *instance); /* nullable */
  /* Called for each read; nullable. `attribute` is NULL if all attributes are read, and `key` is
   * NULL if the whole attribute is. */
  void (*note_read)(void *data, const Instance *instance, const Value *attribute, const Value *key);
  void *data;
} Viewer;

#define AS_STORED ((Viewer){0})

Value *instance_reference(Instance *instance, Viewer viewer, GError **error);
/* `path` is a list: an attribute, then keys and indexes. Empty, it gives a map of them all. A path
 * that leads nowhere gives null; an attribute that does not exist is ERROR_NOT_FOUND. */
Value *instance_attribute(Instance *instance, const Value *path, Viewer viewer, GError **error);

/* What the keys and indexes of the list `path`, from `first` on, lead to; null if nothing. */
Value *value_along(const Value *value, const Value *path, size_t first);

Value *stack_project_id(const StackRow *root);
Value *stack_arn(const Stack *stack);

G_END_DECLS
