//! Nsight Eclipse's `.cproject`, in the old edition (up to CUDA 10.2) and the plug-in's.

mod edit;
mod options;

use std::path::Path;
use std::sync::Arc;

pub use edit::propose;
use roxmltree::Node;

use super::command::{Invocation, invocations};
use super::xml::{self, children};
use super::{Build, Compilation, Disk, paths};
use crate::text::{Quoting, Source, Span, relative_path};
use crate::toolchain::{Release, Sourced};

const OLD_TOOL: &str = "nvcc.compiler.base";
const PLUGIN_TOOL: &str = "nvcc.compiler";

/// A configuration that builds with nvcc.
#[derive(Clone, Copy)]
struct Configuration<'a, 'text> {
    element: Node<'a, 'text>,
    /// The compiler of the whole project.
    tool: Node<'a, 'text>,
}

pub fn read(file: &Arc<Source>, folder: &Path, disk: &dyn Disk) -> Build {
    let document = match xml::parse(file) {
        Ok(document) => document,
        Err(gap) => return Build { problems: vec![gap], ..Build::default() },
    };
    let configurations: Vec<Configuration> = Configuration::all(document.root()).collect();
    if configurations.is_empty() {
        return Build::default();
    }
    let sources = paths::glob(folder, "**/*.cu", disk);
    let mut build = Build::default();
    for configuration in configurations {
        let output = paths::join(folder, configuration.name());
        let (compiler, generated) = generated_command(&output, disk)
            .map(|invocation| (invocation.compiler, invocation.arguments))
            .unwrap_or_default();
        let release = configuration
            .release()
            .map(|release| Sourced::new(release, file.path.display().to_string()));
        for source in &sources {
            let resource = relative_path(source, folder);
            if !configuration.builds(&resource) {
                continue;
            }
            let tools = configuration.tools_for(&resource);
            build.compilations.push(Compilation {
                host: None,
                source: disk.canonical(source),
                configuration: Some(configuration.name().to_owned()),
                arguments: options::arguments(configuration, &tools, folder, &generated).into(),
                folder: folder.to_owned(),
                compiler: compiler.clone(),
                release: release.clone(),
                origin: Span::new(file, configuration.tool.range()),
                product: Some(resource),
                conditions: Vec::new(),
            });
        }
    }
    build
}

/// The plug-in does not store the toolkit or its default architecture in the project. They are read
/// from the makefiles that it generates.
fn generated_command(output: &Path, disk: &dyn Disk) -> Option<Invocation> {
    paths::glob(output, "**/subdir.mk", disk).iter().find_map(|makefile| {
        let text = &disk.read(makefile).ok()??.text;
        let mut commands =
            text.lines().filter_map(|line| Quoting::Posix.split(line.strip_prefix('\t')?).ok());
        commands.find_map(|words| invocations(&words, output).pop())
    })
}

fn is_within(resource: &str, folder: &str) -> bool {
    Path::new(resource).starts_with(folder.trim_matches('/'))
}

impl<'a, 'text> Configuration<'a, 'text> {
    fn all(root: Node<'a, 'text>) -> impl Iterator<Item = Self> {
        root.descendants().filter(|node| node.has_tag_name("configuration")).filter_map(|element| {
            let whole = children(element, "folderInfo")
                .find(|node| node.attribute("resourcePath") == Some(""))?;
            let chain = children(whole, "toolChain").next()?;
            let is_nvcc =
                |tool: &Node| matches!(tool.attribute("superClass"), Some(OLD_TOOL | PLUGIN_TOOL));
            // A makefile project only borrows the tool chain for its editor.
            let is_managed = children(chain, "builder")
                .all(|node| node.attribute("managedBuildOn") != Some("false"));
            if !is_managed {
                return None;
            }
            Some(Self { element, tool: children(chain, "tool").find(is_nvcc)? })
        })
    }

    fn name(self) -> &'a str {
        self.element.attribute("name").unwrap_or_default()
    }

    fn is_plugin(self) -> bool {
        self.tool.attribute("superClass") == Some(PLUGIN_TOOL)
    }

    fn is_debug(self) -> bool {
        match self
            .element
            .attribute("buildProperties")
            .filter(|properties| properties.contains("buildType."))
        {
            Some(properties) => properties.contains("buildType.debug"),
            None => ["parent", "id"]
                .iter()
                .any(|key| self.element.attribute(*key).is_some_and(|id| id.contains(".debug"))),
        }
    }

    /// From "CUDA Toolkit 8.0". Identifiers and the builder's name go stale when a project is
    /// upgraded.
    fn release(self) -> Option<Release> {
        self.tool.parent()?.attribute("name")?.split_whitespace().find_map(|word| word.parse().ok())
    }

    /// The old edition's architectures and linking mode.
    fn executable(self) -> Option<Node<'a, 'text>> {
        let settings =
            self.element.ancestors().find(|ancestor| ancestor.has_tag_name("cconfiguration"))?;
        children(settings, "storageModule").find_map(|module| children(module, "executable").next())
    }

    fn builds(self, resource: &str) -> bool {
        let entries =
            children(self.element, "sourceEntries").flat_map(|node| children(node, "entry"));
        let mut entries =
            entries.filter(|entry| entry.attribute("kind") == Some("sourcePath")).peekable();
        entries.peek().is_none()
            || entries.any(|entry| {
                let root = entry.attribute("name").unwrap_or_default();
                let Ok(inner) = Path::new(resource).strip_prefix(root) else { return false };
                let is_excluded = |pattern: &str| {
                    let glob = globset::GlobBuilder::new(pattern).literal_separator(true).build();
                    inner.starts_with(pattern)
                        || (pattern.contains('*')
                            && glob.is_ok_and(|glob| glob.compile_matcher().is_match(inner)))
                };
                !entry
                    .attribute("excluding")
                    .unwrap_or_default()
                    .split('|')
                    .filter(|part| !part.is_empty())
                    .any(is_excluded)
            })
    }

    /// The project's compiler, then the copies that a folder or the file has of it, each overriding
    /// those before.
    fn tools_for(self, resource: &str) -> Vec<Node<'a, 'text>> {
        let path_of =
            |info: &Node<'a, 'text>| info.attribute("resourcePath").filter(|path| !path.is_empty());
        let mut infos: Vec<Node> = self
            .element
            .children()
            .filter(|child| path_of(child).is_some_and(|path| is_within(resource, path)))
            .collect();
        infos.sort_by_key(|info| path_of(info).map(str::len));
        let mut tools = vec![self.tool];
        for info in infos {
            let inherits = |tool: &Node| {
                tool.has_tag_name("tool")
                    && tools.iter().any(|node| node.attribute("id") == tool.attribute("superClass"))
            };
            tools.extend(info.descendants().find(inherits));
        }
        tools
    }
}
