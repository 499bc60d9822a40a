//! Takes a change of flags to the build files that hold them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::builds::{Machine, Project};
use super::{Workspace, is_configuration};
use crate::check::Finding;
use crate::disk::is_same_file;
use crate::project::{self, Change, Compilation, Neighbours, Refusal, System};
use crate::text::Edit;
use crate::toolchain::{Flags, Release, Stage};

/// Finding out which of a header's includers are hit takes a check of each.
const MAX_INCLUDERS: usize = 8;

/// For each source, the configurations that need a change. An empty set means all of them.
pub type Needs = BTreeMap<PathBuf, BTreeSet<String>>;

pub struct FlagRequest<'a> {
    pub needs: Needs,
    pub add: &'a [String],
    pub remove: &'a [String],
    /// For the comment in the build file: a rule's name.
    pub reason: &'a str,
}

#[derive(Default)]
pub struct FlagEdit {
    pub edits: Vec<Edit>,
    /// What is left for the user to do, with or without edits.
    pub steps: Vec<String>,
}

impl FlagEdit {
    fn take(&mut self, edits: Vec<Edit>) {
        let overlaps = |new: &Edit| {
            self.edits.iter().any(|old| old.conflicts_with(new) && !old.span.range.is_empty())
        };
        if edits.iter().all(|edit| self.edits.contains(edit)) {
            return;
        }
        if edits.iter().any(overlaps) {
            self.step("ask for this fix again, for the other files".into());
        } else {
            self.edits.extend(edits);
        }
    }

    fn step(&mut self, step: String) {
        if !self.steps.contains(&step) {
            self.steps.push(step);
        }
    }
}

impl Workspace {
    /// The sources whose flags must change. For a header that was checked alone, those are the
    /// includers that have the same finding.
    pub fn needs_of(&self, finding: &Finding) -> Needs {
        let mut needs = Needs::new();
        for (unit, configurations) in &finding.units {
            let includers = self.project.sources_for(unit).unwrap_or_default().split_off(1);
            if includers.is_empty() || includers.len() > MAX_INCLUDERS {
                needs.insert(unit.clone(), configurations.clone());
                continue;
            }
            let findings = includers
                .iter()
                .flat_map(|source| self.check(source))
                .flat_map(|report| report.findings);
            let same = findings.filter(|other| {
                other.span == finding.span && other.rule.name() == finding.rule.name()
            });
            needs.extend(same.flat_map(|finding| finding.units));
        }
        needs
    }

    /// Writes nothing. A build file that is open in the editor is taken as it is there.
    pub fn edit_flags(&self, request: &FlagRequest) -> FlagEdit {
        self.edit_flags_in(None, request)
    }

    /// With a configuration, the others stay as they are even if the build gives them the same
    /// flags.
    pub fn edit_flags_in(&self, configuration: Option<&str>, request: &FlagRequest) -> FlagEdit {
        let FlagRequest { add, remove, reason, .. } = *request;
        let mut result = FlagEdit::default();
        let machine = Machine::for_editing(self.sources.files.overlays());
        for (source, configurations) in &request.needs {
            let change = Change { source, add, remove, reason, release: None, only_in: None };
            let is_needed = |compilation: &Compilation| {
                let is_named = |name: &String| {
                    configurations.iter().any(|wanted| is_configuration(name, wanted))
                };
                configurations.is_empty() || compilation.configuration.as_ref().is_none_or(is_named)
            };
            let has_own_flags =
                self.setups.setup_of(source).is_ok_and(|setup| setup.settings.flags.is_some());
            let projects =
                self.project.projects_of(source).map(|(projects, _)| projects).unwrap_or_default();
            if projects.is_empty() || has_own_flags {
                let setting = if has_own_flags { ", and in deice's `flags` setting" } else { "" };
                result.step(format!(
                    "in your build's nvcc flags for {}{setting}, {}",
                    change.file_name(),
                    change.in_words()
                ));
                continue;
            }
            let root = self.repository_of(source);
            let readers_of = |file: &Path| self.builds_reading(file, source);
            let neighbours = Neighbours { root: &root, readers_of: &readers_of };
            let (databases, direct): (Vec<_>, Vec<_>) =
                projects.iter().partition(|project| project.system == System::Database);
            for project in direct {
                let Some(first) =
                    project.compilations(source).iter().find(|compilation| is_needed(compilation))
                else {
                    continue;
                };
                let change = Change { release: self.release_in_use(first), ..change };
                let is_hit = |compilation: &Compilation, _: &Flags| is_needed(compilation);
                match project::change_flags(
                    project.system,
                    &project.file,
                    change,
                    &is_hit,
                    neighbours,
                    &machine,
                ) {
                    Ok(edits) => result.take(edits),
                    Err(Refusal::AlreadyMade) => {
                        let name = project.file.file_name().unwrap_or_default().display();
                        result.step(format!(
                            "{name} already has this change; save it, if you have not"
                        ));
                    }
                    Err(Refusal::Advice(advice)) => result.step(advice),
                }
            }
            let entries = databases
                .iter()
                .flat_map(|project| project.compilations(source))
                .filter(|compilation| is_needed(compilation));
            let change = Change { only_in: configuration, ..change };
            self.edit_behind_databases(
                &entries.collect::<Vec<_>>(),
                change,
                neighbours,
                &machine,
                &mut result,
            );
        }
        result
    }

