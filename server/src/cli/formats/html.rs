//! One page that needs no script and no other file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Results, shown};
use crate::check::{Finding, Severity};
use crate::releases::Assessment;
use crate::rules::Rule;
use crate::terminal::printable;
use crate::text::Span;

const STYLE: &str = include_str!("html.css");

/// A generated file may be one line of megabytes.
const MAX_CHARACTERS_AROUND: usize = 120;
const MAX_CHARACTERS_MARKED: usize = 600;

pub fn page(results: &Results, assessment: &Assessment) -> String {
    let here = results.here.as_path();
    let title = escaped(&format!(
        "deice: {}",
        here.file_name().unwrap_or(here.as_os_str()).to_string_lossy()
    ));
    let unused = results
        .unused()
        .iter()
        .map(|suppression| (suppression.span.clone(), suppression.message.clone()));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src \
         'unsafe-inline'\">\n<title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <h1>{title}</h1>\n{}<h2>Findings</h2>\n<p id=\"summary\">{}</p>\n\
         {}{}{}{}{}<footer>deice {}. A rule predicts a crash; only the compiler confirms \
         one.</footer>\n</body>\n</html>\n",
        super::grid::section(assessment, here),
        escaped(results.summary().trim()),
        findings(&results.report.findings, here),
        super::chart::section(here),
        places("unused", "Unused suppressions", unused, here),
        places(
            "gaps",
            "Gaps: what was not checked",
            results.report.gaps().map(|gap| (gap.span, gap.reason)),
            here
        ),
        explanations(&results.report.findings, assessment),
        env!("CARGO_PKG_VERSION"),
    )
}

pub fn rule_link(name: &str) -> String {
    format!("<a href=\"#rule-{0}\">{0}</a>", escaped(name))
}

/// The page of each rule that the report names.
fn explanations(findings: &[Finding], assessment: &Assessment) -> String {
    let of_grid = assessment.reasons.values().flatten().filter_map(|it| Some(it.finding()?.0));
    let rules = findings.iter().map(|finding| &finding.rule).chain(of_grid);
    let rules: BTreeMap<&str, _> = rules.map(|rule| (rule.name(), rule)).collect();
    if rules.is_empty() {
        return String::new();
    }
    let page = |(name, rule): (&&str, &&Arc<Rule>)| {
        format!(
            "<div class=\"rule-page\" id=\"rule-{0}\">\n<h3>{0}</h3>\n<p>{1}.</p>\n{2}\
             <p><code>deice explain {0}</code> has its releases and its evidence.</p>\n</div>\n",
            escaped(name),
            prose(&rule.manifest.summary),
            markdown(rule.folder.file("page.md").unwrap_or_default())
        )
    };
    format!(
        "<section id=\"rules\">\n<h2>Rules</h2>\n{}</section>\n",
        rules.iter().map(page).collect::<String>()
    )
}

/// A user's rule may hold anything, so HTML stays text, and links and images lose their targets.
fn markdown(text: &str) -> String {
    let events = Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Link { .. } | Tag::Image { .. })
        | Event::End(TagEnd::Link | TagEnd::Image) => None,
        Event::Start(Tag::Heading { .. }) => Some(Event::Html("<h4>".into())),
        Event::End(TagEnd::Heading(_)) => Some(Event::Html("</h4>".into())),
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    printable(&html)
}

fn findings(findings: &[Finding], here: &Path) -> String {
    let mut html = String::from("<section id=\"findings\">\n");
    if findings.is_empty() {
        html += "<p>None on the project's own targets.</p>\n";
    }
    for of_file in findings.chunk_by(|a, b| a.span.path() == b.span.path()) {
        html += &format!(
            "<details open><summary><h3>{}</h3></summary>\n",
            escaped(&shown(of_file[0].span.path(), here))
        );
        let mut by_owner: BTreeMap<String, Vec<&Finding>> = BTreeMap::new();
        for finding in of_file {
            by_owner.entry(heading(finding)).or_default().push(finding);
        }
        let mut groups = Vec::from_iter(by_owner);
        groups.sort_by_key(|(_, findings)| findings[0].span.range.start);
        for (heading, findings) in groups {
            html += &format!("<h4>{heading}</h4>\n");
            html.extend(findings.into_iter().map(|other| finding(other, here)));
        }
        html += "</details>\n";
    }
    html + "</section>\n"
}

fn heading(finding: &Finding) -> String {
    let Some(owner) = &finding.owner else { return "Outside functions".into() };
    format!(
        "{} <code>{}</code>",
        if owner.is_kernel { "Kernel" } else { "Function" },
        escaped(&owner.name)
    )
}

fn finding(finding: &Finding, here: &Path) -> String {
    let severity = match finding.severity() {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "info",
    };
    let related =
        finding.related.iter().map(|witness| place(&witness.span, &witness.message, here));
    let fixes = finding.fixes.iter().map(|fix| {
        let safety = match &fix.caveat {
            Some(caveat) => format!(": {caveat}"),
            None if fix.is_safe() => " (safe)".to_owned(),
            None => String::new(),
        };
        format!("<li><b>Fix</b> {}</li>", prose(&format!("{}{safety}", fix.title)))
    });
    format!(
        "<article class=\"{severity}\">\n<p><b class=\"severity\">{severity}</b> <code \
         class=\"rule\">{}</code> line {}</p>\n<p>{}</p>\n<pre>{}</pre>\n<ul>{}</ul>\n</article>\n",
        rule_link(finding.rule.name()),
        finding.span.line(),
        prose(&finding.message()),
        excerpt(&finding.span),
        related.chain(fixes).collect::<String>(),
    )
}

fn excerpt(span: &Span) -> String {
    let (source, range) = (&span.source, &span.range);
    let before = &source.text[source.line_at(range.start).start..range.start];
    let cut = before.char_indices().nth_back(MAX_CHARACTERS_AROUND).map_or(0, |(at, _)| at);
    let after = source.text.get(range.end..source.line_at(range.end).end).unwrap_or_default();
    let start = |text: &str, length| escaped(&text.chars().take(length).collect::<String>());
    let (marked, after) =
        (start(span.text(), MAX_CHARACTERS_MARKED), start(after, MAX_CHARACTERS_AROUND));
    format!("{}<mark>{marked}</mark>{after}", escaped(&before[cut..]))
}

fn places(
    id: &str,
    title: &str,
    entries: impl Iterator<Item = (Span, String)>,
    here: &Path,
) -> String {
    let items: String = entries.map(|(span, text)| place(&span, &text, here) + "\n").collect();
    if items.is_empty() {
        items
    } else {
        format!("<section id=\"{id}\">\n<h2>{title}</h2>\n<ul>\n{items}</ul>\n</section>\n")
    }
}

fn place(span: &Span, text: &str, here: &Path) -> String {
    format!(
        "<li><span class=\"place\">{}:{}</span> {}</li>",
        escaped(&shown(span.path(), here)),
        span.line(),
        prose(text)
    )
}

/// What a message puts between backticks is code.
pub fn prose(text: &str) -> String {
    let part = |(index, part)| {
        if index % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) }
    };
    text.split('`').enumerate().map(part).collect()
}

/// A control character is replaced, since the output's colour filter would take what follows it
/// too.
pub fn escaped(text: &str) -> String {
    let text = text.replace(
        |character: char| character.is_control() && !character.is_whitespace(),
        "\u{FFFD}",
    );
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
