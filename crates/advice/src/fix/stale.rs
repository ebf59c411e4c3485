//! Cures for stale reads, each run under several schedules.

use alloc::{format, vec, vec::Vec};

use warplens_model::{Dlcm, Finding, Fix, Kind, Op, Program, Report, Scenario, Site, Space};
use warplens_words::append;

use super::trial::shortened;
use super::{Advice, editing, effect};
use crate::bounds::{CURE_SAMPLE, CURE_SEEDS, FINDINGS_WITH_FIXES, FIX_FUEL, WHOLE_CURE_STEPS};
use crate::devices::gpu_of;
use crate::difference::races;
use crate::schedules::under_schedules;
use crate::task::Meter;
use crate::text::{self, Edit, Tokens};

/// Calls that read through a cache that stores do not update.
const CACHED_LOADS: [&str; 4] = ["__ldg", "__ldca", "__ldcs", "__ldlu"];

pub(super) async fn advise(meter: &Meter, scenario: &Scenario, report: &Report) -> Vec<Advice> {
    if report.totals.stale_reads == 0 {
        return Vec::new();
    }
    let long = report.steps > WHOLE_CURE_STEPS || report.sampled.is_some();
    let scenario = &shortened(scenario, long.then_some(CURE_SAMPLE));
    // A sample proves nothing unless it has the fault.
    if long && run(meter, scenario).await.is_none_or(|sample| sample.totals.stale_reads == 0) {
        return Vec::new();
    }
    let stale = |site: &Site| site.stale_reads > 0;
    let beside_stale =
        |site: &Site| report.sites.iter().any(|it| stale(it) && it.array == site.array);
    let mut fixes: Vec<(u64, Fix)> = Vec::new();
    for cure in [volatile, bypass, fences, switch_off] {
        // Under another schedule, another load of the same buffer may be the stale one.
        let choices: [&dyn Fn(&Site) -> bool; 2] = [&stale, &beside_stale];
        let mut drafts = choices.map(|chosen| cure(&Loads::new(scenario, report, chosen))).to_vec();
        drafts.dedup();
        for draft in drafts.into_iter().flatten() {
            if let Some((races, fix)) = verify(meter, scenario, report, draft).await {
                fixes.insert(fixes.partition_point(|it| it.0 <= races), (races, fix));
                break;
            }
        }
    }
    let fixes: Vec<_> = fixes.into_iter().map(|(_, fix)| fix).collect();
    let cured = |it: &(usize, &Finding)| matches!(it.1.kind, Kind::StaleRead | Kind::Deadlock);
    let findings = report.findings.iter().enumerate().filter(cured).take(FINDINGS_WITH_FIXES);
    findings.map(|it| Advice::fixes(it.0, &fixes)).collect()
}

async fn run(meter: &Meter, scenario: &Scenario) -> Option<Report> {
    let mut simulation = meter.compile(scenario).await.ok()?;
    meter.run(&mut simulation, FIX_FUEL / 2).await.ok()?;
    Some(simulation.report())
}

/// The fix with its effects, and the races that remain, if no schedule has a stale read.
async fn verify(
    meter: &Meter,
    scenario: &Scenario,
    before: &Report,
    mut fix: Fix,
) -> Option<(u64, Fix)> {
    let mut cured = scenario.clone();
    fix.apply(&mut cured);
    let is_own_schedule = |it: &Scenario| *it == cured;
    let mut schedules: Vec<_> = under_schedules(&cured, CURE_SEEDS).collect();
    schedules.extend((!schedules.iter().any(is_own_schedule)).then(|| cured.clone()));
    let mut remaining = 0;
    for scenario in &schedules {
        let after = run(meter, scenario).await?;
        if !after.complete || after.totals.stale_reads > 0 {
            return None;
        }
        remaining = remaining.max(races(&after));
    }
    fix.effects = vec![effect("stale reads", before.totals.stale_reads, 0)];
    fix.effects
        .extend((races(before) + remaining > 0).then(|| effect("races", races(before), remaining)));
    fix.verified = format!("No stale read under {} schedules.", schedules.len());
    let caveat = match remaining {
        0 => "That is evidence and no proof: a real GPU has many more schedules.",
        _ => {
            "A race remains: nothing orders the write before the read, so a real GPU can still \
              return the old value. That takes a fence on both sides."
        }
    };
    append(&mut fix.verified, caveat);
    Some((remaining, fix))
}

/// The loads that a cure is to change, all in one file.
struct Loads<'a> {
    scenario: &'a Scenario,
    report: &'a Report,
    file: Option<&'a str>,
    tokens: Tokens<'a>,
    sites: Vec<&'a Site>,
}

