# A plugin of one file, NAME.c, needs only a line here. A larger one includes a fragment.
check_DATA += %D%/bell.so
check_DATA += %D%/chameleon.so
check_DATA += %D%/chatty.so
check_DATA += %D%/clumsy.so
check_DATA += %D%/effects.so
check_DATA += %D%/faulty.so
check_DATA += %D%/frozen/frozen.so
check_DATA += %D%/frozen2/appended.so
check_DATA += %D%/pinned.so
check_DATA += %D%/serial.so
check_DATA += %D%/service.so
check_DATA += %D%/versioned.so
check_DATA += %D%/vfs/faults.so
check_DATA += %D%/world.so

%D%/frozen/frozen.so: $(srcdir)/%D%/frozen/plugin.h
%D%/frozen2/appended.so: $(srcdir)/%D%/frozen2/plugin.h
%D%/vfs/faults.so: GLIB_LIBS += $(SQLITE_LIBS)

EXTRA_DIST += $(srcdir)/%D%/*.[ch] $(srcdir)/%D%/frozen/*.[ch] $(srcdir)/%D%/frozen2/*.[ch]
EXTRA_DIST += $(srcdir)/%D%/vfs/*.c $(srcdir)/%D%/*.cc
