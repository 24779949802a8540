libhearth_a_SOURCES += \
	%D%/backup.c \
	%D%/blobs.c \
	%D%/blobs.h \
	%D%/builds.c \
	%D%/builds.h \
	%D%/check.c \
	%D%/cipher.c \
	%D%/cipher.h \
	%D%/codec.c \
	%D%/codec.h \
	%D%/connection.c \
	%D%/connection.h \
	%D%/copy.c \
	%D%/driver.c \
	%D%/driver.h \
	%D%/format.c \
	%D%/history.h \
	%D%/holder.c \
	%D%/inputs.c \
	%D%/key.c \
	%D%/location.c \
	%D%/lock.c \
	%D%/lock.h \
	%D%/messages.c \
	%D%/messages.h \
	%D%/output.c \
	%D%/past.c \
	%D%/patches.c \
	%D%/postgresql/driver.h \
	%D%/pruning.c \
	%D%/queries.c \
	%D%/rekey.c \
	%D%/renew.c \
	%D%/rewrite.c \
	%D%/rewrite.h \
	%D%/rows.c \
	%D%/rows.h \
	%D%/schema.c \
	%D%/sqlite/backup.c \
	%D%/sqlite/driver.c \
	%D%/sqlite/exec.c \
	%D%/sqlite/files.c \
	%D%/sqlite/format.c \
	%D%/sqlite/lock.c \
	%D%/sqlite/open.c \
	%D%/sqlite/sqlite.h \
	%D%/store.c \
	%D%/store.h \
	%D%/tables.h \
	%D%/transaction.c \
	%D%/units.c \
	%D%/units.h \
	%D%/views.c \
	%D%/watching.c \
	%D%/watching.h \
	%D%/writes.c

# Only hearth-net and the unit tests link these.
postgresql_sources = \
	%D%/postgresql/connection.c \
	%D%/postgresql/dialect.c \
	%D%/postgresql/driver.c \
	%D%/postgresql/failure.c \
	%D%/postgresql/format.c \
	%D%/postgresql/lock.c \
	%D%/postgresql/lock.h \
	%D%/postgresql/pipeline.c \
	%D%/postgresql/pooler.c \
	%D%/postgresql/postgresql.h \
	%D%/postgresql/relock.c \
	%D%/postgresql/transaction.c \
	%D%/postgresql/wait.c \
	%D%/postgresql/wait.h

if WITH_POSTGRESQL
hearth_net_SOURCES += $(postgresql_sources)
hearth_net_LDADD += $(POSTGRESQL_LIBS)
endif
