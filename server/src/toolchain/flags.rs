//! nvcc's command line.

use std::path::{Path, PathBuf};

use super::{Arch, Doubts, Flag, Host, OptLevel, Role};

/// PTX for one architecture, and the machine code made from it, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code {
    pub ptx: Arch,
    pub machine: Option<Arch>,
    /// It is kept for the link to optimise, so no PTX is written yet.
    pub is_lto: bool,
}

impl Code {
    pub(super) fn machine_code(arch: Arch) -> Self {
        Self { ptx: arch, machine: Some(arch), is_lto: false }
    }
}

/// What `-code` asks for, by how the name starts: `compute_`, `sm_` or `lto_`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Wanted {
    Ptx,
    MachineCode(Arch),
    Lto,
}

impl Wanted {
    fn made_from(self, ptx: Arch) -> Code {
        let machine = if let Self::MachineCode(arch) = self { Some(arch) } else { None };
        Code { ptx, machine, is_lto: self == Self::Lto }
    }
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
    /// An intermediate form, or tile code: neither goes through ptxas.
    WithoutPtx,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flags {
    /// The arguments as they were given.
    pub arguments: Vec<String>,
    /// Where the arguments' relative paths start.
    pub folder: PathBuf,
    pub output: Output,
    /// `-x` makes the file plain C or C++, with no device code.
    pub is_host_only: bool,
    pub rdc: bool,
    /// 17 for `-std=c++17`.
    pub standard: Option<u8>,
    /// `-D` (with a value) and `-U` (without), in order.
    pub defines: Vec<(String, Option<String>)>,
    pub include_dirs: Vec<PathBuf>,
    /// `-isystem`, which is searched after `include_dirs`.
    pub system_include_dirs: Vec<PathBuf>,
    pub pre_includes: Vec<String>,
    pub doubts: Doubts,
    /// Every option in one spelling: its short name, then `=` and its value.
    pub(super) options: Vec<String>,
    pub(super) levels: Vec<OptLevel>,
    pub(super) host: Option<Host>,
    arch: Option<(Arch, Wanted)>,
    pub(super) arch_keyword: Option<ArchKeyword>,
    code: Vec<Wanted>,
    pub(super) gencode: Vec<Code>,
}

impl Flags {
    /// Relative paths are taken from `folder`. Options that do not matter here pass unchecked.
    pub fn parse(arguments: &[String], folder: &Path) -> Result<Self, String> {
        let mut flags =
            Flags { arguments: arguments.to_vec(), folder: folder.to_owned(), ..Flags::default() };
        // nvcc puts these before its own macros and folders, wherever they stand.
        let forwarded: Vec<String> = Flag::for_preprocessor(arguments);
        for flag in Flag::all(&forwarded) {
            flags.take(&flag)?;
        }
        for flag in Flag::all(arguments) {
            if flag.lacks_value() {
                return Err(format!("the nvcc flag `{}` needs a value", flag.words[0]));
            }
            flags.take(&flag).map_err(|why| format!("nvcc flag `{}`: {why}", flag.name))?;
            flags.options.extend(flag.normalised());
        }
        flags.levels = flags.options.iter().filter_map(|option| OptLevel::of(option)).collect();
        flags.rdc |= flags.has("-dlto");
        Ok(flags)
    }

