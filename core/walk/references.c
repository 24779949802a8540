/* Records in each Hearth::StackReference's row which outputs are read through it, so that the other
 * stack knows which it must keep. See state/consumers.h. */
#include "core/walk/definition.h"

#include "core/state/consumers.h"
#include "core/state/transitions.h"

/* `name` is NULL for all. */
static Value *with_output(const Value *reads, const Value *name) {
  if (value_is_true(reads) || !value_is(name, VALUE_STRING) || value_is_secret(name))
    return value_boolean(true);
  return value_lookup(reads, name) ? value_ref(reads) : value_map_with(reads, name, value_null());
}

/* Takes `reads`. */
static void store_reads(const Walk *walk, Instance *reference, Value *reads) {
  g_auto(ResourceRow) next = instance_draft(reference);
  value_replace(&next.state, reads);
  if (!value_equal(reference->row.state, reads, LIKENESS_TYPED))
    transition_amend(walk->run->executor.journal, reference, &next);
}

/* At once, since the run may fail after it has used the value. */
void walk_note_output_read(Walk *walk, const Instance *reference, const Value *name) {
  Node *node = reference->stack == walk->stack ? walk_node_named(walk, reference->row.name) : NULL;
  if (node)
    value_replace(&node->outputs_read, with_output(node->outputs_read, name));
  store_reads(walk, (Instance *)reference, with_output(reference->row.state, name));
}

void walk_settle_references(Walk *walk) {
  for (size_t i = 0; i < walk->count; i++) {
    const Node *node = &walk->nodes[i];
    if (node->instance && row_is_stack_reference(&node->instance->row) &&
        !node->instance->saving.is_removed)
      store_reads(walk, node->instance, value_ref(node->outputs_read));
  }
}
