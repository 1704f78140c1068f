// The ways in which the powers of a bin are reduced over frames.
#pragma once
#include "fetch.cuh"

// In the order in which they are stored.
enum Reduction { PEAK, SUM, MINIMUM, REDUCTIONS };

// A bit for each reduction that is wanted.
LOAD_TIME_CONSTANT(reductions)

INLINE bool is_wanted(int reduction) { return reductions() >> reduction & 1; }

INLINE unsigned wanted_before(int reduction) { return __popc(reductions() & ((1 << reduction) - 1)); }

INLINE float of_no_frames(int reduction) { return reduction == MINIMUM ? INFINITY : 0; }
