// The fused kernel: fetch, window, FFT, power and reduction. Only the reduced spectra reach memory.
//
// It is compiled for each SIZE, with PARTS 1 for real samples and 2 for IQ.
//
// A team of threads takes a piece, which is a few consecutive frames of one plane. See a frame as a matrix with a
// column for each thread. Each thread transforms its column in registers. Then each row is transformed, in one more
// pass or in two, with an exchange through shared memory before each. A real column's spectrum is symmetric, so only
// half of the rows exist and no unfolding is needed, but for the first row: that packs the two real ones.
#include "fft.cuh"
#include "planes.cuh"
#include "reductions.cuh"

constexpr bool REAL = PARTS == 1;
constexpr int BINS = REAL ? SIZE / 2 + 1 : SIZE;
constexpr int POINTS = SIZE * PARTS / 2 < MAX_POINTS ? SIZE * PARTS / 2 : MAX_POINTS;
constexpr int TEAM = SIZE * PARTS / 2 / POINTS;
constexpr int FIRST_RADIX = SIZE / TEAM;
constexpr bool HAS_MIDDLE_PASS = TEAM > WARP;
constexpr int LAST_RADIX = HAS_MIDDLE_PASS ? TEAM / POINTS : TEAM;
// The threads that share memory and keep in step: a warp of small teams, or a block that is one team.
constexpr int GROUP = HAS_MIDDLE_PASS ? TEAM : WARP;
// A thread's bins, and for real samples one of the first row's and the one at half the rate.
constexpr int TOTALS = POINTS + (REAL ? 2 : 0);

// Which tables stay in registers from frame to frame. The others are fetched again for each.
LOAD_TIME_CONSTANT(holds_window)
LOAD_TIME_CONSTANT(holds_middle_roots)
LOAD_TIME_CONSTANT(holds_last_roots)
// Whether the tiles have memory of their own, and so last for several overlapping frames.
LOAD_TIME_CONSTANT(keeps_tiles)

// A team's tile is the samples as they were fetched: one frame of floats, or twice as many integers. A frame may start
// anywhere in the first texel, which needs one more. Further ones keep the teams of a warp on different banks.
constexpr int TILE_TEXELS = POINTS / 2 * TEAM;
using Tile = uint4[TILE_TEXELS + (TEAM < 4 ? 1 : TEAM / 4)];

// Two points of padding keep rows on different banks, and aligned for 16-byte reads.
using WarpMatrix = float2[MAX_POINTS][WARP + 2];

// A group's shared memory. If it keeps its tiles, they lie in a second one.
struct __align__(16) Shared {
  union {
    Tile tiles[GROUP / TEAM];
    WarpMatrix matrices[GROUP / WARP];
    float bins[GROUP / TEAM * BINS * (WARP + 1) / WARP + 1];
  };
  float2 first_row[GROUP / TEAM][TEAM];
};
static_assert(sizeof(Shared) == GROUP * (272 + 8), "the host counts on this size");

struct Arguments {
  Planes planes;
  Table window, middle_roots, last_roots, unfolding_roots;
  const Stretch* pieces;
  // [piece][plane][reduction][bin]
  float* spectra;
  // Pieces times planes.
  unsigned teams;
};

// A thread's place in its group.
struct Seat {
  Shared& shared;
  unsigned team, column;

  INLINE unsigned in_group() const { return team * TEAM + column; }
  INLINE Tile& tile() const { return (&shared + keeps_tiles())->tiles[team]; }
  INLINE WarpMatrix& matrix() const { return shared.matrices[in_group() / WARP]; }
  // The row of the first pass to which the last pass's `i`th transform belongs.
  INLINE unsigned row(int i) const { return HAS_MIDDLE_PASS ? column / LAST_RADIX : column + i * LAST_RADIX; }
  // Where output `k` of that transform lies in the row.
  INLINE unsigned place(int i, int k) const {
    return HAS_MIDDLE_PASS ? column % LAST_RADIX + i * LAST_RADIX + k * POINTS : k;
  }
};

INLINE void sync_group() { HAS_MIDDLE_PASS ? __syncthreads() : __syncwarp(); }

INLINE unsigned values_per_texel() { return narrow() ? 8 : 4; }

