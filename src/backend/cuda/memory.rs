//! Memory on the card, pinned memory on the host, and the textures over both.
//!
//! - A texture is made once, over one whole buffer, and goes before that buffer does.
//! - A [`Region`] is cut only with a check of its bounds, and copies take regions, so none passes a buffer's end.

use std::ops::Range;
use std::ptr::null;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use cudarc::driver::sys::{self, CUdeviceptr, CUresult, CUtexObject};
use cudarc::driver::{DriverError, result};

use super::driver::Context;
use crate::backend::{Error, Memory};
use crate::signal::units::format_bytes;

/// The wide texel. Kernels fetch whole ones, and the zoom's up to three beyond what it needs.
pub(super) const TEXEL_BYTES: usize = 16;
pub(super) const PADDING_BYTES: usize = 4 * TEXEL_BYTES;
/// Allocations of whole pages start where a texture may.
const PAGE_BYTES: usize = 4096;

/// Some bytes as the card addresses them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Region {
    pub address: CUdeviceptr,
    pub bytes: usize,
}

impl Region {
    pub fn part(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.bytes, "{range:?} is outside {self:?}");
        Self { address: self.address + range.start as u64, bytes: range.len() }
    }

    /// The address of room for `bytes`.
    pub fn room(self, bytes: usize) -> CUdeviceptr {
        self.part(0..bytes).address
    }
}

/// `Source` in `kernels/fetch.cuh`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Source {
    words: CUtexObject,
    pub quads: CUtexObject,
    address: CUdeviceptr,
}

struct Textures {
    context: Arc<Context>,
    source: Source,
}

impl Textures {
    /// `region` is a whole allocation, which must outlive the textures.
    fn over(context: &Arc<Context>, region: Region) -> Result<Self, Error> {
        context.cuda.bind_to_thread()?;
        let bytes =
            (region.bytes + PADDING_BYTES).min(context.capacity.texture_bytes) / TEXEL_BYTES * TEXEL_BYTES;
        let make = |words_in_texel: u32| -> Result<CUtexObject, DriverError> {
            // SAFETY: both are plain C structures, in which zeros mean unfiltered reads at whole indices.
            let (mut resource, mut reads): (sys::CUDA_RESOURCE_DESC, sys::CUDA_TEXTURE_DESC) =
                unsafe { std::mem::zeroed() };
            resource.resType = sys::CUresourcetype::CU_RESOURCE_TYPE_LINEAR;
            resource.res.linear.devPtr = region.address;
            resource.res.linear.format = sys::CUarray_format::CU_AD_FORMAT_UNSIGNED_INT32;
            resource.res.linear.numChannels = words_in_texel;
            resource.res.linear.sizeInBytes = bytes;
            reads.flags = sys::CU_TRSF_READ_AS_INTEGER;
            let mut texture = 0;
            // SAFETY: the driver reads the descriptions during the call, and every allocation has the padding.
            unsafe {
                sys::cuTexObjectCreate(&raw mut texture, &raw const resource, &raw const reads, null())
            }
            .result()?;
            Ok(texture)
        };
        let source = Source { words: make(1)?, quads: 0, address: region.address };
        let mut textures = Self { context: context.clone(), source };
        textures.source.quads = make(4)?;
        Ok(textures)
    }
}

impl Drop for Textures {
    fn drop(&mut self) {
        let _ = self.context.cuda.bind_to_thread();
        for texture in [self.source.words, self.source.quads] {
            // SAFETY: streams are idle whenever their buffers or slots can be dropped.
            let _ = unsafe { sys::cuTexObjectDestroy(texture) };
        }
    }
}

fn allocation_bytes(bytes: usize) -> usize {
    (bytes + PADDING_BYTES).next_multiple_of(PAGE_BYTES)
}

/// Memory on the card, not initialised.
pub(super) struct Buffer {
    context: Arc<Context>,
    region: Region,
    textures: Option<Textures>,
}

