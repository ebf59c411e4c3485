//! Finds the moment that the page asks for, and draws it.

use warplens_advice::describe_as;
use warplens_draw::{self as draw, Access, Scene};
use warplens_hardware::WARP;
use warplens_model::{Event, Frame, Report, Selection, Site, Space};
use warplens_sim::{Replay, Search, Simulation};
use warplens_view::{Mode, Moment, Pick, Picture, Query, Shot, View};
use warplens_words::{counted, grouped};

use crate::{
    FUEL,
    form::span,
    outcome::first_stale,
    run::{Run, Shown, is_estimated},
};

/// Stepping by hand lists every step before it in the scenario.
const MOST_TURNS: u64 = 2000;
/// Steps that are run again, unasked, only to show the caches.
const MOST_REPLAYED: u64 = 20_000;
/// How far from a block that did not run to look for one that did. The first always runs.
const NEIGHBOURHOOD: u64 = 4096;
/// Narrower than any phone, and wider than any column.
const WIDTHS: [u32; 2] = [280, 2000];

#[derive(Default)]
pub struct Camera {
    replay: Option<Replay>,
    /// How many steps come before the timeline's page.
    page: u64,
}

pub fn width(query: &Query) -> u32 {
    query.width.clamp(WIDTHS[0], WIDTHS[1])
}

/// The site whose most wasteful request stands for the moment, when no step does.
pub fn chosen_site(report: &Report, moment: &Moment) -> Option<u32> {
    let site = match moment {
        Moment::Site(site) | Moment::Request(Pick { site, .. }) => Some(*site),
        Moment::SiteText(text) => {
            report.sites.iter().position(|site| site.text == *text).map(|at| at as u32)
        }
        Moment::Worst | Moment::Step(_) => None,
    };
    site.filter(|&site| (site as usize) < report.sites.len()).or(report.ranking.first().copied())
}

impl Camera {
    /// Replays for one slice, and gives the shot once it has got there.
    pub fn shoot(&mut self, query: &Query, run: &Run, shown: &Shown) -> Option<Shot> {
        let Some(simulation) = &shown.simulation else {
            return Some(sketch(query, run, shown, "They are shown once the run has ended."));
        };
        let report = &shown.report;
        let mut notice = String::new();
        let mut exact = None;
        match query.viewpoint.moment {
            Moment::Step(step) => exact = Some(step.min(report.steps)),
            Moment::Request(Pick { site, launch, block, warp, iteration }) => {
                let replay = self.replay.get_or_insert_with(|| Replay::new(simulation));
                match replay.find(Selection { site, launch, block, warp, iteration }, FUEL) {
                    Search::Pending => return None,
                    Search::Found(step) => exact = Some(step),
                    Search::Absent => notice = why_absent(report, simulation, launch, block),
                }
            }
            // A wrong value matters more than a wasted byte.
            Moment::Worst if query.form.mode() == Mode::Kernel => exact = first_stale(report),
            _ => {}
        }
        let has_timeline = query.views.contains(&View::Timeline);
        if exact.is_none() && !has_timeline && !has_caches(query, &shown.report) {
            return Some(Shot { notice, ..sketch(query, run, shown, "") });
        }
        // The caches have most to show when a read goes stale, or else when all have been made.
        let step = exact.or(first_stale(report)).unwrap_or(report.steps.min(MOST_REPLAYED));
        let replay = self.replay.get_or_insert_with(|| Replay::new(simulation));
        if !replay.seek(step, FUEL) {
            return None;
        }
        let frame = replay.frame(step);
        let studio = Studio::new(query, run, shown);
        let mut shot = if exact.is_some() || has_timeline {
            studio.at_frame(&frame)
        } else {
            studio.at_site()
        };
        shot.notice = notice;
        if has_caches(query, &shown.report) {
            let context = match step {
                0 => "before the first step".into(),
                _ if Some(step) == first_stale(report) => {
                    format!("at the first stale read, step {}", grouped(step))
                }
                _ if is_estimated(report) => {
                    format!("after step {} of the part that ran", grouped(step))
                }
                _ if step == report.steps => "at the end of the run".into(),
                _ => format!("after step {}", grouped(step)),
            };
            let svg = draw::caches(&studio.scene, &frame).inline();
            let lanes =
                Access::of_frame(&frame).map(|access| studio.lanes(access)).unwrap_or_default();
            let leads = studio.is_kernel() && first_stale(report).is_some();
            let at = if leads { 0 } else { shot.pictures.len() };
            shot.pictures.insert(at, Picture { context, svg, lanes, ..picture(View::Caches) });
        }
        if has_timeline {
            shot.pictures.push(studio.timeline(replay, step, &mut self.page));
            shot.ready = ready(replay, &frame, step);
        }
        shot.pictures.splice(0..0, studio.ordering());
        Some(shot)
    }
}

