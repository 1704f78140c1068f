// A pass through memory, for transforms too long for the fused kernel. It splits each frame into rows, whose plain
// complex transforms are the frame's bins: bin k of row r is bin r + RADIX·k. Rows may be split again.
//
// It is compiled with PARTS 1 for real samples and 2 for IQ. A real frame's upper rows would only mirror the lower.
#include "fft.cuh"
#include "planes.cuh"

constexpr bool REAL = PARTS == 1;
constexpr int RADIX = 2 * MAX_POINTS / PARTS;
constexpr int ROWS = REAL ? MAX_POINTS + 1 : MAX_POINTS;

struct Arguments {
  Planes planes;
  Table window, twiddles;
  // [plane][row][frame][column]
  float2* rows;
  Stretch frames;
  unsigned columns, frames_per_thread;
};

// `index` counts values from the start of the buffer.
INLINE void fetch_sample(float* values, const Source& source, unsigned index) {
  if (narrow()) {
    const int word = source.word(index / 2);
    values[0] = widened(word << (REAL && index % 2 ? 0 : 16) >> 16);
    if (!REAL) values[1] = widened(word >> 16);
  } else {
    UNROLL for (int part = 0; part < PARTS; part++) values[part] = __uint_as_float(source.word(index + part));
  }
}

// A thread takes one column of a few frames. The grid is columns by groups of frames by planes.
extern "C" __global__ __launch_bounds__(ROOMY_THREADS, 1) void split(const Arguments arguments) {
  const unsigned columns = arguments.columns, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float gains[RADIX], twiddles[2 * MAX_POINTS];
  if (windowed()) arguments.window.read(gains, column, columns);
  arguments.twiddles.read(twiddles, column, columns);

  const unsigned first = blockIdx.y * arguments.frames_per_thread, row_pitch = arguments.frames.count * columns;
  const unsigned end = min(first + arguments.frames_per_thread, arguments.frames.count);
  _Pragma("unroll 1") for (unsigned frame = first; frame < end; frame++) {
    const unsigned start = arguments.planes.frame_start(blockIdx.z, arguments.frames.first + frame);
    float values[2 * MAX_POINTS];
    UNROLL for (int i = 0; i < RADIX; i++) {
      fetch_sample(values + i * PARTS, arguments.planes.source, start + (column + i * columns) * PARTS);
    }
    float2 points[MAX_POINTS];
    first_pass<MAX_POINTS, PARTS>(values, gains, points);

    float2* out = arguments.rows + (blockIdx.z * ROWS * row_pitch + frame * columns + column);
    out[0] = {points[0].x, REAL ? 0 : points[0].y};
    UNROLL for (int row = 1; row < ROWS; row++) {
      const float2 point = row < MAX_POINTS ? points[row % MAX_POINTS] : float2{points[0].y, 0};
      out[row * row_pitch] = multiply({twiddles[2 * row - 2], twiddles[2 * row - 1]}, point);
    }
  }
}
