//! Arrays and allocations, and what they hold.

use alloc::{format, string::String, vec::Vec};

use warplens_syntax::ast::{BinaryOp, Expr, ExprKind, Primitive};

use super::{
    Evaluator, limits,
    store::Place,
    term::{Affine, COUNTERS, Term},
    types::{Ty, spelling},
    value::{Pointer, Value, is_float, size_of},
};

/// What stands for a scalar's position in a fill's text.
pub(super) const POSITION: char = '@';

#[derive(Default)]
pub(super) struct Memory {
    pub name: String,
    pub bytes: Option<i64>,
    pub fill: Option<Fill>,
    /// Cells by their byte offsets, in order. They count before the fill.
    pub elements: Vec<(i64, usize)>,
    pub textures: Vec<String>,
    /// Its position in the plan, once a launch has had it. Its contents are not known from then on.
    pub buffer: Option<usize>,
    /// A device variable, which every kernel may use.
    pub is_symbol: bool,
    /// The host wrote to it after a launch had it, in a way that the plan cannot hold.
    pub is_rewritten: bool,
    /// A vector that nothing is known to have added to. Its size is still left open.
    pub is_empty: bool,
    /// The sweep in which the order of its reads and writes was lost.
    changing_in: Option<u32>,
    /// The positions that the stores of that sweep have gone to, in the order of their statements.
    swept: Vec<Affine>,
}

impl Memory {
    /// After all of it is overwritten, the next launch gets it as a new buffer.
    pub fn renew(&mut self) {
        self.is_rewritten = self.is_symbol && self.buffer.is_some();
        self.buffer = self.buffer.filter(|_| self.is_symbol);
    }
}

#[derive(Clone)]
pub(super) struct Fill {
    pub text: String,
    /// `None` for zeros, which read the same as any type.
    pub scalar: Option<Primitive>,
}

impl Fill {
    pub fn zeros() -> Self {
        Self { text: "0".into(), scalar: None }
    }

    pub fn of(value: &Value, scalar: Primitive) -> Option<Self> {
        let is_zero = value.float() == Some(0.0);
        let text = match value {
            // Beside a float in a `?:`, the array's large integers would be rounded.
            Value::Term(term) if is_float(scalar) || !is_float(term.ty) => term.text.clone(),
            _ => value.convert(scalar).text()?,
        };
        Some(if is_zero { Self::zeros() } else { Self { text, scalar: Some(scalar) } })
    }
}

/// Whether, in a later turn, the `earlier` statement may store where the `later` one did.
fn may_return_to(earlier: &Affine, later: &Affine, turns: &[i64]) -> bool {
    let ([strides @ .., first], [others @ .., next]) = (earlier, later);
    let reach = strides.iter().zip(turns).map(|(stride, turns)| stride.saturating_mul(turns - 1));
    let least = strides.iter().copied().filter(|&stride| stride > 0).min().unwrap_or(1);
    strides != others || (least..=reach.fold(0, i64::saturating_add)).contains(&(next - first))
}

