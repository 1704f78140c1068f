// The envelope and energy of cells. `measure` takes pieces of cells, and `merge` joins those of each cell.
//
// In both a warp makes one result for one channel, in a fixed order.
#include "stored.cuh"

// The same as `Levels` on the host.
struct Levels {
  double energy = 0;
  float lowest[2] = {INFINITY, INFINITY}, highest[2] = {-INFINITY, -INFINITY};
  float peak_power = 0;
  unsigned nonfinite = 0;

  // `pick` gives the value to merge for each member of `other`.
  template <class Pick>
  INLINE void merge(const Levels& other, Pick pick) {
    energy += pick(other.energy);
    UNROLL for (int part = 0; part < 2; part++) {
      lowest[part] = fminf(lowest[part], pick(other.lowest[part]));
      highest[part] = fmaxf(highest[part], pick(other.highest[part]));
    }
    peak_power = fmaxf(peak_power, pick(other.peak_power));
    nonfinite += pick(other.nonfinite);
  }
};

struct Arguments {
  Stored stored;
  // For `measure` the samples of each piece; for `merge` the pieces of each cell.
  const Stretch* stretches;
  const Levels* pieces;
  // [stretch][channel]
  Levels* out;
  unsigned warps;
};

// `of_lane` gives the levels of every 32nd item of a stretch, from a first item up to an end.
template <class OfLane>
INLINE void reduce_stretch(const Arguments& arguments, OfLane of_lane) {
  const unsigned warp = blockIdx.x * (blockDim.x / WARP) + threadIdx.x / WARP, lane = threadIdx.x % WARP;
  if (warp >= arguments.warps) return;
  const Stretch stretch = arguments.stretches[warp / arguments.stored.channels];
  Levels levels = of_lane(stretch.first + lane, stretch.first + stretch.count, warp % arguments.stored.channels);
  UNROLL for (int distance = WARP / 2; distance > 0; distance /= 2) {
    levels.merge(levels, [=](auto member) { return __shfl_xor_sync(ALL_LANES, member, distance); });
  }
  if (lane == 0) arguments.out[warp] = levels;
}

extern "C" __global__ __launch_bounds__(MAX_THREADS) void measure(const Arguments arguments) {
  reduce_stretch(arguments, [&](unsigned first, unsigned end, unsigned channel) {
    Levels levels;
    // A lane's share of a piece is short enough for floats, and most cards are slow with doubles.
    float energy = 0;
    _Pragma("unroll 8") for (unsigned sample = first; sample < end; sample += WARP) {
      const float2 pair = arguments.stored.sample(sample, channel, levels.nonfinite);
      const float power = parts() == 2 ? pair.x * pair.x + pair.y * pair.y : pair.x * pair.x;
      energy += power;
      levels.peak_power = fmaxf(levels.peak_power, power);
      levels.lowest[0] = fminf(levels.lowest[0], pair.x), levels.highest[0] = fmaxf(levels.highest[0], pair.x);
      if (parts() == 1) continue;
      levels.lowest[1] = fminf(levels.lowest[1], pair.y), levels.highest[1] = fmaxf(levels.highest[1], pair.y);
    }
    if (parts() == 1) levels.lowest[1] = levels.lowest[0], levels.highest[1] = levels.highest[0];
    levels.energy = energy;
    return levels;
  });
}

extern "C" __global__ __launch_bounds__(MAX_THREADS) void merge(const Arguments arguments) {
  reduce_stretch(arguments, [&](unsigned first, unsigned end, unsigned channel) {
    Levels levels;
    _Pragma("unroll 4") for (unsigned piece = first; piece < end; piece += WARP) {
      levels.merge(arguments.pieces[piece * arguments.stored.channels + channel], [](auto member) { return member; });
    }
    return levels;
  });
}
