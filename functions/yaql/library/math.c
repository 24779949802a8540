/* Arithmetic, with Python's rules: integers divide towards minus infinity and never overflow. */
#include "functions/yaql/integer.h"
#include "functions/yaql/library/library.h"

#include <float.h>
#include <math.h>

static const Obj zero = {.kind = KIND_INTEGER};

static bool has_float(const Args *args) {
  return obj_is(args->at[0], KIND_FLOAT) || obj_is(args->at[1], KIND_FLOAT);
}

static bool has_big(const Args *args) { return args->at[0]->is_big || args->at[1]->is_big; }

static double real_at(Vm *vm, const Args *args, size_t index) {
  return integer_to_double(vm, args->at[index]);
}

static int sign_of(const Obj *number) {
  return number->kind == KIND_FLOAT ? (number->real > 0) - (number->real < 0)
         : number->is_big           ? mpz_sgn(number->big)
                                    : (number->integer > 0) - (number->integer < 0);
}

static Obj *add(Vm *vm, const Args *args) {
  return has_float(args) ? obj_float(vm, real_at(vm, args, 0) + real_at(vm, args, 1))
                         : integer_add(vm, args->at[0], args->at[1]);
}

static Obj *subtract(Vm *vm, const Args *args) {
  int64_t result;
  if (has_float(args))
    return obj_float(vm, real_at(vm, args, 0) - real_at(vm, args, 1));
  if (has_big(args) || __builtin_sub_overflow(args->at[0]->integer, args->at[1]->integer, &result))
    return integer_apply(vm, mpz_sub, args->at[0], args->at[1]);
  return obj_integer(vm, result);
}

static Obj *multiply(Vm *vm, const Args *args) {
  int64_t result;
  if (has_float(args))
    return obj_float(vm, real_at(vm, args, 0) * real_at(vm, args, 1));
  if (has_big(args) || __builtin_mul_overflow(args->at[0]->integer, args->at[1]->integer, &result))
    return integer_apply(vm, mpz_mul, args->at[0], args->at[1]);
  return obj_integer(vm, result);
}