    fn take(&mut self, flag: &Flag) -> Result<(), String> {
        if let Some(Role::Phase(output)) = flag.role {
            self.output = output;
        }
        let value = flag.value.unwrap_or_default();
        let folders = || flag.items().into_iter().map(|folder| self.folder.join(folder));
        match flag.name {
            "-arch" => {
                self.arch_keyword = match value {
                    "all" => Some(ArchKeyword::All),
                    "all-major" => Some(ArchKeyword::AllMajor),
                    "native" => Some(ArchKeyword::Native),
                    _ => None,
                };
                self.arch =
                    if self.arch_keyword.is_some() { None } else { Some(code_name(value)?) };
            }
            "-code" => self.code.extend(code_list(value)?),
            "-gencode" => self.gencode.extend(gencode(value)?),
            "-D" => {
                for definition in flag.items() {
                    let (name, value) = definition.split_once('=').unwrap_or((&definition, "1"));
                    self.defines.push((name.to_owned(), Some(value.to_owned())));
                }
            }
            "-U" => self.defines.extend(flag.items().into_iter().map(|name| (name, None))),
            "-I" => self.include_dirs.extend(folders()),
            "-isystem" => self.system_include_dirs.extend(folders()),
            "-include" => self.pre_includes.extend(flag.items()),
            "-std" => self.standard = Some(standard(value)?),
            "-rdc" => self.rdc = value == "true",
            "-dc" | "-dw" => self.rdc = flag.name == "-dc",
            "-x" => self.is_host_only = matches!(value, "c" | "c++"),
            "-ccbin" | "-target-dir" => self.host = Host::named_by(flag).or(self.host),
            _ => {}
        }
        Ok(())
    }

    /// Whether an option is in force. Write its short name, with `=VALUE` to ask for that value.
    pub fn has(&self, option: &str) -> bool {
        if let Some(level) = OptLevel::of(option) {
            return self.chosen_level(level.stage) == Some(level);
        }
        let is_given = |option: &str| self.options.iter().any(|given| is_option(given, option));
        is_given(option) || (option == "-enable-tile" && is_given("-tile-only"))
    }

    /// Whether the device link, and not the compile, optimises and assembles some of the code.
    pub fn optimises_at_link(&self) -> bool {
        self.has("-dlto")
            || self.listed_code().is_some_and(|list| list.iter().any(|code| code.is_lto))
    }

    /// `-G` with `-dopt on` is an optimised build, and crashes like one.
    pub fn device_debug(&self) -> bool {
        self.has("-G") && !self.has("-dopt=on")
    }

