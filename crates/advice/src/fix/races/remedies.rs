//! The edits that could supply what a race lacks, the weakest first.

use alloc::{
    collections::BTreeSet,
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::ops::Range;

use warplens_model::{MissingKind, Reach};
use warplens_words::{capitalised, list};

use crate::text::{Edit, Statement, Tokens};

#[derive(Clone, Default, PartialEq)]
pub struct Remedy {
    /// Such as "put __threadfence() before", with its line.
    deeds: Vec<(String, u32)>,
    pub edits: Vec<Edit>,
}

/// A race, by tokens of the text that is edited.
#[derive(Clone, PartialEq)]
pub struct Race {
    pub later: Range<usize>,
    pub earlier: Range<usize>,
    pub missing: Vec<(MissingKind, Reach, Range<usize>)>,
}

impl Remedy {
    fn new(deed: String, line: u32, edits: Vec<Edit>) -> Self {
        Self { deeds: [(deed, line)].into(), edits }
    }

    pub fn title(&self) -> String {
        let mut phrases = Vec::new();
        for (deed, _) in &self.deeds {
            let lines: BTreeSet<u32> =
                self.deeds.iter().filter(|it| it.0 == *deed).map(|it| it.1).collect();
            let lines: Vec<String> = lines.iter().map(u32::to_string).collect();
            let phrase = format!(
                "{deed} {} {}",
                if lines.len() == 1 { "line" } else { "lines" },
                list(&lines)
            );
            phrases.extend((!phrases.contains(&phrase)).then_some(phrase));
        }
        capitalised(phrases.join(", and "))
    }

    pub fn and(mut self, other: &Self) -> Self {
        if !other.edits.iter().all(|edit| self.edits.contains(edit)) {
            self.deeds.extend(other.deeds.iter().cloned());
            self.edits.extend(other.edits.iter().cloned());
        }
        self
    }
}

pub fn remedies(tokens: &Tokens, race: &Race) -> Vec<Remedy> {
    let options = |(kind, scope, place): &(MissingKind, Reach, Range<usize>)| match kind {
        MissingKind::Release => releases(tokens, race, *scope, place),
        MissingKind::Acquire => acquires(tokens, race, *scope, place),
        MissingKind::Scope => wider_scopes(tokens, *scope, place),
        _ => barriers(tokens, race, *scope, place),
    };
    let links: Vec<Vec<Remedy>> = race.missing.iter().map(options).collect();
    let whole = |rank: usize| {
        let mut chosen = links.iter().map(|options| options.get(rank).or(options.last()));
        chosen.try_fold(Remedy::default(), |all, remedy| Some(all.and(remedy?)))
    };
    let ranks = 0..links.iter().map(Vec::len).max().unwrap_or(0);
    ranks.filter_map(whole).chain(atomic(tokens, race)).collect()
}

fn fence(scope: Reach) -> &'static str {
    if scope <= Reach::Block { "__threadfence_block()" } else { "__threadfence()" }
}

fn before(tokens: &Tokens, statement: &Statement, call: &str) -> Remedy {
    let line = tokens.line(statement.tokens.start);
    Remedy::new(
        format!("put {call} before"),
        line,
        tokens.put_before(statement, &format!("{call};")),
    )
}

fn after(tokens: &Tokens, statement: &Statement, call: &str) -> Remedy {
    let line = tokens.line(statement.tokens.end - 1);
    Remedy::new(format!("put {call} after"), line, tokens.put_after(statement, &format!("{call};")))
}

/// Replaces the first of some spellings in each token that has one.
fn respelled(tokens: &Tokens, among: Range<usize>, spellings: &[(&str, &str)]) -> Vec<Edit> {
    let respell = |at: usize| {
        let (old, new) = spellings.iter().find(|(old, _)| tokens.at(at).contains(old))?;
        Some(tokens.replace(at..at + 1, &tokens.at(at).replace(old, new)))
    };
    among.filter_map(respell).collect()
}

/// The tokens that spell out an access: its own, or all of the `asm` statement that it is in.
fn spelling(tokens: &Tokens, place: &Range<usize>) -> Range<usize> {
    let start = tokens.statement_start(place.start);
    match tokens.at(start) {
        "asm" | "__asm__" => start..tokens.find(start, ";").unwrap_or(start),
        _ => place.clone(),
    }
}

/// An order on the flag's own access holds for that flag alone, so it is weaker than a fence.
fn ordered(tokens: &Tokens, race: &Race, place: &Range<usize>, order: &str) -> Option<Remedy> {
    let is_order = |kind| matches!(kind, MissingKind::Release | MissingKind::Acquire);
    let needs_both = race.missing.iter().filter(|it| is_order(it.0) && it.2 == *place).count() > 1;
    let (order, other) = match order {
        _ if needs_both => ("acq_rel", "acq_rel"),
        "release" => (order, "acquire"),
        _ => (order, "release"),
    };
    let (capitals, others) = (order.to_uppercase(), [format!("_{other}"), format!(".{other}")]);
    let spellings = [
        ("relaxed", order),
        ("RELAXED", &capitals),
        (&others[0], "_acq_rel"),
        (&others[1], ".acq_rel"),
    ];
    let mut edits = respelled(tokens, spelling(tokens, place), &spellings);
    // The second order of a compare-and-swap is for its failure.
    edits.truncate(1);
    let deed = format!("give the order {order} to the flag on");
    (!edits.is_empty()).then(|| Remedy::new(deed, tokens.line(place.start), edits))
}

