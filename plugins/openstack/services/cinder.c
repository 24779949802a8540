#include "plugins/openstack/services/services.h"
#include "plugins/openstack/values.h"

static bool says_gone(Job *job, Value *body) { return has(job, body, "itemNotFound"); }

static const Service cinder = {"Cinder",
                               NAMES("block-storage", "volumev3", "block-store"),
                               "v3",
                               "volume 3.0",
                               LISTS_VERSIONS | PROJECT_IN_URL,
                               .says_gone = says_gone};

const Collection snapshots = {&cinder, "snapshot", "snapshots", "snapshot", "snapshots", FILTERS};

const Collection volume_types = {&cinder,
                                 "volume type",
                                 "types",
                                 "volume_type",
                                 "volume_types",
                                 DESCRIBED,
                                 .query = "is_public=None",
                                 .links = "volume_type_links"};

const Collection backups = {&cinder,
                            "backup",
                            "backups",
                            "backup",
                            "backups",
                            FILTERS,
                            .states = {NAMES("creating"), NAMES("error")}};
const Collection volume_qos_specs = {&cinder, "QoS specification", "qos-specs", "qos_specs",
                                     "qos_specs"};
const Collection volume_quotas = {&cinder, "quota", "os-quota-sets", "quota_set"};

/* "reserved" is not busy: a volume rests in it while its server is shelved. */
const Collection volumes = {
    &cinder,
    "volume",
    "volumes",
    "volume",
    "volumes",
    FILTERS | DESCRIBED | LINGERS | DELETE_NEEDS_IDLE | LISTED_WHOLE | CREATED_BUSY,
    .states = {NAMES("creating", "downloading", "uploading", "extending", "retyping", "attaching",
                     "detaching", "deleting", "backing-up", "restoring-backup"),
               NAMES("error", "error_deleting", "error_extending", "error_restoring",
                     "error_managing", "error_backing-up"),
               NAMES("deleted")},
    .listing = "volumes/detail",
    .hints = "OS-SCH-HNT:scheduler_hints"};
