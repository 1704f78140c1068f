//! A recording that can't be read past a given sample until the test allows it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use texscope::source::{ENDLESS, Extent, Info, Recording};

pub struct Gated {
    inner: Arc<dyn Recording>,
    readable: AtomicU64,
    /// Where each read began, in order.
    pub reads: parking_lot::Mutex<Vec<u64>>,
}

impl Gated {
    pub fn new(inner: Arc<dyn Recording>, readable: u64) -> Arc<Self> {
        Arc::new(Self { inner, readable: readable.into(), reads: Default::default() })
    }

    pub fn open_up_to(&self, readable: u64) {
        self.readable.store(readable, Relaxed);
    }

    pub fn open(&self) {
        self.open_up_to(ENDLESS);
    }
}

impl Recording for Gated {
    fn info(&self) -> &Info {
        self.inner.info()
    }

    fn extent(&self) -> Extent {
        self.inner.extent()
    }

    fn read_at(&self, first: u64, into: &mut [u8]) -> anyhow::Result<()> {
        // A test that has failed leaves the gate shut, and must still end.
        for _ in (0..10_000).take_while(|_| first >= self.readable.load(Relaxed)) {
            std::thread::sleep(Duration::from_millis(2));
        }
        self.reads.lock().push(first);
        self.inner.read_at(first, into)
    }
}
