/* OS::Cinder::Volume and VolumeAttachment. */
#include "plugins/openstack/objects.h"
#include "plugins/openstack/schema.h"

static void check_volume(Job *job) {
  at_least_one(job, job->wanted, NAMES("size", "snapshot_id", "source_volid"));
  at_most_one(job, job->wanted, NAMES("image", "snapshot_id", "source_volid"));
}

static void plan_volume(Job *job) {
  int64_t before = integer_at(job, job->old, "size"), after = integer_at(job, job->wanted, "size");
  if (after && after < before && !has_changed(job, "image") && !has_changed(job, "snapshot_id") &&
      !has_changed(job, "source_volid"))
    fail(job, "a volume cannot shrink, here from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT " GB",
         before, after);
}

/* Cinder keeps the volume's mode among the user's metadata. */
static Value *enrich_volume(Job *job, Value *volume) {
  Value *all = get(job, volume, "metadata");
  Value *own = with(job, with(job, all, "readonly", NULL), "attached_mode", NULL);
  Value *type = given(job, job->wanted, "volume_type") ? given(job, volume, "volume_type") : NULL;
  return merged(job,
                with(job, volume, "description",
                     is_marked(job, volume) ? NULL : get(job, volume, "description")),
                map_of(job, "metadata", own, "metadata_values", all, "metadata_text",
                       string(job, host->text(job->call, all, HEARTH_TEXT_JSON, NULL)), "read_only",
                       host->make_boolean(job->call, says(job, all, "readonly", "True")),
                       "volume_type_id", type ? resolve(job, &volume_types, type, false) : NULL,
                       "own_description", string(job, text_at(job, volume, "description")), NULL));
}

/* Cinder answers at once. If the work fails later, the volume may simply be as it was. */
static void change(Job *job, Value *volume, const char *action, Value *arguments) {
  if (act(job, volume, action, arguments, "volume 3.42")) /* from which on it may be in use */
    fail(job, "Cinder took %s, but has not carried it out", action);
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
  /* New metadata takes the place of the mode too. */
  bool is_mode_due = is_due(job, "read_only") || is_due(job, "metadata");
  Value *read_only = is_mode_due ? encode_property(job, "read_only") : NULL;
  if (is_going(job) && read_only && !is_same(job, read_only, get(job, volume, "read_only")))
    change(job, volume, "os-update_readonly_flag", map_of(job, "readonly", read_only, NULL));
}

const Kind volume_kind = {
    .name = "OS::Cinder::Volume",
    .summary = "A disk that outlasts servers",
    .collection = &volumes,
    .fields = FIELDS(
        NAME_FIELD, METADATA_FIELD,
        {"description", TEXT, IN_PLACE, .read_as = "own_description", .cleared = "\"\""},
        {"size", INTEGER, IN_PLACE, .constraint = "range: {min: 1}"},
        {"volume_type", TEXT, IN_PLACE, .read_as = "volume_type_id", .names = &volume_types},
        {"read_only", BOOLEAN, IN_PLACE | UNSENT, .cleared = "false"}, {"availability_zone", TEXT},
        {"image", TEXT, UNREAD, .formerly = "imageRef", .sent_as = "imageRef", .names = &images},
        {"snapshot_id", TEXT, .names = &snapshots}, {"source_volid", TEXT, .names = &volumes},
        {"scheduler_hints", MAP, UNREAD},
        {"backup_id", TEXT, .refused = "restore the backup, and import that volume"},
        {"multiattach", BOOLEAN, .refused = "Cinder takes this from the volume_type"}),
    .attributes =
        ATTRIBUTES({"availability_zone", STABLE}, {"size", AS_TEXT}, {"snapshot_id", STABLE},
                   {"display_name", .key = "name"}, {"display_description", .key = "description"},
                   {"volume_type"}, {"metadata", .key = "metadata_text"}, {"metadata_values"},
                   {"source_volid", STABLE}, {"status"}, {"created_at", STABLE}, {"bootable"},
                   {"encrypted", AS_TEXT}, {"attachments", AS_TEXT},
                   {"attachments_list", .key = "attachments"}, {"multiattach", AS_TEXT}),
    .check = check_volume,
    .plan = plan_volume,
    .converge = converge_volume,
    .enrich = enrich_volume,
};

static const char *attachment_path(Job *job, Value *ends) {
  return print(job, "os-volume_attachments/%s", escaped(job, text_at(job, ends, "volumeId")));
}

/* Nova knows of an attachment first, and forgets it last. */
static bool is_attached(Job *job, Value *ends) {
  const char *server = text_at(job, ends, "server");
  bool is_known =
      api_send(job, &servers,
               (Request){"GET", server, attachment_path(job, ends), .tolerates = MAY_BE_GONE});
  Value *volume = job->is_reading ? NULL : api_get(job, &volumes, text_at(job, ends, "volumeId"));
  bool is_listed = find_by(job, get(job, volume, "attachments"), "server_id", server);
  if (is_known && is_broken(job, volume) && is_done(job, "join"))
    fail(job, "the volume is in the state %s", text_at(job, volume, "status"));
  else if (is_busy(job, volume) || (volume && is_known && !is_listed && !is_broken(job, volume)))
    job_wait(job, print(job, "the volume, which is %s", text_at(job, volume, "status")));
  return is_known;
}

static void attach(Job *job, Value *ends) {
  api_send(job, &servers,
           (Request){"POST", text_at(job, ends, "server"), "os-volume_attachments",
                     map_of(job, "volumeAttachment", with(job, ends, "server", NULL), NULL),
                     MULTIATTACH, MAY_BE_BUSY | MAY_BE_LOST, "join"});
}

static void detach(Job *job, Value *ends) {
  api_send(job, &servers,
           (Request){"DELETE", text_at(job, ends, "server"), attachment_path(job, ends),
                     .tolerates = MAY_BE_GONE | MAY_BE_BUSY, .deed = "part"});
}

const Kind volume_attachment_kind = {
    .name = "OS::Cinder::VolumeAttachment",
    .summary = "Attaches a volume to a server",
    .link =
        &(const Link){"server", "volumeId", .holds = is_attached, .join = attach, .part = detach},
    .fields = FIELDS(
        {"instance_uuid", TEXT, REQUIRED | DESTRUCTIVE, .sent_as = "server"},
        {"volume_id", TEXT, REQUIRED | DESTRUCTIVE, .sent_as = "volumeId", .names = &volumes},
        {"mountpoint", TEXT, DESTRUCTIVE, .sent_as = "device"}),
    .goes_first = true,
};
