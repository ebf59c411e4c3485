//! A weak run in words: the accesses by which its threads met, and which passed which.

use alloc::{format, string::String, vec::Vec};

use hashbrown::HashMap;
use warplens_ir::Order;
use warplens_model::{
    Deed, DeedKind, Execution, Finding, Kind, Number, Overtaking, OvertakingKind, Severity,
};
use warplens_words::capitalised;

use super::{Actor, Scene, names::on_line, race_cure::words_of, thread};
use crate::{
    limits, scalar,
    weak::{Log, Logged, Target, cycle},
    workload::Workload,
};

/// `None` if an interleaving explains the run.
pub fn execution(workload: &Workload, log: &Log) -> Option<Execution> {
    let cycle = cycle::find(log)?;
    let shown = shown(log, &cycle);
    let position = |deed: u32| shown.binary_search(&deed).ok().map(|at| at as u32);
    let describe = |&at: &u32| {
        let logged = &log.deeds[at as usize];
        Deed { source: logged.source.and_then(position), ..deed(workload, logged) }
    };
    let overtakings = cycle.iter().filter(|it| it.first > it.then).filter_map(|it| {
        let (slow, fast) = (&log.deeds[it.then as usize], &log.deeds[it.first as usize]);
        let message = message(workload, it.kind, slow, fast);
        Some(Overtaking {
            kind: it.kind,
            slow: position(it.then)?,
            fast: position(it.first)?,
            message,
        })
    });
    Some(Execution {
        deeds: shown.iter().map(describe).collect(),
        overtakings: overtakings.collect(),
    })
}

pub fn reordered(execution: &Execution) -> impl Iterator<Item = Finding> {
    execution.overtakings.iter().map(|overtaking| {
        let [slow, fast] = [overtaking.slow, overtaking.fast].map(|at| &execution.deeds[at as usize]);
        Finding {
            kind: Kind::Reordered,
            severity: Severity::Warning,
            place: fast.place.clone(),
            other: Some(slow.place.clone()),
            step: Some(fast.step),
            message: format!("{} No interleaving of the threads does that.", overtaking.message),
            cure: Some(
                "If the order matters, each thread needs a fence between its accesses, with a scope that includes the other thread."
                    .into(),
            ),
            ..Finding::default()
        }
    })
}

/// Positions in the log, in order.
fn shown(log: &Log, cycle: &[cycle::Meeting]) -> Vec<u32> {
    let mut users = HashMap::new();
    for (deed, target) in log.deeds.iter().filter_map(|it| Some((it, it.target?))) {
        let user = users.entry(target.landings).or_insert(Some(deed.thread));
        *user = user.filter(|&it| it == deed.thread);
    }
    let is_shared = |deed: &Logged| deed.target.is_none_or(|it| users[&it.landings].is_none());
    let those = |holds: &dyn Fn(u32, &Logged) -> bool| -> Vec<u32> {
        (0..).zip(&log.deeds).filter(|&(at, deed)| holds(at, deed)).map(|(at, _)| at).collect()
    };
    let ends: Vec<u32> = cycle.iter().flat_map(|it| [it.first, it.then]).collect();
    let all = those(&|at, deed| is_shared(deed) || ends.contains(&at));
    if all.len() <= limits::SHOWN_DEEDS {
        return all;
    }
    let parts_two_ends = |at: u32, fence: &Logged| {
        let own = || ends.iter().filter(|&&end| log.deeds[end as usize].thread == fence.thread);
        own().any(|&end| end < at) && own().any(|&end| end > at)
    };
    let mut shown = those(&|at, deed| deed.kind == DeedKind::Fence && parts_two_ends(at, deed));
    shown.truncate(limits::SHOWN_DEEDS.saturating_sub(ends.len()));
    shown.extend(&ends);
    shown.sort_unstable();
    shown.dedup();
    shown
}

/// As the array's own type, if the access is of one scalar.
fn number(workload: &Workload, target: Target, bits: u128) -> Number {
    let array = &workload.arrays[target.array as usize];
    let position = scalar::position_at(&array.element, target.offset - array.start);
    let (_, kind) = scalar::at_position(&array.element, position);
    if u32::from(target.width) == kind.size() {
        scalar::decode(kind, bits as u64)
    } else {
        (bits as u64).into()
    }
}

fn element(workload: &Workload, logged: &Logged, Target { array, offset, .. }: Target) -> String {
    let Logged { launch, thread, step, span, .. } = *logged;
    let (warp, lanes) = (thread.warp, 1 << thread.lane);
    let actor = Actor { launch, warp, lanes, step, span, writes: false, scope: None };
    Scene { workload, actor, array, offset, site: 0 }.element()
}

fn deed(workload: &Workload, logged: &Logged) -> Deed {
    let (launch, warp, lane) =
        (&workload.launches[logged.launch], logged.thread.warp, logged.thread.lane);
    let value = |bits: Option<u128>| Some(number(workload, logged.target?, bits?));
    let order = match logged.semantics.order {
        Order::Weak => None,
        Order::Relaxed => Some("relaxed"),
        Order::Acquire => Some("acquire"),
        Order::Release => Some("release"),
        Order::AcquireRelease => Some("acq_rel"),
        Order::Sequential => Some("sc"),
    };
    Deed {
        step: logged.step.into(),
        launch: logged.launch as u32,
        block: launch.linear_block((warp / 32).into()),
        warp: warp % 32,
        lane: lane as u32,
        thread: thread(launch, warp, lane),
        kind: logged.kind,
        semantics: match order {
            Some(order) => format!("{order}, {}", words_of(logged.semantics.scope).0),
            None if logged.is_volatile => "volatile".into(),
            None => String::new(),
        },
        element: logged.target.map(|it| element(workload, logged, it)).unwrap_or_default(),
        read: value(logged.read),
        written: value(logged.written),
        source: None,
        place: workload.text.place(logged.span),
    }
}

fn message(workload: &Workload, kind: OvertakingKind, slow: &Logged, fast: &Logged) -> String {
    let [slow_line, fast_line] = [slow, fast].map(|it| on_line(workload, it.span));
    let [slow, fast] = [slow, fast].map(|it| deed(workload, it));
    let value = |number: Option<Number>| number.map(|it| format!("{it}")).unwrap_or_default();
    let (element, first, second) = (&fast.element, &slow.thread, &fast.thread);
    capitalised(match kind {
        OvertakingKind::StorePassedStore => format!(
            "{second} stores {} in {element}{fast_line}, but the earlier store of {} by {first}{slow_line} is still on its way, and lands after it.",
            value(fast.written),
            value(slow.written)
        ),
        OvertakingKind::StorePassedLoad => format!(
            "the load of {element} by {first}{slow_line} is still on its way when {second} stores {} there{fast_line}, and returns that.",
            value(fast.written)
        ),
        _ => format!(
            "{second} reads {element} as {}{fast_line}, while the store of {} by {first}{slow_line} is still on its way.",
            value(fast.read),
            value(slow.written)
        ),
    })
}