    /// What the flags spell out; `None` when they leave it to the release or the machine.
    pub(super) fn listed_code(&self) -> Option<Vec<Code>> {
        let mut list = self.gencode.clone();
        match self.arch {
            Some((ptx, _)) if !self.code.is_empty() => {
                list.extend(self.code.iter().map(|code| code.made_from(ptx)))
            }
            Some((arch, wanted)) => {
                // sm_21 alone has no PTX architecture of its own.
                let ptx = if arch.number == 21 { Arch::plain(20) } else { arch };
                list.push(wanted.made_from(ptx));
                // `-arch=sm_90a` also embeds plain `compute_90` PTX.
                if arch.suffix.is_some() && matches!(self.output, Output::Object | Output::Fatbin) {
                    list.push(Wanted::Ptx.made_from(Arch::plain(arch.number)));
                }
            }
            None => {}
        }
        (!list.is_empty() && self.arch_keyword.is_none()).then_some(list)
    }
}

/// Whether a normalised option is this one, which may be only a name.
pub(super) fn is_option(given: &str, option: &str) -> bool {
    given
        .strip_prefix(option)
        .is_some_and(|rest| rest.is_empty() || (rest.starts_with('=') && !option.contains('=')))
}

fn standard(value: &str) -> Result<u8, String> {
    match value.trim_start_matches("gnu++").trim_start_matches("c++") {
        "98" => Ok(3),
        "0x" => Ok(11),
        "1y" => Ok(14),
        "1z" => Ok(17),
        "2a" => Ok(20),
        "2b" => Ok(23),
        year => year
            .parse()
            .map_err(|_| format!("`{value}` is not a C++ standard; write one like c++17")),
    }
}

fn code_name(name: &str) -> Result<(Arch, Wanted), String> {
    let arch = name.parse()?;
    let wanted = match name.split('_').next() {
        Some("sm") => Wanted::MachineCode(arch),
        Some("lto") => Wanted::Lto,
        _ => Wanted::Ptx,
    };
    Ok((arch, wanted))
}

/// What may hold a list of architectures together, wherever a build's quoting has left it.
const LIST_QUOTES: [char; 6] = ['[', ']', '"', '\'', '\\', ' '];

fn code_list(value: &str) -> Result<Vec<Wanted>, String> {
    value.replace(LIST_QUOTES, "").split(',').map(|name| Ok(code_name(name)?.1)).collect()
}

pub(super) fn gencode(value: &str) -> Result<Vec<Code>, String> {
    let bare = value.replace(LIST_QUOTES, "");
    let usual = bare.strip_prefix("arch=").and_then(|rest| rest.split_once(",code="));
    let reversed =
        || bare.strip_prefix("code=")?.rsplit_once(",arch=").map(|(code, arch)| (arch, code));
    let (arch, code) = usual
        .or_else(reversed)
        .ok_or_else(|| format!("`{value}` is not like arch=compute_80,code=sm_80"))?;
    let ptx = arch.parse()?;
    Ok(code_list(code)?.into_iter().map(|wanted| wanted.made_from(ptx)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Flags, String> {
        Flags::parse(&line.split(' ').map(str::to_owned).collect::<Vec<_>>(), Path::new("/project"))
    }

    fn code(line: &str) -> String {
        let describe = |code: &Code| {
            format!("{}>{}", code.ptx, code.machine.map_or("ptx".into(), |m| m.to_string()))
        };
        parse(line)
            .unwrap()
            .listed_code()
            .unwrap_or_default()
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn architectures_are_read_in_every_spelling() {
        assert_eq!(code("-arch sm_70 --gpu-architecture=sm_80"), "sm_80>sm_80");
        assert_eq!(code("-arch=compute_70 -code=sm_70,sm_75"), "sm_70>sm_70 sm_70>sm_75");
        assert_eq!(
            code("--generate-code=arch=compute_86,code=[compute_86,sm_86]"),
            "sm_86>ptx sm_86>sm_86"
        );
        assert_eq!(
            code(r#"-gencode arch=compute_52,code=\"sm_52,compute_52\""#),
            "sm_52>sm_52 sm_52>ptx"
        );
        assert_eq!(
            code(r#"-gencode=arch=compute_80,"code=sm_80,compute_80""#),
            "sm_80>sm_80 sm_80>ptx"
        );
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
    fn an_option_is_found_by_any_of_its_names() {
        let flags = parse(
            "--expt-extended-lambda --lto --machine 32 \
                --ptxas-options --opt-level,1,--compile-only",
        )
        .unwrap();
        for option in ["-extended-lambda", "-dlto", "-m32", "-Xptxas=-O1", "-Xptxas=-c"] {
            assert!(flags.has(option), "{option}");
        }
    }

    #[test]
    fn optimised_debug_is_not_debug() {
        assert!(parse("--device-debug").unwrap().device_debug());
        assert!(!parse("-G -dopt on").unwrap().device_debug());
    }

    #[test]
    fn defines_and_folders_keep_their_order() {
        let flags = parse("-DA,B=2 -D F(x,y)=x -UA -Iinc -I /abs --std c++20 -dc").unwrap();
        let defines: Vec<_> =
            flags.defines.iter().map(|(name, value)| (name.as_str(), value.as_deref())).collect();
        assert_eq!(
            defines,
            [("A", Some("1")), ("B", Some("2")), ("F(x,y)", Some("x")), ("A", None)]
        );
        assert_eq!(flags.include_dirs, [Path::new("/project/inc"), Path::new("/abs")]);
        assert_eq!((flags.standard, flags.rdc), (Some(20), true));
    }

    #[test]
    fn mistakes_name_the_flag() {
        assert!(parse("-arch=80").unwrap_err().contains("`-arch`: `80` is not a GPU architecture"));
        assert!(parse("-c -gencode").unwrap_err().contains("needs a value"));
    }
}
