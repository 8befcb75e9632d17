// A shared object that has none of the symbols its user looks for.
int unrelated_symbol;
