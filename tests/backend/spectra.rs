//! Frames, and their reduction over columns.

use itertools::{Itertools, iproduct};
use texscope::backend::Reductions;
use texscope::dsp::totals::Totals;
use texscope::pipeline::{Edges, Job};
use texscope::signal::Columns;

use crate::common::reference::{self, assert_powers_match};
use crate::common::signals;
use crate::{Rig, Signal, columns, formats, hann};

on_every_back_end!(
    every_size_matches_the_plain_dft,
    weak_bins_beside_a_full_scale_tone_are_within_the_floor,
    every_format_and_byte_order_matches,
    channels_stay_apart,
    any_hop_matches_across_block_boundaries,
    each_set_of_reductions_matches,
    a_sum_over_many_runs_stays_exact,
    samples_outside_the_span_are_silence_or_real_neighbours,
    an_input_shorter_than_a_frame_matches,
    values_that_are_not_finite_count_as_zero,
    peaks_have_the_same_bits_however_the_work_is_split,
    a_frame_depends_on_its_own_samples_alone,
    jobs_that_share_the_streams_keep_their_own_tables,
);

/// Compares every reduction that `got` has, for frames centred on every `hop` samples.
#[track_caller]
fn assert_columns_match(got: &[Vec<Totals>], signal: &Signal, [fft, hop, frames]: [usize; 3], what: &str) {
    let (window, centres) = (reference::hann(fft), (0..=signal.channels[0].len()).step_by(hop).collect_vec());
    assert_eq!(got.len(), centres.len().div_ceil(frames), "{what}");
    for (column, (got, centres)) in got.iter().zip(centres.chunks(frames)).enumerate() {
        for (channel, (got, x)) in got.iter().zip_eq(&signal.channels).enumerate() {
            let powers = centres.iter().map(|&centre| reference::frame_power(x, signal.iq, &window, centre));
            let powers = powers.collect_vec();
            let reduced = |combine: fn(f64, f64) -> f64| {
                let bin = |bin: usize| powers.iter().map(|frame| frame[bin]).reduce(combine).unwrap();
                (0..powers[0].len()).map(bin).collect_vec()
            };
            let what = format!("{what}, FFT {fft}, hop {hop}, column {column}, channel {channel}");
            assert_eq!(got.frames, centres.len() as u64, "{what}");
            assert!(got.peak.len() + got.sum.len() + got.min.len() > 0, "{what}");
            let sum = got.sum.iter().map(|&sum| sum as f32).collect_vec();
            let planes = [
                (&got.peak, reduced(f64::max)),
                (&sum, reduced(|a, b| a + b)),
                (&got.min, reduced(f64::min)),
            ];
            for (got, want) in planes.iter().filter(|(got, _)| !got.is_empty()) {
                assert_powers_match(got, want, &what);
            }
        }
    }
}

#[track_caller]
fn check(rig: &Rig, signal: &Signal, shape @ [fft, hop, frames]: [usize; 3], block_size: usize, what: &str) {
    let got = columns(&rig.pipeline(3, block_size), signal.spectra(fft, hop, frames, Reductions::PEAK));
    assert_columns_match(&got, signal, shape, what);
}

fn every_size_matches_the_plain_dft(rig: &Rig) {
    /// The plain sums of a size have about this many terms, so a large one is checked at a sample of its bins.
    const TERMS: usize = 1 << 22;
    let mut rng = fastrand::Rng::with_seed(1);
    for (bits, format) in iproduct!(4..=20, ["s16", "cs16"]) {
        let (fft, hop) = (1 << bits, (1 << (bits - 1)) + 1);
        let signal = Signal::noise(format, 1, fft + 1);
        let got = columns(&rig.pipeline(2, 1 << 22), signal.spectra(fft, hop, 1, Reductions::PEAK));
        let got = &got[1][0].peak;
        assert_eq!(got.len(), if signal.iq { fft } else { fft / 2 + 1 });
        let mut bins = rng.choose_multiple(0..got.len(), (TERMS / fft).min(fft));
        bins.extend([0, 1, got.len() / 2, got.len() - 1]);
        let (window, x) = (reference::hann(fft), &signal.channels[0]);
        let want = reference::bins_power(x, signal.iq, &window, hop, &bins);
        assert_powers_match(
            &bins.iter().map(|&bin| got[bin]).collect_vec(),
            &want,
            &format!("{format} {fft}"),
        );

        // Parseval's theorem speaks for the bins that were left out.
        let energy: f64 = x[1..].iter().zip(&window).map(|((i, q), w)| (i * i + q * q) * w * w).sum();
        let mirrored = |bin: usize| !signal.iq && !bin.is_multiple_of(fft / 2);
        let halves =
            got.iter().enumerate().map(|(bin, &p)| f64::from(p) / if mirrored(bin) { 2.0 } else { 1.0 });
        reference::assert_near(halves.sum::<f64>() * fft as f64 / 4.0 / energy, 1.0, 1e-5);
    }
}

