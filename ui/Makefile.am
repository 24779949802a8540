page_files = \
	%D%/page/api.js \
	%D%/page/base.css \
	%D%/page/changes.js \
	%D%/page/compare.js \
	%D%/page/deployment.js \
	%D%/page/details.js \
	%D%/page/dom.js \
	%D%/page/failures.js \
	%D%/page/format.js \
	%D%/page/graph.js \
	%D%/page/history.css \
	%D%/page/history.js \
	%D%/page/icon.svg \
	%D%/page/impact.js \
	%D%/page/index.html \
	%D%/page/main.js \
	%D%/page/resources.css \
	%D%/page/route.js \
	%D%/page/stack.js \
	%D%/page/stacks.js \
	%D%/page/store.js \
	%D%/page/tree.js \
	%D%/page/viewport.js \
	%D%/page/widgets.js
EXTRA_DIST += $(page_files) %D%/embed %D%/package-lock.json %D%/package.json %D%/tsconfig.json

if WITH_API
hearth_net_SOURCES += \
	cli/ui.c \
	%D%/drawing.c \
	%D%/drawing.h \
	%D%/files.h \
	%D%/graphviz.c \
	%D%/graphviz.h \
	%D%/queries.c \
	%D%/queries.h \
	%D%/server.c \
	%D%/server.h \
	%D%/values.c \
	%D%/values.h
nodist_hearth_net_SOURCES = %D%/generated/files.c
CLEANFILES += %D%/generated/files.c
endif

%D%/generated/files.c: %D%/embed $(page_files) Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && (cd $(srcdir) && %D%/embed $(page_files)) >$@.new && mv $@.new $@
