use std::sync::Arc;
use std::time::Duration;

use texscope::signal::Layout;
use texscope::source::spool::{self, Keep, Spool};
use texscope::source::{ENDLESS, Growth, Info, Reader, Recording};

use crate::until;

const MIB: u64 = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(20);

fn info(format: &str, channels: usize) -> Info {
    Info::new("test", Layout { format: format.parse().unwrap(), channels }, 48000.0)
}

/// Samples of 8 bytes, each of which holds its own index.
fn counting(samples: std::ops::Range<u64>) -> Vec<u8> {
    bytemuck::cast_slice(&samples.collect::<Vec<_>>()).to_vec()
}

fn counter(keep: Keep, bytes: u64) -> Arc<Spool> {
    let fill = move |writer: &mut spool::Writer| {
        (0..bytes / 8).step_by(4096).try_for_each(|first| Ok(writer.write(&counting(first..first + 4096))?))
    };
    spool::filled_by(info("s64", 1), keep, fill).unwrap()
}

#[track_caller]
fn assert_counts(spool: &dyn Recording, first: u64, samples: u64) {
    let mut bytes = vec![0; 8 * samples as usize];
    spool.read_at(first, &mut bytes).unwrap();
    assert!(bytes == counting(first..first + samples), "wrong samples from {first} on");
}

#[test]
fn bytes_cut_anywhere_come_back_as_whole_samples() {
    let mut rng = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = (0..9 * 100_000 + 4).map(|_| rng.u8(..)).collect();
    let (mut writer, spool) = spool::new(info("s24", 3), Keep::Everything);
    let mut left = &bytes[..];
    while !left.is_empty() {
        let most = if rng.bool() { 12 } else { 70_000 };
        let (piece, later) = left.split_at(rng.usize(..most).min(left.len()));
        writer.write(piece).unwrap();
        left = later;
    }
    writer.finish(Ok(()));
    let mut read = vec![0; 9 * 100_000];
    spool.read_at(0, &mut read).unwrap();
    assert!(read == bytes[..read.len()]);
    assert_eq!(spool.extent(), texscope::source::Extent::complete(100_000));
    assert!(spool.warnings()[0].contains("middle of a sample"));
    assert!(spool.read_at(99_999, &mut [0; 18]).is_err());
}

#[test]
fn a_kept_file_is_read_back_from_memory_and_disk_alike() {
    let spool = counter(Keep::Everything, 80 * MIB);
    spool.wait(ENDLESS, PATIENCE);
    assert_eq!(spool.extent().samples, 0..10 * MIB);
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        assert_counts(&*spool, rng.u64(..10 * MIB - 100_000), rng.u64(1..100_000));
    }
}

#[test]
fn a_writer_waits_for_a_slow_reader_who_then_misses_nothing() {
    let spool = counter(Keep::Needed, 96 * MIB);
    let mut reader = Reader::new(spool.clone(), 0..ENDLESS);
    until("the writer is ahead", || spool.extent().samples.end >= MIB);
    std::thread::sleep(Duration::from_millis(200));
    let mut next = 0;
    while let Some(bytes) = reader.read(50_000, PATIENCE).unwrap() {
        let end = next + bytes.len() as u64 / 8;
        assert!(bytes == counting(next..end));
        let kept = spool.extent().samples;
        assert!(8 * (kept.end - kept.start) < 20 * MIB, "{kept:?}");
        next = end;
    }
    assert_eq!(next, 12 * MIB);
}

#[test]
fn a_parked_hold_keeps_its_samples_and_starves_nobody() {
    let spool = counter(Keep::Needed, 64 * MIB);
    let _parked = spool.hold(1000);
    let mut reader = Reader::new(spool.clone(), 0..ENDLESS);
    while reader.read(1 << 16, PATIENCE).unwrap().is_some() {}
    assert_eq!(reader.position(), 8 * MIB);
    assert_counts(&*spool, 1000, 100_000);
}

#[test]
fn a_history_keeps_the_newest_samples_and_no_more() {
    let spool = counter(Keep::Newest(4 * MIB), 32 * MIB);
    spool.wait(ENDLESS, PATIENCE);
    let kept = spool.extent().samples;
    assert!((4 * MIB..5 * MIB).contains(&(8 * (kept.end - kept.start))), "{kept:?}");
    assert_counts(&*spool, kept.start, kept.end - kept.start);
    assert!(spool.read_at(0, &mut [0; 8]).unwrap_err().to_string().contains("no longer kept"));
}

#[test]
fn a_gap_keeps_its_place_in_time_takes_no_room_and_reads_as_silence() {
    let (mut writer, spool) = spool::new(info("u8", 1), Keep::Everything);
    let far = 1 << 50;
    writer.write(&[1; 10]).unwrap();
    writer.gap(5).unwrap();
    writer.gap(far - 15).unwrap();
    writer.write_or_drop(&[2; 10]).unwrap();
    assert_eq!(spool.gaps(0..ENDLESS).as_slice(), std::slice::from_ref(&(10..far)));
    assert!(spool.gaps(0..10).is_empty() && spool.gaps(far..ENDLESS).is_empty());
    for (first, want) in [(8, [1, 1, 128, 128]), (far / 2, [128; 4]), (far - 2, [128, 128, 2, 2])] {
        let mut bytes = [0; 4];
        spool.read_at(first, &mut bytes).unwrap();
        assert_eq!(bytes, want);
    }
}

#[test]
fn a_writer_that_fails_or_panics_leaves_what_it_wrote() {
    for panics in [false, true] {
        let spool = spool::filled_by(info("s64", 1), Keep::Needed, move |writer| {
            writer.write(&counting(0..100))?;
            assert!(!panics, "on purpose");
            anyhow::bail!("it broke")
        });
        let spool = spool.unwrap();
        spool.wait(ENDLESS, PATIENCE);
        let why = if panics { "reading it stopped unexpectedly" } else { "it broke" };
        assert_eq!(spool.extent().growth, Growth::Failed(why.into()));
        assert_counts(&*spool, 0, 100);
    }
}

#[test]
fn a_waiting_writer_stops_when_the_readers_have_gone() {
    let (mut writer, spool) = spool::new(info("u8", 1), Keep::Needed);
    std::thread::scope(|scope| {
        let writing = scope.spawn(move || while writer.write(&[0; 4096]).is_ok() {});
        until("the writer is ahead", || spool.extent().samples.end >= 16 * MIB);
        drop(spool);
        until("the writer stops", || writing.is_finished());
    });
}
