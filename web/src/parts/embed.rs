//! The compact layout for an iframe. By default it fits 700 by 480 pixels.

use warplens_view::{Mode, Picture, Tab, Tone, View, field};
use yew::prelude::*;

use super::{
    code, exercise, expression,
    findings::{findings, problems, undo},
    header, launch, lesson, notice, pictures, results, studies,
    transport::transport,
    widgets::{block, group, prose, text, text_field, toggles, when},
};
use crate::{
    app::{App, Msg},
    journal::history,
};

pub fn layout(app: &App) -> Html {
    if app.is_refused() {
        let message = prose("p", "problem", app.notice.as_deref().unwrap_or_default());
        return html! { <main class="embed" data-state={app.state()}>{message}</main> };
    }
    let (look, mode) = (&app.look, app.form().mode());
    let can_edit = !look.read_only;
    let is_kernel = mode == Mode::Kernel;
    let outcome = &app.answers.outcome;
    // What is wrong with the results, or can be put right, is worth its room.
    let has_news = outcome
        .findings
        .iter()
        .any(|it| it.tone == Tone::Error || is_kernel && !it.fixes.is_empty());
    let follows_steps = |view: &View| match view {
        View::Timeline => true,
        View::Transactions | View::Banks | View::Tile | View::Caches => is_kernel,
        _ => false,
    };
    let has_steps = look.has_control("steps", app.views().iter().any(follows_steps));
    let has_summary = look.has_view("summary", app.player.is_none());
    // The picture comes before all that may wait, so that it is in the first 480 pixels.
    let results = vec![
        when(has_summary, || results::summary(app)),
        when(look.has_view("summary", true), || results::stdout(app)),
        when(has_steps, || transport(app)),
        results::stage(app, vec![studies::schedules(app), figures(app), studies::all(app)]),
        when(look.has_view("findings", has_news), || findings(app, has_summary)),
        when(look.has_view("findings", false) && outcome.findings.is_empty(), || {
            text(
                "p",
                "absent muted",
                "There are no findings: nothing is wasted, and nothing is wrong.",
            )
        }),
    ];
    html! {
        <main class={if look.hosted { "embed hosted" } else { "embed" }} data-state={app.state()}>
            {notice(app)}
            {lesson::player(app)}
            {block("top", vec![
                when(look.has_control("source", true), || source(app, mode)),
                when(look.has_control("arch", app.exercise().is_none()), || header::device(app)),
            ])}
            {when(can_edit && look.has_control("sliders", !is_kernel), || expression::sliders(app, is_kernel))}
            {when(can_edit && look.has_control("launch", false), || launch(app, mode))}
            {problems(app)}
            {exercise::panel(app)}
            {undo(app)}
            {results::progress(app)}
            {results::outcome(app, results)}
            {when(!look.hosted, || playground_link(app))}
            {pictures::lane_readout(app)}
        </main>
    }
}

fn source(app: &App, mode: Mode) -> Html {
    let condition = || expression::formula(app, field::CONDITION, "Condition", "if (", ")", "");
    let has = |field| app.form().get(field).is_some();
    match mode {
        Mode::Kernel => block("code", vec![code::files(app), code::editor(app)]),
        Mode::Lanes => block("formulas", vec![expression::offsets_line(app)]),
        Mode::Expression => {
            let lines = vec![
                when(has(field::CONDITION), condition),
                expression::index_line(app),
                when(has(field::THEN_WRITE), || expression::then_write_line(app)),
            ];
            block("formulas", lines)
        }
    }
}

fn launch(app: &App, mode: Mode) -> Html {
    let sizes = || {
        vec![
            text_field(app, field::GRID, "Grid", "1"),
            text_field(app, field::BLOCK, "Block", "32"),
        ]
    };
    match mode {
        Mode::Kernel => launch::launch_fields(app),
        Mode::Expression => block("fields", sizes()),
        Mode::Lanes => Html::default(),
    }
}

/// The pictures that the author named, or else all of them, one at a time.
fn figures(app: &App) -> Html {
    if app.look.views().is_some() || app.tab() != Tab::Pictures && app.player.is_none() {
        return pictures::all(app);
    }
    let all = &app.answers.shot.pictures;
    let weak = all.iter().map(|picture| picture.view).find(|view| *view == View::Ordering);
    let wanted = app.picture.or(weak).or(app.answers.outcome.first_stale.map(|_| View::Caches));
    let chosen = all.iter().find(|picture| Some(picture.view) == wanted);
    let Some(shown) = chosen.or(all.first()) else { return pictures::all(app) };
    if app.look.is_bare {
        return pictures::figure(app, shown);
    }
    let tab = |picture: &Picture| {
        (picture.view.label(), picture.view == shown.view, Msg::Picture(picture.view))
    };
    let tabs = group("tabs", "Pictures", toggles(app, all.iter().map(tab).collect()));
    block("tabbed", vec![tabs, pictures::figure(app, shown)])
}

fn playground_link(app: &App) -> Html {
    let fragment =
        app.answers.link.as_ref().and_then(|link| link.as_deref().ok()).unwrap_or_default();
    let href = format!("{}#{fragment}", history::base_address());
    html! { <a class="to-playground" {href} target="_blank">{"Open in the playground ↗"}</a> }
}
