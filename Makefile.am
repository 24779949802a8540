# Each folder's fragment only appends to these.
bin_PROGRAMS =
check_DATA =
check_PROGRAMS =
noinst_PROGRAMS =
plugin_PROGRAMS =
noinst_LIBRARIES = libhearth.a libcli.a
libhearth_a_SOURCES =
libcli_a_SOURCES =
hearth_net_SOURCES =
hearth_net_LDADD = libcli.a $(HEARTH_LIBS)
EXTRA_DIST = .ci .clang-format .clang-tidy autogen.sh biome.json docs ruff.toml scripts
EXTRA_DIST += debian/changelog debian/control debian/docs debian/rules debian/source/format

AM_CPPFLAGS = -I$(srcdir) -I$(srcdir)/plugins -D_GNU_SOURCE \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74 \
	-DPLUGIN_FOLDER='"$(plugindir)"' $(PART_CPPFLAGS) \
	$(GLIB_CFLAGS) $(GMP_CFLAGS) $(NETTLE_CFLAGS) $(PCRE2_CFLAGS) $(SQLITE_CFLAGS) \
	$(YAJL_CFLAGS) $(YAML_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS) -Wmissing-prototypes -Wstrict-prototypes $(SANITIZERS)
AM_CXXFLAGS = -std=c++17 $(WARNINGS) $(SANITIZERS)
AM_MAKEFLAGS = --no-print-directory
ARFLAGS = cr
HEARTH_LIBS = libhearth.a $(GLIB_LIBS) $(GMP_LIBS) $(NETTLE_LIBS) $(PCRE2_LIBS) $(SQLITE_LIBS) \
	$(YAJL_LIBS) $(YAML_LIBS)

# A plugin is linked as a program is, so the build needs no libtool.
PLUGIN_COMPILING = $(AM_CFLAGS) -fPIC -fvisibility=hidden
PLUGIN_LINKING = -shared -Wl,-z,defs

# The plugins of the tests and examples are one file each, and are listed in check_DATA.
SUFFIXES = .so
.c.so:
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) $(AM_CPPFLAGS) $(CPPFLAGS) $(PLUGIN_COMPILING) $(CFLAGS) $(PLUGIN_LINKING) \
		$(LDFLAGS) -o $@ $< $(GLIB_LIBS)
$(check_DATA): $(srcdir)/plugins/hearth/plugin.h
CLEANFILES = $(check_DATA)

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = hearth-plugin.pc

# Whole folders are distributed, less what a build or a trial run has left in them.
dist-hook:
	chmod -R u+w $(distdir)
	find $(distdir) \( -name '*.so' -o -name 'hearth.db*' -o -name __pycache__ \) -prune \
		-exec rm -rf {} +

# For tools that parse the sources as the compiler does.
.PHONY: print-cppflags
print-cppflags:
	@echo $(AM_CPPFLAGS) -DPACKAGE_VERSION='"$(PACKAGE_VERSION)"'

include base/Makefile.am
include base/grpc/Makefile.am
include templates/Makefile.am
include db/Makefile.am
include core/Makefile.am
include core/watch/Makefile.am
include core/cluster/Makefile.am
include functions/Makefile.am
include functions/yaql/Makefile.am
include plugins/Makefile.am
include plugins/openstack/Makefile.am
include plugins/std/Makefile.am
include plugins/terraform/Makefile.am
include api/Makefile.am
include ui/Makefile.am
include cli/Makefile.am
include examples/Makefile.am
include tests/Makefile.am
include bench/Makefile.am
