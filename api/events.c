/* Events. hearth stores an event under a resource's path. In Heat it belongs to a stack, and a
 * nested stack has events besides those of its owning resource, so one row may give two. */
#include "api/handlers.h"

#include "api/event_patterns.h"
#include "api/links.h"
#include "api/listing.h"
#include "api/shapes.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* An event's id is its position in the history, so a marker outlives its event. */
typedef struct {
  int64_t deployment, number;
} Moment;

typedef struct {
  const Exchange *exchange;
  uint64_t depth;
  Moment after, before;
  bool is_descending;
  uint64_t wanted; /* how many events are enough */
  bool has_tree;   /* the resources were read beforehand, not as events name them */
  char *path;      /* of the stack that was asked about */
  char *root_url;  /* with a depth, that stack's */
  Builder events;
} EventScan;

static void event_scan_clear(EventScan *scan) {
  g_free(scan->path);
  g_free(scan->root_url);
  builder_clear(&scan->events);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EventScan, event_scan_clear)

static bool precedes(Moment a, Moment b) {
  return a.deployment < b.deployment || (a.deployment == b.deployment && a.number < b.number);
}

static bool parse_moment(const char *id, Moment *moment) {
  g_auto(GStrv) parts = g_strsplit(id, "-", 2);
  guint64 numbers[2];
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_unsigned(parts[0], 10, 0, INT64_MAX, &numbers[0], NULL) ||
      !g_ascii_string_to_unsigned(parts[1], 10, 0, INT64_MAX - 1, &numbers[1], NULL))
    return false;
  *moment = (Moment){(int64_t)numbers[0], (int64_t)numbers[1]};
  return true;
}

/* What an event is about. The last two are nullable. */
typedef struct {
  const Stack *stack;
  bool is_the_stack;
  const Value *name, *physical_id, *type;
} Subject;

static Value *links_of(const EventScan *scan, const Subject *subject, const Value *id) {
  const StackRow *row = &subject->stack->row;
  g_autofree char *stack = url_of_stack(scan->exchange, row->name, row->uuid);
  g_autofree char *resource = url_of_resource(stack, subject->name);
  g_autofree char *own = g_strconcat(resource, "/events/", value_text(id), NULL);
  g_auto(Builder) links = {0};
  builder_add(&links, link_to("self", own));
  builder_add(&links, link_to("resource", resource));
  builder_add(&links, link_to("stack", stack));
  if (scan->root_url)
    builder_add(&links, link_to("root_stack", scan->root_url));
  return builder_list(&links);
}

static void add_event(EventScan *scan, const EventRow *row, const Subject *subject) {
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
  const char *only = scan->exchange->names[0];
  if (!precedes(scan->after, moment) || !precedes(moment, scan->before) ||
      (only && !value_is_text(subject->name, only)))
    return;
  g_autoptr(Value) id =
      value_string_take(g_strdup_printf("%" PRId64 "-%" PRId64, moment.deployment, moment.number));
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_ref(id));
  builder_set(&fields, "links", links_of(scan, subject, id));
  builder_set(&fields, "event_time", text_time(row->time));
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
  if (listing_admits(scan->exchange, filters, event))
    builder_add(&scan->events, g_steal_pointer(&event));
}

static void add_event_of_stack(EventScan *scan, const EventRow *row, const Stack *stack) {
  add_event(scan, row, &(Subject){stack, true, stack->row.name, stack->row.uuid, NULL});
}

/* Events are stored by path, so this one may be about an earlier instance at that path. */
static bool is_about(const EventRow *row, const Instance *instance) {
  return row->time >= instance->row.created_at &&
         (row->status.verb != VERB_DELETE || instance->row.status.verb == VERB_DELETE);
}

