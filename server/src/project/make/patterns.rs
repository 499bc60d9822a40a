//! Pattern rules: the makefile's, then make's own.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::functions::stem;
use super::makefile::{Makefile, Rule};
use crate::project::budget::Budget;
use crate::project::start_of;
use crate::text::Source;

/// With `CXX = nvcc`, these reach nvcc too. Those that are not about C or C++ are left out.
pub const BUILT_IN_VARIABLES: [(&str, &str); 8] = [
    ("COMPILE.c", "$(CC) $(CFLAGS) $(CPPFLAGS) -c"),
    ("COMPILE.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) -c"),
    ("COMPILE.cpp", "$(COMPILE.cc)"),
    ("LINK.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS)"),
    ("LINK.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS)"),
    ("LINK.cpp", "$(LINK.cc)"),
    ("LINK.o", "$(CC) $(LDFLAGS)"),
    ("OUTPUT_OPTION", "-o $@"),
];

/// Having no place of their own, they are reported at the start of the makefile.
pub fn built_in_rules(file: &Arc<Source>) -> Vec<Rule> {
    let rule = |target: &str, from: &str, command: String| Rule {
        targets: vec![target.to_owned()],
        prerequisites: vec![format!("%.{from}")],
        stem: None,
        recipe: vec![(command, start_of(file))],
        has_double_colon: false,
    };
    let linking = ["o", "c", "cc", "cpp"]
        .map(|from| rule("%", from, format!("$(LINK.{from}) $^ $(LDLIBS) -o $@")));
    let compiling = ["c", "cc", "cpp"]
        .map(|from| rule("%.o", from, format!("$(COMPILE.{from}) $(OUTPUT_OPTION) $<")));
    linking.into_iter().chain(compiling).collect()
}

/// A rule as it applies to one target.
pub struct Applied<'a> {
    pub rule: &'a Rule,
    pub stem: String,
    pub prerequisites: Vec<String>,
}

pub struct Patterns<'a> {
    pub own: Vec<(&'a str, &'a Rule)>,
    makefile: &'a Makefile<'a>,
}

impl<'a> Patterns<'a> {
    pub fn of(makefile: &'a Makefile) -> Self {
        // A later rule with the same patterns replaces an earlier one, or with no recipe cancels it.
        let mut seen = FxHashSet::default();
        let mut rules: Vec<&Rule> = makefile
            .rules
            .iter()
            .rev()
            .filter(|rule| rule.targets.iter().any(|it| it.contains('%')))
            .collect();
        rules.retain(|rule| {
            seen.insert((&rule.targets, &rule.prerequisites)) && !rule.recipe.is_empty()
        });
        let all = rules
            .into_iter()
            .rev()
            .flat_map(|rule| rule.targets.iter().map(move |target| (target.as_str(), rule)));
        Self { own: all.filter(|(target, _)| target.contains('%')).collect(), makefile }
    }

    /// The rule with the shortest stem whose prerequisites are there; else one whose first is, since
    /// the build may write the others; else one whose first can be made from one that is.
    pub fn choose(&self, target: &str, is_there: impl Fn(&str) -> bool) -> Option<Applied<'a>> {
        let is_ready =
            |applied: &Applied| applied.prerequisites.first().is_none_or(|first| is_there(first));
        let can_be_made = |applied: &Applied| {
            self.fitting(&applied.prerequisites[0])
                .any(|step| step.rule.targets != ["%"] && is_ready(&step))
        };
        let lacks_one = |applied: &Applied| {
            let is_made = |name: &str| {
                self.own.iter().any(|(pattern, _)| *pattern != "%" && stem(pattern, name).is_some())
            };
            applied
                .prerequisites
                .iter()
                .any(|name| name != "|" && !is_there(name) && !is_made(name))
        };
        let ready: Vec<Applied> = self.fitting(target).filter(is_ready).collect();
        let has_choice = ready.len() > 1;
        let direct =
            ready.into_iter().min_by_key(|it| (has_choice && lacks_one(it), it.stem.len()));
        direct.or_else(|| {
            self.fitting(target).filter(can_be_made).min_by_key(|applied| applied.stem.len())
        })
    }

    fn fitting(&self, target: &str) -> impl Iterator<Item = Applied<'a>> {
        let own = if self.makefile.budget.spend(self.own.len() * Budget::WORD) {
            &self.own[..]
        } else {
            &[]
        };
        let name_start = target.rfind('/').map_or(0, |at| at + 1);
        // A file with an extension, such as a header, is no program.
        let built_in =
            self.makefile.built_in_rules.iter().map(|rule| (rule.targets[0].as_str(), rule));
        let built_in = built_in
            .filter(move |(pattern, _)| *pattern != "%" || !target[name_start..].contains('.'));
        own.iter().copied().chain(built_in).filter_map(move |(pattern, rule)| {
            // A pattern with no folder fits a file's name in any folder.
            let (folder, name) =
                target.split_at(if pattern.contains('/') { 0 } else { name_start });
            let stem = stem(pattern, name).filter(|stem| !stem.is_empty())?;
            let fill = |prerequisite: &String| {
                if prerequisite.contains('%') {
                    format!("{folder}{}", prerequisite.replacen('%', stem, 1))
                } else {
                    prerequisite.clone()
                }
            };
            let prerequisites = rule.prerequisites.iter().map(fill).collect();
            Some(Applied { rule, stem: format!("{folder}{stem}"), prerequisites })
        })
    }
}
