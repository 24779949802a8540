/* What takes the place of the world in `hearth test`. While an engine has stand-ins, no callback
 * that may have an effect or ask a service is called. */
#pragma once

#include "core/host/resource_call.h"

G_BEGIN_DECLS

typedef struct StandIns StandIns;

/* `entries` maps paths or globs to maps of physical_id, attributes and replace_on. Where several
 * name one resource, later ones win. */
StandIns *stand_ins_new(const Value *entries);
void stand_ins_free(StandIns *stand_ins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StandIns, stand_ins_free)

/* Whether some entry names this path. */
bool stand_ins_name(const StandIns *stand_ins, const char *path);
/* Whether the entry at this position has stood in for a resource. */
bool stand_ins_were_used(const StandIns *stand_ins, size_t index);

/* In place of any callback of a type. The call must have its label. */
void stand_in(HearthCall *call);

G_END_DECLS
