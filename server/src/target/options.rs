//! Cuts nvcc's arguments into options, whatever their spelling.

/// Short name, long name, and whether a value follows.
const OPTIONS: &[(&str, &str, bool)] = &[
    ("-arch", "--gpu-architecture", true),
    ("-code", "--gpu-code", true),
    ("-gencode", "--generate-code", true),
    ("-D", "--define-macro", true),
    ("-U", "--undefine-macro", true),
    ("-I", "--include-path", true),
    ("-isystem", "--system-include", true),
    ("-include", "--pre-include", true),
    ("-std", "--std", true),
    ("-rdc", "--relocatable-device-code", true),
    ("-dopt", "--dopt", true),
    ("-O", "--optimize", true),
    ("-Ofc", "--Ofast-compile", true),
    ("-o", "--output-file", true),
    ("-x", "--x", true),
    ("-ccbin", "--compiler-bindir", true),
    ("-optf", "--options-file", true),
    ("-maxrregcount", "--maxrregcount", true),
    ("-Xcompiler", "--compiler-options", true),
    ("-Xlinker", "--linker-options", true),
    ("-Xptxas", "--ptxas-options", true),
    ("-Xnvlink", "--nvlink-options", true),
    ("-Xopencc", "--opencc-options", true),
    ("-Xcicc", "--cicc-options", true),
    ("-Xcudafe", "--cudafe-options", true),
    ("-Xfatbin", "--fatbin-options", true),
    ("-odir", "--output-directory", true),
    ("-keep-dir", "--keep-dir", true),
    ("-t", "--threads", true),
    ("-time", "--time", true),
    ("-fdevice-time-trace", "--fdevice-time-trace", true),
    ("-run-args", "--run-args", true),
    ("-MF", "--dependency-output", true),
    ("-MT", "--dependency-target-name", true),
    ("-MD", "--generate-dependencies-with-compile", false),
    ("-MMD", "--generate-nonsystem-dependencies-with-compile", false),
    ("-M", "--generate-dependencies", false),
    ("-MM", "--generate-nonsystem-dependencies", false),
    ("-E", "--preprocess", false),
    ("-c", "--compile", false),
    ("-G", "--device-debug", false),
    ("-dc", "--device-c", false),
    ("-dw", "--device-w", false),
    ("-ewp", "--extensible-whole-program", false),
    ("-dlto", "--dlink-time-opt", false),
    ("-cubin", "--cubin", false),
    ("-fatbin", "--fatbin", false),
    ("-ptx", "--ptx", false),
    ("-src-in-ptx", "--source-in-ptx", false),
    ("-lineinfo", "--generate-line-info", false),
    ("-use_fast_math", "--use_fast_math", false),
    ("-enable-tile", "--enable-tile", false),
    ("-extended-lambda", "--extended-lambda", false),
    ("-expt-extended-lambda", "--expt-extended-lambda", false),
    ("-expt-relaxed-constexpr", "--expt-relaxed-constexpr", false),
];

/// One option as it was given. An input file is an option with no value.
#[derive(Clone, Copy, Debug)]
pub struct Given<'a> {
    /// The short name.
    pub name: &'a str,
    pub value: Option<&'a str>,
    pub words: &'a [String],
}

impl Given<'_> {
    pub fn all(arguments: &[String]) -> impl Iterator<Item = Given<'_>> {
        let mut rest = arguments;
        std::iter::from_fn(move || {
            let (name, attached) = split_option(rest.first()?);
            let following = rest.get(1).filter(|_| attached.is_none() && takes_value(name));
            let words = rest.split_off(..1 + usize::from(following.is_some()))?;
            Some(Given { name, value: attached.or(following.map(String::as_str)), words })
        })
    }

    pub fn lacks_value(&self) -> bool {
        self.value.is_none() && takes_value(self.name)
    }

    pub fn names_archs(&self) -> bool {
        matches!(self.name, "-arch" | "-code" | "-gencode")
    }

    /// As `normalised`, but as nvcc takes it.
    pub fn in_one_word(&self) -> Vec<String> {
        match self.value.filter(|_| self.name.len() == 2) {
            Some(value) => vec![format!("{}{value}", self.name)],
            None => self.normalised(),
        }
    }

    /// The short name, then `=` and the value; once for each option that it hands on to another tool.
    pub fn normalised(&self) -> Vec<String> {
        let name = self.name;
        match self.value {
            Some(list) if name.starts_with("-X") => {
                list.split([',', ' ']).filter(|part| !part.is_empty()).map(|part| format!("{name}={part}")).collect()
            }
            Some(value) => vec![format!("{name}={value}")],
            None => vec![name.to_owned()],
        }
    }
}

pub fn takes_value(name: &str) -> bool {
    OPTIONS.iter().any(|&(short, _, takes)| short == name && takes)
}

/// The short name of the option in `word`, and the value attached to it.
fn split_option(word: &str) -> (&str, Option<&str>) {
    let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    if let Some(&(short, ..)) = OPTIONS.iter().find(|&&(short, long, _)| name == short || name == long) {
        return (short, value);
    }
    match ["-D", "-U", "-I", "-O"].into_iter().find(|letter| word.starts_with(letter)) {
        Some(letter) => (letter, Some(&word[2..])),
        // `-G0`, of releases before 4.1, is `-G`.
        None if word == "-G0" => ("-G", None),
        None => (name, value),
    }
}
