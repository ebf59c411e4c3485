//! What CUDA's runtime and the standard library do to the values that matter here.

use alloc::{format, string::String, vec::Vec};

use warplens_source::Span;
use warplens_syntax::ast::{BinaryOp, Primitive};

use super::{
    Evaluator,
    contents::{Fill, POSITION},
    program::is_launcher,
    store::Place,
    term::{COUNTERS, Term},
    types::Ty,
    value::{Pointer, Value, common, is_float, size_of},
};

/// The pitch that `cudaMallocPitch` rounds a row up to, on all devices since Fermi.
const PITCH: i64 = 512;
/// The golden ratio in 64 bits, by which a fill is known to hold the stand-in for `rand()`.
pub(super) const RANDOM_FACTOR: &str = "0x9e3779b97f4a7c15ul";

impl<'a> Evaluator<'a> {
    /// Calls a function that the file does not define, with the cells of its arguments.
    pub(super) fn library(&mut self, span: Span, name: &str, cells: &[usize]) -> Value<'a> {
        if let (true, [target, ..]) = (name.starts_with("cudaMemset"), cells) {
            self.assume_buffer(*target, Ty::Unknown);
        }
        let arguments: Vec<_> = cells.iter().map(|&cell| self.load(&Place::Cell(cell))).collect();
        if let Some(value) = self.pure(name, &arguments) {
            return value;
        }
        match (name.strip_suffix("Async").unwrap_or(name), &arguments[..]) {
            ("malloc", [bytes]) | ("aligned_alloc", [_, bytes]) => {
                return self.allocate(bytes.integer(), Ty::Unknown, None);
            }
            ("calloc", [count, size]) => {
                let bytes = count.binary(BinaryOp::Multiply, size).integer();
                return self.allocate(bytes, Ty::Unknown, Some(Fill::zeros()));
            }
            (
                "cudaMalloc" | "cudaMallocManaged" | "cudaMallocHost" | "cudaHostAlloc",
                [out, bytes, ..],
            ) => {
                let memory = self.allocate(bytes.integer(), Ty::Unknown, None);
                self.write_out(out, memory);
            }
            ("cudaMallocPitch", [out, pitch_out, width, height]) => {
                let pitch = width
                    .binary(BinaryOp::Add, &Value::long(PITCH - 1))
                    .binary(BinaryOp::BitAnd, &Value::long(-PITCH));
                let memory = self.allocate(
                    pitch.binary(BinaryOp::Multiply, height).integer(),
                    Ty::Unknown,
                    None,
                );
                self.write_out(out, memory);
                self.write_out(pitch_out, pitch);
            }
            ("cudaHostGetDevicePointer", [out, host, ..]) => self.write_out(out, host.clone()),
            ("cudaGetSymbolAddress", [out, _]) => {
                let symbol = self.symbol(cells[1]);
                self.write_out(out, Value::Pointer(symbol));
            }
            ("cudaMemset" | "memset", [Value::Pointer(target), byte, bytes, ..]) => {
                self.set_bytes(target, byte, bytes)
            }
            ("fill" | "fill_n" | "iota" | "sequence", [Value::Pointer(first), end, rest @ ..]) => {
                let end = if let Value::Pointer(end) = end {
                    end.clone()
                } else {
                    self.offset(first, end)
                };
                let mut value = rest.first().cloned().unwrap_or(Value::int(0));
                if !name.starts_with("fill") {
                    let position = Term::value(POSITION.into(), Primitive::Long, None);
                    let is_from_start = first.offset.integer() == Some(0);
                    value = if is_from_start {
                        position.binary(BinaryOp::Add, &value)
                    } else {
                        Value::UNKNOWN
                    };
                }
                let fill = first.element.scalar().and_then(|scalar| Fill::of(&value, scalar));
                self.write_range(
                    first,
                    &end.offset.binary(BinaryOp::Subtract, &first.offset),
                    fill,
                );
            }
            ("begin" | "end" | "size" | "data", [_]) if self.cells[cells[0]].ty.is_container() => {
                return self.vector_method(cells[0], name, &[]);
            }
            ("copy", [Value::Pointer(first), Value::Pointer(end), Value::Pointer(target)]) => {
                let count = self.distance(first, end);
                self.copy_elements(first, count, target);
                return Value::Pointer(
                    self.offset(target, &count.map_or(Value::UNKNOWN, Value::long)),
                );
            }
            ("generate", [Value::Pointer(first), Value::Pointer(end), generator]) => {
                let count = self.distance(first, end);
                self.sweep_array(first, count, &mut |this, _| match generator {
                    Value::Unknown(Some(name)) => this.pure(&name.last().name, &[]),
                    _ => this.apply(generator, &[]),
                });
            }
            ("cudaMemcpy" | "memcpy", [Value::Pointer(target), source, bytes, ..]) => {
                self.copy(target, source, bytes)
            }
            ("cudaMemcpy" | "memcpy" | "cudaMemcpyFromSymbol", [target, ..]) => {
                self.clobber(target)
            }
            ("cudaMemcpyToSymbol", [_, source, bytes, rest @ ..]) => {
                let offset = rest.first().cloned().unwrap_or(Value::long(0)).into();
                let target = Pointer { offset, ..self.symbol(cells[0]) };
                self.copy(&target, source, bytes);
            }
            ("cudaBindTexture", [_, _, Value::Pointer(buffer), ..]) => {
                let texture = if let Value::Address(cell) = arguments[1] { cell } else { cells[1] };
                let name = self.cells[texture].name.clone();
                self.steps += self.memories.len() as u32;
                self.memories
                    .iter_mut()
                    .for_each(|memory| memory.textures.retain(|bound| *bound != name));
                self.memories[buffer.memory].textures.push(name);
            }
            ("memset", [Value::Address(cell), ..])
                if matches!(self.cells[*cell].ty, Ty::Named(..)) =>
            {
                self.cells[*cell].fields.clear()
            }
            (_, [kernel, _, _, Value::Pointer(list), rest @ ..]) if is_launcher(name) => {
                let elements = &self.memories[list.memory].elements;
                let pointee = |&(_, cell): &(i64, usize)| {
                    if let Value::Address(pointee) = self.cells[cell].value {
                        pointee
                    } else {
                        cell
                    }
                };
                let passed: Vec<_> = elements.iter().map(pointee).collect();
                let configuration = [
                    arguments[1].clone(),
                    arguments[2].clone(),
                    rest.first().cloned().unwrap_or(Value::int(0)),
                ];
                self.launch(span, kernel, &configuration, &passed);
            }
            ("cudaGetDeviceCount", [out]) => self.write_out(out, Value::int(1)),
            ("cudaDeviceGetAttribute", [out, Value::Unknown(Some(attribute)), ..]) => {
                let name = attribute.last().name.trim_start_matches("cudaDevAttr");
                self.write_out(out, self.property(name).unwrap_or(Value::UNKNOWN));
            }
            ("swap", [a, b]) => {
                self.store(&Place::Cell(cells[0]), b.clone());
                self.store(&Place::Cell(cells[1]), a.clone());
            }
            ("cudaMemcpy2D", [target, ..]) => self.clobber(target),
            ("free" | "printf" | "fprintf" | "assert", _) => {}
            _ if name.starts_with("cuda") => {
                arguments
                    .iter()
                    .filter(|out| matches!(out, Value::Address(_)))
                    .for_each(|out| self.clobber(out));
            }
            // It may write through its pointers, and it will call its lambdas.
            _ => {
                for argument in &arguments {
                    match argument {
                        Value::Lambda(closure) => drop(self.call_lambda(closure, &[])),
                        _ => self.clobber(argument),
                    }
                }
                return Value::UNKNOWN;
            }
        }
        Value::int(0)
    }

    fn pure(&mut self, name: &str, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        let double = |value: Option<f64>, blamed: &Value<'a>| {
            value.map_or(blamed.blurred(), |value| Value::Float(value, Primitive::Double))
        };
        Some(match (name.strip_suffix('f').unwrap_or(name), arguments) {
            ("min" | "max" | "MIN" | "MAX" | "fmin" | "fmax", [a, b]) => {
                let is_less = a.binary(BinaryOp::Less, b);
                let Some(is_less) = is_less.truth() else { return Some(is_less.blurred()) };
                let wants_less = name.contains(['n', 'N']);
                if is_less == wants_less { a } else { b }
                    .convert(common(a.primitive()?, b.primitive()?))
            }
            ("ceil", [x]) => double(x.float().map(libm::ceil), x),
            ("floor", [x]) => double(x.float().map(libm::floor), x),
            ("round", [x]) => double(x.float().map(libm::round), x),
            ("log2", [x]) => double(x.float().map(libm::log2), x),
            ("sqrt", [x]) if x.float().is_some() => double(x.float().map(libm::sqrt), x),
            ("pow", [x, y]) => double(x.float().zip(y.float()).map(|(x, y)| libm::pow(x, y)), x),
            ("sin" | "cos" | "exp" | "log" | "sqrt" | "fabs" | "tanh", [x]) => {
                let ty = if name.ends_with('f') || x.primitive()? == Primitive::Float {
                    Primitive::Float
                } else {
                    Primitive::Double
                };
                Term::value(format!("{name}({})", x.convert(ty).text()?), ty, None)
            }
            ("ceil_div", [a, b]) => a
                .binary(BinaryOp::Add, b)
                .binary(BinaryOp::Subtract, &Value::int(1))
                .binary(BinaryOp::Divide, b),
            ("raw_pointer_cast" | "move", [value]) => value.clone(),
            ("rand", []) => self.random(),
            _ => return None,
        })
    }

    /// Stands in for `rand()`: a hash of the call's number and the loops' counters, in 31 bits.
    fn random(&mut self) -> Value<'a> {
        self.calls_of_rand += 1;
        let mut seed = format!("{}", self.calls_of_rand * 1_000_003);
        let mut stride = 1i64;
        for (counter, turns) in COUNTERS.iter().zip(&self.sweep.turns).rev() {
            seed += &if stride == 1 {
                format!(" + {counter}")
            } else {
                format!(" + {counter} * {stride}")
            };
            stride = stride.saturating_mul(*turns);
        }
        let mixed = format!("({seed}) * {RANDOM_FACTOR}");
        Term::value(
            format!("(int)(({mixed} ^ {mixed} >> 29) * 0xbf58476d1ce4e5b9ul >> 33)"),
            Primitive::Int,
            None,
        )
    }

    /// Stores through a pointer to a variable or to an element.
    fn write_out(&mut self, out: &Value<'a>, value: Value<'a>) {
        match out {
            Value::Address(cell) => self.store(&Place::Cell(*cell), value),
            Value::Pointer(element) => self.write(element, &value),
            _ => {}
        }
    }

    fn clobber(&mut self, out: &Value<'a>) {
        match out {
            Value::Address(cell) if matches!(self.cells[*cell].ty, Ty::Scalar(_)) => {
                self.assign(*cell, Value::UNKNOWN)
            }
            Value::Address(cell) if self.cells[*cell].ty.is_sampler() => {
                self.cells[*cell].ty = Ty::Unknown
            }
            Value::Pointer(pointer) if self.memories[pointer.memory].buffer.is_none() => {
                self.forget(pointer.memory)
            }
            _ => {}
        }
    }

    /// The memory of a `__device__` or `__constant__` variable.
    fn symbol(&mut self, cell: usize) -> Pointer<'a> {
        let cell = if let Value::Address(named) = self.cells[cell].value { named } else { cell };
        loop {
            if let Value::Pointer(pointer) = self.cells[cell].value.clone() {
                self.memories[pointer.memory].is_symbol = true;
                return pointer;
            }
            let ty = self.cells[cell].ty.clone();
            let bytes = self.size(&ty);
            self.cells[cell].value = self.allocate(bytes, ty, None);
            let name = self.cells[cell].name.clone();
            self.memories.last_mut().into_iter().for_each(|memory| memory.name.clone_from(&name));
        }
    }

    fn set_bytes(&mut self, target: &Pointer<'a>, byte: &Value<'a>, bytes: &Value<'a>) {
        let fill = || {
            let bits = (byte.integer()? as u64 & 0xff) * 0x0101_0101_0101_0101;
            let Some(scalar) = target.element.scalar() else {
                return (bits == 0).then(Fill::zeros);
            };
            let float = if scalar == Primitive::Float {
                f32::from_bits(bits as u32).into()
            } else {
                f64::from_bits(bits)
            };
            Fill::of(
                &if is_float(scalar) {
                    Value::Float(float, scalar)
                } else {
                    Value::long(bits as i64)
                },
                scalar,
            )
        };
        self.write_range(target, bytes, fill());
    }

    pub(super) fn copy(&mut self, target: &Pointer<'a>, source: &Value<'a>, bytes: &Value<'a>) {
        let fill = self.copied(target, source);
        self.write_range(target, bytes, fill);
    }

    fn copied(&mut self, target: &Pointer<'a>, source: &Value<'a>) -> Option<Fill> {
        let source = match source {
            Value::Address(cell) => {
                let value = &self.cells[*cell].value;
                return Fill::of(value, value.primitive()?);
            }
            Value::Pointer(source) => source,
            _ => return None,
        };
        let mut fill = self.contents(source.memory)?;
        let shift = source.offset.integer()?.checked_sub(target.offset.integer()?)?
            / fill.scalar.map_or(1, size_of);
        if shift != 0 {
            fill.text = self.replace(&fill.text, POSITION, &format!("({POSITION} + {shift})"))?;
        }
        Some(fill)
    }

    fn write_range(&mut self, target: &Pointer<'a>, bytes: &Value<'a>, fill: Option<Fill>) {
        let total = self.memories[target.memory].bytes;
        let Some(start) = target.offset.integer().filter(|_| !self.sweep.is_on()) else {
            return self.forget(target.memory);
        };
        // A count that is not known is taken to be all of it.
        let end = bytes
            .integer()
            .map(|bytes| start.saturating_add(bytes))
            .filter(|&end| total.is_some_and(|total| end < total));
        let Some(fill) = fill else {
            self.forget(target.memory);
            if start == 0 && end.is_none() {
                self.memories[target.memory].renew();
            }
            return;
        };
        let size = fill.scalar.or(target.element.scalar()).map(size_of);
        let mut conditions: Vec<String> = Vec::new();
        for (op, bound) in [(">=", Some(start).filter(|&start| start > 0)), ("<", end)] {
            match (bound, size) {
                (Some(bound), Some(size)) => {
                    conditions.push(format!("{POSITION} {op} {}", bound / size))
                }
                (Some(_), None) => return self.forget(target.memory),
                (None, _) => {}
            }
        }
        self.overwrite(target.memory, &conditions, fill);
    }
}
