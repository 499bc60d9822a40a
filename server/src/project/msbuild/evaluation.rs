//! Evaluates one configuration in MSBuild's order: properties and imports, then item definitions,
//! then items.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::condition::{self, Context, end_outside_parentheses};
use crate::project::budget::Budget;
use crate::project::partial::{self, MAX_VALUE_BYTES, OPAQUE, UNSET};
use crate::project::xml::{self, children};
use crate::project::{Disk, folder_of, paths, problem};
use crate::syntax::Gap;
use crate::text::{Source, Span, with_slashes};
use crate::toolchain::{Release, Sourced};

const MAX_IMPORTS: usize = 200;

/// By lower-case name. Properties are left unexpanded, so that a value can be written back into the
/// project.
pub type Metadata = FxHashMap<String, String>;

pub struct Item {
    pub path: PathBuf,
    pub metadata: Metadata,
    pub element: Span,
}

/// An element that waits for the last pass.
struct Deferred {
    condition: Option<bool>,
    /// Conditions, names and values.
    metadata: Vec<(String, String, String)>,
    /// The conditions of the element and those around it.
    guards: Vec<String>,
    kind: Kind,
    element: Span,
}

enum Kind {
    Definition,
    HostDefinition,
    /// The files that it includes, and those that it excludes.
    Include(String, String),
    Update(String),
    Remove(String),
}

pub struct Evaluation<'a> {
    pub items: Vec<Item>,
    /// The definitions for the host compiler.
    pub host: Metadata,
    pub release: Option<Sourced<Release>>,
    /// A sheet of the project's was not found, and may set anything.
    pub lacks_import: bool,
    pub problems: Vec<Gap>,
    properties: FxHashMap<String, String>,
    imported: Vec<PathBuf>,
    deferred: Vec<Deferred>,
    folder: &'a Path,
    budget: &'a Budget,
    disk: &'a dyn Disk,
}

impl<'a> Evaluation<'a> {
    pub fn of(
        file: &'a Arc<Source>,
        folder: &'a Path,
        name: &str,
        budget: &'a Budget,
        disk: &'a dyn Disk,
    ) -> Self {
        let (configuration, platform) = name.split_once('|').unwrap_or((name, ""));
        let is_solution = |(path, _): &(PathBuf, bool)| {
            path.extension().is_some_and(|name| name == "sln" || name == "slnx")
        };
        let solution = if file.text.contains("$(SolutionDir)") {
            folder.ancestors().take(4).find(|path| disk.list(path).iter().any(is_solution))
        } else {
            None
        };
        let properties = [
            ("configuration", configuration.to_owned()),
            ("platform", platform.to_owned()),
            ("projectdir", with_slashes(folder) + "/"),
            ("msbuildprojectdirectory", with_slashes(folder)),
            ("solutiondir", with_slashes(solution.unwrap_or(folder)) + "/"),
        ];
        let mut evaluation = Self {
            items: Vec::new(),
            host: Metadata::default(),
            release: None,
            lacks_import: false,
            problems: Vec::new(),
            properties: properties
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            imported: vec![file.path.clone()],
            deferred: Vec::new(),
            folder,
            budget,
            disk,
        };
        let [first, last] = ["Directory.Build.props", "Directory.Build.targets"].map(|name| {
            folder.ancestors().find_map(|path| disk.read(&path.join(name)).ok().flatten())
        });
        for file in first.iter().chain([file]).chain(&last) {
            evaluation.read(file, Some(true));
        }
        evaluation.make_items(configuration);
        evaluation
    }

    pub fn value(&self, metadata: &Metadata, name: &str) -> String {
        let text = self.expand(metadata.get(name).map_or("", String::as_str));
        let text = percent_encoding::percent_decode_str(&text).decode_utf8_lossy();
        if text.eq_ignore_ascii_case("true") { "true".into() } else { text.into_owned() }
    }

    fn expand(&self, text: &str) -> String {
        substituted(text, "$(", |name| match self.properties.get(&name.to_lowercase()) {
            Some(value) if self.budget.spend(value.len() * 2) => value.clone(),
            Some(_) => OPAQUE.into(),
            None if name.contains(['.', '[']) => OPAQUE.into(),
            None => UNSET.into(),
        })
    }

    /// Resolves a path from the project file, whose case may differ from the disk's.
    pub fn path(&self, written: &str) -> PathBuf {
        paths::with_case_of_disk(&paths::join(self.folder, written), self.disk)
    }

    fn existing(&self, written: &str) -> Option<PathBuf> {
        let path = self.path(partial::known(&partial::assumed(written))?);
        self.disk.exists(&path).then(|| self.disk.canonical(&path))
    }

