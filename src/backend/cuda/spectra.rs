//! The launches of a transform: splits if frames are too long, the fused kernel, and a fold or a count.
//!
//! Pieces go through the splits in batches, which bounds the memory for rows and the length of a launch.

use std::ops::Range;

use cudarc::driver::sys::CUdeviceptr;

use super::buffers::Needs;
use super::driver::Context;
use super::geometry::{Fused, Passes, ROOMY_THREADS, WARP, whole_warps};
use super::kernels::Constant;
use super::launches::{Launches, MAX_THREADS};
use super::memory::Region;
use super::pieces::{Pieces, Stretch};
use super::planes::{self, PAIR_BYTES, Planes};
use super::queue::Grid;
use super::tables::{Table, Tables};
use crate::backend::{Block, Error, Reductions, Shape, Work};
use crate::dsp::transform::{Histogram, Transform};

/// Longer pieces gain nothing: reading the tables and writing the totals cost about two frames.
const LONGEST_PIECE: usize = 128;
/// The most that a batch takes, unless it is a single frame.
const BATCH_BYTES: usize = 128 << 20;
/// On a small card, a batch takes one part in so many of what the context may use.
const BATCHES_IN_MEMORY: usize = 32;
/// The frames for which a thread of a split keeps its window and twiddles.
const SPLIT_FRAMES: usize = 8;
/// The pieces that a thread of the fold joins, and the frames that a thread counts.
const FOLDED_PIECES: usize = 16;
const COUNTED_FRAMES: usize = 32;
/// The most blocks along a grid's second axis.
const MAX_GRID_HEIGHT: usize = 65_535;

#[repr(C)]
struct SplitArguments {
    planes: Planes,
    window: Table,
    twiddles: Table,
    rows: CUdeviceptr,
    frames: Stretch,
    columns: u32,
    frames_per_thread: u32,
}

#[repr(C)]
struct FusedArguments {
    planes: Planes,
    tables: [Table; 4],
    pieces: CUdeviceptr,
    spectra: CUdeviceptr,
    teams: u32,
}

/// `Spectra` in `kernels/fold.cu`.
#[repr(C)]
struct Partials {
    values: CUdeviceptr,
    fft: u32,
    channels: u32,
    rows: u32,
    places: u32,
}

#[repr(C)]
struct FoldArguments {
    partials: Partials,
    runs: CUdeviceptr,
    out: CUdeviceptr,
    blocks_per_run: u32,
}

#[repr(C)]
struct CountArguments {
    partials: Partials,
    column_of_bin: Table,
    counts: CUdeviceptr,
    frames: u32,
    frames_per_thread: u32,
    rows: u32,
    columns: u32,
    low_db: f32,
    rows_per_db: f32,
}

/// How the blocks of one job are transformed on one card.
pub(super) struct Plan<'a> {
    transform: &'a Transform,
    reductions: Reductions,
    histogram: Option<&'a Histogram>,
    passes: Passes,
    /// The values that the fused kernel writes for one piece.
    piece_values: usize,
    piece_frames: usize,
    batch_frames: usize,
}

impl<'a> Plan<'a> {
    /// None unless the work is a transform.
    pub fn of(largest: &Shape<'a>, context: &Context) -> Option<Self> {
        let (transform, reductions, histogram) = match largest.work {
            Work::Spectra { transform, reductions } => (&**transform, *reductions, None),
            Work::Persistence { transform, histogram } => {
                (&**transform, Reductions::PEAK, Some(&**histogram))
            }
            Work::Copy | Work::Zoom(_) => return None,
        };
        let (layout, capacity) = (largest.layout, context.capacity);
        let passes = Passes::new(transform.fft, layout.format, capacity.shared_bytes);
        let planes = layout.channels * passes.rows();
        let piece_values = planes * reductions.count() * passes.fused.bins();
        let counted_bytes = histogram.map_or(0, |_| piece_values * size_of::<f32>());
        let frame_bytes = counted_bytes.max(layout.channels * passes.split_bytes());
        let batch_bytes =
            BATCH_BYTES.min(capacity.memory_bytes / BATCHES_IN_MEMORY).min(capacity.texture_bytes);
        let batch_frames =
            batch_bytes.checked_div(frame_bytes).unwrap_or(usize::MAX).min(largest.frames).max(1);
        // A launch fills about half of the card, and other streams the rest.
        let threads_on_card = context.multiprocessors * passes.fused.team().max(ROOMY_THREADS);
        let frames = (2 * batch_frames * planes * passes.fused.team() / threads_on_card).next_power_of_two();
        let piece_frames = if histogram.is_some() { 1 } else { frames.min(LONGEST_PIECE).min(batch_frames) };
        Some(Self { transform, reductions, histogram, passes, piece_values, piece_frames, batch_frames })
    }

