"""What this CPU can run."""

cdef extern from *:
    """
    #ifdef __x86_64__
    #define cpu_has(feature) __builtin_cpu_supports(feature)
    #else
    #define cpu_has(feature) 0
    #endif
    #define FEATURE(name) #name, cpu_has(#name)
    static PyObject *cpu_features(void) {
        return Py_BuildValue(
            "{si si si si si si si si si si si si si si}",
            FEATURE(avx2), FEATURE(bmi), FEATURE(bmi2), FEATURE(fma), FEATURE(popcnt), FEATURE(gfni),
            FEATURE(avx512f), FEATURE(avx512bw), FEATURE(avx512cd), FEATURE(avx512dq), FEATURE(avx512vl),
            FEATURE(avx512vbmi), FEATURE(avx512vbmi2), FEATURE(avx512vpopcntdq));
    }
    """
    dict cpu_features()


def features():
    """For each feature in the table of targets, 0 if the CPU or the operating system lacks it."""
    return cpu_features()
