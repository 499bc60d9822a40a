//! Entry points for the targets in fuzz/, which `scripts/fuzz` runs. Only that build exports them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::log::Signatures;
use crate::project::{Build, Disk, Entries, System};
use crate::ptx::{LineTable, Module};
use crate::rules::Rules;
use crate::rules::fixes::Project;
use crate::syntax::{Headers, Include, SourceFile};
use crate::text::{self, Columns, Source, Span};
use crate::toolchain::{Flags, Release, Sourced, Target, demangled};

/// A project of one file.
pub(crate) struct SingleFile(pub Arc<Source>);

impl SingleFile {
    pub fn new(name: &str, bytes: &[u8]) -> Option<Self> {
        let (text, encoding) = text::decode(bytes).ok()?;
        assert_eq!(encoding.encode(&text).as_deref(), Some(bytes));
        Some(Self(Source::new(Path::new("/project").join(name), text, encoding)))
    }
}

impl Headers for SingleFile {
    fn find(&self, _: &Include) -> Result<Option<Arc<SourceFile>>, String> {
        Ok(None)
    }
}

impl Project for SingleFile {
    fn files_mentioning(&self, _: &str, _: &Source) -> Vec<Arc<Source>> {
        vec![Arc::clone(&self.0)]
    }
}

impl Disk for SingleFile {
    fn read(&self, path: &Path) -> Result<Option<Arc<Source>>, String> {
        Ok((path == self.0.path).then(|| Arc::clone(&self.0)))
    }

    fn list(&self, folder: &Path) -> Entries {
        [(folder.join("k.cu"), false)].into()
    }

    fn list_all(&self, folder: &Path) -> Entries {
        self.list(folder)
    }

    fn exists(&self, path: &Path) -> bool {
        path == self.0.path || path.extension().is_some_and(|extension| extension == "cu")
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        a == b
    }

    fn environment(&self, _: &str) -> Option<String> {
        None
    }
}

/// Panics if the span is out of range, or cuts a character.
fn locate(span: &Span) {
    std::hint::black_box((span.text(), span.source.position(span.range.end, Columns::Utf16)));
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

/// A source file: directives, macros, the mask, and all that is built on them.
pub fn mask(bytes: &[u8]) {
    let Some(project) = SingleFile::new("k.cu", bytes) else { return };
    let flags = Flags::parse(&words("-arch=sm_90 -std=c++20"), Path::new("/project"))
        .expect("they are valid");
    let release = Sourced::new(Release::new(12, 8), "");
    let flags = Sourced::new(Arc::new(flags), "");
    let targets = [
        Target::default(),
        Target { release: Some(release), flags: Some(flags), ..Target::default() },
    ];
    let report = crate::check::check(
        &SourceFile::new(Arc::clone(&project.0)),
        &targets,
        &Rules::built_in(),
        &project,
    );
    for gap in report.gaps() {
        locate(&gap.span);
    }
    for finding in &report.findings {
        for related in &finding.related {
            locate(&related.span);
        }
        locate(&finding.span);
        for fix in finding.fixes.iter().filter(|fix| !fix.edits().is_empty()) {
            assert_ne!(text::apply(&project.0.text, fix.edits()), project.0.text, "{}", fix.title);
        }
    }
}

/// The text of an asm statement's template.
pub fn ptx(bytes: &[u8]) {
    let start = b"__global__ void k(int* v, float f) { for (;;) asm volatile(\"";
    mask(&[start, bytes, b"\" : [out] \"=r\"(*v) : \"l\"(v), \"f\"(f), \"n\"(0)); }\n"].concat());
}

/// A file of PTX.
pub fn ptx_file(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (module, table) = (Module::of(&text), LineTable::of(&text));
    for index in 0..module.statements.len() {
        assert!(!module.text_of(index).is_empty());
        let line = module.line_of(index);
        assert!(module.statement_on(line).is_some());
        let body = module.function_of(index).map(|function| function.body().len());
        std::hint::black_box((module.operation(index), body, table.sources_of(line).count()));
    }
    std::hint::black_box((module.target(), module.with_only(&vec![true; module.statements.len()])));
}

/// nvcc's flags, and on a second line flags to add to them.
pub fn flags(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (given, added) = text.split_once('\n').unwrap_or((&text, "-G"));
    let Ok(flags) = Flags::parse(&words(given), Path::new("/project")) else { return };
    assert_eq!(Flags::parse(&flags.arguments, &flags.folder).as_ref(), Ok(&flags));
    std::hint::black_box((flags.changed(&words(added), &words("-G")).ok(), flags.conflict()));
    let releases = Sourced::new("6.0,12.8".parse().expect("they are valid"), "");
    for target in Target::for_releases(Some(&releases), Some(Sourced::new(Arc::new(flags), ""))) {
        std::hint::black_box((target.archs(), target.passes().len()));
    }
}

pub fn logs(bytes: &[u8]) {
    static SIGNATURES: LazyLock<Signatures> = LazyLock::new(|| Signatures::new(Rules::built_in()));
    let Ok(log) = crate::log::read(bytes, &SIGNATURES) else { return };
    for failure in &log.failures {
        assert!((1..=log.lines).contains(&failure.log_line));
        std::hint::black_box((SIGNATURES.links(failure), failure.kernel.as_deref().map(demangled)));
    }
}

/// A build file's name on the first line, then the file.
pub fn builds(bytes: &[u8]) {
    let Some(end) = memchr::memchr(b'\n', bytes) else { return };
    let Some(disk) = SingleFile::new(&String::from_utf8_lossy(&bytes[..end]), &bytes[end + 1..])
    else {
        return;
    };
    let Some(system) = System::of(&disk.0.path) else { return };
    let build = Build::read(system, &disk.0.path, &disk);
    for gap in &build.problems {
        locate(&gap.span);
    }
    for compilation in &build.compilations {
        locate(&compilation.origin);
        std::hint::black_box(
            crate::project::flags(&compilation.arguments, &compilation.folder, &disk).ok(),
        );
    }
}

#[test]
fn inputs_that_once_failed_stay_mended() {
    let targets = [
        ("mask", mask as fn(&[u8])),
        ("ptx", ptx),
        ("ptx_file", ptx_file),
        ("flags", flags),
        ("logs", logs),
        ("builds", builds),
    ];
    let replay = move || {
        let mut count = 0;
        for (name, target) in targets {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/finds").join(name);
            for file in folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()) {
                println!("{}", file.display());
                target(&std::fs::read(file).unwrap());
                count += 1;
            }
        }
        count
    };
    let thread = std::thread::Builder::new()
        .stack_size(crate::syntax::limits::STACK_BYTES)
        .spawn(replay)
        .unwrap();
    assert!(thread.join().unwrap() > 0);
}
