AC_PREREQ([2.69])
AC_INIT([ompmem], [0.3.0])
AC_CONFIG_SRCDIR([libgomp/target.cc])
AC_CONFIG_AUX_DIR([config/aux])
AC_CONFIG_MACRO_DIRS([config/m4])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AS_CASE([$host_os], [linux*], [], [AC_MSG_ERROR([ompmem needs Linux, not $host_os])])

AC_PROG_CC
AC_PROG_CXX
# Autoconf asks for C++11 where the default is C++20, and the tests are built with this command too.
CXX=${CXX% -std=gnu++11}
: "${AR_FLAGS:=cr}"
AC_SUBST([ARFLAGS], [$AR_FLAGS])
AM_PROG_AR
AC_PROG_SED
LT_INIT([disable-static dlopen])
AC_LANG([C++])

OMPMEM_REQUIRE_CXX20
OMPMEM_WARNINGS
AC_ARG_ENABLE([checker],
  [AS_HELP_STRING([--enable-checker], [check the pool's invariants and the lock order; slow])])
AS_IF([test "$enable_checker" = yes], [AC_DEFINE([OMPMEM_CHECKER], [1], [Check invariants.])])
OMPMEM_JUMP_PADDING_FLAG
OMPMEM_HOST_ONLY_FLAG
OMPMEM_OFFLOAD_FLAGS
OMPMEM_CUDA_TOOLKIT
OMPMEM_PTX_COMPILER
OMPMEM_OPTIONAL_LIBRARY([HSA], [hsa/hsa_ext_amd.h], [])
OMPMEM_MPI

AC_ARG_VAR([FC], [gfortran, for the Fortran module])
AC_CHECK_PROGS([FC], [gfortran])
AC_ARG_VAR([FCFLAGS], [flags for gfortran])
: "${FCFLAGS=-O2}"
AC_SUBST([OMP_LIB_FLAGS], [${FC:+$("$srcdir/include/omp-lib-flags" $FC $FCFLAGS)}])
AM_CONDITIONAL([HAVE_FORTRAN], [test -n "$FC"])
AC_SUBST([FORTRAN_LIBRARY], [${FC:+-lompmem-fortran}])

OMPMEM_OPTIONAL_LIBRARY([CLI11], [CLI/Version.hpp], [])
OMPMEM_OPTIONAL_LIBRARY([JSON], [nlohmann/json_fwd.hpp], [])
OMPMEM_OPTIONAL_LIBRARY([LIBDW], [elfutils/libdwelf.h], [-ldw -lelf])
AM_CONDITIONAL([HAVE_COMMAND], [test -z "$HAVE_CLI11_TRUE$HAVE_JSON_TRUE"])
AM_COND_IF([HAVE_COMMAND], [],
  [AC_MSG_WARN([the ompmem command is left out: it needs CLI11 and nlohmann-json])])

# Only the tests and the benchmarks need the rest.
OMPMEM_OPTIONAL_LIBRARY([GTEST], [gtest/gtest.h], [-lgtest_main -lgtest -pthread])
OMPMEM_OPTIONAL_LIBRARY([BENCHMARK], [benchmark/benchmark.h], [-lbenchmark -pthread])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