impl<'a> Loads<'a> {
    fn new(scenario: &'a Scenario, report: &'a Report, chosen: &dyn Fn(&Site) -> bool) -> Self {
        let is_kernel = matches!(scenario.program, Program::Cuda(_));
        let is_load =
            |site: &&Site| is_kernel && (site.space, site.op) == (Space::Global, Op::Load);
        let mut sites: Vec<_> =
            report.sites.iter().filter(is_load).filter(|it| chosen(it)).collect();
        let file = sites.first().and_then(|site| site.place.file.as_deref());
        sites.retain(|site| site.place.file.as_deref() == file);
        Self { scenario, report, file, tokens: Tokens::new(text::of_file(scenario, file)), sites }
    }

    fn fix(&self, title: &str, edits: &[Edit]) -> Option<Fix> {
        (!edits.is_empty()).then(|| editing(self.tokens.text, self.file, title.into(), edits))
    }

    /// The name of the call such as `__ldg` that a site is, if it is one.
    fn cached_load(&self, site: &Site) -> Option<usize> {
        let first = self.tokens.within(&site.place).start;
        CACHED_LOADS.contains(&self.tokens.at(first)).then_some(first)
    }
}

fn volatile(loads: &Loads) -> Option<Fix> {
    let tokens = &loads.tokens;
    let mut edits = Vec::new();
    for site in &loads.sites {
        let array = &loads.report.arrays[site.array as usize];
        // A volatile struct or vector cannot be copied.
        let scalar = |word| {
            let is_sized = |word: &str| word.contains("int") && word.ends_with("_t");
            is_sized(word)
                || "unsigned signed char short int long float double bool"
                    .split(' ')
                    .any(|it| it == word)
        };
        if array.element_size != site.object_size || !array.element.split(' ').all(scalar) {
            return None;
        }
        let (access, cast) =
            (tokens.within(&site.place), format!("*(volatile {}*)", array.element));
        if let Some(call) = loads.cached_load(site) {
            edits.push(tokens.replace(call..call + 1, &cast));
        } else if tokens.at(access.start) == "*" {
            edits.push(tokens.replace(access.start..access.start + 1, &cast));
        } else if matches!(tokens.at(access.end), "++" | "--") {
            edits.extend(tokens.wrap(access, &format!("({cast}&"), ")"));
        } else {
            edits.extend(tokens.wrap(access, &format!("{cast}&"), ""));
        }
    }
    loads.fix("Read through a volatile pointer, which goes past L1", &edits)
}

fn bypass(loads: &Loads) -> Option<Fix> {
    if gpu_of(loads.scenario).device.cc < 32 {
        return None;
    }
    let tokens = &loads.tokens;
    let mut edits = Vec::new();
    for site in &loads.sites {
        let access = tokens.within(&site.place);
        match loads.cached_load(site) {
            Some(call) => edits.push(tokens.replace(call..call + 1, "__ldcg")),
            None => edits.extend(tokens.wrap(access, "__ldcg(&", ")")),
        }
    }
    loads.fix("Read with __ldcg, which goes past L1", &edits)
}

/// A fence was measured not to be enough on a Tesla C2075, so Fermi is not offered one.
fn fences(loads: &Loads) -> Option<Fix> {
    if gpu_of(loads.scenario).device.cc < 30 {
        return None;
    }
    let tokens = &loads.tokens;
    let mut edits = Vec::new();
    for site in &loads.sites {
        let start = tokens.statement_start(tokens.within(&site.place).start);
        let fence = format!("__threadfence();{}", tokens.separator(start));
        edits.extend(tokens.wrap(start..start + 1, &fence, ""));
    }
    let stale = loads.report.findings.iter().filter(|finding| finding.kind == Kind::StaleRead);
    for store in stale.filter_map(|finding| finding.other.as_ref()) {
        let at = tokens.within(store).start;
        let (start, end) = (tokens.statement_start(at), tokens.find(at, ";")?);
        let fenced = tokens.at(end + 1).starts_with("__threadfence")
            && !tokens.at(end + 1).ends_with("block");
        if !edits.is_empty()
            && !fenced
            && store.file.as_deref() == loads.file
            && tokens.at(end + 1) != "else"
        {
            edits.extend(tokens.wrap(
                end..end + 1,
                "",
                &format!("{}__threadfence();", tokens.separator(start)),
            ));
        }
    }
    loads.fix("Put __threadfence() between the store and the read, on both sides", &edits)
}

fn switch_off(loads: &Loads) -> Option<Fix> {
    let gpu = gpu_of(loads.scenario);
    (gpu.l1_loads && gpu.device.has_l1_switch()).then(|| Fix {
        title: "Compile with -Xptxas -dlcm=cg, so that all global loads go past L1".into(),
        source: text::of_file(loads.scenario, None).into(),
        dlcm: Some(Dlcm::Cg),
        ..Fix::default()
    })
}
