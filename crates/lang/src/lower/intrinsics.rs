//! The `__builtin_*` functions, in terms of which the built-in headers are written.

use alloc::{format, string::String, vec::Vec};

use warplens_ir::{
    Access, Barrier, Binary, CacheOp, Math, Op, Scalar, Shuffle, Special, Unary, Width,
};
use warplens_source::Span;
use warplens_syntax::ast::{Expr, Segment};

use super::{Lowering, arithmetic::working};
use crate::{
    builder::Val,
    error::{Result, fail},
    operand::Operand,
    resolve::template::Argument,
    types::{Type, common, num},
};

const PREFIX: &str = "__builtin_";

const MATHS: [(&str, Math); 28] = [
    ("sqrt", Math::Sqrt),
    ("cbrt", Math::Cbrt),
    ("exp", Math::Exp),
    ("exp2", Math::Exp2),
    ("expm1", Math::Expm1),
    ("log", Math::Log),
    ("log2", Math::Log2),
    ("log10", Math::Log10),
    ("log1p", Math::Log1p),
    ("sin", Math::Sin),
    ("cos", Math::Cos),
    ("tan", Math::Tan),
    ("asin", Math::Asin),
    ("acos", Math::Acos),
    ("atan", Math::Atan),
    ("sinh", Math::Sinh),
    ("cosh", Math::Cosh),
    ("tanh", Math::Tanh),
    ("erf", Math::Erf),
    ("erfc", Math::Erfc),
    ("floor", Math::Floor),
    ("ceil", Math::Ceil),
    ("trunc", Math::Trunc),
    ("round", Math::Round),
    ("rint", Math::Rint),
    ("pow", Math::Pow),
    ("atan2", Math::Atan2),
    ("fma", Math::Fma),
];

// The headers choose among these by position.
const CACHE_OPS: [CacheOp; 7] = [
    CacheOp::Default,
    CacheOp::All,
    CacheOp::Global,
    CacheOp::Streaming,
    CacheOp::Volatile,
    CacheOp::ReadOnly,
    CacheOp::Texture,
];

const SHUFFLES: [Shuffle; 4] = [Shuffle::Index, Shuffle::Up, Shuffle::Down, Shuffle::Xor];

pub(super) fn is_intrinsic(name: &str) -> bool {
    name.starts_with(PREFIX) || name == "printf"
}

/// Those that take only 32-bit integers: the operation, how many, and whether it has a result.
fn plain(name: &str) -> Option<(Op, usize, bool)> {
    Some(match name {
        "barrier" => (Op::Barrier(Barrier::Block), 0, false),
        "barrier_count" => (Op::Barrier(Barrier::BlockCount), 1, true),
        "grid_barrier" => (Op::Barrier(Barrier::Grid), 0, false),
        "syncwarp" => (Op::SyncWarp, 1, false),
        "ballot" => (Op::Ballot, 2, true),
        "clock" => (Op::Special(Special::Clock), 0, true),
        "activemask" => (Op::Special(Special::ActiveMask), 0, true),
        "commit_copies" => (Op::CommitCopies, 0, false),
        "wait_copies" => (Op::WaitCopies, 1, false),
        _ => return None,
    })
}

impl<'a> Lowering<'a> {
    #[inline(never)]
    pub(super) fn intrinsic(
        &mut self,
        name: &'a Segment,
        exprs: &'a [Expr],
        span: Span,
    ) -> Result<Operand> {
        let Some(short) = name.name.strip_prefix(PREFIX) else { return self.printf(exprs, span) };
        let stated =
            self.resolver().template_arguments(name.arguments.as_deref().unwrap_or_default())?;
        let stated = match stated[..] {
            [Argument::Type(ty)] => Some(ty),
            _ => None,
        };
        let mut arguments = self.operands(exprs)?;
        for argument in &mut arguments {
            *argument = self.load(*argument)?;
        }
        self.b.at(span);
        let span = self.b.span;
        if self.host.is_active
            && let Some(result) = self.host_intrinsic(short, stated, &arguments, span)?
        {
            return Ok(result);
        }
        let result = match self.numeric_intrinsic(short, &arguments, span)? {
            None => self.other_intrinsic(short, stated, &arguments, span)?,
            result => result,
        };
        result.map_or_else(
            || fail(span, format!("`{}` is not supported with these arguments", name.name)),
            Ok,
        )
    }

