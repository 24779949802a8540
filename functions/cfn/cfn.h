/* The functions of the CloudFormation formats, some of which early HOT versions have too. */
#pragma once

#include "functions/support.h"

extern const HearthFunction *const cfn_functions[]; /* ends in NULL */

void cfn_check_member_list_to_map(HearthCall *call, const HearthValue *arguments);
const HearthValue *cfn_member_list_to_map(HearthCall *call, const HearthValue *arguments);
