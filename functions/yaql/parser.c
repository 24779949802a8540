/* Precedence climbing. After a problem every function gives NULL. */
#include "functions/yaql/lexer.h"
#include "functions/yaql/overload.h"
#include "functions/yaql/syntax.h"

#include <string.h>

#define DEEPEST_NESTING 500
#define LONGEST_MIB 1

typedef enum {
  BINDS_NOT_AT_ALL,
  BINDS_CONTEXT,
  BINDS_OR,
  BINDS_AND,
  BINDS_NOT,
  BINDS_COMPARISON,
  BINDS_SUM,
  BINDS_PRODUCT,
  BINDS_MATCH,
  BINDS_SIGN,
  BINDS_INDEX,
  BINDS_DOT,
} Binding;

typedef struct {
  Lexer lexer;
  Syntax *syntax;
  unsigned depth;
} Parser;

static Node *parse_value(Parser *parser, Binding weakest);

static Node *complain(Parser *parser, const char *problem) {
  const Lexer *lexer = &parser->lexer;
  parser->syntax->problem = lexer->kind == TOKEN_INVALID ? lexer->problem : problem;
  parser->syntax->problem_position = lexer->position;
  return NULL;
}

static void *keep(Parser *parser, void *memory) {
  g_ptr_array_add(parser->syntax->memory, memory);
  return memory;
}

static Obj *keep_obj(Parser *parser, Obj obj) { return keep(parser, g_memdup2(&obj, sizeof obj)); }

/* Hashed now, since nothing may write to it later. */
static Obj *keep_string(Parser *parser, const char *text, size_t length) {
  return keep_obj(parser, (Obj){.kind = KIND_STRING,
                                .hash = obj_hash_text(text, length),
                                .text = keep(parser, g_memdup2(text, length + 1)),
                                .length = length});
}

static bool at_sign(const Parser *parser, const char *sign) {
  return parser->lexer.kind == TOKEN_SIGN && !strcmp(parser->lexer.text->str, sign);
}

static bool accept(Parser *parser, const char *sign) {
  bool is_there = at_sign(parser, sign);
  if (is_there)
    lexer_advance(&parser->lexer);
  return is_there;
}

/* Uses up the token. The node is named after it, unless `name` is given. */
static Node *take_node(Parser *parser, NodeKind kind, const char *name) {
  const GString *text = parser->lexer.text;
  Node *node = keep(parser, g_new0(Node, 1));
  node->kind = kind;
  node->position = parser->lexer.position;
  node->constant = keep_string(parser, name ? name : text->str, name ? strlen(name) : text->len);
  if (kind == NODE_FUNCTION || kind == NODE_OPERATOR)
    node->overloads = overload_find(node->constant->text, kind == NODE_OPERATOR);
  lexer_advance(&parser->lexer);
  return node;
}

static Node *with_parts(Parser *parser, Node *node, Node *const *parts, size_t count) {
  node->parts = keep(parser, g_memdup2(parts, count * sizeof *parts));
  node->count = count;
  return node;
}

static Node *with_operand(Parser *parser, Node *node, Node *left, Binding weakest) {
  Node *parts[] = {left, parse_value(parser, weakest)};
  return parts[1] ? with_parts(parser, node, left ? parts : parts + 1, left ? 2 : 1) : NULL;
}

static Node *parse_argument(Parser *parser, bool must_be_rule) {
  Node *value = parse_value(parser, BINDS_CONTEXT);
  if (value && at_sign(parser, "=>"))
    return with_operand(parser, take_node(parser, NODE_RULE, NULL), value, BINDS_CONTEXT);
  return value && must_be_rule ? complain(parser, "'=>' is expected, as in the argument before")
                               : value;
}

static Node *parse_arguments(Parser *parser, Node *node, Node *first, const char *closing) {
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  if (first)
    g_ptr_array_add(parts, first);
  bool has_rule = false;
  for (bool has_more = !at_sign(parser, closing); has_more; has_more = accept(parser, ",")) {
    bool is_skipped = !has_rule && at_sign(parser, ",");
    Node *argument = is_skipped ? NULL : parse_argument(parser, has_rule);
    if (!argument && !is_skipped)
      return NULL;
    has_rule = argument && argument->kind == NODE_RULE;
    g_ptr_array_add(parts, argument);
  }
  if (!accept(parser, closing))
    return complain(parser, *closing == ')'   ? "',' or ')' is expected"
                            : *closing == ']' ? "',' or ']' is expected"
                                              : "',' or '}' is expected");
  return with_parts(parser, node, (Node *const *)parts->pdata, parts->len);
}

static Node *parse_number(Parser *parser) {
  Node *node = take_node(parser, NODE_CONSTANT, NULL);
  const char *digits = node->constant->text;
  int64_t integer;
  if (strchr(digits, '.'))
    node->constant =
        keep_obj(parser, (Obj){.kind = KIND_FLOAT, .real = g_ascii_strtod(digits, NULL)});
  else if (g_ascii_string_to_signed(digits, 10, 0, INT64_MAX, &integer, NULL))
    node->constant = keep_obj(parser, (Obj){.kind = KIND_INTEGER, .integer = integer});
  else
    node->kind = NODE_BIG;
  return node;
}

