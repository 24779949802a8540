pkginclude_HEADERS = %D%/hearth/plugin.h

libhearth_a_SOURCES += \
	%D%/heat/cloud_config.c \
	%D%/heat/heat.c \
	%D%/heat/heat.h \
	%D%/common/mime.c \
	%D%/common/mime.h \
	%D%/heat/multipart.c \
	%D%/heat/random_string.c \
	%D%/heat/software_config.c \
	%D%/heat/types.h \
	%D%/heat/value.c \
	%D%/heat/waiting.c

plugin_PROGRAMS += %D%/local.so
%C%_local_so_SOURCES = \
	%D%/local/command.c \
	%D%/local/disk.c \
	%D%/local/disk.h \
	%D%/local/local.c \
	%D%/local/local.h \
	%D%/local/notifier.c \
	%D%/local/paths.c \
	%D%/local/permissions.c \
	%D%/local/permissions.h \
	%D%/local/process.c \
	%D%/local/process.h \
	%D%/local/sessions.c \
	%D%/local/sessions.h \
	%D%/local/version.c \
	%D%/local/version.h
%C%_local_so_CFLAGS = $(PLUGIN_COMPILING)
%C%_local_so_LDFLAGS = $(PLUGIN_LINKING)
%C%_local_so_LDADD = $(GLIB_LIBS)
