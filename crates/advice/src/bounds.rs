//! Bounds on the work that advice does beyond the run that was asked for.

/// Findings about waste in one report, the most wasteful accesses first. Past it, only the first
/// finding of each cause is kept.
pub const WASTE_FINDINGS: usize = 256;
/// Findings of one kind that carry a fix, which holds a copy of the whole text.
pub const FINDINGS_WITH_FIXES: usize = 16;

/// Simulator fuel for a whole fix search: a few seconds.
pub const FIX_FUEL: u64 = 600_000_000;
/// A run of up to this many steps is repeated whole to verify a fix. Of a longer one, a sample is.
pub const WHOLE_RERUN_STEPS: u64 = 5_000;
/// The same for a cure for stale reads, which a sample may not show.
pub const WHOLE_CURE_STEPS: u64 = 50_000;
/// Blocks in the sample that verifies a layout.
pub const LAYOUT_SAMPLE: u32 = 2;
/// A block that issues more instructions than this is a sample by itself.
pub const HEAVY_BLOCK_INSTRUCTIONS: u64 = 100_000;
/// Blocks in the sample that verifies a cure for stale reads, which take several SMs.
pub const CURE_SAMPLE: u32 = 8;
/// Shared arrays for which a layout is sought, the most conflicted first.
pub const FIXED_ARRAYS: usize = 8;
/// Distinct requests to one array on which layouts are scored.
pub const SCORED_PATTERNS: usize = 512;
/// The share of an array's conflicts that a fix must remove. Less can be luck with the data.
pub const LEAST_GAIN_PERCENT: u64 = 20;
/// Seeded schedules under which a cure is verified, besides the three fixed ones.
pub const CURE_SEEDS: u32 = 3;
/// Races for which a cure is sought, the edits that one may add up, and the runs that it may try.
pub const CURED_RACES: usize = 4;
pub const RACE_EDITS: usize = 3;
pub const RACE_TRIALS: usize = 16;
/// Simulator fuel for all of them, and what compiling each launch anew is charged. A program of more
/// launches than this would use it up before one cure was verified.
pub const RACE_FUEL: u64 = 120_000_000;
pub const LAUNCH_FUEL: u64 = 800_000;
pub const CURED_LAUNCHES: usize = 16;
/// Simulator fuel for the weak runs that verify one such cure.
pub const WEAK_CURE_FUEL: u64 = 4_000_000;

/// Seeded schedules that are tried besides the three fixed ones.
pub const SCHEDULE_SEEDS: u32 = 29;
/// Simulator fuel after which no further schedule is begun.
pub const SCHEDULES_FUEL: u64 = 400_000_000;
/// Of a launch that is too large to run whole, each schedule runs the blocks that issue about this
/// many instructions, within these bounds.
pub const SCHEDULED_INSTRUCTIONS: u64 = 500_000;
pub const SCHEDULED_BLOCKS: (u64, u64) = (2, 64);
/// Simulator fuel for the search for weak outcomes, and the seeds that it tries if it is not exhaustive.
pub const WEAK_FUEL: u64 = 240_000_000;
pub const WEAK_SEEDS: u32 = 24;
/// The search stops at this many distinct results. Unless it was exhaustive, it adds only a few.
pub const LISTED_OUTCOMES: usize = 256;
pub const SAMPLED_OUTCOMES: usize = 8;
/// Scalars of a buffer that are searched for what sets an outcome apart.
pub const COMPARED_SCALARS: usize = 4096;

/// Simulator fuel for one device of a comparison.
pub const DEVICE_FUEL: u64 = 400_000_000;
/// Simulator fuel for a whole sweep, shared evenly by its points.
pub const SWEEP_FUEL: u64 = 4_000_000_000;
/// Values in one sweep.
pub const SWEEP_VALUES: usize = 1024;
