/* What differs between the versions of nettle. */
#pragma once

#include <nettle/sha2.h>
#include <nettle/version.h>

/* Calls a function such as sha256_digest(), which took the digest's size until nettle 4. `size`
 * must be the full one. */
#if NETTLE_VERSION_MAJOR >= 4
#define FINISH_DIGEST(function, context, size, out) function(context, out)
#else
#define FINISH_DIGEST(function, context, size, out) function(context, size, out)
#endif
