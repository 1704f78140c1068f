//! A figure, or the reason that there is none.

/// What was measured, or why it can't be, in words that follow a dash.
pub type Reading<T> = Result<T, &'static str>;
