/* A sound plugin, until the variable FAULT names something to get wrong. */
#include <hearth/plugin.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const HearthValue *echo(HearthCall *call, const HearthValue *arguments) {
  (void)call;
  return arguments;
}

static void accept_all(HearthCall *call, const HearthValue *value) { (void)call, (void)value; }

/* As a later header would have it. */
#define GROWN(Descriptor)                                                                          \
  struct {                                                                                         \
    Descriptor known;                                                                              \
    uint64_t later;                                                                                \
  }

static GROWN(HearthFunction) function = {
    .known = {.size = sizeof(HearthFunction), .name = "echo", .evaluate = echo}};
static GROWN(HearthType) type = {
    .known = {.size = sizeof(HearthType), .nature = HEARTH_PURE, .name = "Faulty::Thing"}};
static GROWN(HearthConstraint) constraint = {
    .known = {.size = sizeof(HearthConstraint), .name = "faulty.any", .check = accept_all}};
static GROWN(HearthPolicy) policy = {
    .known = {.size = sizeof(HearthPolicy), .name = "lenient", .resource = accept_all}};

static const HearthFunction *const functions[] = {&function.known, NULL};
static const HearthType *types[] = {&type.known, NULL, NULL};
static const HearthConstraint *constraints[] = {&constraint.known, NULL, NULL};
static const HearthPolicy *const policies[] = {&policy.known, NULL};

static GROWN(HearthPlugin) plugin = {.known = {.size = sizeof(HearthPlugin),
                                               .abi_major = HEARTH_ABI_MAJOR,
                                               .name = "faulty",
                                               .functions = functions,
                                               .types = types,
                                               .constraints = constraints,
                                               .policies = policies}};

static bool is_fault(const char *name) {
  const char *fault = getenv("FAULT");
  return fault && !strcmp(fault, name);
}

#define ON(name, change) (void)(is_fault(name) && ((change), true))

/* What any descriptor can get wrong. */
#define SPOIL(descriptor)                                                                          \
  ON("short " #descriptor, (descriptor).known.size = 8);                                           \
  ON("long " #descriptor, (descriptor).known.size = sizeof(descriptor));                           \
  ON("newer " #descriptor, (descriptor).later = (descriptor).known.size = sizeof(descriptor));     \
  ON("nameless " #descriptor, (descriptor).known.name = NULL)

const HearthPlugin *hearth_plugin_init(const HearthHost *host) {
  (void)host;
  SPOIL(plugin);
  SPOIL(function);
  SPOIL(type);
  SPOIL(constraint);
  SPOIL(policy);
  ON("reserved plugin", plugin.known.reserved = 1);
  ON("reserved function", function.known.reserved = 1);
  ON("reserved type", type.known.reserved = 1);
  ON("reserved constraint", constraint.known.flags = 1U << 31);
  ON("reserved policy", policy.known.reserved = 1);
  ON("older plugin", plugin.known.size = offsetof(HearthPlugin, types));
  ON("newer ABI", plugin.known.abi_major++);
  ON("no ABI", plugin.known.abi_major = 0);
  ON("threading", plugin.known.threading = 99);
  ON("function flag", function.known.flags = 1U << 31);
  ON("function format", function.known.formats = 1U << 31);
  ON("type flag", type.known.flags = 1U << 31);
  ON("type nature", type.known.nature = 99);
  ON("other name", plugin.known.name = "other");
  ON("plain type name", type.known.name = "thing.yaml");
  ON("no evaluate", function.known.evaluate = NULL);
  ON("no check", constraint.known.check = NULL);
  ON("group type", type.known.name = "OS::Heat::ResourceGroup");
  ON("type twice", types[1] = types[0]);
  ON("constraint twice", constraints[1] = constraints[0]);
  type.known.schema = getenv("SCHEMA");
  return is_fault("declines") ? NULL : &plugin.known;
}
