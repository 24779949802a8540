check_PROGRAMS += %D%/unit
%C%_unit_CXXFLAGS = $(AM_CXXFLAGS) $(GTEST_CFLAGS)
%C%_unit_LDADD = $(HEARTH_LIBS) $(GTEST_LIBS)
%C%_unit_SOURCES = \
	%D%/suggest_test.cc
