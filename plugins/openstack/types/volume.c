/* OS::Cinder::Volume. */
#include "plugins/openstack/types/types.h"

static void check_volume(Job *job) {
  at_least_one(job, job->wanted, NAMES("size", "snapshot_id", "source_volid", "backup_id"));
  at_most_one(job, job->wanted, NAMES("image", "snapshot_id", "source_volid", "backup_id"));
}

/* Cinder changes the mode only of a volume that is not attached. */
static void plan_mode(Job *job) {
  Value *wanted = get(job, job->wanted, "read_only");
  if (kind_of(job, wanted) != HEARTH_UNKNOWN &&
      is_true_at(job, job->wanted, "read_only") == is_true_at(job, job->old, "read_only"))
    return;
  Value *volume = api_get(job, &volumes, physical_id(job));
  size_t attachments = count(job, get(job, volume, "attachments"));
  if (attachments > 1)
    fail(job, "read_only cannot change while several servers have the volume");
  if (attachments)
    host->decide(job->call, "read_only", HEARTH_CHANGE_DESTRUCTIVE);
}

static void plan_volume(Job *job) {
  int64_t before = integer_at(job, job->old, "size"), after = integer_at(job, job->wanted, "size");
  bool is_restored = has_changed(job, "backup_id") && given(job, job->wanted, "backup_id");
  if (has_changed(job, "backup_id") && !is_restored)
    host->decide(job->call, "backup_id", HEARTH_CHANGE_STORE);
  if (after && after < before && !is_restored && !has_changed(job, "image") &&
      !has_changed(job, "snapshot_id") && !has_changed(job, "source_volid"))
    fail(job, "a volume cannot shrink, here from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT " GB",
         before, after);
  if (has_changed(job, "read_only"))
    plan_mode(job);
}

static Value *prepare_volume(Job *job, Value *body, const char **microversion) {
  if (has(job, body, "backup_id"))
    *microversion = "volume 3.47";
  return body;
}

/* Cinder keeps the volume's mode among the user's metadata. */
static Value *enrich_volume(Job *job, Value *volume) {
  Value *all = get(job, volume, "metadata");
  Value *type = given(job, job->wanted, "volume_type") ? given(job, volume, "volume_type") : NULL;
  return merged(job,
                with(job, volume, "description",
                     is_marked(job, volume) ? NULL : get(job, volume, "description")),
                map_of(job, "metadata_text", string(job, json_text(job, all)), "read_only",
                       host->make_boolean(job->call, says(job, all, "readonly", "True")),
                       "volume_type_id", type ? resolve(job, &volume_types, type, false) : NULL,
                       "own_description", string(job, text_at(job, volume, "description")), NULL));
}

/* Cinder answers at once. If the work fails later, the volume may simply be as it was. */
static void change(Job *job, Value *volume, const char *action, Value *arguments) {
  if (act(job, volume, action, arguments, "volume 3.42")) /* from which on it may be in use */
    fail(job, "Cinder accepted %s, but has not carried it out", action);
}

/* Where it was attached is stored first, so that even the next run can put it back. */
static void converge_mode(Job *job, Value *volume) {
  const Link *link = volume_attachment_kind.link;
  Value *read_only = is_due(job, "read_only") ? encode_property(job, "read_only") : NULL;
  bool differs = read_only && !is_same(job, read_only, get(job, volume, "read_only"));
  Value *attachment = item(job, get(job, volume, "attachments"), 0);
  if (differs && attachment && !has_changed(job, "read_only")) { /* the preview has not shown it */
    host->warn(job->call,
               "its mode is not the template's; with --refresh, it is detached to set that");
    differs = false;
  }
  if (differs && attachment && !has(job, job->state, "detached")) {
    job->state =
        with(job, job->state, "detached",
             map_of(job, "server", get(job, attachment, "server_id"), "volumeId",
                    get(job, volume, "id"), "device", get(job, attachment, "device"), NULL));
    job_record(job);
  }
  Value *ends = get(job, job->state, "detached");
  if (differs && ends)
    ensure_unjoined(job, link, ends);
  if (differs && is_going(job))
    change(job, volume, "os-update_readonly_flag", map_of(job, "readonly", read_only, NULL));
  if (ends && is_going(job))
    ensure_joined(job, link, ends);
  if (ends && is_going(job))
    job->state = with(job, job->state, "detached", NULL);
}

