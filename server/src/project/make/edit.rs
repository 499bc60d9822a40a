//! Flag changes in a makefile: a variable for one object.

use std::sync::Arc;

use super::call::Call;
use super::lines;
use super::makefile::Makefile;
use crate::project::edit::{self, Job, Proposals};
use crate::project::{Compilation, mentions_debug, partial};
use crate::text::{Edit, Source, Span};
use crate::toolchain::takes_value;

/// Each logical line.
fn statements(file: &Arc<Source>) -> Vec<Span> {
    let starts: Vec<usize> =
        lines::parse(&file.text).unwrap_or_default().iter().map(|line| line.start).collect();
    let ends = starts.iter().skip(1).copied().chain([file.text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| Span::new(file, start..end)).collect()
}

/// The variables that are whole arguments in a recipe's line, the likeliest to hold nvcc's flags
/// first.
fn variables(recipe: &str) -> Vec<&str> {
    let words: Vec<&str> =
        recipe.split_whitespace().map(|word| word.trim_start_matches('@')).collect();
    let own = words.iter().enumerate().filter(|(at, _)| *at == 0 || !takes_value(words[at - 1]));
    let mut names: Vec<&str> = own
        .filter_map(|(_, word)| {
            word.strip_prefix('$')?.strip_prefix(['(', '{'])?.strip_suffix([')', '}'])
        })
        .collect();
    names.retain(|name| {
        !name.is_empty()
            && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    });
    names.sort_by_key(|name| {
        let has = |part: &str| name.to_uppercase().contains(part);
        (!(has("FLAG") || has("OPT")), !(has("NV") || has("CU")))
    });
    names
}

/// The words that make a variable hold for one command. `None` when its recipe gives it to another
/// command too.
fn modifiers(variable: &str, recipe: &Span, makefile: &Makefile) -> Option<&'static str> {
    let uses = |(line, at): &(String, Span)| {
        at.start() != recipe.start()
            && [format!("$({variable})"), format!("${{{variable}}}")]
                .iter()
                .any(|reference| line.contains(reference))
    };
    let sharing = || makefile.rules.iter().filter(|rule| rule.recipe.iter().any(uses));
    if sharing().any(|rule| rule.recipe.iter().any(|(_, at)| at.start() == recipe.start())) {
        return None;
    }
    // `override` holds against make's command line, and `private` keeps it from the object's
    // prerequisites.
    Some(if sharing().next().is_some() { "private override" } else { "override" })
}

/// Adds every goal that depends on one of these.
fn with_dependents<'a>(mut goals: Vec<&'a str>, makefile: &'a Makefile) -> Vec<&'a str> {
    let mut next = 0;
    while let Some(&goal) = goals.get(next) {
        let rules = makefile
            .rules
            .iter()
            .filter(|rule| rule.prerequisites.iter().any(|prerequisite| prerequisite == goal));
        let new: Vec<&str> = rules
            .flat_map(|rule| &rule.targets)
            .map(String::as_str)
            .filter(|target| !target.starts_with('.') && !goals.contains(target))
            .collect();
        goals.extend(new);
        next += 1;
    }
    goals
}

/// The objects to change, as make targets. A folder that is unknown becomes a `%` pattern.
fn objects(job: &Job) -> Option<String> {
    let mut objects: Vec<String> = Vec::new();
    for product in job.needed.iter().filter_map(|needed| needed.compilation.product.as_deref()) {
        let object = product
            .rsplit_once(partial::OPAQUE)
            .map_or(product.to_owned(), |(_, tail)| format!("%{tail}"));
        if !objects.contains(&object) {
            objects.push(object);
        }
    }
    let is_plain = |name: &String| {
        name != "%"
            && name
                .chars()
                .all(|character| character.is_alphanumeric() || "%-_.+/".contains(character))
    };
    objects.iter().all(is_plain).then(|| objects.join(" "))
}

/// Conditionals to put around the new line, from the widest to the narrowest. An empty one always
/// holds. They test the flags themselves, so they stay right with `make DEBUG=1` and with flags on
/// the command line.
fn guards(job: &Job, variables: &[&str]) -> Vec<String> {
    let references: Vec<String> = variables.iter().map(|name| format!("$({name})")).collect();
    let debug = format!("$(filter -G --device-debug,{})", references.join(" "));
    let may_debug = job.files.iter().any(|source| mentions_debug(&source.text));
    let without_debug = format!("ifeq ({debug},)");
    if !job.change.is_fatal_with_debug() {
        vec![String::new(), without_debug, format!("ifneq ({debug},)")]
    } else if may_debug {
        vec![without_debug]
    } else {
        vec![without_debug, String::new()]
    }
}

