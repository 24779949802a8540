if WITH_OPENSTACK
plugin_PROGRAMS += plugins/openstack.so
plugins_openstack_so_SOURCES = \
	%D%/api.c \
	%D%/api.h \
	%D%/clouds.c \
	%D%/clouds.h \
	%D%/config.c \
	%D%/config.h \
	%D%/endpoints.c \
	%D%/endpoints.h \
	%D%/http.c \
	%D%/http.h \
	%D%/job.c \
	%D%/job.h \
	%D%/kind.h \
	%D%/links.c \
	%D%/links.h \
	%D%/names.c \
	%D%/names.h \
	%D%/objects.c \
	%D%/objects.h \
	%D%/openstack.c \
	%D%/plan.c \
	%D%/plan.h \
	%D%/schema.c \
	%D%/schema.h \
	%D%/service.h \
	%D%/session.c \
	%D%/session.h \
	%D%/translate.c \
	%D%/translate.h \
	%D%/updates.c \
	%D%/updates.h \
	%D%/values.c \
	%D%/values.h \
	%D%/services/cinder.c \
	%D%/services/constraints.c \
	%D%/services/glance.c \
	%D%/services/neutron.c \
	%D%/services/nova.c \
	%D%/services/services.h \
	%D%/types/floating_ip.c \
	%D%/types/key_pair.c \
	%D%/types/network.c \
	%D%/types/port.c \
	%D%/types/port.h \
	%D%/types/qos.c \
	%D%/types/router.c \
	%D%/types/security_group.c \
	%D%/types/server.c \
	%D%/types/server.h \
	%D%/types/server_addresses.c \
	%D%/types/server_disks.c \
	%D%/types/server_group.c \
	%D%/types/server_networks.c \
	%D%/types/server_nics.c \
	%D%/types/server_nics.h \
	%D%/types/server_update.c \
	%D%/types/types.h \
	%D%/types/volume.c \
	%D%/types/volume_attachment.c
# The tables that describe the types leave out what a row does not need.
plugins_openstack_so_CFLAGS = $(PLUGIN_COMPILING) -Wno-missing-field-initializers
plugins_openstack_so_LDFLAGS = $(PLUGIN_LINKING)
plugins_openstack_so_LDADD = $(GLIB_LIBS) $(OPENSTACK_LIBS) $(YAML_LIBS)
endif
