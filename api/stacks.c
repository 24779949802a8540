/* Looking at stacks. */
#include "api/handlers.h"

#include "api/listing.h"
#include "api/shapes.h"
#include "base/error.h"
#include "base/text.h"
#include "templates/merged.h"
#include "templates/sent.h"

typedef enum { IN_BRIEF, IN_DETAIL, WITH_OUTPUTS } Extent;

static Value *describe(const Exchange *exchange, const Stack *stack, Extent extent,
                       GError **error) {
  const StackView *view = &exchange->view;
  g_autoptr(Value) options = stack_view_options(view, error);
  g_autoptr(Value) document =
      options && extent > IN_BRIEF ? stack_view_template(view, stack, error) : value_null();
  if (!options || !document)
    return NULL;
  Health health = stack_health(view, stack);
  StackFacts facts = {.name = stack->row.name,
                      .uuid = stack->row.uuid,
                      .options = options,
                      .parameters = stack->row.parameters,
                      .document = document,
                      .parent = stack->owner ? stack->owner->stack : NULL,
                      .created_at = health.created_at,
                      .updated_at = health.updated_at};
  g_auto(Builder) fields = {0};
  shape_stack(&fields, exchange, &facts);
  builder_set(&fields, "stack_status", value_string(status_name(health.status)));
  builder_set(&fields, "stack_status_reason", stack_reason(health.status, health.reason));
  if (extent >= IN_DETAIL)
    shape_stack_details(&fields, &facts);
  if (extent == WITH_OUTPUTS)
    builder_set(&fields, "outputs", shape_outputs(&stack->row, document, true));
  return builder_map(&fields);
}

bool show_stack(Exchange *exchange, GError **error) {
  bool has_outputs = true;
  return query_flag(exchange, "resolve_outputs", &has_outputs, error) &&
         reply_with(exchange, "stack",
                    describe(exchange, exchange->view.stack, has_outputs ? WITH_OUTPUTS : IN_DETAIL,
                             error));
}

static bool passes_tags(const Exchange *exchange, const Value *tags) {
  static const struct {
    const char *parameter;
    bool needs_all, is_negated;
  } tests[] = {{"tags", true, false},
               {"tags_any", false, false},
               {"not_tags", true, true},
               {"not_tags_any", false, true}};
  for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
    const Value *given = query_get(exchange, tests[i].parameter);
    g_autoptr(Value) wanted = given && given->length ? text_split(given, ',') : NULL;
    size_t found = 0;
    for (size_t j = 0; j < value_count(wanted); j++)
      found += value_holds(tags, value_item(wanted, j));
    if (wanted && (tests[i].needs_all ? found == wanted->length : found > 0) == tests[i].is_negated)
      return false;
  }
  return true;
}

typedef struct {
  Extent extent;
  bool has_nested;
  GArray *found; /* Found */
} Search;

typedef struct {
  int64_t id;
  Value *stack;
} Found;

static bool search_stack(const Exchange *exchange, Search *search, const Stack *stack,
                         GError **error) {
  static const Filter filters[] = {
      {"id", "id", MATCH_WHOLE},
      {"name", "stack_name", MATCH_WHOLE},
      {"stack_name", "stack_name", MATCH_WHOLE},
      {"status", "stack_status", MATCH_STATUS},
      {"stack_status", "stack_status", MATCH_STATUS},
      {"action", "stack_status", MATCH_ACTION},
      {"stack_action", "stack_status", MATCH_ACTION},
      {"owner_id", "parent", MATCH_WHOLE},
      {"parent", "parent", MATCH_WHOLE},
      {"tenant", "project", MATCH_WHOLE},
      {0},
  };
  g_autoptr(Value) item = describe(exchange, stack, search->extent, error);
  if (!item)
    return false;
  if (listing_admits(exchange, filters, item) && passes_tags(exchange, value_get(item, "tags")))
    g_array_append_vals(search->found, &(Found){stack->row.id, value_ref(item)}, 1);
  for (guint i = 0; i < stack->instances->len; i++) {
    const Stack *child = stack_instance(stack, i)->child;
    if (child && !search_stack(exchange, search, child, error))
      return false;
  }
  return true;
}

/* One that has gone since it was named is passed over. */
static bool search_tree(Exchange *exchange, Search *search, const Value *root, GError **error) {
  g_autoptr(GError) cause = NULL;
  if (!exchange_open_stack(exchange, value_text(root), NULL, &cause))
    return cause->domain == FAULT_ERROR || fail(error, cause->code, "%s", cause->message);
  return (!search->has_nested || stack_view_read(&exchange->view, UINT64_MAX, error)) &&
         search_stack(exchange, search, exchange->view.root, error);
}

