//! Shapes, written as SVG as they are drawn. All text is escaped here and in [`crate::picture`].

use alloc::string::String;
use core::fmt::{Arguments, Write};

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

    /// Writes the markup with a coordinate, to a tenth of a pixel, in place of each `#`.
    /// A picture has thousands, and `format_args!` would take longer over them than the run does.
    pub fn plot(&mut self, mut markup: &str, coordinates: &[f64]) {
        for coordinate in coordinates {
            let Some(mark) = markup.bytes().position(|byte| byte == b'#') else { break };
            self.body.push_str(&markup[..mark]);
            markup = &markup[mark + 1..];
            let tenths = (coordinate.abs() * 10.0 + 0.5) as u32;
            if *coordinate < 0.0 && tenths > 0 {
                self.body.push('-');
            }
            self.body.push_str(itoa::Buffer::new().format(tenths / 10));
            if let tenth @ 1.. = tenths % 10 {
                self.body.push('.');
                self.body.push((b'0' + tenth as u8).into());
            }
        }
        self.body.push_str(markup);
    }

    fn begin(&mut self, tag: &str, class: &str) {
        self.body.extend(["<", tag, " class=\"", class, "\" "]);
    }

    /// Starts a group, which shows `tip` when it is pointed at. `data` must hold no user's text.
    pub fn open(&mut self, class: &str, data: Arguments<'_>, tip: &str) {
        self.begin("g", class);
        self.put(format_args!("{data}>"));
        if !tip.is_empty() {
            self.put(format_args!("<title>{}</title>", Escaped(tip)));
        }
    }

    pub fn close(&mut self) {
        self.body.push_str("</g>");
    }

    /// A polygon, since a browser styles a `<rect>` again whenever it moves.
    pub fn rect(&mut self, class: &str, rect: Rect) {
        let (Rect { x, y, .. }, right, bottom) = (rect, rect.right(), rect.bottom());
        self.begin("polygon", class);
        self.plot("points=\"#,# #,# #,# #,#\"/>", &[x, y, right, y, right, bottom, x, bottom]);
    }

    pub fn rounded(&mut self, class: &str, Rect { x, y, w, h }: Rect, radius: f64) {
        self.begin("rect", class);
        self.plot(r##"x="#" y="#" width="#" height="#" rx="#"/>"##, &[x, y, w, h, radius]);
    }

    /// A path whose outline `trace` plots.
    pub fn path(&mut self, class: &str, trace: &dyn Fn(&mut Self)) {
        self.begin("path", class);
        self.body.push_str("d=\"");
        trace(self);
        self.body.push_str("\"/>");
    }

    pub fn polyline(&mut self, class: &str, points: &[(f64, f64)]) {
        self.path(class, &|canvas| {
            canvas.body.push('M');
            points.iter().for_each(|&(x, y)| canvas.plot(" # #", &[x, y]));
        });
    }

    /// One element for them all, since a browser's time goes by the element.
    pub fn rects(&mut self, class: &str, rects: &[Rect]) {
        self.compound(class, rects, &Self::trace);
    }

    /// Adds a rectangle to a path's outline.
    pub fn trace(&mut self, rect: Rect) {
        self.plot("M# #H#V#H#z", &[rect.x, rect.y, rect.right(), rect.bottom(), rect.x]);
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
                canvas.plot("M# #l# #", &[left, sum - left, run, -run]);
                sum += HATCH_SPACING;
            }
        });
    }

    /// A path with a piece for each rectangle.
    pub fn compound(&mut self, class: &str, rects: &[Rect], piece: &dyn Fn(&mut Self, Rect)) {
        if !rects.is_empty() {
            self.path(class, &|canvas| rects.iter().for_each(|&rect| piece(canvas, rect)));
        }
    }

    /// One line of text, centred on `y`. The classes `mid` and `end` say what `x` is.
    pub fn text(&mut self, class: &str, x: f64, y: f64, text: &str) {
        if !text.is_empty() {
            self.begin("text", class);
            self.plot(r##"x="#" y="#">"##, &[x, y + 4.0]);
            self.put(format_args!("{}</text>", Escaped(text)));
        }
    }

    /// The first spelling that fits, in the middle of a rectangle.
    pub fn label(&mut self, class: &str, rect: Rect, spellings: &[&str]) {
        let class = ["mid ", class].concat();
        self.text(&class, rect.centre(), rect.middle(), fitting(spellings, rect.w));
    }
}
