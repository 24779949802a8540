/* The custom constraints that need no cloud. Each check fails the call if the value is not valid.
 */
#pragma once

#include "functions/support.h"

extern const HearthConstraint *const custom_constraints[]; /* ends in NULL */

/* The value's text. Unless it is a string without NUL, it is rejected as not `wanted`. */
const char *constrained_text(HearthCall *call, const HearthValue *value, const char *wanted);
/* Rejects the value as not `wanted`, unless it is a string that `is_valid`. */
void constrain(HearthCall *call, const HearthValue *value, bool (*is_valid)(const char *text),
               const char *wanted);
/* A match and its groups, with "" for each that took no part; NULL without a match. */
GStrv matched_groups(const char *pattern, const char *text);

void check_ip_addr(HearthCall *call, const HearthValue *value);
void check_net_cidr(HearthCall *call, const HearthValue *value);
void check_ip_or_cidr(HearthCall *call, const HearthValue *value);
void check_mac_addr(HearthCall *call, const HearthValue *value);
void check_dns_name(HearthCall *call, const HearthValue *value);
void check_rel_dns_name(HearthCall *call, const HearthValue *value);
void check_dns_domain(HearthCall *call, const HearthValue *value);
void check_iso_8601(HearthCall *call, const HearthValue *value);
void check_expiration(HearthCall *call, const HearthValue *value);
void check_timezone(HearthCall *call, const HearthValue *value);
void check_cron_expression(HearthCall *call, const HearthValue *value);
