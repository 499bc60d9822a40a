//! `deice/status`: what a document is checked for, and who said so.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::notification::Notification;

use crate::toolchain::{ReleaseSet, Target};
use crate::workspace::{Built, Override};

/// An unknown value is `null`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    uri: Uri,
    checked: bool,
    cuda: Option<String>,
    cuda_origin: Option<String>,
    archs: Option<Vec<String>>,
    flags_origin: Option<String>,
    /// A mistake in the settings.
    problem: Option<String>,
    /// All that the build has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    configurations: Vec<String>,
    /// What the settings have left of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    configuration: Option<String>,
    /// The key of that build in the setting `configurations`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    build_folder: Option<String>,
    /// Neither the project nor the setting `cuda` names the release.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    cuda_is_assumed: bool,
    /// A sentence for each setting that overrides the project's own value.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    overrides: BTreeSet<String>,
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "deice/status";
}

impl Status {
    pub fn new(
        uri: &Uri,
        targets: &[&Target],
        builds: &[&Built],
        overrides: &[&Override],
        problem: Option<&str>,
    ) -> Self {
        let configurations: BTreeSet<&String> =
            builds.iter().flat_map(|built| built.configurations()).collect();
        let configurable = builds.iter().find(|built| built.configurations().next().is_some());
        let checked: BTreeSet<&String> =
            targets.iter().filter_map(|target| target.configuration.as_ref()).collect();
        let releases: Vec<_> = targets.iter().filter_map(|target| target.release()).collect();
        let archs: Vec<_> = targets.iter().filter_map(|target| target.archs()).collect();
        let is_any_known = !archs.is_empty();
        let archs: BTreeSet<_> = archs.into_iter().flatten().collect();
        Self {
            uri: uri.clone(),
            checked: !targets.is_empty(),
            cuda: (!releases.is_empty()).then(|| ReleaseSet::from_iter(releases).to_string()),
            cuda_origin: listed(
                targets.iter().filter_map(|target| Some(&*target.release.as_ref()?.origin)),
            ),
            archs: is_any_known.then(|| archs.iter().map(ToString::to_string).collect()),
            flags_origin: listed(
                targets.iter().filter_map(|target| Some(&*target.flags.as_ref()?.origin)),
            ),
            problem: problem.map(str::to_owned),
            configurations: configurations.iter().map(|&name| name.clone()).collect(),
            configuration: if checked == configurations {
                None
            } else {
                listed(checked.iter().map(|name| name.as_str()))
            },
            build_folder: configurable
                .and_then(|built| Some(built.folder.as_ref()?.display().to_string())),
            cuda_is_assumed: !targets.is_empty()
                && !builds.iter().any(|built| built.is_release_stated),
            overrides: overrides.iter().copied().map(describe_override).collect(),
        }
    }
}

pub fn describe_override(Override { setting, value, own }: &Override) -> String {
    const MAX_CHARACTERS: usize = 60;
    let short = |text: &str| match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    };
    format!(
        "The setting `deice.{setting}` ({}) overrides the project's own ({}, from {}).",
        short(value),
        short(&own.value),
        own.origin
    )
}

fn listed<'a>(origins: impl Iterator<Item = &'a str>) -> Option<String> {
    let distinct = Vec::from_iter(origins.collect::<BTreeSet<_>>());
    (!distinct.is_empty()).then(|| distinct.join(", "))
}
