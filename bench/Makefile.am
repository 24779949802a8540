EXTRA_PROGRAMS = %D%/floor
%C%_floor_LDADD = $(GLIB_LIBS) $(SQLITE_LIBS) $(YAML_LIBS)
CLEANFILES += %D%/floor
EXTRA_DIST += %D%/cloud %D%/cloud.py %D%/cluster.py %D%/engines.py %D%/heat-reference \
	%D%/history.py %D%/measure.py %D%/postgresql.py %D%/report.py %D%/run %D%/terraform.py \
	%D%/ui.mjs %D%/ui.py %D%/watch.py %D%/with-server %D%/workloads.py

.PHONY: bench
bench: all %D%/floor$(EXEEXT)
	$(srcdir)/%D%/run $(BENCH_FLAGS)
