/* OS::Keystone::Region, Service and Endpoint. */
#include "plugins/openstack/types/types.h"

const Kind region_kind = {
    .name = "OS::Keystone::Region",
    .summary = "A region in the catalog",
    .collection = &regions,
    .fields = FIELDS({"id", TEXT}, DESCRIPTION_FIELD, ENABLED_FIELD,
                     {"parent_region", TEXT, IN_PLACE, .sent_as = "parent_region_id",
                      .cleared = "null", .names = &regions}),
    .has_local_ids = true,
};

const Kind catalog_service_kind = {
    .name = "OS::Keystone::Service",
    .summary = "A service in the catalog",
    .collection = &catalog_services,
    .fields =
        FIELDS(NAME_FIELD, DESCRIPTION_FIELD, ENABLED_FIELD, {"type", TEXT, REQUIRED | IN_PLACE}),
};

const Kind endpoint_kind = {
    .name = "OS::Keystone::Endpoint",
    .summary = "The URL of a service in the catalog",
    .collection = &catalog_endpoints,
    .fields = FIELDS(
        NAME_FIELD, ENABLED_FIELD, {"url", TEXT, REQUIRED | IN_PLACE},
        {"service", TEXT, REQUIRED | IN_PLACE, .sent_as = "service_id", .names = &catalog_services},
        {"region", TEXT, IN_PLACE, .sent_as = "region_id", .names = &regions},
        {"interface", TEXT, REQUIRED | IN_PLACE, .constraint = ONE_OF("public, internal, admin")}),
};
