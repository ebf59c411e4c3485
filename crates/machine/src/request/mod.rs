//! One memory instruction of one warp: where it goes, what it costs, and what it does.

mod atomic;
mod binding;
mod checks;
mod cluster;
mod copies;
mod global;
mod locate;
mod matrix;
mod observe;
mod on_chip;
mod ordering;
mod postponing;
mod reordering;
mod synchronising;
mod traced;

use warplens_hardware::{BankCost, GlobalCost, local_address};
use warplens_model::{self as model, EventKind, Op, Space};
use warplens_source::{Diagnostic, Span};

pub use self::{atomic::combined, binding::Binding, copies::Copies, locate::Located};
use crate::{
    address,
    bytecode::Access,
    limits::cost,
    machine::{Block, Machine, Resident, State},
    memory::{Route, transfer::Data},
    pattern::{self, Pattern},
    races::Traits,
    report,
    workload::{Launch, Workload},
};

/// A request that is being served.
struct Request<'a> {
    workload: &'a Workload,
    launch: &'a Launch,
    access: &'a Access,
    /// The access's position in the program.
    position: u32,
    pattern: &'a Pattern,
    origin: u64,
    binding: &'a Binding,
    resident: &'a mut Resident,
    /// The block whose shared memory it may go to, and its place. In a cluster that need not be the warp's.
    block: &'a mut Block,
    place: usize,
    /// The step of the latest barrier of the warp's own block.
    barrier: u32,
    state: &'a mut State,
    /// What is stored, or has been loaded.
    data: &'a mut Data,
}

/// Who makes a request: a warp by its slot, and an access by its position in the program.
#[derive(Clone, Copy)]
struct Issuer<'a> {
    workload: &'a Workload,
    launch: &'a Launch,
    slot: usize,
    at: u32,
}

impl<'a> Issuer<'a> {
    fn access(&self) -> &'a Access {
        &self.launch.kernel.program.accesses[self.at as usize]
    }

    fn span(&self) -> Span {
        self.launch.kernel.sites[self.access().site.0 as usize].span
    }
}

impl Machine {
    /// Gives whether the request left the SM.
    #[inline]
    pub(crate) fn access(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        slot: usize,
        at: u32,
    ) -> Result<bool, Diagnostic> {
        let issuer = Issuer { workload, launch, slot, at };
        let access = issuer.access();
        if access.op == Op::CopyAsync {
            return self.start_copy(issuer).map(|()| true);
        }
        let warp = &self.warps[slot].warp;
        for (part, &reg) in access.data.iter().enumerate() {
            self.data[part] = *warp.row(launch.code(), reg);
        }
        let mut pending = match access.op.matrices() {
            Some(count) => self.start_matrices(issuer, count)?,
            None => warp.paths.active,
        };
        let (mut left_the_sm, own) = (false, self.warps[slot].block);
        // Lanes whose pointers are to different spaces make a request for each.
        while pending != 0 {
            let place = self.locate_anywhere(issuer, pending)?;
            let mut request = self.open_in(issuer, place)?;
            pending &= !request.pattern.active;
            left_the_sm |= matches!(request.binding.space, Space::Global | Space::Texture);
            request.count(&request.pattern.global, &request.pattern.banks);
            request.serve()?;
            request.deliver();
            if place != own {
                request.count_remote_sectors();
                self.note_visit(launch, (slot, self.located.active), place, issuer.span());
            }
        }
        Ok(left_the_sm)
    }

    /// Gives the place of the block whose shared memory the request may go to.
    #[inline(always)]
    fn locate_anywhere(&mut self, issuer: Issuer, pending: u32) -> Result<usize, Diagnostic> {
        if issuer.launch.kernel.program.units.names_blocks {
            return self.locate_in_cluster(issuer, pending);
        }
        self.locate(issuer, pending).map(|()| self.warps[issuer.slot].block)
    }

    /// The request that has been located.
    fn open<'a>(&'a mut self, issuer: Issuer<'a>) -> Result<Request<'a>, Diagnostic> {
        self.open_in(issuer, self.warps[issuer.slot].block)
    }

    /// The same, with the shared memory of the block in any place.
    #[inline(always)]
    fn open_in<'a>(
        &'a mut self,
        issuer: Issuer<'a>,
        place: usize,
    ) -> Result<Request<'a>, Diagnostic> {
        let Issuer { workload, launch, slot, at } = issuer;
        let (access, binding) = (issuer.access(), &self.bindings[at as usize]);
        let (located, resident) = (&self.located, &mut self.warps[slot]);
        let request = Request {
            workload,
            launch,
            access,
            position: at,
            pattern: located.pattern(&mut self.patterns, &workload.gpu, access.width, binding),
            origin: pattern::origin(located.first),
            binding,
            barrier: self.blocks[resident.block].barrier,
            block: &mut self.blocks[place],
            place,
            resident,
            state: &mut self.state,
            data: &mut self.data,
        };
        request.check_validity()?;
        Ok(request)
    }
}

