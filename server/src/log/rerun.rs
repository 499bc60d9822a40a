//! The words of a log's command that are safe to run. A log may be a stranger's, and nvcc hands its
//! arguments to a shell and to tools that load plug-ins. So only what is known to be harmless stays.

use super::command::{Command, is_shell_safe};
use super::names;
use crate::text::{Quoting, pattern};
use crate::toolchain::{Flag, Role};

#[derive(Debug, Default, PartialEq)]
pub struct Rerun {
    pub flags: Vec<String>,
    /// The names of the options that were left out, and may have changed what is compiled.
    pub omitted: Vec<String>,
}

/// The words after the compiler. An error says why they cannot be read.
pub fn words_of(line: &str) -> Result<Vec<String>, String> {
    let mut words = match Command::of_nvcc(line) {
        Some(command) => Quoting::of(command.compiler).split(command.arguments)?,
        None => Quoting::of(line).split(line)?.into_iter().skip(1).collect(),
    };
    let is_end = |word: &String| pattern!(r"^(?:&&|\|\|?|;|[0-9]?[<>].*)$").is_match(word);
    words.truncate(words.iter().position(is_end).unwrap_or(words.len()));
    Ok(words)
}

impl Rerun {
    /// `is_trusted` tells whether a host compiler is one of this machine's own.
    pub fn of_nvcc(words: &[String], is_trusted: impl Fn(&str) -> bool) -> Self {
        let mut rerun = Self { flags: vec!["-c".into()], omitted: Vec::new() };
        for flag in Flag::all(words) {
            let word = flag.words[0].as_str();
            let kept = match flag.role {
                Some(Role::Driver) if flag.name != "-x" && flag.name != "-run" => continue,
                None if !word.starts_with(['-', '@'])
                    && (names::is_source(word) || names::is_object(word)) =>
                {
                    continue;
                }
                _ if flag.name == "-ccbin" => flag.value.is_some_and(&is_trusted),
                _ if flag.is_for_tool() => {
                    rerun.take_handed_on(&flag);
                    continue;
                }
                // nvcc may be told to hand what it does not know to the host compiler.
                None => is_harmless_for_host(word),
                Some(_) => {
                    let names_program =
                        ["-run", "-arbin", "-optf", "-noprof", "-ldir", "-target-dir"];
                    !names_program.contains(&flag.name)
                        && flag.words.iter().all(|word| is_text(&flag, word))
                }
            };
            if kept {
                rerun.flags.extend_from_slice(flag.words);
            } else {
                rerun.omit(flag.name);
            }
        }
        if Flag::all(&rerun.flags).any(|flag| matches!(flag.role, Some(Role::Phase(_)))) {
            rerun.flags.remove(0);
        }
        rerun
    }

    /// ptxas is started with no shell. Its options that name files go.
    pub fn of_ptxas(words: &[String]) -> Self {
        let mut rerun = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if matches!(word.as_str(), "-o" | "--output-file") {
                words.next();
            } else if is_harmless_for_stage(word) {
                rerun.flags.push(word.clone());
            } else if word.starts_with('-') {
                rerun.omit(word);
            }
        }
        rerun
    }

    fn take_handed_on(&mut self, flag: &Flag) {
        for word in flag.tool_words() {
            let is_harmless = match flag.role {
                Some(Role::ForHostCompiler) => is_harmless_for_host(word.trim_matches('\'')),
                _ if matches!(flag.name, "-Xlinker" | "-Xarchive") => continue,
                _ => is_harmless_for_stage(word),
            };
            if is_harmless {
                self.flags.push(format!("{}={}", flag.name, word.trim_matches('\'')));
            } else {
                self.omit(&format!("{} {}", flag.name, name_of(word)));
            }
        }
    }

    fn omit(&mut self, option: &str) {
        let name =
            if option.contains(' ') && option.starts_with("-X") { option } else { name_of(option) };
        if !self.omitted.iter().any(|known| known == name) {
            self.omitted.push(name.to_owned());
        }
    }
}

fn name_of(word: &str) -> &str {
    pattern!(r"^[-/@]{0,2}[\w-]{0,40}").find(word).map_or("", |name| name.as_str())
}

/// A macro's value may be a string, if nothing in it means anything to a shell outside quotes.
fn is_text(flag: &Flag, word: &str) -> bool {
    is_shell_safe(flag, word)
        || (flag.name == "-D" && pattern!(r#"^(?:-D)?\w+=\\?"[\w.,:/+@=-]*\\?"$"#).is_match(word))
}

/// No path, and nothing that loads code or reads further options.
fn is_harmless_for_stage(word: &str) -> bool {
    pattern!(r"^-{0,2}\w[\w-]*(?:=[\w+-]+)?$").is_match(word)
        && !pattern!(r"(?i)^-.*(?:load($|=)|plugin|path|file|optf|ccbin|lib|dir)").is_match(word)
}

fn is_harmless_for_host(word: &str) -> bool {
    let of_gcc = pattern!(r"^-(?:[OgmfW][\w+=.-]*|std=[\w+]+|pthread|pedantic[\w-]*|w|pipe)$");
    let of_msvc = pattern!(
        r"^[-/](?:M[DT]d?|EH\w+|Zc:[\w-]+|std:[\w+]+|O\w+|bigobj|utf-8|wd?\d+|permissive-)$"
    );
    let starts_program =
        pattern!(r"^-f(?:plugin|pass-plugin|use-ld|module-mapper|compare-debug)|^-mllvm");
    let for_preprocessor = pattern!(r"^[-/](?:[DU]\w+(?:=[\w.+-]*)?|I[\w./+-]+)$");
    [of_gcc, of_msvc, for_preprocessor].iter().any(|pattern| pattern.is_match(word))
        && !starts_program.is_match(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rerun(arguments: &str) -> (String, String) {
        let words = words_of(&format!("cd b && /usr/bin/nvcc {arguments}")).unwrap();
        let Rerun { flags, omitted } = Rerun::of_nvcc(&words, |host| host == "g++");
        (flags.join(" "), omitted.join(", "))
    }

    #[test]
    fn a_builds_usual_flags_stay() {
        let line = r#"-ccbin g++ '-DNAME="a"' -I/src --compiler-options "'-fPIC'" -Xptxas -O2,-v -fopenmp -dc -MD -MF a.d a.cu -o a.o && touch b"#;
        let kept =
            r#"-ccbin g++ -DNAME="a" -I/src -Xcompiler=-fPIC -Xptxas=-O2 -Xptxas=-v -fopenmp -dc"#;
        assert_eq!(rerun(line), (kept.into(), String::new()));
    }

    #[test]
    fn what_starts_a_program_or_reaches_a_shell_goes() {
        let line = "-ccbin ./cc -Xcompiler -fplugin=a.so,-B.,-wrapper,@more -specs=x '-DA=$(id)' \
            '-DB=\";id;\"' -Xcicc -load=a --run -optf more -arbin ar -Xptxas '-O1;id' '-I`id`' a.cu";
        let omitted = "-ccbin, -Xcompiler -fplugin, -Xcompiler -B, -Xcompiler -wrapper, -Xcompiler \
            @more, -specs, -D, -Xcicc -load, -run, -optf, -arbin, -Xptxas -O1, -I";
        assert_eq!(rerun(line), ("-c".into(), omitted.into()));
    }
}
