//! The driver, its cards and their contexts.
//!
//! - Nothing here panics where there is no driver, and each refusal says what is missing.
//! - Nothing is global: whatever a context owns goes when its last user does.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{CudaContext, DriverError, result};

use crate::backend::Error;

/// The kernels are PTX of CUDA 12.0, which the driver numbers like this, for compute capability 6.1.
const OLDEST_DRIVER: i32 = 12_000;
const OLDEST_CARD: (i32, i32) = (6, 1);
/// Kernels count bytes in 32 bits, with room to spare.
const MAX_TEXTURE_BYTES: usize = 1 << 30;

/// A card that can be used.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Gpu {
    pub ordinal: usize,
    pub name: String,
    pub memory_bytes: u64,
}

/// What a context may use of its card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// For all buffers together.
    pub memory_bytes: usize,
    /// For one block of threads.
    pub shared_bytes: usize,
    /// For one buffer that kernels read.
    pub texture_bytes: usize,
}

impl Capacity {
    /// Whatever the card has.
    pub const ALL: Self =
        Self { memory_bytes: usize::MAX, shared_bytes: usize::MAX, texture_bytes: usize::MAX };
}

fn reason(error: DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into())
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::Failed(format!("CUDA failed: {}", reason(error)))
    }
}

fn unavailable(why: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!("CUDA is not available: {why}"))
}

/// Starts the driver, and counts its cards.
fn card_count() -> Result<usize, Error> {
    // SAFETY: this only loads the driver's library, which every other call needs.
    if !unsafe { sys::is_culib_present() } {
        return Err(unavailable("no NVIDIA driver was found"));
    }
    let mut version = 0;
    // SAFETY: the driver writes one integer, during the call.
    let asked = unsafe { sys::cuDriverGetVersion(&raw mut version) }.result();
    if asked.is_ok() && version < OLDEST_DRIVER {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        return Err(unavailable(format!(
            "the NVIDIA driver is too old: it has CUDA {major}.{minor}, and 12.0 (driver 525) is needed"
        )));
    }
    match CudaContext::device_count() {
        Ok(0) | Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => {
            Err(unavailable("no NVIDIA card was found"))
        }
        Ok(count) => Ok(count as usize),
        Err(error) => Err(unavailable(format!("the NVIDIA driver does not start: {}", reason(error)))),
    }
}

fn describe(ordinal: usize) -> Result<Gpu, Error> {
    let device = result::device::get(ordinal as i32)?;
    let name = result::device::get_name(device)?;
    // SAFETY: `device` came from the driver.
    let (major, minor, memory_bytes) = unsafe {
        (
            result::device::get_attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            result::device::get_attribute(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            result::device::total_mem(device)? as u64,
        )
    };
    if (major, minor) < OLDEST_CARD {
        return Err(unavailable(format!(
            "{name} is too old: it has compute capability {major}.{minor}, and 6.1 is needed"
        )));
    }
    Ok(Gpu { ordinal, name, memory_bytes })
}

/// The usable cards, or why there is none. Starts no context.
pub fn gpus() -> Result<Vec<Gpu>, Error> {
    let usable: Vec<Gpu> = (0..card_count()?).flat_map(describe).collect();
    if usable.is_empty() { describe(0).map(|gpu| vec![gpu]) } else { Ok(usable) }
}

/// A context of its own on one card.
pub(super) struct Context {
    pub cuda: Arc<CudaContext>,
    pub name: String,
    pub multiprocessors: usize,
    pub capacity: Capacity,
    /// The size of all its buffers on the card.
    pub used_bytes: AtomicUsize,
}

impl Context {
    /// Takes no more than `most`, nor over half of the memory that is free: the card may also drive a desktop.
    pub fn new(ordinal: usize, most: Capacity) -> Result<Arc<Self>, Error> {
        let count = card_count()?;
        if ordinal >= count {
            return Err(unavailable(format!("--gpus names card {ordinal}, but the last is {}", count - 1)));
        }
        let name = describe(ordinal)?.name;
        let cuda = CudaContext::new_non_primary(ordinal, 0)
            .map_err(|error| unavailable(format!("{name} does not start: {}", reason(error))))?;
        // SAFETY: tracking only concerns cudarc's own buffers. Ours belong to one stream, or are complete before
        // a second one sees them.
        unsafe { cuda.disable_event_tracking() };
        let attribute = |attribute| cuda.attribute(attribute).map(|value| value as usize);
        let texels = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH)?;
        let shared_bytes = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let capacity = Capacity {
            memory_bytes: most.memory_bytes.min(cuda.mem_get_info()?.0 / 2),
            shared_bytes: most.shared_bytes.min(shared_bytes.max(48 << 10)),
            texture_bytes: most.texture_bytes.min(texels * size_of::<u32>()).min(MAX_TEXTURE_BYTES),
        };
        let multiprocessors = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        Ok(Arc::new(Self { cuda, name, multiprocessors, capacity, used_bytes: AtomicUsize::new(0) }))
    }
}
