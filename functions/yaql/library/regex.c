/* Regular expressions. A function's variant has the place of the pattern among its arguments;
 * the subject is the other of the first two. */
#include "functions/yaql/library/library.h"
#include "functions/yaql/search.h"

#include <string.h>

enum { PATTERN_FIRST = 0, PATTERN_SECOND = 1, NEGATED = 2 };

static Search start(Vm *vm, const Args *args) {
  size_t place = args->variant & PATTERN_SECOND;
  return search_start(vm, args->at[place], args->at[!place]);
}

static Obj *make_regex(Vm *vm, const Args *args) {
  return search_compile(vm, args->at[0],
                        (obj_size(args->at[1], false) ? PCRE2_CASELESS : 0) |
                            (obj_size(args->at[2], false) ? PCRE2_MULTILINE : 0) |
                            (obj_size(args->at[3], false) ? PCRE2_DOTALL : 0));
}

static Obj *matches(Vm *vm, const Args *args) {
  Search search = start(vm, args);
  return obj_boolean(search_next(vm, &search) == !(args->variant & NEGATED));
}

static Obj *group_text(Vm *vm, const Search *search, size_t number) {
  Group group = search->groups[number];
  return group.start == PCRE2_UNSET
             ? obj_null()
             : obj_string(vm, search->subject->text + group.start, group.end - group.start);
}

static Obj *position_of(Vm *vm, const Search *search, size_t offset) {
  if (offset == PCRE2_UNSET)
    return obj_integer(vm, -1);
  return obj_integer(vm, search->is_ascii ? (int64_t)offset
                                          : text_count(vm, search->subject->text, offset));
}

/* Without a selector, the text of the match. A selector has that as $1, and groups from $2 on. */
static Obj *select_match(Vm *vm, const Args *args, const Search *search) {
  if (!args->at[2])
    return group_text(vm, search, 0);
  Table *records = table_new(vm, search->count);
  for (size_t i = 0; i < search->count; i++) {
    Table *record = table_new(vm, 3);
    Group group = search->groups[i];
    table_append_entry(vm, record, obj_literal(vm, "value"), group_text(vm, search, i));
    table_append_entry(vm, record, obj_literal(vm, "start"), position_of(vm, search, group.start));
    table_append_entry(vm, record, obj_literal(vm, "end"), position_of(vm, search, group.end));
    table_append(vm, records, obj_of_table(vm, KIND_DICT, record));
  }
  return eval_lambda_in(vm, args->at[2], context_with(vm, args->context, records, NULL));
}

static Obj *search_first(Vm *vm, const Args *args) {
  Search search = start(vm, args);
  return search_next(vm, &search) ? select_match(vm, args, &search) : obj_null();
}

static Obj *next_match(Vm *vm, Stream *stream) {
  return search_next(vm, stream->search) ? select_match(vm, stream->args, stream->search) : NULL;
}

static Obj *search_all(Vm *vm, const Args *args) {
  Obj *found = stream_of_call(vm, args, next_match);
  found->stream->search = vm_new(vm, Search, 1);
  *found->stream->search = start(vm, args);
  return found;
}

/* A limit of 0 is none. */
static bool next_within(Vm *vm, Search *search, const Obj *limit, int64_t done) {
  return (!obj_size(limit, 0) || done < obj_size(limit, 0)) && search_next(vm, search);
}

static Obj *split(Vm *vm, const Args *args) {
  Search search = start(vm, args);
  const Obj *subject = search.subject;
  Table *parts = table_new(vm, 0);
  size_t from = 0;
  for (int64_t done = 0; next_within(vm, &search, args->at[2], done); done++) {
    table_append(vm, parts, obj_string(vm, subject->text + from, search.groups[0].start - from));
    for (size_t i = 1; i < search.count; i++)
      table_append(vm, parts, group_text(vm, &search, i));
    from = search.groups[0].end;
  }
  table_append(vm, parts, obj_string(vm, subject->text + from, subject->length - from));
  return obj_python_list(vm, parts);
}

static void add_group(Vm *vm, Text *out, const Search *search, const char *name, size_t length) {
  Obj *copy = obj_string(vm, name, length);
  uint64_t number;
  if (!g_ascii_string_to_unsigned(copy->text, 10, 0, INT32_MAX, &number, NULL))
    number = search_group_named(search, copy->text);
  if (number >= search->count)
    vm_fail(vm, "the regular expression has no group %s", text_brief(vm, copy));
  if (search->groups[number].start != PCRE2_UNSET)
    text_add_string(vm, out, group_text(vm, search, number));
}

