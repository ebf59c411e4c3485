//! As much of types as sizes, conversions and the names of kernel templates need.

use alloc::{format, rc::Rc, string::String, vec::Vec};

use warplens_syntax::ast::{
    Expr, ExprKind, Path, Primitive, Record, TemplateArgument, TemplateParameter, Type, TypeKind,
};

use super::{
    Evaluator, limits,
    program::Item,
    store::Binding,
    value::{Value, size_of},
};

#[derive(Clone)]
pub(super) enum Ty<'a> {
    Unknown,
    Scalar(Primitive),
    Pointer(Rc<Ty<'a>>),
    Array(Rc<Ty<'a>>, Option<i64>),
    /// `std::vector`, or one of Thrust's.
    Vector(Rc<Ty<'a>>),
    /// By a name that holds at file scope.
    Named(Rc<str>, Option<&'a Record>),
}

pub(super) fn spelling(ty: Primitive) -> &'static str {
    const NAMES: &str = "void,bool,char,signed char,unsigned char,short,unsigned short,int,unsigned,\
        long,unsigned long,long long,unsigned long long,float,double,long double";
    NAMES.split(',').nth(ty as usize).unwrap_or_default()
}

impl<'a> Ty<'a> {
    pub fn is_dim3(&self) -> bool {
        matches!(self, Self::Named(name, _) if &**name == "dim3")
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Vector(_))
    }

    /// CUDA has it zeroed before use, so the fields that the host leaves alone are 0.
    pub fn is_sampler(&self) -> bool {
        matches!(self, Self::Named(name, _) if &**name == "cudaTextureDesc")
    }

    pub fn element(&self) -> Self {
        match self {
            Self::Pointer(element) | Self::Array(element, _) | Self::Vector(element) => {
                (**element).clone()
            }
            _ => Self::Unknown,
        }
    }

    /// The scalar that it is, or that it is an array of.
    pub fn scalar(&self) -> Option<Primitive> {
        match self {
            Self::Scalar(Primitive::Void) => None,
            Self::Scalar(scalar) => Some(*scalar),
            Self::Array(element, _) => element.scalar(),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<String> {
        match self {
            Self::Scalar(scalar) => Some(spelling(*scalar).into()),
            Self::Pointer(element) => Some(element.name()? + "*"),
            Self::Array(element, length) => {
                Some(format!("__type<{}[{}]>", element.name()?, (*length)?))
            }
            Self::Named(name, _) => Some((**name).into()),
            _ => None,
        }
    }

    /// How many pointers and arrays lie around its base.
    fn height(&self) -> u32 {
        match self {
            Self::Pointer(element) | Self::Array(element, _) | Self::Vector(element) => {
                1 + element.height()
            }
            _ => 0,
        }
    }

    pub fn inner(self) -> Rc<Self> {
        Rc::new(if self.height() < 8 { self } else { Self::Unknown })
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn resolve(&mut self, ty: &'a Type) -> Ty<'a> {
        if !self.step() {
            return Ty::Unknown;
        }
        self.depth += 1;
        let resolved = match &ty.kind {
            TypeKind::Primitive(scalar) => Ty::Scalar(*scalar),
            TypeKind::Named(path) => self.named_type(path),
            TypeKind::Pointer(element) => Ty::Pointer(self.resolve(element).inner()),
            TypeKind::Reference(inner) | TypeKind::RvalueReference(inner) => self.resolve(inner),
            TypeKind::Array(element, length) => {
                let length = length.as_ref().and_then(|length| self.value(length).integer());
                Ty::Array(self.resolve(element).inner(), length)
            }
            TypeKind::Record(record) => Ty::Named(
                record.name.as_ref().map_or("".into(), |name| name.last().name.clone()),
                Some(record),
            ),
            TypeKind::Enum(_) => Ty::Scalar(Primitive::Int),
            TypeKind::Decltype(operand) => self.type_of_expr(operand),
            _ => Ty::Unknown,
        };
        self.depth -= 1;
        resolved
    }

    pub(super) fn named_type(&mut self, path: &'a Path) -> Ty<'a> {
        let last = path.last();
        if let Some(Binding::Type(ty)) = path.simple().and_then(|name| self.local(name)) {
            return ty;
        }
        if let ("vector" | "device_vector" | "host_vector", Some([element, ..])) =
            (&*last.name, last.arguments.as_deref())
        {
            let element = if let Binding::Type(ty) = self.template_argument(element) {
                ty
            } else {
                Ty::Unknown
            };
            return Ty::Vector(element.inner());
        }
        let mut record = None;
        for item in self.program.named(&last.name).iter().take(4) {
            match *item {
                Item::Alias(ty, parameters) => match self.aliased(path, ty, parameters) {
                    Ty::Named(_, found) => record = found,
                    Ty::Unknown if !parameters.is_empty() => {}
                    resolved => return resolved,
                },
                Item::Record(found) => record = Some(found),
                _ => {}
            }
        }
        self.spell(path).map_or(Ty::Unknown, |name| Ty::Named(name.into(), record))
    }

    fn aliased(
        &mut self,
        path: &'a Path,
        meaning: &'a Type,
        parameters: &'a [TemplateParameter],
    ) -> Ty<'a> {
        let arguments = self.template_arguments(path).into_iter().map(Some).collect();
        self.at_file_scope(|this| {
            this.bind_template(parameters, arguments);
            this.resolve(meaning)
        })
    }

    pub(super) fn template_arguments(&mut self, path: &'a Path) -> Vec<Binding<'a>> {
        path.last().arguments.iter().flatten().map(|it| self.template_argument(it)).collect()
    }

    pub(super) fn is_type(&mut self, path: &Path) -> bool {
        let name = &*path.last().name;
        match self.local(name) {
            Some(binding) => matches!(binding, Binding::Type(_)),
            None => {
                matches!(name, "dim3" | "vector")
                    || matches!(self.program.named(name), [Item::Alias(..) | Item::Record(_), ..])
            }
        }
    }

    pub(super) fn template_argument(&mut self, argument: &'a TemplateArgument) -> Binding<'a> {
        let value = match argument {
            TemplateArgument::Type(ty) => return Binding::Type(self.resolve(ty)),
            TemplateArgument::Value(value) => value,
        };
        match argument.path() {
            Some(path) if self.is_type(path) => Binding::Type(self.named_type(path)),
            _ => {
                let value = self.value(value);
                Binding::Cell(self.temporary(value))
            }
        }
    }

    /// A template argument as it would be written at file scope.
    pub(super) fn spell_argument(&self, argument: &Binding<'a>) -> Option<String> {
        match argument {
            Binding::Type(ty) => ty.name(),
            Binding::Cell(cell) => match self.cells[*cell].value {
                Value::Integer(value, Primitive::Bool) => {
                    Some(if value == 0 { "false" } else { "true" }.into())
                }
                Value::Integer(value, _) => Some(format!("{value}")),
                Value::Function(path, ref arguments) if arguments.is_empty() => {
                    path.simple().map(|name| (**name).into())
                }
                _ => None,
            },
        }
    }

    /// A name with the local types and values in it replaced.
    pub(super) fn spell(&mut self, path: &'a Path) -> Option<String> {
        let mut text = String::new();
        for segment in &path.segments {
            match self.local(&segment.name).filter(|_| text.is_empty()) {
                Some(Binding::Type(ty)) => text = ty.name()?,
                _ => {
                    text =
                        format!("{text}{}{}", if text.is_empty() { "" } else { "::" }, segment.name)
                }
            }
            if let Some(arguments) = &segment.arguments {
                let mut names = Vec::new();
                for argument in arguments {
                    let argument = self.template_argument(argument);
                    names.push(self.spell_argument(&argument)?);
                }
                text = format!("{text}<{}>", names.join(","));
            }
        }
        self.steps += text.len() as u32 / 16;
        (text.len() <= limits::TEXT).then_some(text)
    }

    /// A name at file scope, for the oracle, which reads all declarations for each question.
    pub(super) fn reparsed(&mut self, name: &str) -> Option<Path> {
        self.questions += 1;
        if self.questions > limits::QUESTIONS
            || self.questions * self.program.names() > limits::DECLARATIONS_READ
        {
            return None;
        }
        self.tree.kernel_name(name).ok()
    }

    /// The value of a name at file scope.
    pub(super) fn constant(&mut self, name: &str) -> Option<Value<'a>> {
        let name = self.reparsed(name)?;
        self.oracle.constant(&Expr::new(name.span, ExprKind::Name(name))).map(Value::long)
    }

    pub(super) fn size(&mut self, ty: &Ty<'a>) -> Option<i64> {
        match ty {
            Ty::Scalar(scalar) => Some(size_of(*scalar)),
            Ty::Pointer(_) => Some(8),
            Ty::Array(element, length) => self.size(element)?.checked_mul((*length)?),
            Ty::Named(name, _) => {
                if let Some(&(_, size)) = self.sizes.iter().find(|(known, _)| known == name) {
                    return size;
                }
                let path = self.reparsed(name)?;
                let ty = Type {
                    span: path.span,
                    kind: TypeKind::Named(path),
                    qualifiers: Default::default(),
                };
                let size = self.oracle.size_of(&ty).map(|size| size as i64);
                self.sizes.push((name.clone(), size));
                size
            }
            Ty::Unknown | Ty::Vector(_) => None,
        }
    }
}