/// Where several folders use one makefile, an object's name does not tell whose it is. Each of
/// these holds in the source's own folder; an empty one holds in all.
fn folder_guards(job: &Job) -> Vec<String> {
    const MAX_PARTS: usize = 3;
    let root = job.neighbours.root;
    let is_borrowed = !job.file.path.starts_with(root);
    // A checkout may be renamed, so its own name is used only where nothing else keeps other
    // projects out.
    let base = if is_borrowed && job.folder == root { root.parent().unwrap_or(root) } else { root };
    let parts: Vec<_> = job
        .folder
        .strip_prefix(base)
        .into_iter()
        .flatten()
        .map(|part| part.to_string_lossy())
        .collect();
    let ends = (1..=parts.len().min(MAX_PARTS)).map(|count| parts[parts.len() - count..].join("/"));
    let plain = ends.filter(|end| {
        end.chars().all(|character| character.is_alphanumeric() || "-_.+/".contains(character))
    });
    let mut guards: Vec<String> =
        plain.map(|end| format!("ifneq ($(filter %/{end},$(CURDIR)),)")).collect();
    if !job.is_linked() {
        guards.insert(0, String::new());
    } else if !is_borrowed {
        // Only within the repository can the proof see all who share the file.
        guards.push(String::new());
    }
    if !job.is_linked() && job.others_reading(&job.file.path).is_empty() {
        guards.truncate(1);
    }
    guards
}

fn guarded(lines: &str, guard: &str) -> String {
    if guard.is_empty() { lines.to_owned() } else { format!("{guard}\n{lines}\nendif") }
}

/// A goal such as `debug` hands its variables down only once make is building, so the goal itself
/// is tested.
fn added_values(job: &Job, makefile: &Makefile) -> Vec<String> {
    let add = job.change.add.join(" ");
    let goals = |all: Vec<&Compilation>| {
        let names = with_dependents(
            all.into_iter()
                .filter_map(|compilation| compilation.configuration.as_deref())
                .collect(),
            makefile,
        )
        .into_iter();
        let names: Vec<&str> = names
            .filter(|name| {
                *name != super::DEFAULT
                    && name
                        .chars()
                        .all(|character| character.is_alphanumeric() || "-_".contains(character))
            })
            .collect();
        (!names.is_empty() && !add.contains(','))
            .then(|| format!("$(filter {},$(MAKECMDGOALS))", names.join(" ")))
    };
    let unless = goals(job.spared.clone()).map(|test| format!("$(if {test},,{add})"));
    let only = goals(job.needed.iter().map(|needed| needed.compilation).collect())
        .map(|test| format!("$(if {test},{add})"));
    [add.clone()].into_iter().chain(unless).chain(only).collect()
}

/// The variable's value without the options that must go.
fn filtered(job: &Job, variable: &str) -> Option<String> {
    // `:=` expands the variable before make knows its automatic ones, such as `$@`.
    let is_automatic =
        |rest: &str| rest.trim_start_matches(['(', '{']).starts_with(['@', '<', '*', '^']);
    let mut assignments = job
        .files
        .iter()
        .flat_map(statements)
        .filter(|span| !span.text().starts_with('\t') && span.text().contains('='));
    if assignments.any(|line| line.text().split('$').skip(1).any(is_automatic)) {
        return None;
    }
    let mut value = format!("$({variable})");
    let dropped = job.needed[0].dropped();
    for option in &dropped {
        let written = option.words.join(" ");
        if !written
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "-_=,.+[] ".contains(character))
        {
            return None;
        }
        // A comma is part of an argument only within parentheses.
        let written = if written.contains(',') { format!("$(strip {written})") } else { written };
        let kept = option
            .normalised()
            .into_iter()
            .filter(|word| job.needed[0].new.arguments.contains(word));
        value = match (option.words.len(), kept.collect::<Vec<_>>().join(" ")) {
            (1, kept) if kept.is_empty() => format!("$(filter-out {written},{value})"),
            (_, kept) => format!("$(subst {written},{kept},{value})"),
        };
    }
    (!dropped.is_empty())
        .then(|| format!("{value} {}", job.change.add.join(" ")).trim_end().to_owned())
}

/// Flags that a goal such as `debug` adds are not yet in the variable when an object's own line is
/// read. So these edits change the goal's line to skip the object.
fn sparing_in_goals(job: &Job, objects: &str, comment: &str) -> Vec<Vec<Edit>> {
    let is_of_goal = |statement: &Span| {
        let text = statement.text();
        let colon =
            lines::find_outside(text, &[':', '=']).filter(|&at| text[at..].starts_with(':'));
        let is_specific = colon.is_some_and(|at| lines::assignment(&text[at + 1..]).is_some());
        is_specific && !text.starts_with('\t') && lines::assignment(text).is_none()
    };
    let sparing = |mut edits: Vec<Edit>| {
        let Edit { span, text: new } = edits.pop()?;
        let old = span.text().trim_start();
        let new = new.trim_start();
        let blank = &span.text()[..span.text().len() - old.len()];
        edits.push(Edit::replace(
            span.clone(),
            format!("{blank}$(if $(filter {objects},$@),{new},{old})"),
        ));
        (!old.contains(',') && !new.contains([',', '"'])).then_some(edits)
    };
    let goals = statements(job.file).into_iter().filter(is_of_goal);
    goals.flat_map(|goal| edit::within(&goal, comment, job)).filter_map(sparing).collect()
}

