//! Limits and default budgets. `docs/limits.md` explains them.

/// Work, in units of about one warp instruction.
pub const DEFAULT_INSTRUCTIONS: u64 = 600_000_000;
/// The simulator's own memory, by the fixed estimates in [`cost`].
pub const DEFAULT_MEMORY_BYTES: u64 = 768 << 20;
pub const DEFAULT_OUTPUT_BYTES: u64 = 1 << 20;
/// Steps are kept in 32 bits.
pub const STEPS: u32 = u32::MAX - 1;

/// The work that all launches which run whole may take, unless everything was asked for. It is about a
/// third of a second. They may take this much memory.
pub const WHOLE_WORK: u64 = 30_000_000;
pub const WHOLE_MEMORY_BYTES: u64 = 128 << 20;
/// A launch gets this many times its share if a later one takes addresses from what it writes.
pub const INDEX_BONUS: u64 = 4;
/// A launch this small runs whole, whatever earlier ones have taken.
pub const SMALL_WORK: u64 = 200_000;
pub const SMALL_MEMORY_BYTES: u64 = 2 << 20;
/// A launch whose needs cannot be foreseen runs whole if it has no more warps than this.
pub const UNFORESEEN_WARPS: u64 = 1 << 15;
/// The most that is spent on foreseeing them.
pub const PROBE_WORK: u64 = 12_000_000;
/// The work that all estimates aim to take together. One block may take this part of a launch's share
/// before even its irregular loops are carried forward.
pub const SURVEY_WORK: u64 = 56_000_000;
pub const LEAST_SAMPLES: u64 = 112;
/// For one launch: the most blocks that are run to find classes, drawn at random, and run in a row.
pub const EXPLORED_BLOCKS: u64 = 2048;
pub const SAMPLED_BLOCKS: u64 = 1024;
pub const CLUSTERED_BLOCKS: u64 = 512;
/// The work of the first wave, from which partition camping is estimated.
pub const FIRST_WAVE_WORK: u64 = 6_000_000;
/// The longest periods that are looked for, in blocks and in turns.
pub const BLOCK_PERIOD: u64 = 256;
pub const LOOP_PERIOD: u64 = 64;
/// The entries of the footprints that are built for one figure. Past that they are extrapolated.
pub const FOOTPRINT_STRETCHES: usize = 1 << 19;
/// A loop of this many turns would take a GPU over an hour, and is called endless.
pub const ENDLESS_TURNS: u64 = 1 << 40;
/// A loop is named if a budget ends the run after this many of its turns.
pub const SUSPECT_TURNS: u64 = 50_000;
/// The totals of all launches have to fit in 64 bits.
pub const COUNTABLE_WORK: u64 = 1 << 50;

pub const SMS: u32 = 1024;
/// Each has a window of the address space.
pub const ARRAYS: usize = 60_000;
pub const DUMPED_SCALARS: u64 = 1 << 24;
pub const BUFFER_BYTES: u64 = 1 << 46;
/// Texels along one axis of a texture or a surface.
pub const TEXTURE_EXTENT: i64 = 1 << 17;
/// What ptxas allows a kernel's `__shared__` arrays, on any device.
pub const STATIC_SHARED_BYTES: u32 = 48 << 10;
/// For each thread, as on the hardware.
pub const LOCAL_BYTES: u64 = 512 << 10;
/// Findings of one kind. Further ones are dropped.
pub const FINDINGS: usize = 100;
pub const RECORDED_PATTERNS: usize = 4096;

/// Under the weak schedule: the accesses that a location remembers, without a seed and with one.
pub const WINDOW: usize = 32;
pub const RANDOM_WINDOW: usize = 12;
/// Of a launch with more threads than this, only a share of the plainly accessed locations is followed.
pub const FOLLOWED_THREADS: u64 = 512;
/// The accesses and the choices of one run, after which nothing more is reordered.
pub const LOGGED_ACCESSES: usize = 1 << 16;
pub const WEAK_CHOICES: usize = 512;
/// The steps for which a thread waits for a write that may never come.
pub const WAITED_STEPS: u32 = 4096;
/// Executions that have been found and not yet run.
pub const PENDING_EXECUTIONS: usize = 1 << 14;
/// An execution with more deeds than this is shown by its cycle alone.
pub const SHOWN_DEEDS: usize = 24;

/// Bulk copies that are kept in flight for one barrier or one thread. Past that the oldest lands.
pub const COPIES_IN_FLIGHT: usize = 256;
/// The latest groups of copies or products, and the latest proxy fences of a block, that are remembered.
pub const REMEMBERED_GROUPS: usize = 64;
pub const REMEMBERED_PROXY_FENCES: usize = 128;
/// The accesses that a line of shared and of global memory keeps, to be held against asynchronous ones.
pub const SHARED_TRACE: usize = 48;
pub const GLOBAL_TRACE: usize = 8;
/// How often waits time out, with nothing else happening, before they are called a deadlock.
pub const TIMEOUTS: usize = 1 << 15;
/// The steps of the search for early uses of a product's result. Later ones are not found.
pub const PRODUCT_ANALYSIS_WORK: usize = 4_000_000;
/// The greatest count of an `mbarrier`, of arrivals or of bytes.
pub const BARRIER_COUNT: i64 = (1 << 20) - 1;

/// What things count against the budgets. These are not `size_of`, so that all targets agree.
pub mod cost {
    pub const REQUEST: u64 = 12;
    /// For each line of global memory that a request touches.
    pub const LINE: u64 = 48;
    /// An operation that goes lane by lane.
    pub const LANEWISE: u64 = 48;
    /// For each word that is used as a flag, once anything has been published.
    pub const FLAG: u64 = 8;
    /// For each way of placing a lane's access under the weak schedule, if its location has no past.
    pub const FOLLOWED: u64 = 80;
    pub const MMA: u64 = 1000;
    /// For each column of a warp's part in a `wgmma`: reading it, and working it out.
    pub const PRODUCT_READ: u64 = 3;
    pub const PRODUCT_COLUMN: u64 = 16;
    /// For each 16 bytes of a bulk copy.
    pub const CHUNK: u64 = 2;
    pub const WARP_START: u64 = 8;
    pub const GUARD: u64 = 12;
    /// Taking the counts and the footprint of one block.
    pub const BLOCK_SURVEY: u64 = 2000;

    pub const LINE_BYTES: u64 = 192;
    /// For a line that could race, apart from its list of accesses.
    pub const SHADOW_BYTES: u64 = 128;
    /// With a shadow and one access.
    pub const WRITTEN_LINE_BYTES: u64 = LINE_BYTES + SHADOW_BYTES + 44;
    pub const SHARED_LINE_BYTES: u64 = 320;
    pub const FLAG_BYTES: u64 = 512;
    pub const LOCATION_BYTES: u64 = 2048;
    pub const TRACE_BYTES: u64 = 64;
    pub const CHUNK_BYTES: u64 = 32;
    pub const ROW_BYTES: u64 = 128;
}
