/* Events. A stored one has a path. Heat's belong to a stack, and a nested stack has its own beside
 * those of the resource that owns it, so one row may give two. */
#include "api/handlers.h"

#include "api/listing.h"
#include "api/shapes.h"

#include <inttypes.h>
#include <string.h>

/* An event's id is its place in time, so that a marker still serves when its event has gone. */
typedef struct {
  uint64_t deployment, number;
} Moment;

typedef struct {
  const Exchange *exchange;
  uint64_t depth;
  Moment after, before;
  char *path;     /* of the stack that was asked about */
  char *root_url; /* with a depth, that stack's */
  Builder events;
  bool ends_in_cancel; /* the last of them is the root's, for a cancelled update */
} Gathering;

static void gathering_clear(Gathering *gathering) {
  g_free(gathering->path);
  g_free(gathering->root_url);
  builder_clear(&gathering->events);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

static bool precedes(Moment a, Moment b) {
  return a.deployment < b.deployment || (a.deployment == b.deployment && a.number < b.number);
}

static bool parse_moment(const char *id, Moment *moment) {
  g_auto(GStrv) parts = g_strsplit(id, "-", 2);
  return g_strv_length(parts) == 2 &&
         g_ascii_string_to_unsigned(parts[0], 10, 0, INT64_MAX, &moment->deployment, NULL) &&
         g_ascii_string_to_unsigned(parts[1], 10, 0, INT64_MAX, &moment->number, NULL);
}

/* What an event is about. The last two are nullable. */
typedef struct {
  const Stack *stack;
  bool is_the_stack;
  const Value *name, *physical_id, *type;
} Subject;

static Value *links_of(const Gathering *gathering, const Subject *subject, const Value *id) {
  const StackRow *row = &subject->stack->row;
  g_autofree char *stack = url_of_stack(gathering->exchange, row->name, row->uuid);
  g_autofree char *resource = url_of_resource(stack, subject->name);
  g_autofree char *own = g_strconcat(resource, "/events/", value_text(id), NULL);
  g_auto(Builder) links = {0};
  builder_add(&links, link_to("self", own));
  builder_add(&links, link_to("resource", resource));
  builder_add(&links, link_to("stack", stack));
  if (gathering->root_url)
    builder_add(&links, link_to("root_stack", gathering->root_url));
  return builder_list(&links);
}

static void add_event(Gathering *gathering, const EventRow *row, const Subject *subject) {
  static const Filter filters[] = {
      {"resource_name", "resource_name", MATCH_WHOLE},
      {"resource_type", "resource_type", MATCH_WHOLE},
      {"resource_status", "resource_status", MATCH_STATUS},
      {"resource_action", "resource_status", MATCH_ACTION},
      {0},
  };
  /* A nested stack starts after its owner, and ends before it. */
  bool is_second = subject->is_the_stack == (row->status.phase == PHASE_IN_PROGRESS);
  Moment moment = {row->deployment_id, 2 * row->number + is_second};
  const char *only = gathering->exchange->names[0];
  if (!precedes(gathering->after, moment) || !precedes(moment, gathering->before) ||
      (only && !value_is_text(subject->name, only)))
    return;
  g_autoptr(Value) id =
      value_string_take(g_strdup_printf("%" PRIu64 "-%" PRIu64, moment.deployment, moment.number));
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_ref(id));
  builder_set(&fields, "links", links_of(gathering, subject, id));
  builder_set(&fields, "event_time", time_value(row->time));
  builder_set(&fields, "resource_name", value_ref(subject->name));
  builder_set(&fields, "logical_resource_id", value_ref(subject->name));
  builder_set(&fields, "physical_resource_id", text_or(subject->physical_id, ""));
  builder_set(&fields, "resource_type",
              text_or(subject->type, subject->is_the_stack ? "OS::Heat::Stack" : ""));
  builder_set(&fields, "resource_status", value_string(status_name(row->status)));
  builder_set(&fields, "resource_status_reason",
              subject->is_the_stack ? stack_reason(row->status, row->reason)
                                    : text_or(row->reason, "state changed"));
  g_autoptr(Value) event = builder_map(&fields);
  if (listing_admits(gathering->exchange, filters, event))
    builder_add(&gathering->events, g_steal_pointer(&event));
  gathering->ends_in_cancel = false;
}

static void add_event_of_stack(Gathering *gathering, const EventRow *row, const Stack *stack) {
  add_event(gathering, row, &(Subject){stack, true, stack->row.name, stack->row.uuid, NULL});
}

/* A row has only a path, where other instances may have been before this one. */
static bool is_about(const EventRow *row, const Instance *instance) {
  return row->time >= instance->row.created_at &&
         (row->status.verb != VERB_DELETE || instance->row.status.verb == VERB_DELETE);
}

