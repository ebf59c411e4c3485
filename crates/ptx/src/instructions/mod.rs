//! Lowers one instruction.

mod arithmetic;
mod bits;
mod bulk;
mod cluster;
mod compare;
mod convert;
mod fragments;
mod matrix;
mod mbarrier;
mod memory;
mod operands;
mod real;
mod warp;
mod warpgroup;

use alloc::{format, string::String, vec::Vec};

use warplens_ir::Op;
use warplens_source::{Diagnostic, Span};

use crate::{
    Result,
    function::Lowerer,
    syntax::{Operand, ScopeId, Statement},
    types::{Space, Type},
};

/// The instruction in hand.
#[derive(Default)]
pub struct Instruction<'a> {
    /// Its place in the PTX, even where `.loc` gives another.
    pub span: Span,
    pub scope: ScopeId,
    pub opcode: &'a str,
    pub all_modifiers: &'a [&'a str],
    /// Those that nothing has taken yet.
    modifiers: Vec<&'a str>,
    pub operands: &'a [Operand<'a>],
}

impl<'a> Instruction<'a> {
    pub fn new(statement: &'a Statement<'a>) -> Self {
        let Statement { span, scope, opcode, modifiers, operands, .. } = statement;
        Self {
            span: *span,
            scope: *scope,
            opcode,
            all_modifiers: modifiers,
            modifiers: modifiers.clone(),
            operands,
        }
    }

    fn name(&self) -> String {
        [&[self.opcode], self.all_modifiers].concat().join(".")
    }
}

impl<'a> Lowerer<'a> {
    pub fn lower_instruction(&mut self) -> Result<()> {
        let opcode = self.instruction.opcode;
        match opcode {
            "ld" | "ldu" => self.load(),
            "st" | "red" if self.take("async") => self.send(opcode == "red"),
            "st" => self.store(),
            "atom" => self.atomic(true),
            "red" => self.atomic(false),
            "cvta" => self.convert_address(),
            "isspacep" => self.is_in_space(),
            "cp" if self.take("async") => self.copy(),
            "tensormap" => self.tensor_map(),
            "mapa" => self.map_address(),
            "getctarank" => self.rank_of_address(),
            "membar" | "fence" => self.fence(),
            "mbarrier" => self.mbarrier(),
            "bar" | "barrier" => self.barrier(),
            "shfl" => self.shuffle(),
            "vote" => self.vote(),
            "match" => self.match_lanes(),
            "redux" => self.reduce(),
            "elect" => self.elect(),
            "activemask" => self.active_mask(),
            "ldmatrix" => self.move_matrices(false),
            "stmatrix" => self.move_matrices(true),
            "movmatrix" => self.transpose(),
            "mma" => self.multiply(),
            "wmma" => self.fragments(),
            "wgmma" => self.warpgroup(),
            "mov" => self.move_bits(),
            "cvt" => self.convert(),
            "setp" | "set" => self.set(),
            "selp" | "slct" => self.choose(),
            "testp" => self.classify(),
            "call" => self.call(),
            "trap" | "brkpt" => {
                let text =
                    format!("the kernel ran the PTX instruction `{}`", self.instruction.opcode);
                let message = self.emitter.string(text);
                self.emitter.emit(Op::Trap { message }, &[], &[]);
                Ok(())
            }
            // These change only how long things take. Launches run one after another anyway.
            "nanosleep" | "prefetch" | "prefetchu" | "applypriority" | "setmaxnreg"
            | "griddepcontrol" | "pmevent" => {
                self.instruction.modifiers.clear();
                Ok(())
            }
            "createpolicy" => {
                self.instruction.modifiers.clear();
                self.output(&[crate::emitter::Datum::long(0)], Type::U64)
            }
            _ => self.arithmetic(),
        }?;
        if core::mem::take(&mut self.emitter.parameter_escaped) {
            return Err(self.fault(
                "takes a parameter's address or indexes it at run time, which is not supported",
            ));
        }
        self.refuse_what_is_left()
    }

    fn refuse_what_is_left(&self) -> Result<()> {
        match self.instruction.modifiers.first() {
            None => Ok(()),
            Some(left) => Err(self.fault(&format!("has `.{left}`, which is not supported"))),
        }
    }

    /// Takes the first modifier that `meaning` knows.
    fn take_known<T>(&mut self, meaning: impl Fn(&str) -> Option<T>) -> Option<T> {
        let modifiers = &mut self.instruction.modifiers;
        let at = modifiers.iter().position(|modifier| meaning(modifier).is_some())?;
        meaning(modifiers.remove(at))
    }

    /// Takes a modifier, if it is there.
    fn take(&mut self, modifier: &str) -> bool {
        self.take_one(&[(modifier, ())]).is_some()
    }

    /// Takes the first modifier that is among `choices`, and gives what it stands for.
    fn take_one<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        self.take_known(|modifier| {
            choices.iter().find(|(name, _)| *name == modifier).map(|it| it.1)
        })
    }

    /// The same, where the instruction must have one.
    fn need_one<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        self.take_one(choices).ok_or_else(|| self.unsupported())
    }

    fn take_type(&mut self) -> Result<Type> {
        self.take_known(Type::named).ok_or_else(|| self.unsupported())
    }

    fn take_space(&mut self) -> Option<Space> {
        self.take_known(Space::named)
    }

    /// Takes all of these modifiers, which make no difference here.
    pub fn pass_over(&mut self, modifiers: &[&str]) {
        self.instruction.modifiers.retain(|modifier| !modifiers.contains(modifier));
    }

    /// Notes the first compute capability that has the instruction.
    fn since(&mut self, compute_capability: u8) {
        self.emitter.feature(self.instruction.name(), compute_capability);
    }

    pub fn fault(&self, what: &str) -> Diagnostic {
        Diagnostic::new(
            self.instruction.span,
            format!("the PTX instruction `{}` {what}", self.instruction.name()),
        )
    }

    fn unsupported(&self) -> Diagnostic {
        self.fault("is not supported")
    }
}
