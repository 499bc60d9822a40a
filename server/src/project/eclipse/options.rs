//! The options of Nsight's compiler tool, as nvcc's arguments.

use std::path::Path;

use roxmltree::Node;

use super::Configuration;
use crate::project::partial::{OPAQUE, UNSET};
use crate::project::paths;
use crate::project::xml::children;
use crate::text::{Quoting, with_slashes};
use crate::toolchain::Flag;

pub const OLD: &str = "nvcc.compiler.";
pub const PLUGIN: &str = "com.nvidia.cuda.toolchain.compiler.";

const SWITCHES: [(&str, &str); 7] = [
    ("option.lineinfo", "-lineinfo"),
    ("lineinfo", "-lineinfo"),
    ("usefastmath", "-use_fast_math"),
    ("cpp11option", "-std=c++11"),
    ("relaxed-constexpr", "-expt-relaxed-constexpr"),
    ("extended-lambda", "-extended-lambda"),
    ("option.level", "-g"),
];

const LISTS: [(&str, &str); 3] =
    [("def.symbols", "-D"), ("include.paths", "-I"), ("ptxasoptions", "-Xptxas=")];

/// Each option by its name without the edition's prefix. A copy's `superClass` is the `id` of the
/// original.
pub fn in_force<'a, 'text>(tools: &[Node<'a, 'text>]) -> Vec<(&'a str, Node<'a, 'text>)> {
    let mut found: Vec<(&str, Node)> = Vec::new();
    for option in tools.iter().flat_map(|tool| children(*tool, "option")) {
        let class = option.attribute("superClass").unwrap_or_default();
        let Some(name) = class.strip_prefix(PLUGIN).or(class.strip_prefix(OLD)) else { continue };
        let mut name = name;
        while let Some((stem, _)) =
            name.rsplit_once('.').filter(|(_, last)| last.parse::<i64>().is_ok())
        {
            name = stem;
        }
        let is_set = value(option).is_some()
            || option.has_children()
            || option.has_attribute("IS_VALUE_EMPTY");
        match found.iter_mut().find(|(known, _)| *known == name) {
            Some(known) if is_set => known.1 = option,
            Some(_) => {}
            None => found.push((name, option)),
        }
    }
    found
}

fn value<'a>(option: Node<'a, '_>) -> Option<&'a str> {
    option.attribute("value").or(option.attribute("defaultValue"))
}

pub fn list<'a>(option: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    children(option, "listOptionValue").filter_map(|item| item.attribute("value"))
}

pub fn command<'a>(tools: &[Node<'a, '_>]) -> Option<&'a str> {
    tools.iter().rev().find_map(|tool| tool.attribute("command"))
}

pub fn arguments(
    configuration: Configuration,
    tools: &[Node],
    folder: &Path,
    generated: &[String],
) -> Vec<String> {
    let options = in_force(tools);
    let value_of = |name: &str| {
        options.iter().find(|(known, _)| *known == name).and_then(|(_, option)| value(*option))
    };
    let typed = |line: &str| {
        Quoting::Posix.split(&expanded(line, folder)).unwrap_or_else(|_| vec![OPAQUE.into()])
    };
    let mut arguments: Vec<String> =
        typed(command(tools).unwrap_or_default()).into_iter().skip(1).collect();
    if let Some(pattern) = tools.iter().rev().find_map(|tool| tool.attribute("commandLinePattern"))
    {
        let added = pattern.split_whitespace().filter(|word| !word.starts_with("${"));
        arguments.extend(typed(&added.collect::<Vec<_>>().join(" ")));
    }
    let debug = value_of("deviceDebug").or(value_of("device-debug"));
    if debug.map_or(configuration.is_plugin() && configuration.is_debug(), |value| value == "true")
    {
        arguments.push("-G".into());
    }
    for (name, flag) in SWITCHES {
        if value_of(name) == Some("true") {
            arguments.push(flag.to_owned());
        }
    }
    let number =
        |name| value_of(name).map(|text| text.trim_start_matches(|c: char| !c.is_ascii_digit()));
    for (name, flag) in [("dialect", "-std=c++"), ("maxregcount", "-maxrregcount=")] {
        if let Some(digits) = number(name)
            && digits.parse::<u16>().is_ok()
        {
            arguments.push(format!("{flag}{digits}"));
        }
    }
    for (name, flag) in LISTS {
        let items = options
            .iter()
            .filter(|(known, _)| *known == name)
            .flat_map(|(_, option)| list(*option));
        let items = items.map(|item| expanded(item.trim_matches('"'), folder));
        // The compiler runs in the configuration's own folder.
        let output = paths::join(folder, configuration.name());
        let placed = |item: String| {
            if flag == "-I" { with_slashes(&paths::join(&output, &item)) } else { item }
        };
        arguments.extend(items.map(|item| format!("{flag}{}", placed(item))));
    }
    let chosen = options.iter().filter(|(_, option)| value(*option) == Some("true"));
    let of_plugin = chosen.filter_map(|(name, _)| name.strip_prefix("cuda.sm_")?.split_once('_'));
    arguments
        .extend(of_plugin.map(|(arch, kind)| {
            gencode(arch, if kind == "sass" { "sm" } else { "compute" }, arch)
        }));
    if configuration.is_plugin() {
        // The plug-in's own default depends on its version.
        for flag in Flag::all(generated) {
            if flag.name == "-gencode"
                && let Some((_, arch)) = flag.value.and_then(|value| value.rsplit_once("code=sm_"))
                && value_of(&format!("cuda.sm_{arch}_sass")).is_none()
            {
                arguments.extend_from_slice(flag.words);
            }
        }
        arguments.push(UNSET.into());
    } else if let Some(executable) = configuration.executable() {
        arguments.extend(of_old_edition(executable));
    }
    arguments
}

fn gencode(ptx: &str, kind: &str, code: &str) -> String {
    format!("-gencode=arch=compute_{ptx},code={kind}_{code}")
}

fn of_old_edition(executable: Node) -> Vec<String> {
    let number =
        |node: Node| Some(format!("{}{}", node.attribute("major")?, node.attribute("minor")?));
    let ptx_of = |arch: &str| if arch == "21" { "20".to_owned() } else { arch.to_owned() };
    let code = |element, kind| {
        children(executable, element)
            .filter_map(number)
            .map(move |arch| gencode(&ptx_of(&arch), kind, &arch))
    };
    let rdc = (executable.attribute("devicelink") == Some("true")).then(|| "-rdc=true".to_owned());
    code("sass", "sm").chain(code("ptx", "compute")).chain(rdc).collect()
}

/// Fills in Eclipse's variables for the project's folder.
fn expanded(text: &str, folder: &Path) -> String {
    let home = with_slashes(folder);
    let text = text.replace("${ProjDirPath}", "${project_loc}").replace("${ProjName}", "_");
    let mut result = String::new();
    let mut text = text.as_str();
    while let Some((before, rest)) = text.split_once("${") {
        let (name, after) = rest.split_once('}').unwrap_or((rest, ""));
        let value = match name.strip_prefix("workspace_loc:") {
            Some(path) => {
                let within = path.trim_start_matches('/').split_once('/').unwrap_or_default().1;
                format!("{home}/{}", within.replace("${", OPAQUE))
            }
            None if name == "project_loc" => home.clone(),
            None => OPAQUE.to_owned(),
        };
        result.extend([before, &value]);
        text = after;
    }
    result + text
}
