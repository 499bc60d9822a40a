//! The HTML report's answer to which release to use: that of `deice releases`, as a grid.

use std::collections::BTreeSet;
use std::path::Path;

use super::html::{escaped, prose, rule_link};
use super::shown;
use crate::cli::releases::{notes, reasons, recommendation, words};
use crate::releases::{Assessment, Reason, Verdict};
use crate::toolchain::{Release, ReleaseSet};

const VERDICTS: [Verdict; 4] =
    [Verdict::Clear, Verdict::AtRisk, Verdict::CannotBuild, Verdict::Unmeasured];

pub fn section(assessment: &Assessment, here: &Path) -> String {
    let all = Vec::from_iter(assessment.reasons.keys().copied());
    let is_of_interest = |release: &Release| {
        assessment.verdict(*release) != Verdict::CannotBuild || assessment.in_use.contains(release)
    };
    let oldest = all.iter().position(is_of_interest);
    // The newest come first, so that a narrow window opens on them.
    let releases: Vec<Release> = all[oldest.unwrap_or(0)..].iter().rev().copied().collect();
    let heading = |release: &Release| {
        let class = if assessment.in_use.contains(release) { " class=\"in-use\"" } else { "" };
        format!("<th scope=\"col\" title=\"CUDA {release}\"{class}>{release}</th>")
    };
    let whole = row("Whole project", &releases, |release| {
        (assessment.verdict(release), reasons(assessment, release, here).into_iter().next())
    });
    let legend = VERDICTS.map(|verdict| {
        let (class, sign) = look(verdict);
        format!("<li><span class=\"{class}\">{sign}</span> {}</li>", words(verdict))
    });
    let remarks = notes(assessment).into_iter().chain(assessment.caveats());
    format!(
        "<section id=\"releases\">\n<p id=\"recommendation\">{}</p>\n<p>{}</p>\n\
         <div class=\"scroll\"><table>\n<thead><tr><th scope=\"row\">CUDA</th>{}</tr></thead>\n<tbody>\n\
         {whole}{}</tbody></table></div>\n<ul class=\"legend\">{}<li><span \
         class=\"in-use\"></span> the project's release</li></ul>\n<ul class=\"remarks\">{}</ul>\n</section>\n",
        recommendation(assessment),
        summary(assessment, &releases, here),
        releases.iter().map(heading).collect::<String>(),
        rows_of_findings(assessment, &releases, here),
        legend.concat(),
        remarks.map(|it| format!("<li>{}</li>", prose(&it))).collect::<String>(),
    )
}

/// One for each file and rule.
fn rows_of_findings(assessment: &Assessment, releases: &[Release], here: &Path) -> String {
    let reasons = releases.iter().flat_map(|release| &assessment.reasons[release]);
    let findings = reasons.filter_map(|it| it.finding()).map(|(rule, at)| (at.path(), rule.name()));
    let of_finding = |(file, name): (&Path, &str)| {
        let title = format!("{}<small>{}</small>", escaped(&shown(file, here)), rule_link(name));
        row(&title, releases, |release| {
            let is_own = |reason: &&Reason| {
                reason.finding().is_some_and(|(rule, at)| (at.path(), rule.name()) == (file, name))
            };
            // Another row's finding says nothing of this one.
            let all = &assessment.reasons[&release];
            let reason = all.iter().find(is_own).or(all.iter().find(|it| it.finding().is_none()));
            let text = reason.map(|it| it.describe(&|path| shown(path, here)));
            (reason.map_or(Verdict::Clear, |it| it.verdict()), text)
        })
    };
    BTreeSet::from_iter(findings).into_iter().map(of_finding).collect()
}

fn row(
    title: &str,
    releases: &[Release],
    judge: impl Fn(Release) -> (Verdict, Option<String>),
) -> String {
    let cell = |&release: &Release| {
        let (verdict, reason) = judge(release);
        let (class, sign) = look(verdict);
        let reason = reason.map(|it| format!("; {}", escaped(&it))).unwrap_or_default();
        format!(
            "<td class=\"{class}\" title=\"CUDA {release}: {}{reason}\">{sign}</td>",
            words(verdict)
        )
    };
    format!(
        "<tr><th scope=\"row\">{title}</th>{}</tr>\n",
        releases.iter().map(cell).collect::<String>()
    )
}

fn summary(assessment: &Assessment, releases: &[Release], here: &Path) -> String {
    let with = |verdict| {
        Vec::from_iter(releases.iter().copied().filter(|&it| assessment.verdict(it) == verdict))
    };
    let (at_risk, unbuilt) = (with(Verdict::AtRisk), with(Verdict::CannotBuild));
    let mut text = if unbuilt.len() == releases.len() {
        "No one release can build all of it.".to_owned()
    } else if at_risk.is_empty() {
        "No known crash on any release that can build it.".to_owned()
    } else {
        format!("At risk on <b>CUDA {}</b>.", ReleaseSet::from_iter(at_risk))
    };
    if let Some(&newest) = unbuilt.first() {
        let why = escaped(&reasons(assessment, newest, here)[0]);
        text += &format!(
            " Cannot be built with <b>CUDA {}</b> ({newest}: {why}).",
            ReleaseSet::from_iter(unbuilt)
        );
    }
    text
}

/// The class, and a sign for those who cannot tell the colours apart.
fn look(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Clear => ("clear", "✓"),
        Verdict::AtRisk => ("at-risk", "×"),
        Verdict::CannotBuild => ("cannot-build", "–"),
        Verdict::Unmeasured => ("unmeasured", "?"),
    }
}
