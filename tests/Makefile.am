include %D%/plugins/Makefile.am
include %D%/fuzz/Makefile.am
if HAVE_GTEST
include %D%/unit/Makefile.am
endif

EXTRA_DIST += %D%/.clang-tidy %D%/conformance %D%/e2e %D%/run %D%/services

# Everything that tests/run needs.
.PHONY: test-programs
test-programs: all $(check_PROGRAMS) $(check_DATA)

check-local:
	@HEARTH_BUILD=. $(srcdir)/%D%/run $(TEST_FLAGS)
