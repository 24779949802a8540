/* OS::Heat::RandomString. */
#include "plugins/heat/types.h"

#include <errno.h>
#include <sys/random.h>

#define LOWERCASE "abcdefghijklmnopqrstuvwxyz"
#define UPPERCASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

/* At least `least` characters of the string come from `characters`. */
typedef struct {
  const char *characters;
  size_t size;
  int64_t least;
} CharacterRule;

typedef struct {
  HearthCall *call;
  uint32_t words[64]; /* getrandom() never cuts 256 bytes short */
  size_t left;
} Entropy;

static CharacterRule class_rule(const char *name, int64_t least) {
  static const struct {
    const char *name, *characters;
  } classes[] = {{"lettersdigits", LOWERCASE UPPERCASE DIGITS},
                 {"letters", LOWERCASE UPPERCASE},
                 {"lowercase", LOWERCASE},
                 {"uppercase", UPPERCASE},
                 {"digits", DIGITS},
                 {"hexdigits", DIGITS "ABCDEF"},
                 {"octdigits", "01234567"}};
  for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
    if (g_str_equal(name, classes[i].name))
      return (CharacterRule){classes[i].characters, strlen(classes[i].characters), least};
  return (CharacterRule){"", 0, least}; /* not known yet */
}

static int64_t integer_at(HearthCall *call, const HearthValue *map, const char *key) {
  return (int64_t)heat_host->number(call, heat_host->get(call, map, key));
}

static bool is_default_class(HearthCall *call, const HearthValue *classes) {
  const HearthValue *first = heat_host->item(call, classes, 0);
  return heat_host->count(call, classes) == 1 && integer_at(call, first, "min") == 1 &&
         g_str_equal(text_at(call, first, "class"), "lettersdigits");
}

static GArray *read_rules(HearthCall *call, const HearthValue *properties) {
  GArray *rules = g_array_new(false, false, sizeof(CharacterRule));
  const HearthValue *sequences = heat_host->get(call, properties, "character_sequences");
  for (size_t i = 0; i < heat_host->count(call, sequences); i++) {
    const HearthValue *item = heat_host->item(call, sequences, i);
    CharacterRule rule = {.least = integer_at(call, item, "min")};
    rule.characters = heat_host->string(call, heat_host->get(call, item, "sequence"), &rule.size);
    g_array_append_val(rules, rule);
  }
  const char *old_form = text_at(call, properties, "sequence");
  const HearthValue *classes = heat_host->get(call, properties, "character_classes");
  if (*old_form) {
    CharacterRule rule = class_rule(old_form, 1);
    g_array_append_val(rules, rule);
    classes = is_default_class(call, classes) ? NULL : classes;
  }
  for (size_t i = 0; i < heat_host->count(call, classes); i++) {
    const HearthValue *item = heat_host->item(call, classes, i);
    CharacterRule rule = class_rule(text_at(call, item, "class"), integer_at(call, item, "min"));
    g_array_append_val(rules, rule);
  }
  return rules;
}

static void check_random_string(HearthCall *call) {
  const HearthValue *properties = heat_host->field(call, HEARTH_FIELD_PROPERTIES);
  g_autoptr(GArray) rules = read_rules(call, properties);
  int64_t least = 0;
  for (guint i = 0; i < rules->len; i++) {
    least += g_array_index(rules, CharacterRule, i).least;
    if (!g_array_index(rules, CharacterRule, i).size)
      heat_host->fail(call, "each of character_sequences needs at least one character");
  }
  if (!rules->len)
    heat_host->fail(call, "character_classes and character_sequences cannot both be empty");
  int64_t length = integer_at(call, properties, "length");
  heat_host->blame(call, property(call, "length"));
  if (least > length)
    heat_host->fail(call, "the length is %d, but the minimums add up to %" G_GINT64_FORMAT,
                    (int)length, least);
}

static uint32_t next_word(Entropy *entropy) {
  while (!entropy->left) {
    if (getrandom(entropy->words, sizeof entropy->words, 0) == sizeof entropy->words) {
      entropy->left = G_N_ELEMENTS(entropy->words);
    } else if (errno != EINTR) {
      heat_host->fail(entropy->call, "the system gives no random numbers: %s", g_strerror(errno));
      return UINT32_MAX;
    }
  }
  return entropy->words[--entropy->left];
}

static uint32_t draw_below(Entropy *entropy, uint32_t bound) {
  uint32_t surplus = -bound % bound; /* so many words would favour the low results */
  uint32_t word = next_word(entropy);
  while (word < surplus)
    word = next_word(entropy);
  return word % bound;
}

