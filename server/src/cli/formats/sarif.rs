//! SARIF 2.1.0. A gap is a notification of the run, since it says nothing against the code.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::{GAP, Message, Results, level, start_of, top_of_checkout};
use crate::rules::fixes::Fix;
use crate::text::Span;

const ROOT: &str = "%SRCROOT%";

pub fn log(results: &Results) -> Value {
    let top = &top_of_checkout(&results.here);
    let (gaps, messages): (Vec<Message>, Vec<Message>) =
        results.messages().partition(|message| message.finding.is_none() && message.code == GAP);
    let by_code: BTreeMap<&str, &Message> =
        messages.iter().map(|message| (message.code, message)).collect();
    let index_of = |code| by_code.keys().position(|&key| key == code);
    let notification = |gap: &Message| {
        json!({
            "descriptor": {"id": GAP},
            "level": "note",
            "message": text(&gap.text),
            "locations": [location(&gap.span, top)],
        })
    };
    let results_of_run: Value =
        messages.iter().map(|message| result(message, index_of(message.code), top)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "deice",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": by_code.values().map(|message| descriptor(message)).collect::<Value>(),
                "notifications": [{
                    "id": GAP,
                    "shortDescription": {"text": "Something was not analysed"},
                }],
            }},
            "invocations": [{
                "executionSuccessful": results.report.ensure_no_panic().is_ok(),
                "toolExecutionNotifications": gaps.iter().map(notification).collect::<Value>(),
            }],
            "originalUriBaseIds": {
                ROOT: {"uri": format!("{}/", file_uri(top).trim_end_matches('/'))},
            },
            "columnKind": "unicodeCodePoints",
            "results": results_of_run,
        }],
    })
}

/// GitHub requires all three texts.
fn descriptor(message: &Message) -> Value {
    let Some(rule) = message.finding.map(|finding| &finding.rule) else {
        return json!({
            "id": message.code,
            "shortDescription": description("A suppression that silences nothing"),
            "fullDescription": description(
                "A `deice: ignore` comment names a rule that finds nothing there on any release \
                 or target."
            ),
            "help": description("Remove the name from the comment."),
        });
    };
    let (name, summary, stage) = (rule.name(), &rule.manifest.summary, rule.manifest.stage.name());
    let mut help = text(&format!("{summary}. See `deice explain {name}`."));
    help["markdown"] = rule.page().into();
    let in_full = format!("{summary}. {stage} fails on it in CUDA {}.", rule.releases());
    json!({
        "id": name,
        "shortDescription": description(summary),
        "fullDescription": description(&in_full),
        "help": help,
    })
}

/// GitHub takes 1,024 characters, and escapes may double these.
fn description(words: &str) -> Value {
    const MAX_CHARACTERS: usize = 512;
    text(&words.chars().take(MAX_CHARACTERS).collect::<String>())
}

fn result(message: &Message, rule_index: Option<usize>, top: &Path) -> Value {
    let mut result = json!({
        "ruleId": message.code,
        "ruleIndex": rule_index,
        "level": level(message.severity),
        "message": text(&message.text),
        "locations": [location(&message.span, top)],
    });
    let Some(finding) = message.finding else { return result };
    if let Some(owner) = &finding.owner {
        result["locations"][0]["logicalLocations"] =
            json!([{"name": owner.name, "kind": "function"}]);
    }
    let related = finding.related.iter().enumerate().map(|(id, related)| {
        json!({
            "id": id,
            "physicalLocation": location(&related.span, top)["physicalLocation"],
            "message": text(&related.message),
        })
    });
    result["relatedLocations"] = related.collect();
    result["fixes"] = finding
        .fixes
        .iter()
        .filter(|fix| !fix.edits().is_empty())
        .map(|other| fix(other, top))
        .collect();
    result
}

fn fix(fix: &Fix, top: &Path) -> Value {
    let mut by_file: BTreeMap<&Path, Vec<Value>> = BTreeMap::new();
    for edit in fix.edits() {
        let replacement =
            json!({"deletedRegion": region(&edit.span), "insertedContent": {"text": edit.text}});
        by_file.entry(edit.span.path()).or_default().push(replacement);
    }
    let changes = by_file
        .into_iter()
        .map(|(path, all)| json!({"artifactLocation": artifact(path, top), "replacements": all}));
    let caveat = fix.caveat.as_ref().map(|caveat| format!(": {caveat}")).unwrap_or_default();
    json!({
        "description": text(&format!("{}{caveat}", fix.title)),
        "artifactChanges": changes.collect::<Value>(),
    })
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link, which code such as `f[i](x)`
/// is not.
fn text(message: &str) -> Value {
    let message = message.replace('{', "{{").replace('}', "}}");
    let plain = if message.contains("](") {
        message.replace('[', "\\[").replace(']', "\\]")
    } else {
        message
    };
    json!({"text": plain})
}

fn location(span: &Span, top: &Path) -> Value {
    json!({
        "physicalLocation": {
            "artifactLocation": artifact(span.path(), top),
            "region": region(span),
        },
    })
}

fn region(span: &Span) -> Value {
    let ((line, column), (end_line, end_column)) = (start_of(span), start_of(&span.end()));
    json!({"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column})
}

fn artifact(path: &Path, top: &Path) -> Value {
    match path.strip_prefix(top) {
        Ok(relative) => json!({"uri": encoded(relative), "uriBaseId": ROOT}),
        Err(_) => json!({"uri": file_uri(path)}),
    }
}

fn file_uri(path: &Path) -> String {
    let path = encoded(path);
    match path.strip_prefix("//") {
        Some(share) => format!("file://{share}"),
        None if path.starts_with('/') => format!("file://{path}"),
        None => format!("file:///{}", path.replacen("%3A", ":", 1)),
    }
}

/// By its bytes, which need not be UTF-8.
fn encoded(path: &Path) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let parts =
        path.as_os_str().as_encoded_bytes().split(|&byte| std::path::is_separator(byte.into()));
    parts.map(|part| percent_encode(part, RESERVED).to_string()).collect::<Vec<_>>().join("/")
}
