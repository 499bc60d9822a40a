//! SARIF 2.1.0. A gap is a notification of the run, since it says nothing against the code.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{GAP, Message, Results, level, start_of, with_slashes};
use crate::fixes::Fix;
use crate::text::Span;

const ROOT: &str = "%SRCROOT%";

pub fn log(results: &Results) -> Value {
    let here = results.here.as_path();
    let (gaps, messages): (Vec<Message>, Vec<Message>) =
        results.messages().partition(|it| it.finding.is_none() && it.code == GAP);
    let by_code: BTreeMap<&str, &Message> = messages.iter().map(|it| (it.code, it)).collect();
    let index_of = |code| by_code.keys().position(|&it| it == code);
    let notification = |gap: &Message| json!({"descriptor": {"id": GAP}, "level": "note", "message": text(&gap.text), "locations": [location(&gap.span, here)]});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "deice",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": by_code.values().map(|it| descriptor(it)).collect::<Value>(),
                "notifications": [{"id": GAP, "shortDescription": {"text": "Something was not analysed"}}],
            }},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": gaps.iter().map(notification).collect::<Value>()}],
            "originalUriBaseIds": {ROOT: {"uri": format!("{}/", file_uri(here).trim_end_matches('/'))}},
            "columnKind": "unicodeCodePoints",
            "results": messages.iter().map(|it| result(it, index_of(it.code), here)).collect::<Value>(),
        }],
    })
}

fn descriptor(message: &Message) -> Value {
    let Some(rule) = message.finding.map(|finding| &finding.rule) else {
        return json!({"id": message.code, "shortDescription": {"text": "A suppression that silences nothing"}});
    };
    json!({
        "id": rule.name(),
        "shortDescription": {"text": rule.manifest.summary},
        "help": {"text": format!("{}. See `deice explain {}`.", rule.manifest.summary, rule.name()), "markdown": rule.page()},
    })
}

fn result(message: &Message, rule_index: Option<usize>, here: &Path) -> Value {
    let mut result = json!({
        "ruleId": message.code,
        "ruleIndex": rule_index,
        "level": level(message.severity),
        "message": text(&message.text),
        "locations": [location(&message.span, here)],
    });
    let Some(finding) = message.finding else { return result };
    if let Some(owner) = &finding.owner {
        result["locations"][0]["logicalLocations"] = json!([{"name": owner.name, "kind": "function"}]);
    }
    let related = finding.related.iter().enumerate().map(|(id, it)| {
        json!({"id": id, "physicalLocation": location(&it.span, here)["physicalLocation"], "message": text(&it.message)})
    });
    result["relatedLocations"] = related.collect();
    result["fixes"] = finding.fixes.iter().filter(|it| !it.edits().is_empty()).map(|it| fix(it, here)).collect();
    result
}

fn fix(fix: &Fix, here: &Path) -> Value {
    let mut by_file: BTreeMap<&Path, Vec<Value>> = BTreeMap::new();
    for edit in fix.edits() {
        let replacement = json!({"deletedRegion": region(&edit.span), "insertedContent": {"text": edit.text}});
        by_file.entry(edit.span.path()).or_default().push(replacement);
    }
    let changes =
        by_file.into_iter().map(|(path, all)| json!({"artifactLocation": artifact(path, here), "replacements": all}));
    let caveat = fix.caveat.as_ref().map(|caveat| format!(": {caveat}")).unwrap_or_default();
    json!({"description": text(&format!("{}{caveat}", fix.title)), "artifactChanges": changes.collect::<Value>()})
}

/// Viewers take `[text](target)` in a message for a link, which code such as `f[i](x)` is not.
fn text(message: &str) -> Value {
    let plain = if message.contains("](") { message.replace('[', "\\[").replace(']', "\\]") } else { message.into() };
    json!({"text": plain})
}

fn location(span: &Span, here: &Path) -> Value {
    json!({"physicalLocation": {"artifactLocation": artifact(span.path(), here), "region": region(span)}})
}

fn region(span: &Span) -> Value {
    let ((line, column), (end_line, end_column)) = (start_of(span), start_of(&span.end()));
    json!({"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column})
}

fn artifact(path: &Path, here: &Path) -> Value {
    match path.starts_with(here) {
        true => json!({"uri": encoded(&with_slashes(path, here)), "uriBaseId": ROOT}),
        false => json!({"uri": file_uri(path)}),
    }
}

fn file_uri(path: &Path) -> String {
    let path = encoded(&with_slashes(path, Path::new("")));
    match path.strip_prefix("//") {
        Some(share) => format!("file://{share}"),
        None if path.starts_with('/') => format!("file://{path}"),
        None => format!("file:///{}", path.replacen("%3A", ":", 1)),
    }
}

fn encoded(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    utf8_percent_encode(path, RESERVED).to_string()
}
