//! The card's memory: what is refused and what is given back.
//!
//! Tests named `alone` watch or exhaust it, so nothing else may use the card meanwhile.

use cudarc::driver::CudaContext;
use texscope::pipeline::Workload;
use texscope::source::InMemory;

use super::*;

#[test]
#[ignore = "needs an NVIDIA card"]
fn streams_that_need_more_memory_than_there_is_are_refused_and_the_old_ones_go_on() {
    let card = card_within(Capacity { memory_bytes: 16 << 20, ..Capacity::ALL });
    let (pipeline, job) =
        (pipeline(&card, &settings(2, 10_000)), job(&rising_noise("s16", 1, 2_000_000), 1024, 50));
    let running = pipeline.start(job, |done| done.samples().count()).unwrap();
    let refusal = format!("{:#}", pipeline.configure(&settings(32, 1 << 20)).unwrap_err());
    assert!(refusal.contains("--streams 32") && refusal.contains("of memory on"), "{refusal}");
    assert_eq!(running.map(Result::unwrap).sum::<usize>(), 2_000_000);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn alone_memory_in_use_ends_where_it_began() {
    let (watcher, signal) = (CudaContext::new(0).unwrap(), rising_noise("s16", 2, 1));
    let free_bytes = || watcher.bind_to_thread().and_then(|()| watcher.mem_get_info()).unwrap().0;
    let (before, mut rng) = (free_bytes(), fastrand::Rng::with_seed(1));
    let pipeline = Pipeline::new(&settings(2, 4000), Workload::Open).unwrap();
    let endless = InMemory::noise(signal.info().clone(), 1000).repeated(ENDLESS);
    let job = job(&(Arc::new(endless) as _), 256, 9);
    let mut results = pipeline.start(job, |_| ()).unwrap();
    let mut settle = |asked: PipelineSettings, blocks: usize| {
        pipeline.configure(&asked).unwrap();
        results.by_ref().take(blocks).for_each(Result::unwrap);
        free_bytes()
    };
    let running = settle(settings(2, 4000), 200);
    for _ in 0..1000 {
        settle(settings(rng.usize(1..6), rng.usize(64..100_000)), 1);
    }
    let after_changes = settle(settings(2, 4000), 200);
    assert!(running.abs_diff(after_changes) <= 4 << 20, "{running} bytes were free, and now {after_changes}");
    drop((results, pipeline));
    assert_eq!(free_bytes(), before);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn alone_a_full_card_is_an_error_under_cuda_and_left_to_the_cpu_under_auto() {
    let (hog, signal) = (CudaContext::new(0).unwrap().default_stream(), rising_noise("s16", 1, 3_000_000));
    let job = || job(&signal, 64, 50_000);
    let [strict, lenient] = [Backend::Cuda, Backend::Auto].map(|backend| {
        Pipeline::new(&PipelineSettings { backend, ..settings(2, 1 << 22) }, Workload::Open).unwrap()
    });
    let mut taken = Vec::new();
    for bytes in [1 << 30, 32 << 20, 1 << 20] {
        taken.extend(std::iter::from_fn(|| hog.alloc_zeros::<u8>(bytes).ok()));
    }
    let error = strict.start(job(), |_| ()).unwrap().find_map(Result::err).unwrap();
    assert!(error.to_string().contains("out of memory"), "{error}");
    assert_matches_the_cpu(&lenient, &job(), "after the fault");
    assert!(lenient.in_force().fallback.unwrap().contains("out of memory"));
}
