//! One reading of the compiler's messages, for evidence, logs and triage.

use serde_json::Value;

use crate::project::{MANIFEST, Project, Run, repository, required_nvcc};

fn failures(project: &Project, log: &str) -> Vec<Value> {
    project.write("build.log", log);
    let report: Value =
        serde_json::from_str(&project.run("log build.log --format json").stdout).unwrap();
    report["failures"].as_array().unwrap().clone()
}

#[test]
fn a_rules_signature_alone_makes_its_message_known_in_a_log() {
    let project = Project::with_rule();
    let logs = [
        "error: widget not lowered",
        "k.cu(3): error: widget not lowered",
        "cicc: giving up, widget not lowered",
        "widget not lowered, giving up",
    ]
    .map(|line| format!("nvcc -c a.cu\n{line}\nmake: *** [a.o] Error 1\n"));
    assert!(logs.iter().all(|log| failures(&project, log).is_empty()));
    project.replace(MANIFEST, "Segmentation fault", "widget not lowered");
    for log in logs {
        let [failure] = &failures(&project, &log)[..] else { panic!("{log}") };
        assert_eq!(
            (&failure["stage"], &failure["rules"][0]),
            (&"cicc".into(), &"boom".into()),
            "{log}"
        );
    }
    for quoting in [
        "+ grep 'widget not lowered' old.log",
        "a.cu(3): warning: widget not lowered",
        "    2 |   fail(\"widget not lowered\");",
        "RuntimeError: widget not lowered",
        "nvcc warning : widget not lowered",
    ] {
        assert!(failures(&project, &format!("nvcc -c a.cu\n{quoting}\n")).is_empty(), "{quoting}");
    }
}

#[test]
#[ignore = "needs nvcc"]
fn evidence_a_log_and_a_triage_give_one_message_one_cause() {
    let rule = repository().join("queries/device-initializer-address-cycle");
    let source = std::fs::read_to_string(rule.join("examples/plain.cu")).unwrap();
    let project = Project::with(&[("k.cu", &source)]);
    let mut command = project.command("triage k.cu --confirm-only --format json --nvcc");
    let run = Run::of(command.arg(required_nvcc()).args(["--", "-cubin"]));
    let triage: Value = serde_json::from_str(&run.stdout).unwrap();
    let message = triage["message"].as_str().unwrap();
    assert_eq!(triage["outcome"], "crash");
    assert_eq!(failures(&project, &format!("nvcc -c k.cu\n{message}\n"))[0]["cause"], "crash");
    let evidence = std::fs::read_to_string(rule.join("evidence.toml")).unwrap();
    assert!(evidence.contains(&format!("crash: {message}")));

    let steps = triage["steps"].as_array().unwrap();
    let [.., preprocessor, cicc] = &steps[..] else { panic!("{steps:?}") };
    assert_eq!((&preprocessor["outcome"], &cicc["outcome"]), (&"ok".into(), &"crash".into()));
    assert_eq!((&cicc["tool"], &cicc["arch"]), (&"cicc".into(), &"sm_75".into()));
    assert!(cicc["seconds"].as_f64() > Some(0.0));
}

#[cfg(unix)]
#[test]
fn a_rules_own_message_has_its_cause_in_evidence_as_in_a_log() {
    for line in ["k.cu(3): error: widget not lowered", "ptxas fatal   : widget not lowered"] {
        let project = Project::with_rule();
        project.replace(MANIFEST, "Segmentation fault", "widget not lowered");
        project.verify("", "12.4.131", &format!("echo '{line}'; exit 1"));
        assert!(project.read("rules/boom/evidence.toml").contains(&format!("crash: {line}")));
        assert_eq!(failures(&project, &format!("nvcc -c k.cu\n{line}\n"))[0]["cause"], "crash");
    }
}
