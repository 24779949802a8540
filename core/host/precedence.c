#include "core/host/precedence.h"

typedef enum {
  RANK_UNSEEN,
  RANK_BUNDLED,
  RANK_BUILT_IN,
  RANK_LISTED_BUNDLED,
  RANK_LISTED,
} Rank;

static Rank rank_of(const Plugin *plugin, const Value *listed) {
  if (!plugin)
    return RANK_UNSEEN;
  if (!plugin->path)
    return RANK_BUILT_IN;
  if (value_holds(listed, plugin->name))
    return plugin->is_bundled ? RANK_LISTED_BUNDLED : RANK_LISTED;
  return plugin->needs_no_listing ? RANK_BUNDLED : RANK_UNSEEN;
}

bool plugin_is_visible(const Plugin *plugin, const Value *listed) {
  return rank_of(plugin, listed) != RANK_UNSEEN;
}

void choice_consider(Choice *choice, const Plugin *plugin, const void *candidate) {
  Rank rank = rank_of(plugin, choice->listed), best = rank_of(choice->plugin, choice->listed);
  if (rank > best)
    *choice = (Choice){choice->listed, candidate, plugin, NULL};
  else if (rank == best && rank != RANK_UNSEEN && plugin != choice->plugin)
    choice->rival = plugin;
}
