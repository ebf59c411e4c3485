//! Lanes that need different words of one bank of shared memory.

use alloc::{format, string::String};

use warplens_hardware::Banking;
use warplens_model::{Kind, Op};
use warplens_words::append;

use super::{Cause, SHORTEST_ROW, contention};
use crate::access::Access;

const PAD_OR_SWIZZLE: &str = "Pad each row, or swizzle the column (XOR it with bits of the row), \
                              so that a column runs over all the banks.";

fn conflict(name: &'static str, lesson: &'static str, why: String, cure: &'static str) -> Cause {
    Cause::new(Kind::BankConflict, name, lesson, why, cure)
}

pub fn cause(access: &Access) -> Cause {
    if access.request.op == Op::CopyAsync && access.banked().conflicts == 0 {
        let why = "The shared addresses do not conflict. But cp.async.ca reads through L1, which has \
                   the same banks, and the lanes' global addresses meet there.";
        let cure = "Copy 16 bytes for each lane with cp.async.cg, which goes past L1.";
        return conflict("copy-source", "ldmatrix-swizzle", why.into(), cure);
    }
    let mut cause = of_atomics(access).or_else(|| of_cc1(access)).unwrap_or_else(|| {
        match access.step().map(i64::saturating_abs) {
            Some(step) if step > access.width => strided(access, step),
            Some(_) => rows_overlap(access),
            None => scattered(access),
        }
    });
    if access.gpu.device.has_bank_modes() && access.request.op != Op::Atomic {
        let mut other = access.gpu;
        other.bank_bytes = 12 - other.bank_bytes;
        let op = crate::access::shared_op(access.request.op);
        if other.bank_cost(&access.priced(), op).conflicts == 0 {
            let remark = format!("Kepler's {}-byte bank mode would avoid it.", other.bank_bytes);
            append(&mut cause.why, &remark);
            cause.lesson = "kepler-banks";
        }
    }
    cause
}

/// The banks in which its addresses start, one bit each.
fn bank_set(access: &Access) -> u32 {
    access.offsets.iter().fold(0, |set, offset| set | 1 << access.gpu.bank_of(*offset as u64))
}

/// Such as "all fall in bank 3".
fn banks_hit(access: &Access) -> String {
    let banks = bank_set(access);
    let verb = if access.width > access.gpu.bank_bytes.into() { "start" } else { "fall" };
    match banks.count_ones() {
        1 => format!("all {verb} in bank {}", banks.trailing_zeros()),
        hit if hit < access.gpu.banks() => {
            format!("{verb} in only {hit} of the {} banks", access.gpu.banks())
        }
        _ => "meet in the same banks".into(),
    }
}

fn of_atomics(access: &Access) -> Option<Cause> {
    contention(access).map(|why| {
        let cure = "Combine equal targets within the warp first, or keep several copies to add up.";
        conflict("atomic-contention", "reduction", why, cure)
    })
}

/// Conflicts that later devices do not have.
fn of_cc1(access: &Access) -> Option<Cause> {
    if access.gpu.device.banking != Banking::Tesla {
        return None;
    }
    let step = access.step().map(i64::saturating_abs);
    if step.is_some_and(|step| step < 4) {
        let why = "Neighbouring lanes use different bytes of one 4-byte word. On CC 1.x that is a \
                   conflict; from Fermi it is not.";
        let cure = "Give each lane a word of its own: index by 4 bytes, or use char4 or short2.";
        Some(conflict("sub-word", "coalescing-vs-banks", why.into(), cure))
    } else if access.width > 4 && step == Some(access.width) {
        let why = format!(
            "CC 1.x splits {}-byte words into 4-byte requests, in which the lanes are {} banks \
             apart.",
            access.width,
            access.width / 4
        );
        let cure = "Keep each 4-byte part in an array of its own.";
        Some(conflict("split-words", "wide-shared", why, cure))
    } else if !access.writes() && access.offsets.len() < access.lanes.len() && apart(access) {
        let why = "Several words each have several readers, and CC 1.x broadcasts only one word in \
                   a pass. From Fermi any number are broadcast at once.";
        let cure = "Let a half-warp (16 lanes) read one word, or 16 words in different banks.";
        Some(conflict("one-broadcast", "coalescing-vs-banks", why.into(), cure))
    } else {
        None
    }
}

