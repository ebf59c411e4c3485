//! The functions from which host code is followed, found by the names that their bodies mention.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use warplens_source::FileId;
use warplens_syntax::{
    Tree,
    ast::{Decl, DeclKind, Function, FunctionKind},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    /// `main`, or statements that were pasted outside any function.
    Main,
    /// A function that leads to a launch, and that nothing calls.
    Uncalled,
    Called,
}

pub(crate) fn is_launcher(name: &str) -> bool {
    matches!(name, "<<<" | "cudaLaunchKernel" | "cudaLaunchCooperativeKernel")
        || matches!(name, "cudaLaunchKernelEx" | "cudaLaunchKernelExC")
}

/// The user's host functions that have bodies, methods too.
pub(crate) fn host_functions(declarations: &[Decl]) -> Vec<&Function> {
    let mut functions = Vec::new();
    for decl in declarations.iter().filter(|decl| decl.span.file != FileId::BUILT_IN) {
        match &decl.kind {
            DeclKind::Namespace(_, members) => functions.extend(host_functions(members)),
            DeclKind::Record(record) => {
                functions.extend(host_functions(record.members.as_deref().unwrap_or_default()));
            }
            DeclKind::Function(it) if it.body.is_some() => {
                let is_device = it.specifiers.global || it.specifiers.device && !it.specifiers.host;
                functions.extend((!is_device).then_some(&**it));
            }
            _ => {}
        }
    }
    functions
}

/// The functions that lead to a launch, in the order of the text.
pub(crate) struct Launchers<'a>(Vec<(&'a Function, Entry)>);

impl<'a> Launchers<'a> {
    /// With a `target`, only the launches of that kernel count.
    pub fn find(tree: &'a Tree, target: Option<&str>) -> Self {
        let functions = host_functions(&tree.declarations);
        let name_of = |at: usize| &*functions[at].name.last().name;
        let mut callers: HashMap<&str, Vec<usize>> =
            (0..functions.len()).map(|at| (name_of(at), Vec::new())).collect();
        let mut reached = Vec::new();
        for (caller, function) in functions.iter().enumerate() {
            let Some(body) = &function.body else { continue };
            tree.mentions(body, &mut |name, _| {
                if target.map_or(is_launcher(name), |target| name == target) {
                    reached.push(caller);
                } else if let Some(callers) =
                    callers.get_mut(name).filter(|_| name != name_of(caller))
                {
                    callers.push(caller);
                }
            });
        }
        let mut launching = HashSet::new();
        while let Some(callee) = reached.pop() {
            if launching.insert(callee) {
                reached.extend(&callers[name_of(callee)]);
            }
        }
        let classify = |at: usize| {
            let entry = match callers[name_of(at)].is_empty() {
                _ if functions[at].kind == FunctionKind::Pasted || name_of(at) == "main" => {
                    Entry::Main
                }
                true => Entry::Uncalled,
                false => Entry::Called,
            };
            (functions[at], entry)
        };
        // `main` may reach a launch through a constructor's alias, an operator or a table.
        let is_listed =
            |at: &usize| launching.contains(at) || name_of(*at) == "main" && !launching.is_empty();
        Self((0..functions.len()).filter(is_listed).map(classify).collect())
    }

    pub fn entries(&self, wanted: Entry) -> Vec<&'a Function> {
        self.0.iter().filter(|(_, entry)| *entry == wanted).map(|&(function, _)| function).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|&(function, _)| &*function.name.last().name)
    }
}
