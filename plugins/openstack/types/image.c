/* OS::Glance::WebImage. */
#include "plugins/openstack/types/types.h"

#define UUID_PATTERN "allowed_pattern: '[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}'"

static void check_image(Job *job) {
  const char *format = text_at(job, job->wanted, "container_format");
  if (count(job, get(job, job->wanted, "members")) &&
      !says(job, job->wanted, "visibility", "shared"))
    reject(job, get(job, job->wanted, "members"), "members needs visibility: shared");
  if (g_strv_contains(NAMES("ami", "ari", "aki"), format) &&
      !says(job, job->wanted, "disk_format", format))
    reject(job, get(job, job->wanted, "disk_format"),
           "with ami, ari or aki, disk_format and container_format must be the same");
}

/* A JSON patch for each key; null removes one. */
static void patch(Job *job, Value *image, Value *changes) {
  Value *steps = NULL;
  for (size_t i = 0; i < count(job, changes); i++) {
    const char *key = key_at(job, changes, i);
    Value *value = get(job, changes, key);
    g_autoptr(GString) path = g_string_new(key);
    g_string_replace(path, "~", "~0", 0);
    g_string_replace(path, "/", "~1", 0);
    if (value || has(job, image, key))
      steps = appended(job, steps,
                       map_of(job, "op", string(job, value ? "add" : "remove"), "path",
                              string(job, print(job, "/%s", path->str)), "value", value, NULL));
  }
  if (steps)
    api_send(job, &images,
             (Request){"PATCH", id_of(job, image), .body = steps,
                       .content_type = "application/openstack-images-v2.1-json-patch"});
}

static void unset_property(Job *job, Value *image, Value *entry) {
  patch(job, image, map_of(job, key_at(job, entry, 0), json(job, "null"), NULL));
}

static Value *list_properties(G_GNUC_UNUSED Job *job, Value *image) { return image; }

static Value *list_members(Job *job, Value *image) {
  return says(job, image, "visibility", "shared")
             ? column(job, get_part(job, image, "members", "members"), "member_id")
             : NULL;
}

static void add_member(Job *job, Value *image, Value *project) {
  api_send(job, &images,
           (Request){"POST", id_of(job, image), "members", map_of(job, "member", project, NULL)});
}

static void remove_member(Job *job, Value *image, Value *project) {
  delete_part(job, image, "members", text_of(job, project));
}

/* An image is "queued" before its download begins, and again after that has failed. */
static bool lacks_data(Job *job, Value *image) {
  return says(job, image, "status", "queued") && !given(job, image, "os_glance_import_task");
}

static void download(Job *job, Value *image) {
  Value *method = map_of(job, "name", string(job, "web-download"), "uri",
                         get(job, job->wanted, "location"), NULL);
  if (lacks_data(job, image) && is_done(job, "import") && !awaits_lost_request(job))
    fail(job, "Glance could not download the image from its location");
  if (lacks_data(job, image))
    api_send(job, &images,
             (Request){"POST", id_of(job, image), "import", map_of(job, "method", method, NULL),
                       .tolerates = MAY_BE_LOST, .once_key = "import"});
  job_wait(job, "the image's download");
}

/* An image without its data differs from any template, so that an update downloads it. */
static Value *observe_active(Job *job, Value *wanted, Value *image) {
  bool is_wanted = host->truth(job->call, wanted);
  bool holds = !says(job, image, "status", "queued") &&
               is_wanted != says(job, image, "status", "deactivated");
  return holds ? wanted : host->make_boolean(job->call, !is_wanted);
}

/* Members can be removed only while the image is shared. */
static void converge_image(Job *job, Value *image) {
  if (says(job, image, "status", "queued"))
    download(job, image);
  if (says(job, image, "visibility", "shared"))
    put_entries(job, image);
  Value *changes = is_going(job) && !is_done(job, "put") ? changes_for(job, image) : NULL;
  bool is_active = is_true_at(job, job->wanted, "active");
  bool must_switch = is_due(job, "active") &&
                     is_active == says(job, image, "status", "deactivated") && !is_done(job, "put");
  if (!count(job, changes) && !must_switch)
    return;
  patch(job, image, changes);
  if (must_switch)
    api_send(job, &images,
             (Request){"POST", id_of(job, image),
                       is_active ? "actions/reactivate" : "actions/deactivate"});
  if (is_going(job))
    note_done(job, "put");
  job_repeat(job);
}

const Kind web_image_kind = {
    .name = "OS::Glance::WebImage",
    .summary = "An image that Glance downloads from a URL",
    .collection = &images,
    .fields = FIELDS(
        {"name", TEXT}, {"id", TEXT}, {"location", TEXT, REQUIRED | LOCAL},
        {"disk_format", TEXT, REQUIRED,
         .constraint = ONE_OF("ami, ari, aki, vhd, vhdx, vmdk, raw, qcow2, vdi, iso, ploop")},
        {"container_format", TEXT, REQUIRED,
         .constraint = ONE_OF("ami, ari, aki, bare, ovf, ova, docker")},
        {"min_disk", INTEGER, .fallback = "0", .constraint = RANGE("min: 0")},
        {"min_ram", INTEGER, .fallback = "0", .constraint = RANGE("min: 0")},
        {"protected", BOOLEAN, IN_PLACE, .fallback = "false"},
        {"active", BOOLEAN, IN_PLACE | UNSENT, .fallback = "true", .observe = observe_active},
        {"visibility", TEXT, IN_PLACE, .fallback = "private",
         .constraint = ONE_OF("public, private, community, shared")},
        {"owner", TEXT, IN_PLACE}, {"tags", TEXTS, IN_PLACE, .cleared = "[]"},
        {"architecture", TEXT, IN_PLACE, .cleared = "null"},
        {"os_distro", TEXT, IN_PLACE, .cleared = "null"},
        {"os_version", TEXT, IN_PLACE, .cleared = "null"},
        {"kernel_id", TEXT, IN_PLACE, .constraint = UUID_PATTERN, .cleared = "null"},
        {"ramdisk_id", TEXT, IN_PLACE, .constraint = UUID_PATTERN, .cleared = "null"},
        {"extra_properties", MAP, IN_PLACE | UNSENT, .fallback = "{}", .encode = encode_metadata,
         .entries = &(const Entries){patch, unset_property, list_properties}},
        {"members", TEXTS, IN_PLACE | UNSENT,
         .entries = &(const Entries){add_member, remove_member, list_members}}),
    .check = check_image,
    .converge = converge_image,
};
