//! Works out a file's targets from the settings, the builds and the user's toolkit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow};
use rustc_hash::{FxHashMap, FxHashSet};

use super::builds::{Builds, Group, Place, Project};
use super::includers::Includers;
use super::{Settings, Setups, SourceStore, discovery, is_header, release_files};
use crate::disk::canonical;
use crate::driver::toolkits::{self, Toolkit};
use crate::project::{self, Compilation};
use crate::sync::lock;
use crate::syntax::{Gap, GapKind};
use crate::text::{Encoding, Source, Span};
use crate::toolchain::{Flags, Release, ReleaseSet, Sourced, Target, is_clang};

/// The most distinct compilations of one file. Each costs a check of it.
const MAX_COMPILATIONS: usize = 1_000;

/// A file's targets in every configuration, and what could not be read of its builds.
#[derive(Default)]
pub struct Built {
    targets: Vec<Target>,
    pub gaps: Vec<Gap>,
    /// The folder of the first build file that compiles it.
    pub folder: Option<PathBuf>,
    /// Whether the project or a setting names its release. Otherwise that is the user's own
    /// compiler's, or unknown.
    pub is_release_stated: bool,
}

impl Built {
    pub fn flags(&self) -> impl Iterator<Item = &Flags> {
        self.targets.iter().filter_map(Target::flags)
    }

    pub fn configurations(&self) -> impl Iterator<Item = &String> {
        self.targets.iter().filter_map(|target| target.configuration.as_ref())
    }
}

/// Arguments, and the folder that they are given in.
type CommandLine = (Arc<[String]>, PathBuf);

#[derive(Default)]
pub struct Cache {
    by_file: Mutex<FxHashMap<PathBuf, Arc<Built>>>,
    /// Parsed once for each command line, since most sources of a project share one.
    flags: Mutex<FxHashMap<CommandLine, Result<Arc<Flags>, String>>>,
    releases: Mutex<FxHashMap<PathBuf, Option<Sourced<Release>>>>,
    /// By source: the oldest release that can build it.
    pub(super) oldest: Mutex<FxHashMap<PathBuf, Arc<OnceLock<Release>>>>,
}

impl Cache {
    pub fn clear(&self) {
        lock(&self.by_file).clear();
        lock(&self.flags).clear();
        lock(&self.releases).clear();
        lock(&self.oldest).clear();
    }
}

/// `Debug` also picks `Debug|x64`.
pub fn is_configuration(name: &str, wanted: &str) -> bool {
    name.eq_ignore_ascii_case(wanted)
        || name
            .split('|')
            .next()
            .is_some_and(|configuration| configuration.eq_ignore_ascii_case(wanted))
}

/// What the project's builds say of its files.
pub struct ProjectModel {
    pub(super) setups: Arc<Setups>,
    /// For the headers that the builds' sources include.
    pub(super) sources: Arc<SourceStore>,
    pub(super) builds: Builds,
    pub(super) includers: Includers,
    pub(super) known: Cache,
}

impl ProjectModel {
    pub(super) fn new(setups: Arc<Setups>, sources: Arc<SourceStore>) -> Self {
        Self {
            setups,
            sources,
            builds: Builds::default(),
            includers: Includers::default(),
            known: Cache::default(),
        }
    }

    pub(super) fn forget_changed(&self) {
        self.builds.forget_changed();
        *lock(&self.includers) = Default::default();
        self.known.clear();
    }

    /// Every way in which a file is built; in the chosen configuration, if the file has that one.
    pub fn targets(&self, path: &Path) -> Result<Vec<Target>> {
        let built = self.built(path)?;
        let setup = self.setups.setup_of(path)?;
        let mut targets = built.targets.clone();
        let for_build =
            built.folder.as_ref().and_then(|folder| setup.settings.configurations.get(folder));
        if let Some(wanted) = for_build.or(setup.settings.configuration.as_ref()) {
            let is_chosen = |target: &Target| {
                target.configuration.as_ref().map(|name| is_configuration(name, wanted))
            };
            if targets.iter().any(|target| is_chosen(target) == Some(true)) {
                targets.retain(|target| is_chosen(target) != Some(false));
            }
        }
        Ok(targets)
    }

