//! The processor's vectors: which set is used, the shuffles that `pulp` lacks, and memory that suits them.
//!
//! Code that takes a set must be `#[inline(always)]` all the way down, or it is compiled for the oldest processors.

use std::ops::{Deref, DerefMut};

use bytemuck::{cast, cast_slice, cast_slice_mut};
use pulp::Simd;
#[cfg(target_arch = "x86_64")]
use pulp::x86::{V3, V4};

/// A loop of up to 16 rounds, written out. Only then does an array that it indexes stay in registers.
macro_rules! unrolled {
    ($index:ident in $count:expr => $body:expr) => {
        unrolled!($index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident, $count:expr, $body:expr, $($round:literal)*) => {{$(
        if const { $count > $round } {
            let $index: usize = const { $round % $count };
            $body;
        }
    )*}};
}
pub(super) use unrolled;

/// A set of instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Avx512(V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(V3),
    /// Four lanes, left to the compiler: SSE2 or NEON.
    Portable,
}

/// Work for vectors of `L` lanes.
pub trait Kernel {
    fn run<S: Lanes, const L: usize>(self, simd: S);
}

impl Instructions {
    /// The widest first.
    pub fn available() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        let wide = [V4::try_new().map(Self::Avx512), V3::try_new().map(Self::Avx2)];
        #[cfg(not(target_arch = "x86_64"))]
        let wide = [None];
        wide.into_iter().flatten().chain([Self::Portable]).collect()
    }

    pub fn lanes(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 16,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => 8,
            Self::Portable => 4,
        }
    }

    pub fn run(self, kernel: impl Kernel) {
        struct Sized<K, S, const L: usize>(K, S);
        impl<K: Kernel, S: Lanes, const L: usize> pulp::WithSimd for Sized<K, S, L> {
            type Output = ();

            #[inline(always)]
            fn with_simd<Same: Simd>(self, _: Same) {
                // Without a value like this on it, the stack isn't aligned, and each spilled vector straddles two lines.
                std::hint::black_box(&std::mem::MaybeUninit::<Line>::uninit().as_mut_ptr());
                self.0.run::<S, L>(self.1);
            }
        }
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => Simd::vectorize(simd, Sized::<_, _, 16>(kernel, simd)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => Simd::vectorize(simd, Sized::<_, _, 8>(kernel, simd)),
            Self::Portable => kernel.run::<_, 4>(pulp::Scalar128b),
        }
    }
}

pub trait Lanes: Simd {
    const FUSES: bool = true;

    /// In each four lanes: the even ones of `a` and then of `b`, and the odd ones likewise.
    fn unzip(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2];

    /// The even fours of lanes of `a` and then of `b`, and the odd ones likewise.
    fn unzip_fours(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2];

    /// Lane 0 of `next`, and then the lanes of `a` from the last down to lane 1.
    fn mirror(self, a: Self::f32s, next: Self::f32s) -> Self::f32s;

    /// c + a·b, fused where that is quick.
    #[inline(always)]
    fn plus_product(self, a: Self::f32s, b: Self::f32s, c: Self::f32s) -> Self::f32s {
        if Self::FUSES { self.mul_add_f32s(a, b, c) } else { self.add_f32s(c, self.mul_f32s(a, b)) }
    }

    /// c - a·b, likewise.
    #[inline(always)]
    fn minus_product(self, a: Self::f32s, b: Self::f32s, c: Self::f32s) -> Self::f32s {
        if Self::FUSES { self.negate_mul_add_f32s(a, b, c) } else { self.sub_f32s(c, self.mul_f32s(a, b)) }
    }

    /// Lane j of row i becomes lane i of row j.
    #[inline(always)]
    fn transpose<const L: usize>(self, mut rows: [Self::f32s; L]) -> [Self::f32s; L] {
        unrolled!(round in L.ilog2() as usize => rows = self.unzip_all(rows, round >= 2));
        rows
    }

    #[inline(always)]
    fn unzip_all<const L: usize>(self, old: [Self::f32s; L], by_fours: bool) -> [Self::f32s; L] {
        let mut rows = old;
        unrolled!(pair in L / 2 => {
            let (a, b) = (old[2 * pair], old[2 * pair + 1]);
            [rows[pair], rows[pair + L / 2]] = if by_fours { self.unzip_fours(a, b) } else { self.unzip(a, b) };
        });
        rows
    }

