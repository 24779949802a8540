/* A tree of stacks in memory, as stored or as it is about to be. Owners point down strongly. */
#pragma once

#include "base/weak.h"
#include "db/store.h"

G_BEGIN_DECLS

typedef struct Stack Stack;

/* A root keeps this parameter's value among its bindings, under the same name. */
#define PROJECT_ID_PARAMETER "OS::project_id"

/* Whether a row in memory is stored, changed or removed. The journal maintains it. */
typedef struct {
  bool is_stored, is_dirty, is_removed;
} Saving;

/* One instance of a resource. It lives as long as its stack, even once it is removed. */
typedef struct Instance {
  ResourceRow row;
  Stack *stack;
  Stack *child;              /* nullable */
  struct Instance *previous; /* the next older one of the same name */
  Saving saving;
  bool drops_override; /* of its metadata, when it is next written */
} Instance;

struct Stack {
  WeakCell *cell;
  StackRow row;
  Instance *owner;           /* NULL for a root, and once the parent is gone */
  GPtrArray *instances;      /* oldest first */
  GHashTable *by_name;       /* to the newest instance */
  Store *store;              /* if set, instances are read as they are asked for */
  struct Deferral *deferral; /* if set, it looks empty until stack_catch_up() */
  Stack *original;           /* of a copy that is deferred */
  Saving saving;
};

/* These take over the contents of `row`. */
Stack *stack_new(StackRow *row);
Instance *stack_add(Stack *stack, ResourceRow *row);

Stack *stack_ref(Stack *stack);
void stack_unref(Stack *stack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stack, stack_unref)
/* The whole tree, to try a walk on. If parts of it are deferred, it must outlive the copy. */
Stack *stack_copy(Stack *stack);
/* Fills a deferred copy from its original, once that has been read. */
void stack_fill_copy(Stack *copy);

static inline Instance *stack_instance(const Stack *stack, size_t index) {
  return (Instance *)stack->instances->pdata[index];
}
/* Among those in memory; NULL if there is none. */
Instance *stack_newest(const Stack *stack, const Value *name);
Instance *stack_current(const Stack *stack, const Value *name);
/* The same along a path such as "a/b". */
Instance *stack_descend(const Stack *stack, const char *path);

void instance_adopt(Instance *instance, Stack *child); /* takes `child` */
void instance_unlink(Instance *instance);              /* from its name */
void instance_relink(Instance *instance, Stack *stack, const Value *name);
/* Below the root, as in "a/b". */
char *instance_path(const Instance *instance);
char *root_name_of(const char *path);                  /* of a path that starts with it */
char *path_join(const char *outer, const Value *name); /* `outer` is NULL at the root */
const Value *instance_metadata(const ResourceRow *row);

/* Whether `stack` lies below it, at any depth. */
bool instance_holds(const Instance *instance, const Stack *stack);
/* Whether its creation has ever completed. A nested stack counts as soon as it is begun. */
bool instance_was_made(const Instance *instance);
/* Whether a create with effects was begun, and nothing is known of its end. */
bool instance_may_exist(const Instance *instance);
/* Whether it has been marked unhealthy since then, which says that it can safely be made again. */
bool instance_may_be_retried(const Instance *instance);
/* Whether its delete was begun, and has not completed. A nested stack never is, as a whole. */
static inline bool instance_is_being_deleted(const Instance *instance) {
  return instance->row.status.verb == VERB_DELETE && !instance->child;
}
/* A copy of its row, for the caller to change and clear. */
ResourceRow instance_draft(const Instance *instance);

/* Calls `visit` for each instance that is not removed, an owner before what it holds. */
void stack_foreach(const Stack *stack, void (*visit)(Instance *instance, void *data), void *data);
/* A table of those same instances, by a pointer to their id. */
GHashTable *stack_index(const Stack *stack);

int64_t now_milliseconds(void);

G_END_DECLS
