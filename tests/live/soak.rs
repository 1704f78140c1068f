//! Live capture for a long time, while the settings change.

use std::sync::Arc;
use std::time::{Duration, Instant};

use texscope::backend::Reductions;
use texscope::dsp::transform::Transform;
use texscope::pipeline::{Edges, Job, Next, Pipeline, Priority, Workload};
use texscope::signal::settings::{BlockSize, InputOptions, PipelineSettings, Streams, Window};
use texscope::source::{ENDLESS, Purpose, Recording, audio};

use crate::common::signals::RATE;
use crate::sound_server::{Server, TONE_HZ, isolated};
use crate::{values, worst_click};

const CHANGE: Duration = Duration::from_millis(500);
/// Every so many changes, the analysis changes too.
const PIPELINE_CHANGES_PER_JOB: usize = 4;
/// By then the spool has filled its memory and begun to use the disk.
const SETTLED: Duration = Duration::from_secs(180);
/// What the allocator keeps of the rings that came and went.
const MEMORY_SLACK_MIB: u64 = 16;

/// A number from the kernel's status of this process.
fn status(name: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with(name)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

/// Analyses from `next` on with random settings, and returns where it got to.
fn run_job(
    pipeline: &Pipeline,
    recording: &Arc<dyn Recording>,
    mut next: u64,
    rng: &mut fastrand::Rng,
) -> u64 {
    let fft = 1usize << rng.u32(6..=14);
    let window = rng.choice(Window::FIXED).unwrap();
    let transform = Arc::new(Transform::new(fft.to_string().parse().unwrap(), fft >> rng.u32(1..=3), window));
    let job = Job::spectra(recording.clone(), next..ENDLESS, Edges::Neighbours, transform, Reductions::PEAK);
    let mut blocks = pipeline.start(job.with_priority(Priority::Live), |done| done.samples()).unwrap();
    for _ in 0..PIPELINE_CHANGES_PER_JOB {
        let streams = Some(Streams::clamped(rng.usize(1..=8)));
        let block_size = Some(BlockSize::clamped(rng.usize(64..32768)));
        pipeline.configure(&PipelineSettings { streams, block_size, ..PipelineSettings::default() }).unwrap();
        let changed = Instant::now();
        while changed.elapsed() < CHANGE {
            if let Next::Block(samples) = blocks.next_within(CHANGE / 10).unwrap() {
                assert_eq!(samples.start, next, "a sample was lost or doubled");
                next = samples.end;
            }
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
        let recording = audio::open("t.monitor", &InputOptions::default(), Purpose::Window).unwrap();
        let pipeline = Pipeline::new(&PipelineSettings::default(), Workload::Open).unwrap();
        let (started, mut rng) = (Instant::now(), fastrand::Rng::with_seed(1));
        let (mut next, mut jobs, mut clicks, mut sizes) = (0u64, 0, 0, Vec::new());
        while started.elapsed().as_secs_f64() < 60.0 * minutes {
            let first = next.saturating_sub(2);
            (next, jobs) = (run_job(&pipeline, &recording, next, &mut rng), jobs + 1);
            let left: Vec<f64> =
                values(&*recording, first, (next - first) as usize).into_iter().step_by(2).collect();
            clicks += usize::from(worst_click(&left, &[TONE_HZ]) > 1e-6);
            pipeline.configure(&PipelineSettings::default()).unwrap();
            // The kernel counts a thread for a moment after it was joined.
            std::thread::sleep(CHANGE / 10);
            if started.elapsed() > SETTLED {
                sizes.push([status("RssAnon") >> 10, status("Threads")]);
            }
        }
        let (behind_s, gaps) =
            (started.elapsed().as_secs_f64() - next as f64 / RATE, recording.gaps(0..ENDLESS));
        let changes = jobs * (PIPELINE_CHANGES_PER_JOB + 1);
        println!("{next} samples, {behind_s:.2} s behind the clock, {jobs} analyses, {changes} pipelines");
        println!("{clicks} clicks, gaps {gaps:?}");
        let [memory, threads] = [0, 1].map(|figure| {
            let all = || sizes.iter().map(move |size| size[figure]);
            all().min().unwrap_or(0)..=all().max().unwrap_or(0)
        });
        println!(
            "once settled: {memory:?} MiB, {threads:?} threads; first {:?}, last {:?}",
            sizes.first(),
            sizes.last()
        );
        assert!(gaps.is_empty() && clicks == 0 && behind_s < 2.0);
        assert!(memory.end() - memory.start() <= MEMORY_SLACK_MIB && threads.start() == threads.end());
    });
}
