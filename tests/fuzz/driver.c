/* Runs a fuzz target without libFuzzer, taking a few of its options:
 *
 *   TARGET [-seed=N] [-runs=N] [-timeout=SECONDS] [-exact_artifact_path=FILE] FILE_OR_FOLDER...
 *
 * It runs each input and then `runs` mutations of them, the same ones for the same seed. */
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  guint64 seed, runs, timeout;
  int artifact;      /* holds the input being run, so that a crash leaves it behind; or -1 */
  GPtrArray *inputs; /* GString */
  GRand *random;
} Driver;

/* What the conformance cases, being sensible, seldom hold. */
static const char *const oddities[] = {"null",
                                       "[]",
                                       "{}",
                                       "''",
                                       "true",
                                       "0",
                                       "-1",
                                       "1.5",
                                       ".nan",
                                       "-.inf",
                                       "1.0e+308",
                                       "2147483648",
                                       "9223372036854775807",
                                       "-9223372036854775808",
                                       "99999999999999999999",
                                       "[[]]",
                                       "[null]",
                                       "{a: null}",
                                       "\"\\0\"",
                                       "\"\\e\"",
                                       "é😀",
                                       "\xe2\x80\xa8",
                                       "&a ",
                                       "*a",
                                       "<<",
                                       "$",
                                       "\\",
                                       "/",
                                       "{get_param: OS::stack_id}"};

static size_t below(const Driver *driver, size_t end) {
  return end ? g_rand_int(driver->random) % end : 0;
}

static const GString *any_input(const Driver *driver) {
  return driver->inputs->pdata[below(driver, driver->inputs->len)];
}

typedef struct {
  size_t start, length;
} Piece;

/* A run of bytes between two of `stops`. */
static Piece any_piece(const Driver *driver, const GString *text, const char *stops) {
  size_t start = below(driver, text->len);
  while (start && !strchr(stops, text->str[start - 1]))
    start--;
  return (Piece){start, strcspn(text->str + start, stops)};
}

/* Mostly by whole words and lines, since few changed bytes get past the syntax. */
static void mutate(const Driver *driver, GString *text) {
  static const char word[] = " \n,:.()[]{}";
  const char *stops = below(driver, 4) ? word : "\n";
  const GString *donor = below(driver, 2) ? text : any_input(driver);
  Piece gift = any_piece(driver, donor, stops);
  Piece hole = any_piece(driver, text, stops);
  g_autofree char *filling = NULL;
  switch (below(driver, 8)) {
  case 0:
    text->str[below(driver, text->len)] ^= (char)(text->len ? 1 << below(driver, 8) : 0);
    return;
  case 1:
    break;
  case 2:
    hole.length = 0;
    filling = g_strndup(donor->str + gift.start, gift.length + 1);
    break;
  case 3:
  case 4:
    filling = g_strdup(oddities[below(driver, G_N_ELEMENTS(oddities))]);
    break;
  default:
    filling = g_strndup(donor->str + gift.start, gift.length);
  }
  g_string_erase(text, (gssize)hole.start, (gssize)hole.length);
  g_string_insert(text, (gssize)hole.start, filling ? filling : "");
}

static void run(const Driver *driver, const GString *text) {
  if (driver->artifact >= 0 &&
      (pwrite(driver->artifact, text->str, text->len, 0) != (ssize_t)text->len ||
       ftruncate(driver->artifact, (off_t)text->len) != 0))
    g_error("cannot save the input");
  /* With nothing after it, so that the sanitizer sees a read past its end. */
  g_autofree uint8_t *exact = g_memdup2(text->str, MAX(text->len, 1));
  alarm(driver->timeout);
  LLVMFuzzerTestOneInput(exact, text->len);
  alarm(0);
}

static void add_inputs(Driver *driver, const char *path) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    g_autofree char *inner = g_build_filename(path, name, NULL);
    add_inputs(driver, inner);
  }
  g_autofree char *bytes = NULL;
  gsize length;
  if (!folder && !g_file_get_contents(path, &bytes, &length, NULL))
    g_error("%s is neither a readable input nor an option", path);
  if (bytes)
    g_ptr_array_add(driver->inputs, g_string_new_len(bytes, (gssize)length));
}

static int compare_inputs(gconstpointer a, gconstpointer b) {
  return strcmp((*(GString *const *)a)->str, (*(GString *const *)b)->str);
}

static void free_input(gpointer input) { g_string_free(input, true); }

static bool read_number(const char *argument, const char *option, guint64 *number) {
  return g_str_has_prefix(argument, option) &&
         g_ascii_string_to_unsigned(argument + strlen(option), 10, 0, G_MAXUINT32, number, NULL);
}

int main(int argc, char **argv) {
  static const char artifact_option[] = "-exact_artifact_path=";
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(free_input);
  Driver driver = {.artifact = -1, .inputs = inputs};
  const char *artifact = NULL;
  for (int i = 1; i < argc; i++) {
    if (g_str_has_prefix(argv[i], artifact_option))
      artifact = argv[i] + strlen(artifact_option);
    else if (!read_number(argv[i], "-seed=", &driver.seed) &&
             !read_number(argv[i], "-runs=", &driver.runs) &&
             !read_number(argv[i], "-timeout=", &driver.timeout))
      add_inputs(&driver, argv[i]);
  }
  if (!inputs->len)
    g_error("there are no inputs");
  if (artifact && (driver.artifact = open(artifact, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) < 0)
    g_error("cannot create %s", artifact);
  g_ptr_array_sort(inputs, compare_inputs); /* a folder's order is the file system's */
  g_autoptr(GRand) random = driver.random = g_rand_new_with_seed(driver.seed);

  for (guint i = 0; i < inputs->len; i++)
    run(&driver, inputs->pdata[i]);
  for (guint64 i = 0; i < driver.runs; i++) {
    const GString *original = any_input(&driver);
    g_autoptr(GString) text = g_string_new_len(original->str, (gssize)original->len);
    for (size_t changes = 1 + below(&driver, 3); changes; changes--)
      mutate(&driver, text);
    run(&driver, text);
  }
  if (artifact)
    unlink(artifact);
  printf("%s: ran %u inputs and %" G_GUINT64_FORMAT " mutations\n", argv[0], inputs->len,
         driver.runs);
  return EXIT_SUCCESS;
}