    fn numeric_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Option<Operand>> {
        let scalars: Option<Vec<_>> = arguments.iter().map(|it| self.types.number(it.ty)).collect();
        let Some(mut scalar) = scalars
            .and_then(|it| it.first().map(|&first| it.iter().fold(first, |a, &b| common(a, b))))
        else {
            return Ok(None);
        };
        let math = MATHS.iter().find(|(known, _)| *known == name).map(|&(_, math)| math);
        if math.is_some() && !scalar.is_float() {
            scalar = Scalar::F64;
        }
        let num = num(working(scalar));
        let op = match (name, arguments.len(), math) {
            (_, 1..=3, Some(math)) => Op::Math(math, num),
            ("abs", 1, _) => Op::Unary(Unary::Abs, num),
            ("popc" | "popcount" | "popcountll", 1, _) => Op::Unary(Unary::CountOnes, num),
            ("clz", 1, _) => Op::Unary(Unary::LeadingZeros, num),
            ("brev", 1, _) => Op::Unary(Unary::ReverseBits, num),
            ("min", 2, _) => Op::Binary(Binary::Min, num),
            ("max", 2, _) => Op::Binary(Binary::Max, num),
            ("mulhi", 2, _) => Op::Binary(Binary::MulHigh, num),
            ("fmod", 2, _) => Op::Binary(Binary::Rem, num),
            _ => return Ok(None),
        };
        let values = arguments.iter().map(|&it| self.for_computing(it, scalar));
        let values = values.collect::<Result<Vec<_>>>()?;
        let val = self.b.pure(op, &values, num.width());
        Ok(Some(Operand::value(
            Type::number(scalar),
            self.convert_scalar(val, working(scalar), scalar),
            span,
        )))
    }

    fn other_intrinsic(
        &mut self,
        name: &str,
        stated: Option<Type>,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Option<Operand>> {
        if let Some(operation) = name.strip_prefix("directed_") {
            return self.directed_intrinsic(operation, stated, arguments, span);
        }
        let void = Operand::void(span);
        if let Some((op, _, has_result)) = plain(name).filter(|it| it.1 == arguments.len()) {
            let values = self.words(arguments)?;
            let results = self.b.emit(op, &values, if has_result { &[Width::W32] } else { &[] });
            return Ok(Some(
                results.first().map_or(void, |&it| Operand::value(Type::UINT, it, span)),
            ));
        }
        Ok(Some(match (name, stated, arguments) {
            ("lane", _, []) => self.special(Special::Lane, span),
            ("sm", _, []) => self.special(Special::Sm, span),
            ("as", Some(ty), &[value]) => self.reinterpret(value, ty)?,
            ("load", _, &[pointer, cache]) => {
                let place = self.dereference(pointer, span)?;
                self.read(place, self.pick(cache, &CACHE_OPS)?)?
            }
            ("store", _, &[pointer, value, cache]) => {
                let place = self.dereference(pointer, span)?;
                let value = self.convert(value, place.ty)?;
                self.write(place, value, self.pick(cache, &CACHE_OPS)?).map(|()| void)?
            }
            ("texture", Some(texel), &[texture, index]) => {
                self.fetch(texel, texture, index, span)?
            }
            ("setting", _, &[texture, name, assumed]) => {
                let name = self.message(&[name]);
                self.texture_setting(texture, &name, assumed.val.constant(), span)?
            }
            ("note", _, [_]) if self.b.is_emitting() => {
                let message = self.message(arguments);
                self.note(span, &message);
                void
            }
            ("shuffle", _, &[kind, lanes, value, source, width]) => {
                let others = self.words(&[lanes, source, width])?;
                self.shuffle(self.pick(kind, &SHUFFLES)?, value, &others, span)?
            }
            ("match", _, &[lanes, value]) => {
                let values = [self.words(&[lanes])?[0], self.scalar_value(value)?.val];
                Operand::value(Type::UINT, self.b.emit(Op::Match, &values, &[Width::W32])[0], span)
            }
            ("shared_pointer", _, &[offset]) => {
                let offset = self.words(&[offset])?;
                let val = self.b.pure(Op::SharedPointer, &offset, Width::W64);
                Operand::value(self.types.pointer(Type::VOID), val, span)
            }
            ("is_shared", _, &[pointer]) => {
                let pointer = self.address(pointer)?;
                // The host has no shared memory.
                let val = if self.host.is_active { Val::int(0) } else { self.b.is_shared(pointer) };
                Operand::value(Type::BOOL, val, span)
            }
            ("copy_async", _, &[to, from, bytes, read, cache]) => {
                let bytes = match bytes.val.constant() {
                    Some(bytes @ (4 | 8 | 16)) => bytes as u8,
                    _ => {
                        return fail(
                            span,
                            "an asynchronous copy needs a constant size of 4, 8 or 16 bytes",
                        );
                    }
                };
                let (cache, site) =
                    (self.pick(cache, &CACHE_OPS)?, self.b.site(span, bytes.into(), false));
                let values = [self.address(to)?, self.address(from)?, self.words(&[read])?[0]];
                self.b.emit(
                    Op::CopyAsync(Access { cache, ..Access::plain(bytes, site) }),
                    &values,
                    &[],
                );
                void
            }
            ("trap" | "unreachable", _, [] | [_]) => {
                let message = self.message(arguments);
                let message = self.b.string(&message);
                self.b.emit(Op::Trap { message }, &[], &[]);
                void
            }
            // Unlike `refuse`, it counts only if a thread comes here.
            ("reject", _, [_]) => {
                let message = self.message(arguments);
                let message = self.b.string(&message);
                self.b.emit(Op::Refuse { message }, &[], &[]);
                void
            }
            ("refuse", _, [_]) if self.b.is_reachable() => {
                return fail(span, self.message(arguments));
            }
            ("since", _, [since, name @ ..]) => {
                let name = name
                    .first()
                    .and_then(|&it| self.text(it))
                    .unwrap_or_else(|| self.called_name().into());
                self.b.feature(&name, since.val.constant().unwrap_or(0) as u8);
                void
            }
            ("expect" | "assume_aligned", _, [value, ..]) => *value,
            ("assume" | "refuse" | "note", _, [_]) => void,
            _ => return self.memory_intrinsic(name, arguments, span),
        }))
    }

    /// The built-in function that the user's text calls.
    fn called_name(&self) -> &'a str {
        let frames = self.callers.iter().chain([&self.frame]).rev();
        frames.take_while(|frame| frame.is_built_in).last().map_or("", |frame| frame.name)
    }

