//! The crate's entry points.

use alloc::{format, rc::Rc, string::String, vec, vec::Vec};
use core::{cell::RefCell, ops::Range};

use warplens_source::{Diagnostic, FileId, Sources, Span};

use crate::{
    ast::{Body, Decl, Definition, Expr, Path},
    lexer::lex,
    limits,
    parser::{Parser, Stream},
    paste,
    preprocess::{Macros, Preprocessor, header_name},
    token::{Spellings, Symbol, Token},
};

/// nvcc's own macros, and other spellings of keywords.
const PRELUDE: &str = include_str!("prelude.h");

/// A piece of CUDA's headers, read only when it is needed. Its spans lie in `FileId::BUILT_IN`.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// Identifiers, parted by white space, any of which in a file, a define or another loaded piece
    /// loads this one. `abc*`, of three letters or more, stands for all that start so. With none,
    /// it is always loaded.
    pub names: &'static str,
    pub text: &'static str,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Macros as name and replacement: `-D`, and predefined ones such as `__CUDA_ARCH__`.
    pub defines: &'a [(String, String)],
    /// Those that are needed are read in this order, before the main file.
    pub built_ins: &'a [BuiltIn],
}

/// A parsed main file, with all that it includes.
#[derive(Debug)]
pub struct Tree {
    /// The built-in declarations, then the user's.
    pub declarations: Vec<Decl>,
    /// What was passed over or repaired that the user should know of.
    pub notes: Vec<Diagnostic>,
    /// The includes that were not found.
    pub missing_includes: Vec<String>,
    stream: Stream,
    spellings: RefCell<Spellings>,
    macros: Macros,
}

/// Parses `FileId::MAIN`. It fails only on a limit or a fault of the preprocessor: other errors
/// stay in the tree, where they occur.
pub fn parse(sources: &Sources, options: Options) -> Result<Tree, Diagnostic> {
    let mut spellings = Spellings::new();
    let mut notes = Vec::new();
    let mut files: Vec<Rc<[Token]>> = Vec::new();
    let mut bytes = 0;
    for file in sources.ids() {
        bytes += sources.text(file).len();
        check_size(bytes, file)?;
        let tokens = lex(sources.text(file), file, &mut spellings);
        files.push(paste::repair(&tokens, &mut spellings, &mut notes).into());
    }
    let (mut prelude, mut defines) = (String::from(PRELUDE), String::new());
    for (name, value) in options.defines {
        // The user's come after the built-in text, or `-D N=4` would rewrite its `N` too.
        let text = if name.starts_with("__") { &mut prelude } else { &mut defines };
        // The blank line ends a value whose last character is a backslash.
        *text += &format!("#define {name} {value}\n\n");
    }
    check_size(prelude.len() + defines.len(), FileId::MAIN)?;
    let [prelude, defines]: [Rc<[Token]>; 2] =
        [prelude, defines].map(|text| lex(&text, FileId::BUILT_IN, &mut spellings).into());

    let always = |piece: &BuiltIn| {
        piece.names.is_empty().then(|| lex(piece.text, FileId::BUILT_IN, &mut spellings).into())
    };
    let mut pieces: Vec<_> = options.built_ins.iter().map(always).collect();
    load(options.built_ins, &mut pieces, &mut spellings);
    let output = loop {
        let mut texts = vec![prelude.clone()];
        texts.extend(pieces.iter().flatten().chain([&defines]).chain(files.first()).cloned());
        let preprocessor = Preprocessor::new(sources, &files, &mut spellings, Macros::default());
        let output = preprocessor.run(&texts).map_err(|error| *error)?;
        if !output.has_pasted || !load(options.built_ins, &mut pieces, &mut spellings) {
            break output;
        }
    };
    notes.extend(output.notes);

    let last = output.tokens.last().map(|token| token.span).unwrap_or_default();
    let stream = Stream::new(output.tokens, output.packings, last);
    let declarations = Parser::new(&stream, &spellings).file(&mut notes);
    Ok(Tree {
        declarations,
        notes,
        missing_includes: output.missing_includes,
        stream,
        spellings: RefCell::new(spellings),
        macros: output.macros,
    })
}