    pub fn needs(&self, largest: &Shape<'_>) -> Needs {
        let pieces = Pieces::most(largest.runs, largest.frames, self.piece_frames);
        let partials = if self.histogram.is_some() { self.batch_frames } else { pieces };
        let rows = self.batch_frames * largest.layout.channels * self.passes.split_bytes();
        Needs {
            planes: planes::unpacked_bytes(largest),
            scratch: [0, 1].map(|split| if split < self.passes.splits.len() { rows } else { 0 }),
            stretches: (pieces + largest.runs) * size_of::<Stretch>(),
            partial_spectra: self.bytes_of(partials),
            ..Needs::default()
        }
    }

    pub fn cut(&self, block: &Block, list: &mut Vec<Stretch>) -> Pieces {
        Pieces::cut(block.runs.iter().map(|run| run.frames.clone()), self.piece_frames, list)
    }

    /// Whether its results are written once and in whole lines, as suits the link.
    pub fn writes_in_order(&self) -> bool {
        self.passes.splits.is_empty() && self.histogram.is_none()
    }

    fn bytes_of(&self, pieces: usize) -> usize {
        pieces * self.piece_values * size_of::<f32>()
    }

    fn reductions_constant(&self) -> Constant {
        let Reductions { peak, sum, min } = self.reductions;
        ("reductions", usize::from(peak) | usize::from(sum) << 1 | usize::from(min) << 2)
    }
}

/// One block's transform.
pub(super) struct Transforming<'a> {
    pub launches: &'a Launches<'a>,
    pub plan: &'a Plan<'a>,
    pub tables: &'a Tables,
}

