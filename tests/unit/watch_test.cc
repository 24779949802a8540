// The cache and the contention tracker, over every order in which a few things can happen.
#include "tests/unit/support.h"

#include "core/watch/cache.h"
#include "core/watch/contention.h"

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <vector>

namespace {

gint64 now;
gint64 fake_clock() { return now; }

// Calls `play` with each history that it lets grow. It gives the moves that may come next.
size_t explore(const std::function<std::string(const std::string &)> &play,
               const std::string &history = "") {
  std::string moves = play(history);
  size_t count = moves.empty();
  for (char move : moves)
    if (!testing::Test::HasFailure())
      count += explore(play, history + move);
  return count;
}

struct Rules {
  int own, outside;      // writes
  bool merges;           // a notification tells how things stand by then, as with inotify
  const char *outsiders; // their versions; ours are A, B and C
};

// One object, its notifications, and a watch that reads it whenever it is told to.
class World {
public:
  explicit World(const Rules &given) : rules(given) {
    now = 0;
    cache_read(cache.get(), "r", string(truth));
  }

  // Begin, apply and end an own write; write from outside; notify.
  std::string moves() const {
    return std::string(phase == 'b'      ? "a"
                       : phase == 'a'    ? "e"
                       : own < rules.own ? "b"
                                         : "") +
           (outside < rules.outside ? "o" : "") + (unheard.empty() ? "" : "n");
  }

  void take(char move) {
    if (move == 'b')
      cache_begin_write(cache.get(), "r");
    if (move == 'a')
      change(written = std::string(1, char('A' + own++)));
    if (move == 'e')
      cache_end_write(cache.get(), "r", string(believed = written));
    if (move == 'o')
      change(std::string(1, rules.outsiders[outside++]));
    if (move == 'n')
      notify();
    else if (move != 'o')
      phase = move;
    EXPECT_FALSE(is_suspect && move != 'e' && is_writing()) << "delivered during a write";
    read_if_told();
  }

  void let_time_pass() {
    now += CACHE_TIMEOUT;
    EXPECT_EQ(cache_expire(cache.get()), NEVER);
    read_if_told();
  }

  // As a replica would answer, which is as far behind as the notifications.
  void read_replica() {
    bool is_believed = cache_read(cache.get(), "r", string(heard)) != READING_DOUBTED;
    EXPECT_FALSE(is_believed && heard_at < written_at) << "an older version was believed";
  }

  bool is_writing() const { return phase != 'e'; }

  std::string truth = "0", believed = "0";
  int deliveries = 0;

private:
  void change(const std::string &version) {
    truth = version;
    unheard.push_back(version);
    changes++;
    written_at = version == written ? changes : written_at;
  }

  void notify() {
    do {
      heard = unheard.front();
      heard_at++;
      unheard.pop_front();
    } while (rules.merges && !unheard.empty());
    cache_notify(cache.get(), "r", string(heard));
  }

  void read_if_told() {
    if (is_suspect && cache_read(cache.get(), "r", string(truth)) == READING_NEW)
      believed = truth;
    is_suspect = false;
  }

  static void deliver(void *world, const char *) {
    static_cast<World *>(world)->is_suspect = true;
    static_cast<World *>(world)->deliveries++;
  }

