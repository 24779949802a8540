/* Nested stacks that run in other engines. The rows go through the database; a report has only what
 * the parent would otherwise have found in memory. */
#pragma once

#include "core/walk/dispatcher.h"
#include "core/walk/run.h"

G_BEGIN_DECLS

/* remote.c: the parent's side. It learns from a preview which stacks are worth handing off. */
typedef struct RemoteRunner RemoteRunner;

RemoteRunner *remote_runner_new(Dispatcher *dispatcher);
void remote_runner_free(RemoteRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RemoteRunner, remote_runner_free)

/* For a preview, and then for the run that applies it. Does nothing if the run needs the whole tree
 * at hand. */
void remote_runner_attach(RemoteRunner *runner, Run *run);
/* `paths` is a list of the nested templates that have steps with effects. */
void remote_runner_expect(RemoteRunner *runner, const Value *paths);

/* ancestors.c: the child's side. The run's root holds no resource yet. Gives the order's nested
 * stack, read from the store, below stubs of the stacks above it. */
typedef struct Ancestors Ancestors;

Ancestors *ancestors_new(Run *run, const Value *order, GError **error);
void ancestors_free(Ancestors *ancestors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ancestors, ancestors_free)

void ancestors_walk(Ancestors *ancestors, const Value *order);
Value *ancestors_report(const Ancestors *ancestors);

/* A destroy's order needs no input. It is carried out by this, which gives the report. */
bool remote_order_empties(const Value *order);
Value *ancestors_empty_stack(Run *run, const Value *order, GError **error);

G_END_DECLS
