//! A-law and µ-law. A code is a sign, a segment of 3 bits and a step of 4, with some bits inverted for the line.

/// A code's magnitude is 4·((2·step + offset)·scale - bias), with its segment's offset and scale.
pub(super) struct Law {
    inverted: u8,
    offsets: [u8; 8],
    scales: [u8; 8],
    bias: u8,
}

pub(super) const A_LAW: Law = Law {
    inverted: 0x55,
    offsets: [1, 33, 33, 33, 33, 33, 33, 33],
    scales: [2, 2, 4, 8, 16, 32, 64, 128],
    bias: 0,
};
pub(super) const MU_LAW: Law =
    Law { inverted: 0x7F, offsets: [33; 8], scales: [1, 2, 4, 8, 16, 32, 64, 128], bias: 33 };

impl Law {
    /// Turns the codes in the second half of `bytes` into 16-bit values that fill all of it.
    pub fn expand(&self, bytes: &mut [u8]) {
        let count = bytes.len() / 2;
        for index in self.expand_vectors(bytes)..count {
            let value = self.value(bytes[count + index]);
            bytes[2 * index..][..2].copy_from_slice(&value.to_le_bytes());
        }
    }

    fn value(&self, stored: u8) -> i16 {
        let code = stored ^ self.inverted;
        let segment = usize::from(code >> 4 & 7);
        let odd = i16::from(2 * (code & 15) + self.offsets[segment]);
        let magnitude = 4 * (odd * i16::from(self.scales[segment]) - i16::from(self.bias));
        if code & 0x80 == 0 { -magnitude } else { magnitude }
    }

    /// Expands all but the last few codes, and returns how many. The compiler doesn't turn tables into shuffles.
    #[cfg(target_arch = "x86_64")]
    fn expand_vectors(&self, bytes: &mut [u8]) -> usize {
        use bytemuck::{bytes_of, cast, pod_read_unaligned};

        const LANES: usize = 32;
        let (Some(simd), count) = (pulp::x86::V3::try_new(), bytes.len() / 2) else { return 0 };
        let (avx, all) = (simd.avx2, |byte: u8| cast([byte; LANES]));
        let [offsets, scales] = [self.offsets, self.scales].map(|table| cast([table; 4]));
        let (inverted, bias) = (all(self.inverted), all(self.bias.wrapping_neg()));
        simd.vectorize(
            #[inline(always)]
            || {
                for first in (0..count / LANES).map(|vector| vector * LANES) {
                    // Unpacking works within each half of a vector, so the middle quarters change places.
                    let stored = pod_read_unaligned(&bytes[count + first..][..LANES]);
                    let codes = avx._mm256_xor_si256(avx._mm256_permute4x64_epi64::<0xD8>(stored), inverted);
                    let segments = avx._mm256_and_si256(avx._mm256_srli_epi16::<4>(codes), all(7));
                    let twice_steps = avx._mm256_and_si256(avx._mm256_add_epi8(codes, codes), all(30));
                    let odd = avx._mm256_add_epi8(twice_steps, avx._mm256_shuffle_epi8(offsets, segments));
                    let signs = avx._mm256_or_si256(avx._mm256_xor_si256(codes, all(0x80)), all(1));
                    let (odd, bias) = (avx._mm256_sign_epi8(odd, signs), avx._mm256_sign_epi8(bias, signs));
                    let scale = avx._mm256_shuffle_epi8(scales, segments);
                    let halves = [
                        [avx._mm256_unpacklo_epi8(scale, all(1)), avx._mm256_unpacklo_epi8(odd, bias)],
                        [avx._mm256_unpackhi_epi8(scale, all(1)), avx._mm256_unpackhi_epi8(odd, bias)],
                    ];
                    for (half, [factors, terms]) in halves.into_iter().enumerate() {
                        let values = avx._mm256_slli_epi16::<2>(avx._mm256_maddubs_epi16(factors, terms));
                        bytes[2 * first + half * LANES..][..LANES].copy_from_slice(bytes_of(&values));
                    }
                }
            },
        );
        count - count % LANES
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn expand_vectors(&self, _: &mut [u8]) -> usize {
        0
    }
}