    pub fn holds(&self, condition: &str) -> Option<bool> {
        let exists = |path: &str| !path.contains(UNSET) && self.existing(path).is_some();
        condition::holds(condition, &Context { expand: &|text| self.expand(text), exists: &exists })
    }

    fn read(&mut self, file: &Arc<Source>, condition: Option<bool>) {
        if !self.budget.spend(file.text.len() * 4) {
            return;
        }
        match xml::parse(file) {
            Ok(document) => self.walk(file, document.root_element(), condition),
            Err(gap) => {
                self.problems.push(gap);
                self.lacks_import = true;
            }
        }
    }

    fn walk(&mut self, file: &Arc<Source>, parent: Node, outer: Option<bool>) {
        let mut is_chosen = Some(false);
        for node in parent.children().filter(Node::is_element) {
            if !self.budget.step(0) {
                continue;
            }
            self.properties
                .insert("msbuildthisfiledirectory".into(), with_slashes(folder_of(file)) + "/");
            let own = self.holds(guard(node));
            let condition = partial::all([outer, own]);
            match node.tag_name().name() {
                "ItemDefinitionGroup" | "ItemGroup" => self.defer(file, node, outer),
                _ if condition == Some(false) => {}
                "When" | "Otherwise" => {
                    let condition = partial::all([condition, partial::not(is_chosen)]);
                    is_chosen = partial::any([is_chosen, own]);
                    if condition != Some(false) {
                        self.walk(file, node, condition);
                    }
                }
                "PropertyGroup" | "ImportGroup" | "Choose" => self.walk(file, node, condition),
                "Import" => self.import(file, node, condition),
                name if parent.tag_name().name() == "PropertyGroup" => {
                    let value = self.expand(&xml::text(node));
                    if !name.eq_ignore_ascii_case("configuration")
                        && !name.eq_ignore_ascii_case("platform")
                    {
                        assign(&mut self.properties, name, value, condition);
                    }
                }
                _ => {}
            }
        }
    }

    fn import(&mut self, file: &Arc<Source>, node: Node, condition: Option<bool>) {
        let written = self.expand(node.attribute("Project").unwrap_or_default());
        let name = written.rsplit(['/', '\\']).next().unwrap_or_default();
        if let Some(release) =
            name.strip_prefix("CUDA ").and_then(|rest| rest.strip_suffix(".props"))
        {
            let stated = if condition.is_some() { release.parse().ok() } else { None };
            self.release =
                stated.map(|release| Sourced::new(release, file.path.display().to_string()));
            return;
        }
        if !partial::is_known(&written)
            || ![".props", ".vcxitems"]
                .iter()
                .any(|extension| name.to_lowercase().ends_with(extension))
            || written.contains('*')
        {
            return;
        }
        let path = paths::with_case_of_disk(&paths::join(folder_of(file), &written), self.disk);
        let at = Span::new(file, node.range());
        if self.imported.contains(&path) {
            return;
        }
        self.imported.push(path.clone());
        let why = match self.disk.read(&path) {
            _ if self.imported.len() > MAX_IMPORTS => {
                format!("the imports are over the limit of {MAX_IMPORTS}")
            }
            Ok(Some(sheet)) => return self.read(&sheet, condition),
            Ok(None) => format!("the sheet {name} is not there"),
            Err(why) => format!("{name}: {why}"),
        };
        self.problems.push(problem(at, why));
        self.lacks_import = true;
    }

    fn defer(&mut self, file: &Arc<Source>, group: Node, condition: Option<bool>) {
        let is_definition = group.tag_name().name() == "ItemDefinitionGroup";
        let here = with_slashes(folder_of(file)) + "/";
        for node in children(group, "CudaCompile")
            .chain(children(group, "ClCompile").filter(|_| is_definition))
        {
            let attribute = |name| {
                node.attribute(name)
                    .map(|value| value.replace("$(MSBuildThisFileDirectory)", &here))
            };
            let kind = match (attribute("Include"), attribute("Update"), attribute("Remove")) {
                _ if node.tag_name().name() == "ClCompile" => Kind::HostDefinition,
                (Some(paths), ..) => Kind::Include(paths, attribute("Exclude").unwrap_or_default()),
                (_, Some(paths), _) => Kind::Update(paths),
                (.., Some(paths)) => Kind::Remove(paths),
                _ => Kind::Definition,
            };
            let of_attributes = node.attributes().map(|attribute| {
                (String::new(), attribute.name().to_owned(), attribute.value().to_owned())
            });
            let of_attributes = of_attributes.filter(|(_, name, _)| name != "Include");
            let of_children = node.children().filter(Node::is_element).map(|child| {
                let value = xml::text(child).replace("$(MSBuildThisFileDirectory)", &here);
                (guard(child).to_owned(), child.tag_name().name().to_owned(), value)
            });
            self.deferred.push(Deferred {
                condition,
                metadata: of_attributes.chain(of_children).collect(),
                guards: vec![guard(group).to_owned(), guard(node).to_owned()],
                kind,
                element: Span::new(file, node.range()),
            });
        }
    }

