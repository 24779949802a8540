#include "plugins/openstack/http.h"

#include "plugins/openstack/values.h"

#include <curl/curl.h>

enum {
  ATTEMPTS = 6,
  MOST_REDIRECTS = 5,
  FIRST_BACK_OFF_MILLISECONDS = 250,
  LONGEST_RETRY_AFTER_SECONDS = 60,
  CONNECT_SECONDS = 30,
  ANSWER_SECONDS = 300,
  LONGEST_ANSWER = 64 << 20,
  LONGEST_MESSAGE = 600,
};

/* A handle keeps its connections open, so handles are used again. */
static GAsyncQueue *idle_handles(void) {
  static GAsyncQueue *handles;
  if (g_once_init_enter(&handles)) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    g_once_init_leave(&handles, g_async_queue_new());
  }
  return handles;
}

static size_t receive(char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *answer) {
  return g_string_append_len(answer, bytes, (gssize)size)->len > LONGEST_ANSWER ? 0 : size;
}

static int should_abort(void *job, G_GNUC_UNUSED curl_off_t to_receive,
                        G_GNUC_UNUSED curl_off_t received, G_GNUC_UNUSED curl_off_t to_send,
                        G_GNUC_UNUSED curl_off_t sent) {
  return is_cancelled(job);
}

static void configure(CURL *curl, Config *config) {
  const char *timeout = config_get(config, "api_timeout");
  double seconds = timeout ? g_ascii_strtod(timeout, NULL) : 0;
  bool verifies = !config_is(config, "verify", false) && !config_is(config, "insecure", true);
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "hearth/" PACKAGE_VERSION);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                   (long)(1000 * (seconds > 0 ? MIN(seconds, 1e6) : ANSWER_SECONDS)));
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, verifies ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, verifies ? 2L : 0L);
  curl_easy_setopt(curl, CURLOPT_SSLCERT, config_get(config, "cert"));
  curl_easy_setopt(curl, CURLOPT_SSLKEY, config_get(config, "key"));
  if (config_get(config, "cacert")) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, config_get(config, "cacert"));
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
  }
  char *pem = (char *)config_get(config, CA_TEXT_SETTING);
  if (pem) {
    curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB,
                     (&(struct curl_blob){pem, strlen(pem), CURL_BLOB_COPY}));
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
  }
}

/* With the same method and body, and never from TLS to plain text. */
static void follow_redirects(CURL *curl, const char *url) {
  bool is_plain = !g_ascii_strncasecmp(url, "http:", strlen("http:"));
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
  curl_easy_setopt(curl, CURLOPT_POSTREDIR, (long)CURL_REDIR_POST_ALL);
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, is_plain ? "http,https" : "https");
}

bool is_header(const char *name, const char *value) {
  return g_regex_match_simple("^[\\w!#$%&'*+.^`|~-]+\\z", name, G_REGEX_RAW, 0) &&
         !strpbrk(value, "\r\n");
}

static struct curl_slist *headers_of(Job *job, const HttpRequest *request) {
  struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
  for (size_t i = 0; i < count(job, request->headers); i++) {
    const char *name = key_at(job, request->headers, i);
    const char *value = text_of(job, item(job, request->headers, i));
    if (!is_header(name, value))
      fail(job, "\"%s\" and its value cannot be sent as a header", name);
    /* To libcurl, "Name:" means no such header, and "Name;" an empty one. */
    headers = curl_slist_append(headers, print(job, "%s%s%s", name, *value ? ": " : ";", value));
  }
  if (!has(job, request->headers, "Accept"))
    headers = curl_slist_append(headers, "Accept: application/json");
  if (!request->body && g_strv_contains(NAMES("PUT", "POST"), request->method))
    headers = curl_slist_append(headers, "Content-Length: 0");
  if (request->body && !has(job, request->headers, "Content-Type"))
    headers = curl_slist_append(headers, "Content-Type: application/json");
  if (request->token)
    headers = curl_slist_append(headers, print(job, "X-Auth-Token: %s", request->token));
  if (request->version)
    headers = curl_slist_append(headers, print(job, "OpenStack-API-Version: %s", request->version));
  return headers;
}

static const char *header(Job *job, CURL *curl, const char *name) {
  struct curl_header *found;
  bool is_there = curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK;
  return is_there && g_str_is_ascii(found->value) ? print(job, "%s", found->value) : "";
}

static Value *all_headers(Job *job, CURL *curl) {
  Value *headers = map_of(job, NULL);
  for (struct curl_header *each = NULL;
       (each = curl_easy_nextheader(curl, CURLH_HEADER, -1, each));) {
    g_autofree char *name = g_ascii_strdown(each->name, -1);
    if (g_str_is_ascii(name) && g_utf8_validate(each->value, -1, NULL))
      headers = with(job, headers, name, string(job, each->value));
  }
  return headers;
}

/* Services give their message different keys, and some wrap it in an object. */
static const char *message_in(Job *job, Value *body) {
  Value *error = get(job, body, "error");
  Value *wrapped = kind_of(job, error) == HEARTH_MAP ? error : item(job, body, 0);
  for (const char *const *key = NAMES("message", "faultstring", "description", "type"); *key; key++)
    if (has(job, wrapped, *key) || has(job, body, *key))
      return text_at(job, has(job, wrapped, *key) ? wrapped : body, *key);
  return "";
}

