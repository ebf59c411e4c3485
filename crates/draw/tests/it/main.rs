//! What the pictures draw, read back from their SVG.

mod cases;
mod layout;
mod memory;
mod ordering;
mod requests;
mod svg;
mod time;
