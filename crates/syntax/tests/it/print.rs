//! Trees as short text in which every grouping is explicit.

use warplens_syntax::{Tree, ast::*};

pub fn tree(tree: &Tree) -> String {
    Printer(tree).decls(&tree.declarations)
}

struct Printer<'a>(&'a Tree);

fn join<T>(items: &[T], separator: &str, print: impl Fn(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(separator)
}

fn flag(holds: bool, text: &str) -> &str {
    if holds { text } else { "" }
}

impl Printer<'_> {
    fn decls(&self, decls: &[Decl]) -> String {
        join(decls, "; ", |decl| self.decl(decl))
    }

    fn decl(&self, decl: &Decl) -> String {
        let parameter = |p: &TemplateParameter| {
            format!("{}{}", p.name.as_deref().unwrap_or("_"), flag(p.is_pack, "..."))
        };
        let template =
            decl.template.as_ref().map(|all| format!("<{}> ", join(all, ", ", parameter)));
        let rest = match &decl.kind {
            DeclKind::Variable(v) => {
                let bits = v.bits.as_ref().map(|bits| format!(" bits {}", self.expr(bits)));
                let value = v.initializer.as_ref().map(|value| self.initializer(value));
                let aligned = self.alignments(&v.specifiers.alignments);
                let (name, ty) = (self.path(&v.name), self.ty(&v.ty));
                format!(
                    "{aligned}{name}: {ty}{}{}",
                    bits.unwrap_or_default(),
                    value.unwrap_or_default()
                )
            }
            DeclKind::Bindings { ty, names, .. } => {
                format!("[{}]: {}", names.join(", "), self.ty(ty))
            }
            DeclKind::Function(f) => {
                let body = f.body.as_ref().map(|body| {
                    let Definition { initializers, block } = self.0.body(body);
                    let each = |(name, value): &_| {
                        format!(" :{}{}", self.path(name), self.initializer(value))
                    };
                    format!("{} {}", join(initializers, "", each), self.block(block))
                });
                let (name, signature) = (self.path(&f.name), self.signature(&f.signature));
                format!(
                    "{}{name}{signature}{}",
                    flag(f.specifiers.global, "kernel "),
                    body.unwrap_or_default()
                )
            }
            DeclKind::Alias(name, ty) => format!("type {name} = {}", self.ty(ty)),
            DeclKind::Record(r) => format!(
                "{}struct {}{}{} {{{}}}",
                self.alignments(&[&r.alignments[..], &r.alias_alignments].concat()),
                r.name.as_ref().map_or("_".into(), |name| self.path(name)),
                join(&r.bases, "", |base| format!(":{}", self.ty(base))),
                r.packing.map(|packing| format!(" packed {packing}")).unwrap_or_default(),
                self.decls(r.members.as_deref().unwrap_or_default()),
            ),
            DeclKind::Enum(e) => {
                format!("enum {{{}}}", join(&e.enumerators, ", ", |e| e.name.to_string()))
            }
            DeclKind::Namespace(name, members) => format!("{name} {{{}}}", self.decls(members)),
            DeclKind::NamespaceAlias(name, path) => format!("{name} = {}", self.path(path)),
            DeclKind::UsingNamespace(path) | DeclKind::Using(path) => {
                format!("using {}", self.path(path))
            }
            DeclKind::Instantiation(path) => format!("instantiate {}", self.path(path)),
            DeclKind::StaticAssert(condition, _) => format!("assert {}", self.expr(condition)),
            DeclKind::Error { names, error, .. } => {
                format!("{}?[{}]", names.join(" "), error.message)
            }
        };
        template.unwrap_or_default() + &rest
    }

    fn alignments(&self, alignments: &[Expr]) -> String {
        join(alignments, "", |alignment| format!("@{} ", self.expr(alignment)))
    }

    fn initializer(&self, initializer: &Initializer) -> String {
        match initializer {
            Initializer::Value(value) => format!(" = {}", self.expr(value)),
            Initializer::Arguments(all) => format!("({})", self.exprs(all)),
        }
    }

    fn signature(&self, signature: &Signature) -> String {
        let parameters = join(&signature.parameters, ", ", |parameter| self.ty(&parameter.ty));
        format!("({parameters}) -> {}", self.ty(&signature.result))
    }

    fn segment(&self, segment: &Segment) -> String {
        let argument = |argument: &TemplateArgument| match argument {
            TemplateArgument::Type(ty) => self.ty(ty),
            TemplateArgument::Value(value) => self.expr(value),
        };
        let arguments =
            segment.arguments.as_ref().map(|all| format!("<{}>", join(all, ", ", argument)));
        format!("{}{}", segment.name, arguments.unwrap_or_default())
    }

    fn path(&self, path: &Path) -> String {
        join(&path.segments, "::", |segment| self.segment(segment))
    }

    fn ty(&self, ty: &Type) -> String {
        let rest = match &ty.kind {
            TypeKind::Primitive(primitive) => format!("{primitive:?}"),
            TypeKind::Named(path) => self.path(path),
            TypeKind::Auto => "auto".into(),
            TypeKind::DecltypeAuto => "decltype(auto)".into(),
            TypeKind::Decltype(value) => format!("decltype {}", self.expr(value)),
            TypeKind::Pointer(to) => format!("*{}", self.ty(to)),
            TypeKind::Reference(to) => format!("&{}", self.ty(to)),
            TypeKind::RvalueReference(to) => format!("&&{}", self.ty(to)),
            TypeKind::Array(of, length) => {
                format!("[{}]{}", self.optional(length.as_deref()), self.ty(of))
            }
            TypeKind::Function(signature) => self.signature(signature),
            TypeKind::Record(_) | TypeKind::Enum(_) => "it".into(),
            TypeKind::Expansion(of) => format!("{}...", self.ty(of)),
        };
        format!("{}{rest}", flag(ty.qualifiers.is_const, "const "))
    }

    fn block(&self, block: &Block) -> String {
        format!("{{{}}}", join(&block.statements, "; ", |statement| self.stmt(statement)))
    }

    fn stmt(&self, statement: &Stmt) -> String {
        match &statement.kind {
            StmtKind::Expr(value) => self.expr(value),
            StmtKind::Decl(all) => self.decls(all),
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { condition, then, otherwise, .. } => {
                let otherwise =
                    otherwise.as_ref().map(|other| format!(" else {}", self.stmt(other)));
                format!(
                    "if {} {}{}",
                    self.expr(condition),
                    self.stmt(then),
                    otherwise.unwrap_or_default()
                )
            }
            StmtKind::Loop(l) => {
                let unroll = match &l.unroll {
                    Unroll::Unstated => String::new(),
                    Unroll::Full => "unroll ".into(),
                    Unroll::By(count) => format!("unroll {} ", self.expr(count)),
                };
                let init = l.init.as_ref().map(|init| self.stmt(init)).unwrap_or_default();
                let [condition, step] =
                    [&l.condition, &l.step].map(|part| self.optional(part.as_ref()));
                format!("{unroll}for({init}|{condition}|{step}) {}", self.stmt(&l.body))
            }
            StmtKind::RangeFor(l) => format!(
                "for({} in {}) {}",
                self.decl(&l.element),
                self.expr(&l.range),
                self.stmt(&l.body)
            ),
            StmtKind::Switch(value, body) => {
                format!("switch {} {}", self.expr(value), self.stmt(body))
            }
            StmtKind::Case(value) => format!("case {}", self.expr(value)),
            StmtKind::Return(value) => format!("return {}", self.optional(value.as_ref())),
            StmtKind::Asm(asm) => {
                let operands = |all| {
                    join(all, ", ", |o: &AsmOperand| {
                        format!("{} {}", o.constraint, self.expr(&o.value))
                    })
                };
                format!(
                    "asm({}|{}|{})",
                    asm.template,
                    operands(&asm.outputs),
                    operands(&asm.inputs)
                )
            }
            StmtKind::Error(error) => format!("?[{}]", error.message),
            other => format!("{other:?}"),
        }
    }

    fn optional(&self, value: Option<&Expr>) -> String {
        value.map(|value| self.expr(value)).unwrap_or_default()
    }

    fn exprs(&self, all: &[Expr]) -> String {
        join(all, ", ", |value| self.expr(value))
    }

    fn expr(&self, expr: &Expr) -> String {
        let print = |inner: &Expr| self.expr(inner);
        match &expr.kind {
            ExprKind::Integer(value, Primitive::Int) => value.to_string(),
            ExprKind::Integer(value, ty) => format!("{}:{ty:?}", *value as i64),
            ExprKind::Float(value, ty) => format!("{value}:{ty:?}"),
            ExprKind::String(text) => format!("{:?}", String::from_utf8_lossy(text)),
            ExprKind::Name(path) => self.path(path),
            ExprKind::Unary(op, operand) => format!("({op:?} {})", print(operand)),
            ExprKind::Binary(op, a, b) => format!("({} {} {})", print(a), op.symbol(), print(b)),
            ExprKind::Assign(op, a, b) => {
                format!("({} {}= {})", print(a), op.map_or("", |op| op.symbol()), print(b))
            }
            ExprKind::Conditional(c, a, b) => {
                format!("({} ? {} : {})", print(c), print(a), print(b))
            }
            ExprKind::Index(array, index) => format!("{}[{}]", print(array), print(index)),
            ExprKind::Call(callee, all) => format!("{}({})", print(callee), self.exprs(all)),
            ExprKind::Member { object, member, .. } => {
                format!("{}.{}", print(object), self.segment(member))
            }
            ExprKind::Cast(_, ty, value) => format!("({} as {})", print(value), self.ty(ty)),
            ExprKind::Construct { ty, arguments, .. } => {
                format!("{}{{{}}}", self.ty(ty), self.exprs(arguments))
            }
            ExprKind::List(all) => format!("{{{}}}", self.exprs(all)),
            ExprKind::Designated(name, value) => format!(".{name}={}", print(value)),
            ExprKind::SizeOfValue(value) => format!("sizeof {}", print(value)),
            ExprKind::SizeOfType(ty) => format!("sizeof<{}>", self.ty(ty)),
            ExprKind::Expansion(value) => format!("{}...", print(value)),
            ExprKind::Fold { op, left, right } => {
                format!(
                    "fold({} {} {})",
                    self.optional(left.as_deref()),
                    op.symbol(),
                    self.optional(right.as_deref())
                )
            }
            ExprKind::Lambda(l) => {
                let captures = join(&l.captures, ", ", |capture| capture.name.to_string());
                format!("[{captures}]{} {}", self.signature(&l.signature), self.block(&l.body))
            }
            ExprKind::Launch(l) => {
                format!(
                    "{}<<<{}>>>({})",
                    print(&l.kernel),
                    self.exprs(&l.configuration),
                    self.exprs(&l.arguments)
                )
            }
            other => format!("{other:?}"),
        }
    }
}
