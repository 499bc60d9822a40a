//! The only code that starts compilers. It runs an `Invocation`, and gives its steps with their
//! outcome, time and peak memory.

pub mod attached;
mod cancel;
mod cleanup;
mod invocation;
mod meter;
pub mod nvrtc;
mod output;
mod process;
mod scratch;
mod tap;
pub mod toolkits;

pub use cancel::{Cancel, cancel_on_interrupt};
pub use invocation::{Invocation, Run, StepRun};
pub use meter::{Meter, Usage, available_memory_bytes};
pub use process::{Limits, TimedOut, inherited_limits, signal_of};
pub use scratch::{ScratchFolder, ensure_room};
