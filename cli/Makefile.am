libhearth_a_SOURCES += %D%/builtins.c %D%/builtins.h

bin_PROGRAMS += hearth
hearth_LDADD = $(HEARTH_LIBS)
hearth_SOURCES = \
	%D%/commands.h \
	%D%/graph.c \
	%D%/help.c \
	%D%/main.c \
	%D%/operations.c \
	%D%/options.c \
	%D%/options.h \
	%D%/plan_text.c \
	%D%/print.c \
	%D%/print.h \
	%D%/progress.c \
	%D%/progress.h \
	%D%/queries.c \
	%D%/tables.c
