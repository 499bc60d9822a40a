//! Cuts nvcc's arguments into flags, whatever their spelling.

use super::option_table::{NvccOption, Role, Takes};

/// One option with its value, as it was given. An input file is a flag with no role.
#[derive(Clone, Copy, Debug)]
pub struct Flag<'a> {
    /// The short name.
    pub name: &'a str,
    pub value: Option<&'a str>,
    /// `None` for a word that is no option of nvcc.
    pub role: Option<Role>,
    pub words: &'a [String],
}

impl<'a> Flag<'a> {
    pub fn all(arguments: &[String]) -> impl Iterator<Item = Flag<'_>> {
        let mut rest = arguments;
        std::iter::from_fn(move || {
            let (name, attached) = split_word(rest.first()?);
            let following =
                if attached.is_none() && takes_value(name) { rest.get(1) } else { None };
            let words = rest.split_off(..1 + usize::from(following.is_some()))?;
            let role = NvccOption::named(name).map(|option| option.role);
            Some(Flag { name, value: attached.or(following.map(String::as_str)), role, words })
        })
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.role == Some(role)
    }

    pub fn lacks_value(&self) -> bool {
        self.value.is_none() && takes_value(self.name)
    }

    pub fn names_archs(&self) -> bool {
        self.has_role(Role::Architecture)
    }

    pub fn is_for_tool(&self) -> bool {
        matches!(self.role, Some(Role::ForDeviceStage | Role::ForHostCompiler | Role::ForOtherTool))
    }

    /// The items of a list. nvcc splits at commas that are not escaped, quoted or in brackets.
    pub fn items(&self) -> Vec<String> {
        let (mut items, mut item) = (Vec::new(), String::new());
        let (mut depth, mut is_quoted) = (0, false);
        let mut characters = self.value.unwrap_or_default().chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '\\' => item.push(characters.next_if_eq(&',').unwrap_or('\\')),
                ',' if depth == 0 && !is_quoted => items.push(std::mem::take(&mut item)),
                _ => item.push(character),
            }
            is_quoted ^= character == '"';
            depth += i32::from(character == '(') - i32::from(character == ')');
        }
        items.push(item);
        items.retain(|item| !item.is_empty());
        items
    }

    /// The words that a flag such as `-Xptxas` hands on to its tool.
    pub fn tool_words(&self) -> Vec<&'a str> {
        let words = self.value.unwrap_or_default().split([',', ' ']);
        words.map(|word| word.trim_matches('"')).filter(|word| !word.is_empty()).collect()
    }

    /// The macros and header paths that some arguments hand to the host compiler, as nvcc's own
    /// flags. An option and its value may come in two uses of `-Xcompiler`.
    pub fn for_preprocessor(arguments: &[String]) -> Vec<String> {
        let forwarded = Flag::all(arguments).filter(|flag| flag.has_role(Role::ForHostCompiler));
        let mut words: Vec<String> = Vec::new();
        for word in forwarded.flat_map(|flag| flag.tool_words()) {
            // After one of gcc's options, `/Data` is a path.
            let is_msvcs = ["/D", "/U", "/I"].iter().any(|option| word.starts_with(option))
                && !words.last().is_some_and(|last| {
                    matches!(last.as_str(), "-B" | "--sysroot")
                        || last.starts_with("-i")
                        || takes_value(last)
                });
            if let Some(folder) = word.strip_prefix("-isystem").filter(|rest| !rest.is_empty()) {
                words.extend(["-isystem".to_owned(), folder.to_owned()]);
            } else if is_msvcs {
                words.push(word.replacen('/', "-", 1));
            } else {
                words.push(word.to_owned());
            }
        }
        let is_wanted = |flag: &Flag| {
            matches!(flag.role, Some(Role::Macro | Role::HeaderPath)) && !flag.lacks_value()
        };
        Flag::all(&words).filter(is_wanted).flat_map(|flag| flag.words.to_vec()).collect()
    }

    /// As `normalised`, but as nvcc takes it.
    pub fn in_one_word(&self) -> Vec<String> {
        match self.value {
            Some(value) if ATTACHED.contains(&self.name) => vec![format!("{}{value}", self.name)],
            _ => self.normalised(),
        }
    }

    /// The short name, then `=` and the value; once for each option that it hands on to a tool.
    pub fn normalised(&self) -> Vec<String> {
        let name = self.name;
        let handed_on = |word: &String| format!("{name}={word}");
        match self.value {
            Some(_) if name == "-Xptxas" => {
                ptxas_options(&self.tool_words()).iter().map(handed_on).collect()
            }
            Some(_) if self.is_for_tool() => {
                self.tool_words().iter().map(|word| format!("{name}={word}")).collect()
            }
            Some(bits) if name == "-m" => vec![format!("-m{bits}")],
            Some(value) => vec![format!("{name}={value}")],
            None => vec![name.to_owned()],
        }
    }
}

/// The options whose value may follow with no `=`, as in `-DNDEBUG`.
const ATTACHED: [&str; 6] = ["-D", "-U", "-I", "-O", "-l", "-L"];

/// Whether the word after this one is its value.
pub fn takes_value(word: &str) -> bool {
    NvccOption::named(word).is_some_and(|option| option.takes != Takes::Nothing)
}

/// The short name of the option in `word`, and the value attached to it.
fn split_word(word: &str) -> (&str, Option<&str>) {
    let (name, value) = match word.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (word, None),
    };
    if let Some(option) = NvccOption::named(name) {
        return (option.short, value);
    }
    match word.split_at_checked(2) {
        Some((letter, rest)) if ATTACHED.contains(&letter) => (letter, Some(rest)),
        Some(("-t", count)) if count.parse::<u32>().is_ok() => ("-t", Some(count)),
        _ => (name, value),
    }
}

/// With short names for the options of ptxas that rules ask about.
fn ptxas_options(words: &[&str]) -> Vec<String> {
    let mut options = Vec::new();
    let mut words = words.iter().copied().peekable();
    while let Some(word) = words.next() {
        let level = match word.split_once('=') {
            Some(("-O" | "--opt-level", level)) => Some(level),
            None if matches!(word, "-O" | "--opt-level") => {
                words.next_if(|next| !next.starts_with('-'))
            }
            _ => None,
        };
        options.push(match level {
            Some(level) => format!("-O{level}"),
            None if word == "--compile-only" => "-c".to_owned(),
            None => word.to_owned(),
        });
    }
    options
}

/// The words of an options file. nvcc knows only double quotes and backslashes there: an
/// apostrophe and a `#` are text.
pub fn options_file_words(text: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let (mut characters, mut is_quoted) = (text.chars(), false);
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.extend(characters.next()),
            '"' => is_quoted = !is_quoted,
            ' ' | '\t' if !is_quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    if is_quoted {
        return Err("a quote is not closed".into());
    }
    words.push(word);
    words.retain(|word| !word.trim().is_empty());
    Ok(words)
}
