libhearth_a_SOURCES += \
	%D%/binding.c \
	%D%/binding.h \
	%D%/catalog.c \
	%D%/catalog.h \
	%D%/coerce.c \
	%D%/coerce.h \
	%D%/constraint.c \
	%D%/constraint.h \
	%D%/dialect.c \
	%D%/dialect.h \
	%D%/environment.c \
	%D%/environment.h \
	%D%/expr.c \
	%D%/expr.h \
	%D%/input.c \
	%D%/input.h \
	%D%/parameter.c \
	%D%/registry.c \
	%D%/registry.h \
	%D%/schema.c \
	%D%/schema.h \
	%D%/secrets.c \
	%D%/secrets.h \
	%D%/template.c \
	%D%/template.h
