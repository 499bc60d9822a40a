//! The comparisons. Each prints its rows of one table.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::editor::{Change, Editor};
use super::measure::{Cost, cost_of, deice, median, provided_by};
use super::samples::{file_name, first_file, project};

/// The newest release whose headers clangd 19 reads.
const TOOLKIT: &str = "12.4";
const ONE_TARGET: &str = "cuda = \"12.4\"\nflags = [\"-arch=sm_80\"]";
const PROJECTS: [&str; 5] = [
    "gsplat==1.5.3",
    "mmcv==2.2.0",
    "xgboost==3.0.2",
    "llama-cpp-python==0.3.36",
    "flash-attn==2.8.3.post2",
];

pub const PARSE_ONLY: &str = "--parse-only";

fn row(work: &str, ours: String, theirs: String, ratio: String) {
    println!("| {work} | {ours} | {theirs} | {ratio} |");
}

fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

fn check(project: &Path, arguments: &[&str], runs: usize) -> Result<Cost> {
    cost_of(deice().current_dir(project).arg("check").args(arguments), runs)
}

fn clangd(project: &Path) -> Result<Editor> {
    let nvcc = provided_by("install-toolkit", TOOLKIT)?;
    let toolkit = nvcc.ancestors().nth(2).context("nvcc is in a toolkit")?;
    // clang wants the layout of NVIDIA's installer, and one header of cuRAND that the sample does not use.
    let cuda = project.join(".cuda");
    std::fs::create_dir(&cuda)?;
    for (name, home) in
        [("bin", ""), ("nvvm", ""), ("lib", ""), ("include", "targets/x86_64-linux")]
    {
        std::os::unix::fs::symlink(toolkit.join(home).join(name), cuda.join(name))?;
    }
    std::fs::write(cuda.join("curand_mtgp32_kernel.h"), "")?;
    let flags = format!("-xcuda\n--cuda-gpu-arch=sm_80\n--cuda-path={0}\n-I{0}\n", cuda.display());
    std::fs::write(project.join("compile_flags.txt"), flags)?;
    // Without this it indexes the standard library, on a core that both servers need.
    std::fs::write(project.join(".clangd"), "Index:\n  StandardLibrary: No\n")?;
    Editor::open(
        Command::new("clangd-19").args(["--background-index=false", "--clang-tidy=false"]),
        project,
    )
}

pub fn editing() -> Result<()> {
    let (one, every) = (project(1, 1000, ONE_TARGET)?, project(1, 1000, "cuda = \"all\"")?);
    let (mut theirs, mut ours) =
        (clangd(one.path())?, Editor::open(deice().arg("server"), one.path())?);
    let mut compare = |name: &str, ours: &mut Editor, change| {
        let (ours, theirs) = (ours.latency(change, 101)?, theirs.latency(change, 15)?);
        let work = format!("Edit to diagnostics, 1,000 lines, {name}");
        row(
            &work,
            time(ours),
            format!("clangd: {}", time(theirs)),
            format!("{:.0}x faster", theirs / ours),
        );
        anyhow::Ok(())
    };
    compare("incremental", &mut ours, Change::Incremental)?;
    compare("whole text", &mut ours, Change::WholeText)?;
    compare(
        "every release at once",
        &mut Editor::open(deice().arg("server"), every.path())?,
        Change::Incremental,
    )?;
    let (ours, theirs) = (ours.megabytes("VmRSS")?, theirs.megabytes("VmRSS")?);
    let work = "Server memory, that file open";
    row(
        work,
        format!("{ours:.0} MB"),
        format!("clangd: {theirs:.0} MB"),
        format!("1/{:.0}", theirs / ours),
    );
    Ok(())
}

pub fn cold_start() -> Result<()> {
    let nvcc = provided_by("install-toolkit", TOOLKIT)?;
    let project = project(1, 300, "")?;
    let (folder, file) = (project.path(), first_file(project.path()));
    let theirs = cost_of(Command::new(&nvcc).current_dir(folder).arg("-c").arg(&file), 5)?.wall;
    // With nothing but nvcc on its path, deice has to ask it for the release.
    let path = nvcc.parent().context("nvcc is in a folder")?;
    let ours =
        cost_of(deice().current_dir(folder).env("PATH", path).arg("check").arg(&file), 51)?.wall;
    let ratio = format!("{:.0}x faster", theirs / ours);
    row("Cold `check`, 300 lines", time(ours), format!("`nvcc -c`: {}", time(theirs)), ratio);
    Ok(())
}

