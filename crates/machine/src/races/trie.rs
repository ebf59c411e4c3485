//! A map whose copies share their parts, so that joining two of them costs only their difference. A
//! lock that has passed through ten thousand blocks then costs its next holder no more than its first.
//!
//! It is the big-endian Patricia tree of Okasaki and Gill's "Fast Mergeable Integer Maps".

use alloc::rc::Rc;

/// A value that only ever grows.
pub trait Join: Clone {
    /// The least that holds both. `work` grows by the steps taken.
    fn joined(&self, other: &Self, work: &mut u64) -> Self;

    /// Whether they are the same at a glance. Equal values may be taken for different.
    fn is(&self, other: &Self) -> bool;

    fn join(&mut self, other: &Self, work: &mut u64) {
        *self = self.joined(other, work);
    }
}

impl Join for u32 {
    fn joined(&self, other: &Self, _: &mut u64) -> Self {
        *self.max(other)
    }

    fn is(&self, other: &Self) -> bool {
        self == other
    }
}

#[derive(Clone)]
pub struct Trie<V>(Option<Rc<Node<V>>>);

struct Node<V> {
    /// Some key below it. All of them agree in the bits above `bit`.
    key: u64,
    /// The bit in which its halves differ, or 0 for a leaf.
    bit: u64,
    below: Below<V>,
}

enum Below<V> {
    Leaf(V),
    Halves([Rc<Node<V>>; 2]),
}

impl<V> Default for Trie<V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<V: Join> Trie<V> {
    pub fn of(key: u64, value: V) -> Self {
        Self(Some(Rc::new(Node { key, bit: 0, below: Below::Leaf(value) })))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, key: u64) -> Option<&V> {
        let mut node = self.0.as_deref()?;
        loop {
            match &node.below {
                Below::Leaf(value) => return (node.key == key).then_some(value),
                Below::Halves(halves) => node = &halves[node.side(key)],
            }
        }
    }

    /// Joins a value with what the key has.
    pub fn add(&mut self, key: u64, value: V, work: &mut u64) {
        self.join(&Self::of(key, value), work);
    }
}

impl<V: Join> Join for Trie<V> {
    fn joined(&self, other: &Self, work: &mut u64) -> Self {
        Self(match (&self.0, &other.0) {
            (Some(a), Some(b)) => Some(union(a, b, work)),
            (a, b) => a.as_ref().or(b.as_ref()).cloned(),
        })
    }

    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}

impl<V> Node<V> {
    fn side(&self, key: u64) -> usize {
        usize::from(key & self.bit != 0)
    }
}

/// It gives one of its arguments wherever it can, which is what keeps the parts shared.
fn union<V: Join>(a: &Rc<Node<V>>, b: &Rc<Node<V>>, work: &mut u64) -> Rc<Node<V>> {
    if Rc::ptr_eq(a, b) {
        return b.clone();
    }
    *work += 1;
    let (a, b) = if a.bit < b.bit { (b, a) } else { (a, b) };
    let parting = (a.key ^ b.key).checked_ilog2().map_or(0, |place| 1 << place);
    if parting > a.bit {
        let halves = if a.key & parting == 0 { [a, b] } else { [b, a] }.map(Rc::clone);
        return Rc::new(Node { key: a.key, bit: parting, below: Below::Halves(halves) });
    }
    let below = match (&a.below, &b.below) {
        (Below::Halves(ours), Below::Halves(theirs)) if a.bit == b.bit => {
            Below::Halves([0, 1].map(|side| union(&ours[side], &theirs[side], work)))
        }
        (Below::Halves(ours), _) => {
            let (mut halves, side) = (ours.clone(), a.side(b.key));
            halves[side] = union(&ours[side], b, work);
            Below::Halves(halves)
        }
        (Below::Leaf(ours), Below::Leaf(theirs)) => Below::Leaf(ours.joined(theirs, work)),
        (Below::Leaf(_), Below::Halves(_)) => unreachable!("`a` is at least as high as `b`"),
    };
    let is_unchanged = |node: &&Rc<Node<V>>| match (&node.below, &below) {
        (Below::Leaf(old), Below::Leaf(new)) => old.is(new),
        (Below::Halves(old), Below::Halves(new)) => {
            Rc::ptr_eq(&old[0], &new[0]) && Rc::ptr_eq(&old[1], &new[1])
        }
        _ => false,
    };
    match [b, a].into_iter().find(is_unchanged) {
        Some(node) => node.clone(),
        None => Rc::new(Node { key: a.key, bit: a.bit, below }),
    }
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeMap;

    use super::*;
    use crate::random;

    #[test]
    fn joins_agree_with_an_ordinary_map() {
        let mut maps: [(Trie<u32>, BTreeMap<u64, u32>); 4] = Default::default();
        let key = |draw: u64| (draw % 24) << (draw / 24 % 3 * 29);
        for turn in 0..600 {
            let [to, from, at, value] = [0, 1, 2, 3].map(|stream| random::at(stream, turn));
            let (mut trie, mut map) = maps[from as usize % 4].clone();
            trie.add(key(at), value as u32, &mut 0);
            map.entry(key(at))
                .and_modify(|it| *it = (value as u32).max(*it))
                .or_insert(value as u32);
            let (target, expected) = &mut maps[to as usize % 4];
            target.join(&trie, &mut 0);
            for (key, value) in map {
                expected.entry(key).and_modify(|it| *it = value.max(*it)).or_insert(value);
            }
            assert!((0..72).map(key).all(|key| target.get(key) == expected.get(&key)));
        }
    }
}
