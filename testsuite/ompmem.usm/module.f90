! The installed module ompmem has the new names.
! test-sources: support/pinning_for_fortran.c
! test-needs: gcn
include 'testsuite/ompmem.usm/module.inc'
