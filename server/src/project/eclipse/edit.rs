//! Flag changes in a `.cproject`: a copy of the compiler tool for one file, in each configuration
//! that needs it.

use roxmltree::Node;

use super::Configuration;
use super::options::{self, OLD, PLUGIN};
use crate::project::edit::{self, Job, Needed, Proposals};
use crate::project::xml::{self, children, escaped};
use crate::text::{Edit, Span};

/// What the file's own tool is to have.
#[derive(Default)]
struct Overrides {
    /// Each option's class, and its element's lines.
    options: Vec<(String, Vec<String>)>,
    command: Option<String>,
}

/// Eclipse ends each identifier with a random number; any that is unique will do.
fn identifier(stem: &str, needed: &Needed) -> String {
    let seed =
        format!("{stem} {:?} {:?}", needed.compilation.product, needed.compilation.configuration);
    escaped(&format!("{stem}.{}", xxhash_rust::xxh3::xxh3_64(seed.as_bytes()) % 2_000_000_000))
}

fn overrides(
    job: &Job,
    needed: &Needed,
    configuration: Configuration,
    tools: &[Node],
) -> Option<Overrides> {
    let mut overrides = Overrides::default();
    let dropped = needed.dropped();
    let is_old = !configuration.is_plugin();
    let opening = |class: &str| {
        format!("<option id=\"{}\" superClass=\"{class}\"", identifier(class, needed))
    };
    if needed.old.has("-G") != needed.new.has("-G") {
        let class =
            if is_old { format!("{OLD}deviceDebug") } else { format!("{PLUGIN}device-debug") };
        let line = format!(
            "{} value=\"{}\" valueType=\"boolean\"/>",
            opening(&class),
            needed.new.has("-G")
        );
        overrides.options.push((class, vec![line]));
    }
    let rest = job.change.add.iter().filter(|flag| *flag != "-G").cloned();
    let (for_ptxas, rest): (Vec<String>, Vec<String>) =
        rest.partition(|flag| is_old && flag.starts_with("-Xptxas="));
    if !for_ptxas.is_empty() {
        let class = format!("{OLD}ptxasoptions");
        let in_force = options::in_force(tools);
        let inherited = in_force
            .iter()
            .filter(|(name, _)| *name == "ptxasoptions")
            .flat_map(|(_, option)| options::list(*option));
        let is_replaced = |item: &str| {
            needed.old.has(&format!("-Xptxas={item}"))
                && !needed.new.has(&format!("-Xptxas={item}"))
        };
        let kept = inherited
            .flat_map(|list| list.split([',', ' ']))
            .filter(|item| !item.is_empty() && !is_replaced(item));
        let items = kept.chain(for_ptxas.iter().map(|flag| &flag["-Xptxas=".len()..]));
        let items = items.map(|item| {
            format!("\t<listOptionValue builtIn=\"false\" value=\"{}\"/>", escaped(item))
        });
        let lines = [format!("{} valueType=\"stringList\">", opening(&class))]
            .into_iter()
            .chain(items)
            .chain(["</option>".into()]);
        overrides.options.push((class, lines.collect()));
    }

    let command = options::command(tools).or(is_old.then_some("nvcc"));
    let changed = edit::without(command.unwrap_or_default(), &dropped, &rest);
    if changed != command.unwrap_or_default().trim() {
        // The plug-in's own command is not in the project, so there may be nothing to add to.
        command?;
        overrides.command = Some(changed);
    }
    Some(overrides)
}

fn edits_for(job: &Job, needed: &Needed, root: Node) -> Option<Vec<Edit>> {
    let configuration = Configuration::all(root).find(|configuration| {
        Some(configuration.name()) == needed.compilation.configuration.as_deref()
    })?;
    let file = job.file;
    let comment = format!("<!-- {} -->", job.change.comment());
    let note = |node: Node| {
        edit::line_before(
            file,
            node.range().start,
            &format!("{}{comment}", file.indentation_at(node.range().start)),
        )
    };
    if job.change.is_for_whole_product() {
        let executable = configuration.executable()?;
        return Some(vec![
            note(executable),
            xml::set_attribute(file, executable, "devicelink", "true"),
        ]);
    }
    let resource = needed.compilation.product.as_deref()?;
    let tools = configuration.tools_for(resource);
    let Overrides { options, command } = overrides(job, needed, configuration, &tools)?;
    let info = children(configuration.element, "fileInfo")
        .find(|node| node.attribute("resourcePath") == Some(resource));
    let tool = *tools.last()?;
    if info.is_some() && tool.parent() == info {
        let mut edits = vec![note(tool)];
        let mut new = Vec::new();
        if let Some(command) = command {
            edits.push(xml::set_attribute(file, tool, "command", &command));
        }
        for (class, lines) in options {
            match children(tool, "option").find(|node| {
                node.attribute("superClass").is_some_and(|name| name.starts_with(&class))
            }) {
                Some(old) => edits.push(Edit::replace(
                    Span::new(file, old.range()),
                    xml::laid_out(file, old, &lines),
                )),
                None => new.extend(lines),
            }
        }
        if !new.is_empty() {
            edits.push(xml::append_children(file, tool, &new));
        }
        return Some(edits);
    }
    let parent = escaped(tool.attribute("id")?);
    let own = identifier(tool.attribute("id")?, needed);
    let command =
        command.map(|command| format!(" command=\"{}\"", escaped(&command))).unwrap_or_default();
    let name = escaped(tool.attribute("name").unwrap_or_default());
    let mut copy =
        vec![format!("<tool{command} id=\"{own}\" name=\"{name}\" superClass=\"{parent}\">")];
    copy.extend(
        options
            .into_iter()
            .flat_map(|(_, lines)| lines)
            .map(|line| format!("\t{line}"))
            .chain(["</tool>".into()]),
    );
    if let Some(info) = info {
        return Some(vec![
            note(info),
            xml::set_attribute(file, info, "toolsToInvoke", &own),
            xml::append_children(file, info, &copy),
        ]);
    }
    let id = identifier(configuration.element.attribute("id")?, needed);
    let name = escaped(&job.change.file_name());
    let path = escaped(resource);
    let opening = format!(
        "<fileInfo id=\"{id}\" name=\"{name}\" rcbsApplicability=\"disable\" \
         resourcePath=\"{path}\" toolsToInvoke=\"{own}\">"
    );
    let lines = [comment.clone(), opening]
        .into_iter()
        .chain(copy.iter().map(|line| format!("\t{line}")))
        .chain(["</fileInfo>".into()]);
    Some(vec![xml::append_children(file, configuration.element, &lines.collect::<Vec<_>>())])
}

pub fn propose(job: &Job) -> Proposals {
    let document = if job.change.names_archs() { None } else { xml::parse(job.file).ok() };
    let edits = document.and_then(|document| {
        job.needed
            .iter()
            .map(|needed| edits_for(job, needed, document.root()))
            .collect::<Option<Vec<_>>>()
    });
    let names: Vec<&str> = job
        .needed
        .iter()
        .filter_map(|needed| needed.compilation.configuration.as_deref())
        .collect();
    let (owner, page) = if job.change.names_archs() || job.change.is_for_whole_product() {
        ("the project".to_owned(), "CUDA")
    } else {
        (job.change.file_name(), "NVCC Compiler > Command")
    };
    let advice = format!(
        "in the properties of {owner}, for {}, under Build > Settings > {page}, {}",
        names.join(" and "),
        job.change.in_words()
    );
    Proposals { edits: edits.map(|all| all.concat()).into_iter().collect(), advice }
}