// Fetches `count` values from `start` on, and returns where in the tile they begin.
INLINE unsigned fill_tile(const Source& source, unsigned start, unsigned count, const Seat& seat) {
  constexpr int MOST = TILE_TEXELS / TEAM;
  const int per_thread = keeps_tiles() ? MOST : 2 * POINTS / values_per_texel();
  const unsigned first = start / values_per_texel() + seat.column, last = (start + count - 1) / values_per_texel();
  const auto fetch = [&](int i) { return source.quad(min(first + i * TEAM, last)); };
  uint4 texels[MOST];
  UNROLL for (int i = 0; i < MOST; i++) {
    if (i < per_thread) texels[i] = fetch(i);
  }
  const unsigned skew = start % values_per_texel();
  if (skew != 0 && seat.column == 0) seat.tile()[per_thread * TEAM] = fetch(per_thread);
  UNROLL for (int i = 0; i < MOST; i++) {
    if (i < per_thread) seat.tile()[seat.column + i * TEAM] = texels[i];
  }
  sync_group();
  return skew;
}

template <class Value, class Pair>
INLINE void read_column(float (&values)[2 * POINTS], unsigned start_in_tile, const Seat& seat) {
  const auto number = [](Value value) { return sizeof(Value) == 2 ? widened(value) : value; };
  const Value* first = (const Value*)seat.tile() + start_in_tile + seat.column * PARTS;
  UNROLL for (int i = 0; i < 2 * POINTS; i += PARTS) {
    if constexpr (REAL) {
      values[i] = number(first[i * TEAM]);
    } else {
      const Pair pair = *(const Pair*)(first + i * TEAM);
      values[i] = number(pair.x), values[i + 1] = number(pair.y);
    }
  }
}

// The two real bins of a column are, but for a factor of 2, the sum and difference of two samples of a signal of
// 2·TEAM samples, whose spectrum is every POINTSth bin of the frame's. The first row is that signal, read as pairs.
INLINE float2 folded_samples(float2 real_bins) { return {real_bins.x + real_bins.y, real_bins.x - real_bins.y}; }

// Stores a thread's point of each row. `row(k)` is where its team's row k begins.
template <bool PACKS, class Row>
INLINE void store_column(const float2 (&points)[POINTS], unsigned column, Row row) {
  if constexpr (PACKS) {
    const float2 samples = folded_samples(points[0]);
    ((float*)row(0))[column] = samples.x;
    ((float*)row(0))[column + TEAM] = samples.y;
  }
  UNROLL for (int k = PACKS; k < POINTS; k++) row(k)[column] = points[k];
}

// Each warp gets whole rows, so that the last pass needs no barrier across warps.
INLINE void middle_pass(float2 (&points)[POINTS], const float* roots, const Seat& seat) {
  constexpr int ROWS_PER_WARP = WARP / LAST_RADIX, PITCH = TEAM + LAST_RADIX;
  const auto row = [&](unsigned k) {
    return (float2*)seat.shared.matrices[k / ROWS_PER_WARP] + k % ROWS_PER_WARP * PITCH;
  };
  if (!keeps_tiles()) __syncthreads();
  store_column<REAL>(points, seat.column, row);
  __syncthreads();
  float2 gathered[POINTS];
  UNROLL for (int i = 0; i < POINTS; i++) gathered[i] = row(seat.row(0))[seat.column % LAST_RADIX + i * LAST_RADIX];
  fft<POINTS>(gathered, points, ShiftedRoots{roots});
}

// POINTS / LAST_RADIX transforms for each thread, of points that its neighbours in the warp hold.
INLINE void last_pass(float2 (&points)[POINTS], const float* roots, const Seat& seat) {
  const unsigned lane = seat.in_group() % WARP, column = lane % LAST_RADIX;
  const auto row = [&](unsigned k) { return seat.matrix()[k] + (lane - column); };
  __syncwarp();
  store_column<REAL && !HAS_MIDDLE_PASS>(points, column, row);
  __syncwarp();
  UNROLL for (int first = 0; first < POINTS; first += LAST_RADIX) {
    float2 gathered[LAST_RADIX + 1];
    UNROLL for (int i = 0; i < LAST_RADIX; i += 2) {
      const float4 two = *(const float4*)(row(first + column) + i);
      gathered[i] = {two.x, two.y}, gathered[i + 1] = {two.z, two.w};
    }
    fft<LAST_RADIX>(gathered, points + first, ShiftedRoots{roots + first});
  }
}

