# shellcheck shell=bash
# The compilers and flags that testsuite/local.mk passes in the environment. Each may be several
# words, so they are expanded without quotes.
# shellcheck disable=SC2086,SC2034

# sm_80, because GCC 12's default is too old for a recent ptxas.
NVPTX_FLAGS="-foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80"

compiler_for() {
  case $1 in
    *.c) echo "$TEST_CC" ;;
    *.cc | *.C) echo "$TEST_CXX" ;;
    *.[fF]90) echo "$TEST_FC" ;;
  esac
}

# compilers_library COMPILER SONAME prints the real path of the compiler's own copy, if it has one.
compilers_library() {
  local path
  path=$($1 -print-file-name="$2")
  [[ $path == /* ]] && realpath "$path"
}

uses_clang() { [[ $TEST_CC == *clang* ]]; }

# The real path of the OpenMP runtime that a compiler's programs use.
runtime_of() {
  if uses_clang; then
    compilers_library "$1" libomp.so.5 || compilers_library "$1" libomp.so
  else
    compilers_library "$1" libgomp.so.1
  fi
}

# For a test that needs Clang in a run with GCC. Fails if Clang or its libomp is missing.
switch_to_clang() {
  uses_clang && return
  [[ -n ${TEST_CLANG-} ]] && $TEST_CLANG -fopenmp -include omp.h -E -x c /dev/null &>/dev/null ||
    return 1
  TEST_CC=$TEST_CLANG TEST_CXX=${TEST_CLANG/clang/clang++} TEST_FC="" TEST_HOST_ONLY=""
  TEST_CFLAGS=$(PKG_CONFIG_PATH=$TEST_LIBDIR/pkgconfig pkg-config --cflags ompmem-clang)
  TEST_LIBS=$(PKG_CONFIG_PATH=$TEST_LIBDIR/pkgconfig pkg-config --libs ompmem-clang)
}

can_offload() { require_offload 2>/dev/null; }

# Fails, and says why, unless a target region links for nvptx.
require_offload() {
  local scratch status=1
  if ! uses_clang && compilers_library "$TEST_CC" libgomp-plugin-nvptx.so.1 >/dev/null; then
    scratch=$(mktemp -d)
    printf 'int main(void) {\n#pragma omp target\n;\n}\n' |
      $TEST_CC -fopenmp $NVPTX_FLAGS -x c - -o "$scratch/probe" && status=0
    rm -r "$scratch"
  fi
  ((status == 0)) ||
    echo "$TEST_CC cannot offload to nvptx: it needs GCC's offload compiler and libgomp's plugin" >&2
  return $status
}
