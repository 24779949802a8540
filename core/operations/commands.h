/* The operations, each on a stack that has been loaded. Private to core/operations. */
#pragma once

#include "core/operations/phases.h"

/* preview.c */
bool operation_validate(Operation *operation, GError **error);
bool operation_render(Operation *operation, GError **error);
bool operation_preview(Operation *operation, GError **error);
bool operation_preview_destroy(Operation *operation, GError **error);

/* Each in the file of its name: */
bool operation_deploy(Operation *operation, GError **error);
bool operation_repair(Operation *operation, GError **error);
bool operation_import(Operation *operation, GError **error);
bool operation_refresh(Operation *operation, GError **error);
bool operation_destroy(Operation *operation, GError **error);
bool operation_impact(Operation *operation, GError **error);
bool operation_roll_back(Operation *operation, GError **error);
bool operation_scale(Operation *operation, GError **error);

/* take_over.c. Under --dry-run they only preview. */
bool operation_take_over(Operation *operation, GError **error);
bool operation_release(Operation *operation, GError **error);

/* suspend.c */
bool operation_suspend(Operation *operation, GError **error);
bool operation_resume(Operation *operation, GError **error);
/* Fails if any part of the stack is suspended. */
bool operation_need_awake(const Operation *operation, GError **error);

/* deploy.c: the pass of a deployment, which its previews share. */
bool deployment_pass(Run *run);
/* refresh.c: under --refresh, corrects the state by the real objects. */
bool phase_refresh_if_asked(Operation *operation, GError **error);
/* rollback.c: undoes the deployment that has just failed. Always returns an error, with `cause` and
 * the rollback's result. */
bool roll_back_after(const Operation *failed, const char *cause, GError **error);
/* destroy.c: sets the pass, or refuses if other stacks read this one's outputs. */
bool destroy_prepare(Operation *operation, GError **error);
