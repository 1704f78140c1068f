//! Jobs on a recording that is still arriving.

use texscope::source::Info;
use texscope::source::spool::{self, Keep};

use super::*;

fn like(recording: &dyn Recording) -> Info {
    Info::new("growing", recording.info().layout, recording.info().rate_hz)
}

fn bytes_of(recording: &dyn Recording) -> Vec<u8> {
    let mut bytes = vec![0; recording.extent().samples.end as usize * recording.info().layout.stride()];
    recording.read_at(0, &mut bytes).unwrap();
    bytes
}

#[test]
fn samples_that_arrive_in_odd_pieces_give_the_picture_of_the_whole() {
    for samples in [20_000, 20_001] {
        let whole = stereo_noise(samples);
        let bytes = bytes_of(&*whole);
        let growing = spool::filled_by(like(&*whole), Keep::Needed, move |writer| {
            for piece in bytes.chunks(1001) {
                writer.write(piece)?;
                std::thread::yield_now();
            }
            Ok(())
        });
        let picture = Picture::of(&pipeline(Backend::Cpu, 3, 500), peak_job(growing.unwrap()));
        assert!(picture == undisturbed(Backend::Cpu, &whole));
    }
}

#[test]
fn frames_that_touch_a_gap_or_an_end_are_not_whole() {
    let part = stereo_noise(1000);
    let bytes = bytes_of(&*part);
    let recording = spool::filled_by(like(&*part), Keep::Everything, move |writer| {
        writer.write(&bytes)?;
        writer.gap(10)?;
        Ok(writer.write(&bytes)?)
    });
    let whole_frames = |done: &Done<'_>| {
        let frames = done.runs().iter().filter(|run| run.whole).flat_map(|run| run.frames.clone());
        frames.map(|frame| done.frames().start as usize + frame).collect::<Vec<_>>()
    };
    let results = pipeline(Backend::Cpu, 2, 300).start(peak_job(recording.unwrap()), whole_frames).unwrap();
    let lies_in = |frame: usize, first: usize, end: usize| {
        frame * HOP >= first + FFT / 2 && frame * HOP + FFT / 2 <= end
    };
    let want: Vec<_> =
        (0..=40).filter(|&frame| lies_in(frame, 0, 1000) || lies_in(frame, 1010, 2010)).collect();
    assert_eq!(results.flat_map(Result::unwrap).collect::<Vec<_>>(), want);
}
