#include "plugins/terraform/provider.h"

#include "plugins/terraform/diagnostic.h"
#include "plugins/terraform/process.h"

/* Field numbers. */
enum {
  SCHEMAS_SETTINGS = 1,
  SCHEMAS_RESOURCES = 2,
  SCHEMAS_DATA_SOURCES = 3,
  SCHEMAS_DIAGNOSTICS = 4,
  SCHEMAS_CAPABILITIES = 6,
  SCHEMAS_FUNCTIONS = 7,
};
enum { CAPABILITY_PLAN_DESTROY = 1, CAPABILITY_SCHEMA_OPTIONAL = 2 };
enum { IDENTITY_SCHEMAS = 1 };
enum { ENTRY_NAME = 1, ENTRY_SCHEMA = 2 };
enum { SCHEMA_VERSION = 1, SCHEMA_BLOCK = 2 };
/* A cache file is a message of our own. */
enum { CACHED_KEY = 1, CACHED_PROTOCOL = 2, CACHED_SCHEMAS = 3, CACHED_IDENTITIES = 4 };

static void provider_free(Provider *provider) {
  g_free(provider->name);
  g_free(provider->program);
  g_free(provider->fingerprint);
  g_free(provider->cache_key);
  g_bytes_unref(provider->schemas);
  g_bytes_unref(provider->identities);
  g_clear_pointer(&provider->settings, shape_free);
  g_free(provider);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Provider, provider_free)

static bool read_cache(Provider *provider, const char *path) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
  if (!file)
    return false;
  g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
  bool malformed = false;
  Proto cached = proto_open(bytes, &malformed);
  g_autofree char *key = proto_dup_string(cached, CACHED_KEY);
  Proto schemas = proto_get(cached, CACHED_SCHEMAS);
  Proto identities = proto_get(cached, CACHED_IDENTITIES);
  provider->protocol = (int)proto_int(cached, CACHED_PROTOCOL);
  if (malformed || !schemas.size || !g_str_equal(key, provider->cache_key))
    return false;
  provider->schemas = g_bytes_new_from_bytes(bytes, schemas.data - cached.data, schemas.size);
  provider->identities = g_bytes_new(identities.data, identities.size);
  return true;
}

/* Where there can be no cache, the provider is asked every time. */
static void write_cache(const Provider *provider, const char *path) {
  g_autoptr(GByteArray) cached = g_byte_array_new();
  proto_put_string(cached, CACHED_KEY, provider->cache_key);
  proto_put_int(cached, CACHED_PROTOCOL, provider->protocol);
  proto_put_bytes(cached, CACHED_IDENTITIES, g_bytes_get_data(provider->identities, NULL),
                  g_bytes_get_size(provider->identities));
  proto_put_bytes(cached, CACHED_SCHEMAS, g_bytes_get_data(provider->schemas, NULL),
                  g_bytes_get_size(provider->schemas));
  g_file_set_contents(path, (const char *)cached->data, cached->len, NULL);
}

static bool check_answer(const Provider *provider, GError **error) {
  bool malformed = false;
  Proto schemas = proto_open(provider->schemas, &malformed);
  for (Proto diagnostic; proto_next(&schemas, SCHEMAS_DIAGNOSTICS, &diagnostic);)
    if (diagnostic_is_error(diagnostic)) {
      g_autofree char *text = diagnostic_text(diagnostic);
      return refuse(error, "the provider %s gave no schemas: %s", provider->name, text);
    }
  return !malformed || refuse(error, "the provider %s gave malformed schemas", provider->name);
}

/* A provider that lacks this call, or fails in it, has no identities, and works without them. */
static bool ask_identities(HearthCall *call, Client *client, Provider *provider, GError **error) {
  g_autoptr(GError) cause = NULL;
  GBytes *answer = client_call(client, call, RPC_GET_IDENTITY_SCHEMAS, NULL, &cause);
  provider->identities = answer ? answer : g_bytes_new(NULL, 0);
  return answer || (client_is_usable(client) && !host->cancelled(call)) ||
         refuse(error, "%s", cause->message);
}

static Client *ask_program(HearthCall *call, Provider *provider, GError **error) {
  g_autofree char *here = g_get_current_dir();
  g_autoptr(Client) client = client_open(provider->name, provider->program, here, error);
  if (!client)
    return NULL;
  provider->protocol = client_protocol(client);
  provider->schemas = client_call(client, call, RPC_GET_SCHEMA, NULL, error);
  bool ok = provider->schemas && check_answer(provider, error) &&
            ask_identities(call, client, provider, error);
  return ok ? g_steal_pointer(&client) : NULL;
}

static bool read_schema(Type *type, Proto schema, GError **error) {
  type->shape = shape_from_block(proto_get(schema, SCHEMA_BLOCK), type->provider->protocol);
  type->version = proto_int(schema, SCHEMA_VERSION);
  if (type->shape && !*schema.malformed)
    return true;
  g_clear_pointer(&type->shape, shape_free);
  return refuse(error, "the schema that %s gives for %s cannot be read", type->provider->program,
                type->name);
}

