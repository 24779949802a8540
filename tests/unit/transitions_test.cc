// The state diagram of core/state/transitions.h: each arrow, and the ones that it lacks.
#include "tests/unit/tree.h"

namespace {

using Transition = void(Tree &tree, Instance *instance);

struct Row {
  const char *name;
  const char *before;
  Transition *transition;
  const char *after; // as summary() gives it; NULL if the transition must abort
};

void PrintTo(const Row &row, std::ostream *out) { *out << row.name; }

std::string summary(const Instance *instance) {
  if (instance->saving.is_removed)
    return "removed";
  return take(instance_path(instance)) + " " + status_name(instance->row.status) +
         (instance->row.retired ? " retired" : "") + (instance->saving.is_dirty ? "" : " unsaved");
}

class Transitions : public testing::TestWithParam<Row> {};

TEST_P(Transitions, FollowTheDiagram) { // NOLINT(readability-function-cognitive-complexity)
  const Row &row = GetParam();
  Tree tree;
  tree.add("{name: taken}");
  Instance *instance = tree.add(row.before);
  if (!row.after) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_DEATH(row.transition(tree, instance), "assertion failed");
    return;
  }
  row.transition(tree, instance);
  EXPECT_EQ(summary(instance), row.after);
}

template <Verb VERB> void begin(Tree &t, Instance *it) { transition_begin(&t.journal, it, VERB); }
void complete(Tree &t, Instance *it) { transition_complete(&t.journal, it, nullptr); }
void fail(Tree &t, Instance *it) { transition_fail(&t.journal, it, string("why")); }
void retire(Tree &t, Instance *it) { transition_retire(&t.journal, it); }
void revive(Tree &t, Instance *it) { transition_revive(&t.journal, it); }
void forget(Tree &t, Instance *it) { transition_forget(&t.journal, it); }
void rename(Tree &t, Instance *it) { transition_move(&t.journal, it, t.root, string("new")); }
void usurp(Tree &t, Instance *it) { transition_move(&t.journal, it, t.root, string("taken")); }
void add_again(Tree &t, Instance *it) { transition_add(&t.journal, t.root, &it->row); }

void move_into_itself(Tree &tree, Instance *instance) {
  tree.add("{}", instance);
  transition_move(&tree.journal, instance, instance->child, string("new"));
}

template <void (*CHANGE)(ResourceRow &)> void amend(Tree &tree, Instance *instance) {
  g_auto(ResourceRow) next = instance_draft(instance);
  CHANGE(next);
  transition_amend(&tree.journal, instance, &next);
}
void nothing(ResourceRow & /*row*/) {}
void its_state(ResourceRow &row) { row.state = value_string("new"); }
void its_status(ResourceRow &row) { row.status.phase = PHASE_FAILED; }

template <Transition *...EACH> void in_turn(Tree &tree, Instance *instance) {
  (EACH(tree, instance), ...);
}

const Row allowed[] = {
    {"update", "{}", begin<VERB_UPDATE>, "it UPDATE_IN_PROGRESS"},
    {"update_again", "{status: UPDATE_FAILED}", begin<VERB_UPDATE>, "it UPDATE_IN_PROGRESS"},
    {"after_a_crash", "{status: UPDATE_IN_PROGRESS}", begin<VERB_DELETE>, "it DELETE_IN_PROGRESS"},
    {"delete_an_old_one", "{retired: 1}", begin<VERB_DELETE>, "it DELETE_IN_PROGRESS retired"},
    {"complete", "{status: CREATE_IN_PROGRESS}", complete, "it CREATE_COMPLETE"},
    {"fail", "{status: DELETE_IN_PROGRESS}", fail, "it DELETE_FAILED"},
    {"retire", "{}", retire, "it CREATE_COMPLETE retired"},
    {"retire_without_an_object", "{physical_id: null}", retire, "removed"},
    {"revive", "{retired: 1}", revive, "it CREATE_COMPLETE"},
    {"move", "{}", rename, "new CREATE_COMPLETE"},
    {"move_an_old_one", "{retired: 1}", rename, "new CREATE_COMPLETE"},
    {"forget", "{}", forget, "removed"},
    {"amend", "{}", amend<its_state>, "it CREATE_COMPLETE"},
    {"amend_nothing", "{}", amend<nothing>, "it CREATE_COMPLETE unsaved"},
};

const Row forbidden[] = {
    {"create_twice", "{}", begin<VERB_CREATE>, nullptr},
    {"a_verb_of_stacks", "{}", begin<VERB_ROLLBACK>, nullptr},
    {"update_an_old_one", "{retired: 1}", begin<VERB_UPDATE>, nullptr},
    {"complete_twice", "{}", complete, nullptr},
    {"complete_without_an_id", "{status: CREATE_IN_PROGRESS, physical_id: null}", complete,
     nullptr},
    {"fail_when_done", "{}", fail, nullptr},
    {"retire_twice", "{retired: 1}", retire, nullptr},
    {"revive_a_current_one", "{}", revive, nullptr},
    {"revive_beside_a_current_one", "{name: taken, retired: 1}", revive, nullptr},
    {"add_beside_a_current_one", "{}", add_again, nullptr},
    {"move_onto_a_current_one", "{}", usurp, nullptr},
    {"move_into_itself", "{}", move_into_itself, nullptr},
    {"amend_the_status", "{}", amend<its_status>, nullptr},
    {"update_when_removed", "{}", in_turn<forget, begin<VERB_UPDATE>>, nullptr},
    {"forget_twice", "{}", in_turn<forget, forget>, nullptr},
};

std::string name_of(const testing::TestParamInfo<Row> &info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Allowed, Transitions, testing::ValuesIn(allowed), name_of);
INSTANTIATE_TEST_SUITE_P(Forbidden, Transitions, testing::ValuesIn(forbidden), name_of);

} // namespace
