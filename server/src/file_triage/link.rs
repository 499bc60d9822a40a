//! The device link of the files that a triage is given.

use std::path::PathBuf;

use super::{Attempt, Compile};
use crate::driver::Invocation;
use crate::rules::fixes::Project;
use crate::text::{is_header, pattern};
use crate::toolchain::{Flag, Flags, Output, lacks_link_library, unqualified};
use crate::triage::{Compiler, Verdict};
use crate::workspace::Workspace;

/// One for each way to compile the first file that leads to a link. All files get its flags.
pub(super) fn attempts<'a>(compiles: &[Compile<'a>], paths: &[PathBuf]) -> Vec<Attempt<'a>> {
    let has_link = |flags: &Flags| {
        let asks = Flag::all(&flags.arguments).any(|flag| flag.name == "-dlink");
        (flags.rdc || flags.optimises_at_link() || asks)
            && matches!(flags.output, Output::Object | Output::Cubin | Output::Fatbin)
    };
    let mut attempts = Vec::new();
    for Compile { target, invocation, .. } in compiles.iter().filter(|_| !is_header(&paths[0])) {
        if target.flags().is_some_and(has_link) {
            let invocation = Invocation { inputs: paths.to_vec(), ..invocation.clone() };
            attempts.push(Attempt { compiler: Compiler::DeviceLink, invocation, target });
        }
    }
    attempts
}

/// The names of the functions and variables that a link did not find.
pub(super) fn undefined_names(verdict: &Verdict) -> Vec<String> {
    let symbols = pattern!(r"Undefined reference to '([^']+)'").captures_iter(&verdict.messages);
    symbols.filter_map(|symbol| unqualified(&symbol[1]).pop()).collect()
}

/// The project's other sources that mention a name.
pub(super) fn others_naming(workspace: &Workspace, name: &str, linked: &[PathBuf]) -> Vec<PathBuf> {
    let Ok(near) = workspace.sources.source(&linked[0]) else { return Vec::new() };
    let files = workspace.sources.files_mentioning(name, &near);
    let paths = files.into_iter().map(|file| file.path.clone());
    paths.filter(|path| !is_header(path) && !linked.contains(path)).collect()
}

/// Whether the link failed for want of something that the real one may have.
pub(super) fn is_incomplete(workspace: &Workspace, link: &Attempt, verdict: &Verdict) -> bool {
    // A build file's flags for one source do not show the libraries of its link.
    let is_whole =
        link.target.flags.as_ref().is_some_and(|flags| flags.origin == "the command line");
    let may_be_elsewhere = |name: &String| {
        !is_whole || !others_naming(workspace, name, &link.invocation.inputs).is_empty()
    };
    let undefined = undefined_names(verdict);
    lacks_link_library(&verdict.messages)
        || (!undefined.is_empty() && undefined.iter().all(may_be_elsewhere))
}
