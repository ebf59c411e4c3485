//! Compiled kernels become launches, whatever language they came from. The scenario goes before the
//! program's host code, and that before a guess.

mod arguments;
mod given;

use alloc::{format, rc::Rc, string::String, vec::Vec};

use warplens_ir as ir;
use warplens_lang::{HostBuffer, HostLaunch};
use warplens_machine::{Errors, Kernel, Shape, Workload, spelled, volume};
use warplens_model::{Argument, Cuda, Origin, Scenario};
use warplens_source::Diagnostic;

pub use self::given::GivenArguments;
use super::{
    buffers::{Buffers, Pointer},
    guess::{self, Attempt, Guess, Guessed},
};
use crate::doubt::Doubts;

/// What a front end made of a program.
pub struct Program<'a> {
    pub scenario: &'a Scenario,
    pub file: &'a Cuda,
    /// Each is optimised.
    pub kernels: Vec<ir::Kernel>,
    /// In order, each with its kernel's position and what the host code says of it.
    pub launches: Vec<(usize, Option<&'a HostLaunch>)>,
    pub host_buffers: &'a [HostBuffer],
    pub given: GivenArguments,
}

/// A launch whose pointers do not have their addresses yet.
pub struct Draft {
    pub kernel: Rc<Kernel>,
    pub shape: Shape,
    pub arguments: Vec<Argument>,
    /// The bits of each scalar, and the byte offset of each pointer into its array.
    pub values: Vec<u64>,
}

struct Planner<'a> {
    workload: &'a mut Workload,
    program: &'a Program<'a>,
    attempt: Attempt,
    buffers: Buffers<'a>,
    drafts: Vec<Draft>,
    /// What was guessed for the launch in hand, in words.
    assumed: Vec<String>,
    guessed: Guessed,
}

impl Program<'_> {
    /// Adds the launches and their arrays to a workload that has only its device and its text.
    pub fn plan(&self, workload: &mut Workload) -> Result<Doubts, Errors> {
        let guesses: Vec<Guess> =
            self.kernels.iter().map(|kernel| Guess::new(kernel, workload.gpu.device)).collect();
        let bare = workload.clone();
        let guessed = self.assemble(workload, &guesses, Attempt::default())?;
        let alternative = |attempt| {
            let mut other = bare.clone();
            self.assemble(&mut other, &guesses, attempt).is_ok().then_some(other)
        };
        let is_fragment = self.kernels.iter().any(|kernel| kernel.is_fragment);
        let mut doubts = guess::improve(workload, guessed, is_fragment, &alternative);
        doubts.watch_unfilled(workload);
        Ok(doubts)
    }

    /// The workload keeps the texts that an error points into.
    fn assemble(
        &self,
        workload: &mut Workload,
        guesses: &[Guess],
        attempt: Attempt,
    ) -> Result<Guessed, Errors> {
        let mut planner = Planner {
            workload,
            program: self,
            attempt,
            buffers: Buffers::new(self.host_buffers),
            drafts: Vec::new(),
            assumed: Vec::new(),
            guessed: Guessed::default(),
        };
        let mut placed: Vec<Option<Rc<Kernel>>> = self.kernels.iter().map(|_| None).collect();
        for &(position, host) in &self.launches {
            let code = &self.kernels[position];
            let kernel = match placed[position].clone() {
                Some(kernel) => kernel,
                None => placed[position].insert(planner.place(code)?).clone(),
            };
            planner.launch(kernel, code, &guesses[position], host)?;
        }
        let Planner { workload, buffers, mut drafts, guessed, .. } = planner;
        buffers.finish(workload, self.file, &mut drafts)?;
        for Draft { kernel, shape, arguments, values } in drafts {
            workload.add_launch(kernel, shape, arguments, &values)?;
        }
        Ok(guessed)
    }
}

fn settle<T>(given: Option<T>, inferred: Option<T>, assumed: T) -> (T, Origin) {
    let inferred = inferred.map(|value| (value, Origin::Inferred));
    given.map(|value| (value, Origin::Given)).or(inferred).unwrap_or((assumed, Origin::Assumed))
}

impl Planner<'_> {
    fn place(&mut self, code: &ir::Kernel) -> Result<Rc<Kernel>, Errors> {
        let mut kernel = self.workload.add_kernel(code.clone(), &mut |workload, it| {
            self.buffers.bound_to(
                workload,
                &Pointer { name: &it.name, span: it.span, element: &it.element },
            )
        })?;
        kernel.first_launch = self.drafts.len() as u32;
        Ok(Rc::new(kernel))
    }

    fn shape(
        &self,
        kernel: &Kernel,
        code: &ir::Kernel,
        guess: &Guess,
        host: Option<&HostLaunch>,
    ) -> Shape {
        let Program { scenario, file, .. } = self.program;
        let block =
            settle(scenario.block, host.and_then(|host| host.block), guess.block(self.attempt));
        let mut grid = settle(scenario.grid, host.and_then(|host| host.grid), guess.grid);
        if self.attempt.has_one_block && (grid.1 == Origin::Assumed || code.is_fragment) {
            grid.0 = [1, 1, 1];
        }
        let cluster = file.cluster.map(|it| (it, Origin::Given));
        let cluster = cluster.or(host.and_then(|host| Some((host.cluster?, Origin::Inferred))));
        if let (Origin::Assumed, Some(whole)) =
            (grid.1, cluster.map(|it| it.0).or(code.cluster.required))
        {
            grid.0 = core::array::from_fn(|axis| grid.0[axis].next_multiple_of(whole[axis].max(1)));
        }
        let room =
            self.workload.gpu.device.limits.shared_per_block.saturating_sub(kernel.static_shared);
        let one_each =
            u64::from(kernel.dynamic_element.unwrap_or(0)).saturating_mul(volume(block.0));
        // A size that was worked out for another block would not fit this one.
        let inferred = host.filter(|host| scenario.block.is_none() || scenario.block == host.block);
        let dynamic_shared = settle(
            file.shared,
            inferred.and_then(|host| host.shared_bytes),
            one_each.min(room.into()) as u32,
        );
        let span = host.map_or(code.span, |host| host.span);
        Shape { span, grid, block, dynamic_shared, cluster }
    }

    fn launch(
        &mut self,
        kernel: Rc<Kernel>,
        code: &ir::Kernel,
        guess: &Guess,
        host: Option<&HostLaunch>,
    ) -> Result<(), Errors> {
        let shape = self.shape(&kernel, code, guess, host);
        for (what, (extents, origin)) in [("grid", shape.grid), ("block", shape.block)] {
            self.assumed.extend(
                (origin == Origin::Assumed).then(|| format!("a {what} of {}", spelled(extents))),
            );
        }
        if shape.dynamic_shared.1 == Origin::Assumed && kernel.dynamic_element.is_some() {
            self.assumed.push("as much dynamic shared memory as it uses".into());
        }
        let (arguments, values) = self.arguments(&kernel, host, &shape, guess)?;
        self.guessed.include(code, &shape, &arguments);
        if !self.assumed.is_empty() {
            let words = core::mem::take(&mut self.assumed).join(", ");
            self.workload.note(&Diagnostic::new(
                shape.span,
                format!("Assumed for {}: {words}.", kernel.name),
            ));
        }
        self.drafts.push(Draft { kernel, shape, arguments, values });
        Ok(())
    }
}