    /// The names of a file's configurations, whichever is chosen.
    pub fn configurations(&self, path: &Path) -> Result<BTreeSet<String>> {
        Ok(self.built(path)?.configurations().cloned().collect())
    }

    /// Whether a build compiles the file as CUDA, whatever its extension.
    pub fn is_cuda(&self, path: &Path) -> bool {
        self.projects_of(path).is_ok_and(|(projects, _)| !projects.is_empty())
    }

    /// See `Target::is_included`.
    pub(super) fn is_included(&self, path: &Path) -> bool {
        self.built(path).is_ok_and(|built| built.targets.iter().any(|target| target.is_included))
    }

    /// The files to check: those that are named, and the CUDA files in the folders that are.
    pub fn discover(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut files: BTreeSet<PathBuf> = discovery::discover(paths)?.into_iter().collect();
        for folder in paths.iter().filter(|path| path.is_dir()).map(|path| canonical(path)) {
            // A mistake in the settings is reported for the files that it governs.
            let projects = self.projects_near(&folder.join("any")).unwrap_or_default();
            let sources = projects.iter().flat_map(|project| project.sources());
            files.extend(
                sources
                    .filter(|path| {
                        path.starts_with(&folder)
                            && path.extension().is_none_or(|name| name != "cu")
                    })
                    .cloned(),
            );
        }
        Ok(files.into_iter().collect())
    }

    fn at_place<T>(&self, file: &Path, look: impl FnOnce(&Place) -> T) -> Result<T> {
        let setup = self.setups.setup_of(file)?;
        let folder = file.parent().unwrap_or(file);
        Ok(look(&Place {
            folder,
            root: self.setups.project_root(file),
            named: &setup.settings.build,
        }))
    }

    pub(super) fn groups_near(&self, file: &Path) -> Result<Vec<Arc<Group>>> {
        self.at_place(file, |place| self.builds.groups_near(place))
    }

    /// Each once, those above the file first.
    pub(super) fn projects_near(&self, file: &Path) -> Result<Vec<Arc<Project>>> {
        let groups = self.groups_near(file)?;
        let mut seen = FxHashSet::default();
        let projects = groups.iter().flat_map(|group| &group.projects);
        Ok(projects.filter(|project| seen.insert(Arc::as_ptr(project))).cloned().collect())
    }

    pub(super) fn projects_of(&self, source: &Path) -> Result<(Vec<Arc<Project>>, Vec<Gap>)> {
        self.at_place(source, |place| self.builds.of_source(source, place))
    }

    pub fn built(&self, path: &Path) -> Result<Arc<Built>> {
        if let Some(known) = lock(&self.known.by_file).get(path) {
            return Ok(Arc::clone(known));
        }
        let setup = self.setups.setup_of(path)?;
        let settings = &setup.settings;
        // An upgrade may put another release at that path.
        if let Some(nvcc) = &settings.nvcc {
            self.builds.machine().watch(&toolkits::program_at(nvcc));
        }
        let flags = self.completed(settings.flags.as_ref())?;
        let mut built = Built::default();
        let compilations = if flags.is_none() || settings.cuda.is_none() {
            self.compilations(path, &mut built)?
        } else {
            Vec::new()
        };
        for compilation in &compilations {
            self.add(compilation, settings, flags.as_ref(), &mut built);
        }
        if compilations.iter().all(|compilation| compilation.source != path) {
            for target in &mut built.targets {
                target.is_included = true;
            }
        }
        if built.targets.is_empty() {
            let flags = flags.or_else(|| self.flags_of_environment(path));
            let releases = settings.cuda.clone().or_else(|| assumed_release(settings));
            built.targets = Target::for_releases(releases.as_ref(), flags);
            built.gaps.extend(self.rejected_archs(path, &built.targets, releases.as_ref()));
        }
        built.is_release_stated = settings.cuda.is_some()
            || compilations.iter().any(|compilation| self.release_of(compilation).is_some());
        Ok(Arc::clone(lock(&self.known.by_file).entry(path.to_owned()).or_insert(Arc::new(built))))
    }

