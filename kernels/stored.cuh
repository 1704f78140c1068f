// Samples as they were stored, which is how they cross the link: any format, with channels interleaved.
#pragma once
#include "fetch.cuh"

LOAD_TIME_CONSTANT(value_bytes)
LOAD_TIME_CONSTANT(is_float)
LOAD_TIME_CONSTANT(is_unsigned)
LOAD_TIME_CONSTANT(is_big_endian)
// 2 for IQ.
LOAD_TIME_CONSTANT(parts)

// Values of a larger magnitude count as 0, like NaN and infinity.
constexpr double MAX_MAGNITUDE = 1e12;

// Radios centre unsigned 8-bit IQ between two codes.
INLINE bool is_centred_between_codes() { return is_unsigned() && value_bytes() == 1 && parts() == 2; }

INLINE unsigned reversed_bytes(unsigned word) { return __byte_perm(word, 0, 0x0123); }

struct Stored {
  Source source;
  // Outside these, samples are 0 whatever the buffer holds.
  Stretch valid;
  unsigned channels;

  INLINE bool is_valid(unsigned sample) const { return sample - valid.first < valid.count; }

  INLINE unsigned index(unsigned sample, unsigned channel) const { return (sample * channels + channel) * parts(); }

  // A value of up to 4 bytes, in the top of a word.
  INLINE unsigned bits(unsigned index) const {
    const unsigned byte = index * value_bytes(), unused = 32 - 8 * value_bytes();
    const bool straddles = value_bytes() == 3 && byte % 4 > 1;
    const unsigned low = __funnelshift_r(source.word(byte / 4), straddles ? source.word(byte / 4 + 1) : 0, byte * 8);
    return is_big_endian() ? reversed_bytes(low) >> unused << unused : low << unused;
  }

  // An integer of up to 4 bytes, signed and in the top of a word.
  INLINE int code(unsigned index) const {
    return (bits(index) ^ is_unsigned() << 31) + (is_centred_between_codes() ? 1 << 23 : 0);
  }

  // Any value, with full scale at 1.
  INLINE float value(unsigned index, unsigned& nonfinite) const {
    const auto checked = [&](auto number) -> float {
      const bool is_finite = fabs(number) <= decltype(number)(MAX_MAGNITUDE);
      nonfinite += !is_finite;
      return is_finite ? number : 0;
    };
    if (value_bytes() == 8) {
      const unsigned first = source.word(2 * index), second = source.word(2 * index + 1);
      const unsigned long long high = is_big_endian() ? reversed_bytes(first) : second;
      const long long wide = high << 32 | (is_big_endian() ? reversed_bytes(second) : first);
      return is_float() ? checked(__longlong_as_double(wide)) : wide * 0x1p-63f;
    }
    if (is_float()) return checked(__uint_as_float(bits(index)));
    return is_centred_between_codes() ? code(index) * 0x1p-24f / 127.5f : code(index) * 0x1p-31f;
  }

  // I and Q, or a real sample and 0.
  INLINE float2 sample(unsigned sample, unsigned channel, unsigned& nonfinite) const {
    const unsigned first = index(sample, channel);
    return {value(first, nonfinite), parts() == 2 ? value(first + 1, nonfinite) : 0};
  }
};
