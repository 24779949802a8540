#include "core/host/references.h"

#include "db/rows.h"

static const HearthType stack_reference = {
    .size = sizeof stack_reference,
    .nature = HEARTH_PURE,
    .name = STACK_REFERENCE_TYPE,
    .summary = "The outputs of another stack in the same database",
    .schema = "properties:\n"
              "  stack: {description: A root stack's name., type: string, required: true,"
              " update: in_place}\n"
              "attributes:\n"
              "  outputs: {description: A map of its outputs.}\n",
};

const HearthPlugin *references_init(G_GNUC_UNUSED const HearthHost *host) {
  static const HearthType *const types[] = {&stack_reference, NULL};
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .threading = HEARTH_PARALLEL,
                                      .name = "references",
                                      .summary = "Reading the outputs of other stacks",
                                      .types = types};
  return &plugin;
}
