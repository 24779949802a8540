/* cidr_subnet and cidr_host. They give what OpenTofu's cidrsubnet and cidrhost give, but refuse the
 * numbers out of range that those let through. */
#include "plugins/std/std.h"

#include <arpa/inet.h>
#include <gmp.h>
#include <math.h>

#define SUBNET_ARGUMENTS "[PREFIX, NEWBITS, NETNUM]"
#define HOST_ARGUMENTS "[PREFIX, HOSTNUM]"

enum { IPV4_BITS = 32, IPV6_BITS = 128 };

typedef struct {
  struct in6_addr address; /* IPv4 takes its first bytes */
  unsigned bits;           /* in an address of its family */
  unsigned length;
} Prefix;

/* A whole number of any size, and the argument that it came from. */
typedef struct {
  const HearthValue *argument;
  mpz_t value;
} Number;

static void number_clear(Number *number) { mpz_clear(number->value); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Number, number_clear)

static void number_init(Number *number, const HearthValue *argument) {
  number->argument = argument;
  mpz_init(number->value);
}

/* OpenTofu reads 010 as ten, and inet_pton() refuses it. */
static char *without_leading_zeros(const char *text) {
  GString *clean = g_string_new(NULL);
  for (; *text; text++) {
    bool is_leading = !clean->len || !g_ascii_isxdigit(clean->str[clean->len - 1]);
    if (!(is_leading && *text == '0' && g_ascii_isxdigit(text[1])))
      g_string_append_c(clean, *text);
  }
  return g_string_free(clean, false);
}

static bool parse_prefix(const char *text, Prefix *prefix) {
  g_autofree char *address = without_leading_zeros(text);
  char *slash = strchr(address, '/');
  if (!slash)
    return false;
  *slash = '\0';
  bool is_ipv6 = strchr(address, ':');
  guint64 length = 0;
  prefix->bits = is_ipv6 ? IPV6_BITS : IPV4_BITS;
  bool ok = inet_pton(is_ipv6 ? AF_INET6 : AF_INET, address, &prefix->address) == 1 &&
            g_ascii_string_to_unsigned(slash + 1, 10, 0, prefix->bits, &length, NULL);
  prefix->length = length;
  return ok;
}

/* The readers give false for an unknown too, but do not fail the call for it. */

static bool read_list(HearthCall *call, const HearthValue *arguments, size_t count,
                      const char *complaint) {
  int32_t kind = host->kind(call, arguments);
  return kind != HEARTH_UNKNOWN &&
         ((kind == HEARTH_LIST && host->count(call, arguments) == count) ||
          reject(call, arguments, complaint));
}

static bool read_prefix(HearthCall *call, const HearthValue *argument, Prefix *prefix) {
  size_t length;
  const char *text = host->string(call, argument, &length);
  if (host->kind(call, argument) == HEARTH_UNKNOWN || !spend_on_text(call, length))
    return false;
  return (text && strlen(text) == length && parse_prefix(text, prefix)) ||
         reject(call, argument, "the prefix must be like 10.0.0.0/16 or fd00::/48, not %s");
}

/* The host would also take blanks and underscores, which OpenTofu does not. */
static const HearthValue *as_number(HearthCall *call, const HearthValue *argument) {
  size_t length;
  const char *text = host->string(call, argument, &length);
  if (!text)
    return argument;
  return spend_on_text(call, length) && strspn(text, G_CSET_DIGITS "+-.eE") == length
             ? host->parse_number(call, text, length)
             : NULL;
}

static bool read_number(HearthCall *call, Number *number) {
  const double largest_exact_float = 0x1p53;
  const HearthValue *value = as_number(call, number->argument);
  int32_t kind = host->kind(call, value);
  double real = host->number(call, value);
  if (kind == HEARTH_UNKNOWN)
    return false;
  if (kind != HEARTH_INTEGER && (kind != HEARTH_FLOAT || real != trunc(real)))
    return reject(call, number->argument, "a whole number is needed, not %s");
  if (fabs(real) > ldexp(1, IPV6_BITS))
    return reject(call, number->argument, "no address has room for the number %s");
  if (kind == HEARTH_INTEGER)
    return mpz_set_str(number->value, host->text(call, value, HEARTH_TEXT_PLAIN, NULL), 10) == 0;
  mpz_set_d(number->value, real);
  return fabs(real) < largest_exact_float ||
         reject(call, number->argument, "%s may have been rounded; write it with digits alone");
}

static bool fits(const mpz_t number, unsigned bits) {
  return mpz_sgn(number) == 0 || (mpz_sgn(number) > 0 && mpz_sizeinbase(number, 2) <= bits);
}

/* Fails the call with a format that takes a prefix's length, the highest number, and this one. */
static const HearthValue *reject_range(HearthCall *call, const char *format, unsigned length,
                                       unsigned bits, const Number *number) {
  char highest[sizeof "340282366920938463463374607431768211455"];
  g_auto(Number) limit;
  number_init(&limit, NULL);
  mpz_setbit(limit.value, bits);
  mpz_sub_ui(limit.value, limit.value, 1);
  gmp_snprintf(highest, sizeof highest, "%Zd", limit.value);
  host->blame(call, number->argument);
  return host->fail(call, format, length, highest,
                    host->text(call, number->argument, HEARTH_TEXT_BRIEF, NULL));
}

