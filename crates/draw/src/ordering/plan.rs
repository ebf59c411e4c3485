//! Which of an execution's deeds are drawn, and in which row and column.

use alloc::vec::Vec;

use warplens_model::{Deed, Execution, Overtaking};

const MOST_THREADS: usize = 4;
const MOST_DEEDS: usize = 16;
const MOST_OVERTAKINGS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Row<'a> {
    /// By position in the execution's deeds.
    Deed(usize),
    /// Where the slow access takes effect at last, in the column of the one that passed it.
    Arrival(&'a Overtaking),
}

pub struct Plan<'a> {
    pub deeds: &'a [Deed],
    pub overtakings: Vec<&'a Overtaking>,
    /// A deed of each column's thread.
    pub threads: Vec<&'a Deed>,
    pub rows: Vec<Row<'a>>,
    /// How many deeds have no row.
    pub left_out: usize,
}

fn thread_of(deed: &Deed) -> (u32, u64, u32, u32) {
    (deed.launch, deed.block, deed.warp, deed.lane)
}

impl<'a> Plan<'a> {
    /// The overtakings come first, then what passed between threads, and then the latest deeds.
    pub fn new(Execution { deeds, overtakings }: &'a Execution) -> Self {
        let pair = |it: &Overtaking| [it.slow as usize, it.fast as usize];
        let telling = || overtakings.iter().take(MOST_OVERTAKINGS);
        let source = |at: usize| Some(deeds[at].source? as usize).filter(|&it| it < deeds.len());
        let messages = (0..deeds.len()).rev().filter_map(|at| Some([at, source(at)?]));
        let wanted = telling().map(pair).chain(messages).flatten().chain((0..deeds.len()).rev());

        let (mut threads, mut shown) = (Vec::<&Deed>::new(), Vec::new());
        for (at, deed) in wanted.filter_map(|at| Some((at, deeds.get(at)?))) {
            let is_known = threads.iter().any(|it| thread_of(it) == thread_of(deed));
            let fits = shown.len() < MOST_DEEDS && (is_known || threads.len() < MOST_THREADS);
            if fits && !shown.contains(&at) {
                threads.extend((!is_known).then_some(deed));
                shown.push(at);
            }
        }
        threads.sort_by_key(|deed| thread_of(deed));
        shown.sort_unstable();

        let is_shown = |it: &&Overtaking| pair(it).iter().all(|at| shown.contains(at));
        let overtakings: Vec<_> = telling().filter(is_shown).collect();
        let mut rows = Vec::new();
        for &at in &shown {
            rows.push(Row::Deed(at));
            let ended = overtakings.iter().filter(|it| it.slow.max(it.fast) as usize == at);
            rows.extend(ended.map(|&it| Row::Arrival(it)));
        }
        Self { deeds, overtakings, threads, rows, left_out: deeds.len() - shown.len() }
    }

    /// The deed that a row tells of.
    pub fn deed(&self, row: Row<'_>) -> &'a Deed {
        match row {
            Row::Deed(at) => &self.deeds[at],
            Row::Arrival(overtaking) => &self.deeds[overtaking.slow as usize],
        }
    }

    pub fn column(&self, row: Row<'_>) -> usize {
        let deed = match row {
            Row::Deed(at) => &self.deeds[at],
            Row::Arrival(overtaking) => &self.deeds[overtaking.fast as usize],
        };
        self.threads.iter().position(|it| thread_of(it) == thread_of(deed)).unwrap_or(0)
    }

    pub fn row_of(&self, deed: u32) -> Option<usize> {
        self.rows.iter().position(|row| *row == Row::Deed(deed as usize))
    }
}
