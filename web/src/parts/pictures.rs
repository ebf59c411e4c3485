//! The pictures, as the worker drew them.

use warplens_view::{Mode, Moment, Picture, View, field};
use web_sys::Element;
use yew::prelude::*;

use super::{
    drawing::drawing,
    widgets::{block, group, prose, send, text, when},
};
use crate::{
    app::{App, Msg},
    lanes::{after_key, attribute_at},
    parts::points,
};

pub fn all(app: &App) -> Html {
    let views = app.views();
    let shown = app.answers.shot.pictures.iter().filter(|picture| views.contains(&picture.view));
    shown.map(|picture| figure(app, picture)).chain([absences(app)]).collect()
}

/// Why there is no picture at all, or none for a view that an embed names.
fn absences(app: &App) -> Html {
    let shot = &app.answers.shot;
    let absence = |words: &str| text("p", "absent muted", words);
    if app.look.framed && app.look.views().is_some() {
        return shot
            .absent
            .iter()
            .map(|(view, why)| absence(&format!("{}: {why}", view.label())))
            .collect();
    }
    // Few runs are weak, so nobody misses that picture.
    shot.absent
        .iter()
        .find(|(view, _)| *view != View::Ordering)
        .filter(|_| shot.pictures.is_empty())
        .map(|(_, why)| absence(why))
        .unwrap_or_default()
}

pub fn figure(app: &App, picture: &Picture) -> Html {
    let export = |format: &'static str| {
        let label = format!("Save {} as {format}", picture.view.name());
        let message = Msg::Export {
            view: picture.view,
            svg: picture.svg.clone(),
            context: saved_context(app, picture),
            as_png: format == "PNG",
        };
        html! { <button class="quiet" aria-label={label} onclick={send(app, message)}>{format}</button> }
    };
    let can_export = !app.look.framed && !picture.svg.is_empty();
    let heading = vec![
        text("h2", "", &picture.heading),
        prose("span", "context", &picture.context),
        when(can_export, || group("exports", "Export", vec![export("SVG"), export("PNG")])),
    ];
    html! {
        <section key={picture.view.name()} class="picture" data-picture={picture.view.name()}>
            {block("heading", heading)}
            {prose("p", "", &picture.sentence)}
            {canvas(app, picture)}
        </section>
    }
}

/// A saved picture has no form beside it, so it names its program too.
fn saved_context(app: &App, picture: &Picture) -> String {
    let context = if picture.view == View::Sweep { "" } else { &picture.context };
    let program = match app.form().mode() {
        Mode::Expression => format!("a[{}]", app.form().text(field::INDEX).trim()),
        // A request's context, or that of one among several kernels, names its code.
        Mode::Kernel if context.contains('`') || app.answers.outcome.launches.len() > 1 => {
            String::new()
        }
        Mode::Kernel => app.answers.outcome.launches.first().cloned().unwrap_or_default(),
        Mode::Lanes => String::new(),
    };
    let parts = [program, context.replace('`', "")];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

/// A picture is one stop for the keyboard, and the arrow keys go through its lanes or points.
fn canvas(app: &App, picture: &Picture) -> Html {
    let view = picture.view;
    let sweep = app.answers.study(view).filter(|_| view == View::Sweep).map(|it| it.lines.clone());
    let (first, keys) = match sweep.as_ref().and_then(|lines| lines.first()?.first()) {
        Some(point) => (point.lane, "a point, and Enter opens it"),
        None => (0, "a lane"),
    };
    let has_lanes = sweep.is_some() || !picture.lanes.is_empty();
    let lane = app.lane.filter(|(lit, _)| *lit == view).map_or(first, |(_, lane)| lane);
    let pointed_at = {
        let (is_sweep, arch) = (sweep.is_some(), app.answers.device.id.clone());
        move |event: &MouseEvent| {
            if is_sweep {
                points::nearest(event, &arch)
            } else {
                event.target_dyn_into::<Element>()
            }
        }
    };
    let onclick = app.link.batch_callback({
        let pointed_at = pointed_at.clone();
        move |event: MouseEvent| chosen(&pointed_at(&event)?)
    });
    let onmousemove = app.link.callback(move |event: MouseEvent| {
        let lane = pointed_at(&event).and_then(|it| attribute_at(&it, "data-lane")?.parse().ok());
        Msg::Lane(lane.map(|lane| (view, lane)))
    });
    let onkeydown = app.link.batch_callback(move |event: KeyboardEvent| {
        let message = match &sweep {
            Some(lines) => points::after_key(lines, &event.key(), lane)?,
            None => Msg::Lane(Some((view, after_key(&event.key(), lane)?))),
        };
        event.prevent_default();
        Some(message)
    });
    html! {
        <div
            class="drawing"
            role="group"
            tabindex={has_lanes.then_some("0")}
            aria-label={has_lanes.then(|| format!("{}: arrow keys choose {keys}", view.label()))}
            onfocus={send(app, Msg::Lane(Some((view, lane))))}
            onblur={send(app, Msg::Lane(None))}
            onmouseleave={send(app, Msg::Lane(None))}
            {onclick}
            {onmousemove}
            {onkeydown}
        >
            {drawing(&picture.svg)}
        </div>
    }
}

/// What a click on a timeline's event or on a sweep's point asks for.
fn chosen(shape: &Element) -> Option<Msg> {
    if let Some(step) = attribute_at(shape, "data-step") {
        return Some(Msg::Moment(Moment::Step(step.parse().ok()?)));
    }
    let value = attribute_at(shape, "data-x")?.parse().ok()?;
    Some(Msg::SweepPoint(value, attribute_at(shape, "data-arch")?))
}

pub fn lane_readout(app: &App) -> Html {
    // A picture that has gone sends no word that the pointer or the focus has left it.
    let lit = app.lane.filter(|(view, _)| app.views().contains(view));
    let words = lit.and_then(|(view, lane)| {
        if view == View::Sweep {
            return points::words(&app.answers.study(view)?.lines, lane);
        }
        let picture = app.answers.shot.pictures.iter().find(|picture| picture.view == view)?;
        picture.lanes.get(lane as usize)
    });
    html! { <p class="lane-readout" role="status">{words}</p> }
}
