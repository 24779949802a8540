/* Decides when one page of a list is cheaper than a request for each object. */
#pragma once

#include "plugins/openstack/service.h"

/* Notes that the job wants `what` (an id, or a filter's value) of the collection. Gives the size of
 * the page that should serve it with the others, or 0 if it had better ask alone. */
unsigned demand_page_size(Job *job, const Collection *collection, const char *what);

typedef enum { PAGE_FAILED, PAGE_PARTIAL, PAGE_WHOLE } PageOutcome;

/* What came of asking for a page. After a failure, none is asked for in the next minute. */
void demand_note_page(Job *job, const Collection *collection, PageOutcome outcome);
