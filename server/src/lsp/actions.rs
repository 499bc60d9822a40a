//! Quick-fixes, advice on flags, suppressions and fix-all.

use std::path::Path;

use similar::{DiffTag, TextDiff};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionContext, CodeActionDisabled, CodeActionKind, CodeActionTriggerKind, Command, Range,
};

use super::commands::{SHOW_ADVICE, TRIAGE};
use super::compiler::Remark;
use super::diagnostics::{Shown, View};
use super::documents::Document;
use crate::check::Severity;
use crate::fixes::{Change, Fix};
use crate::text::{Edit, Span};
use crate::workspace::{Repair, Rewritten};

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.deice");

/// `repair` makes the document's safe fixes; it checks the file again, so it runs only when the user asks.
pub fn offer(
    view: &View,
    range: Range,
    context: &CodeActionContext,
    repair: impl FnOnce() -> Option<Repair>,
) -> Vec<CodeAction> {
    let mut actions = Vec::new();
    if is_requested(context, &CodeActionKind::QUICKFIX) {
        let predicted: Vec<_> = view.touching(range).flat_map(|shown| quick_fixes(view, shown)).collect();
        actions.extend(view.remarks_touching(range).flat_map(|(at, remark)| workarounds(view, at, remark)));
        actions.retain(|action| predicted.iter().all(|it| it.title != action.title));
        actions.extend(predicted);
    }
    if wants_fix_all(context) && view.findings.iter().any(has_safe_fix) {
        actions.extend(repair().filter(|repair| !repair.files.is_empty()).map(|repair| fix_all(view, &repair)));
    }
    actions.retain(|action| action.disabled.is_none() || view.editor.features.disabled_actions);
    actions
}

pub fn wants_fix_all(context: &CodeActionContext) -> bool {
    let is_cursor_move = context.only.is_none() && context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    is_requested(context, &FIX_ALL) && !is_cursor_move
}

/// Never for the actions that an editor runs on save: a workspace's settings can ask for those.
pub fn may_offer_triage(context: &CodeActionContext, is_on_problem: bool) -> bool {
    let is_automatic = context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    is_requested(context, &CodeActionKind::QUICKFIX) && (!is_automatic || is_on_problem && context.only.is_none())
}

pub fn triage(document: &Document, unit: &Path) -> CodeAction {
    let title = match unit == document.path() {
        true => "Triage this file with nvcc".into(),
        false => format!("Triage {}, which includes this file", unit.file_name().unwrap_or_default().display()),
    };
    CodeAction { kind: Some(CodeActionKind::QUICKFIX), ..commanding(title, TRIAGE, document.uri.to_string()) }
}

fn commanding(title: String, command: &str, argument: String) -> CodeAction {
    let command = Command::new(title.clone(), command.into(), Some(vec![argument.into()]));
    CodeAction { title, command: Some(command), ..Default::default() }
}

fn workarounds(view: &View, at: &Span, remark: &Remark) -> Vec<CodeAction> {
    let advice = remark.advice.iter().map(|(title, advice)| commanding(title.clone(), SHOW_ADVICE, advice.clone()));
    let diagnostics = Some(vec![view.presenter().remark(at, remark)]);
    let finish =
        |action| CodeAction { kind: Some(CodeActionKind::QUICKFIX), diagnostics: diagnostics.clone(), ..action };
    remark.fixes.iter().map(|fix| of_fix(view, fix)).chain(advice).map(finish).collect()
}

/// Kinds form a tree: `source` asks for `source.fixAll.deice` too.
fn is_requested(context: &CodeActionContext, kind: &CodeActionKind) -> bool {
    let covers = |wanted: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(wanted.as_str());
        wanted.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    context.only.as_ref().is_none_or(|only| only.iter().any(covers))
}

fn has_safe_fix(Shown { at, finding }: &Shown) -> bool {
    *at == finding.span && finding.severity() > Severity::Info && finding.fixes.iter().any(Fix::is_safe)
}

