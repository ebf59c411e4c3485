//! Why a picture that was asked for has nothing to show.

use warplens_model::{Report, Space};
use warplens_view::{Shot, View};

/// The other views always have something to show.
const OF_ACCESSES: [View; 4] = [View::Transactions, View::Banks, View::Tile, View::Caches];

/// Each of `views` that the shot has no picture of, with the reason.
pub fn reasons(views: &[View], report: &Report, shot: &Shot) -> Vec<(View, String)> {
    let is_absent = |view: &&View| shot.pictures.iter().all(|picture| picture.view != **view);
    let explained = |&view: &View| Some((view, reason(view, report)?.into()));
    views.iter().filter(is_absent).filter_map(explained).collect()
}

fn reason(view: View, report: &Report) -> Option<&'static str> {
    let shared = report.sites.iter().filter(|site| site.space == Space::Shared).count();
    Some(match view {
        View::Ordering => "In this run no access passed another. Only a weak schedule lets one.",
        _ if !OF_ACCESSES.contains(&view) => return None,
        _ if report.sites.is_empty() && !report.bulk_copies.is_empty() => {
            "Only bulk copies access memory, and they make no requests to draw. Counters lists them."
        }
        _ if report.sites.is_empty() => "No thread accesses memory, so there is nothing to draw.",
        View::Banks | View::Tile if shared == 0 => {
            "This picture is of shared memory, which the program does not access."
        }
        View::Banks | View::Tile => {
            "This picture is of shared memory, and the selected access is not to it."
        }
        _ if shared == report.sites.len() => {
            "This picture is of global memory, and the program accesses only shared memory."
        }
        _ => "This picture is of global memory, and the selected access is not to it.",
    })
}