static void converge_volume(Job *job, Value *object) {
  Value *volume = enrich_volume(job, object);
  Value *changes = changes_for(job, volume);
  put_changes(job, volume,
              map_of(job, "name", get(job, changes, "name"), "description",
                     get(job, changes, "description"), NULL));
  Value *type = get(job, changes, "volume_type");
  if (is_going(job) && type && !is_same(job, type, get(job, volume, "volume_type_id")))
    change(job, volume, "os-retype",
           map_of(job, "new_type", type, "migration_policy", string(job, "never"), NULL));
  if (is_going(job) && integer_at(job, changes, "size") > integer_at(job, volume, "size"))
    change(job, volume, "os-extend", map_of(job, "new_size", get(job, changes, "size"), NULL));
  put_metadata(job, volume);
  if (is_going(job))
    converge_mode(job, volume);
}

/* Each attempt to delete makes its own backup, since an earlier one may be out of date. A volume
 * whose create never ended has no attributes, and no data. */
static void back_up(Job *job, Value *volume) {
  if (!g_str_equal(text_of(job, field_of(job, HEARTH_FIELD_DELETION_POLICY)), "Snapshot") ||
      !get(job, field_of(job, HEARTH_FIELD_ATTRIBUTES), "status") ||
      says(job, volume, "status", "deleting") || is_done(job, "backed up"))
    return;
  if (!has(job, job->progress, "backup"))
    await_idle(job, &volumes, volume);
  Value *body =
      map_of(job, "volume_id", get(job, volume, "id"), "name", get(job, volume, "name"), NULL);
  Value *made = api_send(
      job, &backups,
      (Request){"POST", .body = map_of(job, backups.one, body, NULL), .once_key = "back up"});
  if (made)
    job->progress = with(job, job->progress, "backup", get(job, get(job, made, backups.one), "id"));
  Value *backup = api_get(job, &backups, text_at(job, job->progress, "backup"));
  if (is_busy(job, &backups, backup))
    job_wait(job, "its backup");
  if (is_going(job) && !says(job, backup, "status", "available"))
    fail(job, "the volume is kept, because its backup failed: %s",
         text_at(job, backup, "fail_reason"));
  if (!is_going(job))
    return;
  host->warn(job->call, "its data is kept in the backup %s", id_of(job, backup));
  note_done(job, "backed up");
}

const Kind volume_kind = {
    .name = "OS::Cinder::Volume",
    .summary = "A disk that outlasts servers",
    .collection = &volumes,
    .fields = FIELDS(
        NAME_FIELD, METADATA_FIELD(AT_LEAST),
        {"description", TEXT, IN_PLACE, .read_as = "own_description", .cleared = "\"\""},
        {"size", INTEGER, IN_PLACE, .constraint = "range: {min: 1}"},
        {"volume_type", TEXT, IN_PLACE, .read_as = "volume_type_id", .names = &volume_types},
        {"read_only", BOOLEAN, IN_PLACE | UNSENT, .cleared = "false"}, {"availability_zone", TEXT},
        {"image", TEXT, UNREAD, .formerly = "imageRef", .sent_as = "imageRef", .names = &images},
        {"snapshot_id", TEXT, .names = &snapshots}, {"source_volid", TEXT, .names = &volumes},
        {"scheduler_hints", MAP, UNREAD}, {"backup_id", TEXT, UNREAD, .names = &backups},
        {"multiattach", BOOLEAN, SETTING, .ignored = "Cinder takes this from the volume_type"}),
    .attributes = ATTRIBUTES(
        {"availability_zone", STABLE}, {"size", AS_TEXT}, {"snapshot_id", STABLE},
        {"display_name", .key = "name"}, {"display_description", .key = "description"},
        {"volume_type"}, {"metadata", .key = "metadata_text"},
        {"metadata_values", .key = "metadata"}, {"source_volid", STABLE}, {"status"},
        {"created_at", STABLE}, {"bootable"}, {"encrypted", AS_TEXT}, {"attachments", AS_TEXT},
        {"attachments_list", .key = "attachments"}, {"multiattach", AS_TEXT}),
    .snapshots = true,
    .check = check_volume,
    .plan = plan_volume,
    .prepare = prepare_volume,
    .deleting = back_up,
    .converge = converge_volume,
    .enrich = enrich_volume,
};
