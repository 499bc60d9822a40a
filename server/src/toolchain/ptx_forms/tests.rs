//! Holds deice's answers to those of ptxas, with no compiler. A form's own line is a real
//! instruction, so these tests also show whether the other forms that it matches claim too much.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::table::{TEXT, groups};
use super::*;
use crate::check::{Finding, check};
use crate::fuzzing::SingleFile;
use crate::rules::Rules;
use crate::rules::fixes::Change;
use crate::syntax::SourceFile;
use crate::toolchain::{Flags, Sourced, Target};

/// Each measured release, with the targets that its ptxas lists.
fn measured() -> Vec<(Release, Vec<Arch>)> {
    let lines = TEXT.lines().filter_map(|line| line.strip_prefix("release ")?.split_once(": "));
    let archs = |list: &str| list.split(", ").map(|name| name.parse().unwrap()).collect();
    lines.map(|(release, list)| (release.parse().unwrap(), archs(list))).collect()
}

/// A form as the instruction that ptxas was given, but for the length of its vectors.
fn instruction_of(form: &str) -> String {
    crate::text::pattern!(r"\.~[\w:]+|[()!]|\*\d+").replace_all(form, "").into_owned()
}

fn rejection(instructions: &[&str], releases: &[&str], arch: &str) -> Option<PtxRejection> {
    let mut targets = PtxTargets::default();
    for release in releases {
        targets.add(release.parse().unwrap(), Some(arch.parse().unwrap()));
    }
    PtxForms::of(instructions.iter().copied()).rejection(&targets, |place| instructions[place])
}

fn advised(instruction: &str, release: &str, arch: &str) -> Option<String> {
    rejection(&[instruction], &[release], arch).map(|it| it.advised.to_string())
}

/// The findings of both rules on a kernel with this body.
fn findings(body: &str, release: Release, arch: Arch) -> Vec<Finding> {
    let text = format!("__global__ void k() {{\n{body}\n}}\n");
    let project = SingleFile::new("k.cu", text.as_bytes()).unwrap();
    let flags = Flags::parse(&["-cubin".into(), format!("-arch={arch}")], Path::new("/project"));
    let target = Target {
        release: Some(Sourced::new(release, "")),
        flags: Some(Sourced::new(Arc::new(flags.unwrap()), "")),
        ..Target::default()
    };
    let rules = Rules::built_in().filtered(|rule| rule.name().starts_with("ptx-needs-"));
    check(&SourceFile::new(Arc::clone(&project.0)), &[target], &rules, &project).findings
}

#[test]
fn each_release_has_the_targets_that_its_ptxas_lists() {
    assert!(measured().len() >= 18);
    for (release, archs) in measured() {
        let known: BTreeSet<Arch> = Arch::all_of(release).collect();
        assert_eq!(known, archs.into_iter().collect(), "{release}");
    }
}

#[test]
fn every_form_is_rejected_just_where_ptxas_rejects_it() {
    let (mut mistakes, mut count) = (BTreeSet::new(), 0);
    let mut builds = Vec::new();
    for (release, archs) in measured() {
        let targets_of = |&arch: &Arch| {
            let mut targets = PtxTargets::default();
            targets.add(release, Some(arch));
            (arch, targets)
        };
        builds.push((release, archs.iter().map(targets_of).collect::<Vec<_>>()));
    }
    for (history, lines) in groups() {
        for text in lines.map(instruction_of) {
            let forms = PtxForms::of([text.as_str()].into_iter());
            count += 1;
            for (release, archs) in &builds {
                let accepted = history.accepted(*release);
                // Where the release lacks the instruction, a warning would be true but is not owed.
                if accepted.is_empty() {
                    continue;
                }
                for (arch, targets) in archs {
                    if forms.is_rejected(targets) == accepted.contains(*arch) {
                        mistakes.insert(format!("{text} on {release}"));
                    }
                }
            }
        }
    }
    assert!(count > 500 && mistakes.is_empty(), "{mistakes:#?}");
}

