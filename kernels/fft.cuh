// The FFT of the points that one thread holds in registers: radix 2, decimation in time, six fused multiply-adds to
// a butterfly. Every rounding is written out, so a frame has the same bits in every specialisation of a kernel.
#pragma once
#include "fetch.cuh"

// The rows of a split frame are transformed with no window.
LOAD_TIME_CONSTANT(windowed)

// The most complex points that a thread holds.
constexpr int MAX_POINTS = 32;

// a + w·b
INLINE float2 multiply_add(float2 w, float2 b, float2 a) {
  return {fmaf(w.x, b.x, fmaf(-w.y, b.y, a.x)), fmaf(w.x, b.y, fmaf(w.y, b.x, a.y))};
}

INLINE float2 multiply(float2 w, float2 b) { return {fmaf(w.x, b.x, -w.y * b.y), fmaf(w.x, b.y, w.y * b.x)}; }

INLINE float2 times_minus_i(float2 z) { return {z.y, -z.x}; }

INLINE float power_of(float2 z) { return fmaf(z.x, z.x, z.y * z.y); }

// a, b = a + w·b, a - w·b. The difference is 2a less the sum, which spares a second product.
INLINE void butterfly(float2& a, float2& b, float2 w) {
  const float2 sum = multiply_add(w, b, a);
  b = {fmaf(2, a.x, -sum.x), fmaf(2, a.y, -sum.y)};
  a = sum;
}

// e^(-2πik/N) for k up to N/2. Once loops are unrolled it is a constant in the instruction.
template <int N>
INLINE float2 root(int k) {
  constexpr float COSINES[17] = {1.f,          .9951847267f, .9807852804f, .9569403357f, .9238795325f, .8819212643f,
                                 .8314696123f, .7730104534f, .7071067812f, .6343932842f, .5555702330f, .4713967368f,
                                 .3826834324f, .2902846773f, .1950903220f, .0980171403f, 0.f};
  const int step = k * (64 / N);
  return step <= 16 ? float2{COSINES[step], -COSINES[16 - step]} : float2{-COSINES[32 - step], -COSINES[step - 16]};
}

// The roots of a plain DFT, whose stage of size 2 was done with the window.
struct PlainRoots {
  template <int N>
  INLINE void join(int k, float2& even, float2& odd) const {
    if (N == 2) return;
    if (k != 0 && 4 * k != N) return butterfly(even, odd, root<N>(k));
    const float2 turned = k == 0 ? odd : times_minus_i(odd);
    odd = {even.x - turned.x, even.y - turned.y};
    even = {even.x + turned.x, even.y + turned.y};
  }
};

// The roots of a DFT at the frequencies k + shift, which is what a later pass of a long FFT computes. So no twiddles
// stand between passes. A stage of size N has e^(-2πi(k + shift)/N) for k below N/4 at `parts[2 * (N/4 + k)]`.
struct ShiftedRoots {
  const float* parts;

  template <int N>
  INLINE void join(int k, float2& even, float2& odd) const {
    constexpr int STORED = N == 2 ? 1 : N / 4;
    const int index = N / 4 + k % STORED;
    const float2 w = {parts[2 * index], parts[2 * index + 1]};
    butterfly(even, odd, k < STORED ? w : times_minus_i(w));
  }
};

template <int N, int STRIDE = 1, class Roots>
INLINE void fft(const float2* in, float2* out, Roots roots) {
  if constexpr (N == 1) {
    out[0] = in[0];
  } else {
    fft<N / 2, 2 * STRIDE>(in, out, roots);
    fft<N / 2, 2 * STRIDE>(in + STRIDE, out + N / 2, roots);
    UNROLL for (int k = 0; k < N / 2; k++) roots.template join<N>(k, out[k], out[k + N / 2]);
  }
}

// Likewise of N real values, in half the steps. `out[0]` holds the two real bins, 0 and N/2.
template <int N, int STRIDE = 1>
INLINE void real_fft(const float* in, float2* out) {
  if constexpr (N == 2) {
    out[0] = {in[0], in[STRIDE]};
  } else {
    float2 even[N / 4], odd[N / 4];
    real_fft<N / 2, 2 * STRIDE>(in, even);
    real_fft<N / 2, 2 * STRIDE>(in + STRIDE, odd);
    out[0] = {even[0].x + odd[0].x, even[0].x - odd[0].x};
    out[N / 4] = {even[0].y, -odd[0].y};
    UNROLL for (int k = 1; k < N / 4; k++) {
      out[k] = multiply_add(root<N>(k), odd[k], even[k]);
      out[N / 2 - k] = {fmaf(2, even[k].x, -out[k].x), fmaf(-2, even[k].y, out[k].y)};
    }
  }
}

// The first pass of every transform: the windowed DFT of 2·POINTS real values, or of POINTS pairs of I and Q.
template <int POINTS, int SAMPLE_PARTS>
INLINE void first_pass(float (&values)[2 * POINTS], const float* gains, float2 (&out)[POINTS]) {
  if (windowed()) {
    UNROLL for (int low = 0, high = POINTS; low < POINTS; low++, high++) {
      const float early = values[low] * gains[low / SAMPLE_PARTS], late = values[high];
      values[low] = fmaf(late, gains[high / SAMPLE_PARTS], early);
      values[high] = fmaf(-late, gains[high / SAMPLE_PARTS], early);
    }
  } else {
    UNROLL for (int low = 0, high = POINTS; low < POINTS; low++, high++) {
      const float early = values[low], late = values[high];
      values[low] = early + late, values[high] = early - late;
    }
  }
  if constexpr (SAMPLE_PARTS == 1) {
    real_fft<2 * POINTS>(values, out);
  } else {
    float2 pairs[POINTS];
    UNROLL for (int i = 0; i < POINTS; i++) pairs[i] = {values[2 * i], values[2 * i + 1]};
    fft<POINTS>(pairs, out, PlainRoots{});
  }
}
