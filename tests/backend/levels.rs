//! The envelope and energy of cells.

use itertools::{Itertools, iproduct};
use texscope::backend::{Reductions, Work};
use texscope::pipeline::{Done, Edges, Job, Pipeline};
use texscope::signal::{Columns, Levels};
use texscope::source::ENDLESS;

use crate::common::reference::assert_near;
use crate::common::signals;
use crate::{Rig, Signal, formats};

on_every_back_end!(
    every_format_has_exact_envelopes,
    cells_of_any_width_match_beside_spectra,
    values_that_are_not_finite_are_counted_once,
);

/// The levels of each cell and channel.
fn cells(pipeline: &Pipeline, job: Job, width: usize) -> Vec<Vec<Levels>> {
    let gather = |done: &Done<'_>| done.cells().map(|(cell, all)| (cell.column, all.to_vec())).collect_vec();
    let job = job.with_cells(Columns::every(0, width as u64));
    let mut cells: Vec<Vec<Levels>> = Vec::new();
    for (column, channels) in pipeline.start(job, gather).unwrap().flat_map(Result::unwrap) {
        match cells.get_mut(column as usize) {
            Some(cell) => cell.iter_mut().zip(&channels).for_each(|(total, more)| total.merge(more)),
            None => cells.push(channels),
        }
    }
    cells
}

fn copy(signal: &Signal) -> Job {
    Job::new(signal.recording.clone(), 0..ENDLESS, Edges::Silence, Work::Copy)
}

#[track_caller]
fn assert_cells_match(got: &[Vec<Levels>], signal: &Signal, width: usize) {
    for (channel, x) in signal.channels.iter().enumerate() {
        for (got, x) in got.iter().map(|cell| cell[channel]).zip_eq(x.chunks(width)) {
            let powers = || x.iter().map(|(i, q)| i * i + q * q);
            assert_near(got.energy, powers().sum(), 1e-5 * got.energy);
            assert_near(got.peak_power.into(), powers().fold(0.0, f64::max), 1e-6);
            for part in 0..=usize::from(signal.iq) {
                let (min, max) = x.iter().map(|&(i, q)| [i, q][part]).minmax().into_option().unwrap();
                assert_near(got.min[part].into(), min, 2e-7 * min.abs());
                assert_near(got.max[part].into(), max, 2e-7 * max.abs());
            }
        }
    }
}

fn every_format_has_exact_envelopes(rig: &Rig) {
    let mut values = signals::noise(1, 6000, 0.2);
    (values[100], values[3333]) = (1.0, -1.0);
    for (format, channels) in iproduct!(formats(), [1, 3]) {
        let signal = Signal::of(&format, channels, &values);
        assert_cells_match(&cells(&rig.pipeline(2, 777), copy(&signal), 300), &signal, 300);
    }
}

fn cells_of_any_width_match_beside_spectra(rig: &Rig) {
    for (format, width) in iproduct!(["u8", "cs16"], [1, 2, 31, 32, 1000, 70_001, 1 << 30]) {
        let signal = Signal::noise(format, 2, if width < 1000 { 3000 } else { 150_000 });
        let job = signal.spectra(256, 200, 16, Reductions::PEAK);
        assert_cells_match(&cells(&rig.pipeline(3, 100_000), job, width), &signal, width);
    }
}

fn values_that_are_not_finite_are_counted_once(rig: &Rig) {
    for format in ["f32", "cf32", "f64_be", "cf64"] {
        let mut values = vec![0.5; 4000];
        for (at, value) in [(0, f64::NAN), (1000, f64::INFINITY), (1004, -1.1e12), (3996, f64::NAN)] {
            values[at] = value;
        }
        let signal = Signal::of(format, 2, &values);
        let job = signal.spectra(256, 64, 1, Reductions::PEAK);
        let [spoiled, clean] = cells(&rig.pipeline(2, 100), job, 1 << 20)[0][..] else { panic!() };
        assert_eq!((spoiled.nonfinite, spoiled.min[0], spoiled.max[0], spoiled.energy), (4, 0.0, 0.5, 499.0));
        assert_eq!((clean.nonfinite, clean.min[0], clean.energy), (0, 0.5, 500.0));
    }
}
