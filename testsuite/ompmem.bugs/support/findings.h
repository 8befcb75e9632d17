// The reports of OMPMEM_CHECK=1.
#ifndef OMPMEM_TESTSUITE_BUGS_SUPPORT_FINDINGS_H
#define OMPMEM_TESTSUITE_BUGS_SUPPORT_FINDINGS_H

#include "testsuite/ompmem.bugs/support/outcome.h"

// Whether addr2line finds that function at the first allocating place in the child's report.
static inline bool blames(const char* function) {
  const char* site = strstr(outcome.errors, "allocated at ");
  char file[256], offset[32], command[512], found[256] = "";
  if (site == NULL || sscanf(site, "allocated at %255[^+]+%31[0-9a-fx]", file, offset) != 2) {
    return false;
  }
  snprintf(command, sizeof command, "addr2line -f -e '%s' %s", file, offset);
  FILE* answer = popen(command, "r");
  CHECK(answer != NULL);
  const bool answered = fgets(found, sizeof found, answer) != NULL;
  pclose(answer);
  return answered && strncmp(found, function, strlen(function)) == 0;
}

static inline bool finds(void (*bug)(void), const char* finding) {
  observe(bug);
  return outcome.status == ABORTED && said("^ompmem: %s", finding);
}

static inline bool finds_in_subject(void (*bug)(void), const char* finding) {
  return finds(bug, finding) &&
         said("the %s block of %zu bytes", kind_names[subject.kind], subject.size) &&
         blames("new_subject");
}

#endif