fn why_absent(report: &Report, simulation: &Simulation, launch: u32, block: u64) -> String {
    let Some(launched) = report.launches.get(launch as usize).filter(|it| it.estimated) else {
        return "That warp made no such request here.".into();
    };
    let blocks = launched.grid.map(u64::from).iter().product();
    let has_run = |&block: &u64| block < blocks && simulation.runs_block(launch, block);
    if block >= blocks || has_run(&block) {
        return "That warp made no such request in the part of the launch that ran.".into();
    }
    let mut neighbours =
        (1..=NEIGHBOURHOOD).flat_map(|away| [block.saturating_sub(away), block + away]);
    let nearest = neighbours.find(has_run).unwrap_or(0);
    format!("Block {block} has not run, since the launch is estimated. Block {nearest} has.")
}

/// What can be drawn from the report alone. The caches' place is kept with `excuse`.
pub fn sketch(query: &Query, run: &Run, shown: &Shown, excuse: &str) -> Shot {
    let studio = Studio::new(query, run, shown);
    let mut shot = studio.at_site();
    shot.pictures.splice(0..0, studio.ordering());
    if has_caches(query, &shown.report) {
        shot.pictures.push(Picture { sentence: excuse.into(), ..picture(View::Caches) });
    }
    shot
}

/// Among other pictures they are left out if nothing can ever be in them.
fn has_caches(query: &Query, report: &Report) -> bool {
    let is_idle = report.sites.iter().all(|site| site.space == Space::Shared);
    query.views.contains(&View::Caches) && !(is_idle && query.views.contains(&View::Banks))
}

fn picture(view: View) -> Picture {
    Picture { view, heading: view.label().into(), ..Picture::default() }
}

/// For each warp that could go next, the turns that repeat the steps so far and then choose it.
fn ready(replay: &mut Replay, frame: &Frame, step: u64) -> Vec<(String, String)> {
    if step > MOST_TURNS {
        return Vec::new();
    }
    let turn = |event: &Event| format!("{}:{},", event.block, event.warp);
    let so_far: String = replay.events(1, step as usize).iter().map(turn).collect();
    let choice = |turn: &warplens_model::Turn| {
        let (block, warp) = (turn.block, turn.warp);
        (format!("block {block} warp {warp}"), format!("{so_far}{block}:{warp}"))
    };
    frame.ready.iter().map(choice).collect()
}

struct Studio<'a> {
    query: &'a Query,
    run: &'a Run,
    shown: &'a Shown,
    scene: Scene<'a>,
}

impl<'a> Studio<'a> {
    fn new(query: &'a Query, run: &'a Run, shown: &'a Shown) -> Self {
        Self {
            query,
            run,
            shown,
            scene: Scene { gpu: &run.gpu, report: &shown.report, width: width(query) },
        }
    }