fn releases(tokens: &Tokens, race: &Race, scope: Reach, place: &Range<usize>) -> Vec<Remedy> {
    let fenced =
        tokens.statements_around(place.start).pop().map(|it| before(tokens, &it, fence(scope)));
    ordered(tokens, race, place, "release").into_iter().chain(fenced).collect()
}

/// A fence goes after the loop that waits, where it runs once, or else as near to either access as it can.
fn acquires(tokens: &Tokens, race: &Race, scope: Reach, place: &Range<usize>) -> Vec<Remedy> {
    let apart = |from: usize, other: usize| {
        let mut around = tokens.statements_around(from);
        around.retain(|it| !it.tokens.contains(&other));
        around
    };
    let (test, access) =
        (apart(place.start, race.later.start), apart(race.later.start, place.start));
    let after_test = test.iter().find(|it| tokens.is_loop(it)).into_iter().chain(test.last());
    let mut remedies: Vec<_> = ordered(tokens, race, place, "acquire").into_iter().collect();
    remedies.extend(after_test.map(|it| after(tokens, it, fence(scope))));
    remedies.extend(access.first().map(|it| before(tokens, it, fence(scope))));
    remedies.dedup();
    remedies
}

/// The scope may be spelled at the access, or in the declaration of a `cuda::atomic`.
fn wider_scopes(tokens: &Tokens, scope: Reach, place: &Range<usize>) -> Vec<Remedy> {
    let (name, in_ptx) =
        if scope == Reach::Cluster { ("cluster", ".cluster") } else { ("device", ".gpu") };
    let in_types = [
        ("thread_scope_block", "thread_scope_device"),
        ("thread_scope_thread", "thread_scope_device"),
    ];
    let in_calls = [
        ("membar.cta", "membar.gl"),
        (".cta", in_ptx),
        (".cluster", in_ptx),
        ("SCOPE_BLOCK", "SCOPE_DEVICE"),
        ("SCOPE_CLUSTER", "SCOPE_DEVICE"),
    ];
    let own = spelling(tokens, place);
    let mut edits = respelled(tokens, own.clone(), &[&in_types[..], &in_calls].concat());
    if tokens.at(own.start + 1) == "(" {
        edits.extend(respelled(tokens, own.start..own.start + 1, &[("_block", "")]));
    }
    let name = if edits.iter().any(|it| it.text.contains(in_ptx)) { name } else { "device" };
    let here =
        Remedy::new(format!("widen the scope to the {name} on"), tokens.line(place.start), edits);
    let declared = tokens.all().filter_map(|at| {
        let edits = Some(respelled(tokens, at..at + 1, &in_types)).filter(|it| !it.is_empty())?;
        Some(Remedy::new("widen the scope to the device on".into(), tokens.line(at), edits))
    });
    let everywhere = declared.fold(Remedy::default(), |all, remedy| all.and(&remedy));
    [here, everywhere].into_iter().filter(|remedy| !remedy.edits.is_empty()).collect()
}

/// The outermost place runs least often. None is in a branch, which some threads might not take. In a
/// loop either access may be the one that comes first, or each in its turn.
fn barriers(tokens: &Tokens, race: &Race, scope: Reach, place: &Range<usize>) -> Vec<Remedy> {
    let calls: &[&str] = match scope {
        Reach::Warp => &["__syncwarp()", "__syncthreads()"],
        Reach::Block => &["__syncthreads()"],
        _ => &["cooperative_groups::this_cluster().sync()"],
    };
    let mut remedies = Vec::new();
    for call in calls {
        let [own, other] = [place, &race.earlier].map(|it| {
            let around = tokens.statements_around(it.start).into_iter();
            around
                .filter(|it| !it.is_conditional)
                .map(|it| before(tokens, &it, call))
                .collect::<Vec<_>>()
        });
        let both = own.last().zip(other.last()).map(|(own, other)| own.clone().and(other));
        for remedy in own.into_iter().chain(other).chain(both) {
            remedies.extend((!remedies.contains(&remedy)).then_some(remedy));
        }
    }
    remedies
}

/// For a statement such as `a[i] += x;` or `a[i]++;` that races with itself.
fn atomic(tokens: &Tokens, race: &Race) -> Option<Remedy> {
    let target = Some(race.later.clone()).filter(|it| *it == race.earlier)?;
    let statement = tokens.statements_around(target.start).pop()?.tokens;
    let (whole, operand) = (statement.start..statement.end - 1, target.end + 1..statement.end - 1);
    let (operator, amount) = match (target.start - whole.start, operand.is_empty()) {
        (0, false) => (tokens.at(target.end), tokens.slice(operand)),
        (0, true) => (tokens.at(target.end), "1"),
        (1, true) => (tokens.at(whole.start), "1"),
        _ => return None,
    };
    let function = match operator {
        "+=" | "++" => "atomicAdd",
        "-=" | "--" => "atomicSub",
        "|=" => "atomicOr",
        "&=" => "atomicAnd",
        "^=" => "atomicXor",
        _ => return None,
    };
    let pointer = match tokens.at(target.start) {
        "*" => tokens.slice(target.start + 1..target.end).into(),
        _ => format!("&{}", tokens.slice(target.clone())),
    };
    let edit = tokens.replace(whole, &format!("{function}({pointer}, {amount})"));
    Some(Remedy::new(format!("use {function} on"), tokens.line(target.start), [edit].into()))
}
