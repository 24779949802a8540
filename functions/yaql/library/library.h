/* The standard library, by family. Each list ends in an empty entry. */
#pragma once

#include "functions/yaql/eval.h"
#include "functions/yaql/stream.h"
#include "functions/yaql/text.h"

extern const Builtin library_control[], library_dates[], library_dicts[], library_folds[],
    library_format[], library_generators[], library_lists[], library_math[], library_queries[],
    library_regex[], library_sets[], library_sorting[], library_strings[];

/* isList() and its like: the variant is the kinds. */
Obj *library_is_kind(Vm *vm, const Args *args);
