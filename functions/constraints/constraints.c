#include "functions/constraints/constraints.h"

#include <string.h>

const char *constrained_text(HearthCall *call, const HearthValue *value, const char *wanted) {
  Span text = span_of(call, value);
  if (text.start && strlen(text.start) == text.length)
    return text.start;
  reject(call, value, "it", wanted);
  return NULL;
}

void constrain(HearthCall *call, const HearthValue *value, bool (*is_valid)(const char *text),
               const char *wanted) {
  const char *text = constrained_text(call, value, wanted);
  if (text && !is_valid(text))
    reject(call, value, "it", wanted);
}

GStrv matched_groups(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(regex, text, 0, &match))
    return NULL;
  int count = g_regex_get_capture_count(regex) + 1;
  GStrv groups = g_new0(char *, count + 1);
  for (int i = 0; i < count; i++)
    groups[i] =
        i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
  return groups;
}

#define CONSTRAINT(id, about)                                                                      \
  (&(const HearthConstraint){                                                                      \
      .size = sizeof(HearthConstraint), .name = #id, .summary = (about), .check = check_##id})

const HearthConstraint *const custom_constraints[] = {
    CONSTRAINT(ip_addr, "An IPv4 or IPv6 address"),
    CONSTRAINT(net_cidr, "An address with a prefix length"),
    CONSTRAINT(ip_or_cidr, "An address, with or without a prefix length"),
    CONSTRAINT(mac_addr, "A 48-bit MAC address"),
    CONSTRAINT(dns_name, "A DNS name in lower case"),
    CONSTRAINT(rel_dns_name, "A DNS name without a final dot"),
    CONSTRAINT(dns_domain, "A DNS name with a final dot"),
    CONSTRAINT(iso_8601, "An ISO 8601 date, with or without a time"),
    CONSTRAINT(expiration, "An ISO 8601 time in the future"),
    CONSTRAINT(timezone, "A name in the time zone database"),
    CONSTRAINT(cron_expression, "A cron schedule"),
    NULL,
};
