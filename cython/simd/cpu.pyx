"""What this CPU can run."""

cdef extern from *:
    """
    #if defined(__x86_64__)
    #define CPU_HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") \\
                          && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt"))
    #else
    #define CPU_HAS_AVX2 0
    #endif
    """
    bint CPU_HAS_AVX2


def has_avx2():
    return CPU_HAS_AVX2
