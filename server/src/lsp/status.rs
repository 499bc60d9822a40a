//! `deice/status`: what a document is checked for, and who said so.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::Uri;
use tower_lsp_server::ls_types::notification::Notification;

use crate::target::{ReleaseSet, Target};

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
}

impl Notification for Status {
    type Params = Self;
    const METHOD: &'static str = "deice/status";
}

impl Status {
    pub fn new(uri: &Uri, targets: &[&Target], configurations: &BTreeSet<&String>, problem: Option<&str>) -> Self {
        let checked: BTreeSet<&String> = targets.iter().filter_map(|target| target.configuration.as_ref()).collect();
        let releases: Vec<_> = targets.iter().filter_map(|target| target.release()).collect();
        let archs: Vec<_> = targets.iter().filter_map(|target| target.archs()).collect();
        let is_any_known = !archs.is_empty();
        let archs: BTreeSet<_> = archs.into_iter().flatten().collect();
        Self {
            uri: uri.clone(),
            checked: !targets.is_empty(),
            cuda: (!releases.is_empty()).then(|| ReleaseSet::from_iter(releases).to_string()),
            cuda_origin: listed(targets.iter().filter_map(|target| Some(&*target.release.as_ref()?.origin))),
            archs: is_any_known.then(|| archs.iter().map(ToString::to_string).collect()),
            flags_origin: listed(targets.iter().filter_map(|target| Some(&*target.flags.as_ref()?.origin))),
            problem: problem.map(str::to_owned),
            configurations: configurations.iter().map(|&name| name.clone()).collect(),
            configuration: listed(checked.iter().map(|name| name.as_str())).filter(|_| checked != *configurations),
        }
    }
}

fn listed<'a>(origins: impl Iterator<Item = &'a str>) -> Option<String> {
    let distinct = Vec::from_iter(origins.collect::<BTreeSet<_>>());
    (!distinct.is_empty()).then(|| distinct.join(", "))
}
