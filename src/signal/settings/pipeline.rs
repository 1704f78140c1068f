//! The settings that decide how fast results come, and never what they are.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::Bounded;

pub type Streams = Bounded<1, 32>;
pub type BlockSize = Bounded<64, { 1 << 24 }>;
pub type ThreadsPerBlock = Bounded<32, 1024>;

/// What was asked for. Whatever is unset is chosen automatically.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Pipeline")]
pub struct PipelineSettings {
    /// Where the work runs
    #[arg(long, value_enum, default_value_t)]
    pub backend: Backend,
    /// CUDA streams for each GPU, or worker threads on the CPU: 1 to 32 [default: automatic]
    #[arg(long, value_name = "N")]
    pub streams: Option<Streams>,
    /// Samples of each channel in one block: 64 to 16777216 [default: automatic]
    #[arg(long, value_name = "SAMPLES")]
    pub block_size: Option<BlockSize>,
    /// The CUDA launch size: 32 to 1024; a kernel takes the nearest that it can [default: automatic]
    #[arg(long, value_name = "N")]
    pub threads_per_block: Option<ThreadsPerBlock>,
    /// How kernels read samples
    #[arg(long, value_enum, default_value_t)]
    pub fetch: Fetch,
    /// The GPUs to use, by ordinal; 0,0 makes two contexts on one card [default: the first]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub gpus: Vec<usize>,
    /// What auto-tune found for each device, by its name. It takes the place of the automatic choices.
    #[arg(skip)]
    #[serde(skip)]
    pub tuned: BTreeMap<String, Tuned>,
}

impl PipelineSettings {
    /// A card takes a while to start, so unless one is demanded a window's first picture comes from the CPU.
    pub fn at_first(&self) -> Self {
        let backend = if self.backend == Backend::Cuda { Backend::Cuda } else { Backend::Cpu };
        Self { backend, ..self.clone() }
    }
}

/// The best setting of one device. A block is measured in bytes, so that it suits any format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuned {
    pub streams: Streams,
    pub block_bytes: usize,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Backend {
    #[default]
    Auto,
    Cpu,
    Cuda,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
    EnumString,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Fetch {
    #[default]
    Texture,
    Global,
    ZeroCopy,
}
