#include "core/host/containers.h"

#include "core/host/guest_names.h"

#define BATCH_FIELDS                                                                               \
  "      max_batch_size: {type: integer, default: 1, constraints: [{range: {min: 1}}]}\n"          \
  "      pause_time: {type: number, default: 0, constraints: [{range: {min: 0}}]}\n"

#define IN_SERVICE_FIELD                                                                           \
  "      min_in_service: {type: integer, default: 0, constraints: [{range: {min: 0}}]}\n"
#define SIZE_RULES "type: integer, update: in_place, constraints: [range: {min: 0}]"

#define MEMBER_DEFINITION                                                                          \
  "    required: true\n"                                                                           \
  "    update: in_place\n"                                                                         \
  "    fields:\n"                                                                                  \
  "      type: {type: string, required: true}\n"                                                   \
  "      properties: {type: map}\n"                                                                \
  "      metadata: {type: map}\n"
#define BATCH_POLICIES                                                                             \
  "update_policy:\n"                                                                               \
  "  batch_create:\n"                                                                              \
  "    fields:\n" BATCH_FIELDS "  rolling_update:\n"                                               \
  "    fields:\n" BATCH_FIELDS IN_SERVICE_FIELD

static const HearthType group = {
    .size = sizeof group,
    .nature = HEARTH_PURE,
    .name = "OS::Heat::ResourceGroup",
    .summary = "Several resources made from one definition, named by their index",
    .schema =
        "properties:\n"
        "  count: {type: integer, default: 1, update: in_place, constraints: [{range: {min: 0}}]}\n"
        "  index_var:\n"
        "    description: Stands for the member's name in the strings of its properties.\n"
        "    type: string\n"
        "    default: '%index%'\n"
        "    constraints: [{length: {min: 3}}]\n"
        "  resource_def:\n" MEMBER_DEFINITION "  removal_policies:\n"
        "    description: Members to remove, by name or by reference. Others take their place.\n"
        "    type: list\n"
        "    default: []\n"
        "    update: in_place\n"
        "    items: {fields: {resource_list: {type: list, default: []}}}\n"
        "  removal_policies_mode:\n"
        "    description: Whether earlier removals are kept (append) or forgotten (update).\n"
        "    type: string\n"
        "    default: append\n"
        "    update: in_place\n"
        "    constraints: [{allowed_values: [append, update]}]\n" BATCH_POLICIES "attributes:\n"
        "  refs: {description: A list of the members' references.}\n"
        "  refs_map: {description: A map of the members' names to their references.}\n"
        "  attributes: {description: A map of the members' names to the attribute that follows.}\n"
        "  removed_rsrc_list: {description: The names that are no longer used.}\n",
};

static const HearthType chain = {
    .size = sizeof chain,
    .nature = HEARTH_PURE,
    .name = "OS::Heat::ResourceChain",
    .summary = "Resources of several types that take the same properties, made one after another",
    .schema =
        "properties:\n"
        "  resources: {type: list, required: true, update: in_place, items: {type: string}}\n"
        "  concurrent: {type: boolean, default: false}\n"
        "  resource_properties: {type: map}\n"
        "attributes:\n"
        "  refs: {description: A list of the members' references.}\n"
        "  attributes: {description: A map of the members' names to the attribute that follows.}\n",
};

static const HearthType each = {
    .size = sizeof each,
    .nature = HEARTH_PURE,
    .name = FOR_EACH_TYPE,
    .summary = "Holds the members of a resource with for_each; templates do not name it",
    .schema = "properties:\n"
              "  members: {type: map, update: in_place}\n" BATCH_POLICIES,
};

static const HearthType scaling_group = {
    .size = sizeof scaling_group,
    .nature = HEARTH_PURE,
    .name = "OS::Heat::AutoScalingGroup",
    .summary = "Several resources made from one definition, whose number scaling policies change",
    .schema =
        "properties:\n"
        "  resource:\n" MEMBER_DEFINITION "  min_size: {required: true, " SIZE_RULES "}\n"
        "  max_size: {required: true, " SIZE_RULES "}\n"
        "  desired_capacity: {description: Its size whenever this changes., " SIZE_RULES "}\n"
        "  cooldown: {description: Seconds between two scalings., type: integer, update: "
        "in_place}\n"
        "  rolling_updates:\n"
        "    default: {}\n"
        "    update: in_place\n"
        "    fields:\n" BATCH_FIELDS IN_SERVICE_FIELD "attributes:\n"
        "  current_size: {description: The number of members.}\n"
        "  refs: {description: A list of the members' references.}\n"
        "  refs_map: {description: A map of the members' names to their references.}\n"
        "  outputs: {description: A map of the members' names to the attribute that follows.}\n"
        "  outputs_list: {description: A list of the attribute that follows.}\n",
};

#define DEPLOYMENT_GROUP(type_name, more_properties)                                               \
  {                                                                                                \
    .size = sizeof(HearthType), .nature = HEARTH_PURE, .name = (type_name),                        \
    .summary = "A deployment for each of several servers",                                         \
    .schema = "properties:\n"                                                                      \
              "  servers: {description: Names to ids., type: map, required: true, update: "        \
              "in_place}\n" DEPLOYMENT_PROPERTIES more_properties BATCH_POLICIES "attributes:\n"   \
              "  deploy_stdouts: {description: A map of the servers' names.}\n"                    \
              "  deploy_stderrs: {description: A map of the servers' names.}\n"                    \
              "  deploy_status_codes: {description: A map of the servers' names.}\n"               \
  }

/* The last two are older names. */
static const HearthType deployment_groups[] = {
    DEPLOYMENT_GROUP(SOFTWARE_DEPLOYMENT_TYPE "Group", ""),
    DEPLOYMENT_GROUP(STRUCTURED_DEPLOYMENT_TYPE "Group", STRUCTURED_PROPERTIES),
    DEPLOYMENT_GROUP(SOFTWARE_DEPLOYMENT_TYPE "s", ""),
    DEPLOYMENT_GROUP(STRUCTURED_DEPLOYMENT_TYPE "s", STRUCTURED_PROPERTIES),
};

Container container_of(const Value *implementation) {
  if (value_is_text(implementation, TEMPLATE_IMPLEMENTATION))
    return CONTAINER_TEMPLATE;
  if (value_is_text(implementation, group.name))
    return CONTAINER_GROUP;
  if (value_is_text(implementation, each.name))
    return CONTAINER_EACH;
  if (value_is_text(implementation, scaling_group.name))
    return CONTAINER_SCALING;
  for (size_t i = 0; i < G_N_ELEMENTS(deployment_groups); i++)
    if (value_is_text(implementation, deployment_groups[i].name))
      return CONTAINER_DEPLOYMENTS;
  return value_is_text(implementation, chain.name) ? CONTAINER_CHAIN : CONTAINER_NONE;
}

const HearthPlugin *containers_init(G_GNUC_UNUSED const HearthHost *host) {
  static const HearthType *const types[] = {&group,
                                            &chain,
                                            &each,
                                            &scaling_group,
                                            &deployment_groups[0],
                                            &deployment_groups[1],
                                            &deployment_groups[2],
                                            &deployment_groups[3],
                                            NULL};
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .threading = HEARTH_PARALLEL,
                                      .name = "groups",
                                      .summary = "Groups and chains of resources",
                                      .types = types};
  return &plugin;
}