  Rules rules;
  std::unique_ptr<Cache, void (*)(Cache *)> cache{cache_new(fake_clock, deliver, this), cache_free};
  std::deque<std::string> unheard;
  std::string written, heard = "0";
  int own = 0, outside = 0, changes = 0, written_at = 0, heard_at = 0;
  char phase = 'e';
  bool is_suspect = false;
};

// `check` gets the world after each history. Gives the number of whole histories.
size_t for_every_history(const Rules &rules, const std::function<void(World &, bool)> &check) {
  return explore([&](const std::string &history) {
    SCOPED_TRACE(history + " with " + rules.outsiders + (rules.merges ? ", merged" : ""));
    World world(rules);
    for (char move : history)
      world.take(move);
    std::string moves = world.moves();
    check(world, moves.empty());
    return moves;
  });
}

TEST(Cache, OwnWritesAreNeverDelivered) {
  for (bool merges : {false, true})
    EXPECT_GT(for_every_history({4, 0, merges, ""},
                                [](World &world, bool is_whole) {
                                  if (is_whole)
                                    world.let_time_pass();
                                  EXPECT_EQ(world.deliveries, 0);
                                }),
              100U);
}

TEST(Cache, NoOutsideChangeIsLostEvenIfItRepeatsAVersion) {
  for (bool merges : {false, true})
    for (const char *outsiders : {"xy", "xx", "xA", "Ax", "AB", "BA", "x0"})
      EXPECT_GT(for_every_history({2, 2, merges, outsiders},
                                  [](World &world, bool is_whole) {
                                    if (!is_whole)
                                      return;
                                    world.let_time_pass();
                                    EXPECT_EQ(world.believed, world.truth);
                                  }),
                500U);
}

TEST(Cache, AnOutsideChangeIsDeliveredWithoutWaiting) {
  for_every_history({2, 1, false, "x"}, [](World &world, bool is_whole) {
    if (!is_whole)
      return;
    EXPECT_GE(world.deliveries, 1);
    EXPECT_EQ(world.believed, world.truth);
  });
}

TEST(Cache, AReadingOlderThanOurWriteIsNeverBelieved) {
  for (bool merges : {false, true})
    for (Rules rules : {Rules{3, 1, merges, "x"}, Rules{2, 2, merges, "xy"}})
      for_every_history(rules, [](World &world, bool) { world.read_replica(); });
}

TEST(Cache, AWriteWithoutAVersionIsDoubtedForALimitedTime) {
  int deliveries = 0;
  g_autoptr(Cache) cache = cache_new(
      fake_clock, [](void *count, const char *) { ++*static_cast<int *>(count); }, &deliveries);
  now = 0;
  cache_begin_write(cache, "r");
  cache_end_write(cache, "r", nullptr);
  EXPECT_EQ(cache_read(cache, "r", string("x")), READING_DOUBTED);
  EXPECT_EQ(cache_read(cache, "other", string("x")), READING_NEW);
  now = CACHE_TIMEOUT - 1;
  EXPECT_EQ(cache_expire(cache), CACHE_TIMEOUT);
  EXPECT_EQ(deliveries, 0);
  now++;
  EXPECT_EQ(cache_expire(cache), NEVER);
  EXPECT_EQ(deliveries, 1);
  EXPECT_EQ(cache_read(cache, "r", string("x")), READING_NEW);
  EXPECT_EQ(cache_read(cache, "r", string("x")), READING_KNOWN);
  cache_notify(cache, "r", nullptr);
  EXPECT_EQ(deliveries, 2);
}

constexpr gint64 interval = 2;

// Plays changes of a, b and c, and ticks of the clock, and holds the verdicts to the rules.
class Tracked {
public:
  Tracked() { now = 0; }

  void change(const std::string &path) {
    bool is_repeated = first_change.count(path) && now < first_change[path] + interval;
    Verdict verdict = contention_note(tracker.get(), path.c_str());
    if (!is_repeated) {
      EXPECT_EQ(verdict, VERDICT_CANDIDATE);
      first_change[path] = now;
    } else if (!contended.insert(path).second) {
      EXPECT_EQ(verdict, VERDICT_STILL_CONTENDED);
    } else {
      EXPECT_EQ(verdict, count_contention() ? VERDICT_ONE_TOO_MANY : VERDICT_CONTENDED);
    }
    check_ends();
  }

  void tick() {
    now++;
    gint64 next = NEVER;
    for (const auto &[path, start] : first_change)
      next = start + interval > now ? std::min(next, start + interval) : next;
    EXPECT_EQ(contention_flush(tracker.get()), next);
    check_ends();
  }

private:
  bool count_contention() {
    if (!contentions || now >= first_change[WHOLE_STACK] + interval) {
      first_change[WHOLE_STACK] = now;
      contentions = 0;
    }
    return ++contentions > 1 && contended.insert(WHOLE_STACK).second;
  }

  void check_ends() {
    for (const auto &[path, start] : first_change) {
      EXPECT_EQ(contention_end(tracker.get(), path.c_str()),
                contended.count(path) ? start + interval : 0);
      EXPECT_FALSE(contended.count(path) && now >= start + interval) << path << " never resumed";
    }
  }

  static void resume(void *data, const char *path) {
    auto *tracked = static_cast<Tracked *>(data);
    EXPECT_EQ(tracked->contended.erase(path), 1U);
    EXPECT_EQ(now, tracked->first_change[path] + interval);
  }

  ContentionConfig config{fake_clock, interval, 1, resume, this};
  std::unique_ptr<Contention, void (*)(Contention *)> tracker{contention_new(&config),
                                                              contention_free};
  std::map<std::string, gint64> first_change;
  std::set<std::string> contended;
  int contentions = 0;
};

TEST(Contention, EveryOrderOfChangesAndTicksKeepsTheRules) {
  size_t histories = explore([](const std::string &history) -> std::string {
    if (history.size() < 7)
      return history.empty() ? "a" : "abc.";
    SCOPED_TRACE(history);
    Tracked tracked;
    for (char move : history + "..")
      move == '.' ? tracked.tick() : tracked.change(std::string(1, move));
    return "";
  });
  EXPECT_EQ(histories, 4096U);
}

TEST(Contention, ChangesThatNeverRepeatAreForgotten) {
  ContentionConfig config{fake_clock, interval, 1, nullptr, nullptr};
  g_autoptr(Contention) tracker = contention_new(&config);
  for (now = 0; now < 1000; now++)
    ASSERT_EQ(contention_note(tracker, std::to_string(now).c_str()), VERDICT_CANDIDATE);
  EXPECT_EQ(contention_flush(tracker), now + 1);
  now++;
  EXPECT_EQ(contention_flush(tracker), NEVER);
}

} // namespace
