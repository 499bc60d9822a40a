//! nvcc's command line.

use std::path::{Path, PathBuf};

use super::{Arch, Doubts, Given};

/// PTX for one architecture, and the machine code made from it, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code {
    pub ptx: Arch,
    pub machine: Option<Arch>,
}

/// An `-arch` value that stands for a list which only the release, or the machine, decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ArchKeyword {
    All,
    AllMajor,
    Native,
}

/// Where compilation stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Object,
    Fatbin,
    Cubin,
    Ptx,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flags {
    /// As given.
    pub arguments: Vec<String>,
    /// Where the arguments' relative paths start.
    pub folder: PathBuf,
    pub output: Output,
    pub rdc: bool,
    /// 17 for `-std=c++17`.
    pub standard: Option<u8>,
    /// `-D` (with a value) and `-U` (without), in order.
    pub defines: Vec<(String, Option<String>)>,
    pub include_dirs: Vec<PathBuf>,
    pub pre_includes: Vec<String>,
    pub doubts: Doubts,
    /// Every option in one spelling: its short name, then `=` and its value.
    pub(super) options: Vec<String>,
    arch: Option<(Arch, bool)>,
    pub(super) arch_keyword: Option<ArchKeyword>,
    code: Vec<(Arch, bool)>,
    gencode: Vec<Code>,
}

impl Flags {
    /// Relative paths are taken from `folder`. Options that do not matter here pass unchecked.
    pub fn parse(arguments: &[String], folder: &Path) -> Result<Self, String> {
        let mut flags = Flags { arguments: arguments.to_vec(), folder: folder.to_owned(), ..Flags::default() };
        for given in Given::all(arguments) {
            if given.lacks_value() {
                return Err(format!("the nvcc flag `{}` needs a value", given.words[0]));
            }
            let name = given.name;
            flags
                .take(name, given.value.unwrap_or_default(), folder)
                .map_err(|why| format!("nvcc flag `{name}`: {why}"))?;
            flags.options.extend(given.normalised());
        }
        Ok(flags)
    }

    fn take(&mut self, name: &str, value: &str, folder: &Path) -> Result<(), String> {
        match name {
            "-arch" => {
                self.arch_keyword = match value {
                    "all" => Some(ArchKeyword::All),
                    "all-major" => Some(ArchKeyword::AllMajor),
                    "native" => Some(ArchKeyword::Native),
                    _ => None,
                };
                self.arch = if self.arch_keyword.is_some() { None } else { Some(code_name(value)?) };
            }
            "-code" => self.code.extend(code_list(value)?),
            "-gencode" => self.gencode.extend(gencode(value)?),
            "-D" => self.defines.extend(split_list(value).map(|definition| {
                let (name, value) = definition.split_once('=').unwrap_or((&definition, "1"));
                (name.to_owned(), Some(value.to_owned()))
            })),
            "-U" => self.defines.extend(split_list(value).map(|name| (name, None))),
            "-I" => self.include_dirs.extend(split_list(value).map(|dir| folder.join(dir))),
            "-include" => self.pre_includes.extend(split_list(value)),
            "-std" => self.standard = Some(standard(value)?),
            "-rdc" => self.rdc = value == "true",
            "-dc" | "-dw" => self.rdc = name == "-dc",
            "-fatbin" => self.output = Output::Fatbin,
            "-cubin" => self.output = Output::Cubin,
            "-ptx" => self.output = Output::Ptx,
            _ => {}
        }
        Ok(())
    }

    /// Whether an option is in force. Write its short name, with `=VALUE` to ask for its last value.
    pub fn has(&self, option: &str) -> bool {
        // Of several optimisation levels for one tool, the last wins.
        if let Some((tool, _)) = option.split_once("=-O") {
            let is_level = |given: &&String| given.strip_prefix(tool).is_some_and(|rest| rest.starts_with("=-O"));
            return self.options.iter().rfind(is_level).is_some_and(|last| last == option);
        }
        self.options.iter().any(|given| is_option(given, option))
    }

    /// `-G` with `-dopt on` is an optimised build, and crashes like one.
    pub fn device_debug(&self) -> bool {
        self.has("-G") && !self.has("-dopt=on")
    }

    /// What the flags spell out; `None` when they leave it to the release or the machine.
    pub(super) fn listed_code(&self) -> Option<Vec<Code>> {
        let mut list = self.gencode.clone();
        match self.arch {
            Some((ptx, _)) if !self.code.is_empty() => list.extend(generate(ptx, &self.code)),
            Some((arch, is_machine)) => {
                // sm_21 alone has no PTX architecture of its own.
                let ptx = if arch.number == 21 { Arch::plain(20) } else { arch };
                list.push(Code { ptx, machine: is_machine.then_some(arch) });
                // `-arch=sm_90a` also embeds plain `compute_90` PTX.
                if arch.suffix.is_some() && matches!(self.output, Output::Object | Output::Fatbin) {
                    list.push(Code { ptx: Arch::plain(arch.number), machine: None });
                }
            }
            None => {}
        }
        (!list.is_empty() && self.arch_keyword.is_none()).then_some(list)
    }
}

/// Whether a normalised option is this one, which may be only a name.
pub(super) fn is_option(given: &str, option: &str) -> bool {
    given.strip_prefix(option).is_some_and(|rest| rest.is_empty() || (rest.starts_with('=') && !option.contains('=')))
}

