/* From a provider's objects to values, with the secret marks that they must have. */
#pragma once

#include "plugins/terraform/session.h"

const HearthValue *decode_attributes(Session *session, Object state);
/* One member of a state as a template would write it: without nulls, or what cannot be set. */
const HearthValue *decode_property(Session *session, const Shape *member, Object object);
/* A function's result, with no marks. */
const HearthValue *decode_result(Session *session, const Shape *shape, Object result);
