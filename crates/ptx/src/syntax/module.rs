//! The top level of a file.

use alloc::{format, vec::Vec};

use warplens_ir::ClusterRule;
use warplens_source::{Diagnostic, Span};

use super::{
    Body, Declaration, Function, Module,
    lexer::{Kind, Tokens},
};
use crate::{Result, types::Space};

pub fn parse_inline(text: &str, span: Span) -> Result<Body<'_>> {
    Tokens::new(text, span, true).body(false)
}

pub fn parse_module(text: &str, whole: Span) -> Result<Module<'_>> {
    let (mut tokens, mut module) = (Tokens::new(text, whole, false), Module::default());
    while !tokens.is_at_end() {
        // Compiler Explorer keeps the labels of the sections that it leaves out, and their braces.
        if tokens.next.kind == Kind::Name && tokens.next.text.starts_with('$')
            || tokens.next.text == "}"
        {
            tokens.advance();
            tokens.take(":");
        } else if tokens.next.text == "{" {
            tokens.skip_past("}")?;
        } else if !tokens.take(";") {
            tokens.item(&mut module)?;
        }
    }
    Ok(module)
}

impl<'a> Tokens<'a> {
    fn item(&mut self, module: &mut Module<'a>) -> Result<()> {
        let first = self.next;
        let directive = self.take_dotted().ok_or_else(|| self.unexpected("a directive"))?;
        match directive {
            "version" | "target" => {
                module.has_header = true;
                while self.continues_line() && self.next.kind != Kind::Dotted {
                    self.advance();
                }
            }
            "address_size" if self.take("64") => {}
            "address_size" => return Err(self.error("PTX with 32-bit addresses is not supported")),
            "file" => {
                let number = self.count()?;
                let path = self.take_kind(Kind::Text).ok_or_else(|| self.unexpected("a path"))?;
                module.files.push((number, path.trim_matches('"')));
                self.skip_line();
            }
            "loc" => self.skip_line(),
            "section" => self.skip_past("}")?,
            "pragma" | "alias" => self.skip_past(";")?,
            "visible" | "extern" | "weak" | "common" => {}
            "entry" | "func" => module.functions.extend(self.function(directive == "entry")?),
            other => {
                let space = Space::named(other).ok_or_else(|| {
                    let message = format!("the PTX directive `.{other}` is not supported");
                    Diagnostic::new(self.span_from(first), message)
                })?;
                for declared in self.declarations(space)? {
                    module.variables.insert(declared.name, declared);
                }
            }
        }
        Ok(())
    }

    fn parameters(&mut self) -> Result<Vec<Declaration<'a>>> {
        let mut parameters = Vec::new();
        if self.take("(") && !self.take(")") {
            loop {
                let space = if self.take(".reg") { Space::Register } else { Space::Parameter };
                if space == Space::Parameter {
                    self.expect(".param")?;
                }
                parameters.push(self.declaration(space)?);
                if !self.take(",") {
                    break;
                }
            }
            self.expect(")")?;
        }
        Ok(parameters)
    }

    /// Up to three numbers. Those that are left out are 1.
    fn extents(&mut self) -> Result<[u32; 3]> {
        let mut extents = [1; 3];
        for extent in &mut extents {
            if self.next.kind == Kind::Number {
                *extent = self.count()?;
                self.take(",");
            }
        }
        Ok(extents)
    }

    /// `None` for a declaration.
    fn function(&mut self, is_kernel: bool) -> Result<Option<Function<'a>>> {
        if self.take(".attribute") {
            self.skip_past(")")?;
        }
        let results = self.parameters()?;
        let first = self.next;
        let (name, span) = (self.name()?, self.span_from(first));
        let parameters = self.parameters()?;
        let (mut required_block, mut largest_block, mut cluster) =
            (None, None, ClusterRule::default());
        // Compiler Explorer leaves a declaration without its semicolon.
        let starts_item =
            |text| matches!(text, ".visible" | ".extern" | ".weak" | ".entry" | ".func");
        while self.next.kind == Kind::Dotted && !starts_item(self.next.text) {
            let directive = self.advance();
            match (directive.text, self.extents()?) {
                (".reqntid", extents) => required_block = Some(extents),
                (".maxntid", extents) => largest_block = Some(extents),
                (".reqnctapercluster", extents) => cluster.required = Some(extents),
                (".explicitcluster", _) => cluster.is_explicit = true,
                (".maxclusterrank", [most, ..]) => cluster.most_blocks = Some(most),
                (".blocksareclusters", _) => {
                    let message = "the PTX directive `.blocksareclusters` is not supported";
                    return Err(Diagnostic::new(self.span_from(directive), message));
                }
                (".pragma", _) => self.skip_past(";")?,
                _ => {}
            }
        }
        if !self.take("{") {
            return Ok(None);
        }
        let body = self.body(true)?;
        Ok(Some(Function {
            name,
            span,
            is_kernel,
            results,
            parameters,
            required_block,
            largest_block,
            cluster,
            body,
        }))
    }
}
