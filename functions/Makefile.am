libhearth_a_SOURCES += \
	%D%/functions.c \
	%D%/functions.h \
	%D%/hot/hot.h \
	%D%/hot/references.c \
	%D%/hot/strings.c \
	%D%/support.c \
	%D%/support.h