    fn site(&self, index: Option<u32>) -> Option<&'a Site> {
        self.shown.report.sites.get(index? as usize)
    }

    fn is_kernel(&self) -> bool {
        self.query.form.mode() == Mode::Kernel
    }

    fn at_site(&self) -> Shot {
        let report = &self.shown.report;
        let index = chosen_site(report, &self.query.viewpoint.moment);
        let Some(site) = self.site(index) else { return Shot::default() };
        let mut shot = self.of_request(index, Access::of_site(site));
        shot.span = Some(span(&self.query.form, &site.place));
        // A kernel's worst access to the other memory completes the picture.
        let is_shared = |site: &Site| site.space == Space::Shared;
        let mut ranked = report.ranking.iter().filter_map(|&at| Some((at, self.site(Some(at))?)));
        if let Some((at, other)) = ranked.find(|(_, other)| is_shared(other) != is_shared(site)) {
            let view = if is_shared(other) { View::Banks } else { View::Transactions };
            shot.pictures.extend(self.draw(view, Some(at), Access::of_site(other)));
        }
        shot
    }

    fn at_frame(&self, frame: &Frame) -> Shot {
        let Some(event) = &frame.event else {
            let sentence = "No warp has taken a step yet.".into();
            let start =
                Picture { heading: "Start".into(), sentence, ..picture(View::Transactions) };
            return Shot { pictures: vec![start], ..Shot::default() };
        };
        let mut shot = match Access::of_frame(frame) {
            Some(access) => self.of_request(event.site, access),
            None => {
                let (heading, sentence) = ("No memory access".into(), self.narrate(event));
                Shot {
                    pictures: vec![Picture { heading, sentence, ..picture(View::Transactions) }],
                    ..Shot::default()
                }
            }
        };
        (shot.step, shot.span) = (event.step, Some(span(&self.query.form, &event.place)));
        shot
    }

    fn of_request(&self, site: Option<u32>, access: Access<'_>) -> Shot {
        let request = access.request;
        // An expression is shown as global and as shared memory at once.
        let views: &[View] = match request.space {
            Space::Shared if self.is_kernel() || request.op.matrices().is_some() => {
                &[View::Banks, View::Tile]
            }
            Space::Shared => &[View::Banks, View::Tile, View::Transactions],
            _ if self.is_kernel() => &[View::Transactions],
            _ if !self.query.views.contains(&View::Banks) => &[View::Transactions, View::Tile],
            _ => &[View::Transactions, View::Banks],
        };
        let launch = self.shown.report.launches.get(request.launch as usize);
        let product = |sizes: [u32; 3]| sizes.map(u64::from).iter().product::<u64>();
        Shot {
            step: request.step,
            pick: site.map(|site| Pick {
                site,
                launch: request.launch,
                block: request.block,
                warp: request.warp,
                iteration: request.iteration,
            }),
            blocks: launch.map_or(1, |launch| product(launch.grid)),
            warps: launch.map_or(1, |launch| product(launch.block).div_ceil(WARP as u64) as u32),
            pictures: views.iter().filter_map(|&view| self.draw(view, site, access)).collect(),
            ..Shot::default()
        }
    }

    fn draw(&self, view: View, site: Option<u32>, access: Access<'_>) -> Option<Picture> {
        if !self.query.views.contains(&view) {
            return None;
        }
        let own = access.request.space;
        let (drawn, space) = match view {
            View::Banks => (draw::banks(&self.scene, access), Space::Shared),
            View::Tile => (draw::tile(&self.scene, access), Space::Shared),
            _ => (
                draw::transactions(&self.scene, access),
                if own == Space::Shared { Space::Global } else { own },
            ),
        };
        let memory = warplens_model::options::name_of(space);
        let context = match self.site(site).filter(|_| self.is_kernel()) {
            Some(site) => {
                format!("one warp's `{}`, line {}, in {memory} memory", site.text, site.place.line)
            }
            None if space == own => format!("one warp, in {memory} memory"),
            None => format!("one warp, if the same array were in {memory} memory"),
        };
        let (scenario, report) = (&self.run.scenario, &self.shown.report);
        let sentence = describe_as(scenario, report, site, access.request, space);
        let is_news = view != View::Tile && !report.summary.contains(&sentence);
        let mut sentence = if is_news { sentence } else { String::new() };
        let totals = self.site(site).filter(|_| self.is_kernel()).map(|site| &site.figures);
        if let Some(totals) = totals.filter(|totals| totals.l1_hits > 0) {
            let (all, hits) =
                (counted(totals.transactions, "transaction"), counted(totals.l1_hits, "hit"));
            let cache = if own == Space::Texture { "the texture cache" } else { "L1" };
            sentence +=
                &format!(" Over all warps, this access has {hits} in {cache} for its {all}.");
        }
        Some(Picture {
            context,
            sentence: sentence.trim_start().into(),
            svg: drawn.inline(),
            lanes: self.lanes(access),
            ..picture(view)
        })
    }

    fn lanes(&self, access: Access<'_>) -> Vec<String> {
        (0..WARP as u32).map(|lane| draw::describe_lane(&self.scene, access, lane)).collect()
    }

    /// It is of the whole run, and so the same at every step.
    fn ordering(&self) -> Option<Picture> {
        let is_wanted = self.query.views.contains(&View::Ordering);
        let execution = self.shown.report.execution.as_ref().filter(|_| is_wanted)?;
        Some(Picture {
            context: "why no interleaving of the threads gives this run".into(),
            svg: draw::ordering(&self.scene, execution).inline(),
            ..picture(View::Ordering)
        })
    }

    /// It turns a page at a time, so that its events stay under the pointer. The last is a full one.
    fn timeline(&self, replay: &mut Replay, step: u64, page: &mut u64) -> Picture {
        let capacity = draw::timeline_capacity(self.scene.width).max(1) as u64;
        let before = step.saturating_sub(1);
        if !(*page..*page + capacity).contains(&before) {
            *page = before / capacity * capacity;
        }
        *page = self.scene.report.steps.saturating_sub(capacity).min(*page);
        let events = replay.events(*page + 1, capacity as usize);
        let svg = draw::timeline(&self.scene, &events, step).inline();
        Picture { svg, ..picture(View::Timeline) }
    }

    /// A step that is no request.
    fn narrate(&self, event: &Event) -> String {
        let line =
            if self.is_kernel() { format!(" at line {}", event.place.line) } else { String::new() };
        format!("{}{line}.", draw::describe_step(&self.scene, event))
    }
}
