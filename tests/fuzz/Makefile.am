# `make fuzz` is of most use in a build with --enable-sanitizers. For libFuzzer, whose main() then
# takes the place of the driver's:
#   ./configure --enable-sanitizers CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link'
#   make fuzz LDFLAGS=-fsanitize=fuzzer FUZZ_RUNS=10000000
FUZZ_SEED = 1
FUZZ_RUNS = 20000
FUZZ_TARGETS = template yaql

check_LIBRARIES = %D%/libfuzz.a
%C%_libfuzz_a_SOURCES = %D%/driver.c %D%/fuzz.c %D%/fuzz.h

check_PROGRAMS += %D%/template %D%/yaql
%C%_template_SOURCES = %D%/template.c
%C%_template_LDADD = %D%/libfuzz.a $(HEARTH_LIBS)
%C%_yaql_SOURCES = %D%/yaql.c
%C%_yaql_LDADD = %D%/libfuzz.a $(HEARTH_LIBS)

EXTRA_DIST += %D%/seeds

.PHONY: fuzz clean-fuzz
fuzz: %D%/template$(EXEEXT) %D%/yaql$(EXEEXT)
	@for name in $(FUZZ_TARGETS); do \
	  target=%D%/$$name; \
	  $(srcdir)/%D%/seeds $$name $$target.corpus || exit; \
	  G_SLICE=always-malloc $$target -seed=$(FUZZ_SEED) -runs=$(FUZZ_RUNS) -timeout=20 \
	    -exact_artifact_path=$$target.failed $$target.corpus && continue; \
	  test ! -f $$target.failed || echo "To repeat the fault: $$target $$target.failed"; \
	  exit 1; \
	done

clean-local: clean-fuzz
clean-fuzz:
	rm -rf %D%/*.corpus %D%/*.failed
