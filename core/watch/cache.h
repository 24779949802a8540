/* A version for each resource, which knows of our own writes before their notifications come.
 *
 * Versions are only ever compared for equality, and may recur. NULL is one that is not known.
 *  1. The notification of an own write, its echo, is dropped. Any other is delivered.
 *  2. What arrives during a write is held until the write has given its version.
 *  3. Until the last write has been echoed, a reading of another version may be older than that
 *     write, and is not believed.
 *  4. What has not been believed, or was an echo of less than the last write, is delivered in the
 *     end: an outside change may look like either. */
#pragma once

#include "base/value.h"
#include "core/watch/clock.h"

G_BEGIN_DECLS

/* How long to wait for an echo. It may be merged with a later change, or never be sent. */
enum { CACHE_TIMEOUT = G_USEC_PER_SEC };

typedef struct Cache Cache;
/* Called when the resource may have been changed from outside. It must not call into the cache. */
typedef void CacheDelivery(void *data, const char *path);

typedef enum { READING_DOUBTED, READING_KNOWN, READING_NEW } Reading;

Cache *cache_new(Clock *clock, CacheDelivery *deliver, void *data);
void cache_free(Cache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cache, cache_free)

void cache_begin_write(Cache *cache, const char *path);
void cache_end_write(Cache *cache, const char *path, const Value *version);
void cache_notify(Cache *cache, const char *path, const Value *version);
/* Records the version that a read returned, unless it may be stale. */
Reading cache_read(Cache *cache, const char *path, const Value *version);
void cache_forget(Cache *cache, const char *path);
/* Gives up on the echoes that are overdue, and tells when the next will be. */
gint64 cache_expire(Cache *cache);

G_END_DECLS