    fn make_items(&mut self, configuration: &str) {
        // The toolkit's sheet turns -G on for Debug; what it does for similar names is not known.
        let debug = match configuration.to_lowercase().as_str() {
            "debug" => "true",
            name if name.contains("debug") => OPAQUE,
            _ => "false",
        };
        let mut defaults = Metadata::from_iter([("gpudebuginfo".to_owned(), debug.to_owned())]);
        let mut deferred = std::mem::take(&mut self.deferred);
        let mut items: Vec<Item> = Vec::new();
        let mut host = Metadata::default();
        deferred.sort_by_key(|deferred| !matches!(deferred.kind, Kind::Definition));
        for entry in deferred {
            let condition = partial::all(
                entry.guards.iter().map(|guard| self.holds(guard)).chain([entry.condition]),
            );
            match &entry.kind {
                _ if condition == Some(false) => {}
                Kind::Definition => self.overlay(&mut defaults, &entry, condition),
                Kind::HostDefinition => self.overlay(&mut host, &entry, condition),
                Kind::Include(list, excluded) => {
                    let excluded = self.files(excluded);
                    let mut metadata = defaults.clone();
                    self.overlay(&mut metadata, &entry, Some(true));
                    let item = |path| Item {
                        path,
                        metadata: metadata.clone(),
                        element: entry.element.clone(),
                    };
                    items.extend(
                        self.files(list)
                            .into_iter()
                            .filter(|path| !excluded.contains(path))
                            .map(item),
                    );
                }
                Kind::Update(list) => {
                    let files = self.files(list);
                    for item in &mut items {
                        if files.contains(&item.path) {
                            self.overlay(&mut item.metadata, &entry, condition);
                        }
                    }
                }
                Kind::Remove(list) => {
                    let files = self.files(list);
                    items.retain(|item| !files.contains(&item.path));
                }
            }
        }
        (self.items, self.host) = (items, host);
    }

    fn overlay(&self, metadata: &mut Metadata, entry: &Deferred, outer: Option<bool>) {
        for (guard, name, value) in &entry.metadata {
            let inherited = |name: &str| match metadata.get(&name.to_lowercase()) {
                Some(value) if self.budget.spend(value.len() * 2) => value.clone(),
                _ => String::new(),
            };
            let value = substituted(value, "%(", inherited);
            match partial::all([outer, self.holds(guard)]) {
                Some(false) => {}
                Some(true) => assign(metadata, name, value, Some(true)),
                None => assign(metadata, name, self.expand(&value), None),
            }
        }
    }

    fn files(&self, list: &str) -> Vec<PathBuf> {
        let of_pattern = |pattern: &str| {
            let pattern = percent_encoding::percent_decode_str(pattern.trim()).decode_utf8_lossy();
            if pattern.contains(['*', '?']) {
                let found =
                    paths::glob(self.folder, &with_slashes(&self.path(&pattern)), self.disk);
                found.iter().map(|path| self.disk.canonical(path)).collect()
            } else {
                Vec::from_iter(self.existing(&pattern))
            }
        };
        self.expand(list)
            .split(';')
            .filter(|part| !part.trim().is_empty())
            .flat_map(of_pattern)
            .collect()
    }
}

fn guard<'a>(node: Node<'a, '_>) -> &'a str {
    node.attribute("Condition").unwrap_or_default()
}

fn assign(values: &mut Metadata, name: &str, value: String, condition: Option<bool>) {
    let old = values.entry(name.to_lowercase()).or_default();
    let separator = if name.eq_ignore_ascii_case("codegeneration") { ";" } else { " " };
    *old = if condition.is_some() { value } else { partial::either(old, &value, separator) };
}

/// Replaces each `$(name)` or `%(name)`.
fn substituted(mut text: &str, opening: &str, value: impl Fn(&str) -> String) -> String {
    let mut result = String::new();
    while let Some((before, rest)) = text.split_once(opening) {
        let Some(end) = end_outside_parentheses(rest, |character| character == ')') else { break };
        result.extend([before, &value(&rest[..end])]);
        if result.len() > MAX_VALUE_BYTES {
            return OPAQUE.into();
        }
        text = &rest[end + 1..];
    }
    result + text
}
