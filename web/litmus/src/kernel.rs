//! A program as a kernel for the simulator, and its outcome from the kernel's buffers.

use std::collections::BTreeMap;

use warplens_model::{Accesses, Buffer, Cuda, Number, Scenario};

use crate::{Observed, Outcome, Program, Test};

/// The buffer to which the registers are written.
const RESULTS: &str = "r";
const WARP_SIZE: u32 = 32;

impl Program {
    /// A thread's warp within its block.
    pub fn warp_of(&self, thread: usize) -> usize {
        let block = self.threads[thread].block;
        self.threads[..thread].iter().filter(|other| other.block == block).count()
    }

    fn warps(&self) -> usize {
        (0..self.threads.len()).map(|thread| self.warp_of(thread) + 1).max().unwrap_or(1)
    }

    /// The condition that holds in one thread alone.
    fn guard(&self, thread: usize) -> String {
        let block = format!("blockIdx.x == {}", self.threads[thread].block);
        let lane = format!("threadIdx.x == {}", self.warp_of(thread) as u32 * WARP_SIZE);
        match (self.blocks(), self.warps()) {
            (_, 1) => block,
            (1, _) => lane,
            _ => format!("{block} && {lane}"),
        }
    }

    fn kernel(&self) -> String {
        let mut parameters = self.parameters();
        parameters.extend((self.registers() > 0).then(|| format!("unsigned* {RESULTS}")));
        let cluster = match self.is_clustered {
            true => format!("__cluster_dims__({}) ", self.blocks()),
            false => String::new(),
        };
        let mut text = format!("__global__ void {cluster}litmus({}) {{\n", parameters.join(", "));
        for thread in 0..self.threads.len() {
            text += &format!("  if ({}) {{\n", self.guard(thread));
            let registers = self.first_register(thread)..self.first_register(thread + 1);
            let results = registers.map(|number| format!("{RESULTS}[{number}] = r{number};"));
            for statement in self.statements(thread).into_iter().chain(results) {
                text += &format!("    {statement}\n");
            }
            text += "  }\n";
        }
        text + "}\n"
    }

    /// Its kernel and launch on Hopper, with every buffer dumped.
    pub fn scenario(&self) -> Scenario {
        self.scenario_of(self.kernel())
    }

    fn scenario_of(&self, source: String) -> Scenario {
        let buffer = |name: &str, count: usize| Buffer {
            name: name.into(),
            count: Some(count as u64),
            fill: Some("0".into()),
            dump: true,
            ..Buffer::default()
        };
        let mut buffers: Vec<_> = self.locations.iter().map(|name| buffer(name, 1)).collect();
        buffers.extend((self.registers() > 0).then(|| buffer(RESULTS, self.registers())));
        let threads = (self.warps() as u32 - 1) * WARP_SIZE + 1;
        Scenario {
            program: warplens_model::Program::Cuda(Cuda { source, buffers, ..Cuda::default() }),
            arch: Some("hopper".into()),
            grid: Some([self.blocks() as u32, 1, 1]),
            block: Some([threads, 1, 1]),
            // The assembler would merge two weak accesses to one word, which the axioms leave open.
            accesses: Accesses::Written,
            ..Scenario::default()
        }
    }

    /// The outcome of a run of [`Self::scenario`], from the buffers that it dumped.
    pub fn outcome(&self, buffers: &BTreeMap<String, Vec<Number>>) -> Option<Outcome> {
        let value = |observed| {
            let (name, at) = match observed {
                Observed::Register(number) => (RESULTS, number),
                Observed::Final(at) => (self.locations[at], 0),
            };
            Some(buffers.get(name)?.get(at)?.to_f64() as u32)
        };
        self.observed().into_iter().map(value).collect()
    }
}

impl Test {
    /// The program's scenario, under a comment that says what the test asks.
    pub fn scenario(&self) -> Scenario {
        let question = self.program.describe(self.question.iter().copied());
        let kernel = self.program.kernel();
        let source = format!("// {}\n// Can it end with {question}?\n{kernel}", self.title);
        self.program.scenario_of(source)
    }
}
