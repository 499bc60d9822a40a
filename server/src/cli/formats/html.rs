//! One page that needs no script and no other file.

use std::collections::BTreeMap;
use std::path::Path;

use super::grid::{Grid, Risk, Row};
use super::{Results, shown};
use crate::check::{Finding, Severity};
use crate::text::Span;
use crate::toolchain::{Release, ReleaseSet};

const STYLE: &str = include_str!("html.css");

/// A generated file may be one line of megabytes.
const MAX_CHARACTERS_AROUND: usize = 120;
const MAX_CHARACTERS_MARKED: usize = 600;

pub fn page(results: &Results, grid: &Grid) -> String {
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
         <h1>{title}</h1>\n<p id=\"summary\">{}</p>\n\
         {}{}{}{}{}<footer>deice {}. A rule predicts a crash; only the compiler confirms \
         one.</footer>\n</body>\n</html>\n",
        escaped(results.summary().trim()),
        releases(grid, here),
        findings(&results.report.findings, here),
        super::chart::section(here),
        places("unused", "Unused suppressions", unused, here),
        places(
            "gaps",
            "Gaps: what was not checked",
            results.report.gaps().map(|gap| (gap.span, gap.reason)),
            here
        ),
        env!("CARGO_PKG_VERSION"),
    )
}

fn releases(grid: &Grid, here: &Path) -> String {
    if grid.releases.is_empty() {
        return String::new();
    }
    let families = grid.releases.chunk_by(|a, b| a.major == b.major);
    let majors: String = families
        .clone()
        .map(|family| {
            format!("<th colspan=\"{}\" scope=\"colgroup\">{}</th>", family.len(), family[0].major)
        })
        .collect();
    let columns: String =
        families.map(|family| format!("<colgroup span=\"{}\"></colgroup>", family.len())).collect();
    let minor = |release: &Release| {
        let class = if grid.in_use.contains(release) { " class=\"in-use\"" } else { "" };
        format!("<th scope=\"col\" title=\"CUDA {release}\"{class}>.{}</th>", release.minor)
    };
    let row = |name: String, row: &Row| {
        let cell = |release: &Release| {
            let (class, sign, meaning) = look(row.get(release).copied().unwrap_or_default());
            format!("<td class=\"{class}\" title=\"CUDA {release}: {meaning}\">{sign}</td>")
        };
        format!(
            "<tr><th scope=\"row\">{name}</th>{}</tr>\n",
            grid.releases.iter().map(cell).collect::<String>()
        )
    };
    let rows = grid.rows.iter().map(|((file, rule), cells)| {
        row(format!("{}<small>{}</small>", escaped(&shown(file, here)), escaped(rule)), cells)
    });
    let legend = [Risk::Certain, Risk::Possible, Risk::NoneKnown, Risk::NotBuilt].map(look).map(
        |(class, sign, meaning)| {
            format!("<li><span class=\"{class}\">{sign}</span> {meaning}</li>")
        },
    );
    format!(
        "<section id=\"releases\">\n<h2>CUDA releases at risk</h2>\n\
         <p>{} Each file is taken with its own flags, and findings in the baseline count. \
         Little is known of releases that can no longer be installed.</p>\n\
         <div class=\"scroll\"><table>\n<colgroup></colgroup>{columns}\n\
         <thead><tr><td rowspan=\"2\"></td>{majors}</tr>\n<tr>{}</tr></thead>\n<tbody>\n\
         {}{}</tbody></table></div>\n<ul class=\"legend\">{}<li><span \
         class=\"in-use\">.0</span> the project's release</li></ul>\n</section>\n",
        verdict(&grid.project),
        grid.releases.iter().map(minor).collect::<String>(),
        row("Whole project".into(), &grid.project),
        rows.collect::<String>(),
        legend.concat(),
    )
}

fn verdict(project: &Row) -> String {
    let sentence = |start: &str, risk: Risk| {
        let releases: Vec<Release> = project
            .iter()
            .filter(|(_, found)| **found == risk)
            .map(|(&release, _)| release)
            .collect();
        (!releases.is_empty())
            .then(|| format!("{start} on <b>CUDA {}</b>.", ReleaseSet::from_iter(releases)))
    };
    let sentences =
        [sentence("At risk", Risk::Certain), sentence("Perhaps at risk", Risk::Possible)];
    let sentences: Vec<String> = sentences.into_iter().flatten().collect();
    if sentences.is_empty() { "No known crash on any release.".into() } else { sentences.join(" ") }
}

/// The class, a sign for those who cannot tell the colours apart, and the meaning.
fn look(risk: Risk) -> (&'static str, &'static str, &'static str) {
    match risk {
        Risk::Certain => ("at-risk", "×", "at risk"),
        Risk::Possible => ("possible", "?", "depends on flags that are not known"),
        Risk::NoneKnown => ("none-known", "·", "no known crash"),
        Risk::NotBuilt => ("not-built", "", "rejects the architectures or the code"),
    }
}

fn findings(findings: &[Finding], here: &Path) -> String {
    let mut html = String::from("<section id=\"findings\">\n<h2>Findings</h2>\n");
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
        escaped(finding.rule.name()),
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
fn prose(text: &str) -> String {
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
