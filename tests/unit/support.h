// What the unit tests share: owned values, generated values and scratch folders.
#pragma once

#include "base/builder.h"
#include "base/error.h"
#include "base/json.h"

#include <gtest/gtest.h>
#include <memory>
#include <string>

// An owned Value, which passes for a borrowed one.
class Held {
public:
  explicit Held(Value *value) : held(value, value_unref) {}
  operator const Value *() const { return held.get(); }
  const Value *operator->() const { return held.get(); }
  Value *ref() const { return value_ref(held.get()); }

private:
  std::shared_ptr<Value> held;
};

Held yaml(const std::string &text);
Held secret(const Value *value);
Held string(const std::string &text);
// "(none)" for NULL.
std::string json(const Value *value, unsigned style = JSON_COMPACT);
// Takes the text.
std::string take(char *text);
std::string repeated(const std::string &part, size_t times);

testing::AssertionResult same(const Value *actual, const Value *expected);
testing::AssertionResult contains(const std::string &text, const std::string &part);

// Pass it as the GError ** of one call after another.
class Failure {
public:
  Failure() = default;
  Failure(const Failure &) = delete;
  Failure &operator=(const Failure &) = delete;
  ~Failure() { g_clear_error(&error); }
  operator GError **() {
    g_clear_error(&error);
    return &error;
  }
  std::string message() const { return error ? error->message : "(no error)"; }
  testing::AssertionResult is(ErrorCode code, const std::string &part = "") const;

private:
  GError *error = nullptr;
};

// Awkward values, the same ones for the same seed.
class Generator {
public:
  // With marks, some are secret or unknown.
  Generator(guint32 seed, bool with_marks)
      : random(g_rand_new_with_seed(seed), g_rand_free), marks(with_marks) {}
  Value *value(int depth = 4);
  Value *text();
  int below(int end) { return g_rand_int_range(random.get(), 0, end); }

private:
  uint64_t bits();
  Value *scalar();
  Value *container(int depth);

  std::unique_ptr<GRand, void (*)(GRand *)> random;
  bool marks;
};

// Removed with what it holds.
class Folder {
public:
  Folder();
  Folder(const Folder &) = delete;
  Folder &operator=(const Folder &) = delete;
  ~Folder();
  std::string path(const std::string &name) const { return root + "/" + name; }
  std::string read(const std::string &name) const;
  std::string write(const std::string &name, const std::string &bytes) const; // gives the path

private:
  std::string root;
};

// Runs SQL on a connection of its own. Gives a line for each row, with '|' between columns.
std::string sql(const std::string &database, const std::string &statements);