fn weak_bins_beside_a_full_scale_tone_are_within_the_floor(rig: &Rig) {
    let values = signals::mix(&signals::sine(5432.1, 0.999, 4096), &signals::noise(2, 4096, 1e-6));
    for (format, fft) in [("f32", 2048), ("cf32", 1024), ("s32", 256)] {
        check(rig, &Signal::of(format, 1, &values), [fft, fft, 1], 1 << 16, format);
    }
}

fn every_format_and_byte_order_matches(rig: &Rig) {
    for (format, channels) in iproduct!(formats(), [1, 2]) {
        check(rig, &Signal::noise(&format, channels, 500), [128, 67, 2], 211, &format);
    }
}

fn channels_stay_apart(rig: &Rig) {
    for (format, channels) in iproduct!(["u8", "s16", "s24", "f32", "cs8", "cf32"], [2, 3, 4, 6, 32, 67]) {
        check(rig, &Signal::noise(format, channels, 300), [32, 16, 3], 170, format);
    }
    check(rig, &Signal::noise("s16", 3, 12_000), [16, 16, 100], 1 << 16, "a long block");
}

fn any_hop_matches_across_block_boundaries(rig: &Rig) {
    for (format, [fft, hop, samples], block_size) in iproduct!(
        ["s16", "cu8"],
        [[16, 1, 300], [64, 3, 400], [256, 37, 900], [256, 256, 1024], [1024, 511, 2100]],
        [64, 333]
    ) {
        check(rig, &Signal::noise(format, 1, samples), [fft, hop, 5], block_size, format);
    }
}

fn each_set_of_reductions_matches(rig: &Rig) {
    for (set, (format, fft)) in iproduct!(1..8, [("s16", 32), ("s16", 512), ("cf32", 128)]) {
        let reductions = Reductions { peak: set & 1 > 0, sum: set & 2 > 0, min: set & 4 > 0 };
        let (signal, hop) = (Signal::noise(format, 2, 3 * fft), fft / 4);
        let got = columns(&rig.pipeline(2, 2 * fft), signal.spectra(fft, hop, 5, reductions));
        let Totals { peak, sum, min, .. } = &got[0][0];
        assert_eq!(
            Reductions { peak: !peak.is_empty(), sum: !sum.is_empty(), min: !min.is_empty() },
            reductions
        );
        assert_columns_match(&got, &signal, [fft, hop, 5], &format!("{format} {reductions:?}"));
    }
}

fn a_sum_over_many_runs_stays_exact(rig: &Rig) {
    let signal = Signal::of("f32", 1, &signals::sine(9000.0, 0.7, 40_000));
    let got = columns(&rig.pipeline(2, 1 << 20), signal.spectra(16, 2, 30_000, Reductions::PEAK_AND_SUM));
    assert_columns_match(&got, &signal, [16, 2, 30_000], "a steady tone");
}

