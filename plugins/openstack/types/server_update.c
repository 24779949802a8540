/* Changing a server in place. */
#include "plugins/openstack/types/server.h"

Value *id_in(Job *job, Value *server, const char *part) {
  return get(job, get(job, server, part), "id");
}

/* The new id of its flavor or image, if that is not the one that it has. */
static Value *new_id_of(Job *job, Value *server, const char *part) {
  Value *id = is_due(job, part) && id_in(job, server, part) ? encode_property(job, part) : NULL;
  return id && !is_same(job, id, id_in(job, server, part)) ? id : NULL;
}

static void resize(Job *job, Value *server) {
  Value *flavor = new_id_of(job, server, "flavor");
  job->state = with(job, job->state, "resizing", flavor);
  if (flavor && !is_done(job, "resize"))
    job_record(job);
  if (flavor && act(job, server, "resize", map_of(job, "flavorRef", flavor, NULL), NULL))
    fail(job, "Nova has not resized it; \"openstack server event list\" tells why");
}

static void rebuild(Job *job, Value *server) {
  Value *image = new_id_of(job, server, "image");
  if (image && !has_changed(job, "image")) { /* then the preview has not shown a rebuild */
    host->warn(job->call,
               "it runs on another image than the template's; with --refresh, it is rebuilt");
    image = NULL;
  }
  bool has_new_data =
      has_changed(job, "user_data") && says(job, job->wanted, "user_data_update_policy", "REBUILD");
  if (!image && !has_new_data)
    return;
  bool preserves = says(job, job->wanted, "image_update_policy", "REBUILD_PRESERVE_EPHEMERAL");
  Value *arguments = map_of(job, "imageRef", image ? image : id_in(job, server, "image"),
                            "adminPass", encode_property(job, "admin_pass"), "preserve_ephemeral",
                            host->make_boolean(job->call, preserves), NULL);
  if (has_new_data) {
    Value *data = encode_user_data(job);
    arguments = with(job, arguments, "user_data", data ? data : json(job, "null"));
  } else {
    arguments = with(job, arguments, "personality", encode_property(job, "personality"));
  }
  if (!has(job, arguments, "imageRef"))
    fail(job, "a server that boots from a volume cannot be rebuilt with new user_data");
  if (act(job, server, "rebuild", arguments, has_new_data ? "compute 2.57" : NULL) && image)
    fail(job, "Nova has not rebuilt it; \"openstack server event list\" tells why");
}

static void change_password(Job *job, Value *server) {
  Value *password = has_changed(job, "admin_pass") ? encode_property(job, "admin_pass") : NULL;
  if (password && !is_done(job, "rebuild"))
    act(job, server, "changePassword", map_of(job, "adminPass", password, NULL), NULL);
}

/* Confirms a resize that hearth began, even in an earlier run. Older releases did not store
 * "resizing", so theirs is recognised by the flavor. */
static void settle_resize(Job *job, Value *server) {
  bool is_ours = is_same(job, get(job, job->state, "resizing"), id_in(job, server, "flavor")) ||
                 (has_changed(job, "flavor") && !new_id_of(job, server, "flavor"));
  if (is_ours) {
    act(job, server, "confirmResize", json(job, "null"), NULL);
    job_wait(job, "the resize to be confirmed");
  } else if (!is_same(job, with(job, job->old, "name", NULL),
                      with(job, job->wanted, "name", NULL)) ||
             new_id_of(job, server, "flavor")) {
    fail(job,
         "somebody has resized or migrated it; first run \"openstack server resize confirm\" or "
         "\"revert\" on %s",
         id_of(job, server));
  }
}

void converge_server(Job *job, Value *server) {
  if (says(job, server, "status", "VERIFY_RESIZE"))
    settle_resize(job, server);
  new_id_of(job, server, "flavor"); /* a wrong name must fail before a port is taken away */
  new_id_of(job, server, "image");
  Value *name = is_due(job, "name") ? encode_property(job, "name") : NULL;
  if (name && !is_same(job, name, get(job, server, "name")))
    put_changes(job, server, map_of(job, "name", name, NULL));
  put_metadata(job, server);
  if (is_going(job) && is_due(job, "networks") && !is_done(job, "networks"))
    converge_networks(job, server);
  if (!is_going(job))
    return;
  job_count(job, "networks");
  resize(job, server);
  if (is_going(job))
    rebuild(job, server);
  change_password(job, server);
}

/* A server in any other state, such as one that is shut off, is left as it is. */
static void change_power(Job *job, const char *from, const char *action) {
  Value *server = api_get(job, &servers, physical_id(job));
  if (is_going(job) && (!server || is_broken(job, &servers, server)))
    fail(job, "the server %s", server ? "is in the state ERROR" : "has vanished");
  else if (is_busy(job, &servers, server))
    job_wait(job, print(job, "the server to %s", action));
  else if (says(job, server, "status", from) && act(job, server, action, json(job, "null"), NULL))
    fail(job, "Nova has not carried out its %s; \"openstack server event list\" tells why", action);
}

void suspend_server(Job *job) { change_power(job, "ACTIVE", "suspend"); }

void resume_server(Job *job) { change_power(job, "SUSPENDED", "resume"); }
