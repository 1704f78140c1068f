// What becomes of the fused kernel's spectra: `fold` joins the pieces of each run, `count` makes a histogram.
#include "fft.cuh"
#include "reductions.cuh"

// How many times the frames were split into rows, and the values in one sample.
LOAD_TIME_CONSTANT(splits)
LOAD_TIME_CONSTANT(parts)

constexpr unsigned NO_BIN = ~0u;

// [piece][channel][row][reduction][place]. A frame that wasn't split is one row, whose places are its bins.
struct Spectra {
  const float* values;
  unsigned fft, channels, rows, places;

  INLINE unsigned bins() const { return parts() == 1 ? fft / 2 + 1 : fft; }
  INLINE unsigned per_piece() const { return channels * rows * wanted_before(REDUCTIONS) * places; }
};

// What one of a piece's values is.
struct Meaning {
  unsigned channel, reduction, bin;
  float factor = 1;

  INLINE Meaning(const Spectra& spectra, unsigned index) {
    const unsigned place = index % spectra.places, spectrum = index / spectra.places;
    const unsigned plane = spectrum / wanted_before(REDUCTIONS);
    channel = splits() == 0 ? plane : plane / spectra.rows;
    reduction = spectrum % wanted_before(REDUCTIONS);
    bin = place;
    if (splits() == 0) return;

    unsigned row = plane % spectra.rows, k = place ^ spectra.places / 2;
    if (splits() == 2) k = k * MAX_POINTS + row % MAX_POINTS, row /= MAX_POINTS;
    k = k * (2 * MAX_POINTS / parts()) + row;
    const unsigned half = spectra.fft / 2;
    if (parts() == 2) {
      bin = k ^ half;
    } else {
      // The first and the last row hold their own mirror images.
      bin = k <= half ? k : row % MAX_POINTS == 0 ? NO_BIN : spectra.fft - k;
      factor = bin == 0 || bin == half ? 1 : 4;
    }
  }
};

struct FoldArguments {
  Spectra spectra;
  // The pieces of each run.
  const Stretch* runs;
  // [run][channel][reduction][bin]
  float* out;
  unsigned blocks_per_run;
};

// Threads along x take a value each, and those along y share its pieces. So the order of a sum is fixed.
extern "C" __global__ __launch_bounds__(MAX_THREADS) void fold(const FoldArguments arguments) {
  __shared__ float shares[MAX_THREADS];
  const Spectra& spectra = arguments.spectra;
  const unsigned run = blockIdx.x / arguments.blocks_per_run;
  const unsigned index = blockIdx.x % arguments.blocks_per_run * blockDim.x + threadIdx.x;
  const Meaning meaning(spectra, index);
  const bool exists = index < spectra.per_piece() && meaning.bin != NO_BIN;
  const bool is_sum = is_wanted(SUM) && meaning.reduction == wanted_before(SUM);
  const bool is_minimum = is_wanted(MINIMUM) && meaning.reduction == wanted_before(MINIMUM);
  const auto join = [&](float a, float b) { return is_sum ? a + b : is_minimum ? fminf(a, b) : fmaxf(a, b); };

  const Stretch pieces = arguments.runs[run];
  float total = of_no_frames(is_minimum ? MINIMUM : PEAK);
  if (exists) {
    _Pragma("unroll 4") for (unsigned piece = threadIdx.y; piece < pieces.count; piece += blockDim.y) {
      total = join(total, __ldg(spectra.values + (size_t)(pieces.first + piece) * spectra.per_piece() + index));
    }
  }
  shares[threadIdx.y * blockDim.x + threadIdx.x] = total;
  __syncthreads();
  if (!exists || threadIdx.y != 0) return;
  for (unsigned share = 1; share < blockDim.y; share++) total = join(total, shares[share * blockDim.x + threadIdx.x]);
  const size_t spectrum = (run * spectra.channels + meaning.channel) * wanted_before(REDUCTIONS) + meaning.reduction;
  arguments.out[spectrum * spectra.bins() + meaning.bin] = total * meaning.factor;
}

struct CountArguments {
  // Each piece is one frame.
  Spectra spectra;
  Table column_of_bin;
  // [channel][row][column]
  unsigned* counts;
  unsigned frames, frames_per_thread, rows, columns;
  float low_db, rows_per_db;
};

// A thread follows one bin through a few frames. A steady level, on which threads would queue, is one addition.
extern "C" __global__ __launch_bounds__(MAX_THREADS) void count(const CountArguments arguments) {
  const Spectra& spectra = arguments.spectra;
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  const Meaning meaning(spectra, index);
  if (index >= spectra.per_piece() || meaning.bin == NO_BIN) return;
  const unsigned column = arguments.column_of_bin.value(meaning.bin);
  if (column >= arguments.columns) return;

  unsigned* counts = arguments.counts + ((size_t)meaning.channel * arguments.rows * arguments.columns + column);
  const unsigned first = blockIdx.y * arguments.frames_per_thread;
  const unsigned end = min(first + arguments.frames_per_thread, arguments.frames);
  unsigned last_row = 0, repeats = 0;
  _Pragma("unroll 4") for (unsigned frame = first; frame < end; frame++) {
    const float power = __ldg(spectra.values + (size_t)frame * spectra.per_piece() + index) * meaning.factor;
    const float height = (10 * log10f(power) - arguments.low_db) * arguments.rows_per_db;
    if (!(height >= 0)) continue;
    const unsigned row = fminf(height, arguments.rows - 1);
    if (row != last_row && repeats != 0) atomicAdd(counts + last_row * arguments.columns, repeats);
    repeats = row == last_row ? repeats + 1 : 1;
    last_row = row;
  }
  if (repeats != 0) atomicAdd(counts + last_row * arguments.columns, repeats);
}