    /// The distinct compilations of a file, or of the sources that include it.
    pub(super) fn compilations(&self, path: &Path, built: &mut Built) -> Result<Vec<Compilation>> {
        let mut distinct: Vec<Compilation> = Vec::new();
        for source in self.sources_for(path)? {
            let (projects, problems) = self.projects_of(&source)?;
            built.gaps.extend(problems);
            if built.folder.is_none() {
                built.folder =
                    projects.first().and_then(|project| project.file.parent()).map(Path::to_owned);
            }
            for compilation in projects.iter().flat_map(|project| project.compilations(&source)) {
                if distinct.iter().any(|known| known.runs_like(compilation)) {
                    continue;
                }
                if distinct.len() == MAX_COMPILATIONS {
                    let why = format!(
                        "it compiles one file in over {MAX_COMPILATIONS} ways, which is the limit"
                    );
                    built.gaps.push(project::problem(compilation.origin.clone(), why));
                    return Ok(distinct);
                }
                distinct.push(compilation.clone());
            }
        }
        Ok(distinct)
    }

    /// The file itself, and if no build compiles it, the sources that include it.
    pub(super) fn sources_for(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let is_compiled = !is_header(path) && self.is_cuda(path);
        let includers = if is_compiled { Vec::new() } else { self.includers(path)? };
        Ok([path.to_owned()].into_iter().chain(includers).collect())
    }

    fn add(
        &self,
        compilation: &Compilation,
        settings: &Settings,
        given: Option<&Sourced<Arc<Flags>>>,
        built: &mut Built,
    ) {
        let flags = match given {
            Some(given) => Some(given.clone()),
            None => match self.flags_of(compilation) {
                Ok(flags) => {
                    Some(Sourced::new(flags, compilation.origin.path().display().to_string()))
                }
                Err(why) => {
                    built.gaps.push(project::problem(compilation.origin.clone(), why));
                    None
                }
            },
        };
        let stated = settings.cuda.clone().or_else(|| self.releases_of(compilation));
        let releases = stated.or_else(|| assumed_release(settings));
        let targets = Target::for_releases(releases.as_ref(), flags);
        built.gaps.extend(self.rejected_archs(&compilation.source, &targets, releases.as_ref()));
        for target in targets {
            let configuration =
                if given.is_none() { compilation.configuration.clone() } else { None };
            let host = compilation.host.unwrap_or(target.host);
            let target =
                Target { configuration, compiler: compilation.compiler.clone(), host, ..target };
            let is_same = |known: &Target| {
                (&known.configuration, known.release(), known.flags(), known.host)
                    == (&target.configuration, target.release(), target.flags(), target.host)
                    && known.is_built_by_clang() == target.is_built_by_clang()
            };
            if !built.targets.iter().any(is_same) {
                built.targets.push(target);
            }
        }
    }

