//! Visual Studio's `.vcxproj`, with the property sheets that it imports.

mod condition;
mod edit;
mod evaluation;

use std::path::Path;
use std::sync::Arc;

pub use edit::propose;
use evaluation::{Evaluation, Metadata};

use super::budget::Budget;
use super::partial::{self, OPAQUE, UNSET};
use super::{Build, Compilation, Disk, xml};
use crate::text::{Quoting, Source, with_slashes};
use crate::toolchain::Host;

/// For all configurations together.
const MAX_STEPS: usize = 2_000_000;

const SWITCHES: [(&str, &str); 5] = [
    ("gpudebuginfo", "-G"),
    ("generaterelocatabledevicecode", "-rdc=true"),
    ("fastmath", "-use_fast_math"),
    ("generatelineinfo", "-lineinfo"),
    ("ptxasoptionv", "-Xptxas=-v"),
];

pub fn read(file: &Arc<Source>, folder: &Path, disk: &dyn Disk) -> Build {
    let mut build = Build::default();
    if !file.text.contains("Cuda") && !file.text.contains("CUDA") {
        return build;
    }
    let document = match xml::parse(file) {
        Ok(document) => document,
        Err(gap) => return Build { problems: vec![gap], ..build },
    };
    let listed =
        document.descendants().filter(|node| node.tag_name().name() == "ProjectConfiguration");
    let budget = Budget::of_steps(MAX_STEPS);
    for name in listed.filter_map(|node| node.attribute("Include")) {
        if !budget.step(0) {
            break;
        }
        let evaluation = Evaluation::of(file, folder, name, &budget, disk);
        for item in evaluation
            .items
            .iter()
            .filter(|item| evaluation.value(&item.metadata, "excludedfrombuild") != "true")
        {
            build.compilations.push(Compilation {
                source: item.path.clone(),
                configuration: Some(name.to_owned()),
                arguments: arguments(&evaluation, &item.metadata).into(),
                folder: folder.to_owned(),
                compiler: None,
                host: Some(Host::Windows),
                release: evaluation.release.clone(),
                origin: item.element.clone(),
                product: None,
                conditions: Vec::new(),
            });
        }
        build.problems.extend(evaluation.problems);
    }
    budget.checked(build, file)
}

fn arguments(evaluation: &Evaluation, metadata: &Metadata) -> Vec<String> {
    let value = |name: &str| evaluation.value(metadata, name);
    let list = |text: String| {
        text.split(';')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let mut arguments = Vec::new();
    for pair in list(value("codegeneration")) {
        let (ptx, code) = pair.split_once(',').unwrap_or((&pair, &pair));
        arguments.push(format!(
            "-gencode=arch={},code=[{},{}]",
            ptx.trim(),
            code.trim(),
            ptx.trim()
        ));
    }
    for (name, flag) in SWITCHES {
        match partial::known(&value(name).replace(UNSET, "")) {
            Some(switch) if switch.eq_ignore_ascii_case("true") => arguments.push(flag.to_owned()),
            Some(_) => {}
            None => arguments.push(partial::doubted(flag)),
        }
    }
    let phase = value("nvcccompilation").to_lowercase();
    if ["ptx", "cubin", "fatbin"].contains(&phase.as_str()) {
        arguments.push(format!("-{phase}"));
    }
    if let Ok(count @ 1..) = value("maxregcount").parse::<u16>() {
        arguments.push(format!("-maxrregcount={count}"));
    }
    let with_hosts = |own: &str, switch: &str, hosts: &str| {
        let inherited = if value(switch) == "false" {
            String::new()
        } else {
            evaluation.value(&evaluation.host, hosts)
        };
        list(format!("{};{inherited}", value(own)))
    };
    arguments.extend(
        with_hosts("defines", "usehostdefines", "preprocessordefinitions")
            .iter()
            .map(|definition| format!("-D{definition}")),
    );
    let folders = with_hosts("include", "usehostinclude", "additionalincludedirectories");
    arguments.extend(
        folders.iter().map(|folder| {
            format!("-I{}", with_slashes(&evaluation.path(folder.trim_matches('"'))))
        }),
    );
    let typed = value("additionaloptions").replace(['\r', '\n'], " ");
    arguments.extend(Quoting::Windows.split(&typed).unwrap_or_else(|_| vec![OPAQUE.into()]));
    if evaluation.lacks_import {
        arguments.push(OPAQUE.to_owned());
    }
    arguments
}
