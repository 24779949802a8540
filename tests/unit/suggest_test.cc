#include "base/suggest.h"

#include <gmock/gmock.h>

namespace {

const char *const names[] = {"database", "server", nullptr};

TEST(Suggest, NamesACloseCandidate) {
  g_autofree char *guess = suggest_among("databse", names);
  EXPECT_THAT(guess, testing::HasSubstr("\"database\""));
}

TEST(Suggest, IsSilentWhenNothingIsClose) {
  g_autofree char *guess = suggest_among("network", names);
  EXPECT_STREQ(guess, "");
}

} // namespace
