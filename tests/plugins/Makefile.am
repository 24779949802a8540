# A plugin of one file, NAME.c, needs only a line here. A larger one includes a fragment.
check_DATA += %D%/clash.so

EXTRA_DIST += $(srcdir)/%D%/*.[ch]
