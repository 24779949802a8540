#include "plugins/openstack/session.h"

#include "plugins/openstack/clouds.h"
#include "plugins/openstack/endpoints.h"
#include "plugins/openstack/values.h"

struct Session {
  Config *config;
  GMutex lock; /* for the token, and for the rest until there first is one */
  char *token;
  gint64 renewal; /* when to get another, by the wall clock */
  char *project, *project_name, *user;
  Endpoints *endpoints;
};

static Value *setting(Job *job, const char *name) {
  return string(job, config_get(job->session->config, name));
}

/* `whose` is "user" or "project". */
static Value *domain_of(Job *job, const char *whose) {
  const char *const choices[][2] = {{"id", print(job, "%s_domain_id", whose)},
                                    {"name", print(job, "%s_domain_name", whose)},
                                    {"id", "domain_id"},
                                    {"name", "domain_name"},
                                    {"id", "default_domain_id"},
                                    {"name", "default_domain_name"},
                                    {"id", "default_domain"}};
  for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
    if (setting(job, choices[i][1]))
      return map_of(job, choices[i][0], setting(job, choices[i][1]), NULL);
  return map_of(job, "id", string(job, "default"), NULL);
}

static Value *by_id_or_name(Job *job, const char *whose, const char *name) {
  Value *id = setting(job, print(job, "%s_id", whose));
  if (id || !setting(job, name))
    return id ? map_of(job, "id", id, NULL) : NULL;
  return map_of(job, "name", setting(job, name), "domain", domain_of(job, whose), NULL);
}

static const char *login_method(Job *job) {
  const char *type = config_get(job->session->config, "auth_type");
  if (!type)
    return setting(job, "application_credential_secret")        ? "application_credential"
           : setting(job, "token") && !setting(job, "password") ? "token"
                                                                : "password";
  const char *method = g_str_has_prefix(type, "v3") ? type + strlen("v3") : type;
  if (g_str_equal(method, "applicationcredential"))
    return "application_credential";
  if (!g_str_equal(method, "password") && !g_str_equal(method, "token"))
    fail(job, "the auth_type %s is none of: password, token, v3applicationcredential", type);
  return method;
}

static Value *needed(Job *job, Value *value, const char *names) {
  return value ? value : fail(job, "the cloud's settings have no %s", names);
}

static Value *credentials_for(Job *job, const char *method) {
  Value *user = by_id_or_name(job, "user", "username");
  if (g_str_equal(method, "token"))
    return map_of(job, "id", needed(job, setting(job, "token"), "token"), NULL);
  if (g_str_equal(method, "password")) {
    needed(job, user, "username or user_id");
    Value *password = needed(job, setting(job, "password"), "password");
    return map_of(job, "user", with(job, user, "password", password), NULL);
  }
  Value *id = setting(job, "application_credential_id");
  Value *name = setting(job, "application_credential_name");
  needed(job, id || !user ? id : name, "application_credential_id, or its name and a user");
  Value *secret =
      needed(job, setting(job, "application_credential_secret"), "application_credential_secret");
  return id ? map_of(job, "id", id, "secret", secret, NULL)
            : map_of(job, "name", name, "user", user, "secret", secret, NULL);
}

static Value *login_request(Job *job) {
  const char *method = login_method(job);
  Value *identity = map_of(job, "methods", appended(job, NULL, string(job, method)), method,
                           credentials_for(job, method), NULL);
  Value *project = by_id_or_name(job, "project", "project_name");
  bool is_scoped = project && !g_str_equal(method, "application_credential"); /* it has its own */
  Value *scope = is_scoped ? map_of(job, "project", project, NULL) : NULL;
  if (setting(job, "trust_id"))
    scope = map_of(job, "OS-TRUST:trust", map_of(job, "id", setting(job, "trust_id"), NULL), NULL);
  return map_of(job, "auth", map_of(job, "identity", identity, "scope", scope, NULL), NULL);
}

/* Early, so that a token outlasts the work that it starts; and by our clock, not Keystone's. */
static gint64 renewal_time(Job *job, Value *token) {
  g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
  g_autoptr(GDateTime) from = g_date_time_new_from_iso8601(text_at(job, token, "issued_at"), utc);
  g_autoptr(GDateTime) to = g_date_time_new_from_iso8601(text_at(job, token, "expires_at"), utc);
  return from && to ? g_get_real_time() + g_date_time_difference(to, from) / 4 * 3 : G_MAXINT64;
}

