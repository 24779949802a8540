#include "core/host/cloud.h"

#include "base/error.h"

Plugin *cloud_plugin_load(Host *host, GError **error) {
  Plugin *plugin = host_load(host, "openstack", error);
  if (plugin && !(plugin->about.ask_cloud && plugin->about.bind))
    return fail_null(error, ERROR_PLUGIN, "%s cannot send requests to Swift or Heat", plugin->path);
  return plugin;
}

const Value *cloud_ask(HearthCall *call, const Value *request) {
  call->is_on_thread = true; /* it is not held to a function's time limit */
  return call_run(call, &(Callback){.evaluate = call->plugin->about.ask_cloud, .value = request});
}
