//! Capture from a sound server, by the library under cpal.
//!
//! cpal lets the server queue only one period, so a machine that is busy for longer than that loses samples. Here the
//! period is short and the queue is long.

use std::ffi::CString;
use std::time::Duration;

use anyhow::Result;
use futures_executor::block_on;
use parking_lot::Mutex;
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{ChannelMap, RecordStreamParams, SampleFormat, SampleSpec};
use pulseaudio::{Client, RecordStream};

use super::{Config, Take};
use crate::signal::Encoding;

/// Longer than a server may be silent before it counts as frozen.
const QUEUE: Duration = Duration::from_secs(2);

/// Hands the samples of the source with this name to `take`, until the stream is dropped.
pub(super) fn record(name: &str, config: &Config, period: Duration, take: Box<Take>) -> Result<RecordStream> {
    let client = client()?;
    let source = block_on(client.source_info_by_name(CString::new(name)?))?;
    let format = match config.encoding {
        Encoding::F32 => SampleFormat::Float32Le,
        Encoding::S16 => SampleFormat::S16Le,
        _ if config.padding_bits > 0 => SampleFormat::S24In32Le,
        _ => SampleFormat::S32Le,
    };
    // Under the source's own map the server mixes nothing.
    let own = Vec::from_iter(&source.channel_map);
    let channel_map = match config.channels {
        1 if own.len() > 1 => ChannelMap::mono(),
        count => ChannelMap::new(own.into_iter().cycle().take(count)),
    };
    let [max_length, fragment_size] = [QUEUE, period].map(|time| config.bytes_for(time) as u32);
    let params = RecordStreamParams {
        sample_spec: SampleSpec {
            format,
            channels: config.channels.try_into()?,
            sample_rate: config.rate_hz as u32,
        },
        channel_map,
        source_index: Some(source.index),
        buffer_attr: BufferAttr { max_length, fragment_size, ..BufferAttr::default() },
        flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
        ..RecordStreamParams::default()
    };
    Ok(block_on(client.create_record_stream(params, take))?)
}

/// A connection is kept for as long as it works, since one that is dropped leaves a thread behind.
fn client() -> Result<Client> {
    static KEPT: Mutex<Option<Client>> = Mutex::new(None);
    let kept = KEPT.lock().clone().filter(|client| block_on(client.server_info()).is_ok());
    let client = kept.map_or_else(|| Client::from_env(c"texscope"), Ok)?;
    Ok(KEPT.lock().insert(client).clone())
}
