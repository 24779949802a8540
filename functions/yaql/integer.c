#include "functions/yaql/integer.h"

#include <math.h>
#include <string.h>

/* A read-only number whose limbs are in the arena, so that it needs no mpz_clear(). */
static mpz_srcptr frozen(Vm *vm, const mp_limb_t *limbs, size_t count, int sign) {
  mp_limb_t *copy = memcpy(vm_new(vm, mp_limb_t, count), limbs, count * sizeof *limbs);
  return mpz_roinit_n(vm_alloc(vm, 1, sizeof(mpz_t)), copy, sign * (mp_size_t)count);
}

mpz_srcptr integer_widen(Vm *vm, const Obj *integer) {
  if (integer->is_big)
    return integer->big;
  uint64_t magnitude =
      integer->integer < 0 ? -(uint64_t)integer->integer : (uint64_t)integer->integer;
  mp_limb_t limbs[64 / GMP_LIMB_BITS];
  for (size_t i = 0; i < G_N_ELEMENTS(limbs); i++)
    limbs[i] = magnitude >> (i * GMP_LIMB_BITS);
  return frozen(vm, limbs, G_N_ELEMENTS(limbs), integer->integer < 0 ? -1 : 1);
}

Obj *integer_result(Vm *vm) {
  int sign = mpz_sgn(vm->big);
  uint64_t magnitude = 0;
  if (mpz_sizeinbase(vm->big, 2) <= 64) {
    mpz_export(&magnitude, NULL, 1, sizeof magnitude, 0, 0, vm->big);
    if (magnitude <= (uint64_t)INT64_MAX + (sign < 0))
      return obj_integer(vm, (int64_t)(sign < 0 ? -magnitude : magnitude));
  }
  mpz_srcptr big = frozen(vm, mpz_limbs_read(vm->big), mpz_size(vm->big), sign);
  return obj_new(vm, (Obj){.kind = KIND_INTEGER, .is_big = true, .big = big});
}

/* Division and printing, the slowest operations, take about n log^2 n. */
void integer_spend(Vm *vm, double bits, double operations) {
  double words = bits / 64 + 2;
  vm_spend(vm, (uint64_t)fmin(operations * words * log2(words) * log2(words) / 2, 0x1p62));
}

double integer_bits(const Obj *integer) {
  return integer->is_big ? (double)mpz_sizeinbase(integer->big, 2)
                         : log2(fmax(fabs((double)integer->integer), 1));
}

Obj *integer_apply(Vm *vm, BigOperation *operation, const Obj *a, const Obj *b) {
  integer_spend(vm, integer_bits(a) + integer_bits(b), 1);
  operation(vm->big, integer_widen(vm, a), integer_widen(vm, b));
  return integer_result(vm);
}

Obj *integer_add(Vm *vm, const Obj *a, const Obj *b) {
  int64_t sum;
  if (a->is_big || b->is_big || __builtin_add_overflow(a->integer, b->integer, &sum))
    return integer_apply(vm, mpz_add, a, b);
  return obj_integer(vm, sum);
}

Obj *integer_parse(Vm *vm, const char *decimal) {
  integer_spend(vm, (double)strlen(decimal) * log2(10), 1);
  mpz_set_str(vm->big, decimal, 10);
  return integer_result(vm);
}

Obj *integer_digits(Vm *vm, const Obj *integer, int base) {
  integer_spend(vm, integer_bits(integer), 1);
  mpz_srcptr wide = integer_widen(vm, integer);
  char *digits = vm_new(vm, char, mpz_sizeinbase(wide, abs(base)) + 2);
  return obj_literal(vm, mpz_get_str(digits, base, wide));
}

Obj *integer_truncate(Vm *vm, double real) {
  if (!isfinite(real))
    vm_fail(vm, "%g has no integer value", real);
  mpz_set_d(vm->big, real);
  return integer_result(vm);
}

double integer_to_double(Vm *vm, const Obj *number) {
  if (!number->is_big)
    return number->kind == KIND_FLOAT ? number->real : (double)number->integer;
  /* Through text, because mpz_get_d() truncates where Python rounds. */
  double real = g_ascii_strtod(integer_digits(vm, number, 10)->text, NULL);
  if (isinf(real))
    vm_fail(vm, "an integer is too large to be a float");
  return real;
}
