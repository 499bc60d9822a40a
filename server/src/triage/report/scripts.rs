//! The scripts that reproduce a failure, for the shell of this platform.

use std::path::Path;

use anyhow::Result;

use super::privacy::is_private;
use crate::text::{command_line, shell_word};
use crate::triage::build::Compiler;
use crate::triage::probe::Probe;

pub const MAIN: &str = if cfg!(windows) { "reproduce.cmd" } else { "reproduce.sh" };
pub const FOR_PTXAS: &str =
    if cfg!(windows) { "reproduce-ptxas.cmd" } else { "reproduce-ptxas.sh" };

/// Runs a command of `whole_command`'s until it fails, and ends with its status.
pub fn of(probe: &Probe, command: &[String]) -> String {
    let (build, runs) = (&probe.runner.build, probe.rate.proof_runs());
    // The reader may set this variable to the compiler's path. Each command has that path in one of
    // its first words.
    let (variable, place) = match build.compiler {
        Compiler::Nvrtc { .. } => ("NVRTC", 2),
        Compiler::Ptxas(_) => ("PTXAS", 0),
        Compiler::Nvcc | Compiler::DeviceLink => ("NVCC", 0),
    };
    let (runner, name) = (command_line(&command[..place]), command[place].as_str());
    let arguments = command_line(&command[place + 1..]);
    let compiler = super::compiler_name(probe);
    let purpose =
        format!("Shows the failure of {compiler}. Set {variable} to the path of that one.");
    let is_beside_nvcc = variable == "NVCC" && name != "nvcc";
    if cfg!(windows) {
        let own = if variable == "NVCC" { "nvcc" } else { name };
        let tool = if is_beside_nvcc { format!("%%~dpp{name}.exe") } else { "%%~p".into() };
        let script = format!(
            "@echo off\nrem {purpose}\nsetlocal\nif not defined {variable} set \
             \"{variable}=%CUDA_PATH%\\bin\\{own}\"\nfor %%p in (\"%{variable}%\") do set \
             \"TOOL={tool}\"\ncd /d \"%~dp0\"\n\
             for /l %%r in (1,1,{runs}) do {runner} \"%TOOL%\" {arguments} || exit /b 1\n\
             echo It did not fail.\n"
        );
        return script.replace('\n', "\r\n");
    }
    let known = Some(&build.program).filter(|path| path.is_absolute() && !is_private(path));
    let known = known.map(|path| shell_word(&path.to_string_lossy()) + " ").unwrap_or_default();
    let own = shell_word(if is_beside_nvcc { "nvcc" } else { name });
    let within = if build.is_nvrtc() { format!("lib64/{own}") } else { format!("bin/{own}") };
    let candidates = format!(
        r#""$1" "${variable}" {known}{own} "$CUDA_HOME"/{within} "$CUDA_PATH"/{within} /usr/local/cuda/{within}"#
    );
    let release = build.release.without_build();
    let (find, check) = if build.is_nvrtc() {
        (r#"[ -f "$candidate" ] && tool=$candidate"#, String::new())
    } else {
        let note = format!(r#"echo "Note: $tool is not CUDA {release}." >&2"#);
        let check = format!("\"$tool\" --version | grep -qF 'release {release},' || {note}\n");
        (r#"tool=$(command -v "$candidate")"#, check)
    };
    let program = if is_beside_nvcc {
        format!(r#""$(dirname "$tool")/{name}""#)
    } else {
        r#""$tool""#.into()
    };
    let program = format!("{runner} {program}");
    let limits = &probe.runner.monitor.limits;
    let limits = if probe.failure.outcome.is_stall() {
        format!("ulimit -t {}\nulimit -v {}\n", limits.cpu.as_secs(), limits.memory_bytes >> 10)
    } else {
        String::new()
    };
    // nvcc's status for a host compiler that is missing would pass for the failure.
    let host = command.iter().skip_while(|word| *word != "-ccbin").nth(1);
    let host_check = host.map(|name| shell_word(name)).map(|name| {
        format!(
            "command -v {name} >/dev/null || {{ echo Put the host compiler {name} on PATH. \
             >&2; exit 127; }}\n"
        )
    });
    format!(
        r#"#!/bin/sh
# {purpose}
for candidate in {candidates}; do
  {find} && break
done
[ -n "$tool" ] || {{ echo "The compiler was not found; set {variable}." >&2; exit 127; }}
tool=$(cd "$(dirname "$tool")" && pwd)/$(basename "$tool")
{check}{host_check}scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")"/repro.* "$scratch" && cd "$scratch" || exit
ulimit -c 0
{limits}run=0
while [ $((run += 1)) -le {runs} ]; do
  {program} {arguments} || exit
done
echo "It did not fail."
"#,
        host_check = host_check.unwrap_or_default(),
        program = program.trim_start(),
    )
}

pub fn make_executable(folder: &Path) -> Result<()> {
    #[cfg(unix)]
    for script in
        [MAIN, FOR_PTXAS].map(|name| folder.join(name)).iter().filter(|path| path.exists())
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = script.metadata()?.permissions().mode();
        // Whoever may read it may run it.
        std::fs::set_permissions(
            script,
            std::fs::Permissions::from_mode(mode | (mode & 0o444) >> 2),
        )?;
    }
    #[cfg(not(unix))]
    let _ = folder;
    Ok(())
}
