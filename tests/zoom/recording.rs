//! The zoomed band as a recording: its samples, its time, and inputs that are huge or still arriving.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use texscope::engine::pass::Stretch;
use texscope::engine::zoom;
use texscope::pipeline::{Edges, Pipeline, Workload};
use texscope::signal::settings::{Backend, PipelineSettings};
use texscope::source::spool::{self, Keep};
use texscope::source::{ENDLESS, Growth, InMemory, Reader, Recording};

use crate::common::reference::assert_near;
use crate::common::signals::{self, RATE};

fn zoomed(recording: Arc<dyn Recording>, span: Range<u64>, band: &str, edges: Edges) -> Stretch {
    let settings = PipelineSettings { backend: Backend::Cpu, ..Default::default() };
    let pipeline = Pipeline::new(&settings, Workload::Open).unwrap();
    zoom::apply(&pipeline, Stretch { recording, span }, band.parse().unwrap(), edges).unwrap()
}

fn read_all(Stretch { recording, span }: Stretch) -> Vec<[f32; 2]> {
    let (mut reader, mut samples) = (Reader::new(recording, span), Vec::new());
    while let Some(bytes) = reader.read(777, Duration::from_millis(50)).unwrap() {
        samples.extend(bytemuck::pod_collect_to_vec::<u8, [f32; 2]>(bytes));
    }
    samples
}

/// Checks that samples from `first` on are a tone of so many `cycles` a sample, whose phase is 0 at sample 0.
#[track_caller]
fn assert_tone(samples: &[[f32; 2]], first: u64, cycles: f64, amplitude: f64) {
    assert!(!samples.is_empty());
    for (&[i, q], index) in samples.iter().zip(first..) {
        let (sin, cos) = (TAU * cycles * index as f64).sin_cos();
        assert_near(i.into(), amplitude * cos, 1e-4 * amplitude);
        assert_near(q.into(), amplitude * sin, 1e-4 * amplitude);
    }
}

#[test]
fn a_real_tone_keeps_its_level_phase_and_time_and_a_louder_one_outside_is_gone() {
    let values = signals::mix(&signals::sine(5040.0, 0.1, 96_000), &signals::sine(5130.0, 0.8, 96_000));
    let band = zoomed(signals::recording("f32", 1, &values).0, 24_000..48_000, "5000:200", Edges::Neighbours);
    let info = band.recording.info();
    assert_eq!(
        (info.rate_hz, info.center_hz, info.layout.format.to_string()),
        (250.0, Some(5000.0), "cf32".into())
    );
    assert_eq!((band.span.clone(), band.recording.extent().samples), (125..250, 0..500));
    assert_tone(&read_all(band), 125, 40.0 / 250.0, 0.1);
}

#[test]
fn a_span_with_silent_edges_equals_a_recording_of_that_span_alone() {
    let values = signals::noise(1, 2 * 30_000, 0.2);
    let whole = zoomed(signals::recording("s16", 2, &values).0, 1234..20_001, "7k:3k", Edges::Silence);
    let cut = signals::recording("s16", 2, &values[2 * 1234..2 * 20_001]).0;
    assert_eq!(read_all(whole), read_all(zoomed(cut, 0..ENDLESS, "7k:3k", Edges::Silence)));
}

fn endless_tone(hz: f64) -> Arc<dyn Recording> {
    let values = signals::sine(hz, 0.5, RATE as usize);
    let info = signals::recording("f32", 1, &[0.0]).0.info().clone();
    Arc::new(InMemory::of_values(info, &values).repeated(1 << 50))
}

#[test]
fn the_far_end_of_a_huge_recording_is_read_without_what_lies_before() {
    let start = 48_000 << 20;
    let band = zoomed(endless_tone(6100.0), start..start + 4800, "6000:1600", Edges::Neighbours);
    assert_eq!(band.span.start, 2000 << 20);
    assert_tone(&read_all(band), 0, 100.0 / 2000.0, 0.5);
}

#[test]
fn a_very_narrow_span_goes_through_several_filters() {
    let recording = endless_tone(6001.0);
    assert!(zoom::filters(recording.info(), "6000:3".parse().unwrap()).unwrap().len() > 1);
    let band = zoomed(recording, 20 * 48_000..25 * 48_000, "6000:3", Edges::Neighbours);
    assert_eq!((band.recording.info().rate_hz, band.span.clone()), (4.0, 80..100));
    assert_tone(&read_all(band), 80, 0.25, 0.5);
}

#[test]
fn an_input_that_arrives_in_pieces_and_forgets_gives_the_same_bits() {
    let values = signals::noise(2, 300_000, 0.2);
    let (whole, bytes) = (signals::recording("s16", 1, &values).0, signals::store("s16", &values).0);
    for band in ["12k:24k", "9k:500", "9k:5"] {
        let (mut writer, arriving) = spool::new(whole.info().clone(), Keep::Needed);
        let got = zoomed(arriving, 0..ENDLESS, band, Edges::Silence);
        let bytes = &bytes;
        let got = std::thread::scope(|scope| {
            scope.spawn(move || {
                bytes.chunks(7001).for_each(|piece| writer.write(piece).unwrap());
                writer.finish(Ok(()));
            });
            read_all(got)
        });
        assert!(got == read_all(zoomed(whole.clone(), 0..ENDLESS, band, Edges::Silence)), "{band}");
    }
}

#[test]
fn gaps_and_failures_carry_over() {
    let values = signals::sine(1000.0, 0.5, 10_000);
    let (info, bytes) =
        (signals::recording("s16", 1, &values).0.info().clone(), signals::store("s16", &values).0);
    let (mut writer, input) = spool::new(info, Keep::Everything);
    writer.write(&bytes).unwrap();
    writer.gap(500).unwrap();
    writer.write(&bytes).unwrap();
    writer.finish(Err(anyhow::anyhow!("unplugged")));

    let band = zoomed(input, 0..ENDLESS, "1k:800", Edges::Neighbours);
    assert!(matches!(band.recording.extent().growth, Growth::Failed(why) if why.contains("unplugged")));
    let gap = 10_000 / 48..10_500u64.div_ceil(48);
    assert_eq!(band.recording.gaps(0..ENDLESS), std::slice::from_ref(&gap));
    let silent =
        read_all(band).iter().positions(|sample| *sample == [0.0; 2]).map(|at| at as u64).collect_vec();
    assert_eq!(silent, gap.collect_vec());
}