// Hands the first row's transform to the whole team, whose threads then unfold one bin each.
INLINE void share_first_row(const float2 (&points)[POINTS], const Seat& seat) {
  float2* row = seat.shared.first_row[seat.team];
  if (seat.row(0) != 0) return;
  if constexpr (TEAM == 1) {
    row[0] = folded_samples(points[0]);
  } else if constexpr (HAS_MIDDLE_PASS) {
    UNROLL for (int i = 0; i < POINTS; i++) row[seat.place(i / LAST_RADIX, i % LAST_RADIX)] = points[i];
  } else {
    UNROLL for (int k = 0; k < TEAM; k += 2) {
      *(float4*)(row + k) = {points[k].x, points[k].y, points[k + 1].x, points[k + 1].y};
    }
  }
}

// The powers of bin `column`·POINTS, times 16, and for column 0 of the bin at half the rate, times 4.
INLINE void unfold(float* powers, float2 root, const Seat& seat) {
  const float2* row = seat.shared.first_row[seat.team];
  const float2 z = row[seat.column], mirror = row[(TEAM - seat.column) % TEAM];
  const float2 even = {z.x + mirror.x, z.y - mirror.y}, odd = {z.y + mirror.y, mirror.x - z.x};
  powers[0] = power_of(multiply_add(root, odd, even));
  powers[1] = (z.x - z.y) * (z.x - z.y);
}

// A thread's bins, reduced over the frames so far.
struct Totals {
  float values[REDUCTIONS][TOTALS];

  INLINE Totals() {
    UNROLL for (int i = 0; i < REDUCTIONS * TOTALS; i++) values[i / TOTALS][i % TOTALS] = of_no_frames(i / TOTALS);
  }

  // A frame that is done again, to keep a warp in step, has a weight of 0.
  INLINE void add(const float (&powers)[TOTALS], float weight) {
    if (is_wanted(PEAK)) {
      UNROLL for (int i = 0; i < TOTALS; i++) values[PEAK][i] = fmaxf(values[PEAK][i], powers[i]);
    }
    if (is_wanted(SUM)) {
      UNROLL for (int i = 0; i < TOTALS; i++) values[SUM][i] = fmaf(weight, powers[i], values[SUM][i]);
    }
    if (is_wanted(MINIMUM)) {
      UNROLL for (int i = 0; i < TOTALS; i++) values[MINIMUM][i] = fminf(values[MINIMUM][i], powers[i]);
    }
  }
};

// Puts one reduction of the group's first `teams` teams into the order of bins, and writes it in whole lines.
INLINE void write_spectra(const float (&totals)[TOTALS], float* spectra, unsigned teams, const Seat& seat) {
  const auto staged = [&](unsigned index) -> float& { return seat.shared.bins[index + index / WARP]; };
  const auto bin = [&](unsigned k) -> float& { return staged(seat.team * BINS + k); };
  sync_group();
  UNROLL for (int i = 0; i < POINTS; i++) {
    const unsigned row = seat.row(i / LAST_RADIX), k = row + FIRST_RADIX * seat.place(i / LAST_RADIX, i % LAST_RADIX);
    const bool is_upper_half = 2 * (i % LAST_RADIX) >= LAST_RADIX;
    if (!REAL) bin(k ^ SIZE / 2) = totals[i];
    if (REAL && row != 0) bin(is_upper_half ? SIZE - k : k) = 4 * totals[i];
  }
  if constexpr (REAL) {
    bin(seat.column * POINTS) = totals[POINTS] * (seat.column == 0 ? 1.f / 16 : 4.f / 16);
    if (seat.column == 0) bin(SIZE / 2) = totals[POINTS + 1] / 4;
  }
  sync_group();
  _Pragma("unroll 4") for (unsigned index = seat.in_group(); index < teams * BINS; index += GROUP) {
    const unsigned team = TEAM < WARP ? index / BINS : 0;
    spectra[index + team * (wanted_before(REDUCTIONS) - 1) * BINS] = staged(index);
  }
}

// A thread's part of the window and of the roots.
struct Factors {
  float gains[FIRST_RADIX], middle_roots[POINTS], last_roots[POINTS];

  // Each reads its table if `held` says whether it is one that stays in registers.
  INLINE void read_window(const Arguments& arguments, const Seat& seat, bool held) {
    if (windowed() && holds_window() == held) arguments.window.read(gains, seat.column, TEAM);
  }
  INLINE void read_middle_roots(const Arguments& arguments, const Seat& seat, bool held) {
    if (HAS_MIDDLE_PASS && holds_middle_roots() == held) arguments.middle_roots.read(middle_roots, seat.row(0), POINTS);
  }
  INLINE void read_last_roots(const Arguments& arguments, const Seat& seat, bool held) {
    if (TEAM > 1 && holds_last_roots() == held) arguments.last_roots.read(last_roots, seat.column, TEAM);
  }
};

