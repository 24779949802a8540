/* yaql's values. Those from the host are wrapped, and read only as far as they are looked at. */
#pragma once

#include "functions/yaql/vm.h"

/* Bits, so that a parameter's type is a set of them. */
typedef enum {
  KIND_NULL = 1 << 0,
  KIND_BOOLEAN = 1 << 1,
  KIND_INTEGER = 1 << 2,
  KIND_FLOAT = 1 << 3,
  KIND_STRING = 1 << 4,
  KIND_LIST = 1 << 5,
  KIND_DICT = 1 << 6,
  KIND_SET = 1 << 7,
  KIND_VALUES = 1 << 8, /* of a dict */
  KIND_STREAM = 1 << 9,
  KIND_ORDERING = 1 << 10,
  KIND_DATETIME = 1 << 11,
  KIND_TIMESPAN = 1 << 12,
  KIND_REGEX = 1 << 13,
  KIND_CONTEXT = 1 << 14,
  KIND_LAMBDA = 1 << 15,

  KINDS_NUMBER = KIND_INTEGER | KIND_FLOAT,
  KINDS_NUMERIC = KINDS_NUMBER | KIND_BOOLEAN,
  KINDS_SCALAR = KINDS_NUMERIC | KIND_NULL | KIND_STRING,
  KINDS_TABLE = KIND_LIST | KIND_DICT | KIND_SET | KIND_VALUES,
  KINDS_ITERABLE = KIND_LIST | KIND_SET | KIND_VALUES | KIND_STREAM | KIND_ORDERING,
} Kind;

typedef struct Obj Obj;

/* The items of a list or set, or the keys and values of a dict. It is indexed when searched. */
typedef struct Table {
  Obj **items, **values;
  size_t count, capacity;
  uint32_t *index; /* open-addressed; positions from 1 */
  size_t index_size, indexed;
} Table;

struct Obj {
  uint16_t kind;
  bool is_unread : 1; /* only `kind` and `origin` are set until obj_read() */
  bool is_big : 1;
  /* Python has tuples and lists, and in yaql too they are never equal and print differently. */
  bool is_python_list : 1;
  bool is_view : 1;          /* a set that is the keys or items of a dict */
  uint32_t hash;             /* of a string or a table; 0 until it is needed */
  const HearthValue *origin; /* the same value as the host has it, or NULL */
  union {
    int64_t integer; /* also a boolean, and a timespan's microseconds */
    mpz_srcptr big;
    double real;
    struct {
      const char *text; /* UTF-8 that ends in NUL and may contain NUL */
      size_t length;
    };
    struct {
      int64_t clock, offset; /* microseconds: as the clock shows them since 1970, and from UTC */
    };
    struct {
      const struct Node *body;
      const struct Context *context; /* also of KIND_CONTEXT */
    };
    Table *table;
    struct Stream *stream;
    struct Ordering *ordering;
    const void *regex; /* a Pattern */
  };
};

/* object.c */
Obj *obj_null(void);
Obj *obj_boolean(bool boolean);
Obj *obj_new(Vm *vm, Obj model);
Obj *obj_integer(Vm *vm, int64_t integer);
Obj *obj_float(Vm *vm, double real);
Obj *obj_string(Vm *vm, const char *text, size_t length);
Obj *obj_literal(Vm *vm, const char *text); /* not copied */
Obj *obj_of_table(Vm *vm, Kind kind, Table *table);
Obj *obj_python_list(Vm *vm, Table *table);
Obj *obj_pair(Vm *vm, Obj *first, Obj *second);
bool obj_truth(Vm *vm, Obj *obj);
const char *obj_kind_name(const Obj *obj);
/* An integer argument that has been read, as a position or count: sums of these cannot overflow. */
int64_t obj_size(const Obj *integer, int64_t if_absent);

static inline bool obj_is(const Obj *obj, unsigned kinds) { return obj && (obj->kind & kinds); }

/* bridge.c */
Obj *obj_wrap(Vm *vm, const HearthValue *value);
Obj *obj_read(Vm *vm, Obj *obj); /* gives `obj` */
size_t obj_count(Vm *vm, Obj *container);
Obj *obj_item(Vm *vm, Obj *list, size_t index); /* reads no other item */
Obj *obj_lookup(Vm *vm, Obj *dict, Obj *key);   /* NULL if it is absent */
const HearthValue *obj_export(Vm *vm, Obj *obj);

static inline Table *obj_table(Vm *vm, Obj *container) { return obj_read(vm, container)->table; }

/* compare.c */
typedef enum { ORDER_NONE = 0, ORDER_LESS = 1, ORDER_SAME = 2, ORDER_GREATER = 4 } Order;

uint32_t obj_hash_text(const char *text, size_t length);
uint32_t obj_hash(Vm *vm, Obj *obj);
bool obj_equal(Vm *vm, Obj *a, Obj *b);
/* Fails for kinds that have no order between them. */
Order obj_order(Vm *vm, Obj *a, Obj *b);

/* table.c */
Table *table_new(Vm *vm, uint64_t capacity);
Table *table_copy(Vm *vm, const Table *table, size_t more_room);
Table *table_slice(Vm *vm, const Table *table, size_t start, size_t end);
Table *table_reversed(Vm *vm, const Table *table);
void table_append(Vm *vm, Table *table, Obj *item);
void table_append_entry(Vm *vm, Table *table, Obj *new_key, Obj *value);
ptrdiff_t table_find(Vm *vm, Table *table, Obj *item); /* the first place, or -1 */
Obj *table_get(Vm *vm, Table *table, Obj *key);        /* NULL if it is absent */
void table_put(Vm *vm, Table *table, Obj *key, Obj *value);
bool table_add(Vm *vm, Table *table, Obj *item); /* unless it is there; gives whether it was new */
