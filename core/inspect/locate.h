/* Following a path such as "demo/web/disk" through the store, one row at a time. */
#pragma once

#include "core/state/past.h"

G_BEGIN_DECLS

typedef struct {
  Stack *root;
  Instance *instance;  /* NULL for the root itself */
  Stack *stack;        /* the root, or the instance's nested stack; NULL if it has none */
  const char *path;    /* below the root; borrowed */
  bool wants_only_end; /* set beforehand; see instance_pass_through() */
  bool has_writer;
  bool is_deleted;       /* the root has been destroyed since, and its inputs have gone */
  int64_t deployment_id; /* the deployment being viewed; 0 for the present */
} Location;

/* Reads the resources along a path such as "a/b". `*found` is NULL if it leads nowhere. */
bool stack_read_path(Stack *stack, const char *path, Instance **found, GError **error);
/* A row callback that adds a resource's name to a Builder. */
void collect_resource_name(void *row, void *names);

/* The engine's store must be open. */
bool location_find(Location *location, Engine *engine, const char *path, GError **error);
/* In a transaction, whose later reads are of that point in the history too. */
bool location_find_at(Location *location, Engine *engine, const char *path, When at,
                      GError **error);
/* The stored input, as in input_load(), but with none of its files. */
Input *location_input(const Location *location, Store *store, GError **error);

typedef Value *View(Engine *engine, const Location *location, void *data, GError **error);
/* In one transaction, so that what it reads agrees even while a deployment writes. */
Value *location_view(Engine *engine, const char *path, When at, View *view, void *data,
                     GError **error);

/* Each fails unless the path leads to such a thing. A nested stack is both. */
bool location_need_resource(const Location *location, GError **error);
bool location_need_stack(const Location *location, GError **error);
void location_clear(Location *location);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Location, location_clear)

G_END_DECLS
