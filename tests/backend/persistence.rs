//! How often each level occurs at each frequency.

use std::sync::Arc;

use itertools::{Itertools, iproduct};
use texscope::backend::Work;
use texscope::dsp::transform::Histogram;
use texscope::pipeline::{Done, Edges, Job};
use texscope::source::ENDLESS;

use crate::common::reference;
use crate::{Rig, Signal, hann};

on_every_back_end!(every_whole_frame_is_counted_in_the_row_of_its_level);

fn every_whole_frame_is_counted_in_the_row_of_its_level(rig: &Rig) {
    /// A level this close to the edge of a row may count on either side.
    const DOUBT_DB: f64 = 0.002;
    for (format, (fft, bins_per_column)) in iproduct!(["s16", "cf32"], [(16, 1), (256, 1), (512, 7)]) {
        let (signal, hop) = (Signal::noise(format, 2, 6 * fft + 50), fft / 2 - 1);
        let bins = signal.recording.info().layout.bins(fft);
        let shown = 2..bins - 3;
        let column =
            |bin| if shown.contains(&bin) { ((bin - 2) / bins_per_column) as u16 } else { Histogram::HIDDEN };
        // Noise reaches past both ends of these levels.
        let high_db = -8.0 - 10.0 * (fft as f32).log10();
        let (low_db, rows, columns) = (high_db - 20.0, 40, shown.len().div_ceil(bins_per_column));
        let histogram =
            Histogram { low_db, high_db, rows, columns, column_of_bin: (0..bins).map(column).collect() };
        let work = Work::Persistence { transform: hann(fft, hop), histogram: Arc::new(histogram) };
        let job = Job::new(signal.recording.clone(), 0..ENDLESS, Edges::Silence, work);
        let mut got = vec![0; 2 * rows * columns];
        for counts in
            rig.pipeline(2, 2 * fft).start(job, |done: &Done<'_>| done.values::<u32>().to_vec()).unwrap()
        {
            got.iter_mut().zip_eq(counts.unwrap()).for_each(|(total, count)| *total += count);
        }

        let (mut want, mut doubtful) = (vec![0; got.len()], 0);
        for (channel, x) in signal.channels.iter().enumerate() {
            for centre in (0..=x.len() - fft / 2).step_by(hop).filter(|&centre| centre >= fft / 2) {
                let powers = reference::frame_power(x, signal.iq, &reference::hann(fft), centre);
                for bin in shown.clone() {
                    let row = (10.0 * powers[bin].log10() - f64::from(low_db)) * 2.0;
                    doubtful += u32::from((row - row.round()).abs() < 2.0 * DOUBT_DB);
                    if row >= 0.0 {
                        want[(channel * rows + (row as usize).min(rows - 1)) * columns
                            + usize::from(column(bin))] += 1;
                    }
                }
            }
        }
        let moved: u32 = got.iter().zip(want).map(|(got, want): (&u32, u32)| got.abs_diff(want)).sum();
        assert!(moved <= 2 * doubtful, "{format}, FFT {fft}: {moved} counts differ");
        assert!(got[(rows - 1) * columns..][..columns].iter().any(|&count| count > 0));
    }
}
