# OMPMEM_TRY_CXXFLAGS(FLAGS, PROGRAM, IF-IT-COMPILES, IF-NOT)
AC_DEFUN([OMPMEM_TRY_CXXFLAGS], [
  ompmem_saved_flags=$CXXFLAGS
  CXXFLAGS="$CXXFLAGS $1"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([$2])], [ompmem_compiles=yes], [ompmem_compiles=no])
  CXXFLAGS=$ompmem_saved_flags
  AC_MSG_RESULT([$ompmem_compiles])
  AS_IF([test $ompmem_compiles = yes], [$3], [$4])])

AC_DEFUN([OMPMEM_REQUIRE_CXX20], [
  AC_MSG_CHECKING([whether $CXX compiles C++20 for a 64-bit target])
  OMPMEM_TRY_CXXFLAGS([-std=c++20], [[
#include <bit>
#include <span>
constinit int width = std::bit_width(4u);
static_assert(sizeof(void*) == 8);
]], [], [AC_MSG_ERROR([ompmem needs a 64-bit target and g++ 11 or later; set CXX to one])])])

AC_DEFUN([OMPMEM_WARNINGS], [
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
  WARNINGS="-Wall -Wextra"
  AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
  AC_SUBST([WARNINGS])
  # Every call must work on a stack of 16 KiB. A sanitizer pads the frames, and enlarges the stacks.
  AS_CASE(["$CXX $CXXFLAGS"], [*-fsanitize=*], [], [FRAME_BOUND=-Wframe-larger-than=3072])
  AC_SUBST([FRAME_BOUND])])

# Intel's processors from Skylake to Cascade Lake decode a jump afresh each time if it touches a
# 32-byte boundary. One such jump costs a cached allocation a tenth of its time.
AC_DEFUN([OMPMEM_JUMP_PADDING_FLAG], [
  AC_MSG_CHECKING([whether the assembler can pad jumps])
  ompmem_flag=-Wa,-mbranches-within-32B-boundaries,-malign-branch=jcc+fused+jmp+call+ret+indirect
  OMPMEM_TRY_CXXFLAGS([$ompmem_flag], [], [JUMP_PADDING=$ompmem_flag])
  AC_SUBST([JUMP_PADDING])])

# HOST_ONLY keeps GCC from running offload compilers, which may not suit the installed ptxas.
AC_DEFUN([OMPMEM_HOST_ONLY_FLAG], [
  AC_MSG_CHECKING([whether $CXX accepts -foffload=disable])
  OMPMEM_TRY_CXXFLAGS([-foffload=disable], [], [HOST_ONLY=-foffload=disable])
  AC_SUBST([HOST_ONLY])])

# The toolkit is only a reference for tests: the plugin builds without it.
AC_DEFUN([OMPMEM_CUDA_TOOLKIT], [
  AC_ARG_VAR([CUDA_HOME], [CUDA toolkit whose cuda.h the tests check the plugin against])
  AC_MSG_CHECKING([for the CUDA toolkit])
  : "${CUDA_HOME:=/usr/local/cuda}"
  ompmem_cuda=no
  AS_IF([test -f "$CUDA_HOME/include/cuda.h" && test -f "$CUDA_HOME/lib64/stubs/libcuda.so"],
        [ompmem_cuda=$CUDA_HOME])
  AC_MSG_RESULT([$ompmem_cuda])
  AM_CONDITIONAL([HAVE_CUDA_TOOLKIT], [test "$ompmem_cuda" != no])])

