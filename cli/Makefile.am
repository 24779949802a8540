libhearth_a_SOURCES += %D%/builtins.c %D%/builtins.h

bin_PROGRAMS += hearth
hearth_SOURCES = %D%/main.c
hearth_LDADD = libcli.a $(HEARTH_LIBS)

# The same program with the parts that need heavy libraries; see parts.h.
netdir = $(pkglibdir)
net_PROGRAMS = hearth-net
hearth_net_SOURCES += %D%/main.c %D%/net.c

libcli_a_SOURCES += \
	%D%/commands.h \
	%D%/graph.c \
	%D%/help.c \
	%D%/operations.c \
	%D%/options.c \
	%D%/options.h \
	%D%/parts.c \
	%D%/parts.h \
	%D%/plan_text.c \
	%D%/print.c \
	%D%/print.h \
	%D%/progress.c \
	%D%/progress.h \
	%D%/queries.c \
	%D%/tables.c