INLINE void transform(float2 (&points)[POINTS], unsigned start_in_tile, Factors& factors, const Arguments& arguments,
                      const Seat& seat) {
  float values[2 * POINTS];
  if (narrow()) {
    read_column<short, short2>(values, start_in_tile, seat);
  } else {
    read_column<float, float2>(values, start_in_tile, seat);
  }
  factors.read_window(arguments, seat, false);
  first_pass<POINTS, PARTS>(values, factors.gains, points);
  factors.read_middle_roots(arguments, seat, false);
  if constexpr (HAS_MIDDLE_PASS) middle_pass(points, factors.middle_roots, seat);
  factors.read_last_roots(arguments, seat, false);
  if constexpr (TEAM > 1) last_pass(points, factors.last_roots, seat);
  if constexpr (REAL) share_first_row(points, seat);
  sync_group();
}

// The teams of a warp all go round as often as the one with the longest piece.
INLINE Totals reduce_piece(unsigned plane, Stretch piece, const Arguments& arguments, const Seat& seat) {
  const Planes& planes = arguments.planes;
  Factors factors;
  factors.read_window(arguments, seat, true);
  factors.read_middle_roots(arguments, seat, true);
  factors.read_last_roots(arguments, seat, true);
  const float4 unfolding = REAL ? arguments.unfolding_roots.quad(seat.column) : float4{};
  const unsigned frames_per_tile = keeps_tiles() ? (TILE_TEXELS * values_per_texel() - SIZE * PARTS) / planes.hop + 1 : 1;

  Totals totals;
  unsigned left_in_tile = 0, start_in_tile = 0;
  for (unsigned frame = 0; TEAM < WARP ? __any_sync(ALL_LANES, frame < piece.count) : frame < piece.count; frame++) {
    const bool is_repeat = TEAM < WARP && frame >= piece.count;
    if (!keeps_tiles() || left_in_tile == 0) {
      const unsigned first = is_repeat ? piece.count - 1 : frame, frames = min(frames_per_tile, piece.count - first);
      const unsigned start = planes.frame_start(plane, piece.first + first);
      start_in_tile = fill_tile(planes.source, start, (frames - 1) * planes.hop + SIZE * PARTS, seat);
      left_in_tile = frames_per_tile;
    } else if (!is_repeat) {
      start_in_tile += planes.hop;
    }
    left_in_tile--;

    float2 points[POINTS];
    transform(points, start_in_tile, factors, arguments, seat);
    float powers[TOTALS];
    UNROLL for (int i = 0; i < POINTS; i++) powers[i] = power_of(points[i]);
    if constexpr (REAL) unfold(powers + POINTS, {unfolding.x, unfolding.y}, seat);
    totals.add(powers, is_repeat ? 0 : 1);
  }
  return totals;
}

extern "C" __global__ __launch_bounds__(HAS_MIDDLE_PASS ? TEAM : ROOMY_THREADS, 1)
void spectra(const Arguments arguments) {
  extern __shared__ Shared groups[];
  const unsigned group = HAS_MIDDLE_PASS ? 0 : threadIdx.x / GROUP;
  const Seat seat = {groups[group * (1 + keeps_tiles())], threadIdx.x % GROUP / TEAM, threadIdx.x % TEAM};
  const unsigned first_team = (blockIdx.x * (blockDim.x / GROUP) + group) * (GROUP / TEAM);
  if (first_team >= arguments.teams) return;
  const unsigned team = min(first_team + seat.team, arguments.teams - 1), planes = arguments.planes.count;
  const Totals totals = reduce_piece(team % planes, arguments.pieces[team / planes], arguments, seat);

  const unsigned teams = min(GROUP / TEAM, arguments.teams - first_team);
  UNROLL for (int reduction = 0; reduction < REDUCTIONS; reduction++) {
    const size_t spectrum = (size_t)first_team * wanted_before(REDUCTIONS) + wanted_before(reduction);
    if (is_wanted(reduction)) write_spectra(totals.values[reduction], arguments.spectra + spectrum * BINS, teams, seat);
  }
}
