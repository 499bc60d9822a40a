//! The scripts through which a build reaches the launcher.
//!
//! Build folders remember them, so they live in the user's data folder, and they run the compiler
//! alone once deice is uninstalled.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use super::describe::digest;
use crate::text::shell_word;

/// What builds look for beside nvcc. That folder may be `/usr/bin`, so not all of it is linked.
const TOOLS: [&str; 9] = [
    "ptxas",
    "nvlink",
    "fatbinary",
    "cuobjdump",
    "nvdisasm",
    "nvprune",
    "bin2c",
    "cu++filt",
    "crt",
];

fn home() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("deice").join("shims")).filter(|_| cfg!(unix))
}

fn folder_for(deice: &Path, compiler: &Path) -> io::Result<PathBuf> {
    Ok(home().ok_or(io::ErrorKind::NotFound)?.join(digest(format!("{deice:?} {compiler:?}"))))
}

/// A script that is given a compiler's whole command.
pub fn launcher(deice: &Path) -> io::Result<PathBuf> {
    let script = folder_for(deice, Path::new(""))?.join("launch");
    write_script(&script, deice, "", "")?;
    Ok(script)
}

/// A script that looks for nvcc as PyTorch does, in the environment that the build has by then.
pub fn for_torch(deice: &Path) -> io::Result<PathBuf> {
    let script = folder_for(deice, Path::new(""))?.join("torch-nvcc");
    let search = "home=${CUDA_HOME:-$CUDA_PATH}\n\
        if [ -n \"$home\" ]; then nvcc=$home/bin/nvcc\n\
        else nvcc=$(command -v nvcc) || nvcc=/usr/local/cuda/bin/nvcc; fi\n";
    write_script(&script, deice, search, "\"$nvcc\"")?;
    Ok(script)
}

/// A script that stands for one program, at the end of a path that repeats the real one.
pub fn for_program(deice: &Path, program: &Path) -> io::Result<PathBuf> {
    let program = path_clean::clean(program);
    let script = folder_for(deice, &program)?.join(program.strip_prefix("/").unwrap_or(&program));
    write_script(&script, deice, "", &shell_word(&program.to_string_lossy()))?;
    Ok(script)
}

/// Builds find the toolkit from the compiler's path, so links to the rest of it lie around its script.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn for_compiler(deice: &Path, compiler: &Path) -> io::Result<PathBuf> {
    let compiler = &path_clean::clean(compiler);
    let (script, folder) = (for_program(deice, compiler)?, folder_for(deice, compiler)?);
    let inside = |path: &Path| folder.join(path.strip_prefix("/").unwrap_or(path));
    let tools = TOOLS.iter().map(|name| compiler.with_file_name(name));
    let top = compiler.ancestors().nth(2).and_then(|top| top.read_dir().ok());
    let parts = top.into_iter().flatten().flatten().map(|entry| entry.path());
    for real in tools.chain(parts).filter(|real| real.exists()) {
        // This fails where there is a link already, and for the script's own folder.
        #[cfg(unix)]
        let _ = std::os::unix::fs::symlink(&real, inside(&real));
    }
    Ok(script)
}

fn write_script(path: &Path, deice: &Path, start: &str, compiler: &str) -> io::Result<()> {
    let deice = shell_word(&deice.to_string_lossy());
    let text = format!(
        "#!/bin/sh\n# Written by `deice build`. Build folders may remember this file.\n\
         {start}[ -x {deice} ] && exec {deice} launch {compiler} \"$@\"\nexec {compiler} \"$@\"\n"
    );
    if std::fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    std::fs::create_dir_all(folder)?;
    // Another build may be about to run it.
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    std::fs::write(&draft, text)?;
    #[cfg(unix)]
    std::fs::set_permissions(&draft, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(draft.persist(path)?)
}

pub fn is_shim(path: &Path) -> bool {
    home().is_some_and(|home| path.starts_with(home))
}

/// A word of a command, with the real toolkit's path for that of a shim. Objects and dependency
/// files hold such paths.
pub fn real(word: &OsStr) -> OsString {
    let without_shim = || {
        let (before, rest) = word.to_str()?.split_once(home()?.to_str()?)?;
        let real = rest.get(1 + digest("").len()..).filter(|&real| real != "/launch")?;
        Some(format!("{before}{real}").into())
    };
    word.to_str()
        .filter(|it| it.contains("/shims/"))
        .and_then(|_| without_shim())
        .unwrap_or_else(|| word.to_owned())
}

/// ccache looks for nvcc on `PATH`, and would come back to the launcher.
pub fn path_without_shims() -> Option<OsString> {
    let (path, home) = (std::env::var_os("PATH")?, home());
    let is_real = |folder: &PathBuf| home.as_ref().is_none_or(|home| !folder.starts_with(home));
    std::env::join_paths(std::env::split_paths(&path).filter(is_real)).ok()
}
