// How kernels read memory, and how they are specialised.
#pragma once

// A number that the host writes into the PTX when it loads it. The driver's compiler then drops the branches and
// registers that aren't needed, so one file of PTX serves every format, fetch path and set of reductions.
#define LOAD_TIME_CONSTANT(name)                          \
  __device__ inline unsigned name() {                     \
    unsigned value;                                       \
    asm("mov.u32 %0, constant_" #name ";" : "=r"(value)); \
    return value;                                         \
  }

#define INLINE __device__ __forceinline__
#define UNROLL _Pragma("unroll")

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = ~0u;
// The largest block, and the largest whose threads can each have all 255 registers.
constexpr int MAX_THREADS = 1024, ROOMY_THREADS = 256;

// Whether samples come through textures or by plain loads.
LOAD_TIME_CONSTANT(by_texture)

// One buffer, with a texture of 4-byte texels and one of 16-byte texels. Indices count from the buffer's own start.
// Texels are raw bits whatever the sample format, so the textures never have to be made again.
struct Source {
  cudaTextureObject_t words, quads;
  const void* address;

  INLINE unsigned word(unsigned index) const {
    return by_texture() ? tex1Dfetch<unsigned>(words, index) : __ldg((const unsigned*)address + index);
  }

  INLINE uint4 quad(unsigned index) const {
    return by_texture() ? tex1Dfetch<uint4>(quads, index) : __ldg((const uint4*)address + index);
  }
};

INLINE float4 as_floats(uint4 bits) {
  return {__uint_as_float(bits.x), __uint_as_float(bits.y), __uint_as_float(bits.z), __uint_as_float(bits.w)};
}

// One table in the texture into which all of a job's windows, twiddles and taps are packed.
struct Table {
  cudaTextureObject_t quads;
  unsigned offset;

  INLINE float4 quad(unsigned index) const { return as_floats(tex1Dfetch<uint4>(quads, offset + index)); }

  INLINE float value(unsigned index) const {
    const float4 four = quad(index / 4);
    return index & 2 ? (index & 1 ? four.w : four.z) : (index & 1 ? four.y : four.x);
  }

  // The values of one of `threads` threads. Their texels alternate, so a warp reads consecutive ones.
  template <int COUNT>
  INLINE void read(float (&values)[COUNT], unsigned thread, unsigned threads) const {
    UNROLL for (int i = 0; i < COUNT; i += 4) {
      const float4 four = quad(i / 4 * threads + thread);
      values[i] = four.x, values[i + 1] = four.y, values[i + 2] = four.z, values[i + 3] = four.w;
    }
  }
};

// Consecutive frames, samples or partial results.
struct Stretch {
  unsigned first, count;
};