fn samples_outside_the_span_are_silence_or_real_neighbours(rig: &Rig) {
    for format in ["u8", "cu8", "s24", "f32"] {
        let (signal, pipeline) = (Signal::noise(format, 2, 3000), rig.pipeline(1, 300));
        let job = |edges, origin| {
            Job::spectra(signal.recording.clone(), 1001..2000, edges, hann(256, 50), Reductions::PEAK)
                .with_columns(Columns::every(origin, 50))
        };
        let got = columns(&pipeline, job(Edges::Neighbours, 0));
        for (got, centre) in got.iter().zip_eq((1050..2000).step_by(50)) {
            let want = reference::frame_power(&signal.channels[1], signal.iq, &reference::hann(256), centre);
            assert_powers_match(&got[1].peak, &want, format);
        }
        // The slots now hold loud samples where the next job must see zeros.
        let got = columns(&pipeline, job(Edges::Silence, 1001));
        let channels = signal.channels.iter().map(|x| x[1001..2000].to_vec()).collect();
        assert_columns_match(&got, &Signal { channels, ..signal }, [256, 50, 1], format);
    }
}

fn an_input_shorter_than_a_frame_matches(rig: &Rig) {
    for (format, samples) in iproduct!(["u8", "cs16"], [1, 2, 63, 64]) {
        check(rig, &Signal::noise(format, 1, samples), [256, 64, 1], 64, format);
    }
}

fn values_that_are_not_finite_count_as_zero(rig: &Rig) {
    for format in ["f32", "cf32", "f64", "cf64_be"] {
        let (mut spoiled, mut zeroed) = (signals::noise(3, 2000, 0.2), signals::noise(3, 2000, 0.2));
        for (at, value) in [(0, f64::NAN), (701, f64::INFINITY), (702, f64::NEG_INFINITY), (1999, -2e12)] {
            (spoiled[at], zeroed[at]) = (value, 0.0);
        }
        let signal =
            Signal { recording: Signal::of(format, 1, &spoiled).recording, ..Signal::of(format, 1, &zeroed) };
        check(rig, &signal, [128, 64, 1], 500, format);
    }
    check(rig, &Signal::of("f32", 1, &signals::noise(4, 600, 1e11)), [256, 128, 1], 500, "huge values");
}

fn peaks_have_the_same_bits_however_the_work_is_split(rig: &Rig) {
    let shapes = [("s16", 1, 16), ("s24", 2, 256), ("cf32", 1, 1024), ("s16", 1, 2048), ("cu8", 3, 65536)];
    for (format, channels, fft) in shapes {
        let signal = Signal::noise(format, channels, 3 * fft + 5000);
        let peaks = |streams, block_size, reductions| {
            let got =
                columns(&rig.pipeline(streams, block_size), signal.spectra(fft, fft / 4 + 1, 7, reductions));
            got.into_iter().flatten().map(|totals| totals.peak).collect_vec()
        };
        let want = peaks(1, 1 << 22, Reductions::PEAK);
        for (streams, block_size) in [(2, fft / 3), (5, 1001), (3, 2 * fft)] {
            assert!(peaks(streams, block_size, Reductions::PEAK) == want, "{format} {fft} {block_size}");
        }
        assert!(peaks(2, 4096, Reductions::ALL) == want, "{format} {fft} with all reductions");
    }
}

fn a_frame_depends_on_its_own_samples_alone(rig: &Rig) {
    for fft in [16, 64, 512, 4096] {
        let quiet = signals::noise(5, fft, 1e-6);
        let frame = |neighbours: f64| {
            let around = signals::noise(6, fft, neighbours);
            let signal = Signal::of("f32", 1, &[&around[..fft / 2], &quiet, &around].concat());
            columns(&rig.pipeline(1, 1 << 16), signal.spectra(fft, fft, 1, Reductions::PEAK)).remove(1)
        };
        assert_eq!(frame(0.0), frame(1e6), "FFT {fft}");
    }
}

fn jobs_that_share_the_streams_keep_their_own_tables(rig: &Rig) {
    let pipeline = rig.pipeline(2, 100);
    std::thread::scope(|scope| {
        for (format, fft) in iproduct!(["s16", "cs16", "f32"], [32, 128, 256]) {
            let pipeline = &pipeline;
            scope.spawn(move || {
                let signal = Signal::noise(format, 1, 2000);
                let got = columns(pipeline, signal.spectra(fft, fft, 2, Reductions::PEAK));
                assert_columns_match(&got, &signal, [fft, fft, 2], format);
            });
        }
    });
}