static void found_clear(gpointer found) { value_unref(((Found *)found)->stack); }

static int compare_ages(gconstpointer a, gconstpointer b) {
  return (((const Found *)a)->id > ((const Found *)b)->id) -
         (((const Found *)a)->id < ((const Found *)b)->id);
}

/* Oldest first. */
static Value *find_stacks(Exchange *exchange, Extent extent, bool has_nested, GError **error) {
  g_autoptr(Value) roots = root_names(exchange->engine, error);
  g_autoptr(GArray) found = g_array_new(false, false, sizeof(Found));
  g_array_set_clear_func(found, found_clear);
  Search search = {extent, has_nested, found};
  for (size_t i = 0; i < value_count(roots); i++)
    if (!search_tree(exchange, &search, value_item(roots, i), error))
      return NULL;
  g_array_sort(found, compare_ages);
  g_auto(Builder) stacks = {0};
  for (guint i = 0; i < found->len; i++)
    builder_add(&stacks, value_ref(g_array_index(found, Found, i).stack));
  return roots ? builder_list(&stacks) : NULL;
}

bool list_stacks(Exchange *exchange, GError **error) {
  bool has_nested = false;
  bool has_count = false;
  Paging paging;
  if (!query_flag(exchange, "show_nested", &has_nested, error) ||
      !query_flag(exchange, "with_count", &has_count, error) ||
      !paging_read(&paging, exchange, error))
    return false;
  g_autoptr(Value) stacks = find_stacks(exchange, IN_BRIEF, has_nested, error);
  g_autoptr(Value) page = stacks ? listing_page(stacks, &paging, error) : NULL;
  if (!page)
    return false;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "stacks", value_ref(page));
  if (page->length && page->length == paging.limit) {
    g_autofree char *next =
        listing_next_url(exchange, value_get(value_item(page, page->length - 1), "id"));
    builder_set(&fields, "links", value_list((Value *[]){link_to("next", next)}, 1));
  }
  if (has_count)
    builder_set(&fields, "count", value_integer(stacks->length));
  return reply(exchange, 200, builder_map(&fields));
}

bool list_stacks_in_detail(Exchange *exchange, GError **error) {
  return reply_with(exchange, "stacks", find_stacks(exchange, IN_DETAIL, false, error));
}

static Value *template_of(const Exchange *exchange, GError **error) {
  return stack_view_template(&exchange->view, exchange->view.stack, error);
}

bool show_template(Exchange *exchange, GError **error) {
  if (!exchange->view.stack->row.template_path && exchange->view.stack->owner)
    return refuse(error, FAULT_NOT_OFFERED, "hearth makes no template for a group or a chain");
  Value *document = template_of(exchange, error);
  return document && reply(exchange, 200, document);
}

static Input *input_of(const Exchange *exchange, GError **error) {
  return input_load(exchange->engine->store, exchange->view.root->row.input_id, error);
}

bool show_environment(Exchange *exchange, GError **error) {
  const Stack *stack = exchange->view.stack;
  g_autoptr(Input) input = input_of(exchange, error);
  if (!input)
    return false;
  g_autoptr(Value) sections = merged_environment(input, engine_limits(exchange->engine), true);
  g_auto(Builder) fields = {0};
  builder_extend(&fields, sections);
  if (stack->owner) /* the root's are not its own */
    builder_set(&fields, "parameters",
                stack->row.parameters ? without_unknowns(stack->row.parameters)
                                      : value_empty_map());
  return reply(exchange, 200, builder_map(&fields));
}

bool show_files(Exchange *exchange, GError **error) {
  g_autoptr(Input) input = input_of(exchange, error);
  return input && reply(exchange, 200, input_keyed_files(input));
}

bool list_outputs(Exchange *exchange, GError **error) {
  g_autoptr(Value) document = template_of(exchange, error);
  return document && reply_with(exchange, "outputs",
                                shape_outputs(&exchange->view.stack->row, document, false));
}

bool show_output(Exchange *exchange, GError **error) {
  const Stack *stack = exchange->view.stack;
  g_autoptr(Value) key = value_string(exchange->names[0]);
  ptrdiff_t index = count_outputs(&stack->row) ? value_find(stack->row.outputs, key) : -1;
  if (index < 0)
    return refuse(error, FAULT_NO_PART, "the stack %s has no output %s",
                  value_text(stack->row.name), exchange->names[0]);
  g_autoptr(Value) document = template_of(exchange, error);
  return document &&
         reply_with(exchange, "output", shape_output(&stack->row, document, index, true));
}
