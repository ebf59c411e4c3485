//! The line above each picture: its figures, and a key to its marks.

use crate::canvas::{Canvas, Rect};
use crate::text::{CAPTION, LABEL, shortened, width, wrapped};

const LINE_HEIGHT: f64 = 17.0;
const SAMPLE_WIDTH: f64 = 14.0;
const KEY_GAP: f64 = 12.0;

/// How a key draws the mark that it explains.
#[derive(Clone, Copy)]
pub enum Sample<'a> {
    Box(&'a str),
    Pill(&'a str),
    Hatched(&'a str),
    Drawn(&'a dyn Fn(&mut Canvas, Rect)),
}

pub type Key<'a> = (Sample<'a>, &'a str);

impl Canvas {
    /// Writes the caption, with the keys beside it or else below it. Returns where it ends.
    pub fn caption(&mut self, caption: &str, keys: &[Key<'_>]) -> f64 {
        let key_width = |label| SAMPLE_WIDTH + 4.0 + width(label, LABEL) + KEY_GAP;
        let keys_width = keys.iter().map(|key| key_width(key.1)).sum::<f64>() - KEY_GAP + 2.0;
        let (mut y, mut end) = (-LINE_HEIGHT / 2.0, 0.0);
        for line in wrapped(caption, CAPTION, self.width - 2.0) {
            y += LINE_HEIGHT;
            end = width(&line, CAPTION);
            self.text("caption", 0.0, y, &line);
        }
        let mut x = self.width - keys_width;
        if (caption.is_empty() || x < end + 2.0 * KEY_GAP) && !keys.is_empty() {
            (x, y) = (1.0, y + LINE_HEIGHT);
        }
        self.open("legend", format_args!(""), "");
        for &(sample, label) in keys {
            let label = shortened(label, LABEL, self.width - 2.0 * SAMPLE_WIDTH);
            if x + SAMPLE_WIDTH + 4.0 + width(&label, LABEL) > self.width {
                (x, y) = (1.0, y + LINE_HEIGHT);
            }
            let place = Rect::new(x, y - 5.5, SAMPLE_WIDTH, 11.0);
            match sample {
                Sample::Box(class) => self.rounded(class, place, 1.5),
                Sample::Pill(class) => self.rounded(class, place, 5.5),
                Sample::Hatched(class) => self.hatched(class, &[place]),
                Sample::Drawn(draw) => draw(self, place),
            }
            self.text("muted", place.right() + 4.0, y, &label);
            x = place.right() + 4.0 + width(&label, LABEL) + KEY_GAP;
        }
        self.close();
        y + LINE_HEIGHT / 2.0 + 5.0
    }
}
