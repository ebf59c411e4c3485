//! Advice beyond coalescing. Each rule says what the launch would ask of the card once cured, and
//! becomes a finding only if the model then gives a much shorter time.

mod instructions;
mod reuse;
mod shape;

use alloc::{format, string::String, vec::Vec};

use warplens_model::{Finding, Kind, Op, Origin, Report, Scenario, Site, Space, Waits};
use warplens_time::Demand;
use warplens_words::append;

use super::Kernel;

/// A cure must save this share of the launch's time, and this many nanoseconds of it.
const LEAST_SHARE: f64 = 0.1;
const LEAST_NS: f64 = 10_000.0;

struct Bottleneck<'a> {
    name: &'static str,
    site: Option<&'a Site>,
    why: String,
    cure: &'static str,
    cured: Demand,
}

struct Case<'a> {
    scenario: &'a Scenario,
    report: &'a Report,
    kernel: &'a Kernel<'a>,
    demand: Demand,
}

pub fn findings(
    scenario: &Scenario,
    report: &Report,
    kernel: &Kernel,
    clean: &Demand,
) -> Vec<Finding> {
    let launch = kernel.longest;
    let [as_counted, once_clean] = [kernel.demand, *clean]
        .map(|demand| Case { scenario, report, kernel, demand }.bottlenecks());
    // A cure must pay now, and still pay once the waste has gone.
    let weighed = as_counted.into_iter().zip(once_clean).filter_map(|(now, later)| {
        let (now, later) = (now?, later?);
        let saving =
            kernel.saving(&kernel.demand, &now.cured).min(kernel.saving(clean, &later.cured));
        let least = (LEAST_NS / kernel.ns).max(LEAST_SHARE) * kernel.all_ns;
        (saving >= least).then_some((now, saving))
    });
    let findings = weighed.map(|(Bottleneck { name, site, mut why, cure, .. }, saving)| {
        append(&mut why, &format!("The cure could save up to {}.", kernel.words_for(saving)));
        Finding {
            kind: Kind::Bottleneck,
            place: site.map_or(&launch.place, |site| &site.place).clone(),
            message: why,
            cure: Some(cure.into()),
            cause: Some(name.into()),
            lesson: Some("bottleneck".into()),
            saves_ns: Some(saving),
            ..Finding::default()
        }
    });
    findings.collect()
}

fn scaled(count: u64, factor: f64) -> u64 {
    (count as f64 * factor) as u64
}

pub fn shortened(waits: Waits, divisor: f64) -> Waits {
    Waits {
        arithmetic: waits.arithmetic / divisor,
        on_chip: waits.on_chip / divisor,
        global: waits.global / divisor,
        barriers: waits.barriers / divisor,
        ..waits
    }
}

impl<'a> Case<'a> {
    /// What each rule finds, in a fixed order.
    fn bottlenecks(&self) -> Vec<Option<Bottleneck<'a>>> {
        let mut found = Vec::from([
            self.read_again(),
            self.shared_read_again(),
            self.narrow_loads(),
            self.idle_lanes(),
            self.contended_atomics(),
            self.doubles(),
        ]);
        // A shape that was only guessed is not the user's to mend.
        let launch = self.kernel.longest;
        if ![launch.grid_origin, launch.block_origin].contains(&Origin::Assumed) {
            found.extend([
                self.small_blocks(),
                self.few_blocks(),
                self.narrow_blocks(),
                self.low_occupancy(),
            ]);
        }
        found
    }

    fn sites(&self, space: Space, op: Op) -> impl Iterator<Item = &'a Site> + Clone {
        let kernel = &self.kernel.longest.kernel;
        let sites = self.report.sites.iter();
        sites.filter(move |site| site.kernel == *kernel && (site.space, site.op) == (space, op))
    }

    /// The longest launch's part of a figure of some sites.
    fn sum(&self, sites: impl Iterator<Item = &'a Site>, figure: fn(&Site) -> u64) -> f64 {
        sites.map(figure).sum::<u64>() as f64 * self.demand.share_of_sites
    }

    /// The launch's passes over L1 and shared memory, had these accesses taken no more than they must.
    fn passes_with_ideal(&self, sites: &[&Site]) -> f64 {
        self.demand.passes.min(self.kernel.demand.without_waste(sites).passes)
    }

    fn slots(&self) -> f64 {
        self.demand.sms * self.demand.blocks_per_sm()
    }
}
