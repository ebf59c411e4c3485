//! The top bar: the device, and the doors to everything that is not the scenario.

use warplens_view::field;
use yew::prelude::*;

use super::widgets::{
    Icon, block, button, element, group, icon_button, segmented, select, setting, text, toggles,
};
use crate::app::{App, Dialog, Msg};

/// Each main button's label, and the generations that it stands for. It chooses the first.
const MAIN: [(&str, &[&str]); 4] = [
    ("CC 1.0/1.1", &["cc1.1", "cc1.0"]),
    ("CC 1.2/1.3", &["cc1.3", "cc1.2"]),
    ("Fermi", &["fermi"]),
    ("Kepler", &["kepler"]),
];

pub fn header(app: &App) -> Html {
    let door = |label, dialog| button(app, "quiet", label, Msg::Dialog(Some(dialog)));
    let theme = if app.look.is_dark() { "Use the light theme" } else { "Use the dark theme" };
    let doors = vec![
        door("Lessons", Dialog::Lessons),
        door("Open", Dialog::Open),
        door("Share", Dialog::Share),
        icon_button(app, Icon::Theme, theme, Some(Msg::ToggleTheme)),
    ];
    element("header", "", vec![text("h1", "", "warplens"), device(app), block("doors", doors)])
}

pub fn device(app: &App) -> Html {
    let device = &app.answers.device;
    let main = MAIN.iter().map(|&(label, generations)| {
        (label, generations.contains(&device.generation.as_str()), Msg::Arch(generations[0].into()))
    });
    let mut buttons = toggles(app, main.collect());
    let is_main = MAIN.iter().any(|(_, generations)| generations[0] == device.id);
    let mut options = vec![("", "Newer")];
    options.extend(device.all.iter().map(|(id, label)| (id.as_str(), label.as_str())));
    let present = device.id.clone();
    let choose = move |id: String| Msg::Arch(if id.is_empty() { present.clone() } else { id });
    let chosen = if is_main { "" } else { &device.id };
    let more = select(app, "Other devices", &options, chosen, Box::new(choose));
    buttons.push(element(
        "span",
        if chosen.is_empty() { "more" } else { "more chosen" },
        vec![more, text("span", "short", &device.short_name)],
    ));

    let switch = |name: &'static str, field, is_first: Option<bool>, choices: [(_, &str); 2]| {
        let Some(is_first) = is_first else { return Html::default() };
        let choices = choices.into_iter().zip([is_first, !is_first]);
        let choices = choices.map(|((label, value), is_on)| (label, is_on, setting(field, value)));
        block("switch", vec![text("span", "label", name), segmented(app, name, choices.collect())])
    };
    let is_narrow = device.bank_size.map(|size| size == 4);
    block(
        "device",
        vec![
            group("segmented", "Architecture", buttons),
            switch("L1", field::DLCM, device.l1_on, [("on", "ca"), ("off", "cg")]),
            switch("Banks", field::BANK_SIZE, is_narrow, [("4 B", "4"), ("8 B", "8")]),
        ],
    )
}
