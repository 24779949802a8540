if WITH_TEMPORAL
hearth_net_SOURCES += \
	%D%/attempt.c \
	%D%/attempt.h \
	%D%/caller.c \
	%D%/caller.h \
	%D%/envelope.c \
	%D%/envelope.h \
	%D%/queue.c \
	%D%/queue.h \
	%D%/relay.c \
	%D%/temporal.c \
	%D%/temporal.h \
	%D%/worker.c \
	%D%/worker.h \
	cli/worker.c
hearth_net_LDADD += libgrpc.a $(TEMPORAL_LIBS)
endif
