if WITH_API
hearth_net_LDADD += $(API_LIBS)
hearth_net_SOURCES += \
	cli/serve.c \
	%D%/capabilities.c \
	%D%/changes.c \
	%D%/child.c \
	%D%/child.h \
	%D%/clients.c \
	%D%/clients.h \
	%D%/config.h \
	%D%/event_patterns.c \
	%D%/event_patterns.h \
	%D%/events.c \
	%D%/exchange.c \
	%D%/exchange.h \
	%D%/fault.c \
	%D%/fault.h \
	%D%/guard.c \
	%D%/guard.h \
	%D%/handlers.h \
	%D%/jobs.c \
	%D%/jobs.h \
	%D%/links.c \
	%D%/links.h \
	%D%/listener.c \
	%D%/listener.h \
	%D%/listing.c \
	%D%/listing.h \
	%D%/previews.c \
	%D%/resources.c \
	%D%/routes.c \
	%D%/routes.h \
	%D%/server.c \
	%D%/server.h \
	%D%/shapes.c \
	%D%/shapes.h \
	%D%/signals.c \
	%D%/software.c \
	%D%/stack_list.c \
	%D%/stacks.c \
	%D%/submission.c \
	%D%/submission.h \
	%D%/type_template.c \
	%D%/validate.c
endif
