#include "api/links.h"

#include "base/builder.h"

void url_append(GString *url, const char *segment) {
  g_string_append_uri_escaped(g_string_append_c(url, '/'), segment, NULL, false);
}

char *url_of_stack(const Exchange *exchange, const Value *name, const Value *uuid) {
  GString *url = g_string_append(g_string_new(exchange->base), "/stacks");
  url_append(url, value_text(name));
  url_append(url, value_text(uuid));
  return g_string_free(url, false);
}

char *url_of_resource(const char *stack_url, const Value *name) {
  GString *url = g_string_append(g_string_new(stack_url), "/resources");
  url_append(url, value_text(name));
  return g_string_free(url, false);
}

Value *link_to(const char *relation, const char *url) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "href", value_string(url));
  builder_set(&fields, "rel", value_string(relation));
  return builder_map(&fields);
}
