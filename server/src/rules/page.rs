//! A rule's page: its prose, with the facts of `rule.toml` around it.

use super::{Basis, Kind, Rule, examples};
use crate::toolchain::{NEWEST_MEASURED, Outcome, Release, ReleaseSet};

impl Rule {
    /// Markdown.
    pub fn page(&self) -> String {
        let manifest = &self.manifest;
        let failure = match manifest.kind {
            Kind::Crash => "crashes",
            Kind::Hang => "stalls",
            Kind::Limit => "hits a limit",
            Kind::LateError => "fails",
            Kind::WrongCode => "compiles it wrong, and says nothing",
        };
        let mut page = format!(
            "# {}\n\n{}. `{}` {failure}.\n\n",
            self.name(),
            manifest.summary,
            manifest.stage.name()
        );
        page += self.folder.file("page.md").unwrap_or_default().trim();
        page += "\n\n## Releases\n\n";
        let mut rows: Vec<String> = Vec::new();
        for affected in &manifest.affected {
            let conditions: String =
                affected.conditions().iter().map(|condition| format!(", {condition}")).collect();
            let result =
                if affected.kind == Some(Kind::WrongCode) { ": wrong results" } else { "" };
            let row = format!("- CUDA {}{conditions}{result}\n", affected.releases);
            if !rows.contains(&row) {
                rows.push(row);
            }
        }
        page.extend(rows);
        let unmeasured: Vec<_> =
            manifest.affected.iter().filter_map(|it| it.unmeasured.as_ref()).collect();
        if !unmeasured.is_empty() {
            page += &format!(
                "\nCUDA {} could not be measured, and gets an info.\n",
                ReleaseSet::union(unmeasured)
            );
        }
        if self.releases().contains(Release::new(NEWEST_MEASURED.major + 1, 0)) {
            page += &format!("\nReleases after {NEWEST_MEASURED} are assumed to fail too.\n");
        }
        page += "\n## How we know\n\n";
        let summary = self.evidence_summary();
        page += match (manifest.basis, &summary) {
            (Basis::Measured, Some(_)) => "Real compilers were run on the rule's examples.\n",
            (Basis::Measured, None) => {
                "The rule's author reproduced it, but no compile is on record.\n"
            }
            (Basis::Reported, _) => {
                "Reported, and not reproduced: these releases can no longer be installed.\n"
            }
        };
        if let Some(summary) = summary
            && manifest.basis == Basis::Measured
            && manifest.kind != Kind::WrongCode
        {
            page += &summary;
        }
        page += &self.runs_summary().unwrap_or_default();
        if !manifest.sources.is_empty() {
            page.push('\n');
        }
        for source in &manifest.sources {
            page += &if source.starts_with("https://") {
                format!("- <{source}>\n")
            } else {
                format!("- {source}\n")
            };
        }
        page
    }

    /// Which builds give wrong results for each example, and how that was seen.
    fn runs_summary(&self) -> Option<String> {
        let (examples, evidence, runs) =
            (self.examples().ok()?, self.evidence().ok()?, self.runs().ok()?);
        let mut rows = String::new();
        for example in &examples {
            let (original, fixed) = self.specimens(example);
            for specimen in [original].iter().chain(&fixed) {
                let Some(run) = runs.current(specimen) else { continue };
                let [wrong, right] = [true, false].map(|it| evidence.describe(&run.builds(it)));
                let (name, flags) = (examples::file_name(&specimen.path), specimen.flags.join(" "));
                rows += &format!("| `{name}` | `{flags}` | {} | {wrong} | {right} |\n", run.judge);
            }
        }
        (!rows.is_empty()).then(|| {
            format!(
                "\nEach kernel's results on a GPU were compared with the host's. For a GPU that was not at \
                 hand, the machine code was read.\n\n\
                 | Example | Flags | Seen on | Wrong on | Right on |\n|---|---|---|---|---|\n{rows}"
            )
        })
    }

    /// Which builds fail on each example, and which compile it.
    fn evidence_summary(&self) -> Option<String> {
        let (examples, evidence) = (self.examples().ok()?, self.evidence().ok()?);
        let mut rows = String::new();
        for example in &examples {
            let (original, fixed) = self.specimens(example);
            for specimen in [original].iter().chain(&fixed) {
                let Some(record) = evidence.current(specimen) else { continue };
                let failing = evidence.describe(&record.builds(|outcome| self.predicts(outcome)));
                let compiling =
                    evidence.describe(&record.builds(|outcome| *outcome == Outcome::Compiles));
                let (name, flags) = (examples::file_name(&specimen.path), specimen.flags.join(" "));
                rows += &format!("| `{name}` | `{flags}` | {failing} | {compiling} |\n");
            }
        }
        let builds: Vec<String> = evidence.host_compilers.keys().map(Release::to_string).collect();
        if rows.is_empty() {
            return None;
        }
        Some(format!(
            "\n| Example | Flags | Fails on | Compiles on |\n|---|---|---|---|\n{rows}\n\
             The builds tried are {}. One that is in neither column stops at another error{}.\n",
            builds.join(", "),
            if rows.contains(".fixed.cu`") { ", or had no need of the fixed file" } else { "" }
        ))
    }
}
