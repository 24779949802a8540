libhearth_a_SOURCES += \
	%D%/cfn/cfn.c \
	%D%/cfn/cfn.h \
	%D%/cfn/members.c \
	%D%/constraints/constraints.c \
	%D%/constraints/constraints.h \
	%D%/constraints/cron.c \
	%D%/constraints/dates.c \
	%D%/constraints/network.c \
	%D%/functions.c \
	%D%/functions.h \
	%D%/hot/collections.c \
	%D%/hot/conditions.c \
	%D%/hot/digest.c \
	%D%/hot/hot.h \
	%D%/hot/references.c \
	%D%/hot/repeat.c \
	%D%/hot/replace.c \
	%D%/hot/strings.c \
	%D%/hot/url.c \
	%D%/hot/value_set.c \
	%D%/hot/value_set.h \
	%D%/support.c \
	%D%/support.h \
	%D%/unknown.c \
	%D%/unknown.h
