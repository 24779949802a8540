#include "api/listener.h"

#include "base/error.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

typedef struct addrinfo AddressInfo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressInfo, freeaddrinfo)

char *address_split(const char *address, int *port) {
  bool is_bracketed = address[0] == '[';
  const char *host = address + is_bracketed;
  const char *end = host;
  while (g_ascii_isalnum(*end) || (*end && strchr(is_bracketed ? ":." : "._-", *end)))
    end++;
  if (end == host || (is_bracketed && *end != ']'))
    return NULL;
  const char *rest = end + is_bracketed;
  guint64 number = 0;
  if (*rest &&
      (*rest != ':' || !g_ascii_string_to_unsigned(rest + 1, 10, 0, UINT16_MAX, &number, NULL)))
    return NULL;
  if (port)
    *port = *rest ? (int)number : -1;
  return g_strndup(host, end - host);
}

static AddressInfo *resolve(const char *option, const char *address, GError **error) {
  int port = -1;
  g_autofree char *host = address_split(address, &port);
  if (!host || port < 0)
    return fail_null(error, ERROR_INVALID,
                     "%s takes ADDRESS:PORT, as in 127.0.0.1:8004 or [::1]:8004, not \"%s\"",
                     option, address);
  g_autofree char *service = g_strdup_printf("%d", port);
  AddressInfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  AddressInfo *found = NULL;
  int cause = getaddrinfo(host, service, &hints, &found);
  return cause ? fail_null(error, ERROR_FAILED, "cannot find %s: %s", host, gai_strerror(cause))
               : found;
}

static bool is_loopback(const struct sockaddr *address) {
  if (address->sa_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
  return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
         IN_LOOPBACKNET;
}

static bool check_exposure(const ServerConfig *config, const AddressInfo *info, GError **error) {
  return is_loopback(info->ai_addr) || config->is_insecure || config->is_for_guests ||
         (config->token_file && config->tls_cert) ||
         fail(error, ERROR_REFUSED,
              "%s can be reached from other machines, so it needs --token-file, --tls-cert and "
              "--tls-key; or --insecure, if something else guards it",
              config->listen);
}

static char *address_of(int fd) {
  struct sockaddr_storage address = {0};
  socklen_t size = sizeof address;
  char host[NI_MAXHOST] = "";
  char port[NI_MAXSERV] = "";
  getsockname(fd, (struct sockaddr *)&address, &size);
  getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
              NI_NUMERICHOST | NI_NUMERICSERV);
  return g_strdup_printf(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

static int listen_at(const AddressInfo *info, const char *wanted, char **address, GError **error) {
  int fd = socket(info->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
      bind(fd, info->ai_addr, info->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0) {
    *address = address_of(fd);
    return fd;
  }
  fail(error, ERROR_FAILED, "cannot listen on %s: %s", wanted, g_strerror(errno));
  if (fd >= 0)
    close(fd);
  return -1;
}

int listener_open(const ServerConfig *config, char **address, GError **error) {
  g_autoptr(AddressInfo) info =
      resolve(config->is_for_guests ? "--signal-listen" : "--listen", config->listen, error);
  return info && check_exposure(config, info, error)
             ? listen_at(info, config->listen, address, error)
             : -1;
}

int listener_open_on_loopback(const char *listen, char **address, GError **error) {
  g_autoptr(AddressInfo) info = resolve("--listen", listen, error);
  if (info && is_loopback(info->ai_addr))
    return listen_at(info, listen, address, error);
  if (info)
    fail(error, ERROR_REFUSED,
         "%s can be reached from other machines; listen on loopback, and forward the port with ssh",
         listen);
  return -1;
}