# The reduction kernel is for sm_52, in the oldest PTX that has it, so that any driver compiles it.
# A toolkit is hidden from Clang, which would choose that toolkit's PTX.
AC_DEFUN([OMPMEM_PTX_COMPILER], [
  AC_ARG_VAR([PTX_CXX], [clang++, for the CUDA plugin's reduction kernel])
  AC_CHECK_PROGS([PTX_CXX], [clang++], [false])
  AC_ARG_VAR([PTXAS], [ptxas, to check that kernel])
  AC_PATH_PROG([PTXAS], [ptxas], [], [$CUDA_HOME/bin$PATH_SEPARATOR$PATH])
  PTX_FLAGS="-x cuda -std=c++17 --cuda-device-only --cuda-gpu-arch=sm_52 --cuda-path=/nonexistent"
  AC_SUBST([PTX_FLAGS], ["$PTX_FLAGS -nocudainc -nocudalib -ffreestanding -nostdlibinc"])
  AC_MSG_CHECKING([whether $PTX_CXX compiles to PTX])
  ompmem_ptx=no
  AS_IF([echo '__attribute__((global)) void kernel() {}' |
           $PTX_CXX $PTX_FLAGS -S - -o - 2>&AS_MESSAGE_LOG_FD | grep '[[.]]entry' >/dev/null],
        [ompmem_ptx=yes])
  AC_MSG_RESULT([$ompmem_ptx])
  AM_CONDITIONAL([HAVE_PTX_COMPILER], [test $ompmem_ptx = yes])])

# OMPMEM_OPTIONAL_LIBRARY(NAME, HEADER, LIBS) defines HAVE_NAME, NAME_CFLAGS and NAME_LIBS.
AC_DEFUN([OMPMEM_OPTIONAL_LIBRARY], [
  AC_ARG_VAR([$1_CFLAGS], [compiler flags for $2])
  AC_ARG_VAR([$1_LIBS], [linker flags for $2])
  : "${$1_LIBS:=$3}"
  AC_MSG_CHECKING([for $2])
  OMPMEM_TRY_CXXFLAGS([-std=c++20 $$1_CFLAGS], [[#include <$2>]], [], [])
  AM_CONDITIONAL([HAVE_$1], [test $ompmem_compiles = yes])])

# OFFLOAD is the first set of flags with which a target region links. GCC 12 compiles for sm_35
# by default, which the ptxas of CUDA 12 and later rejects.
AC_DEFUN([OMPMEM_OFFLOAD_FLAGS], [
  AC_MSG_CHECKING([for the flags that link a target region])
  AC_LANG_PUSH([C])
  ompmem_saved_flags=$CFLAGS
  for OFFLOAD in "" -foffload-options=nvptx-none=-misa=sm_75 "$HOST_ONLY"; do
    CFLAGS="$ompmem_saved_flags -fopenmp $OFFLOAD"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[int x = 0;
_Pragma("omp target map(x)") x++;]])], [break])
  done
  CFLAGS=$ompmem_saved_flags
  AC_LANG_POP([C])
  AC_MSG_RESULT([${OFFLOAD:-none needed}])
  AC_SUBST([OFFLOAD])])

# MPI_CFLAGS and MPI_LIBS are what MPICC would add. Its headers count as the system's, and its C++
# bindings, which need libstdc++, are left out.
AC_DEFUN([OMPMEM_MPI], [
  AC_ARG_VAR([MPICC], [MPI's C compiler, for libompmem-mpi; "no" leaves that out])
  AC_ARG_VAR([MPIEXEC], [the same MPI's launcher, for the tests])
  ompmem_named_mpi=$MPICC
  AC_CHECK_PROGS([MPICC], [mpicc], [no])
  : "${MPIEXEC:=$(echo "$MPICC" | $SED 's/mpicc\([[^/]]*\)$/mpiexec\1/')}"
  MPI_CFLAGS="-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX" MPI_LIBS= ompmem_mpi=no
  AC_MSG_CHECKING([for MPI 3])
  AS_IF([test "$MPICC" != no], [
    for ompmem_word in $($MPICC -show 2>/dev/null); do
      AS_CASE([$ompmem_word],
        [-I*], [MPI_CFLAGS="$MPI_CFLAGS -isystem ${ompmem_word@%:@-I}"],
        [-D*], [MPI_CFLAGS="$MPI_CFLAGS $ompmem_word"],
        [-L* | -l* | -Wl,* | -pthread], [MPI_LIBS="$MPI_LIBS $ompmem_word"])
    done
    ompmem_saved_flags=$CXXFLAGS ompmem_saved_libs=$LIBS
    CXXFLAGS="$CXXFLAGS $MPI_CFLAGS" LIBS="$MPI_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]],
        [[return MPI_Mrecv(0, 0, MPI_INT, 0, MPI_STATUS_IGNORE);]])], [ompmem_mpi=yes])
    CXXFLAGS=$ompmem_saved_flags LIBS=$ompmem_saved_libs])
  AC_MSG_RESULT([$ompmem_mpi])
  AS_IF([test $ompmem_mpi = no], [
    AS_IF([test "${ompmem_named_mpi:-no}" != no],
      [AC_MSG_ERROR([the flags of '$MPICC -show' do not link an MPI 3 program; set MPICC to another, or to no])])
    MPI_CFLAGS= MPI_LIBS= MPIEXEC=])
  AC_SUBST([MPI_CFLAGS])
  AC_SUBST([MPI_LIBS])
  AM_CONDITIONAL([HAVE_MPI], [test $ompmem_mpi = yes])])
