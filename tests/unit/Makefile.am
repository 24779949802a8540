check_PROGRAMS += %D%/unit
%C%_unit_CXXFLAGS = $(AM_CXXFLAGS) $(GTEST_CFLAGS)
%C%_unit_LDADD = $(HEARTH_LIBS) $(GTEST_LIBS)
%C%_unit_SOURCES = \
	%D%/base_test.cc \
	%D%/early_test.cc \
	%D%/cause_graph_test.cc \
	%D%/gate_test.cc \
	%D%/line_diff_test.cc \
	%D%/parent_test.cc \
	%D%/parse_test.cc \
	%D%/planner_test.cc \
	%D%/scheduler_test.cc \
	%D%/store_test.cc \
	%D%/support.cc \
	%D%/support.h \
	%D%/transitions_test.cc \
	%D%/tree.cc \
	%D%/tree.h \
	%D%/watch_test.cc
if WITH_GRPC
%C%_unit_SOURCES += %D%/proto_test.cc
%C%_unit_LDADD += libgrpc.a
endif
if WITH_POSTGRESQL
%C%_unit_SOURCES += $(postgresql_sources)
%C%_unit_LDADD += $(POSTGRESQL_LIBS)
endif

# Optimising GoogleTest's macros takes far longer than running them.
$(%C%_unit_OBJECTS): CXXFLAGS += -O0

# It needs servers, so tests/services/grpc/run runs it.
if WITH_GRPC
check_PROGRAMS += %D%/grpc
endif
%C%_grpc_CXXFLAGS = $(%C%_unit_CXXFLAGS)
%C%_grpc_LDADD = libgrpc.a $(GRPC_LIBS) $(GTEST_LIBS)
%C%_grpc_SOURCES = %D%/grpc_test.cc
$(%C%_grpc_OBJECTS): CXXFLAGS += -O0
