dnl Lets phpize and PIE build the extension. This file checks for the tools; Makefile.frag calls cargo.

PHP_ARG_ENABLE([true-async],
  [whether to enable true_async],
  [AS_HELP_STRING([--enable-true-async], [Enable the TrueAsync coroutine API])],
  [yes])

if test "$PHP_TRUE_ASYNC" != "no"; then
  AS_IF([test "$(uname -s)" != Linux], [AC_MSG_ERROR([true_async runs on Linux only])])
  AS_IF([test "$PHP_THREAD_SAFETY" = yes],
    [AC_MSG_ERROR([true_async needs a non-thread-safe (NTS) PHP, and this one is ZTS])])
  PHP_SERIES=$($PHP_CONFIG --version | cut -d. -f1,2)
  AS_CASE([$PHP_SERIES], [8.2|8.3|8.4|8.5], [], [AC_MSG_ERROR([true_async needs PHP 8.2 to 8.5, not $PHP_SERIES])])
  AS_IF([test ! -x "$PHP_EXECUTABLE"],
    [AC_MSG_ERROR([the PHP binary $PHP_EXECUTABLE is missing; on Debian, install php-cli])])

  rust_needed=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' "$abs_srcdir/Cargo.toml")
  rust_advice="install Rust $rust_needed or later, from https://rustup.rs"
  AC_ARG_VAR([CARGO], [Path of cargo])
  AC_PATH_PROG([CARGO], [cargo], [], [$PATH:$HOME/.cargo/bin])
  rust_found=$("$CARGO" --version 2>&AS_MESSAGE_LOG_FD | cut -d' ' -f2)
  AS_IF([test -z "$rust_found"], [AC_MSG_ERROR([cargo is missing or does not run; $rust_advice])])
  AS_VERSION_COMPARE([$rust_found], [$rust_needed], [AC_MSG_ERROR([Rust $rust_found is too old; $rust_advice])])

  dnl bindgen loads libclang while it runs, from one of these places.
  AC_ARG_VAR([LIBCLANG_PATH], [Directory that holds libclang])
  AC_MSG_CHECKING([for libclang])
  libclang=$(find -H ${LIBCLANG_PATH:-$(llvm-config --libdir 2>/dev/null) /usr/lib* /usr/local/lib* /usr/local/llvm*} \
    -maxdepth 3 \( -name 'libclang.so*' -o -name 'libclang-[[0-9]]*.so*' \) -print -quit 2>/dev/null)
  AC_MSG_RESULT([${libclang:-no}])
  AS_IF([test -z "$libclang"],
    [AC_MSG_ERROR([libclang is missing; install it (libclang-dev on Debian), or set LIBCLANG_PATH])])

  PHP_CONFIG=$(realpath -s "$(command -v "$PHP_CONFIG")")
  PHP_MODULES='$(phplibdir)/true_async.so'
  PHP_SUBST([CARGO])
  PHP_SUBST([LIBCLANG_PATH])
  PHP_SUBST([PHP_CONFIG])
  PHP_SUBST([PHP_SERIES])
  PHP_ADD_BUILD_DIR([modules])
  PHP_ADD_MAKEFILE_FRAGMENT([$abs_srcdir/Makefile.frag], [$abs_srcdir], [.])

  dnl PHP's own test rule reads libtool files and starts tests without php.ini, so ours takes its name.
  AC_CONFIG_COMMANDS([test-rule], [sed -i 's/^test: all$/libtool-test: all/' Makefile])
fi
