/* What a caller asks of the engine, and what it gets back. */
#pragma once

#include "core/engine.h"
#include "core/execute/observer.h"
#include "core/plan/options.h"
#include "core/state/journal.h"
#include "core/state/past.h"
#include "core/takeover/heat_stack.h"
#include "core/walk/dispatcher.h"
#include "db/lock.h"
#include "templates/catalog.h"

G_BEGIN_DECLS

/* Requests are stored for workers, so the numbers stay. */
typedef enum {
  COMMAND_VALIDATE,
  COMMAND_RENDER,
  COMMAND_PREVIEW,
  COMMAND_DEPLOY,
  COMMAND_REPAIR, /* by a watch; its targets map paths to their last physical ids */
  COMMAND_IMPORT,
  COMMAND_REFRESH,
  COMMAND_DESTROY,
  COMMAND_ROLLBACK, /* of the stack's last deployment, if that is an update that did not complete */
  COMMAND_PREVIEW_DESTROY,
  COMMAND_IMPACT,
  COMMAND_SCALE,
  COMMAND_SUSPEND,
  COMMAND_RESUME,
  COMMAND_TAKE_OVER,
  COMMAND_PREVIEW_TAKE_OVER,
  COMMAND_RELEASE,
  COMMAND_PREVIEW_RELEASE,
  COMMAND_COUNT,
} Command;

#define SCALE_COMMAND "scale"

typedef struct {
  const char *name;
  bool has_state;      /* it works on a stored stack, or on one that is to be */
  bool writes;         /* so it takes the stack's lock */
  bool takes_input;    /* the request's, or else the stored one */
  bool compares_files; /* it warns if the files of a stored input have changed on the disk */
  int64_t most_kept;   /* how many of its deployments a stack keeps; 0 for all */
} CommandTraits;

const CommandTraits *command_traits(Command command);

/* Where a stack stood; `uuid` is NULL if it did not exist. */
typedef struct {
  Value *uuid;
  int64_t number;
} StackRevision;

/* What one operation on a stack's stored input can leave to the next, so that it starts sooner. An
 * operation uses each part only if it still holds. */
typedef struct {
  Stack *tree; /* whole, and read between two deployments; the operation takes it */
  Input *input;
  Catalog *catalog;
  int64_t input_id;
  const Host *host; /* whose functions the catalog was compiled with */
} Preload;

void preload_clear(Preload *preload);

/* Everything is borrowed, and zero is the default. */
typedef struct {
  Command command;
  const char *stack;
  Input *input;             /* NULL: the stored one, with `parameters` on top */
  const Value *parameters;  /* a map */
  When at;                  /* whose stored input that is */
  const Value *imports;     /* a map of paths to physical ids */
  HeatStack *heat;          /* to take over; the input is its own */
  const Value *subjects;    /* as in an Impact */
  const Value *parent;      /* from stand_in_parent_read(), to own the root */
  const Build *trial_build; /* in a preview: in place of the stack's own */
  int64_t policy_id;        /* the scaling policy that has had a signal */
  int64_t signalled_at;
  RunOptions options;
  Plan *approved;                /* no step may go beyond it */
  const StackRevision *revision; /* refuse if the stack's revision is another */
  const char *folder;            /* the user's working folder; NULL for the current one */
  const char *workdir;           /* absolute: the stack's folder from now on; nullable */
  const char *refusal_if_new;    /* why the stack may not be created; nullable */
  bool inherits_input;           /* see input_inherit() */
  bool is_strict;                /* a warning in the preview is an error */
  bool is_full;                  /* no nested stack is skipped */
  bool checks_health;            /* a refresh fails if a resource has failed */
  bool reviews;                  /* in a preview: fill the outcome's `review` */
  double lock_timeout;           /* in seconds */
  bool explains;                 /* give each step its reasons and changes */
  bool keeps_tree;               /* in a preview: fill the outcome's `tree` */
  bool trusts_state;             /* ask for no whole plan where the properties are as stored */
  bool tolerates_interrupted;    /* in a preview: an interrupted create is only warned of */
  bool ignores_pins;             /* hearth.lock is stored with the input, but not applied */
  bool purges;                   /* a stack that is destroyed keeps no history */
  Authorship by;
  bool continue_on_error, rollback;
  unsigned parallel;
  double timeout;     /* in seconds */
  const gint *cancel; /* set, as by a signal handler, to cancel the run */
  Observer observer;
  Dispatcher *dispatcher; /* on a worker */
  Preload *preload;       /* only with neither `input` nor `parameters` */
} Request;

typedef struct {
  Plan *plan;             /* the preview; nullable */
  Plan *drift;            /* what a refresh found; nullable */
  StackRevision revision; /* after the run */
  Input *stored_input;    /* if that was used */
  Value *parameters;      /* as the preview bound them; nullable */
  Value *outputs;
  Stack *tree;      /* as the preview left it; nullable */
  Value *review;    /* what changes besides resources; see review.h. Nullable */
  Value *resources; /* by path. From render: types and properties. From impact: types */
  Value *pointers;  /* from a takeover or a release; see hold_list_pointers() */
  bool has_begun;   /* if false, the fields below are unset */
  Status status;
  size_t counts[ACTION_COUNT]; /* steps completed */
} Outcome;

void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* Waits for the lock for up to --lock-timeout. */
StackLock *request_take_lock(Engine *engine, const Request *request, const char *stack,
                             GError **error);
/* For a request with an input of its own. `root` is NULL if the stack is not stored. */
bool request_complete_input(Engine *engine, const Request *request, const StackRow *root,
                            GError **error);
bool check_stack_name(const char *name, GError **error);

/* What to add to an error from opening the request's stack. */
const char *request_advice(const Request *request, const GError *error);

G_END_DECLS
