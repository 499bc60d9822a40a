//! Which releases a project is at risk on: a second check, on all of them, with each file's own
//! flags.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use crate::toolchain::{Release, Sourced, Target};
use crate::workspace::{BaselineChoice, Settings, Workspace};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// The release rejects the architectures, or lacks something that the code uses.
    #[default]
    NotBuilt,
    NoneKnown,
    /// It depends on flags that are not known.
    Possible,
    Certain,
}

pub type Row = BTreeMap<Release, Risk>;

pub struct Grid {
    /// From the oldest release that can build some file.
    pub releases: Vec<Release>,
    /// Those that the project is built with.
    pub in_use: BTreeSet<Release>,
    pub project: Row,
    /// By file and rule.
    pub rows: BTreeMap<(PathBuf, String), Row>,
}

impl Grid {
    /// `own` is the workspace that `settings` and `roots` make.
    pub fn of(
        own: &Workspace,
        mut settings: Settings,
        roots: Vec<PathBuf>,
        files: &[PathBuf],
    ) -> Result<Self> {
        settings.cuda = Some(Sourced::new(Release::all().collect(), "the report"));
        // A finding in the baseline still fails the build.
        settings.policy.baseline = Some(BaselineChoice::Off);
        let everywhere = Workspace::new(settings, roots);
        let (mut in_use, mut built) = (BTreeSet::new(), BTreeMap::new());
        for file in files.iter().filter(|file| !own.is_excluded(file)) {
            let targets = own.project.targets(file)?;
            let stated = targets.iter().filter_map(Target::release).map(Release::without_build);
            in_use.extend(stated.clone());
            // A release that the file is said to be built with can build it.
            let oldest = stated.fold(own.project.oldest_release(file)?, Release::min);
            let releases =
                everywhere.project.targets(file)?.into_iter().filter_map(|target| target.release());
            let releases = releases.filter(|&release| release >= oldest);
            built.insert(file, releases.map(|release| (release, Risk::NoneKnown)).collect::<Row>());
        }
        let clean: Row =
            built.values().flatten().map(|(&release, &risk)| (release, risk)).collect();
        let (mut project, mut rows) = (clean.clone(), BTreeMap::new());
        let report = everywhere.check_all(files)?;
        report.ensure_no_panic()?;
        for finding in report.findings {
            let builds_it = |release: &Release| {
                let mut units = finding.units.keys();
                units.any(|unit| built.get(unit).is_none_or(|row| row.contains_key(release)))
            };
            let hits: Vec<_> =
                finding.releases().filter(|(release, _)| builds_it(release)).collect();
            if hits.is_empty() {
                continue;
            }
            let file = finding.span.path().to_owned();
            let blank = built.get(&file).unwrap_or(&clean);
            let row =
                rows.entry((file, finding.rule.name().to_owned())).or_insert_with(|| blank.clone());
            for (release, is_certain) in hits {
                let risk = if is_certain { Risk::Certain } else { Risk::Possible };
                for cell in [row.entry(release).or_default(), project.entry(release).or_default()] {
                    *cell = risk.max(*cell);
                }
            }
        }
        let releases = Release::all().skip_while(|release| !clean.contains_key(release)).collect();
        Ok(Self { releases, in_use, project, rows })
    }
}