    /// The project that holds a source, or the repository around that.
    fn repository_of(&self, source: &Path) -> PathBuf {
        let root = self.setups.project_root(source);
        root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&root).to_owned()
    }

    /// The builds that read a file. All builds near the source or in its repository are searched,
    /// whatever the settings name.
    fn builds_reading(&self, file: &Path, source: &Path) -> Vec<(System, PathBuf)> {
        let mut projects = self.project.projects_near(source).unwrap_or_default();
        projects.extend_from_slice(
            &self.project.builds.all_under(&self.repository_of(source)).projects,
        );
        projects.retain(|project| {
            project.machine.files_read().iter().any(|read| is_same_file(read, file))
        });
        projects.iter().map(|project| (project.system, project.file.clone())).collect()
    }

    fn release_in_use(&self, compilation: &Compilation) -> Option<Release> {
        self.project
            .targets(&compilation.source)
            .ok()?
            .iter()
            .map(|target| target.release())
            .min()?
    }

    /// A database is generated, so the change goes into what it was generated from.
    fn edit_behind_databases(
        &self,
        entries: &[&Compilation],
        change: Change,
        neighbours: Neighbours,
        machine: &Machine,
        result: &mut FlagEdit,
    ) {
        let entries: Vec<_> = entries
            .iter()
            .filter_map(|&entry| Some((entry, self.project.flags_of(entry).ok()?)))
            .collect();
        let changeable =
            entries.iter().filter(|(_, flags)| flags.changed(change.add, change.remove).is_ok());
        let Some((entry, flags)) = changeable.clone().next().or(entries.first()) else { return };
        // CMake's spelling of the name.
        let only_in = change.only_in.and(entry.configuration.as_deref());
        let change = Change { release: self.release_in_use(entry), only_in, ..change };
        if let Err(why) = flags.changed(change.add, change.remove) {
            return result.step(format!("{why}; drop that first"));
        }
        let is_hit = |compilation: &Compilation, its: &Flags| match only_in
            .zip(compilation.configuration.as_deref())
        {
            Some((wanted, name)) => is_configuration(name, wanted),
            None => changeable.clone().any(|(_, flags)| flags.device_debug() == its.device_debug()),
        };
        let projects = self.project.projects_near(change.source).unwrap_or_default();
        let literal = projects.iter().filter(|project| {
            project.system >= System::CMake && !project.compilations(change.source).is_empty()
        });
        let is_from_cmake =
            entry.product.as_ref().is_some_and(|object| object.contains("CMakeFiles"));
        let literal = literal
            .filter(|project| (project.system == System::CMake) == is_from_cmake)
            .min_by_key(|project| project.system);
        let regenerate = if project::record::is_record(entry.origin.path()) {
            "compile the file again under `deice build`, so that its record has the change"
        } else if is_from_cmake {
            "reconfigure or build, so that CMake writes compile_commands.json again"
        } else {
            "generate compile_commands.json again"
        };
        // Flags from outside the build files, such as CMake's command line, must not clash with the
        // new ones either.
        let appended = Flags::parse(&[&flags.arguments, change.add].concat(), &flags.folder).ok();
        let is_in_sight = |project: &Project| {
            let is_same_level =
                |other: &Flags| other.chosen_level(Stage::Cicc) == flags.chosen_level(Stage::Cicc);
            appended.as_ref().is_some_and(|flags| flags.conflict().is_none())
                || project
                    .compilations(change.source)
                    .iter()
                    .flat_map(|compilation| self.project.flags_of(compilation))
                    .any(|flags| is_same_level(&flags))
        };
        let edits = match literal.filter(|project| is_in_sight(project)) {
            Some(project) => project::change_flags(
                project.system,
                &project.file,
                change,
                &is_hit,
                neighbours,
                machine,
            ),
            None => project::change_behind_cmake(entry, flags, change, machine),
        };
        match edits {
            Ok(edits) => {
                result.take(edits);
                result.step(regenerate.into());
            }
            Err(Refusal::AlreadyMade) => {
                result.step(format!("the build file already has this change; {regenerate}"))
            }
            Err(Refusal::Advice(advice)) => result.step(advice),
        }
    }
}
