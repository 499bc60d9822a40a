//! Quick-fixes, changes of flags, suppressions and fix-all.

use std::collections::BTreeSet;
use std::path::Path;

use similar::{DiffOp, DiffTag, DiffableStr};
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionContext, CodeActionDisabled, CodeActionKind, CodeActionTriggerKind,
    Command, Range,
};

use super::commands::{CONFIRM, SHOW_ADVICE, TRIAGE};
use super::compiler::CompilerDiagnostic;
use super::diagnostics::{Shown, View};
use super::documents::Document;
use super::features::FIX_ALL;
use crate::check::Severity;
use crate::rules::fixes::{Change, Fix};
use crate::text::{Edit, Span, diff};
use crate::workspace::{FlagEdit, FlagRequest, Needs, Repair, Rewritten, Workspace};

/// `repair` makes the document's safe fixes; it checks the file again, so it runs only when the
/// user asks.
pub fn offer(
    view: &View,
    workspace: &Workspace,
    range: Range,
    context: &CodeActionContext,
    repair: impl FnOnce() -> Option<Repair>,
) -> Vec<CodeAction> {
    let mut actions = Vec::new();
    if is_requested(context, &CodeActionKind::QUICKFIX) {
        let predicted: Vec<_> =
            view.touching(range).flat_map(|shown| quick_fixes(view, workspace, shown)).collect();
        actions.extend(
            view.compiler_diagnostics_touching(range)
                .flat_map(|(at, failure)| workarounds(view, workspace, at, failure)),
        );
        actions.retain(|action| predicted.iter().all(|other| other.title != action.title));
        actions.extend(predicted);
    }
    if wants_fix_all(context)
        && view.findings.iter().any(has_safe_fix)
        && let Some(repair) = repair()
        && !repair.files.is_empty()
    {
        actions.push(fix_all(view, &repair));
    }
    actions.retain(|action| action.disabled.is_none() || view.editor.features.disabled_actions);
    actions
}

pub fn wants_fix_all(context: &CodeActionContext) -> bool {
    let is_cursor_move =
        context.only.is_none() && context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    is_requested(context, &FIX_ALL) && !is_cursor_move
}

/// Never for the actions that an editor runs on save: a workspace's settings can ask for those.
pub fn may_offer_compile(context: &CodeActionContext, is_on_problem: bool) -> bool {
    let is_automatic = context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    is_requested(context, &CodeActionKind::QUICKFIX)
        && (!is_automatic || is_on_problem && context.only.is_none())
}

pub fn confirm(document: &Document) -> CodeAction {
    CodeAction {
        kind: Some(CodeActionKind::QUICKFIX),
        ..with_command("Confirm with nvcc".into(), CONFIRM, document.uri.to_string())
    }
}

pub fn triage(document: &Document, unit: &Path) -> CodeAction {
    let title = if unit == document.path() {
        "Triage this file with nvcc".into()
    } else {
        format!(
            "Triage {}, which includes this file",
            unit.file_name().unwrap_or_default().display()
        )
    };
    CodeAction {
        kind: Some(CodeActionKind::QUICKFIX),
        ..with_command(title, TRIAGE, document.uri.to_string())
    }
}

fn with_command(title: String, command: &str, argument: String) -> CodeAction {
    let command = Command::new(title.clone(), command.into(), Some(vec![argument.into()]));
    CodeAction { title, command: Some(command), ..Default::default() }
}

fn workarounds(
    view: &View,
    workspace: &Workspace,
    at: &Span,
    failure: &CompilerDiagnostic,
) -> Vec<CodeAction> {
    let advice = failure
        .advice
        .iter()
        .map(|(title, advice)| with_command(title.clone(), SHOW_ADVICE, advice.clone()));
    let diagnostics = Some(vec![view.presenter().compiler_diagnostic(at, failure)]);
    let finish = |action| CodeAction {
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: diagnostics.clone(),
        ..action
    };
    let unit = failure.unit.clone().unwrap_or_else(|| failure.span.path().to_owned());
    // One platform's crash is most likely the others' too.
    let configuration =
        failure.configuration.iter().filter_map(|name| name.split('|').next()).map(str::to_owned);
    let needs = || Needs::from([(unit.clone(), configuration.clone().collect())]);
    failure
        .fixes
        .iter()
        .map(|fix| of_fix(view, workspace, fix, "a compiler crash", needs))
        .chain(advice)
        .map(finish)
        .collect()
}

