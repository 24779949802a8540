#include "plugins/openstack/values.h"

#include <arpa/inet.h>

int32_t kind_of(Job *job, Value *value) { return host->kind(job->call, value); }

size_t count(Job *job, Value *container) { return host->count(job->call, container); }

Value *item(Job *job, Value *container, size_t index) {
  return host->item(job->call, container, index);
}

const char *key_at(Job *job, Value *map, size_t index) {
  return text_of(job, host->key(job->call, map, index));
}

bool has(Job *job, Value *map, const char *key) { return host->get(job->call, map, key); }

Value *get(Job *job, Value *map, const char *key) {
  Value *value = host->get(job->call, map, key);
  return kind_of(job, value) == HEARTH_NULL ? NULL : value;
}

Value *given(Job *job, Value *map, const char *key) {
  Value *value = get(job, map, key);
  return kind_of(job, value) == HEARTH_STRING && !*text_of(job, unmarked(job, value)) ? NULL
                                                                                      : value;
}

const char *text_of(Job *job, Value *value) {
  const char *text = kind_of(job, value) > HEARTH_NULL
                         ? host->text(job->call, value, HEARTH_TEXT_PLAIN, NULL)
                         : "";
  return text ? text : "";
}

const char *json_text(Job *job, Value *value) {
  return host->text(job->call, value, HEARTH_TEXT_JSON, NULL);
}

const char *text_at(Job *job, Value *map, const char *key) {
  return text_of(job, get(job, map, key));
}

bool says(Job *job, Value *map, const char *key, const char *text) {
  return g_str_equal(text_at(job, map, key), text);
}

bool is_true_at(Job *job, Value *map, const char *key) {
  return host->truth(job->call, unmarked(job, get(job, map, key)));
}

int64_t integer_at(Job *job, Value *map, const char *key) {
  int64_t number = 0;
  host->integer(job->call, get(job, map, key), &number);
  return number;
}

Value *find_by(Job *job, Value *list, const char *key, const char *text) {
  for (size_t i = 0; i < count(job, list); i++)
    if (says(job, item(job, list, i), key, text))
      return item(job, list, i);
  return NULL;
}

Value *column(Job *job, Value *list, const char *key) {
  Value *values = NULL;
  for (size_t i = 0; i < count(job, list); i++)
    values = appended(job, values, get(job, item(job, list, i), key));
  return values;
}

Value *unmarked(Job *job, Value *value) {
  return host->is_secret(job->call, value) ? host->mark(job->call, value, false) : value;
}

bool is_same(Job *job, Value *a, Value *b) {
  return a == b || host->equal(job->call, unmarked(job, a), unmarked(job, b));
}

char *normalized_address(const char *text) {
  g_autofree char *address = g_strndup(text, strcspn(text, "/"));
  struct in6_addr bytes;
  char shortest[INET6_ADDRSTRLEN];
  if (inet_pton(AF_INET6, address, &bytes) == 1)
    return g_strconcat(inet_ntop(AF_INET6, &bytes, shortest, sizeof shortest),
                       text + strlen(address), NULL);
  bool is_mac = strlen(text) == strlen("00:00:00:00:00:00") && text[2] == ':' &&
                !text[strspn(text, "0123456789abcdefABCDEF:")];
  return is_mac ? g_ascii_strdown(text, -1) : g_strdup(text);
}

/* The most specific items are matched first, so that a vaguer one does not take their match. */
bool satisfies_each(Job *job, Value *real_list, Value *wanted_list) {
  size_t offered = count(job, real_list), most = 0;
  g_autofree bool *is_taken = g_new0(bool, offered + 1);
  for (size_t i = 0; i < count(job, wanted_list); i++)
    most = MAX(most, count(job, item(job, wanted_list, i)));
  for (size_t keys = most + 1; keys--;)
    for (size_t i = 0; i < count(job, wanted_list); i++) {
      Value *wanted = item(job, wanted_list, i);
      size_t j = 0;
      if (count(job, wanted) != keys)
        continue;
      while (j < offered && (is_taken[j] || !satisfies(job, item(job, real_list, j), wanted)))
        j++;
      if (j == offered)
        return false;
      is_taken[j] = true;
    }
  return true;
}

bool satisfies(Job *job, Value *real, Value *wanted) {
  if (kind_of(job, wanted) == HEARTH_LIST)
    return count(job, real) == count(job, wanted) && satisfies_each(job, real, wanted);
  if (kind_of(job, wanted) == HEARTH_MAP) {
    for (size_t i = 0; i < count(job, wanted); i++)
      if (!satisfies(job, get(job, real, key_at(job, wanted, i)), item(job, wanted, i)))
        return false;
    return true;
  }
  if (kind_of(job, real) == HEARTH_FLOAT && host->equal(job->call, real, wanted))
    return true;
  g_autofree char *real_text = normalized_address(text_of(job, real));
  g_autofree char *wanted_text = normalized_address(text_of(job, wanted));
  return g_str_equal(real_text, wanted_text);
}

Value *string(Job *job, const char *text) {
  return text ? host->make_string(job->call, text, strlen(text)) : NULL;
}

Value *integer(Job *job, int64_t number) { return host->make_integer(job->call, number); }

Value *json(Job *job, const char *text) {
  return text ? host->parse_json(job->call, text, strlen(text)) : NULL;
}

const char *print(Job *job, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return text_of(job, string(job, text));
}

/* A secret key would make the whole map secret. */
static void add_pair(Job *job, GPtrArray *pairs, const char *key, Value *value) {
  if (!value)
    return;
  g_ptr_array_add(pairs, (gpointer)unmarked(job, string(job, key)));
  g_ptr_array_add(pairs, (gpointer)value);
}

static void add_entries(Job *job, GPtrArray *pairs, Value *map, const char *except) {
  for (size_t i = 0; i < count(job, map); i++) {
    if (except && g_str_equal(key_at(job, map, i), except))
      continue;
    g_ptr_array_add(pairs, (gpointer)host->key(job->call, map, i));
    g_ptr_array_add(pairs, (gpointer)item(job, map, i));
  }
}

static Value *map_from(Job *job, const GPtrArray *pairs) {
  return host->make_map(job->call, (Value *const *)pairs->pdata, pairs->len / 2);
}

Value *map_of(Job *job, ...) {
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  va_list arguments;
  va_start(arguments, job);
  for (const char *key; (key = va_arg(arguments, const char *));)
    add_pair(job, pairs, key, va_arg(arguments, Value *));
  va_end(arguments);
  return map_from(job, pairs);
}

Value *with(Job *job, Value *map, const char *key, Value *value) {
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  add_entries(job, pairs, map, value ? NULL : key);
  add_pair(job, pairs, key, value);
  return map_from(job, pairs);
}

Value *merged(Job *job, Value *map, Value *overrides) {
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  add_entries(job, pairs, map, NULL);
  add_entries(job, pairs, overrides, NULL);
  return map_from(job, pairs);
}

Value *list_from(Job *job, const GPtrArray *values) {
  return host->make_list(job->call, (Value *const *)values->pdata, values->len);
}

Value *appended(Job *job, Value *list, Value *last) {
  g_autoptr(GPtrArray) values = g_ptr_array_new();
  for (size_t i = 0; i < count(job, list); i++)
    g_ptr_array_add(values, (gpointer)item(job, list, i));
  if (last)
    g_ptr_array_add(values, (gpointer)last);
  return list_from(job, values);
}
