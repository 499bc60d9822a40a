//! Where the editor's settings differ from what a project says of itself.

use std::path::Path;

use super::{Built, ProjectModel};
use crate::toolchain::{Release, ReleaseSet, Sourced};

#[derive(Clone)]
pub struct Override {
    pub setting: &'static str,
    pub value: String,
    pub own: Sourced<String>,
}

impl Override {
    fn of<T>(
        setting: &'static str,
        given: &Sourced<T>,
        own: Sourced<T>,
        show: fn(&T) -> String,
    ) -> Option<Self> {
        let value = show(&given.value);
        let own = Sourced::new(show(&own.value), own.origin);
        (value != own.value).then_some(Self { setting, value, own })
    }
}

impl ProjectModel {
    /// It reads the builds even where the settings have made that needless for a check.
    pub fn overrides_of(&self, path: &Path) -> Vec<Override> {
        let Ok(setup) = self.setups.setup_of(path) else { return Vec::new() };
        let compilations = || self.compilations(path, &mut Built::default()).unwrap_or_default();
        let of_release = self.setups.overrides.cuda.as_ref().and_then(|given| {
            let of_build =
                || compilations().iter().find_map(|compilation| self.releases_of(compilation));
            let own = setup.own_settings.cuda.clone().or_else(of_build)?;
            Override::of("cuda", given, own, |set| {
                set.releases()
                    .into_iter()
                    .map(Release::without_build)
                    .collect::<ReleaseSet>()
                    .to_string()
            })
        });
        let of_flags = self.setups.overrides.flags.as_ref().and_then(|given| {
            let of_build = || {
                let first = compilations().into_iter().next()?;
                Some(Sourced::new(
                    self.flags_of(&first).ok()?,
                    first.origin.path().display().to_string(),
                ))
            };
            let own = setup.own_settings.flags.clone().or_else(of_build)?;
            Override::of("flags", given, own, |flags| flags.arguments.join(" "))
        });
        of_release.into_iter().chain(of_flags).collect()
    }
}
