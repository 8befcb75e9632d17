# shellcheck shell=bash
# For check-package: builds in sources/ and installs under $HOME.
# shellcheck disable=SC2154

configured() { sed -n "s/^$1 = //p" "$build/Makefile"; }

# With ./dev's cache and the flags that filled it, nothing is compiled again. Otherwise, quickly.
build_cheaply() {
  export CONFIG_SITE=$scratch/config.site DEV_NO_APT=1
  local name
  printf '%s\n' CFLAGS=-O0 CXXFLAGS=-O0 FCFLAGS=-O0 enable_dependency_tracking=yes >"$CONFIG_SITE"
  [[ -d ${TEST_CCACHE_DIR-} ]] || return 0
  unset CCACHE_DISABLE # runtest sets it.
  export CCACHE_DIR=$TEST_CCACHE_DIR PATH=/usr/lib/ccache:$PATH
  for name in CPPFLAGS CFLAGS CXXFLAGS; do
    printf '%s=%q\n' $name "$(configured $name)"
  done >>"$CONFIG_SITE"
  if [[ $(configured WARNINGS) == *-Werror* ]]; then echo enable_werror=yes >>"$CONFIG_SITE"; fi
}

# Makes the tarball, and then makes a user's machine of this one: without autotools or git.
prepare_tarball() {
  make -s -C "$build" dist
  tarball=$(make -s -C "$build" print-tarball)
  mv "$build/$tarball" .
  mkdir absent
  local tool
  for tool in git autoreconf autoconf autoheader libtoolize {automake,aclocal}{,-1.{16,17,18}}; do
    printf '#!/bin/sh\necho "%s was run" >&2\nexit 1\n' "$tool" >"absent/$tool"
  done
  chmod +x absent/*
  PATH=$PWD/absent:$PATH
}

# Prints the names of the files that git lists with these options, and that have not been deleted.
files_in_checkout() {
  local file
  git -C "$checkout" -c safe.directory='*' ls-files -z "$@" | while IFS= read -rd '' file; do
    if [[ -e $checkout/$file ]]; then echo "$file"; fi
  done
}

install_from() {
  build_cheaply
  cd sources || return
  case $1 in
    tarball)
      prepare_tarball
      tar -xf "$tarball"
      cd "${tarball%.tar.gz}" || return
      eval "$(readme_command './dev install')"
      ;;
    deb)
      prepare_tarball
      DEB_BUILD_OPTIONS=noautodbgsym "$checkout/config/build-deb" "$tarball" . --no-check-builddeps
      # The name fails to match if debian/changelog has fallen behind configure.ac.
      dpkg -x "ompmem_$(configured VERSION)"_*.deb "$HOME"
      mkdir ../addons && mv ompmem-*.deb ../addons
      ;;
    clone)
      # A repository of the working tree, so that uncommitted changes are tested too.
      git init -q origin
      files_in_checkout --cached --others --exclude-standard | tar -cC "$checkout" -T - | tar -xC origin
      git -C origin add -A
      git -C origin -c user.name=test -c user.email= commit -qm "The working tree"
      git clone -q "file://$PWD/origin" clone
      cd clone || return
      eval "$(readme_command './dev install')"
      ;;
  esac
}

holds_tracked_files() {
  local tracked missing
  tracked=$(files_in_checkout --cached -- ':!.ci' ':!.gitignore')
  missing=$(grep -vxFf <(tar -tf sources/*.tar.gz | cut -d/ -f2-) <<<"$tracked") || true
  echo "add these to a local.mk: $missing"
  [[ -n $tracked && -z $missing ]]
}
