//! What a real card gave for the litmus test that is shown. It is only ever put beside the results.

use serde::Deserialize;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use super::{App, Msg};
use crate::bridge;

#[derive(Deserialize)]
pub struct Measured {
    /// As its driver names it.
    pub card: String,
    /// Its short name, such as `H100`.
    pub model: String,
    /// How often each ending was seen, by its key.
    counts: Vec<(String, f64)>,
}

impl Measured {
    pub fn count(&self, key: &str) -> u64 {
        self.counts.iter().find(|(known, _)| known == key).map_or(0, |(_, count)| *count as u64)
    }

    pub fn runs(&self) -> u64 {
        self.counts.iter().map(|(_, count)| *count as u64).sum()
    }
}

#[derive(Default)]
pub struct Measuring {
    test: String,
    measured: Option<Measured>,
    is_awaited: bool,
}

impl App {
    pub fn measured(&self) -> Option<&Measured> {
        self.measuring.measured.as_ref()
    }

    /// Asks for the counts of the outcome's test, if that is a new one.
    pub(super) fn fetch_measured(&mut self) {
        let Some(test) = self.answers.outcome.litmus.as_ref().map(|it| it.name.clone()) else {
            return;
        };
        if test != self.measuring.test {
            let counts = JsFuture::from(bridge::fetch_measured(&test));
            self.measuring = Measuring { test: test.clone(), measured: None, is_awaited: true };
            self.link.send_future(async { Msg::Measured(test, counts.await.unwrap_or_default()) });
        }
    }

    pub(super) fn receive_measured(&mut self, test: String, counts: JsValue) {
        if test == self.measuring.test {
            let measured = serde_wasm_bindgen::from_value(counts).ok();
            self.measuring = Measuring { test, measured, is_awaited: false };
        }
    }

    pub fn awaits_measured(&self) -> bool {
        self.measuring.is_awaited
    }
}
