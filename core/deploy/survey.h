/* Reading the world before a walk, and correcting the state by it. Private to core/deploy. */
#pragma once

#include "core/deploy/run.h"

G_BEGIN_DECLS

/* Settles each create that a crash interrupted, or reports that its object may exist. */
bool survey_interrupted(Run *run);
/* For a step that reaches beyond what was surveyed. Adds to `problems`; `instance` is nullable. */
bool survey_has_settled(Run *run, const Instance *instance);
/* After that: reads every selected object. What has drifted or vanished goes into the run's plan.
 */
bool survey_drift(Run *run);

/* Puts what `read` has set into the row. What was secret there stays so. */
void take_reading(const ResourceCall *call, ResourceRow *row);

G_END_DECLS
