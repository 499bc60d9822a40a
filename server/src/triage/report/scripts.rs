//! The scripts that reproduce a failure, for the shell of this platform.

use std::path::Path;

use anyhow::Result;

use super::privacy::is_private;
use crate::text::shell_word;
use crate::triage::probe::Probe;

pub const FOR_NVCC: &str = if cfg!(windows) { "reproduce.cmd" } else { "reproduce.sh" };
pub const FOR_PTXAS: &str =
    if cfg!(windows) { "reproduce-ptxas.cmd" } else { "reproduce-ptxas.sh" };

pub fn command_line(words: &[String]) -> String {
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

/// Runs one of the toolkit's programs until it fails, and ends with its status.
pub fn of(probe: &Probe, tool: &str, arguments: &[String]) -> String {
    let host = arguments.iter().skip_while(|word| *word != "-ccbin").nth(1);
    let (build, runs, arguments) =
        (&probe.runner.build, probe.rate.proof_runs(), command_line(arguments));
    let purpose = format!(
        "Shows the failure of {}. Set NVCC to the path of that nvcc.",
        super::compiler_name(probe)
    );
    if cfg!(windows) {
        let script = format!(
            "@echo off\nrem {purpose}\nsetlocal\nif not defined NVCC set \
             \"NVCC=%CUDA_PATH%\\bin\\nvcc.exe\"\nfor %%p in (\"%NVCC%\") do set \
             \"TOOL=%%~dpp{tool}.exe\"\ncd /d \"%~dp0\"\n\
             for /l %%r in (1,1,{runs}) do \"%TOOL%\" {arguments} || exit /b 1\n\
             echo It did not fail.\n"
        );
        return script.replace('\n', "\r\n");
    }
    let known = Some(&build.nvcc)
        .filter(|nvcc| nvcc.is_absolute() && !is_private(nvcc))
        .map(|path| path.display().to_string());
    let known = known.map(|nvcc| shell_word(&nvcc) + " ").unwrap_or_default();
    let program = if tool == "nvcc" {
        "\"$nvcc\"".to_owned()
    } else {
        format!("\"$(dirname \"$nvcc\")/{tool}\"")
    };
    let limits = &probe.runner.monitor.limits;
    let limits = if probe.failure.outcome.is_stall() {
        format!("ulimit -t {}\nulimit -v {}\n", limits.cpu.as_secs(), limits.memory_bytes >> 10)
    } else {
        String::new()
    };
    // nvcc's status for a host compiler that is missing would pass for the failure.
    let host_check = host.map(|name| shell_word(name)).map(|name| {
        format!(
            "command -v {name} >/dev/null || {{ echo Put the host compiler {name} on PATH. \
             >&2; exit 127; }}\n"
        )
    });
    let host_check = host_check.unwrap_or_default();
    let candidates =
        format!(r#""$1" "$NVCC" {known}nvcc "$CUDA_HOME/bin/nvcc" "$CUDA_PATH/bin/nvcc""#);
    format!(
        r#"#!/bin/sh
# {purpose}
for candidate in {candidates} /usr/local/cuda/bin/nvcc; do
  nvcc=$(command -v "$candidate") && break
done
[ -n "$nvcc" ] || {{ echo "No nvcc was found; set NVCC." >&2; exit 127; }}
nvcc=$(cd "$(dirname "$nvcc")" && pwd)/$(basename "$nvcc")
"$nvcc" --version | grep -qF 'release {release},' || echo "Note: $nvcc is not CUDA {release}." >&2
{host_check}scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")"/repro.* "$scratch" && cd "$scratch" || exit
ulimit -c 0
{limits}run=0
while [ $((run += 1)) -le {runs} ]; do
  {program} {arguments} || exit
done
echo "It did not fail."
"#,
        release = build.release.without_build(),
    )
}

pub fn make_executable(folder: &Path) -> Result<()> {
    #[cfg(unix)]
    for script in
        [FOR_NVCC, FOR_PTXAS].map(|name| folder.join(name)).iter().filter(|path| path.exists())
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