/// Whether each distinct address has a bank to itself.
fn apart(access: &Access) -> bool {
    bank_set(access).count_ones() as usize == access.offsets.len()
}

fn strided(access: &Access, step: i64) -> Cause {
    let (apart, banks) = (access.distance(step), banks_hit(access));
    if access.request.op.matrices().is_some() {
        let why = format!(
            "The 8 rows of each matrix are read together. They are {apart} apart, so {} of them \
             need the same banks.",
            access.bank_cost().degree
        );
        let cure = "Swizzle the 16-byte pieces of each row, or pad each row by 16 bytes.";
        return conflict("column-walk", "ldmatrix-swizzle", why, cure);
    }
    if let Some(element) = access.struct_walked(step) {
        let why =
            format!("Each lane uses one member of its {step}-byte {element}, so they {banks}.");
        let cure = "Keep each member in an array of its own, or make the struct an odd number of \
                    words long.";
        return conflict("array-of-structs", "struct-layout", why, cure);
    }
    let row = access.array().and_then(|array| match array.extents[..] {
        [_, .., columns] => Some(i64::from(columns) * i64::from(array.element_size)),
        _ => None,
    });
    if row.is_none() && doubles(access, step) {
        let why = format!(
            "The stride doubles from one level of the tree to the next. Here the lanes are {apart} \
             apart, so they {banks}."
        );
        let is_scan = |name: &String| name.to_ascii_lowercase().contains("scan");
        // Pairing other elements would change a scan's result.
        let (lesson, cure) = match access.site.is_some_and(|site| is_scan(&site.kernel)) {
            true => ("scan", "Skew or swizzle the index."),
            false => (
                "reduction",
                "Let neighbouring threads work on neighbouring elements (t and t + gap), or skew \
                 or swizzle the index.",
            ),
        };
        return conflict("doubling-stride", lesson, why, cure);
    }
    let walks_column = match row {
        Some(row) => row > 0 && step % row == 0,
        None => access.block()[1] > 1 && step >= SHORTEST_ROW * access.width,
    };
    if walks_column {
        let why =
            format!("The lanes walk down a column of the tile, {apart} apart, so they {banks}.");
        return conflict("column-walk", "transpose", why, PAD_OR_SWIZZLE);
    }
    let why = format!("The lanes are a stride of {apart} apart, so they {banks}.");
    let lesson = if access.width > 4 { "wide-shared" } else { "coalescing-vs-banks" };
    conflict("stride", lesson, why, "Make the stride odd, or skew or swizzle the index.")
}

/// Whether the stride is a power of two that changes from request to request.
fn doubles(access: &Access, step: i64) -> bool {
    let varies = access.counted_site().is_some_and(|site| {
        let worst = Access::of_site(access.scenario, access.report, site).bank_cost();
        site.figures.conflicts < site.figures.requests * worst.conflicts
    });
    let scales = ["*=", "/=", "<<=", ">>="].iter().any(|it| access.text().contains(it));
    varies && scales && (step / access.width).count_ones() == 1
}

fn rows_overlap(access: &Access) -> Cause {
    let lesson = if access.width > 4 { "wide-shared" } else { "transpose" };
    let why = match access.row_step() {
        Some(pitch) => format!(
            "The warp spans several rows of the block. They are {} apart, so they overlap in the \
             banks.",
            access.distance(pitch)
        ),
        None => format!("The warp's {} runs overlap in the banks.", access.runs().count()),
    };
    let cure = "Choose a row length at which the rows of a warp fall in different banks, or leave \
                the rows unpadded and swizzle the column.";
    conflict("rows-overlap", lesson, why, cure)
}

fn scattered(access: &Access) -> Cause {
    let why = format!(
        "The addresses follow no one stride, and {} different words meet in one bank.",
        access.bank_cost().degree
    );
    let cure = "If the index is computed, swizzle it. If it comes from data, keep a copy of the \
                table in each bank, or accept a few conflicts.";
    conflict("scattered", "gather", why, cure)
}