/// Kinds form a tree: `source` asks for `source.fixAll.deice` too.
fn is_requested(context: &CodeActionContext, kind: &CodeActionKind) -> bool {
    let covers = |wanted: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(wanted.as_str());
        wanted.as_str().is_empty()
            || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    context.only.as_ref().is_none_or(|only| only.iter().any(covers))
}

fn has_safe_fix(Shown { at, finding }: &Shown) -> bool {
    *at == finding.span
        && finding.severity() > Severity::Info
        && finding.fixes.iter().any(Fix::is_safe)
}

fn quick_fixes(view: &View, workspace: &Workspace, shown: &Shown) -> Vec<CodeAction> {
    let finding = &shown.finding;
    let mut actions: Vec<CodeAction> = finding
        .fixes
        .iter()
        .map(|fix| {
            of_fix(view, workspace, fix, finding.rule.name(), || workspace.needs_of(finding))
        })
        .collect();
    // An editor applies a preferred fix without asking only if there is just one.
    let best = finding
        .fixes
        .iter()
        .zip(&actions)
        .position(|(fix, action)| fix.is_safe() && action.edit.is_some());
    if let Some(best) = best {
        actions[..=best].rotate_right(1);
        actions[0].is_preferred = Some(true);
    }
    actions.extend(
        finding
            .withheld
            .iter()
            .map(|withheld| disabled(withheld.title.clone(), withheld.reason.clone())),
    );
    let place = if shown.at == finding.span {
        "on this line".to_owned()
    } else {
        format!("at {}", view.editor.describe(&finding.span))
    };
    actions.push(with_edits(
        view,
        format!("Ignore {} {place}", finding.rule.name()),
        &[finding.suppression()],
    ));
    let diagnostic = view.diagnostic(shown);
    for action in &mut actions {
        action.kind = Some(CodeActionKind::QUICKFIX);
        action.diagnostics = Some(vec![diagnostic.clone()]);
    }
    actions
}

/// `needs` says which sources and configurations a change of flags is for.
fn of_fix(
    view: &View,
    workspace: &Workspace,
    fix: &Fix,
    reason: &str,
    needs: impl Fn() -> Needs,
) -> CodeAction {
    match (&fix.change, &fix.caveat) {
        (Change::Source { edits, .. }, None) => with_edits(view, fix.title.clone(), edits),
        (Change::Source { edits, .. }, Some(why)) => {
            with_edits(view, format!("{} (unsafe: {why})", fix.title), edits)
        }
        (Change::Flags { add, remove }, _) => of_flag_edit(
            view,
            fix,
            workspace.edit_flags(&FlagRequest { needs: needs(), add, remove, reason }),
        ),
    }
}

/// The command runs after the edit, and says what is left to do.
fn of_flag_edit(view: &View, fix: &Fix, FlagEdit { edits, mut steps }: FlagEdit) -> CodeAction {
    let names = edits.iter().filter_map(|edit| edit.span.path().file_name()?.to_str());
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>()).join(" and ");
    let title = match &fix.caveat {
        _ if edits.is_empty() => format!("{} (advice)", fix.title),
        Some(cost) => format!("{} (edits {names}; {cost})", fix.title),
        None => format!("{} (edits {names})", fix.title),
    };
    if !edits.is_empty() {
        steps.insert(0, format!("save {names}"));
    }
    let cost = fix.caveat.as_ref().map(|cost| format!(" The cost: {cost}.")).unwrap_or_default();
    let advising =
        with_command(title.clone(), SHOW_ADVICE, format!("Next: {}.{cost}", steps.join("; then ")));
    if edits.is_empty() {
        advising
    } else {
        CodeAction { command: advising.command, ..with_edits(view, title, &edits) }
    }
}

fn with_edits(view: &View, title: String, edits: &[Edit]) -> CodeAction {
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
    CodeAction {
        kind: Some(FIX_ALL),
        ..with_edits(view, "Make all of deice's safe fixes in this file".into(), &edits)
    }
}

/// Replacing the whole text would lose the user's cursor, marks and folds.
fn changed_lines(Rewritten { before, after }: &Rewritten) -> Vec<Edit> {
    let new_lines = after.tokenize_lines();
    let steps = diff(&before.text.tokenize_lines(), &new_lines, None);
    let start_of = |line: usize| before.lines().range(&before.text, line).start;
    let mut edits: Vec<Edit> = Vec::new();
    let mut line = 0;
    for (tag, old, new) in steps.iter().map(DiffOp::as_tag_tuple) {
        let range = start_of(line)..start_of(line + old.len());
        line += old.len();
        if tag != DiffTag::Equal {
            edits.push(Edit { span: Span::new(before, range), text: new_lines[new].concat() });
        }
    }
    edits
}
