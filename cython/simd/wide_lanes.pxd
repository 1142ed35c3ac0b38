# Cimported before `lanes`, this makes a lane 64 bits. The table of targets says which ones allow that.
cdef extern from *:
    "#define LANE_BITS 64"
