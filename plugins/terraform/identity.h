/* Whether two resources manage the same object. The protocol does not say, so this relies on common
 * attribute names. */
#pragma once

#include "plugins/terraform/common.h"

/* The absolute path of the file that the resource writes; NULL if it is no such resource. */
char *managed_file(HearthCall *call);
void identify_resource(HearthCall *call);