static void add_events_below(EventScan *scan, const EventRow *row, const Stack *stack,
                             const char *path, uint64_t depth) {
  size_t length = strcspn(path, "/");
  g_autoptr(Value) name = value_string_sized(path, length);
  const Instance *instance = stack_current(stack, name);
  const Stack *child = instance && depth ? instance->child : NULL;
  if (path[length]) {
    if (child && row->time >= instance->row.created_at)
      add_events_below(scan, row, child, path + length + 1, depth - 1);
    return;
  }
  bool is_current = instance && is_about(row, instance);
  bool is_starting = row->status.phase == PHASE_IN_PROGRESS;
  if (is_current && child && !is_starting)
    add_event_of_stack(scan, row, child);
  add_event(scan, row,
            &(Subject){stack, false, name, is_current ? instance->row.physical_id : NULL,
                       instance ? instance->row.type : NULL});
  if (is_current && child && is_starting)
    add_event_of_stack(scan, row, child);
}

static void note_rollback(void *row, void *is_rollback) {
  *(bool *)is_rollback = status_is(((EventRow *)row)->status, VERB_ROLLBACK, PHASE_IN_PROGRESS);
}

/* In Heat an update that is cancelled turns into its rollback, and never fails. A client that waits
 * for the outcome stops at the first event of the stack that looks like one. */
static bool add_event_of_root(EventScan *scan, const EventRow *row, GError **error) {
  const StackView *view = &scan->exchange->view;
  QueryArguments next_deployment = {.owner_id = view->root->row.id,
                                    .id = row->deployment_id,
                                    .number = INT64_MAX,
                                    .limit = 1,
                                    .path = "",
                                    .excluded_path = "/",
                                    .status = "%"};
  bool is_rolled_back = false;
  if (row->status.verb == VERB_UPDATE && value_is_text(row->reason, CANCELLED) &&
      !store_select(view->engine->store, QUERY_EVENTS_AFTER, &next_deployment, note_rollback,
                    &is_rolled_back, error))
    return false;
  if (!is_rolled_back)
    add_event_of_stack(scan, row, view->root);
  return true;
}

/* Adds none, one or two, oldest first. */
static bool add_events_of_row(EventScan *scan, const EventRow *row, GError **error) {
  const StackView *view = &scan->exchange->view;
  const Instance *owner = view->stack->owner;
  const char *path = value_text(row->path);
  if (!g_str_has_prefix(path, scan->path) || (owner && row->time < owner->row.created_at))
    return true;
  path += strlen(scan->path);
  if (!*path && !owner)
    return add_event_of_root(scan, row, error);
  if (!*path && is_about(row, owner))
    add_event_of_stack(scan, row, view->stack);
  if (owner && *path++ != '/')
    return true;
  if (!scan->has_tree && !stack_view_read_path(view, path, error))
    return false;
  add_events_below(scan, row, view->stack, path, scan->depth);
  return true;
}

static bool add_in_order(EventScan *scan, const EventRow *row, GError **error) {
  size_t earlier = scan->events.count;
  if (!add_events_of_row(scan, row, error))
    return false;
  Value **added = builder_parts(&scan->events) + earlier;
  if (scan->is_descending && scan->events.count == earlier + 2) {
    Value *older = added[0];
    added[0] = added[1];
    added[1] = older;
  }
  return true;
}

/* Reads on from `from` until it has enough, or has passed `before`. */
static bool scan_rows(EventScan *scan, QueryArguments from, GError **error) {
  Query query = scan->is_descending ? QUERY_EVENTS_BEFORE : QUERY_EVENTS_AFTER;
  for (bool has_more = true; has_more && scan->events.count < scan->wanted;) {
    g_autoptr(GArray) rows = rows_new(TABLE_EVENTS);
    from.limit = paging_next_batch(scan->wanted, from.limit);
    if (!store_select(scan->exchange->engine->store, query, &from, rows_take, rows, error))
      return false;
    for (guint i = 0; i < rows->len && scan->events.count < scan->wanted; i++) {
      const EventRow *row = &g_array_index(rows, EventRow, i);
      if (!add_in_order(scan, row, error))
        return false;
      from.id = row->deployment_id;
      from.number = row->number;
    }
    has_more = rows->len == from.limit &&
               (scan->is_descending || precedes((Moment){from.id, 2 * from.number}, scan->before));
  }
  return true;
}

