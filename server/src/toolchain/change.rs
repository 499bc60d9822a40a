//! Adds and removes flags, and knows which of them nvcc refuses together.

use super::flags::{Code, gencode, is_option};
use super::option_table::Takes;
use super::{Arch, Flag, Flags, NvccOption, OptLevel, Role, Stage};

impl Flags {
    /// These flags without `remove`, and with `add` in place of what it contradicts. `-arch=X` also
    /// takes away the architectures before X. An error says why nvcc would refuse the result.
    pub fn changed(&self, add: &[String], remove: &[String]) -> Result<Flags, String> {
        let added: Vec<String> = Flag::all(add).flat_map(|flag| flag.normalised()).collect();
        let least_arch: Option<Arch> =
            added.iter().find_map(|option| option.strip_prefix("-arch=")?.parse().ok());
        let is_dropped = |option: &String| {
            let is_too_old = |least: Arch| match option.split_once('=') {
                Some(("-gencode", value)) => {
                    gencode(value).is_ok_and(|codes| codes.iter().all(|code| code.ptx < least))
                }
                other => other.is_some_and(|(name, _)| name == "-code"),
            };
            remove.iter().any(|unwanted| is_option(option, unwanted))
                || added.iter().any(|new| setting(new) == setting(option))
                || least_arch.is_some_and(is_too_old)
        };
        let mut arguments = Vec::new();
        for flag in Flag::all(&self.arguments) {
            let options = flag.normalised();
            if options.iter().any(is_dropped) {
                arguments.extend(options.into_iter().filter(|option| !is_dropped(option)));
            } else {
                arguments.extend_from_slice(flag.words);
            }
        }
        arguments.extend_from_slice(add);
        let mut flags = Flags::parse(&arguments, &self.folder)?;
        flags.doubts = self.doubts.clone();
        match flags.conflict() {
            Some(why) => Err(why),
            None => Ok(flags),
        }
    }

    /// The architectures that the flags spell out, with or without machine code.
    pub fn listed_archs(&self) -> Option<Vec<Arch>> {
        let code = self.listed_code()?.into_iter().map(|code| code.machine.unwrap_or(code.ptx));
        Some(Vec::from_iter(code.collect::<std::collections::BTreeSet<_>>()))
    }

    /// These flags for the compiles before a device link, and for the link itself. nvcc refuses
    /// `-dlto` beside `-gencode` in the former, and `code=lto_90` in the latter.
    pub fn around_link(&self) -> Result<(Flags, Flags), String> {
        let is_lto = self.optimises_at_link();
        let has_gencode = self.has("-gencode") || self.has("-code");
        let (mut compile, mut link) = (vec!["-rdc=true".to_owned()], Vec::new());
        for flag in Flag::all(&self.arguments) {
            let is_rewritten =
                is_lto && (flag.name == "-dlto" || has_gencode && flag.names_archs());
            if !is_rewritten && !matches!(flag.role, Some(Role::Phase(_))) && flag.name != "-rdc" {
                compile.extend_from_slice(flag.words);
                link.extend_from_slice(flag.words);
            }
        }
        if is_lto && has_gencode {
            for arch in self.listed_archs().unwrap_or_default() {
                let name = arch.to_string().replace("sm_", "");
                compile.push(format!("-gencode=arch=compute_{name},code=lto_{name}"));
                link.push(format!("-gencode=arch=compute_{name},code=sm_{name}"));
            }
        } else if is_lto {
            compile.push("-dlto".into());
        }
        link.extend(is_lto.then(|| "-dlto".to_owned()));
        Ok((Flags::parse(&compile, &self.folder)?, Flags::parse(&link, &self.folder)?))
    }

    /// What to add and to remove so that nothing is built for an architecture. `None` if it is the
    /// only one.
    pub fn leaving_out(&self, arch: Arch) -> Option<(Vec<String>, Vec<String>)> {
        let is_for_arch = |code: &Code| code.ptx == arch || code.machine == Some(arch);
        if self.listed_code()?.iter().all(is_for_arch) {
            return None;
        }
        let (mut add, mut remove) = (Vec::new(), Vec::new());
        for option in &self.options {
            let Some(Ok(codes)) = option.strip_prefix("-gencode=").map(gencode) else { continue };
            if codes.iter().any(is_for_arch) {
                remove.push(option.clone());
                for code in codes.iter().filter(|code| !is_for_arch(code)) {
                    let ptx = code.ptx.to_string().replace("sm_", "compute_");
                    add.extend(code.machine.map(|sm| format!("-gencode=arch={ptx},code={sm}")));
                }
            }
        }
        (!remove.is_empty()).then_some((add, remove))
    }

