#include "functions/yaql/lexer.h"

#include <string.h>

static TokenKind invalid(Lexer *lexer, const char *problem) {
  lexer->problem = problem;
  return TOKEN_INVALID;
}

static char peek(const Lexer *lexer, size_t ahead) {
  return ahead < (size_t)(lexer->end - lexer->at) ? lexer->at[ahead] : '\0';
}

static bool at_word(const Lexer *lexer) {
  return lexer->at < lexer->end &&
         (*lexer->at == '_' || g_unichar_isalnum(g_utf8_get_char(lexer->at)));
}

static void take(Lexer *lexer, size_t length) {
  g_string_append_len(lexer->text, lexer->at, (gssize)length);
  lexer->at += length;
}

static void take_word(Lexer *lexer) {
  while (at_word(lexer))
    take(lexer, g_utf8_next_char(lexer->at) - lexer->at);
}

static TokenKind scan_word(Lexer *lexer) {
  static const char *const operators[] = {"and", "or", "not", "in", "mod", NULL};
  take_word(lexer);
  if (peek(lexer, 0) == '(') {
    lexer->at++;
    return TOKEN_FUNCTION;
  }
  if (g_str_has_prefix(lexer->text->str, "__"))
    return invalid(lexer, "a word cannot start with two underscores");
  return g_strv_contains(operators, lexer->text->str) ? TOKEN_SIGN : TOKEN_WORD;
}

static TokenKind scan_number(Lexer *lexer) {
  bool has_point = false;
  do {
    has_point |= *lexer->at == '.';
    take(lexer, 1);
  } while (g_ascii_isdigit(peek(lexer, 0)) ||
           (!has_point && peek(lexer, 0) == '.' && g_ascii_isdigit(peek(lexer, 1))));
  return at_word(lexer) ? invalid(lexer, "a number runs into a word") : TOKEN_NUMBER;
}

/* Takes `least` to `most` digits as the code of a character. */
static bool take_code(Lexer *lexer, int base, int least, int most) {
  gunichar code = 0;
  int count = 0;
  for (; count < most; count++, lexer->at++) {
    int digit = g_ascii_xdigit_value(peek(lexer, 0));
    if (digit < 0 || digit >= base)
      break;
    code = code * base + digit;
  }
  if (count < least || !g_unichar_validate(code))
    return false;
  g_string_append_unichar(lexer->text, code);
  return true;
}

/* Whether the string goes on for so many characters: if not, \x and its like are plain text. */
static bool string_has(const Lexer *lexer, char quote, int count) {
  for (int i = 1; i <= count; i++)
    if (!peek(lexer, i) || peek(lexer, i) == quote)
      return false;
  return true;
}

/* Just after a backslash. One that starts no escape stands for itself. */
static bool take_escape(Lexer *lexer, char quote) {
  static const char letters[] = "\\'\"abfnrtv";
  static const char meanings[] = "\\'\"\a\b\f\n\r\t\v";
  char letter = peek(lexer, 0);
  const char *simple = letter ? strchr(letters, letter) : NULL;
  int digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (letter >= '0' && letter <= '7')
    return take_code(lexer, 8, 1, 3);
  if (digits && string_has(lexer, quote, digits)) {
    lexer->at++;
    return take_code(lexer, 16, digits, digits);
  }
  g_string_append_c(lexer->text, simple ? meanings[simple - letters] : '\\');
  lexer->at += simple != NULL;
  return letter != 'N' || peek(lexer, 1) != '{';
}

static TokenKind scan_string(Lexer *lexer) {
  char quote = *lexer->at++;
  while (lexer->at < lexer->end && *lexer->at != quote) {
    if (*lexer->at != '\\' || lexer->at + 1 == lexer->end) {
      take(lexer, 1);
    } else if (quote == '`') {
      bool hides_quote = peek(lexer, 1) == '`';
      lexer->at += hides_quote;
      take(lexer, hides_quote ? 1 : 2);
    } else {
      lexer->at++;
      if (!take_escape(lexer, quote))
        return invalid(lexer, "an escape in this string is not the code of a character");
    }
  }
  if (lexer->at == lexer->end)
    return invalid(lexer, "this string has no closing quote");
  lexer->at++;
  return TOKEN_STRING;
}

static TokenKind scan_sign(Lexer *lexer) {
  static const char *const pairs[] = {"?.", "=~", "!~", ">=", "<=", "!=", "->", "=>", NULL};
  const char pair[] = {peek(lexer, 0), peek(lexer, 1), '\0'};
  bool is_pair = g_strv_contains(pairs, pair);
  if (!is_pair && (!pair[0] || !strchr("()[]{},.+-*/<>=", pair[0])))
    return invalid(lexer, "this character has no meaning in yaql");
  take(lexer, is_pair ? 2 : 1);
  return TOKEN_SIGN;
}

static TokenKind scan(Lexer *lexer) {
  if (lexer->at == lexer->end)
    return TOKEN_END;
  char first = *lexer->at;
  if (first == '$') {
    lexer->at++;
    take_word(lexer);
    return TOKEN_VARIABLE;
  }
  if (first == '\'' || first == '"' || first == '`')
    return scan_string(lexer);
  if (g_ascii_isdigit(first))
    return scan_number(lexer);
  return at_word(lexer) ? scan_word(lexer) : scan_sign(lexer);
}

void lexer_advance(Lexer *lexer) {
  while (peek(lexer, 0) && strchr(" \t\r\n", *lexer->at))
    lexer->at++;
  for (; lexer->start < lexer->at; lexer->start = g_utf8_next_char(lexer->start))
    lexer->position++;
  g_string_truncate(lexer->text, 0);
  lexer->kind = scan(lexer);
}