static double floored_remainder(double dividend, double divisor) {
  double rest = fmod(dividend, divisor);
  return rest == 0 ? copysign(0, divisor) : (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

enum { QUOTIENT, REMAINDER };

static Obj *divide(Vm *vm, const Args *args) {
  const Obj *a = args->at[0];
  const Obj *b = args->at[1];
  bool is_quotient = args->variant == QUOTIENT;
  if (!obj_truth(vm, args->at[1]))
    vm_fail(vm, "division by zero");
  if (has_float(args))
    return obj_float(vm, is_quotient
                             ? real_at(vm, args, 0) / real_at(vm, args, 1)
                             : floored_remainder(real_at(vm, args, 0), real_at(vm, args, 1)));
  if (has_big(args) || a->integer < 0 || b->integer < 0)
    return integer_apply(vm, is_quotient ? mpz_fdiv_q : mpz_fdiv_r, a, b);
  return obj_integer(vm, is_quotient ? a->integer / b->integer : a->integer % b->integer);
}

static Obj *identity(G_GNUC_UNUSED Vm *vm, const Args *args) { return args->at[0]; }

static Obj *negate(Vm *vm, const Args *args) {
  return has_float(args) ? obj_float(vm, -args->at[0]->real)
                         : integer_apply(vm, mpz_sub, &zero, args->at[0]);
}

static Obj *absolute(Vm *vm, const Args *args) {
  bool is_negative = has_float(args) ? signbit(args->at[0]->real) : sign_of(args->at[0]) < 0;
  return is_negative ? negate(vm, args) : args->at[0];
}

static Obj *sign(Vm *vm, const Args *args) { return obj_integer(vm, sign_of(args->at[0])); }

static Obj *modular_power(Vm *vm, const Obj *base, const Obj *exponent, const Obj *modulus) {
  if ((base->kind | exponent->kind | modulus->kind) != KIND_INTEGER || !sign_of(modulus))
    vm_fail(vm, "pow with a modulus takes three integers, and the last must not be zero");
  integer_spend(vm, integer_bits(base) + integer_bits(modulus), integer_bits(exponent) + 1);
  mpz_srcptr wide_base = integer_widen(vm, base);
  mpz_srcptr wide_modulus = integer_widen(vm, modulus);
  if (sign_of(exponent) < 0 && !mpz_invert(vm->big, wide_base, wide_modulus))
    vm_fail(vm, "the base has no inverse for this modulus");
  mpz_powm(vm->big, wide_base, integer_widen(vm, exponent), wide_modulus);
  mpz_fdiv_r(vm->big, vm->big, wide_modulus);
  return integer_result(vm);
}

static Obj *whole_power(Vm *vm, const Obj *base, const Obj *exponent) {
  int64_t times = obj_size(exponent, 0);
  if (integer_bits(base) == 0 && times > 0) /* -1, 0 or 1: only the exponent's parity counts */
    times = 2 - mpz_odd_p(integer_widen(vm, exponent));
  integer_spend(vm, integer_bits(base) * (double)times, 1);
  mpz_pow_ui(vm->big, integer_widen(vm, base), times);
  return integer_result(vm);
}

static Obj *power(Vm *vm, const Args *args) {
  if (obj_is(args->at[2], KINDS_NUMBER))
    return modular_power(vm, args->at[0], args->at[1], args->at[2]);
  if (!has_float(args) && sign_of(args->at[1]) >= 0)
    return whole_power(vm, args->at[0], args->at[1]);
  double base = real_at(vm, args, 0);
  double exponent = real_at(vm, args, 1);
  double result = pow(base, exponent);
  if (!isfinite(result) && isfinite(base) && isfinite(exponent))
    vm_fail(vm, "%g to the power of %g has no finite real value", base, exponent);
  return obj_float(vm, result);
}

/* To a multiple of ten to the `places`; a tie goes to the even one. */
static Obj *round_integer(Vm *vm, const Obj *integer, int64_t places, bool is_above) {
  if ((double)places > integer_bits(integer) + 1)
    return obj_integer(vm, 0);
  Obj *unit = whole_power(vm, obj_integer(vm, 10), obj_integer(vm, places));
  Obj *units = integer_apply(vm, mpz_fdiv_q, integer, unit);
  Obj *rest = integer_apply(vm, mpz_fdiv_r, integer, unit);
  Order to_half = obj_order(vm, integer_add(vm, rest, rest), unit);
  if (to_half == ORDER_GREATER ||
      (to_half == ORDER_SAME && (is_above || mpz_odd_p(integer_widen(vm, units)))))
    units = integer_add(vm, units, obj_integer(vm, 1));
  return integer_apply(vm, mpz_mul, units, unit);
}

static Obj *round_number(Vm *vm, const Args *args) {
  enum { MOST_DECIMALS = DBL_DIG - DBL_MIN_10_EXP + 2 };
  Obj *number = args->at[0];
  int64_t digits = obj_size(args->at[1], 0);
  if (number->kind == KIND_INTEGER)
    return digits >= 0 ? number : round_integer(vm, number, -digits, false);
  double real = number->real;
  if (!isfinite(real) || digits > MOST_DECIMALS)
    return number;
  if (digits < 0) {
    Obj *whole = round_integer(vm, integer_truncate(vm, floor(real)), -digits, real > floor(real));
    return obj_float(vm, copysign(integer_to_double(vm, whole), real));
  }
  /* Printing rounds the exact value, which scaling by a power of ten would not. */
  char format[16];
  char text[DBL_MAX_10_EXP + MOST_DECIMALS + 4];
  vm_spend(vm, 16 + digits);
  g_snprintf(format, sizeof format, "%%.%df", (int)digits);
  return obj_float(vm, g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, real), NULL));
}

static Obj *bitwise(Vm *vm, const Args *args) {
  BigOperation *operation = args->variant == '&'   ? mpz_and
                            : args->variant == '|' ? mpz_ior
                                                   : mpz_xor;
  Obj *result = integer_apply(vm, operation, args->at[0], args->at[1]);
  return (args->at[0]->kind & args->at[1]->kind) == KIND_BOOLEAN ? obj_boolean(result->integer)
                                                                 : result;
}

static Obj *bitwise_not(Vm *vm, const Args *args) {
  return integer_apply(vm, mpz_sub, obj_integer(vm, -1), args->at[0]);
}

static Obj *shift(Vm *vm, const Args *args) {
  const Obj *value = args->at[0];
  int64_t bits = obj_size(args->at[1], 0);
  if (bits < 0)
    vm_fail(vm, "the number of bits to shift by is negative");
  bool grows = args->variant == '<' && sign_of(value);
  integer_spend(vm, integer_bits(value) + (grows ? (double)bits : 0), 1);
  (grows ? mpz_mul_2exp : mpz_fdiv_q_2exp)(vm->big, integer_widen(vm, value), bits);
  return integer_result(vm);
}