impl<'a> Evaluator<'a> {
    pub(super) fn allocate(
        &mut self,
        bytes: Option<i64>,
        element: Ty<'a>,
        fill: Option<Fill>,
    ) -> Value<'a> {
        self.memories.push(Memory {
            bytes: bytes.filter(|&bytes| bytes >= 0),
            fill,
            ..Memory::default()
        });
        self.pointer_to(self.memories.len() - 1, element)
    }

    pub(super) fn bytes_of(&mut self, count: Option<i64>, element: &Ty<'a>) -> Option<i64> {
        count?.checked_mul(self.size(element)?)
    }

    pub(super) fn declare_array(&mut self, cell: usize, items: Option<&'a [Expr]>) {
        let element = self.cells[cell].ty.element();
        let stated = if let Ty::Array(_, length) = self.cells[cell].ty { length } else { None };
        let length = stated.or(items.map(|items| items.len() as i64).filter(|&length| length > 0));
        if let Ty::Array(_, open @ None) = &mut self.cells[cell].ty {
            *open = length;
        }
        let bytes = self.bytes_of(length, &element);
        let array = self.allocate(bytes, element, items.map(|_| Fill::zeros()));
        self.assign(cell, array.clone());
        if let Value::Pointer(array) = array {
            self.write_list(&array, items.unwrap_or_default());
        }
    }

    fn write_list(&mut self, array: &Pointer<'a>, items: &'a [Expr]) {
        let mut at = array.clone();
        for item in items {
            // Without inner braces, the scalars of an array of arrays simply follow one another.
            while let (Ty::Array(..), false) = (&at.element, matches!(item.kind, ExprKind::List(_)))
            {
                at.element = at.element.element();
            }
            match (&item.kind, &at.element) {
                _ if !self.step() => return self.forget(array.memory),
                (ExprKind::List(row), Ty::Array(..)) => {
                    self.write_list(&Pointer { element: at.element.element(), ..at.clone() }, row)
                }
                _ => {
                    let value = self.value(item);
                    self.write(&at, &value);
                }
            }
            at = self.offset(&at, &Value::int(1));
        }
    }

    pub(super) fn offset(&mut self, pointer: &Pointer<'a>, index: &Value<'a>) -> Pointer<'a> {
        let size = self.size(&pointer.element).map_or(Value::UNKNOWN, Value::long);
        let bytes = if index.integer() == Some(0) {
            Value::long(0)
        } else {
            index.convert(Primitive::Long).binary(BinaryOp::Multiply, &size)
        };
        Pointer { offset: pointer.offset.binary(BinaryOp::Add, &bytes).into(), ..pointer.clone() }
    }

    /// The cell of an element at a known place, if not too many are kept yet.
    pub(super) fn element_cell(&mut self, at: &Pointer<'a>) -> Option<usize> {
        let offset = at.offset.integer()?;
        let Memory { name, elements, .. } = &self.memories[at.memory];
        match elements.binary_search_by_key(&offset, |&(offset, _)| offset) {
            Ok(found) => Some(elements[found].1),
            Err(_) if elements.len() >= limits::ELEMENTS => None,
            Err(gap) => {
                let cell = self.cell(&format!("{name}[{gap}]"), at.element.clone());
                self.memories[at.memory].elements.insert(gap, (offset, cell));
                Some(cell)
            }
        }
    }

    pub(super) fn read(&mut self, at: &Pointer<'a>) -> Value<'a> {
        if let Ty::Array(..) = at.element {
            return Value::Pointer(Pointer { element: at.element.element(), ..at.clone() });
        }
        let memory = &self.memories[at.memory];
        if memory.buffer.is_some()
            || self.sweep.is_on() && memory.changing_in == Some(self.sweep.number)
        {
            return Value::UNKNOWN;
        }
        if let Ok(found) =
            memory.elements.binary_search_by_key(&at.offset.integer(), |&(offset, _)| Some(offset))
        {
            return self.load(&Place::Cell(memory.elements[found].1));
        }
        let (Some(scalar), Value::Term(_)) = (at.element.scalar(), &*at.offset) else {
            return Value::UNKNOWN;
        };
        let index = at.offset.binary(BinaryOp::Divide, &Value::long(size_of(scalar)));
        let text =
            self.contents(at.memory).filter(|fill| fill.scalar.is_none_or(|own| own == scalar));
        let text = text
            .zip(index.text())
            .and_then(|(fill, index)| self.replace(&fill.text, POSITION, &index));
        text.map_or(Value::UNKNOWN, |text| {
            Term::value(format!("({}){text}", spelling(scalar)), scalar, None)
        })
    }

    /// Substitutes in a text, unless that makes it too long.
    pub(super) fn replace(&mut self, text: &str, placeholder: char, by: &str) -> Option<String> {
        let length = text.len() + text.matches(placeholder).count() * by.len();
        self.steps += text.len() as u32 / 32;
        (length <= limits::TEXT).then(|| text.replace(placeholder, by))
    }

    pub(super) fn forget(&mut self, memory: usize) {
        let memory = &mut self.memories[memory];
        memory.is_empty = false;
        memory.fill = None;
        memory.elements.clear();
        memory.is_rewritten |= memory.buffer.is_some();
    }

    pub(super) fn write(&mut self, at: &Pointer<'a>, value: &Value<'a>) {
        if self.sweep.is_probing {
            let memory = &mut self.memories[at.memory];
            if memory.changing_in.replace(self.sweep.number) != Some(self.sweep.number) {
                memory.swept.clear();
            }
        } else if self.sweep.is_on() {
            if self.write_swept(at, value).is_none() {
                self.forget(at.memory);
            }
        } else if let Some(cell) = self.element_cell(at) {
            let size = self.size(&at.element);
            let memory = &mut self.memories[at.memory];
            let is_whole = memory.bytes.is_some() && memory.bytes == size;
            memory.buffer = memory.buffer.filter(|_| !is_whole || memory.is_symbol);
            memory.is_rewritten |= memory.buffer.is_some();
            self.assign(cell, value.clone());
        } else {
            self.forget(at.memory);
        }
    }

    /// A store in loops. Their counters are found again from the position, as its digits.
    fn write_swept(&mut self, at: &Pointer<'a>, value: &Value<'a>) -> Option<()> {
        let scalar = at.element.scalar().filter(|_| !self.sweep.is_doubtful)?;
        let size = size_of(scalar);
        let bytes = at.offset.affine().filter(|all| {
            all.iter().all(|&term| term % size == 0 && (0..1 << 48).contains(&term))
        })?;
        let positions: Affine = bytes.map(|term| term / size);
        let earlier = &mut self.memories[at.memory].swept;
        self.steps += earlier.len() as u32 / 16;
        earlier.push(positions);
        if earlier.iter().any(|earlier| may_return_to(earlier, &positions, &self.sweep.turns)) {
            return None;
        }
        let [mut strides @ .., first] = positions;
        let mut fill = Fill::of(value, scalar)?;
        let mut rest = if first == 0 { POSITION.into() } else { format!("({POSITION} - {first})") };
        let mut conditions = Vec::from_iter((first > 0).then(|| format!("{POSITION} >= {first}")));
        // How many positions `rest` runs over.
        let mut extent =
            self.memories[at.memory].bytes.map_or(i64::MAX, |bytes| bytes / size - first);
        let mut is_outermost = true;
        while let Some(counter) =
            (0..strides.len()).filter(|&at| strides[at] > 0).max_by_key(|&at| strides[at])
        {
            let stride = core::mem::take(&mut strides[counter]);
            let covered = stride.checked_mul(*self.sweep.turns.get(counter)?)?;
            if covered > extent && !is_outermost {
                return None;
            }
            conditions.extend((covered < extent).then(|| format!("{rest} < {covered}")));
            let digit = if stride == 1 { rest.clone() } else { format!("({rest} / {stride})") };
            fill.text = self.replace(&fill.text, COUNTERS[counter], &digit)?;
            (rest, extent, is_outermost) = (format!("({rest} % {stride})"), stride, false);
        }
        conditions.extend((extent > 1).then(|| format!("{rest} == 0")));
        (!fill.text.contains(COUNTERS)).then(|| self.overwrite(at.memory, &conditions, fill))
    }

    /// Gives new contents to the positions for which all the conditions hold.
    pub(super) fn overwrite(&mut self, memory: usize, conditions: &[String], mut fill: Fill) {
        if !conditions.is_empty() {
            let old = self.contents(memory).unwrap_or_else(Fill::zeros);
            if old.scalar.zip(fill.scalar).is_some_and(|(old, new)| old != new)
                || self.memories[memory].buffer.is_some()
            {
                return self.forget(memory);
            }
            fill.scalar = fill.scalar.or(old.scalar);
            if fill.text != old.text {
                fill.text = format!("({} ? {} : {})", conditions.join(" && "), fill.text, old.text);
            }
        }
        let memory = &mut self.memories[memory];
        memory.elements.clear();
        memory.fill = Some(fill).filter(|fill| fill.text.len() <= limits::TEXT);
        memory.renew();
    }

    /// The fill with the single elements worked in.
    pub(super) fn contents(&mut self, memory: usize) -> Option<Fill> {
        let Memory { fill, elements, bytes, buffer: None, .. } = &self.memories[memory] else {
            return None;
        };
        self.steps +=
            elements.len() as u32 + fill.as_ref().map_or(0, |fill| fill.text.len() as u32 / 32);
        let Some(&(_, first)) = elements.first() else { return fill.clone() };
        let scalar = self.cells[first].ty.scalar()?;
        let base = fill.clone().unwrap_or_else(Fill::zeros);
        let size = size_of(scalar);
        // Each run of equal values, by the position where it starts.
        let mut runs: Vec<(i64, String)> = Vec::new();
        let mut add = |start, text: String| {
            if runs.last().is_none_or(|(_, last)| *last != text) {
                runs.push((start, text));
            }
        };
        let mut next = 0;
        for &(offset, cell) in elements {
            if offset / size > next {
                add(next, base.text.clone());
            }
            let value = &self.cells[cell].value;
            add(
                offset / size,
                Fill::of(value, scalar).filter(|_| value.primitive() == Some(scalar))?.text,
            );
            next = offset / size + 1;
        }
        if bytes.is_none_or(|bytes| bytes / size > next) {
            add(next, base.text);
        }
        let text = choose(&runs);
        (text.len() <= limits::TEXT && base.scalar.is_none_or(|own| own == scalar))
            .then_some(Fill { text, scalar: Some(scalar) })
    }
}

/// The fill as the user sees it, unless it is nested more deeply than the parser would take.
pub(super) fn finished(fill: &Fill) -> Option<String> {
    let text = fill.text.replace(POSITION, "i");
    let mut depth = 0;
    // Whether one pair of parentheses lies around all of it.
    let mut is_wrapped = text.starts_with('(');
    for (at, byte) in text.bytes().enumerate() {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        is_wrapped &= depth > 0 || at + 1 == text.len();
        if depth > limits::PARENTHESES {
            return None;
        }
    }
    Some(if is_wrapped { text[1..text.len() - 1].into() } else { text })
}

/// A balanced choice among runs, of which there is at least one.
fn choose(runs: &[(i64, String)]) -> String {
    let (low, high) = runs.split_at(runs.len() / 2);
    if low.is_empty() {
        return high[0].1.clone();
    }
    format!("({POSITION} < {} ? {} : {})", high[0].0, choose(low), choose(high))
}
