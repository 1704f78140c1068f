// From stored samples to planes: `unpack` for transforms, and `mix` for the zoom.
#include "fft.cuh"
#include "planes.cuh"
#include "stored.cuh"

constexpr int SAMPLES_PER_THREAD = 4;

struct Arguments {
  Stored stored;
  void* planes;
  // The mixer's phase at sample 0 and its step, in 2^-64 of a turn.
  unsigned long long phase, step;
  // `pitch` counts samples.
  unsigned samples, pitch;
};

// Calls `store` with a few samples of one channel, and their places in the planes. Neighbouring blocks take
// neighbouring channels, which lie in the same lines of the cache.
template <class Fetch, class Store>
INLINE void convert(const Arguments& arguments, Fetch fetch, Store store) {
  const Stored& stored = arguments.stored;
  const unsigned channel = blockIdx.x % stored.channels;
  const unsigned first = blockIdx.x / stored.channels * SAMPLES_PER_THREAD * blockDim.x + threadIdx.x;
  decltype(fetch(0, 0)) samples[SAMPLES_PER_THREAD] = {};
  UNROLL for (int i = 0; i < SAMPLES_PER_THREAD; i++) {
    if (stored.is_valid(first + i * blockDim.x)) samples[i] = fetch(first + i * blockDim.x, channel);
  }
  UNROLL for (int i = 0; i < SAMPLES_PER_THREAD; i++) {
    const unsigned sample = first + i * blockDim.x;
    if (sample < arguments.samples) store(samples[i], sample, channel * arguments.pitch + sample);
  }
}

template <class Store>
INLINE void convert_to_floats(const Arguments& arguments, Store store) {
  unsigned nonfinite = 0;
  const auto fetch = [&](unsigned sample, unsigned channel) {
    return arguments.stored.sample(sample, channel, nonfinite);
  };
  convert(arguments, fetch, store);
}

extern "C" __global__ __launch_bounds__(MAX_THREADS) void unpack(const Arguments arguments) {
  const auto store = [&](auto pair, unsigned, unsigned place) {
    if (parts() == 2) {
      ((decltype(pair)*)arguments.planes)[place] = pair;
    } else {
      ((decltype(pair.x)*)arguments.planes)[place] = pair.x;
    }
  };
  const auto fetch_narrow = [&](unsigned sample, unsigned channel) {
    const Stored& stored = arguments.stored;
    const unsigned index = stored.index(sample, channel);
    return short2{short(stored.code(index) >> 16), short(parts() == 2 ? stored.code(index + 1) >> 16 : 0)};
  };
  if (narrow()) {
    convert(arguments, fetch_narrow, store);
  } else {
    convert_to_floats(arguments, store);
  }
}

extern "C" __global__ __launch_bounds__(MAX_THREADS) void mix(const Arguments arguments) {
  convert_to_floats(arguments, [&](float2 pair, unsigned sample, unsigned place) {
    const int phase = (arguments.phase + sample * arguments.step) >> 32;
    float2 oscillator;
    sincospif(phase * -0x1p-31f, &oscillator.y, &oscillator.x);
    ((float2*)arguments.planes)[place] = multiply(oscillator, pair);
  });
}
