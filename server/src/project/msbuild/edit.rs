//! Flag changes in a `.vcxproj`: settings of one item, each under its configuration's condition.

use super::MAX_STEPS;
use super::evaluation::Evaluation;
use crate::project::budget::Budget;
use crate::project::edit::{self, Job, Needed, Proposals};
use crate::project::xml::{self, escaped};
use crate::toolchain::{Arch, Flag};

fn condition(needed: &Needed) -> String {
    let name = needed.compilation.configuration.as_deref().unwrap_or_default();
    format!("Condition=\"'$(Configuration)|$(Platform)'=='{}'\"", escaped(name))
}

/// Names and values.
fn settings(job: &Job, needed: &Needed) -> Vec<(&'static str, String)> {
    let mut settings = Vec::new();
    if needed.old.has("-G") != needed.new.has("-G") {
        settings.push(("GPUDebugInfo", needed.new.has("-G").to_string()));
    }
    if let Some(archs) = needed.new.listed_archs()
        && job.change.names_archs()
    {
        let pair = |arch: &Arch| format!("{},{arch}", arch.to_string().replace("sm_", "compute_"));
        settings.push(("CodeGeneration", archs.iter().map(pair).collect::<Vec<_>>().join(";")));
    }
    let rest = Flag::all(job.change.add).filter(|flag| flag.name != "-G" && !flag.names_archs());
    let rest: Vec<String> = rest.flat_map(|flag| flag.words.to_vec()).collect();
    let name = needed.compilation.configuration.as_deref();
    let budget = Budget::of_steps(MAX_STEPS);
    let evaluation =
        Evaluation::of(job.file, job.folder, name.unwrap_or_default(), &budget, job.disk);
    let item = evaluation.items.iter().find(|item| item.path == job.change.source);
    let inherited = item
        .and_then(|item| item.metadata.get("additionaloptions"))
        .map_or("", |options| options.trim());
    if edit::without(inherited, &needed.dropped(), &[]) != inherited {
        settings.push(("AdditionalOptions", edit::without(inherited, &needed.dropped(), &rest)));
    } else if !rest.is_empty() {
        settings.push(("AdditionalOptions", format!("%(AdditionalOptions) {}", rest.join(" "))));
    }
    settings
}

pub fn propose(job: &Job) -> Proposals {
    let item = &job.needed[0].compilation.origin;
    let comment = format!("<!-- {} -->", job.change.comment());
    let document = xml::parse(&item.source).ok();
    let element = document
        .as_ref()
        .and_then(|document| document.descendants().find(|node| node.range() == item.range));
    let lines_for = |needed: &Needed| {
        if job.change.is_for_whole_product() {
            let setting = "<GenerateRelocatableDeviceCode>true</GenerateRelocatableDeviceCode>";
            vec![format!(
                "<ItemDefinitionGroup {}><CudaCompile>{setting}\
                 </CudaCompile></ItemDefinitionGroup>",
                condition(needed)
            )]
        } else {
            let line = |(name, value): (&str, String)| {
                format!("<{name} {}>{}</{name}>", condition(needed), escaped(&value))
            };
            settings(job, needed).into_iter().map(line).collect()
        }
    };
    let lines: Vec<String> = job.needed.iter().flat_map(lines_for).collect();
    let parent = if job.change.is_for_whole_product() {
        document.as_ref().map(|document| document.root_element())
    } else {
        element
    };
    let added = parent.map(|parent| {
        vec![xml::append_children(
            &item.source,
            parent,
            &[std::slice::from_ref(&comment), &lines].concat(),
        )]
    });
    let own = element.into_iter().flat_map(|node| xml::children(node, "AdditionalOptions"));
    let own =
        own.flat_map(|setting| edit::within(&item.with_range(setting.range()), &comment, job));
    let name = job.change.file_name();
    let place = item.path().display();
    let advice = format!(
        "in {place}, give {name} a `<CudaCompile>` item of its own that holds `{}`",
        lines.concat()
    );
    Proposals { edits: own.chain(added).collect(), advice }
}
