/* The parts of OS::Nova::Server. */
#pragma once

#include "plugins/openstack/types/types.h"

/* server_update.c */
Value *id_in(Job *job, Value *server, const char *part); /* "flavor" or "image" */
void converge_server(Job *job, Value *server);

void suspend_server(Job *job);
void resume_server(Job *job);

/* server_guest.c */
Value *encode_for_guest(Job *job, Value *text);
void check_user_data(Job *job);
void plan_guest(Job *job);
/* For a create or a rebuild; NULL if there is none. */
Value *encode_user_data(Job *job);
void withdraw_guest(Job *job);

/* server_disks.c */
extern const Field disk_fields[], old_disk_fields[];
void check_disks(Job *job);
Value *encode_disks(Job *job, Value *image); /* for block_device_mapping_v2, or NULL */

/* server_nics.c */
extern const Field nic_fields[];
void check_networks(Job *job);
Value *observe_networks(Job *job, Value *wanted, Value *server);
Value *server_ports(Job *job, Value *server); /* in the order of its networks */

/* server_networks.c */
/* For the create, or NULL. It makes the ports that Nova cannot. */
Value *prepare_networks(Job *job);
void converge_networks(Job *job, Value *server);
Value *server_own_ports(Job *job);
/* In an import: the ports that a create would have made become its own. */
void adopt_ports(Job *job, Value *server);

/* server_addresses.c: the attributes addresses, networks and first_address. */
Value *address_attributes(Job *job, Value *server);
