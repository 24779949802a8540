#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
  TOKEN_END,
  TOKEN_INVALID, /* see `problem` */
  TOKEN_SIGN,    /* punctuation, and the operators that are words */
  TOKEN_WORD,
  TOKEN_FUNCTION, /* a name, with the parenthesis that touches it */
  TOKEN_VARIABLE,
  TOKEN_NUMBER,
  TOKEN_STRING,
} TokenKind;

typedef struct {
  const char *at, *end; /* valid UTF-8 */
  const char *start;    /* of the latest token, like all that follows */
  unsigned position;    /* in characters, from 1 */
  TokenKind kind;
  GString *text; /* without quotes, escapes, `$` or `(` */
  const char *problem;
} Lexer;

void lexer_advance(Lexer *lexer);
