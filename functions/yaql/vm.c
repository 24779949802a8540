#include "functions/yaql/vm.h"

#include <string.h>

enum { SMALLEST_BLOCK = 4096, LARGEST_BLOCK = 64 * 1024 };

typedef struct Owned {
  struct Owned *next;
  void *data;
  GDestroyNotify destroy;
} Owned;

void vm_init(Vm *vm, const HearthHost *host, HearthCall *call) {
  *vm = (Vm){.host = host, .call = call, .position = 1, .wrappers = g_hash_table_new(NULL, NULL)};
  mpz_init(vm->big);
}

void vm_clear(Vm *vm) {
  while (vm->owned) {
    g_autofree Owned *owned = vm->owned;
    vm->owned = owned->next;
    owned->destroy(owned->data);
  }
  g_hash_table_unref(vm->wrappers);
  mpz_clear(vm->big);
}

bool vm_protect(Vm *vm, void (*body)(Vm *vm, void *data), void *data) {
  jmp_buf here;
  jmp_buf *outer = vm->exit;
  unsigned depth = vm->depth;
  unsigned position = vm->position;
  vm->exit = &here;
  if (setjmp(here)) {
    vm->exit = outer;
    vm->depth = depth;
    vm->position = position;
    return false;
  }
  body(vm, data);
  vm->exit = outer;
  return true;
}

bool vm_try(Vm *vm, void (*body)(Vm *vm, void *data), void *data) {
  bool was_trying = vm->is_trying;
  vm->is_trying = true;
  bool succeeded = vm_protect(vm, body, data);
  vm->is_trying = was_trying;
  vm_report_usage(vm, 0);
  return succeeded;
}

void vm_abort(Vm *vm) { longjmp(*vm->exit, 1); }

void vm_report_usage(Vm *vm, uint64_t bytes) {
  uint64_t steps = vm->steps;
  vm->steps = 0;
  if (!vm->host->spend(vm->call, steps, vm->bytes + MIN(bytes, UINT64_MAX - vm->bytes)))
    vm_abort(vm);
}

void *vm_own(Vm *vm, void *data, GDestroyNotify destroy) {
  Owned *owned = g_new(Owned, 1);
  *owned = (Owned){vm->owned, data, destroy};
  vm->owned = owned;
  return data;
}

static void *new_block(Vm *vm, uint64_t bytes) {
  vm_report_usage(vm, bytes);
  void *block = g_try_malloc0(bytes);
  if (!block)
    vm_fail(vm, "there is not enough memory");
  vm->bytes += bytes;
  return vm_own(vm, block, g_free);
}

void *vm_alloc(Vm *vm, uint64_t count, size_t size) {
  uint64_t bytes;
  if (!g_uint64_checked_mul(&bytes, count, size))
    bytes = UINT64_MAX;
  if (bytes > SMALLEST_BLOCK)
    return new_block(vm, bytes);
  bytes = (MAX(bytes, 1) + sizeof(int64_t) - 1) & ~(sizeof(int64_t) - 1);
  if (bytes > vm->room_size) {
    size_t block_size = CLAMP(vm->bytes, SMALLEST_BLOCK, LARGEST_BLOCK);
    vm->room = new_block(vm, block_size);
    vm->room_size = block_size;
  }
  vm->room += bytes;
  vm->room_size -= bytes;
  return vm->room - bytes;
}
