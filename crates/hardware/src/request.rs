//! One memory instruction of one warp, and sets of its lanes.

use crate::WARP;

/// The address that each lane of a warp gives to one memory instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// Multiples of `width`. Those of inactive lanes are ignored.
    pub addresses: [u64; WARP],
    /// Bit `n` is set if lane `n` takes part.
    pub active: u32,
    /// Bytes for each lane: 1, 2, 4, 8 or 16.
    pub width: u8,
}

impl Request {
    /// A request from each lane's address, or `None` for an inactive lane.
    pub fn from_fn(width: u8, address: impl Fn(usize) -> Option<u64>) -> Self {
        let mut request = Self { addresses: [0; WARP], active: 0, width };
        for lane in 0..WARP {
            if let Some(address) = address(lane) {
                request.addresses[lane] = address;
                request.active |= 1 << lane;
            }
        }
        request
    }

    /// The lowest lane of `among` for each distinct address.
    pub(crate) fn distinct(&self, among: u32) -> u32 {
        let mut seen = Keys::new();
        let mut leaders = 0;
        for lane in lanes(among) {
            let known = seen.len();
            leaders |= u32::from(seen.position(self.addresses[lane]) == known) << lane;
        }
        leaders
    }

    /// The lanes of `among` whose `address >> shift` is that of `lane`.
    pub(crate) fn sharing(&self, among: u32, lane: usize, shift: u32) -> u32 {
        let key = self.addresses[lane] >> shift;
        select(among, |other| self.addresses[other] >> shift == key)
    }
}

/// The lanes of a mask, lowest first.
pub fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        (mask != 0).then(|| {
            let lane = lowest(mask);
            mask &= mask - 1;
            lane
        })
    })
}

/// The lowest lane of a mask that is not empty.
pub fn lowest(mask: u32) -> usize {
    mask.trailing_zeros() as usize % WARP
}

pub(crate) fn select(among: u32, keep: impl Fn(usize) -> bool) -> u32 {
    lanes(among).fold(0, |mask, lane| mask | u32::from(keep(lane)) << lane)
}

/// The lanes of `among`, sorted into those with the same key, by their lowest lane.
pub fn classes(mut among: u32, key: &dyn Fn(usize) -> u64) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        (among != 0).then(|| {
            let first = key(lowest(among));
            let class = select(among, |lane| key(lane) == first);
            among &= !class;
            class
        })
    })
}

/// The active lanes of each aligned run of `size` lanes that has any.
pub(crate) fn groups(active: u32, size: u32) -> impl Iterator<Item = u32> {
    let run = u32::MAX >> (32 - size);
    (0..32 / size).map(move |n| active & run << (n * size)).filter(|&group| group != 0)
}

/// Numbers up to 32 distinct keys in order of appearance: a hash set that fits on the stack.
pub(crate) struct Keys {
    keys: [u64; WARP],
    /// One more than a position in `keys`, or 0. Mostly empty, so that probes rarely collide.
    slots: [u8; 256],
    len: usize,
}

impl Keys {
    pub fn new() -> Self {
        Self { keys: [0; WARP], slots: [0; 256], len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn as_slice(&self) -> &[u64] {
        &self.keys[..self.len]
    }

    /// The key's position, which is the old length if it is new.
    #[inline]
    pub fn position(&mut self, key: u64) -> usize {
        let mut slot = (scatter(key) >> 24) as u8;
        loop {
            match usize::from(self.slots[usize::from(slot)]) {
                0 => {
                    self.keys[self.len % WARP] = key;
                    self.len += 1;
                    self.slots[usize::from(slot)] = self.len as u8;
                    return (self.len - 1) % WARP;
                }
                n if self.keys[(n - 1) % WARP] == key => return (n - 1) % WARP,
                _ => slot = slot.wrapping_add(1),
            }
        }
    }
}

/// Fibonacci hashing: the high bits spread strided keys evenly.
#[inline]
pub(crate) fn scatter(key: u64) -> u32 {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
