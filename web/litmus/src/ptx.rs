//! Operations as PTX, and as the inline `asm` that both the playground and a real GPU run.

use crate::{Action, Op, Order, Program, Scope, Value};

impl Scope {
    pub const ALL: [Self; 4] = [Self::Block, Self::Cluster, Self::Device, Self::System];

    /// As PTX spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Block => "cta",
            Self::Cluster => "cluster",
            Self::Device => "gpu",
            Self::System => "sys",
        }
    }
}

impl Op {
    /// Such as `st.release.gpu`, without its type.
    fn opcode(self) -> String {
        let scoped = |order| format!(".{order}.{}", self.scope.name());
        let qualifiers = match self.order {
            Order::Weak => String::new(),
            Order::Volatile => ".volatile".into(),
            Order::Relaxed => scoped("relaxed"),
            Order::Acquire => scoped("acquire"),
            Order::Release => scoped("release"),
            Order::AcquireRelease => scoped("acq_rel"),
            Order::Sequential => scoped("sc"),
        };
        match self.action {
            Action::Load(_) => format!("ld{qualifiers}"),
            Action::Store(..) => format!("st{qualifiers}"),
            Action::Add(..) => format!("atom{qualifiers}.add"),
            Action::Exchange(..) => format!("atom{qualifiers}.exch"),
            Action::Reduce(..) => format!("red{qualifiers}.add"),
            Action::Fence => format!("fence{qualifiers}"),
        }
    }
}

/// An operation with its operands named.
struct Instruction {
    op: Op,
    result: Option<String>,
    address: Option<&'static str>,
    operand: Option<Operand>,
}

enum Operand {
    Constant(u32),
    Register(String),
}

impl Instruction {
    fn listing(&self) -> String {
        let operand = self.operand.as_ref().map(|operand| match operand {
            Operand::Constant(value) => value.to_string(),
            Operand::Register(name) => name.clone(),
        });
        let operands = [self.result.clone(), self.address.map(|name| format!("[{name}]")), operand];
        let operands: Vec<_> = operands.into_iter().flatten().collect();
        format!("{} {}", self.op.opcode(), operands.join(", ")).trim_end().into()
    }

    fn statement(&self) -> String {
        let opcode = self.op.opcode();
        let Some(address) = self.address else {
            return format!(r#"asm volatile("{opcode};" ::: "memory");"#);
        };
        let kind = if matches!(self.op.action, Action::Exchange(..)) { "b32" } else { "u32" };
        let (operands, outputs) = match &self.result {
            Some(register) => ("%0, [%1]", format!(r#": "=r"({register}) :"#)),
            None => ("[%0]", "::".into()),
        };
        let (last, input) = match &self.operand {
            None => (String::new(), String::new()),
            Some(Operand::Constant(value)) => (format!(", {value}"), String::new()),
            Some(Operand::Register(name)) => (", %1".into(), format!(r#", "r"({name})"#)),
        };
        let text = format!("{opcode}.{kind} {operands}{last};");
        format!(r#"asm volatile("{text}" {outputs} "l"({address}){input} : "memory");"#)
    }
}

impl Program {
    fn instructions(&self, thread: usize) -> impl Iterator<Item = Instruction> {
        let first = self.first_register(thread);
        let mut next = first;
        self.threads[thread].ops.iter().map(move |&op| {
            let operand = match op.action {
                Action::Store(_, Value::LastRead) if next > first => {
                    Some(Operand::Register(format!("r{}", next - 1)))
                }
                action => action.written(0, 0).map(Operand::Constant),
            };
            let result = op.action.returns().then(|| format!("r{next}"));
            next += usize::from(result.is_some());
            let address = op.action.location().map(|at| self.locations[at]);
            Instruction { op, result, address, operand }
        })
    }

    /// A thread's instructions as a litmus test is usually printed: `ld.acquire.gpu r0, [flag]`.
    pub fn listing(&self, thread: usize) -> Vec<String> {
        self.instructions(thread).map(|it| it.listing()).collect()
    }

    /// The CUDA statements of a thread, which declare its registers and then run it.
    pub(crate) fn statements(&self, thread: usize) -> Vec<String> {
        let registers: Vec<_> = self.instructions(thread).filter_map(|it| it.result).collect();
        let declaration =
            (!registers.is_empty()).then(|| format!("unsigned {};", registers.join(", ")));
        declaration.into_iter().chain(self.instructions(thread).map(|it| it.statement())).collect()
    }

    /// A pointer for each location.
    pub(crate) fn parameters(&self) -> Vec<String> {
        self.locations.iter().map(|name| format!("unsigned* {name}")).collect()
    }
}
