//! What is literal in a makefile. `make -n` is no help, since it runs code.

mod conditionals;
mod edit;
mod expand;
mod functions;
mod goals;
mod lines;
mod makefile;

use std::sync::Arc;

pub use edit::propose;

use super::{Build, Compilation, Disk, is_debug_flag, is_generated};
use crate::text::Source;
use makefile::Makefile;

const MAX_SWITCHES: usize = 8;
/// Names what plain `make` builds, where there are other configurations.
const DEFAULT: &str = "default";

/// A variable that turns `-G` on or off, as in `make DEBUG=1`, gives a configuration of its own.
pub fn read(file: &Arc<Source>, disk: &dyn Disk) -> Build {
    if is_generated(file) {
        return Build::default();
    }
    let plain = Makefile::read(file, None, disk);
    let mut build = goals::build(&plain);
    let is_debug = |it: &Compilation| it.arguments.iter().any(|word| is_debug_flag(word));
    for switch in plain.switches.iter().take(if build.compilations.is_empty() { 0 } else { MAX_SWITCHES }) {
        let is_named_debug = conditionals::is_debug_word(&format!("{} {}", switch.0, switch.1));
        let switched = goals::build(&Makefile::read(file, Some(switch), disk)).compilations;
        let is_new = |new: &Compilation| {
            let mut known = build.compilations.iter().filter(|old| old.source == new.source);
            known.all(|old| is_debug(old) != is_debug(new) || (is_named_debug && old.arguments != new.arguments))
        };
        if !switched.iter().any(is_new) {
            continue;
        }
        let name = if switch.0 == "MAKECMDGOALS" { switch.1.clone() } else { format!("{}={}", switch.0, switch.1) };
        build
            .compilations
            .extend(switched.into_iter().map(|it| Compilation { configuration: Some(name.clone()), ..it }));
    }
    if build.compilations.iter().any(|it| it.configuration.is_some()) {
        build.compilations.iter_mut().for_each(|it| _ = it.configuration.get_or_insert_with(|| DEFAULT.into()));
    }
    build
}
