//! Live capture in the window for a long time, while the settings change.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use texscope::backend::Reductions;
use texscope::dsp::transform::Transform;
use texscope::pipeline::{Edges, Job, Next, Priority};
use texscope::signal::settings::{BlockSize, Plots, Scale, Streams, Window as Taper};
use texscope::source::{ENDLESS, Recording};

use crate::common::signals::RATE;
use crate::driver::Window;
use crate::sound_server::{Server, TONE_HZ, isolated};
use crate::{values, worst_click};

const CHANGE: Duration = Duration::from_millis(500);
/// Every so many changes, the analysis changes too.
const PIPELINE_CHANGES_PER_JOB: usize = 4;
/// By then the spool has filled its memory and begun to use the disk.
const SETTLED: Duration = Duration::from_secs(180);
/// By how much the allocator's store of the rings and grids that came and went may differ.
const MEMORY_SLACK_MIB: u64 = 32;
/// A machine that is stopped for a moment leaves the analysis this far behind.
const MOST_BEHIND_S: f64 = 2.0;

/// A number from the kernel's status of this process.
fn status(name: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with(name)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

/// Gives the window random settings, and analyses from `next` on beside it. Returns where that got to.
fn run_job(
    window: &mut Window,
    recording: &Arc<dyn Recording>,
    mut next: u64,
    rng: &mut fastrand::Rng,
) -> u64 {
    let settings = &mut window.cx().settings;
    settings.analysis.fft = (1usize << rng.u32(8..=13)).to_string().parse().unwrap();
    settings.analysis.window = rng.choice(Taper::FIXED).unwrap();
    settings.display.scale = rng.choice([Scale::Linear, Scale::Log, Scale::Mel]).unwrap();
    settings.view.plots =
        rng.choice([Plots::All, Plots::Spectrogram, Plots::Spectrum, Plots::Waveform]).unwrap();
    let transform = Arc::new(Transform::of(&settings.analysis));
    let job = Job::spectra(recording.clone(), next..ENDLESS, Edges::Neighbours, transform, Reductions::PEAK);
    let pipeline = window.cx().session.pipeline();
    let mut blocks = pipeline.start(job.with_priority(Priority::Live), |done| done.samples()).unwrap();
    for _ in 0..PIPELINE_CHANGES_PER_JOB {
        let asked = &mut window.cx().settings.pipeline;
        asked.streams = Some(Streams::clamped(rng.usize(1..=8)));
        asked.block_size = Some(BlockSize::clamped(rng.usize(64..32768)));
        let changed = Instant::now();
        while changed.elapsed() < CHANGE {
            window.harness.step();
            while let Next::Block(samples) = blocks.next_within(Duration::ZERO).unwrap() {
                assert_eq!(samples.start, next, "a sample was lost or doubled");
                next = samples.end;
            }
            std::thread::sleep(CHANGE / 5);
        }
    }
    next
}

#[test]
#[ignore = "it runs for SOAK_MINUTES, or 30"]
fn capture_loses_nothing_and_keeps_its_size_while_settings_change() {
    isolated(1, || {
        let minutes: f64 = std::env::var("SOAK_MINUTES").map_or(30.0, |text| text.parse().unwrap());
        let server = Server::start();
        let _tone = server.play_tone();
        let mut window = Window::opening("audio:t.monitor");
        let (recording, usual) = (window.cx().recording().unwrap(), window.cx().settings.clone());
        let (started, mut rng) = (Instant::now(), fastrand::Rng::with_seed(1));
        let (mut next, mut jobs, mut clicks, mut sizes) = (0u64, 0, 0, Vec::new());
        while started.elapsed().as_secs_f64() < 60.0 * minutes {
            let first = next.saturating_sub(2);
            (next, jobs) = (run_job(&mut window, &recording, next, &mut rng), jobs + 1);
            let left: Vec<f64> =
                values(&*recording, first, (next - first) as usize).into_iter().step_by(2).collect();
            clicks += usize::from(worst_click(&left, &[TONE_HZ]) > 1e-6);
            window.cx().settings = usual.clone();
            window.settle();
            // The kernel counts a thread for a moment after it was joined.
            std::thread::sleep(CHANGE / 5);
            assert_eq!(window.cx().views().error(), None);
            if started.elapsed() > SETTLED {
                sizes.push([status("RssAnon") >> 10, status("Threads")]);
            }
        }
        let (behind_s, gaps) =
            (started.elapsed().as_secs_f64() - next as f64 / RATE, recording.gaps(0..ENDLESS));
        let changes = jobs * (PIPELINE_CHANGES_PER_JOB + 1);
        println!("{next} samples, {behind_s:.2} s behind the clock, {jobs} analyses, {changes} pipelines");
        println!("{clicks} clicks, {} gaps", gaps.len());
        // The median of each third of the run.
        let [memory, threads] = [0, 1].map(|figure| {
            let median =
                |third: &[[u64; 2]]| third.iter().map(|size| size[figure]).sorted().nth(third.len() / 2);
            sizes.chunks(sizes.len().div_ceil(3).max(1)).filter_map(median).collect_vec()
        });
        println!("once settled, by thirds: {memory:?} MiB, {threads:?} threads");
        assert!(gaps.is_empty() && clicks == 0 && behind_s < MOST_BEHIND_S);
        assert!(memory.iter().all(|later| *later <= memory[0] + MEMORY_SLACK_MIB));
        // The job of the live spectrum comes and goes.
        assert!(threads.iter().all(|later| *later <= threads[0] + 1));
    });
}