pub fn propose(job: &Job) -> Proposals {
    let change = job.change;
    let origin = &job.needed[0].compilation.origin;
    let makefile = Makefile::read(job.file, job.folder, Call::default(), job.disk);
    let is_written = origin.range.start > 0
        || makefile.rules.iter().flat_map(|rule| &rule.recipe).any(|(_, at)| at == origin);
    let written = statements(&origin.source)
        .into_iter()
        .find(|span| is_written && span.range.start == origin.range.start);
    let recipe = written.unwrap_or(origin.clone());
    let comment = format!("# {}", change.comment());
    let (variables, place) = if is_written {
        (
            variables(recipe.text()),
            format!("the recipe at {}:{}", recipe.path().display(), recipe.line()),
        )
    } else {
        (vec!["CXXFLAGS", "CFLAGS"], "the flags of make's built-in rule".into())
    };
    let in_recipe = format!("in {place}, {}", change.in_words());
    if change.is_for_whole_product() {
        let advice = format!(
            "{in_recipe}, for every file; and link with nvcc, so that it links the device code too"
        );
        return Proposals { edits: Vec::new(), advice };
    }
    if change.is_fatal_with_debug() && mentions_debug(recipe.text()) {
        return Proposals {
            edits: Vec::new(),
            advice: format!("{in_recipe}, but only where `-G` is off"),
        };
    }
    let mut replacing = Vec::new();
    let mut appending = Vec::new();
    let objects = objects(job);
    for (objects, variable) in objects
        .iter()
        .flat_map(|objects| variables.iter().map(move |variable| (objects, variable)))
        .take(4)
    {
        let Some(modifiers) = modifiers(variable, &recipe, &makefile) else { continue };
        if let Some(value) = filtered(job, variable) {
            replacing.push(format!("{objects}: {modifiers} {variable} := {value}"));
        }
        if !change.add.is_empty() {
            for value in added_values(job, &makefile) {
                appending.push(format!("{objects}: {modifiers} {variable} += {value}"));
            }
        }
    }
    let guards = guards(job, &variables);
    let folder_guards = folder_guards(job);
    let with_guards = |line: &String| {
        let pairs =
            guards.iter().flat_map(|guard| folder_guards.iter().map(move |folder| (guard, folder)));
        pairs.map(|(guard, folder)| guarded(&guarded(line, guard), folder)).collect::<Vec<_>>()
    };
    let at_end = |lines: String| vec![edit::append(job.file, &format!("{comment}\n{lines}"))];
    let [own, shared] = edit::anywhere(job, statements);
    let compiler_end =
        recipe.text().rfind("nvcc ").map(|at| recipe.range.start + at + "nvcc".len());
    let mut in_own_recipe = None;
    if let Some(at) = compiler_end
        && appending.is_empty()
        && !change.add.is_empty()
    {
        let addition =
            Edit::replace(recipe.with_range(at..at), format!(" {}", change.add.join(" ")));
        in_own_recipe =
            Some(vec![edit::line_before(&recipe.source, recipe.range.start, &comment), addition]);
    }
    let [replacing_edits, appending_edits] =
        [&replacing, &appending].map(|lines| lines.iter().flat_map(with_guards).map(at_end));
    // Other makefiles may include what this one does.
    let shared = shared
        .into_iter()
        .chain(in_own_recipe)
        .filter(|edits| edits[0].span.path() == job.file.path);
    let of_goals = objects.iter().flat_map(|objects| sparing_in_goals(job, objects, &comment));
    let edits = if job.file.path.starts_with(job.neighbours.root) {
        own.into_iter()
            .chain(replacing_edits)
            .chain(shared)
            .chain(of_goals)
            .chain(appending_edits)
            .collect()
    } else {
        // Projects that cannot be seen from here may use it too, and only these edits have a guard.
        replacing_edits.chain(appending_edits).collect()
    };
    // A line that removes a flag is never given as advice, since it has been tried and rejected.
    let advice = match appending.first() {
        Some(line)
            if job.needed[0].dropped().is_empty()
                && job.needed.iter().all(|needed| {
                    needed
                        .compilation
                        .product
                        .as_deref()
                        .is_some_and(|product| product.contains('.'))
                }) =>
        {
            format!(
                "at the end of {}, add `{line}`, for the builds that need it",
                job.file.path.display()
            )
        }
        _ => format!(
            "{in_recipe}; give {} a rule of its own to spare the other files",
            change.file_name()
        ),
    };
    Proposals { edits, advice }
}
