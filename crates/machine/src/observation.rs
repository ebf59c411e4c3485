//! What is noted of a block that stands for others.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use smallvec::SmallVec;

use crate::{
    machine::Loops,
    regularity::{Movement, Regularity, Room},
};

#[derive(Clone, Default)]
pub struct Observation {
    /// The rank of its cluster among those that run.
    pub rank: u64,
    /// The machine's replayed work when it started.
    pub first_work: u64,
    /// The least room that each guard has had, and each access within its array.
    pub guard_rooms: Vec<Room>,
    pub array_rooms: Vec<Room>,
    pub streams: BTreeMap<StreamKey, UsedLines>,
    /// Whether turns were counted that are not known to be like those that ran.
    pub is_approximate: bool,
}

/// Accesses to global memory whose addresses move alike.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct StreamKey {
    pub array: u32,
    pub writes: bool,
    pub through_l1: bool,
    /// Bytes for each period of each axis of the grid. `None` if the addresses are not followed.
    pub block_steps: Option<[i64; 3]>,
    /// For each loop whose turns stand for later ones: the bytes to the next such turns, and how many
    /// there are.
    pub turns: SmallVec<[(i64, u64); 2]>,
    /// The outermost loop around them, if any turns in it stand for later ones.
    pub long_loop: Option<u32>,
}

#[derive(Clone, Default)]
pub struct UsedLines {
    /// By address over the size of a line, with the bytes.
    pub lines: Vec<(i64, u128)>,
    pub l2_bytes: u64,
}

impl Observation {
    pub fn new(regularity: &Regularity, rank: u64, first_work: u64) -> Self {
        Self {
            rank,
            first_work,
            guard_rooms: vec![Room::ENDLESS; regularity.guards.len()],
            array_rooms: vec![Room::ENDLESS; regularity.accesses.len()],
            ..Self::default()
        }
    }
}

impl StreamKey {
    /// Of reads that move so, by a warp that is in these loops.
    pub fn new(array: u32, through_l1: bool, movement: &Movement, loops: &Loops) -> Self {
        let [x, y, z] = movement.block;
        let block_steps = x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]);
        let mut key = Self {
            array,
            writes: false,
            through_l1,
            block_steps,
            turns: SmallVec::new(),
            long_loop: None,
        };
        for (depth, periods, times) in loops.standing() {
            let step = movement.loops.get(depth).copied().flatten();
            key.block_steps = key.block_steps.filter(|_| step.is_some());
            key.turns.push((step.unwrap_or(0).wrapping_mul(periods as i64), times));
            key.long_loop = movement.outer_loop;
        }
        key
    }

    /// How many requests each one stands for.
    pub fn times(&self) -> u64 {
        self.turns.iter().map(|&(_, count)| count).product()
    }
}