/* Makes the prefix longer by `number`, which fits in `bits`, and clears the rest. */
static void extend(Prefix *prefix, unsigned bits, const mpz_t number) {
  unsigned end = prefix->length + bits;
  for (unsigned i = prefix->length; i < prefix->bits; i++) {
    uint8_t *byte = &prefix->address.s6_addr[i / 8], mask = 0x80 >> i % 8;
    *byte = i < end && mpz_tstbit(number, end - 1 - i) ? *byte | mask : *byte & ~mask;
  }
  prefix->length = end;
}

static const HearthValue *make_address(HearthCall *call, const Prefix *prefix, bool has_length) {
  const struct in6_addr *address = &prefix->address;
  bool is_ipv6 = prefix->bits == IPV6_BITS;
  if (is_ipv6 && IN6_IS_ADDR_V4MAPPED(address))
    return host->fail(call, "the result is an IPv4-mapped address; write the prefix in IPv4");
  char plain[INET6_ADDRSTRLEN];
  inet_ntop(is_ipv6 ? AF_INET6 : AF_INET, address, plain, sizeof plain);
  g_autoptr(GString) text = g_string_new(plain);
  if (is_ipv6 && strchr(plain, '.')) /* inet_ntop() writes ::1:2 as ::0.1.0.2 */
    g_string_printf(text, "::%x:%x", ntohs(address->s6_addr16[6]), ntohs(address->s6_addr16[7]));
  if (has_length)
    g_string_append_printf(text, "/%u", prefix->length);
  return host->make_string(call, text->str, text->len);
}

static const HearthValue *cidr_subnet(HearthCall *call, const HearthValue *arguments) {
  if (!read_list(call, arguments, 3, "it takes " SUBNET_ARGUMENTS ", not %s"))
    return NULL;
  Prefix prefix = {0};
  g_auto(Number) new_bits, subnet;
  number_init(&new_bits, host->item(call, arguments, 1));
  number_init(&subnet, host->item(call, arguments, 2));
  bool ok = read_prefix(call, host->item(call, arguments, 0), &prefix);
  ok &= read_number(call, &new_bits);
  ok &= read_number(call, &subnet);
  if (!ok)
    return NULL;
  unsigned room = prefix.bits - prefix.length;
  if (mpz_sgn(new_bits.value) < 0 || mpz_cmp_ui(new_bits.value, room) > 0) {
    host->blame(call, new_bits.argument);
    return host->fail(call, "a /%u has room for 0 to %u new bits, not %s", prefix.length, room,
                      host->text(call, new_bits.argument, HEARTH_TEXT_BRIEF, NULL));
  }
  unsigned bits = mpz_get_ui(new_bits.value);
  if (!fits(subnet.value, bits))
    return reject_range(call, "its /%u subnets are numbered from 0 to %s, so there is no %s",
                        prefix.length + bits, bits, &subnet);
  extend(&prefix, bits, subnet.value);
  return make_address(call, &prefix, true);
}

static const HearthValue *cidr_host(HearthCall *call, const HearthValue *arguments) {
  if (!read_list(call, arguments, 2, "it takes " HOST_ARGUMENTS ", not %s"))
    return NULL;
  Prefix prefix = {0};
  g_auto(Number) number;
  number_init(&number, host->item(call, arguments, 1));
  bool ok = read_prefix(call, host->item(call, arguments, 0), &prefix);
  ok &= read_number(call, &number);
  if (!ok)
    return NULL;
  unsigned bits = prefix.bits - prefix.length;
  if (mpz_sgn(number.value) < 0) {
    g_auto(Number) size;
    number_init(&size, NULL);
    mpz_setbit(size.value, bits);
    mpz_add(number.value, number.value, size.value);
  }
  if (!fits(number.value, bits))
    return reject_range(call,
                        "the hosts of a /%u are numbered from 0 to %s, or back from -1, so there "
                        "is no %s",
                        prefix.length, bits, &number);
  extend(&prefix, bits, number.value);
  return make_address(call, &prefix, false);
}

static void check_subnet(HearthCall *call, const HearthValue *arguments) {
  cidr_subnet(call, arguments);
}

static void check_host(HearthCall *call, const HearthValue *arguments) {
  cidr_host(call, arguments);
}

const HearthFunction cidr_subnet_function = {
    .size = sizeof(HearthFunction),
    .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_PURE,
    .name = "cidr_subnet",
    .summary = "Subnet number NETNUM of those that are NEWBITS longer than an IP prefix",
    .signature = SUBNET_ARGUMENTS " -> string",
    .example = "{cidr_subnet: [10.0.0.0/16, 8, 2]}  # 10.0.2.0/24",
    .evaluate = cidr_subnet,
    .check = check_subnet,
};

const HearthFunction cidr_host_function = {
    .size = sizeof(HearthFunction),
    .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_PURE,
    .name = "cidr_host",
    .summary = "Address number HOSTNUM of an IP prefix; -1 is the last",
    .signature = HOST_ARGUMENTS " -> string",
    .example = "{cidr_host: [10.0.2.0/24, -2]}  # 10.0.2.254",
    .evaluate = cidr_host,
    .check = check_host,
};
