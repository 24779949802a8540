/* OS::Cinder::VolumeAttachment. */
#include "plugins/openstack/types/types.h"

static const char *attachment_path(Job *job, Value *ends) {
  return print(job, "os-volume_attachments/%s", escaped(job, text_at(job, ends, "volumeId")));
}

/* Its volumes are only reserved until it runs again. */
static bool is_shelved(Job *job, const char *server) {
  return g_str_has_prefix(text_at(job, api_get(job, &servers, server), "status"), "SHELVED");
}

/* Nova knows of an attachment first, and forgets it last. */
static bool is_attached(Job *job, Value *ends) {
  const char *server = text_at(job, ends, "server");
  bool is_known =
      api_send(job, &servers,
               (Request){"GET", server, attachment_path(job, ends), .tolerates = MAY_BE_GONE});
  Value *volume = job->is_reading ? NULL : api_get(job, &volumes, text_at(job, ends, "volumeId"));
  bool is_listed = find_by(job, get(job, volume, "attachments"), "server_id", server);
  bool is_failed = is_broken(job, &volumes, volume);
  if (is_known && is_failed && is_done(job, "join"))
    fail(job, "the volume is in the state %s", text_at(job, volume, "status"));
  else if (is_busy(job, &volumes, volume) ||
           (volume && is_known && !is_listed && !is_failed && !is_shelved(job, server)))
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
    .link = &(const Link){"server", "volumeId", .reference = "volumeId", .holds = is_attached,
                          .join = attach, .part = detach},
    .fields = FIELDS(
        {"instance_uuid", TEXT, REQUIRED | DESTRUCTIVE, .sent_as = "server"},
        {"volume_id", TEXT, REQUIRED | DESTRUCTIVE, .sent_as = "volumeId", .names = &volumes},
        {"mountpoint", TEXT, DESTRUCTIVE, .sent_as = "device"}),
    .goes_first = true,
};