    /// Lane i is the sum of row i. Every row is summed in the same order.
    #[inline(always)]
    fn sums<const L: usize>(self, mut rows: [Self::f32s; L]) -> Self::f32s {
        unrolled!(round in L.ilog2() as usize => {
            rows = self.unzip_all(rows, round >= 2);
            unrolled!(row in L / 2 => rows[row] = self.add_f32s(rows[row], rows[row + L / 2]));
        });
        rows[0]
    }

    /// The first values of a slice, wherever it starts.
    #[inline(always)]
    fn load(self, values: &[f32]) -> Self::f32s {
        bytemuck::pod_read_unaligned(cast_slice(&values[..Self::F32_LANES]))
    }
}

/// The controls of a shuffle that takes two of four from each of two vectors.
#[cfg(target_arch = "x86_64")]
const EVEN: i32 = 0b10_00_10_00;
#[cfg(target_arch = "x86_64")]
const ODD: i32 = 0b11_01_11_01;

#[cfg(target_arch = "x86_64")]
impl Lanes for V4 {
    #[inline(always)]
    fn unzip(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        [
            cast(self.avx512f._mm512_shuffle_ps::<EVEN>(cast(a), cast(b))),
            cast(self.avx512f._mm512_shuffle_ps::<ODD>(cast(a), cast(b))),
        ]
    }

    #[inline(always)]
    fn unzip_fours(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        [
            cast(self.avx512f._mm512_shuffle_f32x4::<EVEN>(cast(a), cast(b))),
            cast(self.avx512f._mm512_shuffle_f32x4::<ODD>(cast(a), cast(b))),
        ]
    }

    #[inline(always)]
    fn mirror(self, a: Self::f32s, next: Self::f32s) -> Self::f32s {
        const PLACES: [u32; 16] = [16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1];
        cast(self.avx512f._mm512_permutex2var_ps(cast(a), cast(PLACES), cast(next)))
    }
}

#[cfg(target_arch = "x86_64")]
impl Lanes for V3 {
    #[inline(always)]
    fn unzip(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        [
            cast(self.avx._mm256_shuffle_ps::<EVEN>(cast(a), cast(b))),
            cast(self.avx._mm256_shuffle_ps::<ODD>(cast(a), cast(b))),
        ]
    }

    #[inline(always)]
    fn unzip_fours(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        [
            cast(self.avx._mm256_permute2f128_ps::<0x20>(cast(a), cast(b))),
            cast(self.avx._mm256_permute2f128_ps::<0x31>(cast(a), cast(b))),
        ]
    }

    #[inline(always)]
    fn mirror(self, a: Self::f32s, next: Self::f32s) -> Self::f32s {
        let joined = self.avx._mm256_blend_ps::<1>(cast(a), cast(next));
        cast(self.avx2._mm256_permutevar8x32_ps(joined, cast([0u32, 7, 6, 5, 4, 3, 2, 1])))
    }
}

impl Lanes for pulp::Scalar128b {
    const FUSES: bool = false;

    #[inline(always)]
    fn unzip(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        let [a, b]: [[f32; 4]; 2] = cast([a, b]);
        cast([[a[0], a[2], b[0], b[2]], [a[1], a[3], b[1], b[3]]])
    }

    #[inline(always)]
    fn unzip_fours(self, a: Self::f32s, b: Self::f32s) -> [Self::f32s; 2] {
        [a, b]
    }

    #[inline(always)]
    fn mirror(self, a: Self::f32s, next: Self::f32s) -> Self::f32s {
        let [a, next]: [[f32; 4]; 2] = cast([a, next]);
        cast([next[0], a[3], a[2], a[1]])
    }
}

#[repr(C, align(64))]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Line([u8; 64]);

/// Values that start on a cache line, with zeros after them to the end of the last.
#[derive(Default)]
pub struct Floats(Vec<Line>);

impl Floats {
    pub fn zeros(len: usize) -> Self {
        Self(bytemuck::zeroed_vec((len * size_of::<f32>()).div_ceil(size_of::<Line>())))
    }

    pub fn from_fn(len: usize, value: impl Fn(usize) -> f32) -> Self {
        let mut floats = Self::zeros(len);
        floats[..len].iter_mut().enumerate().for_each(|(index, place)| *place = value(index));
        floats
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::f32s] {
        cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::f32s] {
        cast_slice_mut(&mut self.0)
    }
}

impl Deref for Floats {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        cast_slice(&self.0)
    }
}

impl DerefMut for Floats {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        cast_slice_mut(&mut self.0)
    }
}