    fn message(&mut self, arguments: &[Operand]) -> String {
        arguments
            .first()
            .and_then(|&it| self.text(it))
            .unwrap_or_else(|| "the kernel trapped".into())
    }

    pub(super) fn pick<T: Copy>(&self, position: Operand, choices: &[T]) -> Result<T> {
        match position.val.constant().and_then(|at| choices.get(at as usize)) {
            Some(&choice) => Ok(choice),
            None => fail(position.span, "this must be a constant that names a choice"),
        }
    }

    fn words(&mut self, operands: &[Operand]) -> Result<Vec<Val>> {
        operands.iter().map(|&operand| Ok(self.convert(operand, Type::UINT)?.val)).collect()
    }

    fn address(&mut self, pointer: Operand) -> Result<Val> {
        Ok(self.cast_scalar(pointer, Type::ULONG)?.val)
    }

    /// The same bytes as another type, with zeros after them if it is larger.
    pub(super) fn reinterpret(&mut self, value: Operand, to: Type) -> Result<Operand> {
        let span = value.span;
        if let (Some(from), Some(scalar)) = (self.types.scalar(value.ty), self.types.scalar(to)) {
            let bits = |scalar: Scalar| match scalar {
                Scalar::F16 | Scalar::Bf16 => Scalar::U16,
                Scalar::F32 => Scalar::U32,
                Scalar::F64 => Scalar::U64,
                _ => scalar,
            };
            return Ok(Operand::value(
                to,
                self.convert_scalar(value.val, bits(from), bits(scalar)),
                span,
            ));
        }
        let (from, into) =
            (self.resolver().layout(value.ty, span)?, self.resolver().layout(to, span)?);
        let buffer = self.temporary(if from.size > into.size { value.ty } else { to }, span)?;
        if let Val::Address(object, _) = buffer.val {
            self.b.object(object).align = from.align.max(into.align);
        }
        if into.size > from.size {
            self.initialize_default(buffer, true)?;
        }
        self.write(Operand { ty: value.ty.plain(), ..buffer }, value, CacheOp::Default)?;
        let result = Operand { ty: to.plain(), ..buffer };
        if self.types.scalar(to).is_some() { self.load(result) } else { Ok(result) }
    }

    /// Moves a value of any type in 32-bit words.
    fn shuffle(
        &mut self,
        kind: Shuffle,
        value: Operand,
        others: &[Val],
        span: Span,
    ) -> Result<Operand> {
        let send = |this: &mut Self, word: Val| {
            let arguments = [others[0], word, others[1], others[2]];
            this.b.emit(Op::Shuffle(kind), &arguments, &[Width::W32])[0]
        };
        let size = self.resolver().size_of(value.ty, span)?;
        if size <= 4 && !value.is_in_memory() {
            return Ok(Operand { val: send(self, value.val), ..value });
        }
        let words = self.types.array(Type::UINT, size.div_ceil(4));
        let words = self.reinterpret(Operand { span, ..value }, words)?;
        self.each_element(words, 0, &|this, place| {
            let word = this.load(place)?;
            let word = Operand { val: send(this, word.val), ..word };
            this.write(place, word, CacheOp::Default)
        })?;
        self.load(Operand { ty: value.ty.plain(), ..words })
    }
}
