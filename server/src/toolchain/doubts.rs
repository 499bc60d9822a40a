//! What is not known of a command line that was worked out from a build file.

use super::Flags;
use super::flags::is_option;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Doubts {
    /// Normalised options that are passed only under a condition that is not known.
    pub options: Vec<String>,
    /// The macros that are certainly defined, to a value that is computed.
    pub macros: Vec<ComputedMacro>,
    /// Some arguments are computed, so that any option may be among them.
    pub is_open: bool,
    /// There may be architectures besides those listed.
    pub archs: bool,
    /// The flags name architectures, and the build system may add its default to them.
    pub default_arch: bool,
    /// It does so unless its user names architectures, which no file shows.
    pub adds_default_arch: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ComputedMacro {
    pub name: String,
    pub is_string: bool,
}

impl Doubts {
    pub fn names(&self, option: &str) -> bool {
        self.options.iter().any(|given| is_option(given, option))
    }

    fn allows(&self, option: &str) -> bool {
        self.is_open || self.names(option)
    }
}

impl Flags {
    /// Whether an option is passed. `None` when the build file leaves that open.
    pub fn certainly_has(&self, option: &str) -> Option<bool> {
        let is_given = self.has(option);
        (is_given || !self.doubts.allows(option)).then_some(is_given)
    }

    pub fn known_device_debug(&self) -> Option<bool> {
        self.certainly_has("-G").map(|_| self.device_debug())
    }

    pub fn known_rdc(&self) -> Option<bool> {
        let is_settled = self.has("-rdc")
            || !(self.doubts.allows("-rdc")
                || self.doubts.allows("-dc")
                || self.doubts.allows("-dlto"));
        (self.rdc || is_settled).then_some(self.rdc)
    }

    /// The inner `None` is nvcc's default.
    pub fn known_standard(&self) -> Option<Option<u8>> {
        (self.certainly_has("-std").is_some() && !self.doubts.names("-std"))
            .then_some(self.standard)
    }
}
