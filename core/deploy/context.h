/* What an operation works on, and how it comes by it. Private to core/deploy. */
#pragma once

#include "core/deploy/policy.h"
#include "db/lock.h"

typedef struct {
  Engine *engine;
  const Request *request;
  Outcome *outcome;
  StackLock *lock;
  bool is_busy; /* another process is changing the stack that is being previewed */
  Stack *root;
  Journal journal;
  Input *input; /* borrowed */
  Catalog *catalog;
  Policies *policies;
  gint64 deadline;
  Plan *undone;
  int64_t rollback_from;
  char *unread; /* why a refresh is incomplete */
  bool is_confirmed;
  bool is_worked_out; /* the state is as it should be, and only has to be stored */
} Operation;

void operation_clear(Operation *operation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Operation, operation_clear)

static inline bool request_writes(const Request *request) {
  return request->command >= COMMAND_DEPLOY;
}
static inline bool request_walks(const Request *request) {
  return request->command <= COMMAND_IMPORT;
}

/* Takes the lock, and reads the rows, the files and the policies. */
bool operation_load(Operation *operation, GError **error);
/* Drops every change that has been made in memory. */
bool operation_reload(Operation *operation, GError **error);
/* For a rollback: the rows, and the last input that was deployed whole, which `*input` gets. */
bool operation_load_settled(Operation *operation, Input **input, GError **error);
/* For a branch: the root's own row, its input, which `*input` gets, and a journal that adds to a
 * deployment in progress. */
bool operation_join(Operation *operation, int64_t deployment_id, Input **input, GError **error);
/* Only once all is well, so that input with errors leaves no database behind. */
bool operation_create_store(Operation *operation, GError **error);
