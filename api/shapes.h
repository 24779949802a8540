/* Stacks and resources in the form that Heat gives them. */
#pragma once

#include "api/exchange.h"
#include "templates/constraint.h"
#include "templates/dialect.h"

/* What is the same for a stored stack and for one in a preview. */
typedef struct {
  const Value *name, *uuid;
  const Value *options;    /* of its input */
  const Value *parameters; /* these two only for shape_stack_details() */
  const Value *document;
  const Stack *parent; /* nullable */
  int64_t created_at, updated_at, deleted_at;
} StackFacts;

void shape_stack(Builder *fields, const Exchange *exchange, const StackFacts *facts);
void shape_stack_details(Builder *fields, const StackFacts *facts);
void shape_stack_options(Builder *fields, const Value *options); /* a part of the details */

typedef enum { IN_BRIEF, IN_DETAIL, WITH_OUTPUTS } Extent;

/* The stack of the exchange's view. */
Value *describe_stack(const Exchange *exchange, Extent extent, GError **error);

/* Those of a nested stack's parameters that its resource has among its properties. */
Value *passed_parameters(const Value *parameters, const Value *properties);

size_t count_outputs(const StackRow *row);
Value *shape_output(const StackRow *row, const Value *document, size_t index, bool has_value);
Value *shape_outputs(const StackRow *row, const Value *document, bool has_values);

/* `dependents` lists names. */
void shape_resource(Builder *fields, const Exchange *exchange, const Instance *instance,
                    const Value *dependents);
/* For each of the stack's instances, the names of those that need it. */
Value *dependents_in(const Stack *stack);

/* `reason`, or if that is NULL, Heat's default reason for this status. */
Value *stack_reason(Status status, const Value *reason);

/* A parameter's constraint, under CloudFormation's keys. */
void shape_constraint(Builder *fields, const Constraint *constraint);

void set_present(Builder *fields, const char *key, const Value *value); /* unless it is null */
Value *description_of(const Value *map, const char *fallback);
Value *text_or(const Value *text, const char *fallback);
/* Heat has null where a preview cannot know a value. */
Value *without_unknowns(const Value *value);
