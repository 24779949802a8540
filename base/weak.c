#include "base/weak.h"

struct WeakCell {
  GMutex mutex;
  void *object;
  size_t strong;
};

WeakCell *weak_cell_new(void *object) {
  WeakCell *cell = g_atomic_rc_box_new0(WeakCell);
  g_mutex_init(&cell->mutex);
  cell->object = object;
  cell->strong = 1;
  return cell;
}

void *weak_cell_lock(WeakCell *cell) {
  g_mutex_lock(&cell->mutex);
  void *object = cell->object;
  cell->strong += object != NULL;
  g_mutex_unlock(&cell->mutex);
  return object;
}

bool weak_cell_unlock(WeakCell *cell) {
  g_mutex_lock(&cell->mutex);
  bool was_last = --cell->strong == 0;
  if (was_last)
    cell->object = NULL;
  g_mutex_unlock(&cell->mutex);
  if (was_last)
    weak_cell_unref(cell);
  return was_last;
}

WeakCell *weak_cell_ref(WeakCell *cell) { return g_atomic_rc_box_acquire(cell); }

static void weak_cell_clear(gpointer cell) { g_mutex_clear(&((WeakCell *)cell)->mutex); }

void weak_cell_unref(WeakCell *cell) { g_atomic_rc_box_release_full(cell, weak_cell_clear); }
