use texscope::source::audio::{Arrival, LossMeter};

use crate::common::reference::assert_near;
use crate::common::signals::RATE;

/// For pieces given by their time and length: the index of each that follows a loss, and the seconds lost.
fn losses(pieces: impl Iterator<Item = (f64, u64)>) -> Vec<(usize, f64)> {
    let (mut meter, mut released) = (LossMeter::new(RATE), Vec::new());
    for (at_s, samples) in pieces {
        meter.push(Arrival { at_s, lost: 0, samples });
        released.extend(std::iter::from_fn(|| meter.release(false)));
    }
    released.extend(std::iter::from_fn(|| meter.release(true)));
    let lost = released.iter().map(|arrival| arrival.lost as f64 / RATE);
    lost.enumerate().filter(|(_, lost_s)| *lost_s > 0.0).collect()
}

#[test]
fn jitter_stalls_and_a_slow_crystal_are_no_loss() {
    let mut rng = fastrand::Rng::with_seed(1);
    let pieces = (0..72_000).map(|piece| {
        let due_s = f64::from(piece) * 0.05 * 1.001;
        // Every ten seconds nothing comes for one, and then all of it at once.
        let stalled = if (4.0..5.0).contains(&(due_s % 10.0)) { due_s.ceil() } else { due_s };
        (stalled + 0.04 * rng.f64().powi(4), 2400)
    });
    assert_eq!(losses(pieces), []);
}

#[test]
fn a_loss_is_placed_and_measured() {
    let mut rng = fastrand::Rng::with_seed(2);
    let kept = (0..400).filter(|piece| *piece != 100 && !(105..111).contains(piece));
    let found = losses(kept.map(|piece| (f64::from(piece) * 0.05 + 0.003 * rng.f64(), 2400)));
    assert_eq!(found.iter().map(|(index, _)| *index).collect::<Vec<_>>(), [100, 104]);
    assert_near(found[0].1, 0.05, 0.004);
    assert_near(found[1].1, 0.3, 0.004);
}

#[test]
fn losing_every_other_piece_counts_as_half() {
    let found = losses((0..2000).map(|piece| (f64::from(piece) * 0.01, 240)));
    assert_near(found.iter().map(|(_, lost_s)| lost_s).sum(), 10.0, 0.1);
}

#[test]
fn pieces_that_change_their_size_are_no_loss() {
    for is_sent_at_its_end in [false, true] {
        let sizes =
            [9600, 240, 9600].into_iter().flat_map(|size| std::iter::repeat_n(size, 480_000 / size as usize));
        let pieces = sizes.scan(0, |sent, size| {
            *sent += size;
            Some(((*sent - if is_sent_at_its_end { 0 } else { size }) as f64 / RATE, size))
        });
        assert_eq!(losses(pieces), []);
    }
}