    /// Says so if some of the releases cannot build for the architectures. The gap lies where the
    /// flags are written, so that all the files that share them share it too.
    fn rejected_archs(
        &self,
        source: &Path,
        targets: &[Target],
        releases: Option<&Sourced<ReleaseSet>>,
    ) -> Option<Gap> {
        let target = targets.first().filter(|_| self.setups.only_rules.is_none())?;
        let mut listed = releases?.value.releases();
        // Nobody who asks for all releases expects the first ones to know today's GPUs.
        if listed.first() == Some(&Release::FIRST) {
            listed.retain(|&release| Some(release) >= target.release());
        }
        let (mut rejecting, mut archs) = (Vec::new(), BTreeSet::new());
        for release in listed {
            let rejected = target.archs_rejected_by(release);
            rejecting.extend((!rejected.is_empty()).then_some(release));
            archs.extend(rejected);
        }
        let archs =
            archs.iter().map(ToString::to_string).reduce(|all, next| format!("{all}, {next}"))?;
        let reason = format!(
            "CUDA {} rejects {archs}, and cannot build with these flags; `deice releases` says which can",
            ReleaseSet::from_iter(rejecting)
        );
        let origin = Path::new(&target.flags.as_ref()?.origin);
        let file =
            Source::new(if origin.is_absolute() { origin } else { source }, "", Encoding::Utf8);
        Some(Gap::new(GapKind::RejectedArchitecture, Span::new(&file, 0..0), reason))
    }

    pub(super) fn flags_of(&self, compilation: &Compilation) -> Result<Arc<Flags>, String> {
        let line = (Arc::clone(&compilation.arguments), compilation.folder.clone());
        let parse = |(arguments, folder): &CommandLine| {
            project::flags(arguments, folder, &*self.builds.machine())
        };
        lock(&self.known.flags)
            .entry(line)
            .or_insert_with_key(|line| parse(line).map(Arc::new))
            .clone()
    }

    pub(super) fn releases_of(&self, compilation: &Compilation) -> Option<Sourced<ReleaseSet>> {
        self.release_of(compilation)
            .map(|release| Sourced::new(ReleaseSet::only(release.value), release.origin))
    }

    /// The toolkit's own files come first, since they are current. The project's record is from
    /// when it was last configured.
    pub(super) fn release_of(&self, compilation: &Compilation) -> Option<Sourced<Release>> {
        let Some(nvcc) = compilation.compiler.as_ref().filter(|it| !is_clang(it)) else {
            return compilation.release.clone();
        };
        let of_files = lock(&self.known.releases)
            .entry(nvcc.clone())
            .or_insert_with(|| release_files::release_in_files(nvcc))
            .clone();
        // Only the project's record has the build number.
        let is_same = |it: &Sourced<Release>| {
            of_files.as_ref().is_some_and(|files| files.value == it.value.without_build())
        };
        let exact = compilation.release.clone().filter(is_same);
        exact
            .or(of_files)
            .or(compilation.release.clone())
            .or_else(|| release_files::release_in_path(nvcc))
    }

    /// Adds nvcc's environment variables and options files to the settings' flags. A rule's
    /// examples get neither, so that they behave the same everywhere.
    fn completed(
        &self,
        given: Option<&Sourced<Arc<Flags>>>,
    ) -> Result<Option<Sourced<Arc<Flags>>>> {
        if self.setups.only_rules.is_some() {
            return Ok(given.cloned());
        }
        let Some(Sourced { value, origin }) = given else { return Ok(None) };
        let flags = project::flags(&value.arguments, &value.folder, &*self.builds.machine());
        Ok(Some(Sourced::new(
            Arc::new(flags.map_err(|why| anyhow!("the flags from {origin}: {why}"))?),
            origin,
        )))
    }

    fn flags_of_environment(&self, path: &Path) -> Option<Sourced<Arc<Flags>>> {
        let flags =
            project::flags(&[project::OPAQUE.into()], path.parent()?, &*self.builds.machine())
                .ok()?;
        (!flags.arguments.is_empty())
            .then(|| Sourced::new(Arc::new(flags), "NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS"))
    }
}

/// For a file whose project names no release.
fn assumed_release(settings: &Settings) -> Option<Sourced<ReleaseSet>> {
    let of = |toolkit: &Toolkit| {
        Sourced::new(ReleaseSet::only(toolkit.release), toolkit.nvcc.display().to_string())
    };
    let of_setting = || settings.nvcc.as_deref().and_then(toolkits::remembered).as_ref().map(of);
    settings.fallback_cuda.clone().or_else(of_setting).or_else(|| toolkits::users_own().map(of))
}
