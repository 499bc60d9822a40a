//! A report as JSON. Lines and columns count from 1, columns in characters; an end is the place
//! after the last one.

use std::path::Path;

use serde_json::{Value, json};

use super::shown;
use crate::check::{Finding, Report};
use crate::rules::fixes::{Change, Fix};
use crate::text::Columns;
use crate::workspace::UnusedSuppression;

pub fn report(report: &Report, here: &Path, fixed: Option<usize>, diff: Option<String>) -> Value {
    let (parsed, total) = report.kernels();
    let mut value = json!({
        "files": report.files.len(),
        "findings": report.findings.iter().map(|other| finding(other, here)).collect::<Value>(),
        "gaps": gaps(report, here),
        "kernels": {"total": total, "parsed": parsed},
        "baselined": report.baselined.len(),
        "excluded": report.excluded.len(),
    });
    if let Some(fixed) = fixed {
        value["fixed"] = fixed.into();
    }
    if let Some(diff) = diff {
        value["diff"] = diff.into();
    }
    value
}

pub fn gaps(report: &Report, here: &Path) -> Value {
    report
        .gaps()
        .map(|gap| {
            json!({
                "file": shown(gap.span.path(), here),
                "line": gap.span.line(),
                "reason": gap.reason,
                "kind": gap.kind,
            })
        })
        .collect()
}

pub fn unused_suppression(unused: &UnusedSuppression, here: &Path) -> Value {
    let span = &unused.span;
    let column = span.source.position(span.range.start, Columns::Characters).column + 1;
    json!({
        "rule": span.text(),
        "message": unused.message,
        "file": shown(span.path(), here),
        "line": span.line(),
        "column": column,
    })
}

fn finding(finding: &Finding, here: &Path) -> Value {
    let span = &finding.span;
    let [start, end] = [span.range.start, span.range.end]
        .map(|offset| span.source.position(offset, Columns::Characters));
    let related = finding.related.iter().map(|witness| {
        json!({
            "file": shown(witness.span.path(), here),
            "line": witness.span.line(),
            "message": witness.message,
        })
    });
    let withheld = finding
        .withheld
        .iter()
        .map(|withheld| json!({"title": withheld.title, "reason": withheld.reason}));
    json!({
        "rule": finding.rule.name(),
        "severity": finding.severity(),
        "message": finding.message(),
        "file": shown(span.path(), here),
        "line": start.line + 1,
        "column": start.column + 1,
        "end_line": end.line + 1,
        "end_column": end.column + 1,
        "function": finding.owner.as_ref().map(|owner| &owner.name),
        "related": related.collect::<Value>(),
        "fixes": finding.fixes.iter().map(fix).collect::<Value>(),
        "withheld_fixes": withheld.collect::<Value>(),
    })
}

fn fix(fix: &Fix) -> Value {
    let mut value =
        json!({"title": fix.title, "kind": "source", "safe": fix.is_safe(), "caveat": fix.caveat});
    if let Change::Flags { add, remove } = &fix.change {
        value["kind"] = "flags".into();
        value["add"] = json!(add);
        value["remove"] = json!(remove);
    }
    value
}
