//! The only code that starts compilers. It runs an `Invocation`, and gives its steps with their
//! outcome, time and peak memory.

mod cancel;
mod cleanup;
mod invocation;
mod meter;
pub mod nvrtc;
mod output;
mod process;
mod scratch;
pub mod toolkits;

pub use cancel::{Cancel, cancel_on_interrupt};
pub use invocation::{Invocation, Run, StepRun};
pub use process::{Limits, TimedOut, inherited_limits};
pub use scratch::{ScratchFolder, ensure_room};
