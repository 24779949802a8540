pkginclude_HEADERS = %D%/hearth/plugin.h

libhearth_a_SOURCES += \
	%D%/heat/heat.c \
	%D%/heat/heat.h \
	%D%/heat/random_string.c \
	%D%/heat/types.h \
	%D%/heat/value.c \
	%D%/heat/waiting.c
