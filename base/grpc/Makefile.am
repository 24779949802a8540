# A library of its own, since a plugin links it too.
if WITH_GRPC
noinst_LIBRARIES += libgrpc.a
endif
libgrpc_a_CFLAGS = $(PLUGIN_COMPILING) $(GRPC_CFLAGS)
libgrpc_a_SOURCES = \
	%D%/client.c \
	%D%/client.h \
	%D%/connection.c \
	%D%/connection.h \
	%D%/endpoint.c \
	%D%/endpoint.h \
	%D%/proto.c \
	%D%/proto.h \
	%D%/session.c \
	%D%/session.h \
	%D%/status.c \
	%D%/status.h
