/* Integers of any size. Those within 64 bits are never big. Operands must have been read. */
#pragma once

#include "functions/yaql/object.h"

typedef void BigOperation(mpz_ptr result, mpz_srcptr a, mpz_srcptr b);

mpz_srcptr integer_widen(Vm *vm, const Obj *integer);
/* What vm->big holds. */
Obj *integer_result(Vm *vm);
/* Pays in advance for so many operations on numbers of so many bits. */
void integer_spend(Vm *vm, double bits, double operations);
double integer_bits(const Obj *integer);

Obj *integer_apply(Vm *vm, BigOperation *operation, const Obj *a, const Obj *b);
Obj *integer_add(Vm *vm, const Obj *a, const Obj *b);
Obj *integer_parse(Vm *vm, const char *decimal);
Obj *integer_digits(Vm *vm, const Obj *integer, int base);
Obj *integer_truncate(Vm *vm, double real);
/* The nearest float to any number. */
double integer_to_double(Vm *vm, const Obj *number);
