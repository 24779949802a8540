/* OS::Cinder::VolumeAttachment. */
#include "plugins/openstack/types/types.h"

static const char *attachment_path(Job *job, Value *ends) {
  return print(job, "os-volume_attachments/%s", escaped(job, text_at(job, ends, "volumeId")));
}

static bool lists_server(Job *job, Value *volume, Value *ends) {
  return find_by(job, get(job, volume, "attachments"), "server_id", text_at(job, ends, "server"));
}

/* Nova lists a server with no volumes when its cell's database does not answer. So a volume that
 * the server lacks is asked about, unless Cinder agrees that it is not attached. */
static bool is_known_to_nova(Job *job, Value *server, Value *volume, Value *ends) {
  Value *listed = get(job, server, "os-extended-volumes:volumes_attached");
  if (find_by(job, listed, "id", text_at(job, ends, "volumeId")))
    return true;
  bool cinder_agrees =
      volume && !lists_server(job, volume, ends) && !says(job, volume, "status", "reserved");
  return server && !(listed && cinder_agrees) &&
         api_send(job, &servers,
                  (Request){"GET", id_of(job, server), attachment_path(job, ends),
                            .tolerates = MAY_BE_GONE});
}

/* Once Nova has been asked to attach it, Cinder alone can tell that all is going well. */
static bool has_just_been_attached(Job *job, Value *ends) {
  Value *volume = api_get(job, &volumes, text_at(job, ends, "volumeId"));
  await_idle(job, &volumes, volume);
  return says(job, volume, "status", "in-use") && lists_server(job, volume, ends);
}

/* Nova knows of an attachment first, and forgets it last. */
static bool is_attached(Job *job, Value *ends) {
  if (is_done(job, "join") && has_just_been_attached(job, ends))
    return true;
  Value *server = api_get(job, &servers, text_at(job, ends, "server"));
  /* Its volumes are then only reserved, until it runs again. */
  bool is_shelved = g_str_has_prefix(text_at(job, server, "status"), "SHELVED");
  Value *volume = job->is_reading ? NULL : api_get(job, &volumes, text_at(job, ends, "volumeId"));
  bool is_known = is_known_to_nova(job, server, volume, ends);
  bool is_listed = lists_server(job, volume, ends);
  bool is_failed = is_broken(job, &volumes, volume);
  if (is_known && is_failed && is_done(job, "join"))
    fail(job, "the volume is in the state %s", text_at(job, volume, "status"));
  else if (is_busy(job, &volumes, volume) ||
           (volume && is_known && !is_listed && !is_failed && !is_shelved))
    job_wait(job, print(job, "the volume, which is %s", text_at(job, volume, "status")));
  return is_known;
}

static void attach(Job *job, Value *ends) {
  api_send(job, &servers,
           (Request){"POST", text_at(job, ends, "server"), "os-volume_attachments",
                     map_of(job, "volumeAttachment", with(job, ends, "server", NULL), NULL),
                     MULTIATTACH, MAY_BE_BUSY | MAY_BE_LOST, "join"});
  job_wait(job, "the volume to be attached");
}

static void detach(Job *job, Value *ends) {
  api_send(job, &servers,
           (Request){"DELETE", text_at(job, ends, "server"), attachment_path(job, ends),
                     .tolerates = MAY_BE_GONE | MAY_BE_BUSY, .once_key = "part"});
  job_wait(job, "the volume to be detached");
}

const Kind volume_attachment_kind = {
    .name = "OS::Cinder::VolumeAttachment",
    .summary = "Attaches a volume to a server",
    .link = &(const Link){"server", "volumeId", .reference = "volumeId", .holds = is_attached,
                          .join = attach, .unjoin = detach},
    .fields = FIELDS(
        {"instance_uuid", TEXT, REQUIRED | DESTRUCTIVE, .sent_as = "server"},
        {"volume_id", TEXT, REQUIRED | DESTRUCTIVE, .sent_as = "volumeId", .names = &volumes},
        {"mountpoint", TEXT, DESTRUCTIVE, .sent_as = "device"}),
    .deletes_first = true,
};
