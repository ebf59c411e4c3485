//! A litmus test: the card that chooses it, and its endings as PTX, a real card and warplens have them.

use warplens_view::{Ending, FIRST_LITMUS_TEST, Litmus, Menu, Replays, Verdict, View};
use warplens_words::{counted, grouped};
use yew::prelude::*;

use super::widgets::{block, button, element, labelled, scroller, select, send, text, when};
use crate::app::{App, Measured, Msg};

/// The way in.
pub fn door(app: &App, class: &'static str) -> Html {
    button(app, class, "Open a litmus test", Msg::Litmus(FIRST_LITMUS_TEST.into()))
}

pub fn card(app: &App) -> Html {
    let Some(litmus) = &app.answers.outcome.litmus else { return Html::default() };
    let menu = |(at, (label, menu)): (usize, &(String, Menu))| {
        let choices: Vec<_> = menu.choices.iter().map(|it| (&*it.value, &*it.label)).collect();
        let class = if at == 0 { "field whole" } else { "field" };
        labelled(class, label, "", select(app, label, &choices, &menu.chosen, Msg::Litmus))
    };
    let thread = |(place, listing): &(String, Vec<String>)| {
        block("thread", vec![text("span", "label", place), text("pre", "", &listing.join("\n"))])
    };
    html! {
        <section class="litmus" aria-label="Litmus test">
            {text("h2", "", "Litmus test")}
            {block("fields", litmus.menus.iter().enumerate().map(menu).collect())}
            {block("threads", litmus.threads.iter().map(thread).collect())}
        </section>
    }
}

pub fn endings(app: &App, litmus: &Litmus) -> Html {
    let replays = app.answers.study(View::Schedules).and_then(|study| study.replays.as_ref());
    let replays = replays.filter(|replays| replays.test == litmus.name);
    let seen =
        app.measured().map_or("Seen on a card".into(), |it| format!("Seen on an {}", it.model));
    let head = ["Outcome", "The PTX model", &seen, "In warplens"].map(|name| text("th", "", name));
    let rows = litmus.endings.iter().map(|ending| row(app, ending, replays));
    let grid = vec![
        element("thead", "", vec![element("tr", "", head.into())]),
        element("tbody", "", rows.collect()),
    ];
    let note = "A weak outcome is one that no interleaving of the threads gives. The PTX model \
        holds from Volta on. The card's counts were measured, and play no part in the simulation.";
    html! {
        <div class="table" data-table="litmus">
            <h2>{"Can it end with "}{equations(&litmus.question)}{"?"}</h2>
            {text("p", "answer", &answer(app, litmus))}
            {scroller("scroll", "Outcomes", element("table", "", grid))}
            {text("p", "muted", note)}
        </div>
    }
}

/// A line may break between two of them, but not within one.
fn equations(words: &str) -> Html {
    let equation = |words: &str| html! { <><span class="equation">{words.trim()}</span>{when(words.ends_with(' '), || " ".into())}</> };
    element("code", "", words.split_inclusive(", ").map(equation).collect())
}

fn answer(app: &App, litmus: &Litmus) -> String {
    let asked = || litmus.endings.iter().filter(|ending| ending.is_asked);
    let is_allowed = asked().any(|ending| ending.verdict != Verdict::Forbidden);
    let model = if is_allowed { "Yes: PTX allows it." } else { "No: PTX forbids it." };
    let Some(measured @ Measured { card, .. }) = app.measured() else {
        let excuse = " What a real card gave could not be loaded.";
        return [model, if app.awaits_measured() { "" } else { excuse }].concat();
    };
    let runs = format!("{} under stress", counted(measured.runs(), "run"));
    match asked().map(|ending| measured.count(&ending.key)).sum() {
        0 if is_allowed => {
            format!("{model} An {card} never gave it in {runs}, but another card or compiler may.")
        }
        0 => format!("{model} An {card} never gave it in {runs}."),
        times => format!("{model} An {card} gave it {} in {runs}.", counted(times, "time")),
    }
}

fn row(app: &App, ending: &Ending, replays: Option<&Replays>) -> Html {
    let (tone, verdict) = match ending.verdict {
        Verdict::Interleaved => ("plain", "allowed"),
        Verdict::Weak => ("warning", "allowed, weak"),
        Verdict::Forbidden => ("error", "forbidden"),
    };
    let seen = match app.measured().map(|measured| measured.count(&ending.key)) {
        None => "–".into(),
        Some(0) => "never".into(),
        Some(times) => grouped(times),
    };
    let patch = replays.and_then(|it| it.found.iter().find(|(key, _)| *key == ending.key));
    let simulated = match (patch, replays) {
        _ if ending.is_shown => text("strong", "", "this run"),
        (Some(_), _) if app.look.read_only => "found".into(),
        (Some((_, patch)), _) => {
            let label = format!("Replay {}", ending.words);
            let onclick = send(app, Msg::Apply(label.clone(), patch.clone()));
            html! { <button class="link" aria-label={label} {onclick}>{"Replay"}</button> }
        }
        (None, Some(Replays { is_done: true, .. })) => match ending.verdict {
            Verdict::Forbidden => "never".into(),
            Verdict::Interleaved | Verdict::Weak => "not found".into(),
        },
        (None, _) => "…".into(),
    };
    let cells = vec![
        element("th", "", vec![equations(&ending.words)]),
        element("td", tone, vec![text("span", "kind", verdict)]),
        text("td", "figure", &seen),
        element("td", "", vec![simulated]),
    ];
    element("tr", if ending.is_asked { "asked" } else { "" }, cells)
}

/// For the end of the lessons' gallery.
pub fn invitation(app: &App) -> Html {
    let words = "Programs of a few instructions that show what the PTX memory model allows, beside \
        what a real card gave.";
    when(!app.lessons.is_empty(), || {
        let parts = vec![text("p", "muted", words), block("row", vec![door(app, "")])];
        block("stack tight", [vec![text("h3", "", "Litmus tests")], parts].concat())
    })
}