Provider *provider_load(HearthCall *call, const Program *program, GError **error) {
  g_autoptr(Provider) provider = g_new0(Provider, 1);
  provider->name = g_strdup(program->provider);
  provider->program = g_strdup(program->path);
  provider->fingerprint = g_strdup(program->fingerprint);
  g_autofree char *environment = process_environment_key();
  provider->cache_key = g_strconcat(provider->fingerprint, "\n", environment, NULL);
  g_autofree char *path = cache_path("schemas", provider->program);
  g_autoptr(Client) spare = NULL;
  if (!read_cache(provider, path)) {
    if (!(spare = ask_program(call, provider, error)))
      return NULL;
    write_cache(provider, path);
  }

  bool malformed = false;
  Proto schemas = proto_open(provider->schemas, &malformed);
  Proto capabilities = proto_get(schemas, SCHEMAS_CAPABILITIES);
  Type settings = {.provider = provider, .name = "its settings"};
  if (!read_schema(&settings, proto_get(schemas, SCHEMAS_SETTINGS), error))
    return NULL;
  provider->settings = settings.shape;
  provider->plans_destroy = proto_int(capabilities, CAPABILITY_PLAN_DESTROY);
  provider->pool = pool_new(&(Program){provider->name, provider->program, provider->fingerprint,
                                       !proto_int(capabilities, CAPABILITY_SCHEMA_OPTIONAL)},
                            g_steal_pointer(&spare));
  return g_steal_pointer(&provider);
}

/* The letters that two names share at their starts and at their ends. */
static size_t resemblance(const char *a, const char *b) {
  size_t length_a = strlen(a), length_b = strlen(b), start = 0, end = 0;
  while (a[start] && a[start] == b[start])
    start++;
  while (start + end < MIN(length_a, length_b) && a[length_a - end - 1] == b[length_b - end - 1])
    end++;
  return start + end;
}

/* Gives the name of the entry that is most like `wanted`, or NULL if there are none. */
static char *find_nearest(Proto schemas, unsigned field, const char *wanted, Proto *schema,
                          size_t *distance) {
  char *nearest = NULL;
  for (Proto entry; proto_next(&schemas, field, &entry);) {
    g_autofree char *name = proto_dup_string(entry, ENTRY_NAME);
    size_t differing = MAX(strlen(name), strlen(wanted)) - resemblance(name, wanted);
    if (nearest && differing >= *distance)
      continue;
    g_free(nearest);
    nearest = g_steal_pointer(&name);
    *distance = differing;
    *schema = proto_get(entry, ENTRY_SCHEMA);
  }
  return nearest;
}

static bool refuse_name(const Type *type, Proto schemas, const char *guess, GError **error) {
  bool is_resource = type->role == ROLE_RESOURCE;
  Proto schema;
  size_t distance = 0;
  g_autofree char *other =
      find_nearest(schemas, is_resource ? SCHEMAS_DATA_SOURCES : SCHEMAS_RESOURCES, type->name,
                   &schema, &distance);
  bool is_other = other && !distance;
  g_autofree char *advice =
      is_other || guess
          ? g_strdup_printf("; did you mean \"TF::%s%s\"?", is_other == is_resource ? "Data::" : "",
                            is_other ? other : guess)
          : g_strdup("");
  return refuse(error, "the provider %s has no %s %s%s", type->provider->name,
                is_resource ? "resource" : "data source", type->name, advice);
}

static void describe_identity(Type *type) {
  bool malformed = false;
  Proto identities = proto_open(type->provider->identities, &malformed);
  Proto schema;
  size_t distance = 0;
  g_autofree char *nearest =
      find_nearest(identities, IDENTITY_SCHEMAS, type->name, &schema, &distance);
  type->has_identity = nearest && !distance;
  type->identity_version = type->has_identity ? proto_int(schema, SCHEMA_VERSION) : 0;
}

bool provider_describe(Type *type, GError **error) {
  const size_t longest_typo = 3; /* letters */
  if (type->role == ROLE_SETTINGS) {
    type->shape = type->provider->settings;
    return true;
  }
  bool malformed = false;
  Proto schemas = proto_open(type->provider->schemas, &malformed);
  Proto schema;
  size_t distance = 0;
  g_autofree char *nearest =
      find_nearest(schemas, type->role == ROLE_RESOURCE ? SCHEMAS_RESOURCES : SCHEMAS_DATA_SOURCES,
                   type->name, &schema, &distance);
  if (!nearest || distance)
    return refuse_name(type, schemas, distance <= longest_typo ? nearest : NULL, error);
  if (!read_schema(type, schema, error))
    return false;
  type->digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, schema.data, schema.size);
  if (type->role == ROLE_RESOURCE)
    describe_identity(type);
  return true;
}

/* A provider has few functions, so all are named. */
static void *refuse_function(const Provider *provider, Proto schemas, const char *name,
                             GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
  for (Proto entry; proto_next(&schemas, SCHEMAS_FUNCTIONS, &entry);)
    g_ptr_array_add(names, proto_dup_string(entry, ENTRY_NAME));
  if (!names->len)
    return refuse(error, "the provider %s has no functions in this release", provider->name);
  g_ptr_array_sort(names, compare_strings);
  g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
  return refuse(error, "the provider %s has no function %s; it has %s", provider->name, name, list);
}

Signature *provider_signature(const Provider *provider, const char *name, GError **error) {
  bool malformed = false;
  Proto schemas = proto_open(provider->schemas, &malformed);
  Proto function;
  size_t distance = 0;
  g_autofree char *nearest = find_nearest(schemas, SCHEMAS_FUNCTIONS, name, &function, &distance);
  if (!nearest || distance)
    return refuse_function(provider, schemas, name, error);
  Signature *signature = signature_read(function);
  return signature ? signature
                   : refuse(error, "the signature that %s gives for %s cannot be read",
                            provider->program, name);
}
