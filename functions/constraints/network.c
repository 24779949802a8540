/* Addresses and DNS names. */
#include "functions/constraints/constraints.h"

#include <arpa/inet.h>
#include <string.h>

enum {
  LONGEST_DNS_NAME = 255,
  SHORTEST_DOMAIN = 3, /* as in ".a.", which must still fit after a relative name */
};

static bool is_address_of(int family, const char *text) {
  struct in6_addr address;
  return inet_pton(family, text, &address) == 1;
}

static bool is_address(const char *text) {
  return is_address_of(AF_INET, text) || is_address_of(AF_INET6, text);
}

/* Ones and then zeros, or the other way round. */
static bool is_ipv6_mask(const char *text) {
  struct in6_addr mask;
  if (inet_pton(AF_INET6, text, &mask) != 1)
    return false;
  int changes = 0;
  for (int i = 1; i < 128; i++)
    changes +=
        ((mask.s6_addr[i / 8] >> (7 - i % 8)) ^ (mask.s6_addr[(i - 1) / 8] >> (7 - (i - 1) % 8))) &
        1;
  return changes <= 1;
}

/* Heat wants IPv4 in its one usual spelling, and is looser with IPv6. */
static bool is_cidr(const char *text) {
  const char *slash = strchr(text, '/');
  if (!slash)
    return false;
  g_autofree char *address = g_strndup(text, slash - text);
  const char *prefix = slash + 1;
  if (is_address_of(AF_INET, address))
    return g_ascii_string_to_unsigned(prefix, 10, 0, 32, NULL, NULL) &&
           (prefix[0] != '0' || !prefix[1]);
  return is_address_of(AF_INET6, address) &&
         (g_ascii_string_to_signed(prefix, 10, 0, 128, NULL, NULL) || is_ipv6_mask(prefix));
}

static bool is_address_or_cidr(const char *text) { return is_address(text) || is_cidr(text); }

static bool matches(const char *pattern, const char *text) {
  g_auto(GStrv) groups = matched_groups(pattern, text);
  return groups;
}

#define HEX "[[:xdigit:]]"

static bool is_mac(const char *text) {
  return matches("^(?:" HEX "{1,2}([:-])" HEX "{1,2}(?:\\1" HEX "{1,2}){4}"
                 "|" HEX "{1,4}([:.-])" HEX "{1,4}\\2" HEX "{1,4}"
                 "|" HEX "{5,6}[:-]" HEX "{5,6}"
                 "|" HEX "{11,12})$",
                 text);
}

#define LABEL "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"

static bool is_dns_name(const char *text) {
  return strlen(text) - g_str_has_suffix(text, ".") <= LONGEST_DNS_NAME &&
         matches("^(?:" LABEL "\\.)*" LABEL "(?:\\.\\z|$)", text) &&
         !matches("\\.[0-9]+\\.$", text);
}

static bool is_relative_dns_name(const char *text) {
  return !g_str_has_suffix(text, ".") && strlen(text) <= LONGEST_DNS_NAME - SHORTEST_DOMAIN &&
         is_dns_name(text);
}

static bool is_dns_domain(const char *text) {
  return g_str_has_suffix(text, ".") && is_dns_name(text);
}

void check_ip_addr(HearthCall *call, const HearthValue *value) {
  constrain(call, value, is_address, "an IP address such as 192.0.2.1 or 2001:db8::1");
}

void check_net_cidr(HearthCall *call, const HearthValue *value) {
  constrain(call, value, is_cidr, "a network such as 192.0.2.0/24 or 2001:db8::/32");
}

void check_ip_or_cidr(HearthCall *call, const HearthValue *value) {
  constrain(call, value, is_address_or_cidr,
            "an IP address or a network, such as 192.0.2.1 or 192.0.2.0/24");
}

void check_mac_addr(HearthCall *call, const HearthValue *value) {
  constrain(call, value, is_mac, "a MAC address such as 00:00:5e:00:53:01");
}

#define LABELS "labels of 1 to 63 lower-case letters, digits and inner hyphens"

void check_dns_name(HearthCall *call, const HearthValue *value) {
  if (hearth->truth(call, value))
    constrain(call, value, is_dns_name,
              "a DNS name (" LABELS "; 255 characters in all; no number before a final dot)");
}

void check_rel_dns_name(HearthCall *call, const HearthValue *value) {
  if (hearth->truth(call, value))
    constrain(call, value, is_relative_dns_name,
              "a DNS name without a final dot (" LABELS "; 252 characters in all)");
}

void check_dns_domain(HearthCall *call, const HearthValue *value) {
  if (hearth->truth(call, value))
    constrain(call, value, is_dns_domain,
              "a DNS name with a final dot (" LABELS
              "; 255 characters in all; the last label is not a number)");
}
