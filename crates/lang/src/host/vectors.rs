//! `std::vector` and Thrust's vectors. The cell of one holds a pointer to its elements.

use warplens_syntax::ast::{BinaryOp, Primitive};

use super::{
    Evaluator,
    contents::{Fill, Memory},
    store::{Cell, Place},
    types::Ty,
    value::{Pointer, Value},
};

impl<'a> Evaluator<'a> {
    pub(super) fn construct_vector(
        &mut self,
        cell: usize,
        element: &Ty<'a>,
        arguments: &[Value<'a>],
    ) {
        let source = match arguments {
            [Value::Pointer(first), Value::Pointer(end)] => {
                Some((first, self.distance(first, end)))
            }
            [Value::Pointer(other)] => Some((other, self.length(other))),
            _ => None,
        };
        let Some((source, length)) = source else {
            let value = arguments.get(1).cloned().unwrap_or(Value::int(0));
            let fill = element.scalar().and_then(|scalar| Fill::of(&value, scalar));
            let bytes = self.bytes_of(arguments.first().and_then(Value::integer), element);
            let vector =
                self.allocate(bytes, element.clone(), fill.filter(|_| !arguments.is_empty()));
            self.memories
                .last_mut()
                .into_iter()
                .for_each(|new| new.is_empty = arguments.is_empty());
            return self.assign(cell, vector);
        };
        // Pointers into a vector outlive an assignment that keeps its length.
        let bytes = self.bytes_of(length, element);
        if !matches!(&self.cells[cell].value, Value::Pointer(own) if self.memories[own.memory].bytes == bytes)
        {
            let vector = self.allocate(bytes, element.clone(), None);
            self.assign(cell, vector);
        }
        if let Value::Pointer(target) = self.cells[cell].value.clone() {
            self.copy_elements(source, length, &target);
            if arguments.len() == 1 && source.element.name() == element.name() {
                self.copy_cells(source.memory, &target);
            }
        }
    }

    /// So that the host can still read a list of sizes from the copy.
    fn copy_cells(&mut self, source: usize, target: &Pointer<'a>) {
        let Memory { elements, buffer: None, .. } = &self.memories[source] else { return };
        for (offset, cell) in elements.clone() {
            let value = self.load(&Place::Cell(cell));
            self.write(&Pointer { offset: Value::long(offset).into(), ..target.clone() }, &value);
        }
    }

    /// If `=` is given a vector that has a name, makes the target a copy. A temporary is moved.
    pub(super) fn copy_vector(&mut self, target: &Place<'a>, source: &Place<'a>) -> bool {
        let (&Place::Cell(cell), &Place::Cell(other)) = (target, source) else { return false };
        let Cell { ty: ty @ Ty::Vector(_), name, value, .. } = &self.cells[other] else {
            return false;
        };
        // A pointer or another class that is made from a vector does not copy it.
        let takes_vector = matches!(self.cells[cell].ty, Ty::Vector(_) | Ty::Unknown);
        if !takes_vector || name.is_empty() || self.sweep.outlives(cell) {
            return false;
        }
        let (ty, value) = (ty.clone(), value.clone());
        if !matches!(self.cells[cell].ty, Ty::Vector(_)) {
            self.cells[cell].ty = ty;
        }
        self.construct(cell, &[value]);
        true
    }

    /// Contents that would be converted on the way are left unknown.
    pub(super) fn copy_elements(
        &mut self,
        source: &Pointer<'a>,
        count: Option<i64>,
        target: &Pointer<'a>,
    ) {
        let bytes = self.bytes_of(count, &target.element).map_or(Value::UNKNOWN, Value::long);
        let is_alike = source.element.name() == target.element.name();
        self.copy(
            target,
            &if is_alike { Value::Pointer(source.clone()) } else { Value::UNKNOWN },
            &bytes,
        );
    }

    /// In elements.
    pub(super) fn distance(&mut self, first: &Pointer<'a>, end: &Pointer<'a>) -> Option<i64> {
        let bytes = end.offset.binary(BinaryOp::Subtract, &first.offset).integer()?;
        bytes.checked_div(self.size(&first.element)?)
    }

    pub(super) fn length(&mut self, array: &Pointer<'a>) -> Option<i64> {
        self.memories[array.memory].bytes?.checked_div(self.size(&array.element)?)
    }

    pub(super) fn vector_method(
        &mut self,
        cell: usize,
        name: &str,
        arguments: &[Value<'a>],
    ) -> Value<'a> {
        let Value::Pointer(array) = self.cells[cell].value.clone() else { return Value::UNKNOWN };
        let length = self.length(&array);
        let length =
            length.map_or(Value::UNKNOWN, |length| Value::Integer(length, Primitive::UnsignedLong));
        match name {
            "data" | "data_ptr" | "get" | "ptr" | "begin" => return Value::Pointer(array),
            "end" => return Value::Pointer(self.offset(&array, &length)),
            "size" => return length,
            "resize" | "assign" if !self.sweep.is_on() => {
                self.construct_vector(cell, &array.element, arguments);
                // What `resize` keeps is not followed.
                if let (Value::Pointer(new), true) = (&self.cells[cell].value, name == "resize")
                    && !self.memories[array.memory].is_empty
                {
                    self.forget(new.memory);
                }
            }
            _ if !matches!(self.cells[cell].ty, Ty::Vector(_)) => {}
            _ => {
                self.forget(array.memory);
                self.memories[array.memory].bytes = None;
            }
        }
        Value::UNKNOWN
    }
}
