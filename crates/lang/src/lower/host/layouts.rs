//! Answers the evaluator's questions about types.

use alloc::{format, rc::Rc, string::String};

use warplens_source::Span;

use crate::{
    host::program::{Layouts, Part, PartKind, Shape},
    lower::{Lowering, access::Leaves},
    types::{Kind, Type},
};

impl Layouts for Lowering<'_> {
    fn shape(&mut self, ty: Type) -> Option<Rc<Shape>> {
        let ty = self.types.innermost(ty).plain();
        if !self.host.shapes.contains_key(&ty) {
            let shape = self.new_shape(ty).map(Rc::new);
            (self.budget.exceeded, self.budget.steps) = (None, 0);
            self.host.shapes.insert(ty, shape);
        }
        self.host.shapes[&ty].clone()
    }

    fn path(&mut self, ty: Type, mut offset: i64, is_row: bool) -> (String, Option<Type>) {
        let (mut ty, mut path) = (if is_row { self.types.array(ty, 0) } else { ty }, String::new());
        loop {
            if let Some((element, _)) = self.types.as_array(ty) {
                let size = self
                    .resolver()
                    .size_of(element, Span::default())
                    .map_or(1, |size| i64::from(size.max(1)));
                path += &format!("[{}]", offset / size);
                (ty, offset, self.budget.steps) = (element, offset % size, 0);
                continue;
            }
            let fields =
                self.types.class(ty).map(|class| &self.symbols.classes[class.0 as usize].fields);
            let field =
                fields.and_then(|all| all.iter().rfind(|field| i64::from(field.offset) <= offset));
            let Some(field) = field else { return (path, self.types.pointee(ty)) };
            // The library's own members mean nothing to a reader.
            if !field.name.is_empty() && !field.name.starts_with("__") {
                path += &format!(".{}", field.name);
            }
            (ty, offset) = (field.ty, offset - i64::from(field.offset));
        }
    }
}

impl Lowering<'_> {
    fn new_shape(&mut self, ty: Type) -> Option<Shape> {
        let span = Span::default();
        let element =
            self.element(ty, span).ok().filter(|it| !it.scalars.is_empty() && !ty.is_opaque())?;
        let leaves = self.all_leaves(ty, Leaves::of_argument(), span).ok()?;
        let parts = leaves.into_iter().filter_map(|leaf| {
            let kind = match self.types.kind(leaf.ty) {
                Kind::Pointer(to) | Kind::Reference { to, .. } if !self.types.is_function(to) => {
                    PartKind::Pointer(to)
                }
                Kind::Texture => PartKind::Texture,
                _ if self.is_tensor_map(leaf.ty) => PartKind::TensorMap,
                _ => PartKind::Number(self.types.number(leaf.ty)?),
            };
            Some(Part { offset: leaf.offset.into(), path: leaf.path, kind })
        });
        Some(Shape { element, parts: parts.collect() })
    }
}