impl Transforming<'_> {
    /// Returns the threads in a block of the fused kernel, if there was a frame to compute.
    pub fn run(&self, runs: &Pieces) -> Result<Option<usize>, Error> {
        let Self { launches, plan, .. } = self;
        if plan.histogram.is_some() {
            launches.queue.clear(launches.values())?;
        }
        if runs.pieces.is_empty() || plan.piece_values == 0 {
            return Ok(None);
        }
        let (planes, partials) =
            (launches.unpack(plan.transform.hop)?, launches.buffers.partial_spectra.region());
        let needs_no_fold = runs.are_whole() && plan.writes_in_order();
        let (pieces, mut done) = (&launches.stretches[runs.pieces.clone()], 0);
        while let Some(first) = pieces.get(done).map(|piece| piece.range().start) {
            let end = pieces.partition_point(|piece| piece.range().end <= first + plan.batch_frames);
            let rows = self.split(planes, first..pieces[end - 1].range().end)?;
            let out = match plan.histogram {
                Some(_) => partials,
                None if needs_no_fold => launches.values().part(plan.bytes_of(done)..plan.bytes_of(end)),
                None => partials.part(plan.bytes_of(done)..plan.bytes_of(end)),
            };
            self.fuse(rows, runs.pieces.start + done..runs.pieces.start + end, out)?;
            if let Some(histogram) = plan.histogram {
                self.count(histogram, end - done)?;
            }
            done = end;
        }
        if plan.histogram.is_none() && !needs_no_fold {
            self.fold(runs)?;
        }
        Ok(Some(self.fused_threads()))
    }

    /// What the first pass of a transform is specialised by, and what later ones are.
    fn input_constants(&self, pass: usize) -> Vec<Constant> {
        let is_narrow = pass == 0 && planes::is_narrow(self.launches.shape.layout.format);
        vec![self.launches.fetch_constant(), ("narrow", is_narrow.into()), ("windowed", (pass == 0).into())]
    }

    /// The planes from which the fused kernel takes `frames`.
    fn split(&self, mut planes: Planes, frames: Range<usize>) -> Result<Planes, Error> {
        let Self { launches, plan, tables } = self;
        for (pass, split) in plan.passes.splits.iter().enumerate() {
            let (scratch, columns) = (&launches.buffers.scratch[pass], split.columns());
            let (rows, pitch) = (planes.count as usize * split.rows(), frames.len() * columns);
            let arguments = SplitArguments {
                planes,
                window: tables.at(tables.offsets.window),
                twiddles: tables.at(tables.offsets.twiddles[pass]),
                rows: scratch.region().room(rows * pitch * PAIR_BYTES),
                frames: Stretch::of(frames.clone()),
                columns: columns as u32,
                frames_per_thread: SPLIT_FRAMES as u32,
            };
            let threads = whole_warps(launches.asked_threads(), ROOMY_THREADS);
            let grid = Grid::covering(
                columns,
                threads,
                [frames.len().div_ceil(SPLIT_FRAMES), planes.count as usize],
            );
            let module = if split.parts == 1 { "split_real" } else { "split_iq" };
            // SAFETY: the planes hold these frames, and the scratch has room for their rows.
            unsafe { launches.launch((module, "split"), &self.input_constants(pass), grid, &arguments) }?;
            planes =
                Planes::new(scratch.source(), rows, 2, pitch, -((frames.start * columns) as isize), columns);
        }
        Ok(planes)
    }

    fn fused_threads(&self) -> usize {
        let shared_bytes = self.launches.card.context.capacity.shared_bytes;
        self.plan.passes.fused.threads_per_block(self.launches.asked_threads(), shared_bytes)
    }

    /// `pieces` are places in the list of stretches.
    fn fuse(&self, planes: Planes, pieces: Range<usize>, out: Region) -> Result<(), Error> {
        let Self { launches, plan, tables } = self;
        let (fused, pass, offsets) = (plan.passes.fused, plan.passes.splits.len(), &tables.offsets);
        let teams = pieces.len() * planes.count as usize;
        let arguments = FusedArguments {
            planes,
            tables: [offsets.window, offsets.middle_roots, offsets.last_roots, offsets.unfolding_roots]
                .map(|offset| tables.at(offset)),
            pieces: launches.stretch_address(pieces.start),
            spectra: out.room(plan.bytes_of(pieces.len())),
            teams: teams as u32,
        };
        // A tile of floats holds only one frame.
        let keeps_tiles = pass == 0
            && planes::is_narrow(launches.shape.layout.format)
            && fused.has_room_for_tiles(launches.card.context.capacity.shared_bytes);
        let held = fused.held_tables(plan.reductions.count(), pass == 0).map(usize::from);
        let mut constants = self.input_constants(pass);
        constants.extend([plan.reductions_constant(), ("keeps_tiles", keeps_tiles.into())]);
        constants.extend(["holds_window", "holds_middle_roots", "holds_last_roots"].into_iter().zip(held));
        let threads = self.fused_threads();
        let shared_bytes = Fused::shared_bytes(threads, keeps_tiles);
        let grid = Grid { shared_bytes, ..Grid::covering(teams * fused.team(), threads, [1, 1]) };
        let module = format!("spectra_{}_{}", if fused.parts == 1 { "real" } else { "iq" }, fused.size);
        // SAFETY: the planes hold the frames of these pieces, and `out` has room for their spectra.
        unsafe { launches.launch((&module, "spectra"), &constants, grid, &arguments) }
    }

    fn partials(&self) -> (Partials, [Constant; 3]) {
        let (Self { launches, plan, .. }, layout) = (self, self.launches.shape.layout);
        let partials = Partials {
            values: launches.buffers.partial_spectra.region().address,
            fft: plan.transform.fft as u32,
            channels: layout.channels as u32,
            rows: plan.passes.rows() as u32,
            places: plan.passes.fused.bins() as u32,
        };
        (
            partials,
            [
                plan.reductions_constant(),
                ("splits", plan.passes.splits.len()),
                ("parts", layout.format.parts()),
            ],
        )
    }

    fn fold(&self, runs: &Pieces) -> Result<(), Error> {
        let (launches, (partials, constants)) = (self.launches, self.partials());
        let depth = (runs.pieces.len() / runs.wholes.len() / FOLDED_PIECES)
            .next_power_of_two()
            .min(MAX_THREADS / WARP);
        let width = (ROOMY_THREADS / depth).max(WARP);
        let blocks_per_run = self.plan.piece_values.div_ceil(width);
        let arguments = FoldArguments {
            partials,
            runs: launches.stretch_address(runs.wholes.start),
            out: launches.values().address,
            blocks_per_run: blocks_per_run as u32,
        };
        let grid = Grid {
            blocks: [runs.wholes.len() * blocks_per_run, 1, 1],
            threads: [width, depth],
            shared_bytes: 0,
        };
        // SAFETY: it reads what the fused kernel wrote, and writes the values of the block's runs.
        unsafe { launches.launch(("fold", "fold"), &constants, grid, &arguments) }
    }

    fn count(&self, histogram: &Histogram, frames: usize) -> Result<(), Error> {
        let (launches, (partials, constants)) = (self.launches, self.partials());
        let frames_per_thread = COUNTED_FRAMES.max(frames.div_ceil(MAX_GRID_HEIGHT));
        let arguments = CountArguments {
            partials,
            column_of_bin: self.tables.at(self.tables.offsets.column_of_bin),
            counts: launches.values().address,
            frames: frames as u32,
            frames_per_thread: frames_per_thread as u32,
            rows: histogram.rows as u32,
            columns: histogram.columns as u32,
            low_db: histogram.low_db,
            rows_per_db: histogram.rows as f32 / (histogram.high_db - histogram.low_db),
        };
        let grid = Grid::covering(
            self.plan.piece_values,
            launches.threads(),
            [frames.div_ceil(frames_per_thread), 1],
        );
        // SAFETY: it reads what the fused kernel wrote, and counts only in rows and columns that exist.
        unsafe { launches.launch(("fold", "count"), &constants, grid, &arguments) }
    }
}
