//! The page as HTML: one function of the state for each part.

mod code;
mod dialogs;
mod drafts;
mod drawing;
mod editor;
mod embed;
mod exercise;
mod expression;
mod findings;
mod header;
mod launch;
mod lesson;
mod litmus;
mod pictures;
mod points;
mod results;
mod studies;
mod terms;
mod transport;
mod widgets;

use warplens_view::Mode;
use yew::prelude::*;

pub use self::dialogs::sync_dialog;
use self::widgets::{Icon, block, icon_button, prose, segmented, when};
use crate::app::{App, Msg};

pub fn page(app: &App) -> Html {
    if app.look.framed {
        return embed::layout(app);
    }
    let mode = app.form().mode();
    let layout = if mode == Mode::Kernel { "page wide-input" } else { "page" };
    let has_error = !app.answers.problems.is_empty();
    // On a phone the results come between the program and its settings.
    let (program, settings) = match mode {
        Mode::Expression => (expression::expression(app), expression::expression_settings(app)),
        Mode::Lanes => (expression::lanes(app), expression::lanes_settings(app)),
        Mode::Kernel => (
            code::kernel(app),
            vec![code::accesses(app), code::copies(app), launch::launch_form(app)],
        ),
    };
    let introduction =
        when(mode == Mode::Expression && app.player.is_none(), || terms::introduction(app));
    let modes = when(app.exercise().is_none() || mode != Mode::Kernel, || modes(app, mode));
    html! {
        <div class={layout} data-state={app.state()}>
            {header::header(app)}
            {notice(app)}
            <main>
                <div class="input">
                    {block("stack", vec![introduction, lesson::player(app), litmus::card(app), modes, program, exercise::panel(app)])}
                    {block("stack settings", settings)}
                </div>
                // Dimmed results hold nothing by which the keyboard could scroll them.
                <section class="output" aria-label="Results" tabindex={has_error.then_some("0")}>
                    {results::results(app)}
                </section>
            </main>
            {pictures::lane_readout(app)}
            {dialogs::dialog(app)}
        </div>
    }
}

fn modes(app: &App, chosen: Mode) -> Html {
    let labels = ["Expression", "Kernel", "Offsets"];
    let modes = Mode::ALL.into_iter().zip(labels);
    let buttons = modes.map(|(mode, label)| (label, mode == chosen, Msg::Mode(mode)));
    block("row", vec![segmented(app, "Mode", buttons.collect())])
}

fn notice(app: &App) -> Html {
    let Some(notice) = app.notice.as_ref().filter(|_| app.dialog.is_none()) else {
        return Html::default();
    };
    html! {
        <div class="notice" role="alert">
            {prose("p", "", notice)}
            {icon_button(app, Icon::Close, "Dismiss", Some(Msg::Notice(None)))}
        </div>
    }
}
