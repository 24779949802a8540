/* OS::Cinder::VolumeType. */
#include "plugins/openstack/types/types.h"

static void check_volume_type(Job *job) {
  if (count(job, get(job, job->wanted, "projects")) && is_true_at(job, job->wanted, "is_public"))
    reject(job, get(job, job->wanted, "projects"), "projects needs is_public: false");
}

/* Only a create has this key for it. */
static Value *prepare_volume_type(Job *job, Value *body, G_GNUC_UNUSED const char **microversion) {
  return with(job, with(job, body, "is_public", NULL), "os-volume-type-access:is_public",
              get(job, body, "is_public"));
}

static Value *list_projects(Job *job, Value *type) {
  if (is_true_at(job, type, "is_public"))
    return NULL;
  return column(job, get_part(job, type, "os-volume-type-access", "volume_type_access"),
                "project_id");
}

static void add_project(Job *job, Value *type, Value *project) {
  post_action(job, type, "addProjectAccess", map_of(job, "project", project, NULL));
}

static void remove_project(Job *job, Value *type, Value *project) {
  post_action(job, type, "removeProjectAccess", map_of(job, "project", project, NULL));
}

static void add_spec(Job *job, Value *type, Value *spec) {
  api_send(
      job, &volume_types,
      (Request){"POST", id_of(job, type), "extra_specs", map_of(job, "extra_specs", spec, NULL)});
}

static void remove_spec(Job *job, Value *type, Value *spec) {
  delete_part(job, type, "extra_specs", key_at(job, spec, 0));
}

const Kind volume_type_kind = {
    .name = "OS::Cinder::VolumeType",
    .summary = "A class of volume",
    .collection = &volume_types,
    .fields =
        FIELDS({"name", TEXT, REQUIRED | IN_PLACE}, PUBLIC_DESCRIPTION_FIELD,
               {"is_public", BOOLEAN, IN_PLACE, .fallback = "true"},
               {"metadata", MAP, IN_PLACE, .sent_as = "extra_specs", .encode = encode_metadata,
                .entries = &(const Entries){add_spec, remove_spec}},
               {"projects", TEXTS, IN_PLACE | UNSENT, .fallback = "[]", .names = &projects,
                .entries = &(const Entries){add_project, remove_project, list_projects}}),
    .check = check_volume_type,
    .prepare = prepare_volume_type,
};
