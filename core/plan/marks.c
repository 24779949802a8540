#include "core/plan/marks.h"

Marks *marks_new(void) { return (Marks *)g_hash_table_new(NULL, NULL); }

void marks_free(Marks *marks) { g_hash_table_unref((GHashTable *)marks); }

unsigned marks_of(const Marks *marks, const Instance *instance) {
  return marks ? GPOINTER_TO_UINT(g_hash_table_lookup((GHashTable *)marks, instance)) : 0;
}

void marks_change(Marks *marks, const Instance *instance, unsigned added, unsigned removed) {
  unsigned old = marks_of(marks, instance);
  unsigned new = (old & ~removed) | added;
  if (new != old)
    g_hash_table_insert((GHashTable *)marks, (gpointer)instance, GUINT_TO_POINTER(new));
}

void marks_forget_stack(Marks *marks, const Stack *stack) {
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    g_hash_table_remove((GHashTable *)marks, instance);
    if (instance->child)
      marks_forget_stack(marks, instance->child);
  }
}
