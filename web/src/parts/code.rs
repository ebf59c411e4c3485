//! Kernel mode: the files, the editor with its marks, and the accesses ranked by waste.

use warplens_view::{Moment, Site, Span, Tone, field};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{
    editor::{Editor, Mark, Shown},
    findings::{place, problems},
    lesson::is_veiled,
    widgets::{
        Icon, block, disclosure, element, group, icon_button, segmented, setting, table, text,
        toggle, tone_class, when,
    },
};
use crate::{
    app::{App, Msg},
    files,
};

/// The rest are a click away.
const SITES_IN_VIEW: usize = 6;
/// Generated code can have thousands, which nobody reads and which would slow every key.
const MOST_SITES: usize = 200;

pub fn kernel(app: &App) -> Html {
    let code = block("code", vec![files(app), editor(app)]);
    block("stack", vec![code, problems(app)])
}

pub fn files(app: &App) -> Html {
    let tab = |label: &str, file: &str| {
        toggle(app, "", label.into(), app.file == file, Msg::ShowFile(file.into()))
    };
    let unnamed = if app.answers.is_ptx { "kernel.ptx" } else { "kernel.cu" };
    let mut tabs = vec![tab(app.form().get(field::FILE_NAME).unwrap_or(unnamed), field::SOURCE)];
    for (file, name) in app.form().other_files() {
        tabs.push(tab(name, file));
        if app.file == file && !app.look.framed {
            let remove = Msg::RemoveFile(file.into());
            tabs.push(icon_button(app, Icon::Close, &format!("Remove {name}"), Some(remove)));
        }
    }
    if app.look.framed {
        return when(tabs.len() > 1, || group("files", "Files", tabs));
    }
    let link = app.link.clone();
    let taken: Vec<(String, String)> =
        app.form().other_files().map(|(file, name)| (file.into(), name.into())).collect();
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let name = input.value().trim().to_owned();
        let known = taken.iter().find(|(_, known)| *known == name);
        let file = known.map_or_else(|| files::field_for(&name), |(file, _)| file.clone());
        input.set_value("");
        if !name.is_empty() && known.is_none() {
            link.send_message(Msg::Change(vec![(file.clone(), Some(String::new()))]));
        }
        link.send_message(Msg::ShowFile(if name.is_empty() { field::SOURCE.into() } else { file }));
    };
    let help = "Type the name of a header or a source file and press Enter, or drop files anywhere on the page";
    let adder =
        html! { <input aria-label="Add a file" placeholder="+ file" title={help} {onchange} /> };
    block("files", vec![group("files", "Files", tabs), adder])
}

pub fn editor(app: &App) -> Html {
    let shown = Shown {
        file: app.file.clone(),
        text: app.form().text(&app.file).into(),
        read_only: app.look.read_only,
        marks: app.answers.are_current.then(|| marks(app)),
    };
    let file = app.file.clone();
    let on_edit = app.link.callback(move |(text, replaced): (String, bool)| {
        if replaced && file == field::SOURCE {
            Msg::Paste(text)
        } else {
            Msg::Type(file.clone(), text)
        }
    });
    let on_select = app.link.callback(|site| Msg::Moment(Moment::Site(site)));
    let (count, at) = &app.reveal;
    html! { <Editor {shown} reveal={(*count, at.line, at.column)} {on_edit} {on_select} /> }
}

