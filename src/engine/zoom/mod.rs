//! The zoom: a band of a recording, mixed down and decimated, as another recording.
//!
//! - Nothing is computed until it is read, so the far end of a huge file is as near as its start.
//! - Memory is bounded, and a sample has the same bits however often and in whatever order it is computed.
//! - It grows, forgets, fails and has gaps as its input does.

mod excerpt;
mod zoomed;

use std::sync::Arc;

use anyhow::{Result, ensure};

use self::excerpt::Excerpt;
pub(super) use self::zoomed::CHUNK_INPUT_SAMPLES;
use self::zoomed::Zoomed;
use super::pass::Stretch;
use crate::dsp::zoom::{self, MAX_DECIMATION, ZoomFilter};
use crate::pipeline::{Edges, Pipeline};
use crate::signal::limits::MIN_RATE_HZ;
use crate::signal::settings::{Band, Zoom};
use crate::signal::units::format_hz;
use crate::source::{ENDLESS, Info, Recording};

/// The band of `input` as cf32, centred on the zoom's centre, and the span that matches the input's.
///
/// With [`Edges::Neighbours`] all of the recording is there, and a time in seconds means the same in both. With
/// [`Edges::Silence`] the span is the whole input, and starts at sample 0.
pub fn apply(pipeline: &Pipeline, input: Stretch, zoom: Zoom, edges: Edges) -> Result<Stretch> {
    let Stretch { mut recording, mut span } = input;
    let filters = filters(recording.info(), zoom)?;
    let mut taken = 0..ENDLESS;
    if edges == Edges::Silence {
        let samples = if span.end < ENDLESS { span.end - span.start } else { ENDLESS };
        (taken, span) = (span, 0..samples);
    }
    for filter in filters {
        let decimation = filter.decimation() as u64;
        span = span.start / decimation..decimated_end(span.end, decimation);
        let excerpt = Excerpt::new(recording, std::mem::replace(&mut taken, 0..ENDLESS));
        recording = Arc::new(Zoomed::new(pipeline, excerpt, filter, zoom)?) as Arc<dyn Recording>;
    }
    Ok(Stretch { recording, span })
}

/// The filters of a zoom, each for the output of the one before, or why the recording doesn't allow it.
pub fn filters(info: &Info, zoom: Zoom) -> Result<Vec<Arc<ZoomFilter>>> {
    let (band, Zoom { center_hz, span_hz }) = (info.band(), zoom);
    let Band { low_hz, high_hz } = zoom.band();
    let hz = |hz: f64| format_hz(hz, span_hz.min(info.rate_hz) / 1000.0);
    // Halving and adding may put an edge that was typed exactly one rounding outside.
    let slack_hz = 4.0 * f64::EPSILON * band.low_hz.abs().max(band.high_hz.abs());
    ensure!(
        low_hz >= band.low_hz - slack_hz && high_hz <= band.high_hz + slack_hz,
        "--zoom asks for {} to {}, but {} holds only {} to {}",
        hz(low_hz),
        hz(high_hz),
        info.name,
        hz(band.low_hz),
        hz(band.high_hz),
    );
    let least_hz = narrowest_span_hz(info);
    ensure!(span_hz >= least_hz, "--zoom needs a span of at least {least_hz} Hz at this sample rate");
    let (iq, offset_hz) = (info.layout.format.iq, center_hz - info.zero_hz());
    Ok(zoom::design(info.rate_hz, iq, offset_hz, span_hz).into_iter().map(Arc::new).collect())
}

/// The filter that does most of a zoom's work, as a load. With no zoom, one that keeps a hundredth of the rate.
pub fn first_filter(info: &Info, zoom: Option<Zoom>) -> Result<Arc<ZoomFilter>> {
    let usual = Zoom { center_hz: info.band().high_hz - info.rate_hz / 5.0, span_hz: info.rate_hz / 100.0 };
    Ok(filters(info, zoom.unwrap_or(usual))?.swap_remove(0))
}

/// The zoom with round figures that is nearest to a band, and that the recording allows.
pub fn around(info: &Info, band: Band) -> Zoom {
    let (held, width_hz) = (info.band(), (band.high_hz - band.low_hz).max(narrowest_span_hz(info)));
    // Dividing by a power of ten gives the number that a decimal stands for, and multiplying by a tenth doesn't.
    let digits = 2 - width_hz.log10().floor() as i32;
    let (up, down) = (10f64.powi(digits.max(0)), 10f64.powi((-digits).max(0)));
    let span_hz = ((width_hz * up / down).ceil() * down / up).min(held.high_hz - held.low_hz);
    let center_hz = ((band.low_hz + band.high_hz) / 2.0 * up / down).round() * down / up;
    Zoom { center_hz: center_hz.max(held.low_hz + span_hz / 2.0).min(held.high_hz - span_hz / 2.0), span_hz }
}

fn narrowest_span_hz(info: &Info) -> f64 {
    (info.rate_hz / MAX_DECIMATION).max(MIN_RATE_HZ)
}

/// How many outputs are centred before the input's sample `end`. What has no end still has none.
fn decimated_end(end: u64, decimation: u64) -> u64 {
    if end < ENDLESS { end.div_ceil(decimation) } else { ENDLESS }
}
