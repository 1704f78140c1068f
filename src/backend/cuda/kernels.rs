//! The kernels: compressed PTX that is part of the program, specialised and loaded when it is first needed.
//!
//! The driver compiles each variant once, which takes a few tenths of a second, and keeps the result on disk.

use std::collections::HashMap;
use std::sync::Arc;

use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::{CudaFunction, CudaModule};
use cudarc::nvrtc::Ptx;
use flate2::read::GzDecoder;
use parking_lot::Mutex;

use super::driver::Context;
use crate::backend::Error;

macro_rules! modules {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!("../../../kernels/ptx/", $name, ".ptx.gz")))),*]
    };
}

const MODULES: &[(&str, &[u8])] = modules!(
    "decimate" "fold" "levels" "unpack" "split_real" "split_iq"
    "spectra_real_16" "spectra_real_32" "spectra_real_64" "spectra_real_128" "spectra_real_256" "spectra_real_512"
    "spectra_real_1024" "spectra_real_2048" "spectra_real_4096" "spectra_real_8192" "spectra_real_16384"
    "spectra_real_32768"
    "spectra_iq_16" "spectra_iq_32" "spectra_iq_64" "spectra_iq_128" "spectra_iq_256" "spectra_iq_512"
    "spectra_iq_1024" "spectra_iq_2048" "spectra_iq_4096" "spectra_iq_8192" "spectra_iq_16384"
);

/// The value of one `LOAD_TIME_CONSTANT` of `kernels/fetch.cuh`.
pub(super) type Constant = (&'static str, usize);

/// A module, with its constants.
type Variant = (String, Vec<Constant>);

struct Loaded {
    module: Arc<CudaModule>,
    kernels: HashMap<&'static str, Arc<CudaFunction>>,
}

#[derive(Default)]
pub(super) struct Kernels(Mutex<HashMap<Variant, Arc<Mutex<Option<Loaded>>>>>);

impl Kernels {
    /// Only those who need the same variant wait while one is compiled.
    pub fn get(
        &self,
        context: &Context,
        (module, kernel): (&str, &'static str),
        constants: &[Constant],
    ) -> Result<Arc<CudaFunction>, Error> {
        let variant = self.0.lock().entry((module.into(), constants.into())).or_default().clone();
        let mut variant = variant.lock();
        let loaded = match &mut *variant {
            Some(loaded) => loaded,
            none => {
                let module = context.cuda.load_module(Ptx::from_src(specialised(module, constants)))?;
                none.insert(Loaded { module, kernels: HashMap::new() })
            }
        };
        if let Some(function) = loaded.kernels.get(kernel) {
            return Ok(function.clone());
        }
        let function = loaded.module.load_function(kernel)?;
        if kernel == "spectra" {
            function.set_attribute(
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                context.capacity.shared_bytes as i32,
            )?;
        }
        Ok(loaded.kernels.entry(kernel).or_insert(Arc::new(function)).clone())
    }
}

fn specialised(module: &str, constants: &[Constant]) -> String {
    let (_, compressed) = MODULES.iter().find(|(name, _)| *name == module).expect("every module is listed");
    let ptx = std::io::read_to_string(GzDecoder::new(*compressed)).expect("the built-in PTX is intact");
    constants
        .iter()
        .fold(ptx, |ptx, (name, value)| ptx.replace(&format!("constant_{name};"), &format!("{value};")))
}
