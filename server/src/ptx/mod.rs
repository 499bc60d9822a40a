//! Reads PTX: its statements, and the way from its lines to the source's.

mod flow;
mod line_table;
mod module;

pub use flow::{Flow, Instruction};
pub use line_table::LineTable;
pub use module::{Kind, MAX_BYTES, Module};