fn check_size(bytes: usize, file: FileId) -> Result<(), Diagnostic> {
    if bytes > limits::SOURCE_BYTES {
        let span = Span { file, start: 0, end: 0 };
        return Err(limits::exceeded(span, "source size", limits::SOURCE_BYTES, "bytes"));
    }
    Ok(())
}

/// Lexes the pieces that the names met so far call for, and says whether there were any new ones.
fn load(all: &[BuiltIn], loaded: &mut [Option<Rc<[Token]>>], spellings: &mut Spellings) -> bool {
    let mut grew = false;
    loop {
        let mut grows = false;
        // Pieces mostly need earlier ones, so going backwards takes the fewest rounds.
        for (piece, tokens) in all.iter().zip(&mut *loaded).rev() {
            let is_used = |name: &str| match name.strip_suffix('*') {
                Some(prefix) => spellings.any_starts_with(prefix),
                None => spellings.find(name).is_some(),
            };
            if tokens.is_none() && piece.names.split_ascii_whitespace().any(is_used) {
                *tokens = Some(lex(piece.text, FileId::BUILT_IN, spellings).into());
                grows = true;
            }
        }
        if !grows {
            return grew;
        }
        grew = true;
    }
}

/// The files that a text's `#include` lines name, and for each whether it is in quotes.
pub fn includes(text: &str) -> Vec<(String, bool)> {
    if text.len() > limits::SOURCE_BYTES {
        return Vec::new();
    }
    let mut spellings = Spellings::new();
    let include = spellings.intern("include");
    let tokens = lex(text, FileId::MAIN, &mut spellings);
    let name = |line: &[Token]| match line {
        [hash, word, rest @ ..] if hash.symbol == Symbol::HASH && word.symbol == include => {
            header_name(rest, &spellings)
        }
        _ => None,
    };
    paste::lines(&tokens).filter_map(name).collect()
}

/// The byte ranges of a text's tokens as they stand, directives included and macros not replaced.
pub fn token_ranges(text: &str) -> Vec<Range<usize>> {
    let mut spellings = Spellings::new();
    let tokens = lex(text, FileId::MAIN, &mut spellings);
    let tokens = paste::repair(&tokens, &mut spellings, &mut Vec::new());
    tokens.iter().map(|token| token.span.start as usize..token.span.end as usize).collect()
}

impl Tree {
    /// A function's statements. They are parsed once, at the first call.
    pub fn body<'a>(&self, body: &'a Body) -> &'a Definition {
        body.parsed.get_or_init(|| Parser::new(&self.stream, &self.spellings.borrow()).body(body))
    }

    /// Visits the identifiers of a body, and each `<<<`, without parsing it.
    pub fn mentions(&self, body: &Body, visit: &mut dyn FnMut(&str, Span)) {
        let spellings = self.spellings.borrow();
        for at in body.tokens.clone() {
            let token = self.stream.tokens[at];
            if token.is_identifier() {
                visit(spellings.text(token.symbol), token.span);
            } else if self.stream.launch_opener(at).is_some() {
                visit("<<<", token.span);
            }
        }
    }

    /// Parses a lone expression with the macros and types of this tree. Its spans lie in `file`.
    pub fn expression(&self, text: &str, file: FileId) -> Result<Expr, Diagnostic> {
        let stream = self.fragment(text, file)?;
        Parser::new(&stream, &self.spellings.borrow()).whole_expression().map_err(|error| *error)
    }

    /// Parses a name such as `transpose_tiled<float,0>`. Its spans lie in `FileId::BUILT_IN`.
    pub fn kernel_name(&self, text: &str) -> Result<Path, Diagnostic> {
        let stream = self.fragment(text, FileId::BUILT_IN)?;
        Parser::new(&stream, &self.spellings.borrow()).whole_path().map_err(|error| *error)
    }

    fn fragment(&self, text: &str, file: FileId) -> Result<Stream, Diagnostic> {
        check_size(text.len(), file)?;
        let spellings = &mut *self.spellings.borrow_mut();
        let tokens = lex(text, file, spellings).into();
        let sources = Sources::default();
        let preprocessor = Preprocessor::new(&sources, &[], spellings, self.macros.reopened());
        let output = preprocessor.run(&[tokens]).map_err(|error| *error)?;
        Ok(Stream::new(output.tokens, Vec::new(), Span { file, start: 0, end: text.len() as u32 }))
    }
}