/* Keystone quotes a request that does not fit its schema. */
static void report_failed_login(Job *job, const HttpReply *reply) {
  g_autoptr(GString) error = g_string_new(reply->error);
  for (const char *const *name = SECRET_SETTINGS; *name; name++)
    if (config_get(job->session->config, *name))
      g_string_replace(error, config_get(job->session->config, *name), "******", 0);
  fail(job, "the login to Keystone failed: %s", error->str);
}

static void take_login(Job *job, const char *id, Value *token) {
  Session *session = job->session;
  Value *project = get(job, token, "project");
  if (!*id || !token) {
    fail(job, "auth_url does not answer as Keystone v3 does");
  } else if (!project) {
    fail(job, "the login is to no project: set project_name or project_id");
  } else if (session->project && !says(job, project, "id", session->project)) {
    fail(job, "the renewed token is for another project");
  } else {
    if (!session->project) {
      session->project = g_strdup(text_at(job, project, "id"));
      session->project_name = g_strdup(text_at(job, project, "name"));
      session->user = g_strdup(text_at(job, get(job, token, "user"), "id"));
      session->endpoints = endpoints_new(job, session->config, token);
    }
    g_free(session->token);
    session->token = g_strdup(id);
    session->renewal = renewal_time(job, token);
  }
}

static void log_in(Job *job) {
  Config *config = job->session->config;
  const char *keystone = url_with_version(job, config_get(config, "auth_url"), "v3");
  HttpRequest request = {.method = "POST",
                         .url = print(job, "%s/auth/tokens", keystone),
                         .body = login_request(job),
                         .is_repeatable = true,
                         .follows_redirects = true};
  if (!is_going(job))
    return;
  HttpReply reply = http_send(job, config, &request);
  if (is_success(&reply))
    take_login(job, reply.token, get(job, reply.body, "token"));
  else
    report_failed_login(job, &reply);
}

/* Of the threads whose token was refused, only the first logs in again. NULL on failure. */
static const char *valid_token(Job *job, const char *refused) {
  Session *session = job->session;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&session->lock);
  if (!session->token || !g_strcmp0(session->token, refused) ||
      g_get_real_time() >= session->renewal)
    log_in(job);
  return is_going(job) ? print(job, "%s", session->token) : NULL;
}

static Session *session_for(Config *config) {
  static GMutex lock;
  static GSList *sessions;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  for (GSList *each = sessions; each; each = each->next)
    if (config_equal(((Session *)each->data)->config, config))
      return each->data;
  Session *session = g_new0(Session, 1);
  session->config = g_hash_table_ref(config);
  sessions = g_slist_prepend(sessions, session);
  return session;
}

bool session_open(Job *job, const char *cloud) {
  g_autoptr(Config) config = config_load(job, cloud);
  job->session = config ? session_for(config) : NULL;
  return job->session && valid_token(job, NULL);
}

bool session_ensure(Job *job) {
  return job->session || session_open(job, text_at(job, host->binding(job->call), "cloud"));
}

static void copy_setting(gpointer name, gpointer text, gpointer config) {
  g_hash_table_insert(config, g_strdup(name), g_strdup(text));
}

bool session_switch(Job *job, Value *settings, bool inherits) {
  g_autoptr(Config) config = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  if (inherits && session_ensure(job))
    g_hash_table_foreach(job->session->config, copy_setting, config);
  for (size_t i = 0; i < count(job, settings); i++) {
    const char *name = key_at(job, settings, i), *text = text_of(job, item(job, settings, i));
    if (*text)
      g_hash_table_insert(config, g_strdup(name), g_strdup(text));
    else
      g_hash_table_remove(config, name);
  }
  if (!is_going(job))
    return false;
  job->session = session_for(config);
  return valid_token(job, NULL);
}

const char *session_user(Job *job) {
  return session_ensure(job) && job->session->user ? job->session->user : "";
}

Value *session_place(Job *job) {
  const Session *session = session_ensure(job) ? job->session : NULL;
  if (!session || !session->project)
    return NULL;
  return map_of(job, "project", string(job, session->project), "project_name",
                string(job, session->project_name), "region",
                string(job, endpoints_region(session->endpoints)), NULL);
}

const char *session_endpoint(Job *job, const Service *service) {
  return session_ensure(job) && is_going(job)
             ? endpoints_find(job, job->session->endpoints, service)
             : "";
}

HttpReply session_send(Job *job, const Service *service, HttpRequest request) {
  HttpReply reply = {.error = ""};
  if (!session_ensure(job))
    return reply;
  request.url = print(job, "%s/%s", session_endpoint(job, service), request.url);
  for (int attempt = 0; attempt < 2 && (request.token = valid_token(job, request.token));
       attempt++) {
    reply = http_send(job, job->session->config, &request);
    if (reply.status != 401)
      break;
  }
  return reply;
}
