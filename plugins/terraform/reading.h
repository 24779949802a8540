/* A resource's `read`: a refresh if it has a state, else an import. */
#pragma once

#include "plugins/terraform/common.h"

void read_resource(HearthCall *call);
