// One stage of the zoom's filter. Neighbouring threads read `decimation` samples apart, so this is the kernel whose
// reads are uneven.
#include "planes.cuh"

struct Arguments {
  // Pairs of floats. A frame is the samples under the taps for one output.
  Planes planes;
  Table taps;
  float2* out;
  unsigned tap_count, outputs;
  // From one output of a plane to its next, and from one plane to the next.
  unsigned stride, pitch;
};

// A thread makes one output, adding its terms in the order of the taps. The grid is outputs by planes.
extern "C" __global__ __launch_bounds__(MAX_THREADS) void decimate(const Arguments arguments) {
  const unsigned output = blockIdx.x * blockDim.x + threadIdx.x;
  if (output >= arguments.outputs) return;
  const Source& source = arguments.planes.source;
  // A texel is two samples, and the first that is wanted may be the second of them.
  const unsigned start = arguments.planes.frame_start(blockIdx.y, output), first_texel = start / 4;
  const bool is_skewed = start % 4 != 0;

  float2 sum = {};
  float4 first = as_floats(source.quad(first_texel));
  _Pragma("unroll 2") for (unsigned tap = 0; tap < arguments.tap_count; tap += 4) {
    const float4 second = as_floats(source.quad(first_texel + tap / 2 + 1));
    const float4 third = as_floats(source.quad(first_texel + tap / 2 + 2));
    const float4 four = arguments.taps.quad(tap / 4);
    const float taps[] = {four.x, four.y, four.z, four.w};
    const float2 samples[] = {
        {first.x, first.y}, {first.z, first.w}, {second.x, second.y}, {second.z, second.w}, {third.x, third.y}};
    UNROLL for (int i = 0; i < 4; i++) {
      const float2 sample = is_skewed ? samples[i + 1] : samples[i];
      // Past the last tap the buffer may hold anything, even NaN.
      if (tap + i < arguments.tap_count) sum = {fmaf(taps[i], sample.x, sum.x), fmaf(taps[i], sample.y, sum.y)};
    }
    first = third;
  }
  arguments.out[output * arguments.stride + blockIdx.y * arguments.pitch] = sum;
}
