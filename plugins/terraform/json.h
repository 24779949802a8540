/* Objects as a state file has them, which is how a provider takes a state to upgrade. */
#pragma once

#include "plugins/terraform/object.h"

GBytes *object_to_json(Object object);
