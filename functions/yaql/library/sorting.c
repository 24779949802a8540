/* orderBy and groupBy. */
#include "functions/yaql/library/library.h"

#include <string.h>

typedef struct {
  Obj *item;
  Obj **keys; /* one for each criterion, evaluated when it is first needed */
} Row;

static Obj *key_of(Vm *vm, const Table *criteria, const Row *row, size_t index) {
  if (!row->keys[index])
    row->keys[index] = eval_selector(vm, criteria->items[index], row->item);
  return row->keys[index];
}

static bool precedes(Vm *vm, const Table *criteria, const Row *a, const Row *b) {
  for (size_t i = 0; i < criteria->count; i++) {
    vm_spend(vm, 1);
    Order order = obj_order(vm, key_of(vm, criteria, a, i), key_of(vm, criteria, b, i));
    if (order & (ORDER_LESS | ORDER_GREATER))
      return order == (criteria->values[i]->integer ? ORDER_GREATER : ORDER_LESS);
  }
  return false;
}

/* Not a library's sort, because a comparison that fails jumps out of it. */
static void merge_sort(Vm *vm, const Table *criteria, Row *rows, Row *spare, size_t count) {
  size_t half = count / 2;
  if (!half)
    return;
  vm_enter(vm);
  merge_sort(vm, criteria, rows, spare, half);
  merge_sort(vm, criteria, rows + half, spare, count - half);
  memcpy(spare, rows, half * sizeof *rows);
  for (size_t left = 0, right = half, out = 0; left < half; out++) {
    bool is_right = right < count && precedes(vm, criteria, &rows[right], &spare[left]);
    rows[out] = is_right ? rows[right++] : spare[left++];
  }
  vm_leave(vm);
}

Table *ordering_sort(Vm *vm, Ordering *ordering) {
  if (ordering->sorted)
    return ordering->sorted;
  vm_enter(vm);
  const Table *items = stream_collect(vm, ordering->collection);
  Row *rows = vm_new(vm, Row, items->count);
  for (size_t i = 0; i < items->count; i++)
    rows[i] = (Row){items->items[i], vm_new(vm, Obj *, ordering->criteria->count)};
  merge_sort(vm, ordering->criteria, rows, vm_new(vm, Row, items->count / 2), items->count);
  Table *sorted = table_new(vm, items->count);
  for (size_t i = 0; i < items->count; i++)
    table_append(vm, sorted, rows[i].item);
  vm_leave(vm);
  return ordering->sorted = sorted;
}

/* The variant says whether the new criterion descends. */
static Obj *ordering_of(Vm *vm, const Args *args, Obj *collection, Table *criteria) {
  table_append_entry(vm, criteria, args->at[1], obj_boolean(args->variant));
  Ordering *ordering = vm_new(vm, Ordering, 1);
  *ordering = (Ordering){.collection = collection, .criteria = criteria};
  return obj_new(vm, (Obj){.kind = KIND_ORDERING, .ordering = ordering});
}

static Obj *order_by(Vm *vm, const Args *args) {
  return ordering_of(vm, args, args->at[0], table_new(vm, 1));
}

static Obj *then_by(Vm *vm, const Args *args) {
  const Ordering *before = args->at[0]->ordering;
  return ordering_of(vm, args, before->collection, table_copy(vm, before->criteria, 1));
}

typedef struct {
  Obj *aggregator, *input, *result;
} Attempt;

static void attempt(Vm *vm, void *data) {
  Attempt *trial = data;
  trial->result = eval_selector(vm, trial->aggregator, trial->input);
}

static bool is_pair(Vm *vm, Obj *obj) { return obj->kind == KIND_LIST && obj_count(vm, obj) == 2; }

/* An aggregator is given a group's values. Before yaql 1.1.2 it was given [key, values] and gave a
 * pair, and one that fails in the new way is still tried in the old. `index` holds the style. */
static Obj *next_group(Vm *vm, Stream *stream) {
  enum { UNDECIDED, NEW_STYLE, OLD_STYLE };
  Obj *group = stream_next(vm, stream->source);
  if (!group || !stream->held)
    return group;
  Obj *key = group->table->items[0];
  Obj *values = group->table->items[1];
  Attempt trial = {.aggregator = stream->held, .input = values};
  if (stream->index == UNDECIDED && vm_try(vm, attempt, &trial)) {
    bool may_be_old = is_pair(vm, values) && is_pair(vm, trial.result) &&
                      obj_equal(vm, obj_table(vm, trial.result)->items[0], values->table->items[0]);
    stream->index = may_be_old ? UNDECIDED : NEW_STYLE;
    return obj_pair(vm, key, trial.result);
  }
  trial.input = group;
  if (stream->index != NEW_STYLE && vm_try(vm, attempt, &trial) && is_pair(vm, trial.result)) {
    stream->index = OLD_STYLE;
    return trial.result;
  }
  return obj_pair(vm, key, eval_selector(vm, stream->held, values));
}

static Obj *group_by(Vm *vm, const Args *args) {
  Table *members = table_new(vm, 0);
  Table *groups = table_new(vm, 0);
  FOR_EACH(vm, item, args->at[0]) {
    Obj *value = eval_selector(vm, args->at[2], item);
    Obj *key = eval_selector(vm, args->at[1], item);
    Obj *values = table_get(vm, members, key);
    if (!values) {
      values = obj_python_list(vm, table_new(vm, 1));
      table_append_entry(vm, members, key, values);
      table_append(vm, groups, obj_pair(vm, key, values));
    }
    table_append(vm, values->table, value);
  }
  Stream *source = stream_over(vm, obj_of_table(vm, KIND_LIST, groups));
  return stream_new(vm, (Stream){.next = next_group, .source = source, .held = args->at[3]});
}

const Builtin library_sorting[] = {
    METHOD("orderBy", "collection:collection selector:lambda", order_by, false),
    METHOD("orderByDescending", "collection:collection selector:lambda", order_by, true),
    METHOD("thenBy", "collection:ordering selector:lambda", then_by, false),
    METHOD("thenByDescending", "collection:ordering selector:lambda", then_by, true),
    METHOD("groupBy",
           "collection:collection keySelector:lambda valueSelector:lambda= aggregator:lambda=",
           group_by),
    {0},
};