/* Null counts as zero, and a string must spell a number of one of `kinds`. */
static Obj *as_number(Vm *vm, Obj *value, unsigned kinds) {
  Obj *number = value->kind == KIND_NULL ? obj_integer(vm, 0) : obj_read(vm, value);
  if (value->kind == KIND_STRING) {
    integer_spend(vm, (double)value->length * log2(10), 4);
    const HearthValue *parsed = vm->host->parse_number(vm->call, value->text, value->length);
    number = parsed ? obj_read(vm, obj_wrap(vm, parsed)) : NULL;
  }
  if (!obj_is(number, value->kind == KIND_STRING ? kinds : KINDS_NUMERIC))
    vm_fail(vm, "%s cannot be made %s", text_brief(vm, value),
            kinds & KIND_FLOAT ? "a float" : "an integer");
  return number;
}

static Obj *to_integer(Vm *vm, const Args *args) {
  Obj *number = as_number(vm, args->at[0], KIND_INTEGER);
  return number->kind == KIND_FLOAT     ? integer_truncate(vm, number->real)
         : number->kind == KIND_BOOLEAN ? obj_integer(vm, number->integer)
                                        : number;
}

static Obj *to_float(Vm *vm, const Args *args) {
  return obj_float(vm, integer_to_double(vm, as_number(vm, args->at[0], KINDS_NUMBER)));
}

static Obj *hexadecimal(Vm *vm, const Args *args) {
  if (args->at[0]->kind != KIND_INTEGER)
    vm_fail(vm, "hex takes an integer, not a float");
  Text text = {0};
  text_add(vm, &text, sign_of(args->at[0]) < 0 ? "-0x" : "0x");
  text_add_string(vm, &text, integer_digits(vm, absolute(vm, args), 16));
  return text_finish(vm, &text);
}

static Obj *random_fraction(Vm *vm, G_GNUC_UNUSED const Args *args) {
  vm->host->impure(vm->call);
  return obj_float(vm, g_random_double());
}

static Obj *random_between(Vm *vm, const Args *args) {
  vm->host->impure(vm->call);
  Obj *span = integer_apply(vm, mpz_sub, args->at[1], args->at[0]);
  if (sign_of(span) < 0)
    vm_fail(vm, "the range of random is empty");
  size_t count = (size_t)integer_bits(span) / 32 + 3; /* the spare bits make the bias negligible */
  uint32_t *words = vm_new(vm, uint32_t, count);
  for (size_t i = 0; i < count; i++)
    words[i] = g_random_int();
  mpz_import(vm->big, count, 1, sizeof *words, 0, 0, words);
  Obj *noise = integer_result(vm);
  Obj *choices = integer_add(vm, span, obj_integer(vm, 1));
  return integer_add(vm, args->at[0], integer_apply(vm, mpz_fdiv_r, noise, choices));
}

const Builtin library_math[] = {
    OPERATOR("+", "left:number right:number", add),
    OPERATOR("-", "left:number right:number", subtract),
    OPERATOR("*", "left:number right:number", multiply),
    OPERATOR("/", "left:number right:number", divide, QUOTIENT),
    OPERATOR("mod", "left:number right:number", divide, REMAINDER),
    OPERATOR("+", "op:number", identity),
    OPERATOR("+", "op:timespan", identity),
    OPERATOR("-", "op:number", negate),
    FUNCTION("abs", "op:number", absolute),
    FUNCTION("sign", "num:number", sign),
    FUNCTION("pow", "a:number b:number c:number?=", power),
    FUNCTION("round", "number:number ndigits:int=", round_number),
    FUNCTION("bitwiseAnd", "left:int right:int", bitwise, '&'),
    FUNCTION("bitwiseOr", "left:int right:int", bitwise, '|'),
    FUNCTION("bitwiseXor", "left:int right:int", bitwise, '^'),
    FUNCTION("bitwiseNot", "arg:int", bitwise_not),
    FUNCTION("shiftBitsLeft", "value:int bitsNumber:int", shift, '<'),
    FUNCTION("shiftBitsRight", "value:int bitsNumber:int", shift, '>'),
    FUNCTION("int", "value:any", to_integer),
    FUNCTION("float", "value:any", to_float),
    FUNCTION("hex", "num:number", hexadecimal),
    FUNCTION("random", "", random_fraction),
    FUNCTION("random", "from:int to:int", random_between),
    FUNCTION("isInteger", "value:any", library_is_kind, KIND_INTEGER),
    FUNCTION("isNumber", "value:any", library_is_kind, KINDS_NUMBER),
    {0},
};
