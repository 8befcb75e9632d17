# shellcheck shell=bash
# The compilers and flags that testsuite/local.mk passes in the environment. Each may be several
# words, so they are expanded without quotes.
# shellcheck disable=SC2086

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

can_offload() {
  compilers_library "$TEST_CC" libgomp-plugin-nvptx.so.1 >/dev/null || return 1
  local scratch status=0
  scratch=$(mktemp -d)
  printf 'int main(void) {\n#pragma omp target\n;\n}\n' |
    $TEST_CC -fopenmp $NVPTX_FLAGS -x c - -o "$scratch/probe" 2>/dev/null || status=1
  rm -r "$scratch"
  return $status
}
