#include "core/host/library.h"

#include "base/error.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* dlopen() would map such a file, and the process would die of SIGBUS. */
static bool is_truncated(const char *path) {
  ElfW(Ehdr) header;
  struct stat status;
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  bool is_elf = fd >= 0 && fstat(fd, &status) == 0 &&
                read(fd, &header, sizeof header) == sizeof header &&
                !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_ehsize == sizeof header;
  if (fd >= 0)
    close(fd);
  return is_elf &&
         header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > (uint64_t)status.st_size;
}

static void *open_as(const char *file, const char *path, GError **error) {
  void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  const char *cause = library ? NULL : dlerror();
  if (cause)
    fail(error, ERROR_PLUGIN, "%s is not a plugin that can be loaded: %s", path,
         g_str_has_prefix(cause, file) ? cause + strlen(file) + strlen(": ") : cause);
  return library;
}

static bool lies_within(uint64_t offset, uint64_t length, size_t size) {
  return offset <= size && length <= size - offset;
}

static size_t weaken_table(char *table, size_t count) {
  size_t weakened = 0;
  for (ElfW(Sym) symbol; count--; table += sizeof symbol) {
    memcpy(&symbol, table, sizeof symbol);
    if (ELF64_ST_BIND(symbol.st_info) != STB_GNU_UNIQUE)
      continue;
    symbol.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol.st_info));
    memcpy(table, &symbol, sizeof symbol);
    weakened++;
  }
  return weakened;
}

/* g++ makes the statics of inline functions and templates unique in the process, even across
 * RTLD_LOCAL. As weak symbols, which -fno-gnu-unique would give, they stay with their library.
 * Gives how many there were. */
static size_t weaken_unique_symbols(char *image, size_t size) {
  ElfW(Ehdr) header = {0};
  ElfW(Shdr) section;
  size_t weakened = 0;
  memcpy(&header, image, MIN(size, sizeof header));
  if (header.e_shentsize != sizeof section ||
      !lies_within(header.e_shoff, header.e_shnum * sizeof section, size))
    return 0;
  for (size_t i = 0; i < header.e_shnum; i++) {
    memcpy(&section, image + header.e_shoff + i * sizeof section, sizeof section);
    if (section.sh_type == SHT_DYNSYM && lies_within(section.sh_offset, section.sh_size, size))
      weakened += weaken_table(image + section.sh_offset, section.sh_size / sizeof(ElfW(Sym)));
  }
  return weakened;
}

/* The copy lies beside the original, so that $ORIGIN means the same. */
static void *open_isolated(const char *path, GError **error) {
  g_autofree char *image = NULL;
  size_t size;
  if (!g_file_get_contents(path, &image, &size, NULL) || !weaken_unique_symbols(image, size))
    return open_as(path, path, error);
  g_autofree char *copy = g_strconcat(path, LIBRARY_COPY_SUFFIX, NULL);
  g_autoptr(GError) cause = NULL;
  if (!g_file_set_contents_full(copy, image, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0500,
                                &cause))
    return fail_null(error, ERROR_PLUGIN, "%s", cause->message);
  return open_as(copy, path, error); /* one that is loaded already is known by its name */
}

void *library_open(const char *path, bool is_in_build, GError **error) {
  if (is_truncated(path))
    return fail_null(error, ERROR_PLUGIN, "%s is not a plugin that can be loaded: it is cut short",
                     path);
  return is_in_build ? open_isolated(path, error) : open_as(path, path, error);
}
