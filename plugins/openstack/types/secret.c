/* OS::Barbican::Secret and Order, and the containers of secrets. Barbican updates none of them. */
#include "plugins/openstack/types/types.h"

#define BINARY "application/octet-stream"
/* Barbican checks that the expiration is to come; checking it here would refuse every later run. */
#define KEY_FIELDS                                                                                 \
  {"name", TEXT}, {"algorithm", TEXT}, {"mode", TEXT},                                             \
      {"bit_length", INTEGER, .constraint = RANGE("min: 0")}, {                                    \
    "expiration", TEXT, UNREAD, .constraint = VALID("iso_8601")                                    \
  }

static Value *payload_of(Job *job, Value *secret) {
  return host->mark(job->call, secret_payload(job, secret), true);
}

static void check_secret(Job *job) {
  if (given(job, job->wanted, "payload_content_type"))
    needs(job, job->wanted, "payload", "payload_content_type");
  if (says(job, job->wanted, "payload_content_type", BINARY))
    needs(job, job->wanted, "payload_content_encoding", "the type " BINARY);
  else
    excludes(job, job->wanted, "payload_content_encoding", "a payload that is not " BINARY);
}

static Value *prepare_secret(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  bool lacks_type = has(job, body, "payload") && !has(job, body, "payload_content_type");
  return lacks_type ? with(job, body, "payload_content_type", string(job, "text/plain")) : body;
}

static Value *enrich_secret(Job *job, Value *secret) {
  return with(job, secret, "decrypted_payload", payload_of(job, secret));
}

const Kind secret_kind = {
    .name = "OS::Barbican::Secret",
    .summary = "A password, key or certificate in the key manager",
    .collection = &secrets,
    .fields = FIELDS(
        KEY_FIELDS, {"payload", TEXT, UNREAD | SECRET},
        {"secret_type", TEXT, .fallback = "opaque",
         .constraint = ONE_OF("symmetric, public, private, certificate, passphrase, opaque")},
        {"payload_content_type", TEXT, UNREAD, .constraint = ONE_OF("text/plain, " BINARY)},
        {"payload_content_encoding", TEXT, UNREAD, .constraint = ONE_OF("base64")}),
    .attributes = ATTRIBUTES({"status"}, {"decrypted_payload", HIDDEN}),
    .check = check_secret,
    .prepare = prepare_secret,
    .enrich = enrich_secret,
};

static void check_order(Job *job) {
  if (says(job, job->wanted, "type", "certificate"))
    reject(job, get(job, job->wanted, "type"), "Barbican no longer takes orders for certificates");
  needs(job, job->wanted, "algorithm", "an order");
  needs(job, job->wanted, "bit_length", "an order");
  if (says(job, job->wanted, "type", "key"))
    excludes(job, job->wanted, "pass_phrase", "an order for a key");
}

static Value *prepare_order(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  return map_of(job, "type", get(job, body, "type"), "meta", with(job, body, "type", NULL), NULL);
}

static Value *name_of_order(Job *job, Value *body) {
  return map_of(job, "meta", map_of(job, "name", get(job, get(job, body, "meta"), "name"), NULL),
                NULL);
}

static Value *enrich_order(Job *job, Value *order) {
  Value *container = api_get(job, &secret_containers, text_at(job, order, "container_ref"));
  Value *held = get(job, container, "secret_refs");
  for (const char *const *name = NAMES("public_key", "private_key"); *name; name++) {
    Value *secret =
        api_get(job, &secrets, text_at(job, find_by(job, held, "name", *name), "secret_ref"));
    order = with(job, order, *name, payload_of(job, secret));
  }
  return merged(job, with(job, get(job, order, "meta"), "passphrase", NULL), order);
}

#define CERTIFICATE_FIELD(name)                                                                    \
  { name, TEXT, .refused = "Barbican no longer takes orders for certificates" }

const Kind order_kind = {
    .name = "OS::Barbican::Order",
    .summary = "Has the key manager make a key or a key pair",
    .collection = &orders,
    .fields = FIELDS(KEY_FIELDS,
                     {"type", TEXT, REQUIRED, .constraint = ONE_OF("key, asymmetric, certificate")},
                     {"payload_content_type", TEXT},
                     {"pass_phrase", TEXT, UNREAD | SECRET, .sent_as = "passphrase"},
                     CERTIFICATE_FIELD("request_type"), CERTIFICATE_FIELD("subject_dn"),
                     CERTIFICATE_FIELD("source_container_ref"), CERTIFICATE_FIELD("ca_id"),
                     CERTIFICATE_FIELD("profile"), CERTIFICATE_FIELD("request_data")),
    .attributes = ATTRIBUTES({"status"}, {"order_ref", STABLE}, {"secret_ref", STABLE},
                             {"container_ref", STABLE}, {"public_key", STABLE},
                             {"private_key", STABLE | HIDDEN}, {"certificate", STABLE},
                             {"intermediates", STABLE}),
    .check = check_order,
    .prepare = prepare_order,
    .sought = name_of_order,
    .enrich = enrich_order,
};

/* A typed container has a property for each of its secrets, which is sent under that name. */
static Value *prepare_container(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  if (job->kind == &generic_container_kind)
    return with(job, body, "type", string(job, "generic"));
  Value *refs = with(job, body, "name", NULL), *list = appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, refs); i++)
    list = appended(job, list,
                    map_of(job, "name", string(job, key_at(job, refs, i)), "secret_ref",
                           item(job, refs, i), NULL));
  return map_of(job, "name", get(job, body, "name"), "type",
                string(job, job->kind == &rsa_container_kind ? "rsa" : "certificate"),
                "secret_refs", list, NULL);
}

static Value *enrich_container(Job *job, Value *container) {
  Value *list = get(job, container, "secret_refs"), *refs = map_of(job, NULL);
  for (size_t i = 0; i < count(job, list); i++)
    refs = with(job, refs, text_at(job, item(job, list, i), "name"),
                get(job, item(job, list, i), "secret_ref"));
  return with(job, merged(job, refs, container), "refs_by_name", refs);
}

#define CONTAINER                                                                                  \
  .collection = &secret_containers,                                                                \
  .attributes = ATTRIBUTES({"status"}, {"container_ref", STABLE},                                  \
                           {"secret_refs", STABLE, "refs_by_name"}, {"consumers"}),                \
  .prepare = prepare_container, .enrich = enrich_container
#define REF_FIELD(name)                                                                            \
  { name "_ref", TEXT, .sent_as = (name), .names = &secrets }

const Kind generic_container_kind = {
    .name = "OS::Barbican::GenericContainer",
    .summary = "A set of named secrets",
    .fields = FIELDS(
        {"name", TEXT},
        {"secrets", LIST, .sent_as = "secret_refs",
         .fields = FIELDS({"name", TEXT, REQUIRED},
                          {"ref", TEXT, REQUIRED, .sent_as = "secret_ref", .names = &secrets})}),
    CONTAINER,
};

const Kind certificate_container_kind = {
    .name = "OS::Barbican::CertificateContainer",
    .summary = "A certificate with its private key",
    .fields = FIELDS({"name", TEXT}, REF_FIELD("certificate"), REF_FIELD("private_key"),
                     REF_FIELD("private_key_passphrase"), REF_FIELD("intermediates")),
    CONTAINER,
};

const Kind rsa_container_kind = {
    .name = "OS::Barbican::RSAContainer",
    .summary = "An RSA key pair",
    .fields = FIELDS({"name", TEXT}, REF_FIELD("public_key"), REF_FIELD("private_key"),
                     REF_FIELD("private_key_passphrase")),
    CONTAINER,
};
