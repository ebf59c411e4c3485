//! The file's declarations by name, and which of its functions lead to a launch.

use alloc::{format, string::String, vec, vec::Vec};

use hashbrown::HashMap;
use warplens_source::{FileId, Span};
use warplens_syntax::{Tree, ast::*};

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Variable(&'a Variable),
    /// With its template parameters.
    Alias(&'a Type, &'a [TemplateParameter]),
    Record(&'a Record),
    /// By position in [`Program::functions`].
    Function(usize),
    /// `template void f<int>(...);`
    Instantiation(&'a Path),
    /// An enumerator or a variable template, which only the oracle knows.
    Other,
}

pub(super) struct Callable<'a> {
    pub function: &'a Function,
    pub template: &'a [TemplateParameter],
    /// Its namespaces, each with its `::`.
    pub prefix: String,
    /// Where its body launches a kernel, or names a function that does.
    pub launches: Vec<Span>,
    is_called: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Main,
    Uncalled,
    Called,
}

/// Names are kept without their namespaces, which host code seldom needs to tell them apart.
#[derive(Default)]
pub(super) struct Program<'a> {
    items: HashMap<&'a str, usize>,
    overloads: Vec<Vec<Item<'a>>>,
    pub functions: Vec<Callable<'a>>,
    faulty_kernels: Vec<&'a [Name]>,
}

pub(super) fn is_launcher(name: &str) -> bool {
    matches!(name, "<<<" | "cudaLaunchKernel" | "cudaLaunchCooperativeKernel")
}

impl<'a> Program<'a> {
    /// With a `target`, only the launches of that kernel count.
    pub fn new(tree: &'a Tree, target: Option<&str>) -> Self {
        let mut program = Self::default();
        program.collect(&tree.declarations, "");
        program.find_launches(tree, target);
        program
    }

    pub fn named(&self, name: &str) -> &[Item<'a>] {
        self.items.get(name).map_or(&[], |&position| &self.overloads[position])
    }

    pub fn names(&self) -> usize {
        self.overloads.len()
    }

    pub fn is_faulty_kernel(&self, name: &str) -> bool {
        self.faulty_kernels
            .iter()
            .copied()
            .flatten()
            .take(super::limits::ELEMENTS)
            .any(|known| &**known == name)
    }

    fn add(&mut self, name: &'a str, item: Item<'a>) {
        let position = *self.items.entry(name).or_insert(self.overloads.len());
        if position == self.overloads.len() {
            self.overloads.push(Vec::new());
        }
        self.overloads[position].push(item);
    }

    fn collect(&mut self, declarations: &'a [Decl], prefix: &str) {
        for decl in declarations {
            let template = decl.template.as_deref();
            match &decl.kind {
                DeclKind::Variable(variable) => {
                    let item = template.map_or(Item::Variable(variable), |_| Item::Other);
                    self.add(&variable.name.last().name, item)
                }
                DeclKind::Alias(name, ty) => {
                    self.add(name, Item::Alias(ty, template.unwrap_or_default()))
                }
                DeclKind::Namespace(name, members) => {
                    self.collect(members, &format!("{prefix:.200}{name}::"))
                }
                DeclKind::Enum(all) => {
                    all.enumerators.iter().for_each(|one| self.add(&one.name, Item::Other))
                }
                DeclKind::Error { names, is_kernel: true, .. } => self.faulty_kernels.push(names),
                DeclKind::Instantiation(path) => {
                    self.add(&path.last().name, Item::Instantiation(path))
                }
                DeclKind::Record(record) => {
                    if let (Some(name), Some(members)) = (&record.name, &record.members) {
                        self.add(&name.last().name, Item::Record(record));
                        // A method may hold a launch, though no call of it is followed.
                        members.iter().for_each(|member| _ = self.add_function(member, prefix));
                    }
                }
                _ => {
                    if let Some((name, position)) = self.add_function(decl, prefix) {
                        self.add(name, Item::Function(position));
                    }
                }
            }
        }
    }

    fn add_function(&mut self, decl: &'a Decl, prefix: &str) -> Option<(&'a str, usize)> {
        let DeclKind::Function(function) = &decl.kind else { return None };
        let is_device_library = decl.span.file == FileId::BUILT_IN && !function.specifiers.host;
        if is_device_library || function.name.last().arguments.is_some() {
            return None;
        }
        let template = decl.template.as_deref().unwrap_or_default();
        let prefix = prefix.into();
        self.functions.push(Callable {
            function,
            template,
            prefix,
            launches: Vec::new(),
            is_called: false,
        });
        Some((&function.name.last().name, self.functions.len() - 1))
    }

    fn find_launches(&mut self, tree: &Tree, target: Option<&str>) {
        // For each name, the host functions that mention it, and where.
        let mut mentions = vec![Vec::new(); self.overloads.len()];
        let mut reached = Vec::new();
        for (caller, callable) in self.functions.iter_mut().enumerate() {
            let Function { specifiers, body: Some(body), .. } = callable.function else { continue };
            if specifiers.global || specifiers.device {
                continue;
            }
            tree.mentions(body, &mut |name, span| match self.items.get(name) {
                _ if target.map_or(is_launcher(name), |target| name == target) => {
                    callable.launches.push(span)
                }
                Some(&name) => mentions[name].push((caller, span)),
                None => {}
            });
            reached.extend((!callable.launches.is_empty()).then_some(caller));
        }
        while let Some(callee) = reached.pop() {
            let Some(&name) = self.items.get(&*self.functions[callee].function.name.last().name)
            else {
                continue;
            };
            for (caller, span) in core::mem::take(&mut mentions[name]) {
                self.functions[callee].is_called |= caller != callee;
                let launches = &mut self.functions[caller].launches;
                reached.extend(launches.is_empty().then_some(caller));
                launches.push(span);
            }
        }
    }

    /// The functions of this kind that lead to a launch.
    pub fn entries(&self, wanted: Entry) -> impl Iterator<Item = usize> {
        (0..self.functions.len()).filter(move |&position| {
            let Callable { function, launches, is_called, .. } = &self.functions[position];
            let is_main =
                function.kind == FunctionKind::Pasted || &*function.name.last().name == "main";
            let entry = match (is_main, is_called) {
                (true, _) => Entry::Main,
                (false, false) => Entry::Uncalled,
                (false, true) => Entry::Called,
            };
            entry == wanted && !launches.is_empty()
        })
    }
}
