/* For other-builds: SIMDe's AVX-512 under Intel's names. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/gfni.h>
