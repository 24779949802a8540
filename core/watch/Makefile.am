libhearth_a_SOURCES += \
	%D%/cache.c \
	%D%/cache.h \
	%D%/clock.h \
	%D%/contention.c \
	%D%/contention.h \
	%D%/drift.c \
	%D%/events.c \
	%D%/examine.c \
	%D%/follow.c \
	%D%/intent.c \
	%D%/intent.h \
	%D%/listeners.c \
	%D%/listeners.h \
	%D%/repair.c \
	%D%/subjects.c \
	%D%/watch.c \
	%D%/watch.h \
	%D%/watcher.h
