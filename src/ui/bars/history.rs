//! The views that one can go back to. A view counts once it has been left alone for a moment.

use std::collections::VecDeque;
use std::ops::Range;

use crate::signal::settings::Band;
use crate::ui::Workspace;

/// Changes closer together than this are one move.
const REST_S: f64 = 0.5;
const MOST_VIEWS: usize = 64;

#[derive(Clone, PartialEq)]
struct Spot {
    /// None for the whole recording, and for a live one that is followed.
    span: Option<Range<u64>>,
    frequencies: Option<Band>,
}

#[derive(Default)]
pub struct History {
    earlier: VecDeque<Spot>,
    /// With when it was come to.
    now: Option<(Spot, f64)>,
}

impl History {
    pub fn can_go_back(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub(super) fn note(cx: &mut Workspace) {
        let span = (!cx.nav.is_fitted() && !cx.nav.following).then(|| cx.nav.span());
        let (spot, time_s) = (Spot { span, frequencies: cx.settings.view.frequencies }, cx.ctx.time());
        let Self { earlier, now } = &mut cx.history;
        match now.take() {
            Some((old, since_s)) if old == spot => *now = Some((old, since_s)),
            Some((old, since_s)) => {
                if time_s - since_s >= REST_S {
                    earlier.push_front(old);
                    earlier.truncate(MOST_VIEWS);
                }
                *now = Some((spot, time_s));
            }
            None => *now = Some((spot, f64::NEG_INFINITY)),
        }
    }

    pub(super) fn go_back(cx: &mut Workspace) {
        let Some(spot) = cx.history.earlier.pop_front() else { return };
        match spot.span {
            Some(span) => cx.nav.show(span),
            None if cx.nav.is_live() => cx.nav.following = true,
            None => cx.nav.fit(),
        }
        cx.settings.view.frequencies = spot.frequencies;
        cx.history.now = None;
    }
}
