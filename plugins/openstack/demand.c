#include "plugins/openstack/demand.h"

/* A page grows with the demand, so that a small stack does not list all of a large project. */
enum {
  RECENT_MICROSECONDS = 10 * G_USEC_PER_SEC,
  RETRY_MICROSECONDS = 60 * G_USEC_PER_SEC,
  SMALLEST_PAGE = 32,
  LARGEST_PAGE = 256,
  LISTED_FOR_EACH_WANTED = 4,
};

typedef struct {
  GHashTable *wanted_at; /* what was wanted lately, to when (gint64) */
  unsigned page_size;
  bool is_page_whole;
  gint64 retry_at; /* after a page has failed */
} Demand;

static GMutex lock;

static Demand *demand_for(const Job *job, const Collection *collection) {
  static GHashTable *demands;
  g_autofree char *key = g_strdup_printf("%p %p", (void *)job->session, (const void *)collection);
  if (!demands)
    demands = g_hash_table_new(g_str_hash, g_str_equal);
  Demand *demand = g_hash_table_lookup(demands, key);
  if (!demand) {
    demand = g_new(Demand, 1);
    *demand = (Demand){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_hash_table_insert(demands, g_steal_pointer(&key), demand);
  }
  return demand;
}

static gboolean is_expired(G_GNUC_UNUSED gpointer what, gpointer when, gpointer now) {
  return *(gint64 *)when + RECENT_MICROSECONDS < *(gint64 *)now;
}

unsigned demand_page_size(Job *job, const Collection *collection, const char *what) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  Demand *demand = demand_for(job, collection);
  gint64 now = g_get_monotonic_time();
  g_hash_table_foreach_remove(demand->wanted_at, is_expired, &now);
  g_hash_table_insert(demand->wanted_at, g_strdup(what), g_memdup2(&now, sizeof now));
  unsigned wanted = g_hash_table_size(demand->wanted_at);
  if (wanted < 2 || now < demand->retry_at)
    return 0;
  if (demand->is_page_whole)
    return demand->page_size;
  demand->page_size = SMALLEST_PAGE;
  while (demand->page_size < MIN(wanted * LISTED_FOR_EACH_WANTED, LARGEST_PAGE))
    demand->page_size *= 2;
  return demand->page_size;
}

void demand_note_page(Job *job, const Collection *collection, PageOutcome outcome) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
  Demand *demand = demand_for(job, collection);
  demand->is_page_whole = outcome == PAGE_WHOLE;
  if (outcome == PAGE_FAILED)
    demand->retry_at = g_get_monotonic_time() + RETRY_MICROSECONDS;
}
