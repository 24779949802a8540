/* OS::Nova::KeyPair. */
#include "plugins/openstack/types/types.h"

/* A name is an id, so a new key of the same name takes the old one's place. */
static Value *prepare_key(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  if (says(job, body, "name", replaced_id(job)))
    api_delete(job, &keypairs, replaced_id(job));
  return body;
}

static void keep_private_key(Job *job, Value *answer) {
  if (is_true_at(job, job->wanted, "save_private_key"))
    job->state = with(job, job->state, "private_key",
                      host->mark(job->call, get(job, answer, "private_key"), true));
}

/* Nova tells a private key only once, in an answer that may never have come. */
static bool lacks_private_key(Job *job) {
  return is_true_at(job, job->wanted, "save_private_key") &&
         !given(job, job->wanted, "public_key") && !has(job, job->state, "private_key");
}

static bool key_needs_replacing(Job *job, G_GNUC_UNUSED Value *key) {
  return lacks_private_key(job) && !has(job, job->state, "imported");
}

/* A revived key takes its name back. */
static void converge_key(Job *job, Value *key) {
  Value *own = get(job, field_of(job, HEARTH_FIELD_ATTRIBUTES), "public_key");
  if (!own && lacks_private_key(job))
    fail(job, "the answer with its private key was lost");
  if (!own || is_same(job, own, get(job, key, "public_key")) || is_done(job, "restore"))
    return;
  Value *body = with(job, encode(job, job->kind->fields, job->wanted), "public_key", own);
  api_delete(job, &keypairs, text_at(job, key, "name"));
  api_send(job, &keypairs,
           (Request){"POST", .body = map_of(job, keypairs.one, body, NULL), .once_key = "restore"});
  job_repeat(job);
}

static Value *enrich_key(Job *job, Value *key) {
  Value *saved = given(job, unmarked(job, field_of(job, HEARTH_FIELD_FROM_HEAT)), "private_key");
  if (saved)
    job->state = with(job, job->state, "private_key", host->mark(job->call, saved, true));
  Value *private_key = get(job, job->state, "private_key");
  if (is_import(job))
    job->state = with(job, job->state, "imported", json(job, "true"));
  return with(job, key, "private_key", private_key ? private_key : string(job, ""));
}

const Kind key_pair_kind = {
    .name = "OS::Nova::KeyPair",
    .summary = "A key for logging in to servers, given or made by Nova",
    .collection = &keypairs,
    .fields = FIELDS({"name", TEXT, REQUIRED, .constraint = "length: {min: 1, max: 255}"},
                     {"public_key", TEXT}, {"type", TEXT, .constraint = ONE_OF("ssh, x509")},
                     {"save_private_key", BOOLEAN, LOCAL, .fallback = "false"},
                     {"user", TEXT, .refused = "a key belongs to the user who logs in"}),
    .attributes = ATTRIBUTES({"public_key", STABLE}, {"private_key", STABLE | HIDDEN}),
    .prepare = prepare_key,
    .created = keep_private_key,
    .converge = converge_key,
    .enrich = enrich_key,
    .needs_replacing = key_needs_replacing,
};