/* `at` follows a backslash in a replacement. Gives the length of the escape. */
static size_t add_escape(Vm *vm, Text *out, const Search *search, const char *at) {
  static const char letters[] = "\\abfnrtv";
  const char *simple = *at ? strchr(letters, *at) : NULL;
  size_t length = 0;
  gunichar code = 0;
  for (; length < 3 && at[length] >= '0' && at[length] <= '7'; length++)
    code = code * 8 + (at[length] - '0');
  if (*at == '0' || length == 3) {
    text_add_character(vm, out, code);
  } else if (g_ascii_isdigit(*at)) {
    length = g_ascii_isdigit(at[1]) ? 2 : 1;
    add_group(vm, out, search, at, length);
  } else if (g_str_has_prefix(at, "g<") && strchr(at, '>')) {
    length = strcspn(at, ">") + 1;
    add_group(vm, out, search, at + 2, length - 3);
  } else if (simple || (*at && !g_ascii_isalpha(*at))) {
    length = simple != NULL;
    text_add_character(vm, out, simple ? "\\\a\b\f\n\r\t\v"[simple - letters] : '\\');
  } else {
    vm_fail(vm, "a backslash in the replacement starts no escape");
  }
  return length;
}

static void add_replacement(Vm *vm, Text *out, const Search *search, const Obj *replacement) {
  const char *at = replacement->text;
  const char *end = at + replacement->length;
  for (const char *backslash; (backslash = memchr(at, '\\', end - at));) {
    text_add_bytes(vm, out, at, backslash - at);
    at = backslash + 1 + add_escape(vm, out, search, backslash + 1);
  }
  text_add_bytes(vm, out, at, end - at);
}

static void add_selected(Vm *vm, Text *out, const Search *search, const Args *args) {
  Obj *selected = select_match(vm, args, search);
  if (!obj_is(selected, KIND_STRING | KIND_NULL))
    vm_fail(vm, "replaceBy needs a string, not this %s", obj_kind_name(selected));
  if (selected->kind == KIND_STRING)
    text_add_string(vm, out, obj_read(vm, selected));
}

static Obj *replace(Vm *vm, const Args *args) {
  Search search = start(vm, args);
  const Obj *subject = search.subject;
  Text out = {0};
  size_t from = 0;
  for (int64_t done = 0; next_within(vm, &search, args->at[3], done); done++) {
    text_add_bytes(vm, &out, subject->text + from, search.groups[0].start - from);
    if (args->at[2]->kind == KIND_STRING)
      add_replacement(vm, &out, &search, obj_read(vm, args->at[2]));
    else
      add_selected(vm, &out, &search, args);
    from = search.groups[0].end;
  }
  text_add_bytes(vm, &out, subject->text + from, subject->length - from);
  return text_finish(vm, &out);
}

static Obj *escape(Vm *vm, const Args *args) {
  const Obj *string = args->at[0];
  Text out = {0};
  for (const char *at = string->text; at < string->text + string->length; at++) {
    if (*at && strchr("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", *at))
      text_add(vm, &out, "\\");
    text_add_bytes(vm, &out, at, 1);
  }
  return text_finish(vm, &out);
}

const Builtin library_regex[] = {
    OPERATOR("=~", "string:string pattern:string", matches, PATTERN_SECOND),
    OPERATOR("=~", "string:string regexp:regex", matches, PATTERN_SECOND),
    OPERATOR("!~", "string:string pattern:string", matches, PATTERN_SECOND | NEGATED),
    OPERATOR("!~", "string:string regexp:regex", matches, PATTERN_SECOND | NEGATED),
    FUNCTION("regex",
             "pattern:string ignoreCase:bool?= multiLine:bool?= dotAll:bool?=", make_regex),
    FUNCTION("isRegex", "value:any", library_is_kind, KIND_REGEX),
    FUNCTION("escapeRegex", "string:string", escape),
    METHOD("matches", "regexp:regex string:string", matches),
    METHOD("matches", "string:string regexp:string", matches, PATTERN_SECOND),
    METHOD("search", "regexp:regex string:string selector:lambda=", search_first),
    METHOD("searchAll", "regexp:regex string:string selector:lambda=", search_all),
    METHOD("split", "regexp:regex string:string maxSplit:int=", split),
    METHOD("split", "string:string regexp:regex maxSplit:int=", split, PATTERN_SECOND),
    METHOD("replace", "regexp:regex string:string repl:string count:int=", replace),
    METHOD("replace", "string:string regexp:regex repl:string count:int=", replace, PATTERN_SECOND),
    METHOD("replaceBy", "regexp:regex string:string repl:lambda count:int=", replace),
    METHOD("replaceBy", "string:string regexp:regex repl:lambda count:int=", replace,
           PATTERN_SECOND),
    {0},
};
