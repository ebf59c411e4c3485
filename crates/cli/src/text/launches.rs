//! A report's launches: their shapes, how long each takes, and how sure its figures are.

use warplens_model::{Launch, Origin, Time, options::name_of};
use warplens_words::{counted, duration};

use super::{DIM, PLAIN, POOR, paragraph, table::Table};

pub(super) fn launches(launches: &[Launch], verbose: bool) -> String {
    let mut text = String::new();
    for launch in launches {
        text += &paragraph(PLAIN, "  ", &format!("{}: {}", launch.kernel, shape(launch)));
        let time = launch.time.as_ref().map_or(String::new(), |time| {
            format!("About {}. Limit: {}. ", duration(time.ns), time.bound_by.label())
        });
        let style = if launch.complete { DIM } else { POOR };
        text += &paragraph(style, "    ", &(time + &certainty(launch)));
        if verbose {
            text += &paragraph(DIM, "    ", &launch.occupancy.summary);
            text += &launch.time.as_ref().map_or(String::new(), limits);
        }
    }
    text
}

fn shape(launch: &Launch) -> String {
    let noted = |what: String, origin| match origin {
        Origin::Given => what,
        origin => format!("{what} ({})", name_of(origin)),
    };
    let sizes = |[x, y, z]: [u32; 3]| format!("{x}x{y}x{z}");
    let mut facts = vec![
        noted(format!("grid {}", sizes(launch.grid)), launch.grid_origin),
        noted(format!("block {}", sizes(launch.block)), launch.block_origin),
    ];
    facts.extend(launch.cluster.map(|cluster| format!("cluster {}", sizes(cluster))));
    if launch.dynamic_shared > 0 {
        let shared = format!("{} bytes of dynamic shared memory", launch.dynamic_shared);
        facts.push(noted(shared, launch.dynamic_shared_origin));
    }
    facts.extend(launch.arguments.iter().filter_map(|argument| {
        Some(noted(format!("{} = {}", argument.name, argument.value?), argument.origin))
    }));
    facts.join(", ")
}

fn certainty(launch: &Launch) -> String {
    let estimate = match launch.estimate {
        _ if !launch.complete => return "It did not end, so its counts are of a part.".into(),
        Some(estimate) if launch.estimated => estimate,
        _ => return "Its counts are exact.".into(),
    };
    let basis = match estimate.blocks_run {
        0 => "an earlier launch that it repeats".into(),
        blocks => counted(blocks, "block"),
    };
    match estimate.uncertainty {
        _ if estimate.exact_counts => {
            format!("Its counts are exact, and its caches estimated from {basis}.")
        }
        Some(share) => {
            format!("Its counts are estimated from {basis}, to about {:.1}%.", 100.0 * share)
        }
        None => format!("Its counts are estimated from {basis}."),
    }
}

/// What each part of the card would need on its own, the longest first.
fn limits(time: &Time) -> String {
    let mut limits: Vec<_> = time.limits.iter().filter(|(_, ns)| **ns > 0.0).collect();
    limits.sort_by(|a, b| b.1.total_cmp(a.1));
    let mut table = Table::new("<>", &[]);
    for (limit, &ns) in limits {
        table.row(DIM, [format!("    {}", limit.label()), duration(ns)]);
    }
    table.render()
}
