/* An operation's state, and the functions that load it. Private to core/operations. */
#pragma once

#include "core/operations/request.h"
#include "core/walk/remote.h"
#include "db/lock.h"

typedef struct {
  Engine *engine;
  const Request *request;
  Outcome *outcome;
  gint64 deadline;

  /* From loading: */
  StackLock *lock;
  bool has_writer;   /* another process is changing the stack that is being previewed */
  bool is_unsettled; /* as in a RunConfig */
  Stack *root;
  Journal journal;
  Input *input; /* borrowed */
  Catalog *catalog;
  Policies *policies;
  Value *folder;     /* in which commands and providers run */
  GArray *consumers; /* Consumer; NULL unless the stack is stored */
  BuildSwitch build_switch;
  Value *fingerprint; /* as in a DeploymentRow; NULL unless it keeps footprints */
  Deferral deferral;
  bool may_skip;         /* nested stacks; else none is deferred */
  Value *changed_files;  /* as in a RunConfig */
  DeploymentRow source;  /* the one that --at names; else its id is 0 */
  DeploymentRow earlier; /* the one that it resumes or rolls back; else its id is 0 */

  /* From the command: */
  bool (*pass)(Run *run); /* what is done to the tree: once in the preview, and then for real */
  const Value *repairs;   /* as in a RunConfig */
  const Scaling *scaling; /* likewise */
  RemoteRunner *remote;   /* owned; nullable */
  Undo *undo;             /* likewise */

  /* From one phase to the next: */
  size_t earlier_errors; /* errors in the engine's diagnostics from before it began */
  char *failure;         /* if set, the deployment is stored as failed, and no pass runs */
  EarlyPlan *early;      /* from the preview; nullable */
  Value *newer_settings; /* likewise */
  bool is_confirmed;
  bool needs_only_storing; /* no real pass is needed: the state in memory only has to be stored */
} Operation;

void operation_clear(Operation *operation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Operation, operation_clear)

static inline const CommandTraits *operation_traits(const Operation *operation) {
  return command_traits(operation->request->command);
}

/* Takes the lock, and reads the rows, the files and the policies. */
bool operation_load(Operation *operation, GError **error);
/* Under a lock that is held already: reads the rows, and drops any that it has in memory. */
bool operation_reload(Operation *operation, GError **error);
/* Fills `earlier` with the stack's last deployment. */
bool operation_load_last(Operation *operation, GError **error);
/* Makes a stored input the operation's. The caller frees it, after the operation. */
Input *operation_use_input(Operation *operation, int64_t input_id, GError **error);
/* folder.c. With `tells`, notifies the user if the stack's folder is not the current one. */
void operation_choose_folder(Operation *operation, bool tells);
/* build_switch.c. Once the input, if there is one, has been read. */
bool operation_find_build_switch(Operation *operation, GError **error);
/* skipping.c. Once the plugins are chosen: decides whether nested stacks may be deferred. */
bool operation_consider_skipping(Operation *operation, GError **error);
/* Once the input has been read: reads the stacks that its changes reach. */
bool operation_catch_up_with_input(Operation *operation, GError **error);
bool operation_stop_skipping(Operation *operation, GError **error);
/* producer.c */
bool operation_find_consumers(Operation *operation, GError **error);
/* Reports each output that a consumer reads, and that the previewed root lacks. */
void operation_check_outputs(const Operation *operation, const StackRow *previewed);
/* Called only after validation, so that input with errors leaves no database behind. */
bool operation_create_store(Operation *operation, GError **error);