    /// Why nvcc refuses these flags together.
    pub fn conflict(&self) -> Option<String> {
        let ptxas = self
            .given_levels(Stage::Ptxas)
            .next_back()
            .filter(|level| level.is_refused_with_debug());
        if let Some(level) = ptxas.or(self.given_levels(Stage::Cicc).next())
            && self.device_debug()
        {
            return Some(format!("nvcc refuses `{}` together with `-G`", level.flag()));
        }
        if let Some(level) = ptxas
            && self.has("-Ofc=max")
        {
            return Some(format!("nvcc refuses `{}` together with `-Ofc max`", level.flag()));
        }
        if self.given_levels(Stage::Cicc).count() > 1 {
            return Some("nvcc refuses two levels for `-Xcicc`".into());
        }
        None
    }

    /// The options that decide what nvcc does, in one spelling and order.
    pub fn in_force(&self) -> Vec<String> {
        let is_overridden = |index: usize, option: &str| {
            self.options[index + 1..].iter().any(|later| setting(later) == setting(option))
        };
        let options = self
            .options
            .iter()
            .enumerate()
            .filter(|(index, option)| !is_overridden(*index, option));
        let names_archs =
            |option: &str| option_of(option).is_some_and(|known| known.role == Role::Architecture);
        let listed = self.listed_archs();
        let mut options: Vec<String> = options
            .map(|(_, option)| option.clone())
            .filter(|option| listed.is_none() || !names_archs(option))
            .collect();
        options.extend(listed.into_iter().flatten().map(|arch| arch.to_string()));
        options.sort();
        options.dedup();
        options
    }
}

/// What a change of the optimisers' flags costs.
pub fn cost_of(add: &[String], remove: &[String]) -> Option<&'static str> {
    for flag in add {
        match OptLevel::of(flag).map(|level| level.level) {
            Some(0) => return Some("all device code of the file gets much slower"),
            Some(1 | 2) => return Some("all device code of the file is optimised less"),
            _ if flag == "-G" => {
                return Some("all device code of the file is unoptimised, and many times slower");
            }
            _ if flag == "-Ofc=max" => return Some("all device code of the file gets much slower"),
            _ if flag == "-dopt=on" => {
                return Some("its device code is optimised, and harder to debug");
            }
            _ => {}
        }
    }
    remove.iter().any(|flag| flag == "-G").then_some("device code can no longer be debugged")
}

fn option_of(normalised: &str) -> Option<NvccOption> {
    NvccOption::named(normalised.split('=').next()?)
}

/// What an option sets: two options with the same setting contradict or repeat each other.
fn setting(option: &str) -> &str {
    if let Some(level) = OptLevel::of(option) {
        return level.stage.option();
    }
    option_of(option)
        .filter(|known| known.takes == Takes::Value)
        .map_or(option, |known| known.short)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(line: &str, add: &str, remove: &str) -> Result<String, String> {
        let words = |line: &str| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let flags = Flags::parse(&words(line), "/project".as_ref())?;
        Ok(flags.changed(&words(add), &words(remove))?.arguments.join(" "))
    }

    #[test]
    fn a_flag_replaces_what_it_contradicts_in_any_spelling() {
        assert_eq!(
            changed("-O3 --ptxas-options -v,-O3", "-Xptxas=-O1", "").unwrap(),
            "-O3 -Xptxas=-v -Xptxas=-O1"
        );
        assert_eq!(
            changed("-Xcicc -O2 -Xptxas -O2", "-Xcicc=-O1", "").unwrap(),
            "-Xptxas -O2 -Xcicc=-O1"
        );
        assert_eq!(changed("--device-debug -g -arch sm_90a", "", "-G -arch").unwrap(), "-g");
    }

    #[test]
    fn a_least_architecture_keeps_the_later_ones() {
        let old = "-gencode arch=compute_70,code=sm_70 -gencode arch=compute_90,code=sm_90";
        assert_eq!(
            changed(old, "-arch=sm_80", "").unwrap(),
            "-gencode arch=compute_90,code=sm_90 -arch=sm_80"
        );
    }

    #[test]
    fn what_is_fatal_with_device_debug_is_refused() {
        assert!(changed("-G", "-Xptxas=-O1", "").unwrap_err().contains("`-G`"));
        assert!(changed("-Xcicc -O0", "-G", "").is_err());
        assert!(changed("-G", "-Xptxas=-O0", "").is_ok());
        assert!(changed("-G -dopt on", "-Xcicc=-O1", "").is_ok());
        assert!(changed("-G", "-Xcicc=-O1", "-G").is_ok());
    }
}
