//! How the launcher gets in front of nvcc in each kind of build. None may change which compiler the
//! build chooses.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Settings, shims};
use crate::disk::canonical;
use crate::project::record::Entry;
use crate::text::{command_line, file_name, pattern, shell_word};

const CMAKE_LAUNCHER: &str = "CMAKE_CUDA_COMPILER_LAUNCHER";

struct Ways {
    deice: PathBuf,
    /// The words that go before a compiler's command.
    launcher: Vec<String>,
    path: OsString,
}

/// The build's command, with every way in that needs no change to its files.
pub fn with_launcher(words: &[OsString], settings: Settings) -> Command {
    let mut command = Command::new(&words[0]);
    let Ok(deice) = std::env::current_exe() else {
        command.args(&words[1..]);
        return command;
    };
    let launcher = match shims::launcher(&deice) {
        Ok(script) => vec![script.display().to_string()],
        Err(_) => vec![deice.display().to_string(), "launch".into()],
    };
    let ways = Ways { deice, launcher, path: shims::path_without_shims().unwrap_or_default() };
    for word in &words[1..] {
        command.arg(
            word.to_str().and_then(|it| ways.in_argument(it)).map_or(word.clone(), OsString::from),
        );
    }
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    command.env(CMAKE_LAUNCHER, ways.for_cmake(&variable(CMAKE_LAUNCHER).unwrap_or_default()));
    if let Some(nvcc) = variable("NVCC") {
        command.env("NVCC", ways.wrapped(&nvcc));
    }
    let of_torch = match variable("PYTORCH_NVCC") {
        Some(nvcc) => Some(format!("{} {nvcc}", command_line(&ways.launcher))),
        None => shims::for_torch(&ways.deice).ok().map(|it| shell_word(&it.to_string_lossy())),
    };
    command.envs(of_torch.map(|nvcc| ("PYTORCH_NVCC", nvcc)));
    if settings.keeps_path {
        return command;
    }
    command.envs(ways.path_with_shims().map(|path| ("PATH", path)));
    // CMake has its launcher, and need not remember the shim too. Among several compilers it chooses
    // by rules of its own, and a script around it may change `PATH`.
    let on_path = ways.all_on_path("nvcc");
    let distinct: BTreeSet<PathBuf> = on_path.iter().map(|it| canonical(it)).collect();
    if Path::new(&words[0]).ends_with("cmake")
        && distinct.len() == 1
        && variable("CUDACXX").is_none()
        && variable("CMAKE_PREFIX_PATH").is_none()
    {
        command.env("CUDACXX", &on_path[0]);
    }
    command
}

impl Ways {
    /// A setting on the build's command line would override ours in the environment.
    fn in_argument(&self, word: &str) -> Option<String> {
        let (name, value) = word.split_once('=')?;
        if name == "NVCC" {
            return Some(format!("{name}={}", self.wrapped(value)));
        }
        let is_cmakes = name.trim_start_matches("-D").split(':').next() == Some(CMAKE_LAUNCHER);
        is_cmakes.then(|| format!("{name}={}", self.for_cmake(value)))
    }

    /// deice comes first: behind ccache it would see no hits, and behind sccache no failures.
    fn for_cmake(&self, own: &str) -> String {
        let own = own.split(';').filter(|word| !word.is_empty());
        if own.clone().any(is_launcher) {
            return own.collect::<Vec<_>>().join(";");
        }
        self.launcher.iter().map(String::as_str).chain(own).collect::<Vec<_>>().join(";")
    }

    /// A compiler's command. One word stays one word, since some builds take it for a path.
    fn wrapped(&self, own: &str) -> String {
        if own.split(' ').any(is_launcher) {
            return own.to_owned();
        }
        if own.contains(' ') && !Path::new(own).is_file() {
            // The shell takes variables only before the first program.
            let settings = pattern!(r"^(?:[A-Z_a-z0-9]+=[^ ]* +)*").find(own);
            let (settings, rest) = own.split_at(settings.map_or(0, |it| it.end()));
            return format!("{settings}{} {rest}", command_line(&self.launcher));
        }
        // A relative path may be meant for another folder, and the shim on `PATH` has a bare name.
        let shim =
            Path::new(own).is_absolute().then(|| shims::for_compiler(&self.deice, own.as_ref()));
        let shim = shim.and_then(Result::ok).map(|shim| shim.display().to_string());
        shim.filter(|shim| !shim.contains(' ') || own.contains(' ')).unwrap_or(own.to_owned())
    }

    fn all_on_path(&self, name: &str) -> Vec<PathBuf> {
        which::which_in_global(name, Some(&self.path)).into_iter().flatten().collect()
    }

    /// Each shim stands right before its real program, so that it hides nothing else. ccache gets
    /// one too: before the launcher, it would keep a recovered object under the flags that failed.
    fn path_with_shims(&self) -> Option<OsString> {
        let mut folders: Vec<PathBuf> = std::env::split_paths(&self.path).collect();
        let first = |name| self.all_on_path(name).into_iter().next().filter(|it| it.is_absolute());
        let nvcc = first("nvcc").map(|real| (shims::for_compiler(&self.deice, &real), real));
        let ccache = first("ccache").map(|real| (shims::for_program(&self.deice, &real), real));
        for (shim, real) in nvcc.into_iter().chain(ccache) {
            let at = folders.iter().position(|folder| Some(folder.as_path()) == real.parent())?;
            folders.insert(at, shim.ok()?.parent()?.to_owned());
        }
        std::env::join_paths(folders).ok()
    }
}

fn is_launcher(word: &str) -> bool {
    file_name(word).trim_end_matches(".exe") == "deice" || shims::is_shim(word.as_ref())
}

/// What lets the launcher in front of a compile that could only be watched.
pub fn line_that_lets_in(entry: &Entry) -> String {
    let nvcc = entry.compiler.display().to_string();
    let above = |mark: &str| entry.folder.ancestors().find(|folder| folder.join(mark).exists());
    let launched = shell_word(&format!("deice launch {}", shell_word(&nvcc)));
    if let Some(folder) = above("CMakeCache.txt") {
        let cache = std::fs::read_to_string(folder.join("CMakeCache.txt")).unwrap_or_default();
        if cache.contains("\nCUDA_NVCC_EXECUTABLE:") && !cache.contains("\nCMAKE_CUDA_COMPILER:") {
            return format!(
                "set CMake's `CUDA_NVCC_EXECUTABLE` to a script that runs `deice launch {} \"$@\"`, since FindCUDA takes no launcher",
                shell_word(&nvcc)
            );
        }
        let own = cache.lines().find_map(|it| it.strip_prefix(CMAKE_LAUNCHER)?.split_once('='));
        let setting = format!("-D{CMAKE_LAUNCHER}=deice;launch;{}", own.unwrap_or_default().1);
        let words = ["cmake", setting.trim_end_matches(';'), &folder.to_string_lossy()];
        format!(
            "run `{}` once, which rebuilds the CUDA objects",
            command_line(&words.map(String::from))
        )
    } else if above("meson-private").is_some() {
        format!(
            "put `cuda = ['deice', 'launch', '{nvcc}']` under `[binaries]` in a native file of Meson"
        )
    } else if above("Makefile").is_some()
        || above("makefile").is_some()
        || above("GNUmakefile").is_some()
    {
        format!("give make `NVCC={launched}`, or put `deice launch` before nvcc in the makefile")
    } else if above("setup.py").is_some() {
        "run `pip install ninja`, without which PyTorch takes no launcher".to_owned()
    } else {
        format!("make the build run `deice launch {}` in place of nvcc", shell_word(&nvcc))
    }
}
