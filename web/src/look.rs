//! How the page is dressed. A link says so in readable options, which apply before the worker is up.

use gloo::utils::{document, document_element, window};
use warplens_view::View;

use crate::journal;

/// What `views` and `controls` may list.
pub const VIEWS: [&str; 14] = [
    "summary",
    "findings",
    "transactions",
    "banks",
    "tile",
    "caches",
    "timeline",
    "ordering",
    "schedules",
    "counters",
    "compare",
    "sweep",
    "limits",
    "memory",
];
pub const CONTROLS: [&str; 6] = ["arch", "source", "sliders", "launch", "steps", "none"];

const THEME_KEY: &str = "warplens.theme";

/// In one column, `layout.css` leaves the input no box of its own.
pub fn is_one_column() -> bool {
    document().query_selector(".input").ok().flatten().is_some_and(|it| it.client_width() == 0)
}

#[derive(Default)]
pub struct Look {
    /// In any iframe the layout is compact, and neither history nor drafts are touched.
    pub framed: bool,
    /// Whether a `<warp-lens>` is around the page.
    pub hosted: bool,
    pub read_only: bool,
    /// Whether even tabs and links are left out.
    pub is_bare: bool,
    /// Whether the link says at which part a lesson opens.
    pub names_part: bool,
    views: Option<String>,
    controls: Option<String>,
    pub theme: Option<String>,
}

impl Look {
    pub fn of(fragment: &str) -> Self {
        let option = |wanted: &str| {
            let mut pairs =
                fragment.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
            let (_, value) = pairs.rfind(|(name, _)| *name == wanted)?;
            js_sys::decode_uri_component(value).ok().map(String::from)
        };
        let is_on = |name| option(name).is_some_and(|value| value != "false" && value != "0");
        let framed = window().parent().ok().flatten().is_some_and(|parent| parent != window());
        let stored_theme = || journal::storage().filter(|_| !framed)?.get_item(THEME_KEY).ok()?;
        let is_bare = framed && option("controls").is_some_and(|list| lists(&list, "none"));
        Self {
            framed,
            hosted: is_on("embed"),
            read_only: is_bare || framed && is_on("readonly"),
            is_bare,
            names_part: option("part").is_some(),
            views: option("views"),
            controls: option("controls"),
            theme: option("theme").or_else(stored_theme),
        }
    }

    /// Names the first view or control that does not exist.
    pub fn mistake(&self) -> Option<String> {
        let check = |kind: &str, list: &Option<String>, known: &[&str]| {
            let mut names = list.as_ref()?.split([',', ' ']).filter(|name| !name.is_empty());
            let unknown = names.find(|name| !known.contains(name))?;
            Some(format!("There is no {kind} “{unknown}”. Choose from {}.", known.join(", ")))
        };
        check("view", &self.views, &VIEWS).or_else(|| check("control", &self.controls, &CONTROLS))
    }

    /// The pictures and studies that the link names, if it names any views.
    pub fn views(&self) -> Option<Vec<View>> {
        let list = self.views.as_ref()?;
        Some(View::ALL.iter().filter(|view| lists(list, view.1)).map(|view| view.0).collect())
    }

    /// Whether an embed shows `summary` or `findings`.
    pub fn has_view(&self, name: &str, by_default: bool) -> bool {
        self.views.as_ref().map_or(by_default, |list| lists(list, name))
    }

    pub fn has_control(&self, name: &str, by_default: bool) -> bool {
        self.controls.as_ref().map_or(by_default, |list| lists(list, name))
    }

    pub fn is_dark(&self) -> bool {
        match self.theme.as_deref() {
            Some("dark") => true,
            Some("light") => false,
            _ => {
                let query = window().match_media("(prefers-color-scheme: dark)");
                query.ok().flatten().is_some_and(|query| query.matches())
            }
        }
    }

    pub fn apply_theme(&self) {
        let theme = self.theme.as_deref().unwrap_or("auto");
        let _ = document_element().set_attribute("data-theme", theme);
    }

    pub fn toggle_theme(&mut self) {
        let theme = if self.is_dark() { "light" } else { "dark" };
        self.theme = Some(theme.into());
        self.apply_theme();
        // Without storage the choice lasts for this visit.
        let _ = journal::storage().map(|storage| storage.set_item(THEME_KEY, theme));
    }
}

pub fn lists(list: &str, name: &str) -> bool {
    list.split([',', ' ']).any(|item| item == name)
}