fn quick_fixes(view: &View, shown: &Shown) -> Vec<CodeAction> {
    let finding = &shown.finding;
    let mut actions: Vec<CodeAction> = finding.fixes.iter().map(|fix| of_fix(view, fix)).collect();
    // An editor applies a preferred fix without asking only if there is just one.
    let best = finding.fixes.iter().zip(&actions).position(|(fix, action)| fix.is_safe() && action.edit.is_some());
    if let Some(best) = best {
        actions[..=best].rotate_right(1);
        actions[0].is_preferred = Some(true);
    }
    actions.extend(finding.withheld.iter().map(|it| disabled(it.title.clone(), it.reason.clone())));
    let place = match shown.at == finding.span {
        true => "on this line".to_owned(),
        false => format!("at {}", view.editor.describe(&finding.span)),
    };
    actions.push(editing(view, format!("Ignore {} {place}", finding.rule.name()), &[finding.suppression()]));
    let diagnostic = view.diagnostic(shown);
    for action in &mut actions {
        action.kind = Some(CodeActionKind::QUICKFIX);
        action.diagnostics = Some(vec![diagnostic.clone()]);
    }
    actions
}

fn of_fix(view: &View, fix: &Fix) -> CodeAction {
    match (&fix.change, &fix.caveat) {
        (Change::Source { edits, .. }, None) => editing(view, fix.title.clone(), edits),
        (Change::Source { edits, .. }, Some(why)) => editing(view, format!("{} (unsafe: {why})", fix.title), edits),
        (Change::Flags { add, remove }, caveat) => {
            let title = format!("{} (advice)", fix.title);
            let arguments = vec![advice(add, remove, caveat.as_deref()).into()];
            let command = Command::new(title.clone(), SHOW_ADVICE.into(), Some(arguments));
            CodeAction { title, command: Some(command), ..Default::default() }
        }
    }
}

fn advice(add: &[String], remove: &[String], caveat: Option<&str>) -> String {
    let steps = [("remove", remove), ("add", add)].into_iter().filter(|(_, flags)| !flags.is_empty());
    let steps: Vec<String> = steps.map(|(verb, flags)| format!("{verb} `{}`", flags.join(" "))).collect();
    let cost = caveat.map(|caveat| format!(" The cost: {caveat}.")).unwrap_or_default();
    format!("In your build's nvcc flags, and in deice's `flags` setting, {}.{cost}", steps.join(" and "))
}

fn editing(view: &View, title: String, edits: &[Edit]) -> CodeAction {
    match view.editor.workspace_edit(edits) {
        Ok(edit) => CodeAction { title, edit: Some(edit), ..Default::default() },
        Err(reason) => disabled(title, reason),
    }
}

fn disabled(title: String, reason: String) -> CodeAction {
    CodeAction { title, disabled: Some(CodeActionDisabled { reason }), ..Default::default() }
}

fn fix_all(view: &View, repair: &Repair) -> CodeAction {
    let edits: Vec<Edit> = repair.files.iter().flat_map(changed_lines).collect();
    CodeAction { kind: Some(FIX_ALL), ..editing(view, "Make all of deice's safe fixes in this file".into(), &edits) }
}

/// Replacing the whole text would lose the user's cursor, marks and folds.
fn changed_lines(Rewritten { before, after }: &Rewritten) -> Vec<Edit> {
    let diff = TextDiff::from_lines(&before.text, after);
    let start_of = |line: usize| before.lines().range(&before.text, line).start;
    let mut edits: Vec<Edit> = Vec::new();
    let mut line = 0;
    for (tag, old, new) in diff.ops().iter().map(similar::DiffOp::as_tag_tuple) {
        let range = start_of(line)..start_of(line + old.len());
        line += old.len();
        if tag != DiffTag::Equal {
            let text = new.filter_map(|index| diff.new_slice(index)).collect();
            edits.push(Edit { span: Span::new(before, range), text });
        }
    }
    edits
}
