/* Addresses, and the socket that the server listens on. */
#pragma once

#include "api/config.h"

/* The host of HOST, HOST:PORT or [IPV6]:PORT; NULL if it is none of them. `*port` (nullable) is -1
 * without one. */
char *address_split(const char *address, int *port);

/* Gives the socket or -1. Beyond loopback it demands a token and TLS, unless told not to.
 * `*address` gets the address that it has, with the port that the system chose for 0. */
int listener_open(const ServerConfig *config, char **address, GError **error);
/* The same for a server that must not be reached from other machines. */
int listener_open_on_loopback(const char *listen, char **address, GError **error);
