! The installed module ompmem has the new names.
! test-sources: support/pinning_for_fortran.c
! test-prepare: mock_gcn
include 'testsuite/ompmem.usm/module.inc'
