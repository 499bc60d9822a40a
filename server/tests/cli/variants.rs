//! tests/variants/RULE/*.cu: each rule's cause written differently, through macros, templates and larger functions.

use std::fs;

use rayon::prelude::*;
use serde_json::Value;

use crate::project::{
    EXAMPLE, FIXED, NEAR_MISS, Project, Run, entries, installed_nvcc, name, repository,
};

pub struct Variant {
    pub rule: String,
    pub name: String,
    pub text: String,
}

impl Variant {
    pub fn all() -> Vec<Self> {
        let mut variants = Vec::new();
        for folder in entries(&repository().join("server/tests/variants")) {
            variants.extend(entries(&folder).iter().map(|file| Self {
                rule: name(&folder).into(),
                name: name(file).into(),
                text: fs::read_to_string(file).unwrap(),
            }));
        }
        variants
    }

    pub fn header(&self, key: &str) -> &str {
        let value = self.text.lines().find_map(|line| line.strip_prefix(&format!("// {key}:")));
        value
            .unwrap_or_else(|| panic!("{}/{} has no `// {key}:` line", self.rule, self.name))
            .trim()
    }

    /// Alone in a project: what `deice check` prints, and the file afterwards.
    fn check(&self, options: &str) -> (Run, String) {
        let project = Project::empty();
        project.write(&self.name, &self.text);
        let (cuda, flags) = (self.header("cuda"), self.header("flags"));
        (
            project.run(&format!("check {} {options} --cuda {cuda} -- {flags}", self.name)),
            project.read(&self.name),
        )
    }

    fn stalls(&self) -> bool {
        let manifest =
            fs::read_to_string(repository().join("queries").join(&self.rule).join("rule.toml"))
                .unwrap();
        manifest.parse::<toml::Table>().unwrap()["kind"].as_str() == Some("hang")
    }
}

/// Tries every variant before it fails, to show all that are wrong.
fn expect_all(variants: &[Variant], test: impl Fn(&Variant) -> Result<(), String> + Sync) {
    assert!(!variants.is_empty(), "there is no variant to test");
    let fault = |it: &Variant| Some(format!("{}/{}: {}", it.rule, it.name, test(it).err()?));
    let faults: Vec<String> = variants.par_iter().filter_map(fault).collect();
    assert!(
        faults.is_empty(),
        "{} of {} variants:\n{}",
        faults.len(),
        variants.len(),
        faults.join("\n")
    );
}

#[test]
fn each_gets_its_warning() {
    expect_all(&Variant::all(), |variant| {
        let (run, _) = variant.check("--format json");
        let report: Value = serde_json::from_str(&run.stdout).map_err(|_| run.output.clone())?;
        let findings = report["findings"].as_array().unwrap();
        let is_warned = |line: u64| {
            findings
                .iter()
                .filter(|it| it["rule"] == *variant.rule && it["severity"] != "info")
                .any(|finding| {
                    (finding["line"].as_u64().unwrap()..=finding["end_line"].as_u64().unwrap())
                        .contains(&line)
                })
        };
        let marked: Vec<u64> = (1..)
            .zip(variant.text.lines())
            .filter(|it| it.1.ends_with("//~ here"))
            .map(|it| it.0)
            .collect();
        if !marked.is_empty() && marked.iter().all(|&line| is_warned(line)) {
            return Ok(());
        }
        let found: Vec<String> = findings
            .iter()
            .map(|it| format!("{} {} at {}", it["severity"], it["rule"], it["line"]))
            .collect();
        Err(format!("expected a warning on lines {marked:?}, got [{}]", found.join(", ")))
    });
}

/// A stall takes 20 s of CPU time, so those are left out unless `DEICE_TEST_STALLS` is set.
#[test]
#[ignore = "needs nvcc"]
fn each_fails_on_its_release_and_compiles_once_repaired() {
    let with_stalls = std::env::var_os("DEICE_TEST_STALLS").is_some();
    let mut variants = Variant::all();
    let total = variants.len();
    variants
        .retain(|it| installed_nvcc(it.header("cuda")).is_some() && (with_stalls || !it.stalls()));
    eprintln!(
        "compiling {} of {total} variants; the others stall, or their release is not installed",
        variants.len()
    );
    expect_all(&variants, |variant| {
        // `rules verify` has the limits and reads the outcome. It needs a rule, but any will do.
        let project = Project::with_rule();
        project.remove(NEAR_MISS);
        project.write(EXAMPLE, &variant.text);
        let (_, repaired) = variant.check("--fix --unsafe-fixes");
        let is_repaired = repaired != variant.text;
        if is_repaired {
            project.write(FIXED, &repaired)
        } else {
            project.remove(FIXED)
        }

        let run = Run::of(
            project
                .command("rules verify rules --nvcc")
                .arg(installed_nvcc(variant.header("cuda")).unwrap()),
        );
        let outcome = |file| {
            run.stdout.lines().find_map(|line| Some(line.strip_prefix(file)?.split_once(": ")?.1))
        };
        // An error in the host code that nvcc generates is no fault of the variant's.
        let is_invalid = |it: &str| it.starts_with("rejected") && !it.contains(".stub.c");
        let fails = outcome(EXAMPLE).is_some_and(|it| it != "compiles" && !is_invalid(it));
        if fails && (!is_repaired || outcome(FIXED) == Some("compiles")) {
            Ok(())
        } else {
            Err(run.output.clone())
        }
    });
}
