//! What is literal in a makefile. `make -n` is no help, since it runs code.

mod call;
mod conditionals;
mod edit;
mod expand;
mod functions;
mod goals;
mod lines;
mod links;
mod makefile;
mod patterns;

use std::path::Path;
use std::sync::Arc;

use call::Call;
pub use edit::propose;
use makefile::Makefile;

use super::{Build, Compilation, Disk, is_generated};
use crate::text::Source;

/// Bounds both the debug switches and the goals that run make again. Each costs a reading of the
/// whole makefile.
const MAX_VARIANTS: usize = 8;
/// Names what plain `make` builds, where there are other configurations.
const DEFAULT: &str = "default";
const GOALS: &str = "MAKECMDGOALS";

/// A variable that turns `-G` on or off, as in `make DEBUG=1`, gives a configuration of its own. So
/// does a goal that runs make again with other flags.
pub fn read(file: &Arc<Source>, folder: &Path, disk: &dyn Disk) -> Build {
    if is_generated(file) {
        return Build::default();
    }
    let plain = Makefile::read(file, folder, Call::default(), disk);
    let (mut build, reruns) = goals::build(&plain);
    if build.compilations.is_empty() {
        return build;
    }
    let of_switches = plain.switches.iter().map(|(name, value)| {
        let label = if name == GOALS { value.clone() } else { format!("{name}={value}") };
        let counts_any_change = conditionals::is_debug_word(&format!("{name} {value}"));
        (
            label,
            Call { variables: vec![(name.clone(), value.clone())], ..Call::default() },
            counts_any_change,
        )
    });
    let of_goals = reruns.into_iter().take(MAX_VARIANTS).map(|(goal, call)| (goal, call, true));
    for (name, call, counts_any_change) in of_switches.chain(of_goals) {
        let variant = goals::build(&Makefile::read(file, folder, call, disk)).0.compilations;
        let is_new = |new: &Compilation| {
            let mut known = build
                .compilations
                .iter()
                .filter(|old| old.source.as_os_str() == new.source.as_os_str());
            known.all(|old| {
                old.is_debug() != new.is_debug()
                    || (counts_any_change && old.arguments != new.arguments)
            })
        };
        if variant.iter().any(is_new) {
            let named =
                |compilation| Compilation { configuration: Some(name.clone()), ..compilation };
            build.compilations.extend(variant.into_iter().map(named));
        }
    }
    if build.compilations.iter().any(|compilation| compilation.configuration.is_some()) {
        for compilation in &mut build.compilations {
            compilation.configuration.get_or_insert_with(|| DEFAULT.into());
        }
    }
    build
}
