/* A server's `networks`. Each item, a "nic", stands for one port: the template's own, one that Nova
 * makes and deletes, or one that we make, mark and delete because Nova cannot make such a port. */
#pragma once

#include "plugins/openstack/types/types.h"

/* With ids for names. An empty nic leaves the choice of a network to Nova. */
Value *nics_of(Job *job, Value *networks_property, bool is_new);
Value *fixed_ips_of(Job *job, Value *nic);
Value *floating_ip_of(Job *job, Value *nic);
Value *attached_to(Job *job, const char *server);

bool fits(Job *job, Value *port, Value *nic);
/* The port of each nic, or null. The most specific nics are matched first. A port that `former`
 * gives by id matches only a nic that also gives it by id. */
Value *claim(Job *job, Value *attached, Value *nics, Value *former);
bool is_claimed(Job *job, Value *claims, Value *port);
Value *nic_of(Job *job, Value *port, Value *claims, Value *nics); /* or NULL */
