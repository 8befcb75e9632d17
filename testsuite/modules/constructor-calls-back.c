// Runs a function of the executable's while the loader's lock is held.
void while_loading(void);

__attribute__((constructor)) static void call_back(void) { while_loading(); }
