//! A request at a glance, on a scale that is the same for every device.

use alloc::{format, string::String};

use warplens_hardware::Gpu;
use warplens_model::{Request, Space};
use warplens_words::counted;

use crate::access::{addresses, passes};
use crate::banks;
use crate::canvas::{Canvas, Rect};
use crate::picture::Picture;
use crate::transactions::pieces::pieces;

/// The bytes in each row of transactions.
const ROW_BYTES: u32 = 512;
/// Rows get thinner to keep within this, in px.
const HEIGHT: f64 = 36.0;

/// A small picture for a row of a comparison: the transactions end to end, or the passes.
pub fn glimpse(gpu: &Gpu, request: &Request, width: u32) -> Picture {
    let mut canvas = Canvas { width: width.max(64).into(), body: String::new() };
    let (description, height) = match request.space {
        Space::Shared => bank_rows(&mut canvas, gpu, request),
        _ => transaction_rows(&mut canvas, gpu, request),
    };
    canvas.finish("glimpse", format!("One request on {}", gpu.device.name), &description, height)
}

fn row_height(rows: usize) -> f64 {
    libm::floor(HEIGHT / rows.max(1) as f64).clamp(1.0, 14.0)
}

fn transaction_rows(canvas: &mut Canvas, gpu: &Gpu, request: &Request) -> (String, f64) {
    let (pieces, lanes) = (pieces(gpu, request), addresses(request));
    let constant = request.space == Space::Constant;
    let row_bytes = if constant { 32 * u32::from(lanes.width) } else { ROW_BYTES };
    // A piece starts at a multiple of its size, so that none runs over the end of a row.
    let after = |at: u32, size: u32| at.next_multiple_of(size) + size;
    let rows = pieces.iter().fold(0, |at, piece| after(at, piece.size)).div_ceil(row_bytes);
    let (height, mut at) = (row_height(rows as usize), 0);
    for piece in &pieces {
        at = after(at, piece.size);
        let start = at - piece.size;
        let row = Rect::new(0.0, f64::from(start / row_bytes) * height, canvas.width, height);
        let bar =
            row.columns((start % row_bytes) as usize, piece.size as usize, row_bytes as usize);
        let bar = bar.inset(1.0, (height / 8.0).min(1.0));
        // At this size single words blur, so the used bytes are drawn together.
        let used = piece.used(&lanes) as usize;
        canvas.hatched("waste", &[bar]);
        canvas.rect("used", bar.columns(0, used, piece.size as usize));
    }
    let noun = if constant { "pass" } else { "transaction" };
    (counted(pieces.len() as u64, noun), f64::from(rows.max(1)) * height)
}

fn bank_rows(canvas: &mut Canvas, gpu: &Gpu, request: &Request) -> (String, f64) {
    let (passes, lanes) = (passes(gpu, request), addresses(request));
    let height = row_height(passes.len()).min(9.0);
    for (n, pass) in passes.iter().enumerate() {
        // Sixteen banks take half the width of thirty-two.
        let row = Rect::new(0.0, n as f64 * height, canvas.width, height).inset(0.0, height / 12.0);
        canvas.rect("slot", row.columns(0, gpu.banks() as usize, 32));
        for word in banks::words(gpu, &lanes, pass) {
            let cell = row.columns(word.bank as usize, word.span as usize, 32).inset(0.4, 0.0);
            canvas.rect(if pass.conflict { "sliver" } else { "used" }, cell);
        }
    }
    (banks::caption(request, &passes), passes.len().max(1) as f64 * height)
}
