//! What to say of trouble that is no failure of a compiler.

use super::jit_advice;
use crate::log::{Note, NoteKind, Origin};
use crate::text::pattern;
use crate::toolchain::{LINK_LIBRARY_CURE, Release};

pub const FULL_DISK_CURE: &str =
    "The disk is full. Free some space, or point `TMPDIR` at a larger one, and build again.";

/// The first fault of the set-up, since ordinary errors follow from one. Without any, the first note.
pub fn most_telling(notes: &[Note]) -> Option<&Note> {
    let is_of_setup = |note: &&Note| {
        matches!(note.kind, NoteKind::HostCompiler | NoteKind::FullDisk)
            || note.kind.is_refusal_of_setup()
    };
    notes.iter().find(is_of_setup).or(notes.first())
}

/// Returns what a note was about, and what to do about it.
pub fn describe_note(note: &Note) -> (String, String) {
    let (what, cure) = match note.kind {
        NoteKind::Error => {
            ("an ordinary compile error", "Fix the first error that the compiler names.")
        }
        NoteKind::HostCompiler => (
            "the wrong host compiler",
            "Give `-ccbin` a host compiler that this CUDA release supports, or upgrade CUDA.",
        ),
        NoteKind::UnknownArchitecture => return unknown_architecture(note),
        NoteKind::LinkLibrary => ("a toolkit whose nvlink cannot load libnvvm", LINK_LIBRARY_CURE),
        NoteKind::LibraryMismatch => (
            "CUDA libraries of different releases",
            "Install NVRTC, libNVVM and nvJitLink of one CUDA release, one that the program \
             supports, and see that no other comes first on `LD_LIBRARY_PATH`.",
        ),
        NoteKind::TemporaryFile => (
            "a temporary file of nvcc's that is gone or cannot be made",
            "Point `TMPDIR` at a folder of your own that has room, and that nothing cleans during \
             the build.",
        ),
        NoteKind::SilentFailure => {
            let what = "a failure of ptxas with an error and no signal, whose own message is not in \
                the log";
            let check = "Look for a line that starts with `ptxas` in the terminal's output, and see \
                that the temporary folder has room and a plain name.";
            let keep = note.origin.map(jit_advice::how_to_get_input).unwrap_or_default();
            return (what.into(), format!("{check} {keep}").trim_end().to_owned());
        }
        NoteKind::Unfinished => {
            let file = note.source.as_deref().unwrap_or_default();
            let cure = format!(
                "If the build stood still there, the compiler may hang on {file}: have deice triage \
                 that file, which stops a stage after a minute. If the log was only cut off, get \
                 the rest."
            );
            return (format!("the log ends before the compile of {file} does"), cure);
        }
        NoteKind::Interrupted => (
            "an interruption, such as Ctrl-C or a time limit",
            "Run the build again. If a time limit ends the same file each time, the compiler may \
             hang on it: have deice triage that file.",
        ),
        NoteKind::FullDisk => ("a full disk", FULL_DISK_CURE),
        NoteKind::OtherProgram => (
            "the death of your own program or of another tool, not of nvcc",
            "If it is your program, run it under `compute-sanitizer` or a debugger.",
        ),
        NoteKind::Unattributed => (
            "a death that the log does not tie to nvcc",
            "Build again with the commands shown (`make VERBOSE=1`, `ninja -v`, `pip -v`), and \
             read that log. `Killed` or status 137 is most often a lack of memory: run fewer \
             jobs at once.",
        ),
    };
    (what.into(), cure.into())
}

fn unknown_architecture(note: &Note) -> (String, String) {
    let releases = note.arch.map(|arch| Release::all().filter(move |&it| arch.is_supported_by(it)));
    let releases: Vec<Release> = releases.into_iter().flatten().collect();
    if let (Some(arch), Some(&last)) = (note.arch, releases.last())
        && Some(last) != Release::all().last()
        && note.release.is_none_or(|release| release > last)
    {
        let cure =
            format!("Take {arch} off the build's architectures, or use CUDA {last} or older.");
        return ("a compiler that has dropped the architecture".into(), cure);
    }
    let newer = match first_with_ptx_version(&note.message).or(releases.first().copied()) {
        Some(first) => format!("CUDA {first} or later"),
        None => "a newer CUDA release".into(),
    };
    let cure = match note.origin {
        Some(Origin::Triton | Origin::Inductor) => {
            format!(
                "Upgrade Triton and PyTorch, or set `TRITON_PTXAS_PATH` to the ptxas of {newer}."
            )
        }
        Some(Origin::Jax) => format!(
            "Upgrade the package that has XLA's ptxas, or add `--xla_gpu_cuda_data_dir=` with the \
             folder of {newer} to `XLA_FLAGS`."
        ),
        Some(Origin::Clang) => format!("Give clang's `--cuda-path` the folder of {newer}."),
        Some(origin) => format!("Give {} the compiler of {newer}.", origin.name()),
        None => format!("Build with {newer}, and see that no older ptxas comes first on `PATH`."),
    };
    ("a compiler that is older than the GPU or its code".into(), cure)
}

/// For ptxas's "Unsupported .version 8.5". PTX 7.n came with CUDA 11.n, 8.n with 12.n and 9.n with
/// 13.n, but there was no CUDA 12.7.
fn first_with_ptx_version(message: &str) -> Option<Release> {
    let (_, [major, minor]) =
        pattern!(r"Unsupported \.version ([7-9])\.([0-9])").captures(message)?.extract();
    Some(match (major.parse::<u16>().ok()?, minor.parse().ok()?) {
        (8, 6 | 7) => Release::new(12, 8),
        (8, 8) => Release::new(12, 9),
        (major, minor) => Release::new(major + 4, minor),
    })
}
