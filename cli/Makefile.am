libhearth_a_SOURCES += %D%/builtins.c %D%/builtins.h

bin_PROGRAMS += hearth
hearth_SOURCES = %D%/main.c
hearth_LDADD = libcli.a $(HEARTH_LIBS)

# The same program with the parts that need heavy libraries; see parts.h.
netdir = $(pkglibdir)
net_PROGRAMS = hearth-net
hearth_net_SOURCES += %D%/main.c %D%/net.c

libcli_a_SOURCES += \
	%D%/build_preview.c \
	%D%/build_preview.h \
	%D%/builds.c \
	%D%/capabilities.c \
	%D%/change_text.c \
	%D%/commands.h \
	%D%/control.c \
	%D%/database.c \
	%D%/edits.c \
	%D%/graph.c \
	%D%/guests.c \
	%D%/help.c \
	%D%/history.c \
	%D%/invocation.c \
	%D%/invocation.h \
	%D%/junit.c \
	%D%/junit.h \
	%D%/lock.c \
	%D%/markdown.c \
	%D%/new_plugin.c \
	%D%/operations.c \
	%D%/options.c \
	%D%/options.h \
	%D%/pairs.c \
	%D%/pairs.h \
	%D%/parts.c \
	%D%/parts.h \
	%D%/plan_text.c \
	%D%/preview.c \
	%D%/preview.h \
	%D%/print.c \
	%D%/print.h \
	%D%/progress.c \
	%D%/progress.h \
	%D%/project.c \
	%D%/project.h \
	%D%/queries.c \
	%D%/repeat.c \
	%D%/results.c \
	%D%/results.h \
	%D%/signals.c \
	%D%/signals.h \
	%D%/tables.c \
	%D%/take_over.c \
	%D%/test.c \
	%D%/times.c \
	%D%/times.h \
	%D%/watch.c

%D%/new_plugin.$(OBJEXT): $(srcdir)/plugins/hearth/plugin.h \
	$(srcdir)/%D%/skeletons/plugin/makefile.in $(srcdir)/%D%/skeletons/plugin/source.in \
	$(srcdir)/%D%/skeletons/plugin/template.in $(srcdir)/%D%/skeletons/plugin/test.in

# The man page and the completions are their skeletons, filled in from the option tables.
noinst_PROGRAMS += %D%/describe
%C%_describe_SOURCES = %D%/completion.c %D%/describe.c %D%/describe.h %D%/manual.c
%C%_describe_LDADD = libcli.a $(HEARTH_LIBS)
DESCRIBE = $(AM_V_GEN)$(MKDIR_P) $(@D) && %D%/describe >$@.new
bashdir = $(datadir)/bash-completion/completions
zshdir = $(datadir)/zsh/site-functions
nodist_man1_MANS = %D%/generated/hearth.1
bash_DATA = %D%/generated/hearth
zsh_DATA = %D%/generated/_hearth
CLEANFILES += $(nodist_man1_MANS) $(bash_DATA) $(zsh_DATA)
EXTRA_DIST += %D%/skeletons

$(nodist_man1_MANS): %D%/skeletons/hearth.1 %D%/describe$(EXEEXT)
	$(DESCRIBE) $(srcdir)/%D%/skeletons/hearth.1 && mv $@.new $@
$(bash_DATA): %D%/skeletons/completion.bash %D%/describe$(EXEEXT)
	$(DESCRIBE) $(srcdir)/%D%/skeletons/completion.bash && mv $@.new $@
$(zsh_DATA): %D%/skeletons/completion.zsh %D%/describe$(EXEEXT)
	$(DESCRIBE) $(srcdir)/%D%/skeletons/completion.zsh && mv $@.new $@
