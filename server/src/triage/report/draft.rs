//! A first version of a rule for a reproducer: it finds code of the culprit's shape, and passes
//! `deice rules test`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compiler_name;
use crate::disk::read_text;
use crate::rules::RuleFolder;
use crate::syntax::{Headers, Include, Kind, Lexer, Node, SourceFile, Unit};
use crate::text::{Encoding, Source, pattern};
use crate::toolchain::{Cause, Signal, Stage, Target};
use crate::triage::outline::Outline;
use crate::triage::probe::Probe;
use crate::triage::reduce::Reduction;

/// How deep the pattern describes the culprit. A deeper one is tried if this one finds other lines
/// too.
const DEPTHS: [usize; 3] = [4, 6, 12];
const MAX_CHILDREN: usize = 6;

struct NoHeaders;

impl Headers for NoHeaders {
    fn find(&self, _: &Include) -> Result<Option<Arc<SourceFile>>, String> {
        Ok(None)
    }
}

/// `message` is the failure's.
pub fn rule(
    probe: &Probe,
    reduction: &Reduction,
    flags: &[String],
    message: &str,
    is_sound: fn(&RuleFolder) -> bool,
) -> RuleFolder {
    let target = probe.runner.build.target(&Target::default());
    let file =
        SourceFile::new(Source::new(super::REPRODUCER, reduction.code.as_str(), Encoding::Utf8));
    let unit = Unit::new(&file, target.passes()[0], &NoHeaders);
    let line = reduction.culprit_line.unwrap_or(1);
    let is_whole = |node: &Node| {
        ["statement", "declaration", "definition", "specifier"]
            .iter()
            .any(|suffix| node.kind().ends_with(suffix))
            && !node.is("compound_statement")
    };
    let nodes = unit.main_items().flat_map(|item| item.root().descendants()).filter(is_whole);
    let culprit = nodes.min_by_key(|node| node.span().line().abs_diff(line));
    let trigger = culprit.and_then(|node| trigger(node, &reduction.code)).unwrap_or("__global__");
    let sought = culprit.and_then(instruction).unwrap_or_else(|| trigger.replace('$', "."));
    let draft = |pattern: String| {
        let line = culprit.map_or(line, |node| node.span().line());
        let query = format!(
            "; The culprit's shape. Say what matters, and drop the rest: see \
             docs/writing-rules.md.\n{pattern}\n"
        );
        let files = [
            ("rule.toml", manifest(probe, trigger, message)),
            ("query.scm", query),
            (
                "page.md",
                format!(
                    "## What dies\n\n{} fails on the marked line of the example.\n\n\
                     ## Ways out\n\nNot written yet.\n",
                    compiler_name(probe)
                ),
            ),
            ("examples/plain.cu", example(&reduction.code, line, flags)),
        ];
        let files = files.into_iter().map(|(name, text)| (name.to_owned(), text.into())).collect();
        RuleFolder { name: super::DRAFT_RULE.into(), path: None, files }
    };
    let pattern = |depth| {
        let shape = culprit.map_or("(function_definition)".into(), |node| shape(node, depth, 1));
        format!("({shape} @finding\n (#match? @finding \"{sought}\"))")
    };
    DEPTHS
        .into_iter()
        .map(pattern)
        .map(draft)
        .find(is_sound)
        .unwrap_or_else(|| draft(pattern(DEPTHS[0])))
}

/// A draft that has been edited since an earlier report is the user's work, so this one goes beside
/// it.
pub fn free_place(wanted: &Path, draft: &RuleFolder) -> PathBuf {
    let is_free = |folder: &PathBuf| {
        let is_same = |(name, text): (&String, &std::borrow::Cow<str>)| {
            read_text(&folder.join(name)).is_ok_and(|(found, _)| found == *text)
        };
        !folder.exists() || draft.files.iter().all(is_same)
    };
    let numbered = (2..).map(|number| wanted.with_file_name(format!("{}-{number}", draft.name)));
    std::iter::once(wanted.to_owned())
        .chain(numbered)
        .find(is_free)
        .expect("the numbers do not end")
}

/// The culprit's `asm`; or else its longest word, of those that the reproducer does not declare if
/// there are any.
fn trigger<'a>(node: Node<'a>, code: &str) -> Option<&'a str> {
    let outline = Outline::of(code);
    let whole = node.ancestors().last().unwrap_or(node);
    let locals: Vec<&str> = whole.descendants().filter(is_declared_name).map(Node::text).collect();
    let is_declared = |word: &str| {
        locals.contains(&word)
            || outline
                .pieces
                .iter()
                .flat_map(|piece| &piece.declares)
                .any(|&token| outline.tokens[token].text == word)
    };
    let text = node.text();
    let words = Lexer::code(text, 0..text.len())
        .filter(|lexeme| lexeme.kind == Kind::Word)
        .map(|lexeme| &text[lexeme.range]);
    words
        .filter(|word| code.contains(word))
        .max_by_key(|word| (word.trim_matches('_') == "asm", !is_declared(word), word.len()))
}

