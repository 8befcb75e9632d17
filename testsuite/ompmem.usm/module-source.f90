! The module's installed source serves a compiler that cannot read the installed module.
! test-flags: -cpp
! test-sources: support/pinning_for_fortran.c
! test-backends: mlock
! test-links: linked
#include <ompmem/ompmem.F90>
include 'testsuite/ompmem.usm/module.inc'