/// Through the rules themselves, for one form of each distinct answer.
#[test]
fn the_rules_warn_once_and_advise_and_guard_as_ptxas_answers() {
    let chosen = ["11.8", "12.8", "12.9", "13.5"].map(|name| name.parse::<Release>().unwrap());
    for (release, archs) in measured().into_iter().filter(|(it, _)| chosen.contains(it)) {
        // Each statement that needs a guard, with the targets that accept it.
        let mut guarded: Vec<(String, Archs)> = Vec::new();
        for (history, mut lines) in groups() {
            let accepted = history.accepted(release);
            let rejecting = archs.iter().rfind(|&&arch| !accepted.contains(arch));
            let Some(&arch) = rejecting.filter(|_| !accepted.is_empty()) else { continue };
            let statement =
                format!("asm volatile(\"{};\");", instruction_of(lines.next().unwrap()));
            let found = findings(&statement, release, arch);
            let [finding] = &found[..] else { panic!("{statement} on {release}, {arch}") };
            let [guard, flags] = &finding.fixes[..] else { panic!("{statement}") };

            let Change::Flags { add, .. } = &flags.change else { panic!("{statement}") };
            let advised: Arch = add[0].rsplit('=').next().unwrap().parse().unwrap();
            assert!(archs.contains(&advised) && accepted.contains(advised), "{statement}");
            assert!(finding.message().contains(&advised.to_string()), "{statement}");
            guarded.push((guard.edits()[0].text.clone(), accepted));
        }
        // A marker that no target has shows which guards are on.
        for &arch in &archs {
            let marker = if arch.to_string() == "sm_90a" { "tcgen05.fence" } else { "wgmma.fence" };
            let mut targets = PtxTargets::default();
            targets.add(release, Some(arch));
            if !PtxForms::of([marker].into_iter()).is_rejected(&targets) {
                continue;
            }
            let block = |(guard, _): &(String, Archs)| {
                format!("{}\nasm volatile(\"{marker};\");\n#endif\n", guard.trim())
            };
            let body: String = guarded.iter().map(block).collect();
            let on: Vec<usize> =
                findings(&body, release, arch).iter().map(|it| it.span.line() / 3 - 1).collect();
            for (index, (guard, accepted)) in guarded.iter().enumerate() {
                let is_on = on.contains(&index);
                assert_eq!(is_on, accepted.contains(arch), "{guard} on {release}, {arch}");
            }
        }
    }
}

#[test]
fn layout_does_not_matter_but_the_order_of_types_does() {
    let needs = |text| advised(text, "12.9", "sm_75");
    assert_eq!(needs("cvt .rn .bf16 .u32 %0:h, %1:r").unwrap(), "sm_90");
    assert_eq!(needs("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16{%0:r}").unwrap(), "sm_80");
    assert_eq!(needs("cvt.rn.satfinite.e4m3x2.f16x2 a, b").unwrap(), "sm_89");
    assert_eq!(needs("cvt.rn.bf16.f16 a, b").unwrap(), "sm_90");
    assert_eq!(needs("add.f32.f16 a, b, c").unwrap(), "sm_100");
    assert_eq!(needs("add.f16.f32 a, b, c"), None);
    assert_eq!(needs("max.f32 a, b, (1, 2)"), None);
    assert_eq!(needs("mov.u32 a, %clusterid_copy"), None);
}

#[test]
fn a_statement_is_named_after_its_strictest_part() {
    let name = |instructions| rejection(instructions, &["12.9"], "sm_75").unwrap().instruction;
    assert_eq!(name(&["cp.async.wait_all", "elect.sync a|p, -1"]), "`elect.sync`");
    assert_eq!(name(&["max.NaN.f32 a, b, c, d"]), "`max.NaN.f32` with 4 operands");
    assert_eq!(name(&["mov.u32 a, %clusterid.y"]), "`%clusterid`");
}

#[test]
fn advice_suits_every_release_and_keeps_the_chip() {
    let fp8 = "cvt.rn.satfinite.e4m3x2.f32 a, b, c";
    assert_eq!(advised(fp8, "12.0", "sm_89").unwrap(), "sm_90");
    assert_eq!(advised(fp8, "12.1.105", "sm_89"), None);
    assert_eq!(rejection(&[fp8], &["12.4", "11.8"], "sm_80").unwrap().advised, Arch::plain(90));
    assert_eq!(advised(fp8, "11.4", "sm_80"), None);

    let fp4 = "cvt.rn.satfinite.e2m1x2.f32 a, b, c";
    assert_eq!(advised(fp4, "13.0", "sm_120").unwrap(), "sm_120a");
    assert_eq!(advised(fp4, "13.0", "sm_90").unwrap(), "sm_100a");
    // 13.0 calls sm_101 sm_110.
    assert_eq!(advised("tcgen05.ld.red", "13.0", "sm_90").unwrap(), "sm_103a");
}