static Value *gather(EventScan *scan, GError **error) {
  const Exchange *exchange = scan->exchange;
  const Stack *stack = exchange->view.stack;
  scan->path = stack->owner ? instance_path(stack->owner) : g_strdup("");
  if (scan->depth)
    scan->root_url = url_of_stack(exchange, stack->row.name, stack->row.uuid);
  g_auto(EventPatterns) patterns = event_patterns(exchange, scan->path, scan->depth);
  /* The row that the bound belongs to is read too, since it may give a second event. */
  Moment bound = scan->is_descending ? scan->before : scan->after;
  QueryArguments from = {.owner_id = exchange->view.root->row.id,
                         .id = bound.deployment,
                         .number = bound.number / 2 + (scan->is_descending ? 1 : -1),
                         .path = patterns.path,
                         .excluded_path = patterns.excluded_path,
                         .status = patterns.status};
  return (!scan->has_tree || stack_view_read(&exchange->view, scan->depth, error)) &&
                 scan_rows(scan, from, error)
             ? builder_list(&scan->events)
             : NULL;
}

static bool take_marker(EventScan *scan, Paging *paging, GError **error) {
  const char *marker = value_text(g_steal_pointer(&paging->marker));
  return parse_moment(marker, paging->is_descending ? &scan->before : &scan->after) ||
         refuse(error, FAULT_BAD_REQUEST, "the marker %s is no event's id", marker);
}

/* Moves what the database query can do out of `paging`; listing_page() does the rest. */
static bool take_paging(EventScan *scan, Paging *paging, GError **error) {
  bool is_in_stored_order = !paging->keys->length || paging_is_by(paging, "event_time");
  bool has_marker = paging->marker && (is_in_stored_order ||
                                       value_is_text(value_item(paging->keys, 0), "event_time"));
  if (has_marker && !take_marker(scan, paging, error))
    return false;
  scan->wanted = is_in_stored_order ? paging->limit : UINT64_MAX;
  scan->has_tree = scan->wanted == UINT64_MAX && !has_marker && !scan->exchange->names[0];
  if (is_in_stored_order) {
    scan->is_descending = paging->is_descending;
    paging->is_descending = false;
    value_replace(&paging->keys, value_empty_list());
  }
  return true;
}

bool list_events(Exchange *exchange, GError **error) {
  static const SortAlias aliases[] = {{"created_at", "event_time"}, {0}};
  g_auto(EventScan) scan = {.exchange = exchange, .before = {INT64_MAX, 0}};
  g_auto(Paging) paging = {0};
  if (!query_count(exchange, "nested_depth", &scan.depth, error) ||
      !paging_read(&paging, exchange, aliases, error) || !take_paging(&scan, &paging, error))
    return false;
  g_autoptr(Value) events = gather(&scan, error);
  Instance *instance = NULL;
  g_autoptr(Value) type = NULL;
  if (events && !events->length && exchange->names[0] &&
      !exchange_find_any_resource(exchange, &instance, &type, error))
    return false;
  return events && reply_with(exchange, "events", listing_page(events, &paging, error));
}

bool show_event(Exchange *exchange, GError **error) {
  Moment moment = {0};
  parse_moment(exchange->names[1], &moment);
  g_auto(EventScan) scan = {.exchange = exchange,
                            .after = {moment.deployment, moment.number - 1},
                            .before = {moment.deployment, moment.number + 1},
                            .wanted = 1};
  g_autoptr(Value) events = gather(&scan, error);
  if (events && !events->length)
    return refuse(error, FAULT_NO_ROUTE, "%s has no event %s", exchange->names[0],
                  exchange->names[1]);
  return events && reply_with(exchange, "event", value_ref(value_item(events, 0)));
}
