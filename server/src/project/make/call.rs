//! What make is started with.

use std::path::Path;

use super::lines::assignment;
use crate::project::{partial, paths};

/// A name and a value.
pub type Setting = (String, String);

#[derive(Clone, Default, PartialEq)]
pub struct Call {
    pub environment: Vec<Setting>,
    pub variables: Vec<Setting>,
    /// `None` stands for every goal of the makefile.
    pub goals: Option<Vec<String>>,
}

impl Call {
    /// Reads a recipe's command, if it runs this makefile again with other variables.
    pub fn of_command(
        words: &[String],
        folder: &Path,
        is_own: impl Fn(&Path) -> bool,
    ) -> Option<Self> {
        let setting = |word: &String| {
            assignment(word).map(|(name, _, value)| (name.to_owned(), value.to_owned()))
        };
        let environment: Vec<Setting> = words.iter().map_while(setting).collect();
        let mut arguments = words[environment.len()..].strip_prefix(&["make".to_owned()])?.iter();
        let mut variables = Vec::new();
        let mut goals = Vec::new();
        while let Some(word) = arguments.next() {
            match word.as_str() {
                "-f" => {
                    if !is_own(&paths::join(folder, arguments.next()?)) {
                        return None;
                    }
                }
                _ if ["-C", "-f", "--dir", "--file", "--makefile"]
                    .iter()
                    .any(|option| word.starts_with(option)) =>
                {
                    return None;
                }
                // Other options, and the number of jobs.
                _ if word.starts_with('-') || word.parse::<u32>().is_ok() => {}
                _ if let Some(variable) = setting(word) => variables.push(variable),
                _ => {
                    let goal = partial::assumed(word);
                    if !goal.is_empty() {
                        goals.push(goal);
                    }
                }
            }
        }
        let has_settings = !environment.is_empty() || !variables.is_empty();
        variables.push((super::GOALS.into(), goals.join(" ")));
        has_settings.then_some(Self { environment, variables, goals: Some(goals) })
    }
}
