//! A few threads, each a straight line of memory operations on words that start at 0.

/// A position in [`Program::locations`].
pub type Location = usize;

/// A value for each of [`Program::observed`].
pub type Outcome = Vec<u32>;

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// The names of the words in global memory.
    pub locations: &'static [&'static str],
    pub threads: Vec<Thread>,
    /// Whether all blocks form one cluster. Otherwise each is a cluster by itself.
    pub is_clustered: bool,
}

/// Each is in a warp of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Thread {
    pub block: usize,
    pub ops: Vec<Op>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Op {
    pub action: Action,
    pub order: Order,
    /// It means nothing to a weak or a volatile access.
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Load(Location),
    Store(Location, Value),
    /// `atom.add`
    Add(Location, u32),
    /// `atom.exch`
    Exchange(Location, u32),
    /// `red.add`, which returns nothing.
    Reduce(Location, u32),
    Fence,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Constant(u32),
    /// What the thread read last, or 0 if it has read nothing.
    LastRead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Weak,
    Volatile,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    /// Only for fences.
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Block,
    Cluster,
    Device,
    System,
}

/// One of the values by which executions are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observed {
    /// What an operation returned. They are numbered through the threads, in order.
    Register(usize),
    /// What a location holds after the kernel.
    Final(Location),
}

impl Action {
    pub fn location(self) -> Option<Location> {
        match self {
            Self::Load(at)
            | Self::Store(at, _)
            | Self::Add(at, _)
            | Self::Exchange(at, _)
            | Self::Reduce(at, _) => Some(at),
            Self::Fence => None,
        }
    }

    /// Whether it puts a value in a register.
    pub fn returns(self) -> bool {
        matches!(self, Self::Load(_) | Self::Add(..) | Self::Exchange(..))
    }

    pub fn reads(self) -> bool {
        self.returns() || matches!(self, Self::Reduce(..))
    }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Load(_) | Self::Fence)
    }

    /// What it writes, given what it reads and what its thread read last.
    pub(crate) fn written(self, read: u32, last_read: u32) -> Option<u32> {
        match self {
            Self::Store(_, Value::Constant(value)) | Self::Exchange(_, value) => Some(value),
            Self::Store(_, Value::LastRead) => Some(last_read),
            Self::Add(_, value) | Self::Reduce(_, value) => Some(read.wrapping_add(value)),
            Self::Load(_) | Self::Fence => None,
        }
    }

    pub fn weak(self) -> Op {
        self.with(Order::Weak, Scope::System)
    }

    pub fn with(self, order: Order, scope: Scope) -> Op {
        Op { action: self, order, scope }
    }
}

impl Program {
    /// Each thread in a block of its own.
    pub fn in_blocks(locations: &'static [&'static str], threads: &[&[Op]]) -> Self {
        let thread = |(block, ops): (usize, &&[Op])| Thread { block, ops: ops.to_vec() };
        let threads = threads.iter().enumerate().map(thread).collect();
        Self { locations, threads, is_clustered: false }
    }

    /// The same accesses with nothing to order them, which allows the most outcomes.
    pub fn unordered(&self) -> Self {
        let loosened = |op: &Op| match op.action {
            Action::Fence => None,
            Action::Load(_) | Action::Store(..) => Some(op.action.weak()),
            _ => Some(op.action.with(Order::Relaxed, Scope::Block)),
        };
        let thread = |(block, thread): (usize, &Thread)| Thread {
            block,
            ops: thread.ops.iter().filter_map(loosened).collect(),
        };
        let threads = self.threads.iter().enumerate().map(thread).collect();
        Self { locations: self.locations, threads, is_clustered: false }
    }

    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.threads.iter().flat_map(|thread| &thread.ops)
    }

    pub fn blocks(&self) -> usize {
        self.threads.iter().map(|thread| thread.block + 1).max().unwrap_or(1)
    }

    /// The number of a thread's first register. Past the last thread, it is how many there are.
    pub(crate) fn first_register(&self, thread: usize) -> usize {
        let earlier = self.threads[..thread].iter().flat_map(|thread| &thread.ops);
        earlier.filter(|op| op.action.returns()).count()
    }

    pub fn registers(&self) -> usize {
        self.first_register(self.threads.len())
    }

    /// The registers, and then the locations whose final value is not plain from the text.
    pub fn observed(&self) -> Vec<Observed> {
        let is_open = |&at: &Location| {
            let actions = self.ops().map(|op| op.action);
            let writes: Vec<_> =
                actions.filter(|it| it.writes() && it.location() == Some(at)).collect();
            !matches!(writes[..], [] | [Action::Store(_, Value::Constant(_))])
        };
        let finals = (0..self.locations.len()).filter(is_open).map(Observed::Final);
        (0..self.registers()).map(Observed::Register).chain(finals).collect()
    }

    /// Such as `r0` or `flag`.
    pub fn name_of(&self, observed: Observed) -> String {
        match observed {
            Observed::Register(number) => format!("r{number}"),
            Observed::Final(at) => self.locations[at].into(),
        }
    }

    /// Such as `r0 = 1, r1 = 0`.
    pub fn describe(&self, values: impl IntoIterator<Item = (Observed, u32)>) -> String {
        let equation = |(observed, value)| format!("{} = {value}", self.name_of(observed));
        values.into_iter().map(equation).collect::<Vec<_>>().join(", ")
    }
}
