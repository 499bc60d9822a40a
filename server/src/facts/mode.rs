//! The flags that change which code the compiler keeps.

use crate::toolchain::{Flags, Host, Stage, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mode {
    pub device_debug: bool,
    pub rdc: bool,
    /// Unused functions that other files could call are compiled all the same.
    pub keeps_unused_functions: bool,
    pub host: Host,
    pub is_cpp20: bool,
    /// cicc inlines and unrolls of its own accord.
    pub optimises: bool,
    /// Thrust's "device" is OpenMP, TBB or plain C++.
    pub thrust_runs_on_host: bool,
    /// See `Target::is_included`.
    pub is_included: bool,
}

impl Mode {
    pub fn of(target: &Target) -> Self {
        let flags = target.flags();
        let device_debug = flags.is_some_and(Flags::device_debug);
        let rdc = flags.is_some_and(|flags| flags.rdc);
        let is_host_system = |(name, value): &(String, Option<String>)| {
            name == "THRUST_DEVICE_SYSTEM"
                && value
                    .as_ref()
                    .is_some_and(|it| ["OMP", "TBB", "CPP"].iter().any(|end| it.ends_with(end)))
        };
        Self {
            thrust_runs_on_host: flags
                .is_some_and(|flags| flags.defines.iter().any(is_host_system)),
            device_debug,
            rdc,
            keeps_unused_functions: device_debug
                || rdc
                || flags.is_some_and(|flags| flags.has("-keep-device-functions")),
            host: target.host,
            is_included: target.is_included,
            is_cpp20: flags.and_then(|flags| flags.standard).is_some_and(|standard| standard >= 20),
            optimises: !device_debug
                && flags.is_none_or(|flags| flags.opt_level(Stage::Cicc).level > 1),
        }
    }
}