static int compare_characters(gconstpointer a, gconstpointer b) {
  return (int)*(const gunichar *)a - (int)*(const gunichar *)b;
}

/* The characters of these rules, without duplicates, so that all are equally likely. */
static GArray *alphabet_of(const CharacterRule *rules, size_t count) {
  GArray *alphabet = g_array_new(false, false, sizeof(gunichar));
  for (const CharacterRule *rule = rules; rule < rules + count; rule++)
    for (const char *at = rule->characters; at < rule->characters + rule->size;
         at = g_utf8_next_char(at))
      g_array_append_vals(alphabet, &(gunichar){g_utf8_get_char(at)}, 1);
  g_array_sort(alphabet, compare_characters);
  gunichar *characters = (gunichar *)alphabet->data;
  guint distinct = 0;
  for (guint i = 0; i < alphabet->len; i++)
    if (!distinct || characters[i] != characters[distinct - 1])
      characters[distinct++] = characters[i];
  return g_array_set_size(alphabet, distinct);
}

/* Inserting each character at a random place shuffles the string as it grows. */
static void draw(Entropy *entropy, GArray *drawn, int64_t wanted, const CharacterRule *rules,
                 size_t count) {
  g_autoptr(GArray) alphabet = alphabet_of(rules, count);
  for (int64_t i = 0; alphabet->len && i < wanted; i++) {
    gunichar character = g_array_index(alphabet, gunichar, draw_below(entropy, alphabet->len));
    g_array_insert_val(drawn, draw_below(entropy, drawn->len + 1), character);
  }
}

static void hold_value(HearthCall *call, const HearthValue *value) {
  set_attribute(call, "value", value);
  heat_host->set(call, HEARTH_FIELD_REFERENCE, value);
}

static void import_random_string(HearthCall *call) {
  hold_value(call, heat_host->field(call, HEARTH_FIELD_PHYSICAL_ID));
}

static void create_random_string(HearthCall *call) {
  const HearthValue *properties = heat_host->field(call, HEARTH_FIELD_PROPERTIES);
  g_autoptr(GArray) rules = read_rules(call, properties);
  g_autoptr(GArray) drawn = g_array_new(false, false, sizeof(gunichar));
  const CharacterRule *all = (const CharacterRule *)rules->data;
  Entropy entropy = {.call = call};
  for (guint i = 0; i < rules->len; i++)
    draw(&entropy, drawn, all[i].least, &all[i], 1);
  draw(&entropy, drawn, integer_at(call, properties, "length") - drawn->len, all, rules->len);

  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < drawn->len; i++)
    g_string_append_unichar(text, g_array_index(drawn, gunichar, i));
  hold_value(call, heat_host->make_string(call, text->str, text->len));
}

#define CLASS_NAMES "[lettersdigits, letters, lowercase, uppercase, digits, hexdigits, octdigits]"
#define UP_TO_512 "constraints: [{range: {min: 1, max: 512}}]"

const HearthType random_string_type = {
    .size = sizeof random_string_type,
    .nature = HEARTH_GENERATING,
    .flags = HEARTH_TYPE_REPLACE_FAILED,
    .name = "OS::Heat::RandomString",
    .summary = "A secret from the system's secure generator, made once",
    .schema = "properties:\n"
              "  length: {type: integer, default: 32, " UP_TO_512 "}\n"
              "  character_classes:\n"
              "    description: Named alphabets, and how many characters must come from each.\n"
              "    type: list\n"
              "    default: [{class: lettersdigits, min: 1}]\n"
              "    items:\n"
              "      fields:\n"
              "        class:\n"
              "          type: string\n"
              "          default: lettersdigits\n"
              "          constraints: [{allowed_values: " CLASS_NAMES "}]\n"
              "        min: {type: integer, default: 1, " UP_TO_512 "}\n"
              "  character_sequences:\n"
              "    description: Further alphabets, spelt out.\n"
              "    type: list\n"
              "    items:\n"
              "      fields:\n"
              "        sequence: {type: string, required: true}\n"
              "        min: {type: integer, default: 1, " UP_TO_512 "}\n"
              "  sequence:\n"
              "    description: The old way to name one class.\n"
              "    type: string\n"
              "    constraints: [{allowed_values: " CLASS_NAMES "}]\n"
              "  salt: {description: Change it to get a new string., type: string}\n"
              "attributes:\n"
              "  value: {description: The string., secret: true}\n",
    .check = check_random_string,
    .create = create_random_string,
    .read = import_random_string,
};