/// A real compile varies by more than the launcher costs, so the compiler here does nothing.
pub fn launcher() -> Result<()> {
    const RECORDED_FILES: usize = 500;
    let project = project(RECORDED_FILES, 100, "")?;
    let (folder, nvcc) = (project.path(), project.path().join("nvcc"));
    std::os::unix::fs::symlink("/bin/true", &nvcc)?;
    let launch = |index| {
        let mut command = deice();
        command.current_dir(folder).arg("launch").arg(&nvcc).arg("-c").arg(file_name(index));
        command
    };
    for index in 0..RECORDED_FILES {
        cost_of(&mut launch(index), 1)?;
    }
    let (bare, ours) =
        (cost_of(&mut Command::new(&nvcc), 51)?.wall, cost_of(&mut launch(0), 51)?.wall);
    let work = format!("What `deice launch` adds to a compile, with {RECORDED_FILES} on record");
    row(&work, time(ours - bare), String::new(), String::new());
    Ok(())
}

pub fn real_projects() -> Result<()> {
    for pin in PROJECTS {
        let folder = provided_by("fetch-corpus", pin)?;
        let theirs =
            cost_of(Command::new(std::env::current_exe()?).arg(PARSE_ONLY).arg(&folder), 3)?.cpu;
        let ours = check(&folder, &["--cuda", "12.8"], if theirs < 0.5 { 3 } else { 1 })?;
        let work = format!("CPU of `check`, {}", pin.replace("==", " "));
        let cost = format!("{}, {:.0} MB", time(ours.cpu), ours.peak_megabytes);
        row(
            &work,
            cost,
            format!("parsing: {}", time(theirs)),
            format!("{:.1}x", ours.cpu / theirs),
        );
    }
    Ok(())
}

/// What `check` is compared with: one thread that reads and parses each `.cu` and `.cuh` file, and drops the tree.
pub fn parse_only(folder: &Path) -> Result<()> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_cpp::LANGUAGE.into())?;
    for entry in ignore::WalkBuilder::new(folder).require_git(false).build() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "cu" || it == "cuh") {
            parser.parse(std::fs::read(&path)?, None).context("tree-sitter gave up")?;
        }
    }
    Ok(())
}

pub fn scaling() -> Result<()> {
    let cpu = |files, lines, archs: &[u32]| {
        let flags: Vec<String> =
            archs.iter().map(|it| format!("-gencode=arch=compute_{it},code=sm_{it}")).collect();
        let project = project(files, lines, &format!("cuda = \"12.8\"\nflags = {flags:?}"))?;
        anyhow::Ok(check(project.path(), &[], 3)?.cpu)
    };
    let base = cpu(10, 1000, &[80])?;
    for (work, cost) in [
        ("100 files", cpu(100, 1000, &[80])?),
        ("10,000 lines each", cpu(10, 10_000, &[80])?),
        ("10 architectures", cpu(10, 1000, &[52, 60, 61, 70, 75, 80, 86, 89, 90, 120])?),
    ] {
        let against = format!("10 files, 1,000 lines, 1 architecture: {}", time(base));
        row(
            &format!("CPU of `check`, {work}"),
            time(cost),
            against,
            format!("{:.1}x", cost / base),
        );
    }
    Ok(())
}

pub fn million_lines() -> Result<()> {
    const PAUSE: Duration = Duration::from_millis(100);
    let (large, small) = (project(1000, 1000, ONE_TARGET)?, project(1, 1000, ONE_TARGET)?);
    let cost = check(large.path(), &[], 1)?;
    let cost = format!("{} of CPU, {:.0} MB", time(cost.cpu), cost.peak_megabytes);
    row("`check`, a million lines", cost, String::new(), String::new());

    let mut alone = Editor::open(deice().arg("server"), small.path())?;
    let mut editor = Editor::open(deice().arg("server"), large.path())?;
    let (mut busy, mut idle, mut quiet_pauses) = (Vec::new(), Vec::new(), 0);
    while quiet_pauses < 20 {
        if editor.is_busy_during(PAUSE)? {
            quiet_pauses = 0;
            busy.push(editor.edit(Change::Incremental)?);
            idle.push(alone.edit(Change::Incremental)?);
        } else {
            quiet_pauses += 1;
        }
    }
    ensure!(!busy.is_empty(), "the server did not check the project in the background");
    let slowest = busy.iter().copied().fold(0.0, f64::max);
    let (busy, idle) = (median(busy), median(idle));
    let (ours, theirs) = (
        format!("{}, at worst {}", time(busy), time(slowest)),
        format!("one file: {}", time(idle)),
    );
    row(
        "Edit to diagnostics while the server checks them",
        ours,
        theirs,
        format!("{:.1}x", busy / idle),
    );
    let peak = format!("{:.0} MB", editor.megabytes("VmHWM")?);
    row("Peak memory of that server", peak, String::new(), String::new());
    Ok(())
}
