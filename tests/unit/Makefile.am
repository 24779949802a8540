check_PROGRAMS += %D%/unit
%C%_unit_CXXFLAGS = $(AM_CXXFLAGS) $(GTEST_CFLAGS)
%C%_unit_LDADD = $(HEARTH_LIBS) $(GTEST_LIBS)
%C%_unit_SOURCES = \
	%D%/base_test.cc \
	%D%/parent_test.cc \
	%D%/parse_test.cc \
	%D%/store_test.cc \
	%D%/support.cc \
	%D%/support.h

# Optimising GoogleTest's macros takes far longer than running them.
$(%C%_unit_OBJECTS): CXXFLAGS += -O0
