//! The results: a sentence, the findings, and then the pictures or a study.

use warplens_view::{Activity, Tab};
use yew::prelude::*;

use super::{
    findings::{findings, undo},
    lesson, pictures, studies,
    terms::explained,
    transport::transport,
    widgets::{block, button, element, group, prose, scroller, table, text, toggle, toggles, when},
};
use crate::app::{App, Dialog, Msg};

const TABS: [(Tab, &str); 6] = [
    (Tab::Pictures, "Pictures"),
    (Tab::Timeline, "Timeline"),
    (Tab::Counters, "Counters"),
    (Tab::Time, "Time"),
    (Tab::Compare, "Compare"),
    (Tab::Sweep, "Sweep"),
];

pub fn results(app: &App) -> Html {
    let shown = if app.tab() == Tab::Schedules { Tab::Timeline } else { app.tab() };
    let tabs = TABS.iter().map(|&(tab, label)| (label, shown == tab, Msg::Tab(tab)));
    let is_pinned = app.query.baseline.is_some();
    let pin = if is_pinned { "Unpin baseline" } else { "Pin as baseline" };
    let bar = vec![
        group("tabs", "Views", toggles(app, tabs.collect())),
        toggle(app, "quiet", pin.into(), is_pinned, Msg::Pin(!is_pinned)),
    ];
    let difference = app.answers.difference.as_ref().filter(|_| is_pinned);
    let parts = vec![
        block("verdicts", vec![summary(app), findings(app, true), stdout(app)]),
        difference.map(|it| block("baseline", vec![table(app, it)])).unwrap_or_default(),
        html! { <div class="tab-bar" ref={&app.tab_bar}>{bar}</div> },
        when(matches!(shown, Tab::Pictures | Tab::Timeline), || transport(app)),
        stage(app, vec![studies::schedules(app), pictures::all(app), studies::all(app)]),
        block(
            "row end",
            vec![button(app, "link", "What the terms mean", Msg::Dialog(Some(Dialog::Terms)))],
        ),
    ];
    block("stack tight", vec![undo(app), progress(app), outcome(app, parts)])
}

/// While the form has an error, the last good results stay, dimmed and out of reach.
pub fn outcome(app: &App, parts: Vec<Html>) -> Html {
    let is_veiled = lesson::is_veiled(app);
    let has_error = !app.answers.problems.is_empty();
    let remark = match (is_veiled, has_error, app.answers.outcome.summary.is_empty()) {
        (true, ..) => "Make your prediction, and the results will appear here.",
        (_, true, true) => {
            "Nothing has run yet. Correct the error, and the results will appear here."
        }
        (_, true, false) => "These are the results of the last text that ran.",
        _ => "",
    };
    let is_blank = is_veiled || app.answers.outcome.summary.is_empty();
    html! {
        <>
            {text("p", "remark", remark)}
            <div class={if is_blank { "outcome blank" } else { "outcome" }} inert={is_blank || app.answers.are_outdated()}>
                {parts}
            </div>
        </>
    }
}

pub fn summary(app: &App) -> Html {
    let outcome = &app.answers.outcome;
    let first_stop = outcome.summary.find(". ").map_or(outcome.summary.len(), |at| at + 1);
    let (lead, rest) = outcome.summary.split_at(first_stop);
    html! {
        <div class="summary" role="status">
            {element("p", "sentence", vec![explained("span", "lead", lead), explained("span", "", rest)])}
            {outcome.basis.as_ref().map(|it| element("p", "basis plain", vec![text("span", "kind", &it.label), it.words.as_str().into()]))}
            {for outcome.caveats.iter().map(|caveat| prose("p", "caveat", caveat))}
        </div>
    }
}

pub fn stdout(app: &App) -> Html {
    let printed = &app.answers.outcome.stdout;
    when(!printed.is_empty(), || {
        let output = scroller("stdout", "Output", text("pre", "", printed));
        block("printed", vec![text("span", "label", "Output"), output])
    })
}

/// It lies over the page, so that nothing moves when work starts or ends.
pub fn progress(app: &App) -> Html {
    let parts = match &app.answers.activity {
        _ if app.query.stopped => {
            vec![text("span", "", "Stopped."), button(app, "", "Go on", Msg::Stop(false))]
        }
        Some(Activity { label, percent }) if !label.is_empty() => vec![
            text("span", "", label),
            html! { <progress max="100" value={percent.to_string()} aria-label="Progress" /> },
            button(app, "", "Stop", Msg::Stop(true)),
        ],
        _ => return Html::default(),
    };
    block("activity", parts)
}

/// The column whose width the pictures are drawn to.
pub fn stage(app: &App, parts: Vec<Html>) -> Html {
    html! { <div class="stage" ref={&app.stage}>{parts}</div> }
}
