/// The most operations of a program whose executions are enumerated. The work is exponential in it.
pub const OPERATIONS: usize = 16;
/// The most writes to one location, and the most `fence.sc`, since each order of them is tried.
pub const ORDERED_OPERATIONS: usize = 5;