/// Such as that of a variable, or of a function's or a template's parameter.
fn is_declared_name(node: &Node) -> bool {
    let declares = |parent: Node| {
        parent.kind().ends_with("declarator") || parent.kind().ends_with("parameter_declaration")
    };
    node.kind().ends_with("identifier")
        && (node.fills("declarator")
            || matches!(node.role(), "" | "name") && node.parent().is_some_and(declares))
}

/// The first PTX instruction of an `asm`, with its first modifier.
fn instruction(node: Node) -> Option<String> {
    let asm = node.descendants().find(|descendant| descendant.is("gnu_asm_expression"))?;
    let opcode = pattern!(r#"(?:["\s;{]|\\[nt])([a-z][a-z0-9]*\.\w+)"#);
    Some(opcode.captures(asm.text())?[1].to_owned())
}

fn shape(node: Node, depth: usize, indent: usize) -> String {
    if depth <= 1 {
        return format!("({})", node.kind());
    }
    let is_telling = |child: &Node| {
        !child.is_error()
            && !child.kind().ends_with("identifier")
            && !child.kind().ends_with("literal")
    };
    let children = node.children().filter(is_telling).take(MAX_CHILDREN).map(|child| {
        let field =
            if child.role().is_empty() { String::new() } else { format!("{}: ", child.role()) };
        format!("\n{} {field}{}", "  ".repeat(indent), shape(child, depth - 1, indent + 1))
    });
    format!("({}{})", node.kind(), children.collect::<String>())
}

fn example(code: &str, marked: usize, flags: &[String]) -> String {
    let flags =
        shlex::try_join(flags.iter().map(String::as_str)).unwrap_or_default().replace('\n', " ");
    let lines = (1..).zip(code.lines()).map(|(number, line)| {
        format!("{line}{}\n", if number == marked { "  //~ here" } else { "" })
    });
    format!("// flags: {flags}\n{}", lines.collect::<String>())
}

fn manifest(probe: &Probe, trigger: &str, message: &str) -> String {
    let (failure, build) = (&probe.failure, &probe.runner.build);
    let stage = failure.stage().unwrap_or(Stage::Cicc).name();
    let kind = match failure.cause() {
        Some(Cause::Hang | Cause::OutOfMemory) => "hang",
        Some(Cause::Limit) => "late-error",
        _ => "crash",
    };
    let signatures = if kind == "hang" { Vec::new() } else { signatures(probe, message) };
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let debug = if build.flags.device_debug() { "device_debug = true\n" } else { "" };
    format!(
        "# A draft. Rename the folder for the bad pattern, and run `deice rules verify` to find \
         the releases.\nsummary = \"Code that {stage} fails on\"\n\
         message = \"code of this shape has made {stage} fail\"\nkind = \"{kind}\"\n\
         stage = \"{stage}\"\nbasis = \"measured\"\ntriggers = [{}]\nsignatures = [{}]\n\n\
         [[affected]]\nreleases = \"{}\"\n{debug}",
        quoted(trigger),
        signatures.iter().map(|signature| quoted(signature)).collect::<Vec<_>>().join(", "),
        build.release.without_build(),
    )
}

/// The failure's message as patterns. A death by a signal gets two, since its wording depends on
/// the shell that nvcc uses.
fn signatures(probe: &Probe, message: &str) -> Vec<String> {
    let is_told = |signal: &Signal| {
        signal.name().is_some_and(|name| message.contains(name)) || message.contains("died")
    };
    match probe.failure.signal.filter(is_told) {
        Some(signal) => signal
            .name()
            .map(str::to_owned)
            .into_iter()
            .chain([format!("died due to {signal}")])
            .collect(),
        // Numbers differ between releases and between files.
        None => vec![
            pattern!(r"\b(?:0x[0-9a-f]+|[0-9]+|_Z\w+)\b")
                .replace_all(&regex::escape(message), r"\w+")
                .into(),
        ],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cues(statement: &str) -> (String, Option<String>) {
        let code = format!(
            "template <int Producers, class Accumulator> __global__ void k(int& destination) {{ \
             {statement} }}"
        );
        let file = SourceFile::new(Source::new("k.cu", code.as_str(), Encoding::Utf8));
        let unit = Unit::new(&file, Target::default().passes()[0], &NoHeaders);
        let mut nodes = unit.main_items().flat_map(|item| item.root().descendants());
        let node = nodes.find(|node| node.is("expression_statement")).unwrap();
        (trigger(node, &code).unwrap().to_owned(), instruction(node))
    }

    #[test]
    fn a_draft_is_not_tied_to_the_users_names() {
        assert_eq!(cues("destination = __popc(Accumulator(Producers));"), ("__popc".into(), None));
        let asm = r#"asm volatile("{.reg.b32 t;\n\tbar.sync %0;}" ::"r"(Producers));"#;
        assert_eq!(cues(asm), ("asm".into(), Some("bar.sync".into())));
    }
}
