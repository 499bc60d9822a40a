//! The rules in queries/.

use std::fs;

use regex::Regex;

use crate::project::{Project, entries, name, repository};

/// `rules test` validates each rule in full, which a normal start does not.
#[test]
fn every_rule_is_valid_and_passes_its_tests() {
    let count = entries(&repository().join("queries")).len();
    Project::empty().run("rules test").expect(0, &format!("{count} rules tested: 0 mistakes"));
}

/// That the records are current and agree with the rule is part of `rules test`.
#[test]
fn evidence_covers_every_installable_release() {
    let installer = fs::read_to_string(repository().join("scripts/install-toolkit")).unwrap();
    let entry = Regex::new(r"\[\d+\.\d+\]=(\d+\.\d+\.\d+)").unwrap();
    let builds: Vec<&str> =
        entry.captures_iter(&installer).map(|found| found.get(1).unwrap().as_str()).collect();
    assert!(
        builds.len() >= 14,
        "the table of builds in scripts/install-toolkit was not understood"
    );

    let mut lacking = Vec::new();
    for rule in entries(&repository().join("queries")) {
        let evidence: toml::Table =
            fs::read_to_string(rule.join("evidence.toml")).unwrap_or_default().parse().unwrap();
        let manifest: toml::Table =
            fs::read_to_string(rule.join("rule.toml")).unwrap().parse().unwrap();
        let is_of_ptxas = manifest["stage"].as_str() == Some("ptxas")
            && manifest["basis"].as_str() == Some("measured");
        // Of these releases, only ptxas can be installed.
        let is_whole =
            |build: &str| !["11.7.", "12.3.", "12.5."].iter().any(|it| build.starts_with(it));
        let files = entries(&rule.join("examples"));
        for example in files
            .iter()
            .map(|it| name(it))
            .filter(|it| it.ends_with(".cu") && !it.ends_with(".fixed.cu"))
        {
            let record =
                evidence.get("files").and_then(|files| files.get(format!("examples/{example}")));
            let missing: Vec<_> = builds
                .iter()
                .filter(|build| is_of_ptxas || is_whole(build))
                .filter(|build| record.and_then(|it| it.get(build)).is_none())
                .collect();
            if !missing.is_empty() {
                lacking.push(format!("{}/examples/{example}: {missing:?}", name(&rule)));
            }
        }
    }
    let advice = "run `deice rules verify queries --nvcc $(scripts/install-toolkit all)`";
    assert!(lacking.is_empty(), "no evidence for these; {advice}\n{}", lacking.join("\n"));
}

#[test]
fn the_list_comes_as_text_and_as_json() {
    let project = Project::empty();
    project.run("rules").expect(0, "ten-auto-parameters (cudafe++, CUDA 12.0 to 13.1)");
    let listed: serde_json::Value =
        serde_json::from_str(&project.run("rules --format json").stdout).unwrap();
    assert_eq!(
        listed["rules"].as_array().unwrap().len(),
        entries(&repository().join("queries")).len()
    );
}

#[test]
fn they_cannot_be_blessed_without_their_folder() {
    Project::empty().run("rules test --bless").expect(2, "name the folder");
}
