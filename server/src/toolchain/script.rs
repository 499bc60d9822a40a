//! The stages that nvcc prints with `-v` or `--dryrun`.

use std::path::Path;

use super::{Arch, Stage};
use crate::text::Quoting;

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub environment: Vec<(String, String)>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The program, then its arguments.
    pub words: Vec<String>,
}

pub enum ScriptLine<'a> {
    Variable(&'a str, &'a str),
    Command(&'a str),
}

impl<'a> ScriptLine<'a> {
    /// `None` for any other line of nvcc's output.
    pub fn of(line: &'a str) -> Option<Self> {
        let line = line.strip_prefix("#$ ")?;
        let is_name =
            |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        Some(match line.split_once('=') {
            Some((name, value)) if is_name(name) => Self::Variable(name, value),
            _ => Self::Command(line),
        })
    }
}

impl Script {
    /// Takes in a line of nvcc's output.
    pub fn add_line(&mut self, line: &str) {
        match ScriptLine::of(line) {
            Some(ScriptLine::Variable(name, value)) => {
                self.environment.push((name.into(), value.into()))
            }
            Some(ScriptLine::Command(command)) => {
                let mut words = Quoting::HERE.split(command).unwrap_or_default();
                let Some(program) = words.first_mut() else { return };
                if let Some((_, folder)) =
                    self.environment.iter().rfind(|(name, _)| name == "CICC_PATH")
                {
                    *program = program.replace("$CICC_PATH", folder).replace("%CICC_PATH%", folder);
                }
                self.steps.push(Step { words });
            }
            None => {}
        }
    }

    /// The steps from the preprocessor to the last of a stage for an architecture, each reading
    /// what the one before wrote.
    pub fn chain_to(&self, stage: Stage, arch: Option<Arch>) -> Option<Vec<Step>> {
        let last = self.steps.iter().position(|step| step.is(stage) && step.arch() == arch)?;
        let mut chain = vec![self.steps[last].clone()];
        while !chain[0].is_preprocessor() {
            let feeds =
                |step: &&Step| step.output().is_some_and(|file| chain[0].input() == Some(file));
            let previous = self.steps[..last].iter().find(feeds)?;
            if chain.contains(previous) {
                return None;
            }
            chain.insert(0, previous.clone());
        }
        (chain.len() > 1).then_some(chain)
    }
}

impl Step {
    /// Such as `cicc` or `gcc`.
    pub fn tool(&self) -> &str {
        let name = crate::text::file_name(&self.words[0]);
        name.strip_suffix(".exe").unwrap_or(name)
    }

    pub fn is(&self, stage: Stage) -> bool {
        self.tool() == stage.name()
    }

    pub fn arch(&self) -> Option<Arch> {
        let value_of = |option: &str| {
            let mut words = self.words.iter();
            let attached = words.find_map(|word| word.strip_prefix(option)?.strip_prefix('='));
            attached.or(self.value_after(option))
        };
        let options = ["-arch", "--arch", "--gpu-name", "--gpu-architecture"];
        options.into_iter().find_map(value_of)?.parse().ok()
    }

    /// Such as "cicc for sm_90".
    pub fn label(&self) -> String {
        match self.arch() {
            Some(arch) => format!("{} for {arch}", self.tool()),
            None if self.is_preprocessor() => format!("{} -E", self.tool()),
            None => self.tool().to_owned(),
        }
    }

    pub fn output(&self) -> Option<&str> {
        self.value_after("-o")
    }

    /// The preprocessed source or the PTX that it reads.
    pub fn input(&self) -> Option<&str> {
        let is_input = |word: &&str| {
            Path::new(word).extension().is_some_and(|name| name == "ii" || name == "ptx")
                && !word.starts_with('-')
                && Some(*word) != self.output()
        };
        self.words.iter().map(String::as_str).find(is_input)
    }

    pub fn is_preprocessor(&self) -> bool {
        self.words.iter().any(|word| word == "-E")
    }

    fn value_after(&self, option: &str) -> Option<&str> {
        self.words.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1].as_str())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_chain_holds_only_what_feeds_its_stage() {
        let output = r#"#$ CICC_PATH=/cuda/nvvm/bin
#$ gcc -E -x c++ "a.cu" -o "a.cpp4.ii"
#$ cudafe++ --m64 "a.cpp4.ii"
#$ gcc -D__CUDA_ARCH__=800 -E "a.cu" -o "a.80.ii"
#$ "$CICC_PATH/cicc" -arch compute_80 "a.80.ii" -o "a.80.ptx"
#$ ptxas -arch=sm_80 "a.80.ptx" -o "a.80.cubin"
a warning
#$ gcc -D__CUDA_ARCH__=900 -E "a.cu" -o "a.90.ii"
#$ "$CICC_PATH/cicc" -arch compute_90 "a.90.ii" -o "a.90.ptx"
#$ ptxas -arch=sm_90a "a.90.ptx" -o "a.90.cubin"
#$ gcc -c "a.cudafe1.cpp" -o "a.o""#;
        let mut script = Script::default();
        for line in output.lines() {
            script.add_line(line);
        }
        let chain = script.chain_to(Stage::Ptxas, "sm_90a".parse().ok()).unwrap();
        assert_eq!(
            chain.iter().map(|step| step.output().unwrap()).collect::<Vec<_>>(),
            ["a.90.ii", "a.90.ptx", "a.90.cubin"]
        );
        assert_eq!(chain[1].words[0], "/cuda/nvvm/bin/cicc");
        assert_eq!(script.chain_to(Stage::Cudafe, None).unwrap().len(), 2);
        assert_eq!(script.chain_to(Stage::Nvlink, None), None);
    }
}
