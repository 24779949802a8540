/* One evaluation: its memory, its budget and its error handling.
 *
 * An evaluation allocates from an arena that is freed with it, and a failure longjmps back to
 * vm_protect(). So never hold other memory (no g_autoptr) across a call that takes a Vm, unless
 * vm_own() owns it. */
#pragma once

#include <glib.h>
#include <gmp.h>
#include <hearth/plugin.h>
#include <setjmp.h>
#include <stdbool.h>

typedef struct {
  const HearthHost *host;
  HearthCall *call;
  jmp_buf *exit;
  bool is_trying;    /* failures are not reported */
  unsigned depth;    /* of recursion in C */
  unsigned position; /* in the expression, for messages */
  uint64_t steps;    /* not yet reported to the host */
  uint64_t bytes;
  char *room; /* the unused end of the arena's latest block */
  size_t room_size;
  struct Owned *owned;
  GHashTable *wrappers; /* each list and map of the host's to its object */
  struct Table *regexes;
  mpz_t big; /* takes the result of an operation on big integers */
} Vm;

void vm_init(Vm *vm, const HearthHost *host, HearthCall *call);
void vm_clear(Vm *vm);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vm, vm_clear)

/* Gives false if `body` failed. */
bool vm_protect(Vm *vm, void (*body)(Vm *vm, void *data), void *data);
/* Likewise, but the failure is forgotten, unless it was the end of the budget. */
bool vm_try(Vm *vm, void (*body)(Vm *vm, void *data), void *data);

/* For when the host's call has failed already. */
G_NORETURN void vm_abort(Vm *vm);

/* A macro, so that the host sees which words are fixed and which may come from a secret. */
#define vm_fail(vm, format, ...)                                                                   \
  ((vm)->is_trying ? NULL                                                                          \
                   : (vm)->host->fail((vm)->call, format " (at character %u of the expression)",   \
                                      ##__VA_ARGS__, (vm)->position),                              \
   vm_abort(vm))

/* Reports the steps so far to the host, and fails unless `bytes` more may be allocated. */
void vm_report_usage(Vm *vm, uint64_t bytes);

static inline void vm_spend(Vm *vm, uint64_t steps) {
  enum { MOST_UNREPORTED_STEPS = 1024 };
  vm->steps += MIN(steps, UINT64_MAX / 2);
  if (vm->steps > MOST_UNREPORTED_STEPS)
    vm_report_usage(vm, 0);
}

/* For a pass over text. */
static inline void vm_spend_bytes(Vm *vm, uint64_t bytes) { vm_spend(vm, bytes / 16); }

/* Every recursion passes through these two. Entering costs a step. */
static inline void vm_enter(Vm *vm) {
  enum { DEEPEST = 2000 };
  vm_spend(vm, 1);
  if (++vm->depth > DEEPEST)
    vm_fail(vm, "calls, queries or values are nested more than %d deep", DEEPEST);
}
static inline void vm_leave(Vm *vm) { vm->depth--; }

/* Zeroed. */
void *vm_alloc(Vm *vm, uint64_t count, size_t size) __attribute__((returns_nonnull));
#define vm_new(vm, Type, count) ((Type *)vm_alloc(vm, count, sizeof(Type)))
/* Gives `data`, and destroys it with the arena. */
void *vm_own(Vm *vm, void *data, GDestroyNotify destroy);
