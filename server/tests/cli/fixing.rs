//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::fs;

use crate::project::{MANIFEST, NAMED_OPERAND, Project};

const SHUFFLE: &str =
    "__global__ void k(int* v) { asm volatile(\"shfl.down.b32 %0, %0, 1, 31;\" : \"+r\"(*v)); }\n";

#[test]
fn unsafe_fixes_wait_to_be_asked_for() {
    let project = Project::with(&[("safe.cu", NAMED_OPERAND), ("unsafe.cu", SHUFFLE)]);
    project.run("check --fix --cuda 13.0 -- -c").expect(1, "made 1 fix; 1 warning.");
    assert_eq!(project.read("safe.cu"), NAMED_OPERAND.replace("%[out]", "%0"));
    assert_eq!(project.read("unsafe.cu"), SHUFFLE);
    project
        .run("check --fix --unsafe-fixes --cuda 13.0 -- -c")
        .expect(0, "made 1 fix; no findings.");
    project.run("check --unsafe-fixes").expect(2, "--fix");
}

#[test]
fn an_info_is_never_fixed_unasked() {
    let source = format!("#ifdef SOME_BUILD\n{NAMED_OPERAND}#endif\n");
    let project = Project::with(&[("k.cu", &source)]);
    project.run("check --fix --unsafe-fixes --cuda 12.8").expect(0, "made 0 fixes; 1 info.");
    assert_eq!(project.read("k.cu"), source);
}

#[test]
fn a_diff_changes_nothing() {
    let project = Project::with(&[("k.cu", NAMED_OPERAND)]);
    let run = project.run("check --diff --fix --cuda 12.8");
    let fixed = NAMED_OPERAND.replace("%[out]", "%0");
    assert_eq!(
        (run.code, run.stdout),
        (Some(1), format!("--- a/k.cu\n+++ b/k.cu\n@@ -1 +1 @@\n-{NAMED_OPERAND}+{fixed}"))
    );
    assert_eq!(project.read("k.cu"), NAMED_OPERAND);
}

#[test]
fn a_fix_keeps_the_encoding_the_line_ends_and_the_tabs() {
    let before = "// caf\u{E9}\r\n__global__ void k(int* v) {\r\n\tif (*v) goto end;\r\n\tgoto end;\r\n\tgoto end;\r\n\tend:;\r\n}";
    let after =
        before.replacen("goto end", "goto end_1", 1).replace("\tend:", "\tend:\r\n\tend_1:");
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| text.chars().map(|it| it as u8).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let project = Project::empty();
        let path = project.path("caf\u{E9} [1].cu");
        fs::write(&path, encode(before)).unwrap();
        project.run("check --fix --cuda 6.0 -- -G").expect(0, "made 1 fix");
        assert_eq!(fs::read(&path).unwrap(), encode(&after));
    }
}

#[test]
#[cfg(unix)]
fn a_fix_keeps_links_and_permissions_and_spares_read_only_files() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::with(&[("real.cu", NAMED_OPERAND)]);
    symlink("real.cu", project.path("link.cu")).unwrap();
    let set_mode = |mode| {
        fs::set_permissions(project.path("real.cu"), fs::Permissions::from_mode(mode)).unwrap()
    };
    set_mode(0o444);
    project.run("check link.cu --fix --cuda 12.8").expect(2, "is read-only");
    assert_eq!(project.read("real.cu"), NAMED_OPERAND);
    set_mode(0o750);
    project.run("check --fix --cuda 12.8").expect(0, "made 1 fix");
    assert!(project.path("link.cu").is_symlink());
    assert_eq!(project.path("real.cu").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_fix_that_breaks_the_code_is_left_out_however_many_others_there_are() {
    let project = Project::with_rule();
    project.replace(MANIFEST, "with = \"calm\"", "with = \"calm(\"");
    let others: String = (0..120)
        .map(|n| NAMED_OPERAND.replace(" k(", &format!(" k{n}(")).replace("out", &format!("o{n}")))
        .collect();
    project.write("k.cu", &format!("{others}__global__ void last() {{ boom(); }}\n"));
    project.run("check k.cu --fix --cuda 12.8").expect(1, "made 120 fixes; 1 warning.");
    assert!(project.read("k.cu").ends_with("{ boom(); }\n"));
}
