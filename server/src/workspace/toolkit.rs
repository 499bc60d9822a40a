//! The user's own nvcc, and the release of one that a project names, which is never run to ask.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, mpsc};
use std::time::Duration;

use crate::disk::{Stamp, canonical, read_text, stamp};
use crate::sync::lock;
use crate::toolchain::{Release, Sourced};

#[derive(Clone)]
pub struct Toolkit {
    pub nvcc: PathBuf,
    pub release: Release,
}

pub const PROGRAM: &str = if cfg!(windows) { "nvcc.exe" } else { "nvcc" };
const PATIENCE: Duration = Duration::from_secs(5);

/// The first that answers: on `PATH`, or under `CUDA_HOME` or `CUDA_PATH`.
pub fn installed() -> Option<&'static Toolkit> {
    static FOUND: LazyLock<Option<Toolkit>> = LazyLock::new(|| {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let homes = ["CUDA_HOME", "CUDA_PATH"]
            .into_iter()
            .filter_map(std::env::var_os)
            .map(|home| Path::new(&home).join("bin"));
        // A relative entry would find a program of the project in the working folder.
        let folders = std::env::split_paths(&path).chain(homes).filter(|folder| folder.is_absolute());
        let programs = folders.map(|folder| folder.join(PROGRAM));
        programs.filter(|nvcc| nvcc.is_file()).find_map(Toolkit::at)
    });
    FOUND.as_ref()
}

/// The toolkit at a path of the user's. Its compiler is asked only once for as long as it is the same file.
pub fn remembered(path: &Path) -> Option<Toolkit> {
    type Answer = ((PathBuf, Stamp), Option<Toolkit>);
    static LAST: Mutex<Option<Answer>> = Mutex::new(None);
    let nvcc = program_at(path);
    let (identity, mut last) = ((canonical(&nvcc), stamp(&nvcc)), lock(&LAST));
    last.take_if(|(known, _)| *known != identity);
    let (_, toolkit) = last.get_or_insert_with(|| (identity, Toolkit::at(nvcc.clone())));
    toolkit.as_ref().map(|toolkit| Toolkit { nvcc, release: toolkit.release })
}

/// The nvcc that a user means by a path: itself, or the one of the toolkit in that folder.
pub fn program_at(path: &Path) -> PathBuf {
    if path.is_dir() { nvcc_in(path).unwrap_or_else(|| path.join(PROGRAM)) } else { path.to_owned() }
}

pub fn nvcc_in(root: &Path) -> Option<PathBuf> {
    Some(root.join("bin").join(PROGRAM)).filter(|nvcc| nvcc.is_file())
}

impl Toolkit {
    /// Asks a compiler for its version.
    pub fn at(nvcc: PathBuf) -> Option<Self> {
        let mut child = Command::new(&nvcc)
            .arg("--version")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let (mut stdout, (sender, receiver)) = (child.stdout.take()?, mpsc::channel());
        std::thread::spawn(move || {
            let mut banner = String::new();
            sender.send(stdout.read_to_string(&mut banner).map(|_| banner))
        });
        let banner = receiver.recv_timeout(PATIENCE);
        // It has ended or must end; either way it is reaped.
        let _ = child.kill().and_then(|()| child.wait());
        Some(Self { release: Release::from_banner(&banner.ok()?.ok()?)?, nvcc })
    }
}

/// From the files that the installers, conda and the wheels put around a compiler.
pub fn release_in_files(nvcc: &Path) -> Option<Sourced<Release>> {
    let nvcc = canonical(nvcc);
    let top = nvcc.parent()?.parent()?;
    let of_json = |text: &str| {
        let parts: serde_json::Value = serde_json::from_str(text).ok()?;
        ["cuda_nvcc", "cuda"].iter().find_map(|part| parts[part]["version"].as_str()?.parse().ok())
    };
    let of_text = |text: &str| text.split_whitespace().find_map(|word| word.parse().ok());
    let of_header = |text: &str| {
        let number: u16 = text.split_once("#define CUDART_VERSION")?.1.split_whitespace().next()?.parse().ok()?;
        Some(Release::new(number / 1000, number % 1000 / 10))
    };
    let read = |file: PathBuf, parse: &dyn Fn(&str) -> Option<Release>| {
        Some(Sourced::new(parse(&read_text(&file).ok()?.0)?, file.display().to_string()))
    };
    let platforms = top.join("targets").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut headers = [top.to_owned()].into_iter().chain(platforms).map(|it| it.join("include/cuda_runtime_api.h"));
    read(top.join("version.json"), &of_json)
        .or_else(|| read(top.join("version.txt"), &of_text))
        .or_else(|| headers.find_map(|header| read(header, &of_header)))
}

/// From a folder's name, as in `cuda-12.4` and `CUDA\v12.4`, for a compiler that is not on this machine.
pub fn release_in_path(nvcc: &Path) -> Option<Sourced<Release>> {
    let path = nvcc.to_string_lossy().to_lowercase().replace('\\', "/");
    let mut versions =
        path.rmatch_indices("cuda").map(|(at, _)| path[at + 4..].trim_start_matches(['-', '_', '/', 'v']));
    let release = versions.find_map(|rest| rest.split('/').next()?.parse().ok())?;
    Some(Sourced::new(release, nvcc.display().to_string()))
}
