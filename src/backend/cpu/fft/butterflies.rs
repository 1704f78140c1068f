//! Complex numbers, one in each lane, and their transforms of 4, 8 and 16 points in registers.

use std::f32::consts::FRAC_1_SQRT_2;
use std::ops::{Add, Mul, Sub};

use pulp::Simd;

use crate::backend::cpu::lanes::Lanes;

/// cos(π/8) and sin(π/8).
const COS: f32 = 0.923_879_5;
const SIN: f32 = 0.382_683_43;

/// The real parts and the imaginary ones, as they lie in memory.
pub type Stored<S> = [<S as Simd>::f32s; 2];

#[derive(Clone, Copy)]
pub struct Complex<S: Lanes> {
    simd: S,
    pub re: S::f32s,
    pub im: S::f32s,
}

impl<S: Lanes> Complex<S> {
    #[inline(always)]
    pub fn new(simd: S, [re, im]: Stored<S>) -> Self {
        Self { simd, re, im }
    }

    #[inline(always)]
    pub fn splat(simd: S, [re, im]: [f32; 2]) -> Self {
        Self::new(simd, [simd.splat_f32s(re), simd.splat_f32s(im)])
    }

    #[inline(always)]
    pub fn stored(self) -> Stored<S> {
        [self.re, self.im]
    }

    #[inline(always)]
    pub fn power(self) -> S::f32s {
        self.simd.plus_product(self.re, self.re, self.simd.mul_f32s(self.im, self.im))
    }

    /// A real signal was transformed with its even samples as real parts and its odd ones as imaginary parts. From
    /// bin k of that, its `mirror` image and e^(-2πik/N), this gives 4 times the power of the signal's two bins.
    #[inline(always)]
    pub fn unfolded_powers(self, mirror: Self, turn: Self) -> [S::f32s; 2] {
        let simd = self.simd;
        let even = Self::new(simd, [simd.add_f32s(self.re, mirror.re), simd.sub_f32s(self.im, mirror.im)]);
        let odd =
            Self::new(simd, [simd.add_f32s(self.im, mirror.im), simd.sub_f32s(mirror.re, self.re)]) * turn;
        [(even + odd).power(), (even - odd).power()]
    }

    /// `self` plus and minus `other`.
    #[inline(always)]
    fn join(self, other: Self) -> [Self; 2] {
        [self + other, self - other]
    }

    /// `self` plus and minus -i·`other`.
    #[inline(always)]
    fn join_quarter(self, other: Self) -> [Self; 2] {
        let simd = self.simd;
        [
            Self::new(simd, [simd.add_f32s(self.re, other.im), simd.sub_f32s(self.im, other.re)]),
            Self::new(simd, [simd.sub_f32s(self.re, other.im), simd.add_f32s(self.im, other.re)]),
        ]
    }

    /// `self` plus and minus (cos - i·sin)·`other`. With the cosine taken out, that is six fused operations.
    #[inline(always)]
    fn join_turned(self, other: Self, cos: f32, sin: f32) -> [Self; 2] {
        let (simd, Self { re, im, .. }) = (self.simd, other);
        let (tan, cos) = (simd.splat_f32s(sin / cos), simd.splat_f32s(cos));
        let (re, im) = (simd.plus_product(tan, im, re), simd.minus_product(tan, re, im));
        [
            Self::new(simd, [simd.plus_product(cos, re, self.re), simd.plus_product(cos, im, self.im)]),
            Self::new(simd, [simd.minus_product(cos, re, self.re), simd.minus_product(cos, im, self.im)]),
        ]
    }
}

impl<S: Lanes> Add for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.simd, [self.simd.add_f32s(self.re, other.re), self.simd.add_f32s(self.im, other.im)])
    }
}

impl<S: Lanes> Sub for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.simd, [self.simd.sub_f32s(self.re, other.re), self.simd.sub_f32s(self.im, other.im)])
    }
}

impl<S: Lanes> Mul for Complex<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let simd = self.simd;
        let re = simd.minus_product(self.im, other.im, simd.mul_f32s(self.re, other.re));
        Self::new(simd, [re, simd.plus_product(self.re, other.im, simd.mul_f32s(self.im, other.re))])
    }
}

/// The transform of 4, 8 or 16 points.
#[inline(always)]
pub fn dft<S: Lanes, const N: usize>(mut points: [Complex<S>; N]) -> [Complex<S>; N] {
    let all = &mut points[..];
    if const { N == 4 } {
        all.as_chunks_mut().0[0] = dft4(all.as_chunks().0[0]);
    } else if const { N == 8 } {
        all.as_chunks_mut().0[0] = dft8(all.as_chunks().0[0]);
    } else {
        all.as_chunks_mut().0[0] = dft16(all.as_chunks().0[0]);
    }
    points
}

#[inline(always)]
fn dft4<S: Lanes>(x: [Complex<S>; 4]) -> [Complex<S>; 4] {
    let (even, odd) = (x[0].join(x[2]), x[1].join(x[3]));
    let ([y0, y2], [y1, y3]) = (even[0].join(odd[0]), even[1].join_quarter(odd[1]));
    [y0, y1, y2, y3]
}

#[inline(always)]
fn dft8<S: Lanes>(x: [Complex<S>; 8]) -> [Complex<S>; 8] {
    let (even, odd) = (dft4([x[0], x[2], x[4], x[6]]), dft4([x[1], x[3], x[5], x[7]]));
    let [y0, y4] = even[0].join(odd[0]);
    let [y1, y5] = even[1].join_turned(odd[1], FRAC_1_SQRT_2, FRAC_1_SQRT_2);
    let [y2, y6] = even[2].join_quarter(odd[2]);
    let [y3, y7] = even[3].join_turned(odd[3], -FRAC_1_SQRT_2, FRAC_1_SQRT_2);
    [y0, y1, y2, y3, y4, y5, y6, y7]
}

#[inline(always)]
fn dft16<S: Lanes>(x: [Complex<S>; 16]) -> [Complex<S>; 16] {
    let even = dft8([x[0], x[2], x[4], x[6], x[8], x[10], x[12], x[14]]);
    let odd = dft8([x[1], x[3], x[5], x[7], x[9], x[11], x[13], x[15]]);
    let [y0, y8] = even[0].join(odd[0]);
    let [y1, y9] = even[1].join_turned(odd[1], COS, SIN);
    let [y2, y10] = even[2].join_turned(odd[2], FRAC_1_SQRT_2, FRAC_1_SQRT_2);
    let [y3, y11] = even[3].join_turned(odd[3], SIN, COS);
    let [y4, y12] = even[4].join_quarter(odd[4]);
    let [y5, y13] = even[5].join_turned(odd[5], -SIN, COS);
    let [y6, y14] = even[6].join_turned(odd[6], -FRAC_1_SQRT_2, FRAC_1_SQRT_2);
    let [y7, y15] = even[7].join_turned(odd[7], -COS, SIN);
    [y0, y1, y2, y3, y4, y5, y6, y7, y8, y9, y10, y11, y12, y13, y14, y15]
}
