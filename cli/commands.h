#pragma once

#include "base/parts.h"
#include "cli/options.h"

typedef ExitStatus CommandFunction(Engine *engine, const Options *options, GError **error);

/* preview.c */
CommandFunction run_preview;
/* edits.c */
CommandFunction run_forget, run_move;
/* operations.c */
CommandFunction run_validate, run_render, run_deploy, run_refresh, run_import, run_destroy;
/* take_over.c: import --from-heat. */
CommandFunction run_take_over;
/* queries.c */
CommandFunction run_list, run_show, run_resources, run_outputs, run_template, run_find, run_impact,
    run_eval;
/* control.c */
CommandFunction run_cancel, run_metadata;
/* capabilities.c */
CommandFunction run_plugins, run_types, run_schema;
/* history.c */
CommandFunction run_events, run_history, run_diff;
/* database.c */
CommandFunction run_db_check, run_db_backup, run_db_copy, run_db_prune, run_db_rekey;
/* Sets `*is_done` if the stack that `destroy --purge` names was destroyed already. */
bool purge_destroyed(Engine *engine, const Options *options, bool *is_done, GError **error);
/* guests.c */
CommandFunction run_signal;
/* Checks --signal-url, and returns it without a trailing slash; NULL on error. */
char *read_signal_url(const char *given, GError **error);
/* new_plugin.c */
CommandFunction run_plugins_new;
/* test.c */
CommandFunction run_test;
/* lock.c */
CommandFunction run_lock;
/* watch.c */
CommandFunction run_watch;
/* builds.c */
CommandFunction run_build_add, run_build_promote, run_build_promote_set, run_build_list,
    run_build_remove;
/* graph.c */
CommandFunction run_graph;
/* serve.c */
ONLY_IN_NET CommandFunction run_serve;
/* Runs the command beside the listener of --signal-listen. */
ONLY_IN_NET CommandFunction run_with_guest_listener;
/* ui.c */
ONLY_IN_NET CommandFunction run_ui;
/* worker.c */
ONLY_IN_NET CommandFunction run_worker;
ONLY_IN_NET ExitStatus run_on_workers(Engine *engine, const Options *options,
                                      const Request *request, Outcome *outcome, GError **error);
