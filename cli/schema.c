#include "cli/commands.h"

#include "cli/print.h"
#include "core/inspect/json_schema.h"

ExitStatus run_schema(Engine *engine, G_GNUC_UNUSED const Options *options,
                      G_GNUC_UNUSED GError **error) {
  g_autoptr(Value) schema = json_schema_of_templates(engine);
  print_json(schema, false);
  return EXIT_DONE;
}
