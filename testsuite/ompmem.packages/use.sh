# shellcheck shell=bash
# For check-package: the uses of an installation that has been moved to $prefix and $libdir.
# shellcheck disable=SC2154,SC2046,SC2086,SC2206  # Flags are several words.

# fails COMMAND... is like `!`, but `set -e` heeds it.
fails() { ! "$@"; }

installed_files() {
  find "$1" ! -type d ! -path "$1/share/doc/*" -printf '%f\n' | sed 's/\.gz$//' | sort
}

is_whole_and_free_of_paths() {
  local left_out='^$'
  [[ $origin != deb ]] || left_out='ompmem.mpi' # The package depends on no MPI.
  diff <(installed_files "$build/stage$(configured prefix)" | grep -v "$left_out") \
    <(installed_files "$prefix" | grep -v "$left_out")
  fails grep . <(find "$prefix" -name '*.la' -o -lname '/*')
  fails grep -rl first-home "$prefix"
  fails grep -E 'R(UN)?PATH +(.*:)?/' <(find "$prefix" -type f -exec objdump -p {} + 2>/dev/null)
}

# The program is started in another directory, where a relative run path would not do.
runs_with_moved_library() (
  cd / || return
  "$scratch/$1"
  [[ $(ldd "$scratch/$1" | awk '$1 ~ /^libompmem\.so/ { print $3 }') -ef $libdir/libompmem.so ]]
)

runs_example() {
  rm -f app
  eval "$(readme_command 'gcc ')"
  runs_with_moved_library app
}

runs_example_from_relative_path() {
  PKG_CONFIG_PATH=${PKG_CONFIG_PATH#"$scratch/"}
  runs_example
  fails grep '^[^/]' <(objdump -p app | awk '/PATH/ { print $2 }' | tr : '\n')
}

pins_through_specs_and_plugin() {
  mkdir pinned
  gcc -I"$checkout" "$checkout"/testsuite/ompmem.modes/inputs/{probe,expect}.c $TEST_HOST_ONLY \
    -foffload-memory=pinned $(pkg-config --cflags --libs ompmem) -ldl -o pinned/linked
  printf '%s\n' 'links linked' 'stderr 0-1 ^ompmem: .*does not lock all memory' 'run EXPECTED=pinned' \
    >pinned/directives
  TEST_LIBDIR=$libdir "$checkout/testsuite/harness/run-program" pinned probe cuda-sim | tee result
  grep -q '^PASS' result
}

# The flag that pkg-config would give in /usr stands in for installing there.
gives_no_run_path_in_usr() {
  gcc app.c $(pkg-config --cflags --libs ompmem) -o in-usr \
    $(pkg-config --define-variable=pcfiledir="${PKG_CONFIG_PATH#"$HOME"}" --libs-only-L ompmem)
  fails grep PATH <(objdump -p in-usr)
}

builds_with_cmake() {
  cmake -S "$suite/project" -B cmake -DCMAKE_PREFIX_PATH="$prefix" -DEXAMPLE="$PWD/app.c"
  cmake --build cmake
  runs_with_moved_library cmake/app
}

command_works() {
  "$prefix/bin/ompmem" --version | grep -F "$(configured VERSION)" &&
    "$prefix/bin/ompmem" run -- cat /proc/self/maps | grep -F "$(realpath "$prefix")/" | grep -F libompmem.so
}

# runs_with_addon NAME: the package serves that MPI's programs, unchanged and linked with it.
runs_with_addon() {
  local flags=(-I"$checkout" $TEST_HOST_ONLY "$checkout/testsuite/ompmem.command/inputs/alloc-mem.c")
  local start=("$checkout/testsuite/harness/simulate" cuda "$TEST_BUILDDIR/drivers/cuda/.libs"
    TEST_BACKEND=cuda-sim "$checkout/testsuite/harness/start-ranks" "mpiexec.$1" 1)
  dpkg -x "addons/ompmem-$1"_*.deb "$HOME"
  "mpicc.$1" "${flags[@]}" -o unchanged
  "${start[@]}" "$prefix/bin/ompmem" run ./unchanged | grep -x pinned
  "mpicc.$1" "${flags[@]}" -D_GNU_SOURCE -include ompmem_mpi.h $(pkg-config --cflags --libs "ompmem-$1") -o with-addon
  "${start[@]}" ./with-addon | grep -x pinned
}
