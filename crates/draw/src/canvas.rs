//! Shapes, written as SVG as they are drawn. All text is escaped here and in [`crate::picture`].

use alloc::string::String;
use core::fmt::{self, Arguments, Display, Write};

use crate::text::{Escaped, fitting};

/// The narrowest that a picture is laid out, in px.
const LEAST_WIDTH: u32 = 260;
const HATCH_SPACING: f64 = 5.0;

#[derive(Clone, Copy)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

impl Rect {
    pub fn new(x: f64, y: f64, w: f64, h: f64) -> Self {
        Self { x, y, w, h }
    }

    pub fn right(self) -> f64 {
        self.x + self.w
    }

    pub fn bottom(self) -> f64 {
        self.y + self.h
    }

    pub fn centre(self) -> f64 {
        self.x + self.w / 2.0
    }

    pub fn middle(self) -> f64 {
        self.y + self.h / 2.0
    }

    pub fn inset(self, x: f64, y: f64) -> Self {
        Self::new(self.x + x, self.y + y, (self.w - 2.0 * x).max(0.5), (self.h - 2.0 * y).max(0.5))
    }

    /// `count` of its `parts` equal columns, from column `first`.
    pub fn columns(self, first: usize, count: usize, parts: usize) -> Self {
        let each = self.w / parts as f64;
        Self { x: self.x + first as f64 * each, w: count as f64 * each, ..self }
    }
}

/// A coordinate, to a tenth of a pixel.
pub struct Px(pub f64);

impl Display for Px {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tenths = libm::round(self.0 * 10.0) as i32;
        let (sign, tenths) = (if tenths < 0 { "-" } else { "" }, tenths.unsigned_abs());
        match tenths % 10 {
            0 => write!(out, "{sign}{}", tenths / 10),
            tenth => write!(out, "{sign}{}.{tenth}", tenths / 10),
        }
    }
}

pub struct Canvas {
    pub width: f64,
    pub body: String,
}

impl Canvas {
    pub fn new(width: u32) -> Self {
        Self { width: width.max(LEAST_WIDTH).into(), body: String::new() }
    }

    pub fn put(&mut self, markup: Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = self.body.write_fmt(markup);
    }

    /// Starts a group, which shows `tip` when it is pointed at. `data` must hold no user's text.
    pub fn open(&mut self, class: &str, data: Arguments<'_>, tip: &str) {
        self.put(format_args!("<g class=\"{class}\" {data}>"));
        if !tip.is_empty() {
            self.put(format_args!("<title>{}</title>", Escaped(tip)));
        }
    }

    pub fn close(&mut self) {
        self.body.push_str("</g>");
    }

    pub fn rect(&mut self, class: &str, rect: Rect) {
        self.rounded(class, rect, 0.0);
    }

    pub fn rounded(&mut self, class: &str, rect: Rect, radius: f64) {
        let [x, y, w, h] = [rect.x, rect.y, rect.w, rect.h].map(Px);
        self.put(format_args!(
            "<rect class=\"{class}\" x=\"{x}\" y=\"{y}\" width=\"{w}\" height=\"{h}\""
        ));
        if radius > 0.0 {
            self.put(format_args!(" rx=\"{}\"", Px(radius)));
        }
        self.body.push_str("/>");
    }

    pub fn path(&mut self, class: &str, outline: Arguments<'_>) {
        self.put(format_args!("<path class=\"{class}\" d=\"{outline}\"/>"));
    }

    pub fn polyline(&mut self, class: &str, points: &[(f64, f64)]) {
        self.put(format_args!("<path class=\"{class}\" d=\"M"));
        for &(x, y) in points {
            self.put(format_args!(" {} {}", Px(x), Px(y)));
        }
        self.body.push_str("\"/>");
    }

    /// One element for them all, since a browser's time goes by the element.
    pub fn rects(&mut self, class: &str, rects: &[Rect]) {
        self.compound(class, rects, &|canvas, rect| {
            let [x, y, right, bottom] = [rect.x, rect.y, rect.right(), rect.bottom()].map(Px);
            canvas.put(format_args!("M{x} {y}H{right}V{bottom}H{x}z"));
        });
    }

    /// Tinted and hatched rectangles. A pattern would need an id, and pictures share a page.
    pub fn hatched(&mut self, class: &str, rects: &[Rect]) {
        self.rects(class, rects);
        self.compound(&["hatch ", class].concat(), rects, &|canvas, rect| {
            // Each stroke lies where x + y is constant, so that neighbours' strokes line up.
            let mut sum = libm::ceil((rect.x + rect.y) / HATCH_SPACING) * HATCH_SPACING;
            while sum < rect.right() + rect.bottom() {
                let left = (sum - rect.bottom()).max(rect.x);
                let run = (sum - rect.y).min(rect.right()) - left;
                canvas.put(format_args!(
                    "M{} {}l{} {}",
                    Px(left),
                    Px(sum - left),
                    Px(run),
                    Px(-run)
                ));
                sum += HATCH_SPACING;
            }
        });
    }

    /// A path with a piece for each rectangle.
    pub fn compound(&mut self, class: &str, rects: &[Rect], piece: &dyn Fn(&mut Self, Rect)) {
        if !rects.is_empty() {
            self.put(format_args!("<path class=\"{class}\" d=\""));
            rects.iter().for_each(|&rect| piece(self, rect));
            self.body.push_str("\"/>");
        }
    }

    /// One line of text, centred on `y`. The classes `mid` and `end` say what `x` is.
    pub fn text(&mut self, class: &str, x: f64, y: f64, text: &str) {
        if !text.is_empty() {
            let (x, y, text) = (Px(x), Px(y + 4.0), Escaped(text));
            self.put(format_args!("<text class=\"{class}\" x=\"{x}\" y=\"{y}\">{text}</text>"));
        }
    }

    /// The first spelling that fits, in the middle of a rectangle.
    pub fn label(&mut self, class: &str, rect: Rect, spellings: &[&str]) {
        let class = ["mid ", class].concat();
        self.text(&class, rect.centre(), rect.middle(), fitting(spellings, rect.w));
    }
}
