AC_INIT([hearth], [0.1.0])

dnl Autoconf clears core dumps away with `rm -f core ...`, which fails on our folder of that name.
m4_divert_text([DEFAULTS], [rm () {
  if test "x$1 $2" = "x-f core"; then shift 2; set -- -f "$@"; fi
  command rm "$@"
}])

AC_CONFIG_SRCDIR([cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE

PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.74])
PKG_CHECK_MODULES([GMP], [gmp])
PKG_CHECK_MODULES([NETTLE], [nettle >= 3.8])
PKG_CHECK_MODULES([PCRE2], [libpcre2-8 >= 10.38])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.38])
PKG_CHECK_MODULES([YAJL], [yajl >= 2.1])
PKG_CHECK_MODULES([YAML], [yaml-0.1])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([fmax], [m])

dnl HEARTH_PART(name, NAME, what it is, pkg-config modules): built if its libraries are found.
AC_DEFUN([HEARTH_PART], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $3])])
  AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$4], [with_$1=yes], [
    AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([--with-$1 needs $4])])
    AC_MSG_WARN([leaving out $3, which needs $4])
    with_$1=no])])
  AM_CONDITIONAL([WITH_$2], [test "$with_$1" = yes])
  AS_IF([test "$with_$1" = yes], [is_built=1], [is_built=0])
  PART_CPPFLAGS="$PART_CPPFLAGS -DWITH_$2=$is_built $$2_CFLAGS"
])
m4_define([grpc_modules], [libnghttp2 gio-2.0 gio-unix-2.0])
HEARTH_PART([api], [API], [the HTTP API], [libmicrohttpd])
HEARTH_PART([openstack], [OPENSTACK], [the OpenStack types], [libcurl])
HEARTH_PART([postgresql], [POSTGRESQL], [the PostgreSQL store], [libpq >= 14])
HEARTH_PART([temporal], [TEMPORAL], [workers on Temporal], [grpc_modules])
HEARTH_PART([terraform], [TERRAFORM], [Terraform providers], [grpc_modules msgpack])
AC_SUBST([PART_CPPFLAGS])
AM_CONDITIONAL([WITH_GRPC], [test "$with_temporal" = yes || test "$with_terraform" = yes])
AM_COND_IF([WITH_GRPC], [PKG_CHECK_MODULES([GRPC], [grpc_modules])])

dnl Only `make check` needs it, and says so if it is missing.
PKG_CHECK_MODULES([GTEST], [gtest_main gmock], [have_gtest=yes], [have_gtest=no])
AM_CONDITIONAL([HAVE_GTEST], [test "$have_gtest" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wvla -Wformat-security"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZERS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZERS])

AC_SUBST([plugindir], ['${libdir}/hearth/plugins'])
AC_CONFIG_FILES([Makefile hearth-plugin.pc])
AC_OUTPUT
