//! The playground's worker: it simulates, advises and draws.
//!
//! This crate is internal to warplens. A worker cannot be interrupted, so all long work is done in
//! slices by [`Engine::work`], and a new question is taken between two of them.

mod absence;
mod basis;
mod camera;
mod compile;
mod counters;
mod course;
mod device;
mod form;
mod kernel;
mod litmus;
mod opening;
mod outcome;
mod profile;
mod rehearsal;
mod run;
mod schedules;
mod session;
mod sharing;
mod studies;
mod time;
mod words;

#[cfg(test)]
mod tests;

use warplens_model::Failure;
use warplens_view::{Answer, Ask, decode, encode};
use wasm_bindgen::prelude::*;

use crate::{course::Grader, session::Session};

/// What the simulator does in a millisecond or two.
const FUEL: u64 = 100_000;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Engine {
    session: Session,
    /// While it has work, the session waits.
    grader: Option<Grader>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes an encoded [`Ask`], and gives its answer if that needs no run.
    pub fn take(&mut self, ask: &[u8]) -> Option<Vec<u8>> {
        let answer = match decode(ask)? {
            Ask::Show(query) => {
                self.session.take(*query, now());
                return None;
            }
            Ask::Grade(id, submission) => {
                self.grader = Some(Grader::new(id, submission));
                return None;
            }
            Ask::Open(id, opening) => Answer::Opened(id, opening::open(opening)),
            Ask::Export { file, svg, context, dark } => {
                let theme =
                    if dark { warplens_draw::Theme::Dark } else { warplens_draw::Theme::Light };
                Answer::Picture { file, svg: warplens_draw::standalone(&svg, &context, theme) }
            }
        };
        Some(encode(&answer))
    }

    /// Works for one slice, and gives an encoded [`Answer`] if there is news.
    pub fn work(&mut self) -> Option<Vec<u8>> {
        if let Some(grader) = &mut self.grader {
            let (id, mark) = grader.advance()?;
            self.grader = None;
            return Some(encode(&Answer::Graded(id, mark)));
        }
        self.session.work(&|| now()).map(|update| encode(&Answer::Update(Box::new(update))))
    }

    /// How long to wait before the next slice, if there is work for one.
    pub fn rest_ms(&self) -> Option<f64> {
        if self.grader.is_some() { Some(0.0) } else { self.session.rest_ms() }
    }
}

/// Runs a scenario, given as JSON, to its end. Gives the JSON report, or `{ version, errors }`.
#[wasm_bindgen]
pub fn simulate(scenario: &str) -> String {
    let scenario = serde_json::from_str(scenario).map_err(|error| {
        Failure::from(warplens_model::Problem::new(format!("this is not a scenario: {error}")))
    });
    match scenario.and_then(|scenario| warplens_advice::analyse(&scenario)) {
        Ok(report) => json(&report),
        Err(failure) => json(&failure),
    }
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("reports and failures are plain data")
}