/* A proxy's page is not quoted. */
static const char *describe_refusal(Job *job, const HttpReply *reply) {
  const char *words = message_in(job, reply->body);
  g_autofree char *start =
      g_utf8_substring(words, 0, MIN(g_utf8_strlen(words, -1), LONGEST_MESSAGE));
  g_strstrip(g_strdelimit(start, "\r\n", ' '));
  return print(job, "HTTP %ld%s%s", reply->status, *start ? ": " : "", start);
}

static HttpReply exchange(Job *job, CURL *curl, const HttpRequest *request) {
  g_autoptr(GString) answer = g_string_new(NULL);
  char error[CURL_ERROR_SIZE] = "";
  HttpReply reply = {.token = ""};
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error);
  CURLcode code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
  if (code != CURLE_OK) {
    long sent = 0;
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
    g_autofree char *words = g_utf8_make_valid(*error ? error : curl_easy_strerror(code), -1);
    reply.error = print(job, "%s", words);
    reply.is_in_doubt = sent > 0;
    return reply;
  }
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  reply.body = host->parse_json(job->call, answer->str, answer->len);
  if (request->wants_text && g_utf8_validate_len(answer->str, answer->len, NULL))
    reply.text = host->make_string(job->call, answer->str, answer->len);
  reply.headers = request->wants_headers ? all_headers(job, curl) : NULL;
  reply.token = header(job, curl, "X-Subject-Token");
  reply.error = is_success(&reply) ? NULL : describe_refusal(job, &reply);
  reply.is_in_doubt =
      reply.status >= 500 && reply.status != 501; /* a proxy may have passed it on */
  return reply;
}

/* Only the URL can hold a secret, so the rest goes in the format, which the host does not mask. */
static HttpReply perform(Job *job, CURL *curl, const HttpRequest *request) {
  gint64 started = g_get_monotonic_time();
  HttpReply reply = exchange(job, curl, request);
  double milliseconds = (double)(g_get_monotonic_time() - started) / 1000;
  g_autoptr(GUri) uri = g_uri_parse(request->url, G_URI_FLAGS_ENCODED, NULL);
  g_autofree char *url = uri ? g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO) : NULL;
  const char *status = reply.status ? print(job, "%ld", reply.status) : "no answer";
  host->log(job->call, print(job, "%s %%s: %s (%.1f ms)", request->method, status, milliseconds),
            url ? url : "(a malformed URL)");
  return reply;
}

static bool is_worth_repeating(CURL *curl, const HttpRequest *request, const HttpReply *reply) {
  long system_error = 0;
  curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &system_error);
  if (reply->is_in_doubt)
    return request->is_repeatable;
  return reply->status ? reply->status == 429 : system_error != 0;
}

/* This holds the thread, since constraints and the login cannot wait in any other way. Gives false
 * if the run is cancelled meanwhile. */
static bool back_off(Job *job, CURL *curl, int attempt) {
  const gint64 slice = 50 * G_TIME_SPAN_MILLISECOND;
  curl_off_t asked = 0; /* from seconds or from a date */
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &asked);
  double pause =
      (FIRST_BACK_OFF_MILLISECONDS << attempt) * g_random_double_range(0.75, 1.25) / 1000;
  if (asked > 0 || g_str_equal(header(job, curl, "Retry-After"), "0"))
    pause = (double)MIN(asked, LONGEST_RETRY_AFTER_SECONDS);
  gint64 end = g_get_monotonic_time() + (gint64)(pause * G_USEC_PER_SEC);
  while (!is_cancelled(job) && g_get_monotonic_time() < end)
    g_usleep(slice);
  return !is_cancelled(job);
}

HttpReply http_send(Job *job, Config *config, const HttpRequest *request) {
  CURL *curl = g_async_queue_try_pop(idle_handles());
  if (!curl && !(curl = curl_easy_init()))
    return (HttpReply){.token = "", .error = "libcurl cannot be started"};
  struct curl_slist *headers = headers_of(job, request);
  configure(curl, config);
  curl_easy_setopt(curl, CURLOPT_URL, request->url);
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
  curl_easy_setopt(curl, CURLOPT_NOBODY, g_str_equal(request->method, "HEAD") ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
  if (request->body)
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json_text(job, request->body));
  /* When a connection that it has used before dies, libcurl sends the request again by itself. */
  curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, request->is_repeatable ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, request->is_repeatable ? 0L : 1L);
  if (request->follows_redirects)
    follow_redirects(curl, request->url);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_abort);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, job);

  HttpReply reply =
      is_going(job) ? perform(job, curl, request) : (HttpReply){.token = "", .error = ""};
  for (int attempt = 0; attempt < ATTEMPTS - 1 && is_worth_repeating(curl, request, &reply) &&
                        back_off(job, curl, attempt);
       attempt++)
    reply = perform(job, curl, request);
  curl_easy_reset(curl);
  curl_slist_free_all(headers);
  g_async_queue_push(idle_handles(), curl);
  return reply;
}

bool is_success(const HttpReply *reply) { return reply->status / 100 == 2; }

const char *escaped(Job *job, const char *text) {
  g_autofree char *safe = g_uri_escape_string(text, NULL, false);
  return print(job, "%s", safe);
}
