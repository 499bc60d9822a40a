//! What every command that writes a user's file keeps, and what it does when it cannot.

use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

use crate::limits::signal;
use crate::project::{MANIFEST, NAMED_OPERAND, Project, Run, entries, name};

const FIX: &str = "check --fix --cuda 12.8";
const NOBODY: u32 = 65534;
const PROTOTYPE: &str =
    "__global__ void k(int a, int b, int c, int d, int e, int f, int g, int* h);\n";
/// On CUDA 1.1, its fix edits the header too.
const WIDE: &str = "#include \"../include/k.cuh\"\n\
    __global__ void k(int a, // width\n int b, int c, int d, int e, int f, int g, int* h) { *h = a + b + c + d + e + f + g; }\n";
const MAKEFILE: &str = "F = -arch=sm_90\nall: $(patsubst %.cu,%.o,$(wildcard *.cu))\n%.o: %.cu\n\tnvcc $(F) -c $< -o $@\n";

fn fixed() -> String {
    NAMED_OPERAND.replace("%[out]", "%0")
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn set_mode(project: &Project, name: &str, mode: u32) {
    fs::set_permissions(project.path(name), Permissions::from_mode(mode)).unwrap();
}

/// Root may write anywhere, and others may not reach the build folder, so they get a copy of the program.
fn unprivileged(project: &Project, arguments: &str) -> Run {
    if !is_root() {
        return project.run(arguments);
    }
    Run::of(Command::new("cp").arg(env!("CARGO_BIN_EXE_deice")).arg(project.path("deice")))
        .expect(0, "");
    set_mode(project, "", 0o777);
    let mut command = Command::new(project.path("deice"));
    Run::of(
        command.args(arguments.split(' ')).current_dir(project.path("")).uid(NOBODY).gid(NOBODY),
    )
}

#[track_caller]
fn assert_no_temporary_file(project: &Project, folder: &str) {
    assert!(entries(&project.path(folder)).iter().all(|path| !name(path).starts_with(".deice")));
}

fn many_sources() -> (Project, Vec<String>) {
    let (project, names) =
        (Project::empty(), Vec::from_iter((100..300).map(|number| format!("s{number}.cu"))));
    names.iter().for_each(|name| project.write(name, NAMED_OPERAND));
    (project, names)
}

/// Returns once the run has begun to write, or has ended.
fn fix_under_way(project: &Project) -> Child {
    let mut child =
        project.command(FIX).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while child.try_wait().unwrap().is_none()
        && !name(&entries(&project.path(""))[0]).starts_with(".deice")
    {}
    child
}

#[test]
fn a_save_during_a_fix_is_kept() {
    let (project, names) = many_sources();
    let child = fix_under_way(&project);
    let mut editor = fs::File::options().append(true).open(project.path(&names[0])).unwrap();
    std::io::Write::write_all(&mut editor, b"// new work\n").unwrap();
    Run::from(child.wait_with_output().unwrap()).expect(0, "made 200 fixes");
    assert_eq!(project.read(&names[0]), fixed() + "// new work\n");
    assert_no_temporary_file(&project, "");
}

#[test]
fn a_signal_leaves_all_files_fixed_or_none_and_no_temporary_one() {
    let (project, names) = many_sources();
    let mut child = fix_under_way(&project);
    if child.try_wait().unwrap().is_none() {
        signal(&child, "TERM");
    }
    let status = child.wait().unwrap();
    let count = names.iter().filter(|name| project.read(name) == fixed()).count();
    assert!(
        count == names.len() || (count == 0 && status.signal() == Some(15)),
        "{count} fixed, {status}"
    );
    assert_no_temporary_file(&project, "");
}

#[test]
fn runs_of_fix_flags_at_once_all_land() {
    let project = Project::with(&[("Makefile", MAKEFILE)]);
    let stems = ["a", "b", "c", "d", "e", "f"];
    stems.iter().for_each(|stem| project.write(&format!("{stem}.cu"), ""));
    let start = |stem| {
        let mut command =
            project.command(&format!("fix-flags {stem}.cu --cuda 13.5 --add=-Xptxas=-O1"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in stems.map(start) {
        Run::from(child.wait_with_output().unwrap()).expect(0, "+= -Xptxas=-O1");
    }
    let makefile = project.read("Makefile");
    assert!(
        stems.iter().all(|stem| makefile.contains(&format!("{stem}.o: override F += -Xptxas=-O1"))),
        "{makefile}"
    );
}

#[test]
fn a_fix_over_two_files_changes_neither_if_one_cannot_be_written() {
    let source = format!("{WIDE}{}", "// padding\n".repeat(2000));
    let project = Project::with(&[("include/k.cuh", PROTOTYPE), ("src/k.cu", &source)]);
    let assert_untouched = || {
        assert_eq!([project.read("include/k.cuh"), project.read("src/k.cu")], [PROTOTYPE, &source]);
        ["include", "src"].iter().for_each(|folder| assert_no_temporary_file(&project, folder));
    };
    // There is room for the header, but not for the source.
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        "ulimit -f 8; exec \"$0\" check --fix --cuda 1.1",
        env!("CARGO_BIN_EXE_deice"),
    ]);
    Run::of(limited.current_dir(project.path(""))).expect(2, "nothing was changed: cannot write");
    assert_untouched();

    for (name, mode) in
        [("include", 0o777), ("include/k.cuh", 0o666), ("src/k.cu", 0o666), ("src", 0o555)]
    {
        set_mode(&project, name, mode);
    }
    unprivileged(&project, "check --fix --cuda 1.1").expect(2, "its folder takes no new file");
    assert_untouched();
    set_mode(&project, "src", 0o777);
    let owner = project.path("src/k.cu").metadata().unwrap().uid();
    unprivileged(&project, "check --fix --cuda 1.1").expect(0, "made 1 fix");
    assert_eq!(project.path("src/k.cu").metadata().unwrap().uid(), owner);
}

#[test]
fn a_fix_keeps_hard_links_the_owner_and_extended_attributes() {
    let project = Project::with(&[("linked.cu", NAMED_OPERAND), ("owned.cu", NAMED_OPERAND)]);
    for twin in ["twin.cu", "twin.txt"] {
        fs::hard_link(project.path("linked.cu"), project.path(twin)).unwrap();
    }
    let owned = project.path("owned.cu");
    if is_root() {
        chown(&owned, Some(NOBODY), Some(NOBODY)).unwrap();
    }
    // Not every file system has them.
    let _ = xattr::set(&owned, "user.origin", b"here");
    let identity = || {
        let metadata = owned.metadata().unwrap();
        (metadata.uid(), metadata.gid(), metadata.mode(), xattr::get(&owned, "user.origin").ok())
    };
    let before = identity();
    project.run(FIX).expect(0, "no findings");
    assert_eq!(identity(), before);
    assert_eq!(
        ["linked.cu", "twin.cu", "twin.txt", "owned.cu"].map(|name| project.read(name)),
        [(); 4].map(|()| fixed())
    );
    assert_eq!(project.path("twin.txt").metadata().unwrap().nlink(), 3);
}

#[test]
fn a_fifo_is_never_replaced_and_a_link_to_a_new_file_is_followed() {
    let project = Project::with(&[("k.cu", NAMED_OPERAND)]);
    Run::of(Command::new("mkfifo").arg(project.path("pipe"))).expect(0, "");
    project.run("triage k.cu --reduce pipe").expect(2, "a FIFO or a device");
    project
        .run("check --cuda 12.8 --write-baseline --baseline pipe")
        .expect(2, "not a regular file");
    assert!(project.path("pipe").metadata().unwrap().file_type().is_fifo());
    symlink("kept.json", project.path("link.json")).unwrap();
    project.run("check --cuda 12.8 --write-baseline --baseline link.json").expect(0, "1 added");
    assert!(project.path("link.json").is_symlink() && project.read("kept.json").contains("k.cu"));
}

#[test]
fn a_comment_moves_to_another_file_with_its_bytes_or_not_at_all() {
    let (gbk, utf8): (&[u8], &[u8]) = (b"\xBF\xED\xB6\xC8\xA1\xA0", "宽度".as_bytes());
    let holds = |bytes: &[u8], part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
    for (comment, of_header, is_moved) in [
        (gbk, &b""[..], false),
        (gbk, b"\xB8\xDF", true),
        ("é".as_bytes(), gbk, false),
        (utf8, b"", true),
    ] {
        let project = Project::with(&[("include/k.cuh", ""), ("src/k.cu", "")]);
        let (before, after) = WIDE.split_once("width").unwrap();
        fs::write(
            project.path("src/k.cu"),
            [before.as_bytes(), comment, after.as_bytes()].concat(),
        )
        .unwrap();
        fs::write(
            project.path("include/k.cuh"),
            [b"// ", of_header, b"\n", PROTOTYPE.as_bytes()].concat(),
        )
        .unwrap();
        let (status, words, home) = if is_moved {
            (0, "made 1 fix", "include/k.cuh")
        } else {
            (1, "has another encoding", "src/k.cu")
        };
        project.run("check --fix --cuda 1.1").expect(status, words);
        assert!(holds(&fs::read(project.path(home)).unwrap(), comment));
    }
}

#[test]
fn fixes_that_want_the_same_name_are_all_made() {
    let function = |number| {
        format!(
            "__device__ int f{number}(auto a, auto b, auto c, auto d, auto e, auto f, auto g, auto h, auto i, auto j) {{ return a; }}\n"
        )
    };
    let project = Project::with(&[("all.cu", &(0..25).map(function).collect::<String>())]);
    (0..110).for_each(|number| project.write(&format!("s{number}.cu"), &function(number)));
    project.run("check --fix --cuda 12.8 -- -std=c++20").expect(0, "made 135 fixes; no findings");
}

#[test]
fn a_rule_whose_fix_never_ends_is_named_and_changes_nothing() {
    let project = Project::with_rule();
    project.replace(MANIFEST, "with = \"calm\"", "with = \"0, boom\"");
    project.write("k.cu", &format!("{NAMED_OPERAND}__global__ void last() {{ boom(); }}\n"));
    project
        .run("check k.cu --fix --cuda 12.8")
        .expect(1, "the fixes of `boom` never come to an end");
    assert_eq!(project.read("k.cu"), fixed() + "__global__ void last() { boom(); }\n");
}

#[test]
fn a_fix_outside_the_project_is_named() {
    let source = "#include \"../../library/far.cuh\"\n#include \"../near.cuh\"\n";
    let project = Project::with(&[
        ("app/deice.toml", ""),
        ("app/src/k.cu", source),
        ("app/near.cuh", &NAMED_OPERAND.replace(" k(", " near(")),
        ("library/far.cuh", NAMED_OPERAND),
    ]);
    let run = Run::of(project.command(FIX).current_dir(project.path("app/src")));
    run.expect(0, "made 2 fixes").expect(0, "library/far.cuh, which is outside the project");
    assert!(!run.output.contains("near.cuh"), "{}", run.output);
}

#[test]
fn an_edit_to_a_shared_makefile_changes_only_the_source_that_was_asked_for() {
    let has_flag = |project: &Project, folder: &str| {
        Run::of(Command::new("make").arg("-nC").arg(project.path(folder)))
            .expect(0, "nvcc")
            .output
            .contains("-O0")
    };
    type Share = fn(&Project);
    let ways: [Share; 4] = [
        |project| symlink("../../x/a/Makefile", project.path("y/a/Makefile")).unwrap(),
        |project| {
            fs::hard_link(project.path("x/a/Makefile"), project.path("y/a/Makefile")).unwrap()
        },
        |project| project.write("y/a/Makefile", "include ../../x/a/Makefile\n"),
        |project| {
            fs::rename(project.path("x/a/Makefile"), project.path("common.mk")).unwrap();
            ["x/a/Makefile", "y/a/Makefile"]
                .iter()
                .for_each(|it| symlink("../../common.mk", project.path(it)).unwrap());
        },
    ];
    for share in ways {
        // The settings of neither folder lead to the other's build.
        let own =
            [("x/a/deice.toml", "build = \".\""), ("x/a/Makefile", MAKEFILE), ("x/a/k.cu", "")];
        let project = Project::with(&[&own[..], &[(".git/HEAD", ""), ("y/a/k.cu", "")]].concat());
        share(&project);
        project
            .run("fix-flags x/a/k.cu --cuda 13.5 --add=-Xptxas=-O0")
            .expect(0, "$(filter %/x/a,$(CURDIR))");
        assert_eq!([has_flag(&project, "x/a"), has_flag(&project, "y/a")], [true, false]);
    }
}

#[test]
fn where_no_guard_can_spare_the_other_folder_the_advice_does() {
    let project =
        Project::with(&[(".git/HEAD", ""), ("Makefile", MAKEFILE), ("k.cu", ""), ("b/k.cu", "")]);
    symlink("../Makefile", project.path("b/Makefile")).unwrap();
    project
        .run("fix-flags k.cu --cuda 13.5 --add=-Xptxas=-O0")
        .expect(1, "since the build of b/Makefile uses it too");
    assert_eq!(project.read("Makefile"), MAKEFILE);
}

#[test]
#[cfg(target_os = "linux")]
fn pruning_keeps_the_entries_of_files_whose_names_are_not_utf8() {
    let project = Project::empty();
    let path = |name: &[u8]| project.path("").join(std::ffi::OsStr::from_bytes(name));
    fs::write(path(b"caf\xE9.cu"), NAMED_OPERAND).unwrap();
    fs::write(path(b"caf\xE8.cu"), NAMED_OPERAND.replace(" k(", " other(")).unwrap();
    project.run("check --cuda 12.8 --write-baseline").expect(0, "2 added");
    project.run("check --cuda 12.8 --prune-baseline").expect(0, "0 removed");
    fs::remove_file(path(b"caf\xE9.cu")).unwrap();
    project.run("check --cuda 12.8 --prune-baseline").expect(0, "1 removed");
}