impl Buffer {
    /// No memory yet.
    pub fn empty(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), region: Region::default(), textures: None }
    }

    pub fn new(context: &Arc<Context>, bytes: usize) -> Result<Self, Error> {
        context.cuda.bind_to_thread()?;
        // SAFETY: the memory is only reached through copies and kernels, and is freed once, in `drop`.
        let address =
            unsafe { result::malloc_sync(allocation_bytes(bytes)) }.map_err(|error| match error.0 {
                CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::Failed(format!(
                    "CUDA failed: {} is out of memory, and {} more is needed",
                    context.name,
                    format_bytes(bytes as u64)
                )),
                _ => error.into(),
            })?;
        context.used_bytes.fetch_add(bytes, Ordering::Relaxed);
        Ok(Self { context: context.clone(), region: Region { address, bytes }, textures: None })
    }

    /// A buffer that kernels can fetch from.
    pub fn with_textures(context: &Arc<Context>, bytes: usize) -> Result<Self, Error> {
        check_texture(context, bytes)?;
        let mut buffer = Self::new(context, bytes)?;
        buffer.textures = Some(Textures::over(context, buffer.region)?);
        Ok(buffer)
    }

    pub fn region(&self) -> Region {
        self.region
    }

    pub fn source(&self) -> Source {
        self.textures.as_ref().expect("a buffer that kernels read has textures").source
    }
}

/// Beyond its largest size a texture would read as zeros, with no error.
pub(super) fn check_texture(context: &Context, bytes: usize) -> Result<(), Error> {
    if bytes <= context.capacity.texture_bytes {
        return Ok(());
    }
    let (needed, most) = (format_bytes(bytes as u64), format_bytes(context.capacity.texture_bytes as u64));
    Err(Error::TooLarge(format!(
        "a block needs a texture of {needed}, and the largest on {} is {most}",
        context.name
    )))
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.textures = None;
        if self.region.address != 0 {
            let _ = self.context.cuda.bind_to_thread();
            // SAFETY: every stream that uses a buffer keeps it until that stream is idle.
            let _ = unsafe { result::free_sync(self.region.address) };
            self.context.used_bytes.fetch_sub(self.region.bytes, Ordering::Relaxed);
        }
    }
}

/// Host memory that the card can copy by itself, or read and write in place.
pub(super) struct Pinned {
    context: Arc<Context>,
    host: *mut u8,
    region: Region,
    textures: Option<Textures>,
}

// SAFETY: it owns its memory, like a `Box`.
unsafe impl Send for Pinned {}

impl Pinned {
    pub fn new(context: &Arc<Context>, bytes: usize) -> Result<Self, Error> {
        context.cuda.bind_to_thread()?;
        // SAFETY: the memory is zeroed before anything reads it, and freed once, in `drop`.
        let host = unsafe { result::malloc_host(allocation_bytes(bytes), sys::CU_MEMHOSTALLOC_DEVICEMAP) }?;
        let region = Region { address: 0, bytes };
        let mut pinned = Self { context: context.clone(), host: host.cast(), region, textures: None };
        // SAFETY: `host` is that allocation.
        unsafe {
            pinned.host.write_bytes(0, allocation_bytes(bytes));
            sys::cuMemHostGetDevicePointer_v2(&raw mut pinned.region.address, host, 0).result()?;
        }
        Ok(pinned)
    }

    /// The pinned memory behind a slot's buffer, which `context` must have made.
    pub fn of<'a>(memory: &'a mut dyn Memory, context: &Arc<Context>) -> Result<&'a mut Self, Error> {
        let pinned = (memory as &mut dyn std::any::Any).downcast_mut::<Self>();
        pinned
            .filter(|pinned| Arc::ptr_eq(&pinned.context, context))
            .ok_or_else(|| Error::Failed("a CUDA stream was given the slot of another device".into()))
    }

    pub fn region(&self) -> Region {
        self.region
    }

    /// For reading in place. The textures are made the first time.
    pub fn source(&mut self) -> Result<Source, Error> {
        let textures = self.textures.take().map_or_else(|| Textures::over(&self.context, self.region), Ok)?;
        Ok(self.textures.insert(textures).source)
    }
}

impl Memory for Pinned {
    fn bytes(&self) -> &[u8] {
        // SAFETY: the card only touches it inside `Stream::run`, which borrows the slot exclusively.
        unsafe { std::slice::from_raw_parts(self.host, self.region.bytes) }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`.
        unsafe { std::slice::from_raw_parts_mut(self.host, self.region.bytes) }
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        self.textures = None;
        let _ = self.context.cuda.bind_to_thread();
        // SAFETY: as in `bytes`, the card is done with it.
        let _ = unsafe { result::free_host(self.host.cast()) };
    }
}
