/* Types as a remote service has them: a family, a provider, whole plans and a binding. The service
 * is $SERVICE, and $SERVICE_VERDICT is what its plans say of an unchanged object. If
 * $SERVICE_HOSTS is set, objects are found only at the hosts that it lists. */
#include <glib.h>
#include <hearth/plugin.h>
#include <string.h>

#define FAMILY "Service::Any::"

static const HearthHost *host;

static const HearthValue *text(HearthCall *call, const char *string) {
  return host->make_string(call, string, strlen(string));
}

static const HearthValue *property(HearthCall *call, const char *name) {
  return host->get(call, host->field(call, HEARTH_FIELD_PROPERTIES), name);
}

static void set_attribute(HearthCall *call, const HearthValue *seen, const HearthValue *serial) {
  const HearthValue *pairs[] = {text(call, "seen"), seen, text(call, "serial"), serial};
  host->set(call, HEARTH_FIELD_ATTRIBUTES, host->make_map(call, pairs, 2));
}

/* The provider is read without its marks, and only what came from a secret label gets one. */
static const HearthValue *describe(HearthCall *call) {
  const HearthValue *provider = host->mark(call, property(call, "provider"), 0);
  const HearthValue *label = property(call, "label");
  g_autofree char *seen = g_strdup_printf(
      "%s at %s of %s", host->text(call, host->mark(call, label, 0), HEARTH_TEXT_PLAIN, NULL),
      provider ? host->string(call, host->get(call, provider, "host"), NULL) : "nowhere",
      host->string(call, host->binding(call), NULL));
  return host->mark(call, text(call, seen), host->is_secret(call, label));
}

static void plan(HearthCall *call) {
  const char *verdict = g_getenv("SERVICE_VERDICT");
  if (host->truth(call, host->field(call, HEARTH_FIELD_PREMATURE)))
    host->warn(call, "too early");
  set_attribute(call, describe(call), host->make_unknown(call));
  if (!g_strcmp0(verdict, "refuse"))
    host->fail(call, "the service refuses");
  else if (verdict)
    host->decide(call, "age",
                 strcmp(verdict, "update") ? HEARTH_CHANGE_REPLACE : HEARTH_CHANGE_UPDATE);
}

static void apply(HearthCall *call) {
  const HearthValue *stack = host->field(call, HEARTH_FIELD_STACK_NAME);
  set_attribute(call, describe(call), stack ? stack : text(call, "read again"));
}

static const HearthValue *host_of(HearthCall *call) {
  return host->get(call, host->mark(call, property(call, "provider"), 0), "host");
}

static void read_object(HearthCall *call) {
  const char *hosts = g_getenv("SERVICE_HOSTS");
  if (hosts && !strstr(hosts, host->string(call, host_of(call), NULL)))
    host->missing(call);
  else
    apply(call);
}

static void identify(HearthCall *call) {
  if (g_getenv("SERVICE_HOSTS"))
    host->set(call, HEARTH_FIELD_LOCATION, host_of(call));
}

static void destroy(HearthCall *call) {
  host->warn(call, "deleted %s", host->string(call, describe(call), NULL));
}

static void respell(HearthCall *call) {
  const HearthValue *pair[] = {text(call, "label"), property(call, "old_label")};
  if (g_getenv("SERVICE_VERDICT") &&
      !host->truth(call, host->field(call, HEARTH_FIELD_PLAN_FOLLOWS)))
    host->warn(call, "no plan follows");
  if (pair[1])
    host->set(call, HEARTH_FIELD_PROPERTIES, host->make_map(call, pair, 1));
}

static void configure(HearthCall *call) {
  host->set(call, HEARTH_FIELD_REFERENCE, host->field(call, HEARTH_FIELD_PROPERTIES));
}

static const HearthType provider = {
    .size = sizeof provider,
    .nature = HEARTH_PURE,
    .flags = HEARTH_TYPE_PROVIDER,
    .name = "Service::Provider",
    .schema = "properties: {host: {type: string, update: in_place}, password: {secret: true}}",
    .create = configure,
};

static const HearthType *find_type(HearthCall *call, const char *name) {
  static const char *const earlier[] = {FAMILY "first", NULL};
  static HearthType members[4];
  static size_t count;
  for (size_t i = 0; i < count; i++)
    if (!strcmp(members[i].name, name))
      return &members[i];
  if (!g_str_has_prefix(name, FAMILY) || count == G_N_ELEMENTS(members))
    return NULL;
  if (!strcmp(name, FAMILY "missing")) {
    host->fail(call, "the service has no %s", name);
    return NULL;
  }
  members[count] = (HearthType){
      .size = sizeof *members,
      .flags = HEARTH_TYPE_WHOLE_PLAN,
      .name = g_intern_string(name),
      .schema = "properties:\n"
                "  label: {type: string, as_written: true, update: in_place}\n"
                "  old_label: {type: string}\n"
                "  provider: {update: in_place}\n"
                "attributes: {seen: {}, serial: {volatile: true}}",
      .check = respell,
      .plan = plan,
      .create = apply,
      .update = apply,
      .read = read_object,
      .identify = identify,
      .destroy = destroy,
      .after = strcmp(name, FAMILY "second") ? NULL : earlier,
      .provider = provider.name,
  };
  return &members[count++];
}

static const HearthValue *bind(HearthCall *call, const HearthValue *remembered) {
  const HearthValue *chosen = g_getenv("SERVICE") ? text(call, g_getenv("SERVICE")) : remembered;
  if (!chosen)
    return host->fail(call, "there is no service");
  if (remembered && !host->equal(call, chosen, remembered))
    return host->fail(call, "it lives on %s", host->string(call, remembered, NULL));
  return chosen;
}

static void check_is_service(HearthCall *call, const HearthValue *value) {
  if (!host->equal(call, value, host->binding(call)))
    host->fail(call, "the service does not know it");
}

static const HearthConstraint known = {.size = sizeof known,
                                       .flags = HEARTH_CONSTRAINT_ONLINE,
                                       .name = "service.known",
                                       .check = check_is_service};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  static const HearthType *const types[] = {&provider, NULL};
  static const HearthConstraint *const constraints[] = {&known, NULL};
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .name = "service",
                                      .types = types,
                                      .constraints = constraints,
                                      .find_type = find_type,
                                      .bind = bind};
  host = given;
  return &plugin;
}
