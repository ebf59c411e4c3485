//! What can be wrong with a request.

use alloc::format;

use warplens_hardware::{LINE, lanes};
use warplens_model::{Finding, Kind, Space};
use warplens_source::{Diagnostic, Span};

use super::{Request, ordering::actor_of};
use crate::{
    address,
    bytecode::Row,
    findings::{self, Actor, Scene},
    memory::{LineId, Route},
    pattern::{LineUse, byte_mask},
};

impl<'a> Request<'a> {
    fn actor(&self, lanes: u32) -> Actor {
        let writes = self.writes();
        Actor {
            launch: self.state.launch,
            warp: self.resident.id,
            lanes,
            step: self.state.step,
            span: self.span(),
            writes,
            scope: self.binding.traits.scope(),
        }
    }

    fn scene(&self, lane: usize) -> Scene<'a> {
        let address = self.address(lane);
        let own = address::array(address);
        let array =
            if (own as usize) < self.workload.arrays.len() { own } else { self.binding.array };
        Scene {
            workload: self.workload,
            actor: self.actor(1 << lane),
            array,
            offset: address::offset(address),
            site: self.binding.site,
        }
    }

    fn report(&mut self, kind: Kind, other: Span, finding: &dyn Fn() -> Finding) {
        self.state.findings.add(kind, [self.span(), other], self.state.step, finding);
    }

    #[inline]
    fn is_in_one_window(&self) -> bool {
        let at = |distance| self.origin.wrapping_add_signed(distance);
        address::same_window(at(self.pattern.low), at(self.pattern.high))
    }

    /// Refuses what the hardware would fault on.
    #[inline(always)]
    pub(super) fn check_validity(&self) -> Result<(), Diagnostic> {
        let allowed = self.binding.is_allowed;
        if allowed && self.pattern.misaligned == 0 && self.is_in_one_window() {
            Ok(())
        } else {
            self.fault(allowed)
        }
    }

    #[cold]
    fn fault(&self, allowed: bool) -> Result<(), Diagnostic> {
        let error = |lane, what: &str| {
            let thread = findings::thread(self.launch, self.resident.id, lane);
            Diagnostic::new(self.span(), format!("{thread} {what}"))
        };
        if !allowed {
            let what = match self.binding.space {
                Space::Constant => "writes to constant memory, which is read-only",
                _ => "moves a matrix through a pointer that is not to shared memory",
            };
            return Err(error(self.pattern.active.trailing_zeros() as usize, what));
        }
        if let Some(lane) = lanes(self.pattern.misaligned).next() {
            let (scene, width) = (self.scene(lane), self.pattern.width);
            let (name, offset) = (&self.workload.arrays[scene.array as usize].name, scene.offset);
            let what = format!(
                "has a misaligned address: an access of {width} bytes to {name} is at byte {offset}, which is not a multiple of {width}"
            );
            return Err(error(lane, &what)
                .with_hint("the hardware faults on it; use a narrower type, or an aligned index"));
        }
        let space = self.workload.space_of(self.origin);
        match lanes(self.pattern.active)
            .find(|&lane| self.workload.space_of(self.address(lane)) != space)
        {
            Some(lane) => Err(error(lane, "goes through a pointer that lies in no array")),
            None => Ok(()),
        }
    }

    #[inline(always)]
    pub(super) fn check_bounds(&mut self) {
        let start = address::offset(self.origin);
        let (low, high) = self.binding.bounds;
        let inside = low <= start.saturating_add(self.pattern.low)
            && start.saturating_add(self.pattern.high) <= high;
        if !inside || !self.is_in_one_window() {
            self.find_out_of_bounds();
        }
    }

    #[cold]
    fn find_out_of_bounds(&mut self) {
        let outside = |&lane: &usize| {
            let (low, high) = self.launch.bounds(self.workload, self.address(lane));
            let offset = address::offset(self.address(lane));
            offset < low || offset + i64::from(self.pattern.width) > high
        };
        if let Some(lane) = lanes(self.pattern.active).find(outside) {
            let (scene, bounds) =
                (self.scene(lane), self.launch.bounds(self.workload, self.address(lane)));
            self.report(Kind::OutOfBounds, self.span(), &|| {
                findings::out_of_bounds(&scene, bounds)
            });
        }
    }

    /// The first lane that uses any of `bytes`.
    fn lane_using(&self, used: &LineUse, bytes: u128) -> usize {
        let mut cells = self.pattern.cells(used).iter();
        let cell = cells.find(|cell| byte_mask(cell.offset, self.pattern.width) & bytes != 0);
        cell.map_or(used.lanes, |cell| cell.lanes).trailing_zeros() as usize
    }

    /// Zeros are what a flag or a counter is meant to start as.
    pub(super) fn check_filled(&mut self, used: &LineUse, unwritten: u128) {
        let array = address::array(self.origin.wrapping_add_signed(used.distance));
        let target = &self.workload.arrays[array as usize];
        let finding = match self.state.lines.is_uncomputed(array) {
            true => findings::uncomputed,
            false if !self.access.volatile && target.is_unfilled() => findings::unfilled,
            false => return,
        };
        let scene = self.scene(self.lane_using(used, unwritten));
        self.state
            .findings
            .add(Kind::UnfilledData, [target.declared; 2], self.state.step, &|| finding(&scene));
    }

    #[cold]
    pub(super) fn found_uninitialised(&mut self, used: &LineUse, unwritten: u128) {
        let scene = self.scene(self.lane_using(used, unwritten));
        let (low, high) = self.binding.bounds;
        if (low..high).contains(&scene.offset) {
            self.report(Kind::UninitialisedShared, self.span(), &|| {
                findings::uninitialised(&scene)
            });
        }
    }

    #[cold]
    pub(super) fn found_unawaited(&mut self, used: &LineUse, awaited: u128, copy: Span) {
        let scene = self.scene(self.lane_using(used, awaited));
        self.report(Kind::Race, copy, &|| findings::unawaited_copy(&scene, copy));
    }

    #[cold]
    pub(super) fn found_stale(&mut self, id: LineId, old: &Row, stale: u32) {
        self.resident.last_stale = Some((self.state.step, self.binding.site));
        let (span, mut scene) = (self.span(), self.scene(stale.trailing_zeros() as usize));
        let state = &mut *self.state;
        let Some(number) = state.lines.get(id).shadow else { return };
        let shadow = &mut state.shadows[number.get() as usize - 1];
        let new = state.lines.get(id).data;
        let byte = |words: &Row, offset: i64| {
            crate::scalar::read(words, offset as usize % LINE as usize, 1)
        };
        while byte(old, scene.offset) == byte(&new, scene.offset) {
            scene.offset += 1;
        }
        shadow.writes.fold(4, &mut state.bytes);
        let writer = shadow.writes.at((scene.offset as u64 % LINE) as u8, 1).next();
        let writer = writer.map(|record| actor_of(record, &state.tally));
        let texture = matches!(self.binding.route, Route::Texture { .. });
        let finding = || findings::stale_read(&scene, [old, &new], writer, texture);
        state.findings.add(Kind::StaleRead, [span; 2], state.step, &finding);
    }
}
