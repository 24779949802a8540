#include "core/host/call_guard.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { SIGNAL_STACK_BYTES = 128 << 10 };

static const struct {
  int number;
  const char *did;
} fatal_signals[] = {
    {SIGSEGV, "crashed (SIGSEGV: a bad address, or a stack overflow)"},
    {SIGBUS, "crashed (SIGBUS)"},
    {SIGABRT, "crashed (SIGABRT: it aborted, or threw an exception)"},
    {SIGFPE, "crashed (SIGFPE: an arithmetic error)"},
    {SIGILL, "crashed (SIGILL)"},
    {SIGTRAP, "crashed (SIGTRAP)"},
};

static struct sigaction earlier_actions[G_N_ELEMENTS(fatal_signals)];
static _Thread_local CallGuard *current;

/* A fault outside any plugin's callback is passed to the previous handler. */
static void on_fatal_signal(int number, siginfo_t *info, G_GNUC_UNUSED void *context) {
  size_t index = 0;
  while (fatal_signals[index].number != number)
    index++;
  bool is_sent = info->si_code <= 0;
  if (current && (!is_sent || info->si_pid == getpid()))
    call_guard_abort(current, fatal_signals[index].did);
  sigaction(number, &earlier_actions[index], NULL);
  if (is_sent || number == SIGTRAP) /* the others come again when the instruction is retried */
    (void)raise(number);
}

static void on_exit_called(void) {
  if (current)
    call_guard_abort(current, "called exit()");
}

/* A process that a plugin forks may end as it likes. */
static void forget_in_child(void) { current = NULL; }

/* Before any plugin is loaded, so that a language's runtime can put its own handlers in front. */
static gpointer install_handlers(G_GNUC_UNUSED gpointer unused) {
  struct sigaction action = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
    sigaction(fatal_signals[i].number, &action, &earlier_actions[i]);
  (void)atexit(on_exit_called);
  (void)at_quick_exit(on_exit_called);
  pthread_atfork(NULL, NULL, forget_in_child);
  return NULL;
}

static void free_signal_stack(gpointer memory) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  g_free(memory);
}

/* After a stack overflow, the handler needs a stack of its own. */
static void prepare_thread(void) {
  static GOnce installed = G_ONCE_INIT;
  static GPrivate signal_stack = G_PRIVATE_INIT(free_signal_stack);
  stack_t stack;
  g_once(&installed, install_handlers, NULL);
  if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
    return;
  stack = (stack_t){.ss_sp = g_malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
  g_private_set(&signal_stack, stack.ss_sp);
  sigaltstack(&stack, NULL);
}

void call_guard_begin(CallGuard *guard, const char *file, const HearthCall *call) {
  static _Thread_local bool is_prepared;
  if (!is_prepared)
    prepare_thread();
  is_prepared = true;
  *guard = (CallGuard){.file = file, .call = call, .outer = current};
  current = guard;
  watchdog_add(guard);
}

void call_guard_end(CallGuard *guard) {
  watchdog_remove(guard);
  current = guard->outer;
}
