//! The nearest release that compiles the file.

use anyhow::Result;

use super::Finder;
use crate::driver::toolkits::Toolkit;
use crate::triage::build::Build;
use crate::triage::copies::Texts;
use crate::triage::remedy::{Remedy, Way};

impl Finder<'_> {
    /// Bisects the newer or the older toolkits for the nearest without the failure.
    pub(super) fn nearest_toolkit(&self, way: Way) -> Result<()> {
        let (own, arch) = (&self.probe.runner.build, self.probe.failure.arch);
        let is_newer = way == Way::NewerToolkit;
        let is_usable = |toolkit: &&Toolkit| {
            toolkit.release != own.release
                && (toolkit.release > own.release) == is_newer
                && arch.is_none_or(|arch| arch.is_supported_by(toolkit.release))
        };
        let mut toolkits: Vec<&Toolkit> = self.toolkits.iter().filter(is_usable).collect();
        if !is_newer {
            toolkits.reverse();
        }
        let build_with = |toolkit: &Toolkit| Build {
            program: toolkit.nvcc.clone(),
            release: toolkit.release,
            ..own.clone()
        };
        let change = |toolkit: &Toolkit| format!("CUDA {}", toolkit.release);
        // Those before `failing` are taken to fail, and those from `clear` on not to.
        let (mut failing, mut clear) = (0, toolkits.len());
        while failing < clear {
            // Most bugs are old or unfixed, which the farthest toolkit shows at once.
            let index = if clear == toolkits.len() { clear - 1 } else { (failing + clear) / 2 };
            let build = build_with(toolkits[index]);
            let verdict = match self.screen(&self.probe.texts, &build)? {
                Some(verdict) => verdict,
                None => self.probe.screen_whole(&build)?,
            };
            if verdict.is_breakdown() {
                failing = index + 1
            } else {
                clear = index
            }
            if !verdict.compiles() {
                self.note_trial(way, change(toolkits[index]), &verdict);
            }
        }
        // It was noted above if it rejects the file with an ordinary error.
        let Some(&nearest) = toolkits.get(clear).filter(|it| !self.has_tried(&change(it))) else {
            return Ok(());
        };
        let build = build_with(nearest);
        let verdict = self.prove(&Texts::new(), &build)?;
        self.note_trial(way, change(nearest), &verdict);
        if verdict.compiles() {
            let edge = clear.checked_sub(1).map_or(own.release, |index| toolkits[index].release);
            let bound = if is_newer { "last" } else { "first" };
            let is_same_release = edge.without_build() == nearest.release.without_build();
            let [release, edge] = [nearest.release, edge]
                .map(|release| if is_same_release { release } else { release.without_build() });
            let what = if own.is_of_ptx() { "the ptxas of CUDA" } else { "CUDA" };
            let title = format!(
                "Use {what} {release}: of the installed releases, {edge} is the {bound} that fails"
            );
            let remedy =
                Remedy::Toolkit { nvcc: nearest.nvcc.clone(), release: nearest.release, title };
            self.add(way, remedy, build, Texts::new(), &verdict);
        }
        Ok(())
    }
}