static void add_events_below(Gathering *gathering, const EventRow *row, const Stack *stack,
                             const char *path, uint64_t depth) {
  size_t length = strcspn(path, "/");
  g_autoptr(Value) name = value_string_sized(path, length);
  const Instance *instance = stack_current(stack, name);
  const Stack *child = instance && depth ? instance->child : NULL;
  if (path[length]) {
    if (child && row->time >= instance->row.created_at)
      add_events_below(gathering, row, child, path + length + 1, depth - 1);
    return;
  }
  bool is_current = instance && is_about(row, instance);
  bool is_starting = row->status.phase == PHASE_IN_PROGRESS;
  if (is_current && child && !is_starting)
    add_event_of_stack(gathering, row, child);
  add_event(gathering, row,
            &(Subject){stack, false, name, is_current ? instance->row.physical_id : NULL,
                       instance ? instance->row.type : NULL});
  if (is_current && child && is_starting)
    add_event_of_stack(gathering, row, child);
}

/* In Heat an update that is cancelled turns into its rollback, and never fails. A client that waits
 * for the outcome stops at the first event of the stack that looks like one. */
static void add_event_of_root(Gathering *gathering, const EventRow *row, const Stack *root) {
  Builder *events = &gathering->events;
  if (gathering->ends_in_cancel && status_is(row->status, VERB_ROLLBACK, PHASE_IN_PROGRESS))
    value_unref(builder_parts(events)[--events->count]);
  size_t earlier = events->count;
  add_event_of_stack(gathering, row, root);
  gathering->ends_in_cancel = events->count > earlier && row->status.verb == VERB_UPDATE &&
                              value_is_text(row->reason, CANCELLED);
}

static void visit_row(void *data, void *context) {
  const EventRow *row = data;
  Gathering *gathering = context;
  const Stack *stack = gathering->exchange->view.stack;
  const char *path = value_text(row->path);
  if (!g_str_has_prefix(path, gathering->path) ||
      (stack->owner && row->time < stack->owner->row.created_at))
    return;
  path += strlen(gathering->path);
  const Instance *owner = stack->owner;
  if (*path && (!owner || *path == '/'))
    add_events_below(gathering, row, stack, path + (owner != NULL), gathering->depth);
  else if (!owner)
    add_event_of_root(gathering, row, stack);
  else if (!*path && is_about(row, owner))
    add_event_of_stack(gathering, row, stack);
}

/* Oldest first. */
static Value *gather(Gathering *gathering, GError **error) {
  const Exchange *exchange = gathering->exchange;
  const Stack *stack = exchange->view.stack;
  gathering->path = stack->owner ? instance_path(stack->owner) : g_strdup("");
  if (gathering->depth)
    gathering->root_url = url_of_stack(exchange, stack->row.name, stack->row.uuid);
  return stack_view_read(&exchange->view, gathering->depth, error) &&
                 store_each(exchange->engine->store, QUERY_EVENTS, exchange->view.root->row.id,
                            NULL, visit_row, gathering, error)
             ? builder_list(&gathering->events)
             : NULL;
}

static bool take_marker(Gathering *gathering, Paging *paging, GError **error) {
  bool is_by_time = !paging->keys || value_is_text(value_item(paging->keys, 0), "event_time");
  if (!paging->marker || !is_by_time)
    return true;
  const char *marker = value_text(g_steal_pointer(&paging->marker));
  return parse_moment(marker, paging->is_descending ? &gathering->before : &gathering->after) ||
         refuse(error, FAULT_BAD_REQUEST, "the marker %s is no event's id", marker);
}

bool list_events(Exchange *exchange, GError **error) {
  g_auto(Gathering) gathering = {.exchange = exchange, .before = {UINT64_MAX, 0}};
  Paging paging;
  if (!query_count(exchange, "nested_depth", &gathering.depth, error) ||
      !paging_read(&paging, exchange, error) || !take_marker(&gathering, &paging, error))
    return false;
  g_autoptr(Value) events = gather(&gathering, error);
  if (events && !events->length && exchange->names[0] && !exchange_find_resource(exchange, error))
    return false;
  return events && reply_with(exchange, "events", listing_page(events, &paging, error));
}

bool show_event(Exchange *exchange, GError **error) {
  Moment moment = {0};
  parse_moment(exchange->names[1], &moment);
  g_auto(Gathering) gathering = {.exchange = exchange,
                                 .after = {moment.deployment, moment.number - 1},
                                 .before = {moment.deployment, moment.number + 1}};
  g_autoptr(Value) events = gather(&gathering, error);
  if (events && !events->length)
    return refuse(error, FAULT_NO_ROUTE, "%s has no event %s", exchange->names[0],
                  exchange->names[1]);
  return events && reply_with(exchange, "event", value_ref(value_item(events, 0)));
}
