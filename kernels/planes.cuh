// What transforms read: planes. A plane is one channel's values side by side, as 16-bit integers or as floats.
#pragma once
#include "fetch.cuh"

// Whether planes hold 16-bit integers. Their scale is then in the window.
LOAD_TIME_CONSTANT(narrow)

// Distances count values, of which an IQ sample has two. They wrap, so frame 0 may lie before the buffer.
struct Planes {
  Source source;
  unsigned count, pitch, origin, hop;

  INLINE unsigned frame_start(unsigned plane, unsigned frame) const { return plane * pitch + origin + frame * hop; }
};

// Through 32 bits, because cards convert those four times as fast as 16.
INLINE float widened(int value) {
  asm("" : "+r"(value));
  return value;
}
