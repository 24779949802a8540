plugin_PROGRAMS += plugins/std.so
plugins_std_so_SOURCES = \
	%D%/ancestors.c \
	%D%/base64.c \
	%D%/cidr.c \
	%D%/json.c \
	%D%/std.c \
	%D%/std.h \
	%D%/yaml.c
plugins_std_so_CFLAGS = $(PLUGIN_COMPILING)
plugins_std_so_LDFLAGS = $(PLUGIN_LINKING)
plugins_std_so_LDADD = $(GLIB_LIBS) $(GMP_LIBS) $(YAJL_LIBS) $(YAML_LIBS)