static Node *parse_word(Parser *parser) {
  Node *node = take_node(parser, NODE_CONSTANT, NULL);
  const char *word = node->constant->text;
  if (!strcmp(word, "null"))
    node->constant = obj_null();
  else if (!strcmp(word, "true") || !strcmp(word, "false"))
    node->constant = obj_boolean(*word == 't');
  else
    node->kind = NODE_WORD;
  return node;
}

static Node *parse_opening_sign(Parser *parser) {
  if (at_sign(parser, "["))
    return parse_arguments(parser, take_node(parser, NODE_OPERATOR, "[...]"), NULL, "]");
  if (at_sign(parser, "{"))
    return parse_arguments(parser, take_node(parser, NODE_OPERATOR, "{...}"), NULL, "}");
  if (at_sign(parser, "+") || at_sign(parser, "-"))
    return with_operand(parser, take_node(parser, NODE_OPERATOR, NULL), NULL, BINDS_SIGN);
  if (at_sign(parser, "not"))
    return with_operand(parser, take_node(parser, NODE_OPERATOR, NULL), NULL, BINDS_NOT);
  if (!at_sign(parser, "("))
    return complain(parser, "a value is expected");
  Node *group = with_operand(parser, take_node(parser, NODE_GROUP, NULL), NULL, BINDS_CONTEXT);
  return !group || accept(parser, ")") ? group : complain(parser, "')' is expected");
}

static Node *parse_operand(Parser *parser) {
  switch (parser->lexer.kind) {
  case TOKEN_NUMBER:
    return parse_number(parser);
  case TOKEN_WORD:
    return parse_word(parser);
  case TOKEN_STRING:
    return take_node(parser, NODE_CONSTANT, NULL);
  case TOKEN_VARIABLE:
    return take_node(parser, NODE_VARIABLE, parser->lexer.text->len ? NULL : "1");
  case TOKEN_FUNCTION:
    return parse_arguments(parser, take_node(parser, NODE_FUNCTION, NULL), NULL, ")");
  case TOKEN_END:
    return complain(parser, "the expression ends where a value is expected");
  default:
    return parse_opening_sign(parser);
  }
}

static Binding infix_binding(const Parser *parser) {
  static const struct {
    const char *sign;
    Binding binding;
  } infixes[] = {{".", BINDS_DOT},         {"?.", BINDS_DOT},        {"[", BINDS_INDEX},
                 {"=~", BINDS_MATCH},      {"!~", BINDS_MATCH},      {"*", BINDS_PRODUCT},
                 {"/", BINDS_PRODUCT},     {"mod", BINDS_PRODUCT},   {"+", BINDS_SUM},
                 {"-", BINDS_SUM},         {"<", BINDS_COMPARISON},  {">", BINDS_COMPARISON},
                 {"<=", BINDS_COMPARISON}, {">=", BINDS_COMPARISON}, {"=", BINDS_COMPARISON},
                 {"!=", BINDS_COMPARISON}, {"in", BINDS_COMPARISON}, {"and", BINDS_AND},
                 {"or", BINDS_OR},         {"->", BINDS_CONTEXT}};
  for (size_t i = 0; i < G_N_ELEMENTS(infixes); i++)
    if (at_sign(parser, infixes[i].sign))
      return infixes[i].binding;
  return BINDS_NOT_AT_ALL;
}

static Node *parse_infix(Parser *parser, Node *left, Binding binding) {
  if (binding == BINDS_INDEX)
    return parse_arguments(parser, take_node(parser, NODE_OPERATOR, "[]"), left, "]");
  NodeKind kind = binding != BINDS_DOT   ? NODE_OPERATOR
                  : at_sign(parser, ".") ? NODE_DOT
                                         : NODE_SAFE_DOT;
  bool groups_right = binding == BINDS_CONTEXT;
  return with_operand(parser, take_node(parser, kind, NULL), left, binding + !groups_right);
}

static Node *parse_value(Parser *parser, Binding weakest) {
  if (++parser->depth > DEEPEST_NESTING)
    return complain(parser, "it is nested more than " G_STRINGIFY(DEEPEST_NESTING) " deep");
  Node *value = parse_operand(parser);
  for (Binding binding; value && (binding = infix_binding(parser)) >= weakest;)
    value = parse_infix(parser, value, binding);
  parser->depth--;
  return value;
}

/* NUL may stand in a string, though GLib calls it invalid. */
static bool is_utf8(const char *text, const char *end) {
  while (text < end && !g_utf8_validate_len(text, end - text, &text))
    if (*text++)
      return false;
  return true;
}

Syntax *syntax_parse(const char *text, size_t length) {
  Syntax *syntax = g_new0(Syntax, 1);
  syntax->memory = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) token = g_string_new(NULL);
  Parser parser = {
      .lexer = {.at = text, .end = text + length, .start = text, .position = 1, .text = token},
      .syntax = syntax};
  if (length > (size_t)LONGEST_MIB << 20) {
    complain(&parser, "it is longer than " G_STRINGIFY(LONGEST_MIB) " MiB");
  } else if (!is_utf8(text, text + length)) {
    complain(&parser, "it is not UTF-8");
  } else {
    lexer_advance(&parser.lexer);
    syntax->root = parse_value(&parser, BINDS_CONTEXT);
    if (syntax->root && parser.lexer.kind != TOKEN_END)
      syntax->root = complain(&parser, "an operator is expected");
  }
  return syntax;
}

void syntax_free(Syntax *syntax) {
  g_ptr_array_unref(syntax->memory);
  g_free(syntax);
}
