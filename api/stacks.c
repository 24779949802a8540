/* The routes that read one stack. */
#include "api/handlers.h"

#include "api/shapes.h"
#include "templates/merged.h"
#include "templates/request_input.h"

bool show_stack(Exchange *exchange, GError **error) {
  bool has_outputs = true;
  return query_flag(exchange, "resolve_outputs", &has_outputs, error) &&
         reply_with(exchange, "stack",
                    describe_stack(exchange, has_outputs ? WITH_OUTPUTS : IN_DETAIL, error));
}

static Value *template_of(const Exchange *exchange, GError **error) {
  return stack_view_template(&exchange->view, exchange->view.stack, error);
}

static bool need_input(const Exchange *exchange, GError **error) {
  return !stack_row_is_deleted(&exchange->view.root->row) ||
         refuse(error, FAULT_NOT_FOUND, "the stack %s has been deleted, and its files with it",
                value_text(exchange->view.root->row.name));
}

bool show_template(Exchange *exchange, GError **error) {
  if (!need_input(exchange, error))
    return false;
  if (!exchange->view.stack->row.template_path && exchange->view.stack->owner)
    return refuse(error, FAULT_NOT_IMPLEMENTED, "hearth makes no template for a group or a chain");
  Value *document = template_of(exchange, error);
  return document && reply(exchange, 200, document);
}

static Input *input_of(const Exchange *exchange, GError **error) {
  return need_input(exchange, error)
             ? input_load(exchange->engine->store, exchange->view.root->row.input_id, error)
             : NULL;
}

bool show_environment(Exchange *exchange, GError **error) {
  const Stack *stack = exchange->view.stack;
  g_autoptr(Input) input = input_of(exchange, error);
  if (!input)
    return false;
  g_autoptr(Value) sections = merged_environment(input, engine_limits(exchange->engine), true);
  g_auto(Builder) fields = {0};
  builder_extend(&fields, sections);
  if (stack->owner)
    builder_set(&fields, "parameters",
                passed_parameters(stack->row.parameters, stack->owner->row.properties));
  return reply(exchange, 200, builder_map(&fields));
}

bool show_files(Exchange *exchange, GError **error) {
  g_autoptr(Input) input = input_of(exchange, error);
  return input && reply(exchange, 200, input_keyed_files(input));
}

bool list_outputs(Exchange *exchange, GError **error) {
  g_autoptr(Value) document = template_of(exchange, error);
  return document && reply_with(exchange, "outputs",
                                shape_outputs(&exchange->view.stack->row, document, false));
}

bool show_output(Exchange *exchange, GError **error) {
  const Stack *stack = exchange->view.stack;
  g_autoptr(Value) key = value_string(exchange->names[0]);
  ptrdiff_t index = count_outputs(&stack->row) ? value_find(stack->row.outputs, key) : -1;
  if (index < 0)
    return refuse(error, FAULT_NO_PART, "the stack %s has no output %s",
                  value_text(stack->row.name), exchange->names[0]);
  g_autoptr(Value) document = template_of(exchange, error);
  return document &&
         reply_with(exchange, "output", shape_output(&stack->row, document, index, true));
}
