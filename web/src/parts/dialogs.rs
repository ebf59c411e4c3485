//! The dialogs: lessons, terms, opening, and sharing.

use warplens_view::{Share, ShareOptions};
use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::{
    drafts::opening,
    lesson::gallery,
    litmus,
    terms::glossary,
    widgets::{
        Icon, block, button, disclosure, group, icon_button, prose, segmented, send, text, toggle,
        when,
    },
};
use crate::{
    app::{App, Dialog, Msg},
    bridge,
    look::{CONTROLS, VIEWS, lists},
};

pub fn dialog(app: &App) -> Html {
    let (title, content) = match app.dialog {
        Some(Dialog::Lessons) => {
            ("Lessons", html! { <>{gallery(app)}{litmus::invitation(app)}</> })
        }
        Some(Dialog::Open) => ("Open", opening(app)),
        Some(Dialog::Share) => ("Share", sharing(app)),
        Some(Dialog::Terms) => ("Terms", glossary()),
        None => ("", Html::default()),
    };
    let close = icon_button(app, Icon::Close, "Close", Some(Msg::Dialog(None)));
    let notice = app.notice.as_deref().filter(|_| app.dialog.is_some()).unwrap_or_default();
    html! {
        <dialog ref={&app.dialog_node} aria-label={title} closedby="any" onclose={send(app, Msg::Dialog(None))}>
            {block("heading", vec![text("h2", "", title), close])}
            {block("stack", vec![text("p", "caveat", notice), content])}
        </dialog>
    }
}

/// Only a method call makes a dialog modal.
pub fn sync_dialog(app: &App) {
    match app.dialog_node.cast::<HtmlDialogElement>() {
        Some(dialog) if app.dialog.is_some() && !dialog.open() => drop(dialog.show_modal()),
        Some(dialog) if app.dialog.is_none() && dialog.open() => dialog.close(),
        _ => {}
    }
}

fn sharing(app: &App) -> Html {
    let (Some(share), Some(options)) = (&app.answers.share, &app.query.share) else {
        let has_error = !app.answers.problems.is_empty();
        return text(
            "p",
            "muted",
            if has_error { "Correct the error first." } else { "One moment…" },
        );
    };
    let link = match &app.answers.link {
        Some(Ok(fragment)) => {
            copyable(app, "Link", "Copy link", &format!("{}#{fragment}", options.base), "1")
        }
        Some(Err(cause)) => text("p", "caveat", cause),
        None => Html::default(),
    };
    let save = |label: &'static str, name: &'static str, json: &String| {
        when(!json.is_empty(), || {
            let json = json.clone();
            html! { <button onclick={move |_| bridge::save_text(name, "application/json", &json)}>{label}</button> }
        })
    };
    // A report has the fixes in it.
    let has_report = !app.hides_fixes();
    let files = vec![
        save("Save the scenario", "scenario.json", &share.scenario),
        when(has_report, || save("Save the report", "report.json", &share.report)),
        prose("span", "muted", "`warplens run scenario.json` runs it on the command line."),
    ];
    let parts = vec![
        link,
        when(has_report && !share.markdown.is_empty(), || {
            copyable(app, "Markdown", "Copy as Markdown", &share.markdown, "3")
        }),
        block("stack tight", vec![text("h3", "", "JSON"), block("row", files)]),
        embedding(app, share, options),
    ];
    block("stack", parts)
}

fn copyable(app: &App, name: &'static str, label: &str, content: &str, rows: &'static str) -> Html {
    let label = if app.copied.as_deref() == Some(content) { "Copied ✓" } else { label };
    let copy = button(app, "", label, Msg::Copy(content.into()));
    html! {
        <div class="stack tight">
            {block("row spread", vec![text("h3", "", name), copy])}
            <textarea class="copyable" readonly=true {rows} aria-label={name} value={content.to_owned()} />
        </div>
    }
}

fn embedding(app: &App, share: &Share, options: &ShareOptions) -> Html {
    let with = |change: &dyn Fn(&mut ShareOptions)| {
        let mut options = options.clone();
        change(&mut options);
        Msg::Share(options)
    };
    let chips =
        |title: &'static str, names: &[&str], list: fn(&mut ShareOptions) -> &mut String| {
            let chosen = list(&mut options.clone()).clone();
            let chip = |name: &&str| {
                // `none` excludes the others.
                let stays = |other: &&str| match other == name {
                    true => !lists(&chosen, other),
                    false => lists(&chosen, other) && *other != "none" && *name != "none",
                };
                let toggled = names.iter().copied().filter(stays).collect::<Vec<_>>().join(",");
                toggle(
                    app,
                    "chip",
                    (*name).into(),
                    lists(&chosen, name),
                    with(&|it| list(it).clone_from(&toggled)),
                )
            };
            let mut parts = vec![text("span", "label", title)];
            parts.extend(names.iter().map(chip));
            group("row chips", title, parts)
        };
    let themes = [("Host's theme", ""), ("Light", "light"), ("Dark", "dark")];
    let themes = themes
        .map(|(label, name)| (label, options.theme == name, with(&|it| it.theme = name.into())));
    let read_only =
        toggle(app, "", "Read-only".into(), options.read_only, with(&|it| it.read_only ^= true));
    let choices = vec![
        text("p", "muted", "With none chosen, it has the usual views and controls."),
        chips("Views", &VIEWS, |it| &mut it.views),
        chips("Controls", &CONTROLS, |it| &mut it.controls),
        block("row", vec![segmented(app, "Theme", themes.into()), read_only]),
    ];
    // A new frame for each address, since navigating one would add to this page's history.
    let preview = html! {
        <iframe key={share.preview.clone()} class="preview" title="Preview of the embed" src={share.preview.clone()} />
    };
    let snippet = copyable(app, "Embed", "Copy the snippet", &share.snippet, "3");
    block(
        "stack tight",
        vec![snippet, disclosure("Choose what it shows", false, choices), block("", vec![preview])],
    )
}
