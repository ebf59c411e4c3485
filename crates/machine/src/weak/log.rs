//! What the threads of a weak run did to the locations that are followed.

use alloc::vec::Vec;

use warplens_ir::Semantics;
use warplens_model::DeedKind;
use warplens_source::Span;

use super::Thread;
use crate::limits;

#[derive(Clone)]
pub struct Logged {
    pub kind: DeedKind,
    pub launch: usize,
    pub thread: Thread,
    pub step: u32,
    /// The steps of its block's latest barrier, and of its lane's latest `__syncwarp`.
    pub barrier: u32,
    pub meeting: u32,
    pub span: Span,
    pub semantics: Semantics,
    pub is_volatile: bool,
    /// Absent for a fence.
    pub target: Option<Target>,
    pub read: Option<u128>,
    pub written: Option<u128>,
    pub source: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub array: u32,
    pub offset: i64,
    pub width: u8,
    /// By position in the log's landings.
    pub landings: u32,
}

#[derive(Clone, Default)]
pub struct Log {
    pub deeds: Vec<Logged>,
    /// For each location its writes, in an order in which they could have reached memory.
    pub landings: Vec<Vec<u32>>,
}

impl Log {
    /// Nothing is reordered from then on, since it could not be explained.
    pub fn is_full(&self) -> bool {
        self.deeds.len() >= limits::LOGGED_ACCESSES
    }

    pub fn add(&mut self, deed: Logged) -> Option<u32> {
        let position = (!self.is_full()).then_some(self.deeds.len() as u32)?;
        self.deeds.push(deed);
        Some(position)
    }

    pub fn add_location(&mut self) -> u32 {
        self.landings.push(Vec::new());
        self.landings.len() as u32 - 1
    }

    /// Puts a write just before the first of those that it is to precede, or else last.
    pub fn land(&mut self, location: u32, write: u32, precedes: &[u32]) {
        let landings = &mut self.landings[location as usize];
        let first = match precedes {
            [] => None,
            _ => landings.iter().position(|it| precedes.contains(it)),
        };
        landings.insert(first.unwrap_or(landings.len()), write);
    }
}
