libhearth_a_SOURCES += \
	%D%/blobs.c \
	%D%/check.c \
	%D%/cipher.c \
	%D%/cipher.h \
	%D%/codec.c \
	%D%/codec.h \
	%D%/connection.c \
	%D%/connection.h \
	%D%/format.c \
	%D%/inputs.c \
	%D%/lock.c \
	%D%/lock.h \
	%D%/queries.c \
	%D%/rows.c \
	%D%/rows.h \
	%D%/schema.c \
	%D%/store.h \
	%D%/tables.h
