//! Compiles with NVRTC. It is a library, and its crash ends the process that has loaded it. So deice
//! starts itself with a hidden command, and only that child calls `compile` or `banner`.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, bail, ensure};
use libloading::Library;

use super::{Invocation, toolkits};
use crate::toolchain::Release;

/// The hidden command. It takes the library, `--name` for each name expression, and after `--` the
/// options and then the file. With no file it prints the release.
pub const COMMAND: &str = "nvrtc-child";

/// A main thread's, so that the same code overflows it.
const STACK_BYTES: usize = 8 << 20;

/// The child that compiles the input which is added to it.
pub fn invocation(library: &Path, names: &[String], options: &[String]) -> Result<Invocation> {
    let deice = std::env::current_exe().context("cannot find deice's own program")?;
    let mut arguments = vec![COMMAND.to_owned(), library.display().to_string()];
    arguments.extend(names.iter().map(|name| format!("--name={name}")));
    arguments.push("--".into());
    arguments.extend_from_slice(options);
    Ok(Invocation::new(deice, arguments))
}

pub fn release(library: &Path) -> Result<Release> {
    let printed = toolkits::version(invocation(library, &[], &[])?).unwrap_or_default();
    match Release::from_banner(&printed) {
        Some(release) => Ok(release),
        None => bail!(
            "{} does not load as NVRTC ({}); give the path of a libnvrtc.so or an nvrtc64 DLL",
            library.display(),
            printed.trim_start_matches("error: ")
        ),
    }
}

/// NVRTC asks the loader for its builtins by name, which finds them only if they are loaded already
/// or lie on its path. They come first in the result.
fn load(library: &Path) -> Result<(Option<Library>, Library)> {
    let beside = library.parent().and_then(|folder| folder.read_dir().ok());
    let builtins = beside.into_iter().flatten().flatten().find(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.contains("nvrtc-builtins") && !name.contains(".alt") && !name.ends_with(".a")
    });
    // SAFETY: the user has named this library to be run, and this process does nothing else.
    unsafe {
        let builtins = builtins.and_then(|entry| Library::new(entry.path()).ok());
        Ok((builtins, Library::new(library)?))
    }
}

/// In the form of `nvcc --version`.
pub fn banner(library: &Path) -> Result<String> {
    type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
    let (_builtins, library) = load(library)?;
    let (mut major, mut minor) = (0, 0);
    // SAFETY: this is the function's type in nvrtc.h.
    unsafe { library.get::<Version>(b"nvrtcVersion")?(&mut major, &mut minor) };
    Ok(format!("Cuda compilation tools, release {major}.{minor}, of NVRTC\n"))
}

/// Returns whether the file compiled, and the log.
pub fn compile(
    library: &Path,
    file: &str,
    names: &[String],
    options: &[String],
) -> Result<(bool, String)> {
    // Rust's own handler would turn a stack overflow into an abort.
    #[cfg(unix)]
    // SAFETY: restoring a signal's default action runs no code of ours.
    unsafe {
        libc::signal(libc::SIGSEGV, libc::SIG_DFL);
    }
    std::thread::scope(|scope| {
        let work = || compile_here(library, file, names, options);
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn compile_here(
    library: &Path,
    file: &str,
    names: &[String],
    options: &[String],
) -> Result<(bool, String)> {
    type Program = *mut c_void;
    type Text = *const c_char;
    type Texts = *const Text;
    type Create = unsafe extern "C" fn(*mut Program, Text, Text, c_int, Texts, Texts) -> c_int;
    type AddName = unsafe extern "C" fn(Program, Text) -> c_int;
    type Compile = unsafe extern "C" fn(Program, c_int, Texts) -> c_int;
    type LogSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
    type Log = unsafe extern "C" fn(Program, *mut u8) -> c_int;

    let (_builtins, library) = load(library)?;
    let for_c = |words: &[String]| -> Result<Vec<CString>> {
        words.iter().map(|word| Ok(CString::new(word.as_str())?)).collect()
    };
    let (source, name) = (CString::new(std::fs::read(file)?)?, CString::new(file)?);
    let options = for_c(options)?;
    let pointers: Vec<Text> = options.iter().map(|option| option.as_ptr()).collect();
    let (mut program, mut log_bytes) = (null_mut(), 0);
    // SAFETY: these are the functions' types in nvrtc.h. Each string outlives its call, and the
    // log's buffer has the size that NVRTC asks for.
    unsafe {
        let create = library.get::<Create>(b"nvrtcCreateProgram")?;
        let status = create(&mut program, source.as_ptr(), name.as_ptr(), 0, null(), null());
        ensure!(status == 0, "nvrtcCreateProgram gave the code {status}");
        for name in for_c(names)? {
            library.get::<AddName>(b"nvrtcAddNameExpression")?(program, name.as_ptr());
        }
        let compile = library.get::<Compile>(b"nvrtcCompileProgram")?;
        let status = compile(program, pointers.len() as c_int, pointers.as_ptr());
        library.get::<LogSize>(b"nvrtcGetProgramLogSize")?(program, &mut log_bytes);
        let mut log = vec![0; log_bytes + 1];
        library.get::<Log>(b"nvrtcGetProgramLog")?(program, log.as_mut_ptr());
        Ok((status == 0, String::from_utf8_lossy(&log).trim_end_matches('\0').to_owned()))
    }
}