impl Request<'_> {
    fn span(&self) -> Span {
        self.binding.span
    }

    fn writes(&self) -> bool {
        self.binding.traits.has(Traits::WRITE)
    }

    fn address(&self, lane: usize) -> u64 {
        self.origin.wrapping_add_signed(self.pattern.distances[lane % 32])
    }

    /// Takes a step, and adds the request to its site.
    #[inline(always)]
    fn count(&mut self, global: &GlobalCost, banks: &BankCost) {
        if !self.binding.is_counted {
            return;
        }
        self.state.work += cost::REQUEST;
        self.state.take_step(EventKind::Request, self.resident, self.span());
        let (number, iterations) = (self.binding.site as usize, &mut self.resident.iterations);
        if iterations.len() <= number {
            self.state.bytes += 4 * (number + 1).saturating_sub(iterations.capacity()) as u64;
            iterations.resize(number + 1, 0);
        }
        iterations[number] += 1;
        let site = &mut self.state.tally.sites[number];
        let weight = self.resident.warp.weight;
        let score = if banks.requests > 0 {
            site.counts.banks += if weight == 1 { *banks } else { banks.times(weight) };
            banks.conflicts + 1
        } else {
            site.counts.global += if weight == 1 { *global } else { global.times(weight) };
            global.bytes_moved - global.ideal_bytes + 1
        };
        if score > site.worst_score {
            site.worst_score = score;
            self.state.tally.sites[number].worst = self.describe(global, banks);
        }
        if self.state.watch.is_some() || self.state.recorder.is_some() {
            self.show(global, banks);
        }
    }

    #[cold]
    fn show(&mut self, global: &GlobalCost, banks: &BankCost) {
        let request = self.state.watch.is_some().then(|| self.describe(global, banks));
        if let (Some(watch), Some(request)) = (&mut self.state.watch, request) {
            watch.see_request(request, self.binding.site, self.binding.array);
        }
        if let (Some(recorder), Space::Shared) = (&mut self.state.recorder, self.binding.space) {
            recorder.add(self.binding.site, self.pattern, self.origin);
        }
    }

    #[cold]
    fn describe(&self, global: &GlobalCost, banks: &BankCost) -> model::Request {
        let local = self.binding.space == Space::Local;
        let offset = |lane: usize| {
            let offset = address::offset(self.address(lane));
            let offset = if local { local_address(lane, offset as u64) as i64 } else { offset };
            (self.pattern.active >> lane & 1 != 0).then_some(offset)
        };
        model::Request {
            step: self.state.step.into(),
            launch: self.state.launch as u32,
            block: self.launch.linear_block((self.resident.id / 32).into()),
            sm: self.resident.warp.sm,
            warp: self.resident.warp.number,
            iteration: u64::from(self.resident.iterations[self.binding.site as usize] - 1),
            space: self.binding.space,
            op: self.access.op,
            width: if local { self.access.width.min(4) } else { self.access.width },
            offsets: (0..32).map(offset).collect(),
            figures: report::figures_of(global, banks, self.access.width),
            through_l1: local || self.binding.route != Route::Below,
            pricing: match self.binding.pricing {
                pattern::Pricing::Global(path) => path.into(),
                pattern::Pricing::Shared(op) => op.into(),
                pattern::Pricing::Constant => model::Pricing::Constant,
                pattern::Pricing::Local => model::Pricing::Local,
            },
        }
    }

    #[inline(always)]
    fn serve(&mut self) -> Result<(), Diagnostic> {
        self.check_bounds();
        let l2_bytes = self.state.caches.l2_bytes_read();
        let followed = if self.binding.is_followed { self.begin_reordering()? } else { None };
        match self.binding.space {
            Space::Shared => self.shared(),
            Space::Local => self.local(),
            _ => self.global()?,
        }
        if let Some(followed) = followed {
            self.reorder(followed)?;
        } else if self.binding.traits.has(Traits::VOLATILE.or(Traits::ATOMIC)) {
            self.synchronise();
        }
        if self.binding.is_traced {
            self.meet_units(true);
        }
        if self.state.observation.is_some() {
            self.observe(self.state.caches.l2_bytes_read() - l2_bytes);
        }
        Ok(())
    }

    /// Puts what was loaded in the warp's registers.
    #[inline(always)]
    fn deliver(&mut self) {
        let warp = &mut self.resident.warp;
        if self.access.op.matrices().is_some() {
            return matrix::deliver(warp, self.access, self.data);
        }
        for (part, &to) in self.access.results.iter().enumerate() {
            let row = &self.data[part];
            if self.pattern.active == warp.paths.active {
                warp.set(to, row);
            } else {
                warp.set_lanes(to, row, self.pattern.active);
            }
        }
    }
}
