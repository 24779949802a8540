/* Decides when one page of a list is cheaper than a request for each object. */
#pragma once

#include "plugins/openstack/service.h"

/* Notes that the job wants `what` (an id, or a filter's value) of the collection. Gives the size of
 * the page that should serve it with the others, or 0 if it had better ask alone. */
unsigned demand_page_size(Job *job, const Collection *collection, const char *what);
/* A page of the last size held the whole collection, or it did not. */
void demand_note_page(Job *job, const Collection *collection, bool is_whole);