/// nvcc splits list options at commas that are not escaped or inside quotes or brackets.
fn split_list(value: &str) -> impl Iterator<Item = String> {
    let mut parts = vec![String::new()];
    let (mut depth, mut quoted) = (0, false);
    let mut characters = value.chars().peekable();
    while let Some(character) = characters.next() {
        let character = match character {
            '\\' => characters.next_if_eq(&',').unwrap_or('\\'),
            ',' if depth == 0 && !quoted => {
                parts.push(String::new());
                continue;
            }
            other => other,
        };
        quoted ^= character == '"';
        depth += i32::from(character == '(') - i32::from(character == ')');
        parts.last_mut().expect("starts with one part").push(character);
    }
    parts.into_iter().filter(|part| !part.is_empty())
}

fn standard(value: &str) -> Result<u8, String> {
    match value.trim_start_matches("gnu++").trim_start_matches("c++") {
        "98" => Ok(3),
        "0x" => Ok(11),
        "1y" => Ok(14),
        "1z" => Ok(17),
        "2a" => Ok(20),
        "2b" => Ok(23),
        year => year.parse().map_err(|_| format!("`{value}` is not a C++ standard; write one like c++17")),
    }
}

/// An architecture, and whether it is named as machine code.
fn code_name(name: &str) -> Result<(Arch, bool), String> {
    Ok((name.parse()?, name.starts_with("sm_")))
}

fn code_list(value: &str) -> Result<Vec<(Arch, bool)>, String> {
    value.split(',').map(|name| code_name(name.trim_matches(['[', ']', '"', '\'', '\\', ' ']))).collect()
}

pub(super) fn gencode(value: &str) -> Result<Vec<Code>, String> {
    let value = value.trim_matches(['"', '\'']);
    let usual = value.strip_prefix("arch=").and_then(|rest| rest.split_once(",code="));
    let reversed = || value.strip_prefix("code=")?.rsplit_once(",arch=").map(|(code, arch)| (arch, code));
    let (arch, code) =
        usual.or_else(reversed).ok_or_else(|| format!("`{value}` is not like arch=compute_80,code=sm_80"))?;
    Ok(generate(arch.parse()?, &code_list(code)?))
}

fn generate(ptx: Arch, code: &[(Arch, bool)]) -> Vec<Code> {
    code.iter().map(|&(arch, is_machine)| Code { ptx, machine: is_machine.then_some(arch) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Flags, String> {
        Flags::parse(&line.split(' ').map(str::to_owned).collect::<Vec<_>>(), Path::new("/project"))
    }

    fn code(line: &str) -> String {
        let describe = |code: &Code| format!("{}>{}", code.ptx, code.machine.map_or("ptx".into(), |m| m.to_string()));
        parse(line).unwrap().listed_code().unwrap_or_default().iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn architectures_are_read_in_every_spelling() {
        assert_eq!(code("-arch sm_70 --gpu-architecture=sm_80"), "sm_80>sm_80");
        assert_eq!(code("-arch=compute_70 -code=sm_70,sm_75"), "sm_70>sm_70 sm_70>sm_75");
        assert_eq!(code("--generate-code=arch=compute_86,code=[compute_86,sm_86]"), "sm_86>ptx sm_86>sm_86");
        assert_eq!(code(r#"-gencode arch=compute_52,code=\"sm_52,compute_52\""#), "sm_52>sm_52 sm_52>ptx");
        assert_eq!(code("-c -arch=sm_90a"), "sm_90a>sm_90a sm_90>ptx");
        assert_eq!(code("-cubin -arch=sm_90a"), "sm_90a>sm_90a");
        assert_eq!(code("-arch=native"), "");
    }

    #[test]
    fn values_of_other_tools_are_not_nvccs() {
        let flags = parse("-Xcompiler -G -Xlinker -DX -Xptxas -v,-O0 -Xptxas=-O2").unwrap();
        assert!(!flags.device_debug() && flags.defines.is_empty());
        assert!(flags.has("-Xptxas=-O2") && flags.has("-Xptxas=-v") && !flags.has("-Xptxas=-O0"));
    }

    #[test]
    fn optimised_debug_is_not_debug() {
        assert!(parse("--device-debug").unwrap().device_debug());
        assert!(!parse("-G -dopt on").unwrap().device_debug());
    }

    #[test]
    fn defines_and_folders_keep_their_order() {
        let flags = parse("-DA,B=2 -D F(x,y)=x -UA -Iinc -I /abs --std c++20 -dc").unwrap();
        let defines: Vec<_> = flags.defines.iter().map(|(name, value)| (name.as_str(), value.as_deref())).collect();
        assert_eq!(defines, [("A", Some("1")), ("B", Some("2")), ("F(x,y)", Some("x")), ("A", None)]);
        assert_eq!(flags.include_dirs, [Path::new("/project/inc"), Path::new("/abs")]);
        assert_eq!((flags.standard, flags.rdc), (Some(20), true));
    }

    #[test]
    fn mistakes_name_the_flag() {
        assert!(parse("-arch=80").unwrap_err().contains("`-arch`: `80` is not a GPU architecture"));
        assert!(parse("-c -gencode").unwrap_err().contains("needs a value"));
    }
}
