//! What the compiler does to a conflict that the source has as written.

use alloc::{format, string::String};

use warplens_model::{Figures, Site};
use warplens_words::ratio;

use super::trial::Trial;

pub struct Verdict {
    pub removed: bool,
    pub remark: String,
}

/// How a site's conflicts change when it is compiled, if they do.
pub fn verdict(trial: &Trial, site: &Site) -> Option<Verdict> {
    let alike = |other: &&Site| (other.space, other.op) == (site.space, site.op);
    let mut written = trial.written.report.sites.iter().filter(alike);
    written.find(|it| it.place == site.place && it.figures.conflicts > 0)?;
    let (mut sum, mut width) = (Figures::default(), site.width);
    for compiled in trial.compiled.as_ref()?.report.sites.iter().filter(alike) {
        if compiled.place == site.place || compiled.merged.contains(&site.place) {
            sum.add(&compiled.figures, 1);
            width = width.max(compiled.width);
        }
    }
    let removed = sum.conflicts == 0;
    let change = match width > site.width {
        true => format!("nvcc merges neighbouring accesses into {width}-byte ones"),
        false if removed => "nvcc leaves the access out, as repeated or unused".into(),
        false => return None,
    };
    let remark = if removed {
        format!(
            "The compiler removes this conflict: {change}. Count the accesses as compiled to see \
             what the profiler will."
        )
    } else {
        let each = ratio(sum.conflicts, sum.requests);
        format!("As compiled, {change}, which still have conflicts: {each} for each request.")
    };
    Some(Verdict { removed, remark })
}
