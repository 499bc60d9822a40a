//! A triage as JSON.

use std::path::Path;

use serde_json::{Value, json};

use crate::cli::shown;
use crate::driver::StepRun;
use crate::facts::Witness;
use crate::file_triage::FileTriage;
use crate::rules::fixes::Change;
use crate::text::{Columns, Edit, Span};
use crate::toolchain::{Cause, Signal};
use crate::triage::{Build, Culprit, Incident, Remedy, Workaround, as_words};

pub fn triage(result: &FileTriage, here: &Path) -> Value {
    let triage = &result.triage;
    // Each failure's likeliest culprit comes before any second one.
    let mut culprits: Vec<(usize, usize, &Culprit)> = Vec::new();
    for (failure, incident) in triage.incidents().enumerate() {
        culprits.extend(
            incident.culprits.iter().enumerate().map(|(rank, culprit)| (rank, failure, culprit)),
        );
    }
    culprits.sort_by_key(|&(rank, failure, _)| (rank, failure));
    let failures = triage.incidents().filter(|incident| !incident.verdict.compiles());
    let refuted = result
        .refuted
        .iter()
        .map(|finding| with(place(&finding.span, here), json!({"rule": finding.rule.name()})));
    let tried = triage
        .trials
        .iter()
        .map(|trial| json!({"change": trial.change, "outcome": trial.verdict.name()}));
    let culprits = culprits.iter().map(|&(_, failure, found)| culprit(found, failure, here));
    let workarounds = triage.workarounds.iter().map(|found| workaround(found, &triage.build, here));
    let rest = json!({
        "culprits": culprits.collect::<Value>(),
        "workarounds": workarounds.collect::<Value>(),
        "compiler_runs": triage.compiler_runs,
        "cuda": triage.build.release.to_string(),
        "nvcc": triage.build.program.display().to_string(),
        "configuration": result.target.configuration,
        "rate": {"failures": triage.rate.failures, "runs": triage.rate.runs},
        "failures": failures.map(incident).collect::<Value>(),
        "tried": tried.collect::<Value>(),
        "refuted": refuted.collect::<Value>(),
        "steps": triage.first.verdict.steps.iter().map(step).collect::<Value>(),
        "doubts": result.doubts.iter().map(ToString::to_string).collect::<Value>(),
        "workaround_search": triage.workaround_search,
        "untried": triage.untried.iter().map(|way| way.description()).collect::<Value>(),
        "interrupted": triage.is_partial,
    });
    let mut whole = with(incident(&triage.first), rest);
    if result.is_not_reproduced() {
        whole["outcome"] = "not-reproduced".into();
    }
    whole
}

fn with(mut object: Value, more: Value) -> Value {
    if let (Some(object), Value::Object(more)) = (object.as_object_mut(), more) {
        object.extend(more);
    }
    object
}

fn incident(Incident { verdict, kernel, instance, .. }: &Incident) -> Value {
    let instance = instance.as_ref().map(|instance| {
        let (time, memory) = instance.shares();
        json!({"name": instance.name, "time_percent": time, "memory_percent": memory})
    });
    json!({
        "outcome": verdict.name(),
        "stage": verdict.stage(),
        "kernel": kernel,
        "instance": instance,
        "arch": verdict.arch.map(|arch| arch.to_string()),
        "signal": match verdict.signal { Some(Signal::Unix(number)) => Some(number), _ => None },
        "message": verdict.outcome.failure().map(|failure| &failure.key_line),
    })
}

fn place(span: &Span, here: &Path) -> Value {
    json!({"file": shown(span.path(), here), "line": span.line(), "end_line": span.end().line()})
}

fn culprit(culprit: &Culprit, failure: usize, here: &Path) -> Value {
    let list = |all: &[Witness]| {
        all.iter()
            .map(|witness| with(place(&witness.span, here), json!({"message": witness.message})))
            .collect::<Value>()
    };
    let more = json!({
        "failure": failure,
        "function": culprit.function,
        "calls": list(&culprit.calls),
        "macros": list(&culprit.macros),
        "rule": culprit.rule,
        "instruction": culprit.instruction,
        "probed": culprit.is_probed,
    });
    with(place(&culprit.span, here), more)
}

fn workaround(workaround: &Workaround, original: &Build, here: &Path) -> Value {
    let words = |flags: &[String]| flags.iter().flat_map(|flag| as_words(flag)).collect::<Value>();
    let (kind, more) = match &workaround.remedy {
        Remedy::Toolkit { nvcc, release, .. } => {
            ("toolkit", json!({"cuda": release.to_string(), "nvcc": nvcc.display().to_string()}))
        }
        Remedy::Fix(fix) => match &fix.change {
            Change::Flags { add, remove } => (
                "flags",
                json!({"flags": words(add), "remove": words(remove), "caveat": fix.caveat}),
            ),
            Change::Source { edits, .. } => {
                let edits: Value = edits.iter().map(|made| edit(made, here)).collect();
                ("source", json!({"edits": edits, "caveat": fix.caveat}))
            }
        },
    };
    let (title, costs) = (workaround.title(), &workaround.costs);
    let environment: Value = workaround.variable(original).into_iter().collect();
    let common = json!({"kind": kind, "title": title, "flags": [], "environment": environment, "costs": costs});
    with(common, more)
}

fn edit(Edit { span, text }: &Edit, here: &Path) -> Value {
    let [column, end_column] = [span.range.start, span.range.end]
        .map(|at| span.source.position(at, Columns::Characters).column + 1);
    with(place(span, here), json!({"column": column, "end_column": end_column, "text": text}))
}

fn step(run: &StepRun) -> Value {
    json!({
        "tool": run.step.tool(),
        "arch": run.step.arch().map(|arch| arch.to_string()),
        "outcome": run.outcome.cause().map_or("ok", Cause::name),
        "seconds": run.time.as_millis() as f64 / 1000.0,
        "peak_mib": run.peak_memory_bytes.map(|bytes| bytes >> 20),
    })
}