/// The gravest first, since a line's gutter has room for one.
fn marks(app: &App) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut mark = |span: &Span, kind: &str, title: &str, badge: &str, site, current| {
        if span.field == app.file && span.line > 0 {
            let Span { line, column, length, .. } = *span;
            let (kind, title, badge) = (kind.into(), title.into(), badge.into());
            marks.push(Mark { line, column, length, kind, title, badge, site, current });
        }
    };
    let answers = &app.answers;
    for problem in &answers.problems {
        mark(&problem.span, "error", &problem.message, "!", None, false);
    }
    if answers.problems.is_empty() && !is_veiled(app) {
        for finding in answers.outcome.findings.iter().filter(|it| it.tone == Tone::Error) {
            for span in [&finding.span].into_iter().chain(&finding.other) {
                mark(span, "error", &finding.message, "!", finding.site, false);
            }
        }
        // The list ranks accesses by their total waste, but a badge shows the ratio.
        let mut sites: Vec<&Site> = answers.outcome.sites.iter().take(MOST_SITES).collect();
        sites.sort_by(|one, other| {
            let is_wrong = |site: &Site| site.tone == Tone::Error;
            is_wrong(other).cmp(&is_wrong(one)).then(other.times_ideal.total_cmp(&one.times_ideal))
        });
        for site in sites {
            let (kind, title) = (["access ", tone_class(site.tone)].concat(), about(site));
            mark(&site.span, &kind, &title, badge(site), Some(site.index), false);
            for (span, _) in site.merged.iter().filter(|(span, _)| *span != site.span) {
                mark(span, "access merged", &title, "↳", Some(site.index), false);
            }
        }
        answers.shot.span.iter().for_each(|span| mark(span, "", "", "", None, true));
    }
    marks
}

fn about(site: &Site) -> String {
    format!("{}: {}", site.kind, site.cost)
}

fn badge(site: &Site) -> &str {
    if site.excess.is_empty() { "✓" } else { &site.excess }
}

pub fn copies(app: &App) -> Html {
    let copies = &app.answers.outcome.copies;
    when(!copies.rows.is_empty() && !is_veiled(app), || {
        html! { <div class="copies outcome" inert={app.answers.are_outdated()}>{table(app, copies)}</div> }
    })
}

pub fn accesses(app: &App) -> Html {
    let is_compiled = app.answers.outcome.is_compiled;
    if is_veiled(app) || app.answers.outcome.sites.is_empty() && !is_compiled {
        return Html::default();
    }
    let chosen = app.answers.shot.pick.map(|pick| pick.site);
    let row = |site: &Site| {
        let merged: Vec<&str> = site.merged.iter().map(|(_, text)| text.as_str()).collect();
        let merged = match merged.len() {
            0 => String::new(),
            1 => "One instruction for several of these".into(),
            _ => format!("One instruction for {}", merged.join(", ")),
        };
        let content = vec![
            element("span", tone_class(site.tone), vec![text("span", "badge", badge(site))]),
            text("code", "", &site.text),
            text("span", "place", &place(&site.span)),
            text("span", "cost", &about(site)),
            text("span", "merged", &merged),
        ];
        let message = Msg::ChooseSite(site.index);
        toggle(app, "site", content.into_iter().collect(), chosen == Some(site.index), message)
    };
    let sites = &app.answers.outcome.sites;
    let mut rows: Vec<Html> = sites.iter().take(MOST_SITES).map(row).collect();
    let rest = rows.split_off(rows.len().min(SITES_IN_VIEW));
    let unlisted = when(sites.len() > MOST_SITES, || {
        text("p", "muted", "The JSON report under Share lists the remaining accesses.")
    });
    let more = when(!rest.is_empty(), || {
        let summary = format!("{} more", sites.len() - SITES_IN_VIEW);
        disclosure(&summary, false, vec![block("sites", rest), unlisted])
    });
    let counted = vec![
        ("As written", !is_compiled, setting(field::ACCESSES, "written")),
        ("As compiled", is_compiled, setting(field::ACCESSES, "compiled")),
    ];
    let heading =
        vec![text("h2", "", "Accesses, by waste"), segmented(app, "Count accesses", counted)];
    html! {
        <div class="stack tight">
            {block("row spread", heading)}
            {text("p", "muted", "Each figure is a total over all the warps that ran it.")}
            <div class="sites outcome" inert={app.answers.are_outdated()}>{rows}{more}</div>
        </div>
    }
}
