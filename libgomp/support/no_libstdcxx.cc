// What the standard library's headers call when a check fails. An optimised build has no such
// calls left, but one with -O0 or _GLIBCXX_ASSERTIONS has, and libstdc++ is not linked.
extern "C" {

[[noreturn]] void out_of_range() __asm__("_ZSt24__throw_out_of_range_fmtPKcz");
[[gnu::used]] void out_of_range() { __builtin_trap(); }

[[noreturn]] void assertion_failed() __asm__("_ZSt21__glibcxx_assert_failPKciS0_S0_");
[[gnu::used]] void assertion_failed() { __builtin_trap(); }
}
