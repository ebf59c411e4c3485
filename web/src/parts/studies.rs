//! Schedules, counters, the comparison and the sweep.

use warplens_view::{Menu, Study, SweepOptions, Tab, Table, View, field};
use yew::prelude::*;

use super::{
    launch::schedule_fields,
    litmus,
    pictures::figure,
    widgets::{
        Entry, block, button, group, labelled, prose, select, setting, table, text, toggle, when,
    },
};
use crate::app::{App, Msg};

pub fn all(app: &App) -> Html {
    let part = |view: View| match view {
        View::Profile => profile(app),
        View::Timeline if !app.look.framed => scheduling(app),
        View::Counters | View::Compare | View::Sweep | View::Limits | View::Memory => {
            app.answers.study(view).map(|it| study(app, it)).unwrap_or_default()
        }
        _ => Html::default(),
    };
    app.views().into_iter().map(part).collect()
}

/// The results of other schedules, which stand above the pictures of the one that is replayed.
pub fn schedules(app: &App) -> Html {
    when(app.views().contains(&View::Schedules), || match &app.answers.outcome.litmus {
        Some(test) => block("study", vec![litmus::endings(app, test)]),
        None => app.answers.study(View::Schedules).map(|it| study(app, it)).unwrap_or_default(),
    })
}

fn study(app: &App, study: &Study) -> Html {
    // A lesson's words are about one table.
    let foremost = app.lesson().and_then(|(_, step)| step.table.as_ref());
    let mut tables: Vec<&Table> = study.tables.iter().collect();
    tables.sort_by_key(|it| Some(&it.name) != foremost);
    html! {
        <div class="study" data-study={study.view.name()}>
            {when(!study.parameters.choices.is_empty() && !app.look.is_bare, || sweep_fields(app, study))}
            {prose("p", "", &study.summary)}
            {for study.pictures.iter().map(|picture| block("", vec![figure(app, picture)]))}
            {for tables.into_iter().map(|it| table(app, it))}
        </div>
    }
}

fn profile(app: &App) -> Html {
    let (Some(file), Some(comparison)) = (&app.query.profile, app.answers.study(View::Profile))
    else {
        return Html::default();
    };
    let heading = vec![
        text("h2", "", &format!("Beside {}", file.name)),
        button(app, "quiet", "Close the profile", Msg::CloseProfile),
    ];
    block("study", vec![block("row spread", heading), study(app, comparison)])
}

fn sweep_fields(app: &App, study: &Study) -> Html {
    let change = |set: fn(&mut SweepOptions, String)| {
        let options = app.query.viewpoint.sweep.clone();
        move |text: String| {
            let mut options = options.clone();
            set(&mut options, text);
            Msg::Sweep(options)
        }
    };
    let menu = |class, label, menu: &Menu, set| {
        let choices: Vec<_> = menu.choices.iter().map(|it| (&*it.value, &*it.label)).collect();
        labelled(class, label, "", select(app, label, &choices, &menu.chosen, change(set)))
    };
    let values = Entry {
        placeholder: "0..32 or 1, 2, 4",
        ..Entry::new("text", "Values", &app.query.viewpoint.sweep.values)
    };
    let fields = vec![
        menu("field", "Parameter", &study.parameters, |it, name| it.parameter = name),
        labelled("field", "Values", "", values.show(app, change(|it, values| it.values = values))),
        menu("field wide", "Plot", &study.metrics, |it, metric| it.metric = metric),
    ];
    block("fields", fields)
}

fn scheduling(app: &App) -> Html {
    let mut fields = schedule_fields(app);
    let is_trying = app.tab() == Tab::Schedules;
    fields.push(toggle(
        app,
        "wide",
        "Try other schedules".into(),
        is_trying,
        Msg::Tab(if is_trying { Tab::Timeline } else { Tab::Schedules }),
    ));
    let ready = &app.answers.shot.ready;
    let mut turns: Vec<Html> = ready
        .iter()
        .map(|(label, turns)| button(app, "chip", label, Msg::Turn(turns.clone())))
        .collect();
    if !app.form().text(field::TURNS).is_empty() {
        turns.push(button(
            app,
            "link",
            "Forget the steps taken by hand",
            setting(field::TURNS, ""),
        ));
    }
    let help = match ready.is_empty() {
        true => "To choose which warp goes next, go back to an early step.",
        false => "Choose the warp that takes the next step. The schedule goes on from there.",
    };
    let door = when(app.answers.outcome.litmus.is_none(), || litmus::door(app, "link"));
    let parts = vec![
        block("row spread", vec![text("h2", "", "Schedule"), door]),
        block("fields", fields),
        text(
            "p",
            "muted",
            "The other schedules include weak ones, in which accesses pass each other.",
        ),
        text("p", "muted", help),
        group("row chips", "Step a warp by hand", turns),
    ];
    block("study stack tight", parts)
}
