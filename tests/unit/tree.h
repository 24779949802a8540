// What the engine's unit tests share: stacks and types, written as YAML.
#pragma once

#include "tests/unit/support.h"

#include "core/plan/goal.h"
#include "core/state/transitions.h"

// YAML in which the string "?" stands for an unknown value.
Held partly_known(const std::string &text);

// `columns` is a YAML map. It is laid over those of a complete instance of Test::Thing, named "it".
ResourceRow row_of(const std::string &columns);

// A root stack, and a journal that has no store.
class Tree {
public:
  Tree();
  Tree(const Tree &) = delete;
  Tree &operator=(const Tree &) = delete;
  ~Tree();

  // As if it had been loaded. Ids count from 1.
  Instance *add(const std::string &columns, Instance *owner = nullptr);

  Stack *root;
  Journal journal;

private:
  int64_t last_id = 0;
};

// Test::Thing, whose property "size" is updated in place, "zone" replaces it, and "kind" is fixed.
class Thing {
public:
  explicit Thing(uint32_t flags = 0);
  Thing(const Thing &) = delete;
  Thing &operator=(const Thing &) = delete;
  ~Thing();

  // The caller clears it. `columns` are as in row_of().
  Goal goal(const std::string &columns) const;

  Plugin plugin = {};
  Type type = {};

private:
  Held schema;
};
