//! From a command of nvcc to its entry in the record.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::disk::canonical;
use crate::driver::{Invocation, Usage};
use crate::project::record::{Entry, VERSION};
use crate::project::{OPAQUE, invocation, with_options_files};
use crate::text::with_slashes;
use crate::toolchain::Flag;
use crate::workspace::{Machine, release_in_files};

/// Those that change a compile. No other is recorded, since any may hold a secret.
const VARIABLES: [&str; 8] = [
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "NVCC_CCBIN",
    "PTXAS_FLAGS",
    "PATH",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "INCLUDE",
];

/// With these nvcc compiles nothing, runs the result, or reads what cannot be read again.
const NO_COMPILE: [&str; 8] =
    ["-V", "-h", "-dryrun", "-run", "-code-ls", "-arch-ls", "-clean", "-"];

/// Where CMake and Meson try the compiler. A failure there is an answer, and no fault.
const PROBES: [&str; 5] =
    ["/CompilerIdCUDA", "/CMakeTmp", "/CMakeScratch/", "/CheckCUDA", "/meson-private"];

/// `None` for a run that is none of the build's own work.
pub fn entry_for(nvcc: &Invocation, build: Option<String>) -> Option<Entry> {
    let Invocation { program, folder, .. } = nvcc;
    // CMake puts the include folders in such a file, which may be gone by the time of a triage.
    let expanded = with_options_files(nvcc.arguments.clone(), folder, &Machine::default()).ok();
    let expanded = expanded.filter(|words| !words.iter().any(|word| word == OPAQUE));
    let arguments = expanded.unwrap_or_else(|| nvcc.arguments.clone());
    let run = invocation(&[&["nvcc".to_owned()], &arguments[..]].concat(), folder)?;
    let sources: Vec<PathBuf> = run.sources.iter().map(|it| canonical(&folder.join(it))).collect();
    let output = run.output.map(|output| path_clean::clean(folder.join(output)));
    let is_probe = |path: &Path| PROBES.iter().any(|name| with_slashes(path).contains(name));
    if Flag::all(&arguments).any(|flag| NO_COMPILE.contains(&flag.name))
        || (sources.is_empty() && output.is_none())
        || is_probe(output.as_ref().unwrap_or(folder))
    {
        return None;
    }
    let variable = |name: &str| Some((name.to_owned(), nvcc.variable(name)?.into_string().ok()?));
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Some(Entry {
        version: VERSION,
        id: digest(format!("{sources:?} {:?}", output.as_ref().unwrap_or(folder))),
        sources,
        output,
        folder: folder.clone(),
        compiler: program.clone(),
        release: release_in_files(program).map(|release| release.value.to_string()),
        arguments,
        variables: VARIABLES.into_iter().filter_map(variable).collect(),
        build,
        started: now.as_millis() as u64,
        ..Entry::default()
    })
}

pub fn note_cost(entry: &mut Entry, usage: &Usage, cpu: Duration, wall: Duration) {
    let seconds = |time: Duration| time.as_millis() as f64 / 1000.0;
    (entry.cpu_seconds, entry.wall_seconds) = (seconds(cpu), seconds(wall));
    entry.peak_mib = usage.peak_bytes.div_ceil(1 << 20);
    entry.slowest_stage = usage.slowest_stage();
    entry.hungriest_stage.clone_from(&usage.hungriest_stage);
}

/// The recorded variables that a compile can be given again, beside its flags.
pub fn is_for_tools(variable: &str) -> bool {
    VARIABLES.contains(&variable)
        && !["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"].contains(&variable)
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes.as_ref()))
}
