//! Whether an interleaving explains a weak run. One does unless the order of each thread's accesses
//! and the order in which they met in memory form a cycle.

use alloc::{collections::VecDeque, vec, vec::Vec};

use hashbrown::HashMap;
use warplens_model::OvertakingKind;

use super::log::Log;

/// Edges from which a cycle is looked for. Nearly always the first is on one.
const TRIED: usize = 64;

/// One access took effect in memory before another.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub first: u32,
    pub then: u32,
    /// What it is called if `first` was made later.
    pub kind: OvertakingKind,
}

/// The deeds of the log, and after them the barriers. An edge of program order has no kind.
struct Graph(Vec<Vec<(u32, Option<OvertakingKind>)>>);

/// The meetings on a shortest cycle through the first overtaking that is on any.
pub fn find(log: &Log) -> Option<Vec<Meeting>> {
    let mut graph = Graph(vec![Vec::new(); log.deeds.len()]);
    graph.add_meetings(log);
    let overtakings: Vec<Meeting> = graph.meetings().filter(|it| it.first > it.then).collect();
    if overtakings.is_empty() {
        return None;
    }
    graph.add_program_order(log);
    let tangled = graph.tangled();
    let is_tangled = |it: &Meeting| tangled[it.first as usize] && tangled[it.then as usize];
    overtakings.into_iter().filter(is_tangled).take(TRIED).find_map(|it| graph.close(it))
}

impl Graph {
    fn link(&mut self, from: u32, to: u32, kind: Option<OvertakingKind>) {
        self.0[from as usize].push((to, kind));
    }

    fn meetings(&self) -> impl Iterator<Item = Meeting> {
        (0..).zip(&self.0).flat_map(|(first, edges)| {
            edges.iter().filter_map(move |&(then, kind)| Some(Meeting { first, then, kind: kind? }))
        })
    }

    fn add_meetings(&mut self, log: &Log) {
        let mut next_write = HashMap::new();
        for pair in log.landings.iter().flat_map(|writes| writes.windows(2)) {
            next_write.insert(pair[0], pair[1]);
            self.link(pair[0], pair[1], Some(OvertakingKind::StorePassedStore));
        }
        for (at, deed) in (0..).zip(&log.deeds).filter(|(_, deed)| deed.read.is_some()) {
            let missed = match (deed.source, deed.target) {
                (Some(source), _) => {
                    self.link(source, at, Some(OvertakingKind::StorePassedLoad));
                    next_write.get(&source)
                }
                (None, target) => target.and_then(|it| log.landings[it.landings as usize].first()),
            };
            if let Some(&missed) = missed.filter(|&&write| write != at) {
                self.link(at, missed, Some(OvertakingKind::LoadPassedStore));
            }
        }
    }

    fn add_program_order(&mut self, log: &Log) {
        let mut latest = HashMap::new();
        // For each block and each warp: the step of its latest barrier, and what was done since.
        let mut phases: HashMap<_, (u32, Vec<u32>)> = HashMap::new();
        for (at, deed) in (0..).zip(&log.deeds) {
            if let Some(before) = latest.insert((deed.launch, deed.thread), at) {
                self.link(before, at, None);
            }
            let warp = deed.thread.warp;
            for (group, step) in
                [((warp / 32, None), deed.barrier), ((0, Some(warp)), deed.meeting)]
            {
                let (since, members) = phases.entry((deed.launch, group)).or_default();
                if members.is_empty() || step > *since {
                    let barrier = self.0.len() as u32;
                    self.0.push(Vec::new());
                    members.drain(..).for_each(|member| self.link(member, barrier, None));
                    *since = step;
                    members.push(barrier);
                }
                if step == *since {
                    self.link(members[0], at, None);
                    members.push(at);
                }
            }
        }
    }

    /// The nodes that a cycle leads to and that lead to a cycle.
    fn tangled(&self) -> Vec<bool> {
        let forward: Vec<Vec<u32>> =
            self.0.iter().map(|edges| edges.iter().map(|edge| edge.0).collect()).collect();
        let mut backward = vec![Vec::new(); forward.len()];
        for (from, edges) in (0..).zip(&forward) {
            edges.iter().for_each(|&to| backward[to as usize].push(from));
        }
        let unpeeled = |edges: &[Vec<u32>], opposite: &[Vec<u32>]| {
            let mut waiting: Vec<usize> = opposite.iter().map(Vec::len).collect();
            let mut free: Vec<usize> = (0..waiting.len()).filter(|&at| waiting[at] == 0).collect();
            while let Some(node) = free.pop() {
                for to in edges[node].iter().map(|&to| to as usize) {
                    waiting[to] -= 1;
                    free.extend((waiting[to] == 0).then_some(to));
                }
            }
            waiting
        };
        let (after, before) = (unpeeled(&forward, &backward), unpeeled(&backward, &forward));
        after.iter().zip(before).map(|(&after, before)| after > 0 && before > 0).collect()
    }

    /// The meetings on the shortest way back to where this one starts, with itself.
    fn close(&self, meeting: Meeting) -> Option<Vec<Meeting>> {
        let mut reached_by = HashMap::new();
        let mut pending = VecDeque::from([meeting.then]);
        while !reached_by.contains_key(&meeting.first) {
            let node = pending.pop_front()?;
            for &(to, kind) in &self.0[node as usize] {
                if to != meeting.then && reached_by.try_insert(to, (node, kind)).is_ok() {
                    pending.push_back(to);
                }
            }
        }
        let (mut cycle, mut then) = (vec![meeting], meeting.first);
        while let Some(&(first, kind)) = reached_by.get(&then) {
            cycle.extend(kind.map(|kind| Meeting { first, then, kind }));
            then = first;
        }
        Some(cycle)
    }
}
