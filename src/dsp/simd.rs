//! Plain loops, compiled for the widest vectors that the processor has.

/// Runs `work`, which like all that it calls must be `#[inline(always)]`.
///
/// The bound matters. A closure handed straight to `pulp` may be taken for an `FnMut`, and is then called through a
/// shim that is compiled for the oldest processors.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}
