if WITH_TERRAFORM
plugin_PROGRAMS += plugins/terraform.so
plugins_terraform_so_SOURCES = \
	%D%/binary.c \
	%D%/binary.h \
	%D%/catalog.c \
	%D%/catalog.h \
	%D%/client.c \
	%D%/client.h \
	%D%/common.c \
	%D%/common.h \
	%D%/compare.c \
	%D%/compare.h \
	%D%/data_source.c \
	%D%/declare.c \
	%D%/declare.h \
	%D%/decode.c \
	%D%/decode.h \
	%D%/diagnostic.c \
	%D%/diagnostic.h \
	%D%/encode.c \
	%D%/encode.h \
	%D%/function.c \
	%D%/identity.c \
	%D%/identity.h \
	%D%/json.c \
	%D%/json.h \
	%D%/normalize.c \
	%D%/normalize.h \
	%D%/number.c \
	%D%/number.h \
	%D%/object.c \
	%D%/object.h \
	%D%/plan_cache.c \
	%D%/plan_cache.h \
	%D%/pool.c \
	%D%/pool.h \
	%D%/prepare.c \
	%D%/prepare.h \
	%D%/process.c \
	%D%/process.h \
	%D%/propose.c \
	%D%/propose.h \
	%D%/protocol.c \
	%D%/protocol.h \
	%D%/provider.c \
	%D%/provider.h \
	%D%/reading.c \
	%D%/reading.h \
	%D%/replacement.c \
	%D%/replacement.h \
	%D%/resource.c \
	%D%/secrets.c \
	%D%/secrets.h \
	%D%/session.c \
	%D%/session.h \
	%D%/settings.c \
	%D%/shape.c \
	%D%/shape.h \
	%D%/signature.c \
	%D%/signature.h \
	%D%/stored.c \
	%D%/stored.h \
	%D%/terraform.c \
	%D%/types.h \
	%D%/upgrade.c \
	%D%/upgrade.h
plugins_terraform_so_CFLAGS = $(PLUGIN_COMPILING)
plugins_terraform_so_LDFLAGS = $(PLUGIN_LINKING)
plugins_terraform_so_LDADD = libgrpc.a $(TERRAFORM_LIBS) $(YAJL_LIBS)
endif

# Too large for CI: the aws provider, against a moto server on loopback.
.PHONY: check-aws
check-aws: all
	HEARTH_BUILD=$(abs_builddir) $(srcdir)/tests/services/terraform/run-aws
