//! Which samples the window's instruments measure.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::instrument::{Course, Fold, Signal, Tracker};
use crate::ui::Workspace;

/// A fold of what is looked at. That of a live input goes on while its past is looked at, so no hold is lost.
pub struct Following<F: Fold> {
    live: Tracker<F>,
    other: Tracker<F>,
    shows_live: bool,
}

impl<F: Fold> Default for Following<F> {
    fn default() -> Self {
        Self { live: Tracker::default(), other: Tracker::default(), shows_live: false }
    }
}

/// None while a live input is followed.
fn looked_at(cx: &Workspace) -> Option<Course> {
    let (whole, selected) = (cx.nav.whole(), cx.selection.as_ref().map(|selection| selection.span.clone()));
    let span = selected.or((!cx.nav.following || !cx.nav.is_live()).then(|| cx.nav.span()));
    let span = span.map(|span| Course::Span(span.start.max(whole.start)..span.end.min(whole.end)));
    cx.playhead.map(Course::Playing).or(span)
}

/// Whether the signal is live or playing, and not a span that stands still.
pub fn is_moving(cx: &Workspace) -> bool {
    !matches!(looked_at(cx), Some(Course::Span(_)))
}

impl<F: Fold> Following<F> {
    /// Call it every frame while the result is wanted. An error ends a picture.
    pub fn follow(&mut self, cx: &mut Workspace, channels: Range<usize>, settings: &F::Settings) {
        let Some(recording) = cx.recording().filter(|_| !channels.is_empty()) else { return self.stop() };
        let newest = cx.nav.whole().end.saturating_sub(F::lookahead_samples(settings));
        let live = (cx.nav.is_live() && !cx.still).then_some(Course::Live(newest));
        let other = looked_at(cx);
        self.shows_live = other.is_none();
        if self.shows_live {
            cx.ctx.request_repaint_after_secs(F::period_s(settings) as f32);
        }
        for (tracker, course) in [(&mut self.live, live), (&mut self.other, other)] {
            let Some(course) = course else {
                tracker.stop();
                continue;
            };
            let (pipeline, recording) = (cx.session.pipeline().clone(), recording.clone());
            let signal = Signal { pipeline, recording, channels: channels.clone(), course };
            tracker.follow(&signal, settings, cx.session.wake());
        }
        if let Some(why) = self.error().filter(|_| cx.still) {
            cx.fail(&anyhow::anyhow!("{why}"));
        }
    }

    /// Forgets all that was measured.
    pub fn stop(&mut self) {
        *self = Self::default();
    }

    fn tracker(&self) -> &Tracker<F> {
        if self.shows_live { &self.live } else { &self.other }
    }

    pub fn shown(&self) -> Option<&Arc<F::Shown>> {
        self.tracker().shown()
    }

    /// What is shown is of an earlier span or earlier settings.
    pub fn is_stale(&self) -> bool {
        self.tracker().is_stale()
    }

    pub fn is_working(&self) -> bool {
        self.tracker().is_working()
    }

    pub fn error(&self) -> Option<&str> {
        self.tracker().error()
    }
}
