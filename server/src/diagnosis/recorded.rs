//! A failure in the record of a build, as a log would have given it.

use std::sync::Arc;

use crate::log::{Culprit, Failure};
use crate::project::record::Entry;
use crate::rules::Rules;
use crate::toolchain::{Flags, Message, Speaker, Stage, is_disk_full};

/// `None` unless the compiler broke down. `all` has the compiles behind a link's objects.
pub fn failure_of(entry: &Entry, all: &[Entry], rules: &Rules) -> Option<Failure> {
    let cause = entry.outcome.breakdown().filter(|_| !entry.messages.is_empty())?;
    let read = |line: &String| Message::of(line, |line| rules.signed(line));
    let said: Vec<Message> = entry.messages.iter().filter_map(read).collect();
    let text = |path: &std::path::Path| path.display().to_string();
    let flags = Flags::parse(&entry.flags(|_, _| false), &entry.folder).ok();
    let only_arch = || flags.as_ref()?.listed_archs().filter(|archs| archs.len() == 1)?.pop();
    let culprit = if entry.messages.iter().any(|line| is_disk_full(line)) {
        Some(Culprit::FullDisk)
    } else {
        said.iter().any(|it| it.speaker == Speaker::HostCompiler).then_some(Culprit::HostCompiler)
    };
    let is_deleted = entry.sources.iter().any(|source| !source.exists());
    let linked = entry.linked(all).into_iter().map(|it| text(it.file()));
    Some(Failure {
        cause,
        stage: entry.failed_stage.as_deref().and_then(Stage::named),
        signal: said.iter().find_map(|message| message.signal),
        origin: None,
        linked: entry.sources.is_empty().then(|| linked.collect()),
        package: is_deleted.then(String::new),
        has_copies: entry.kept.is_some(),
        command: None,
        source: entry.sources.first().map(|source| text(source)),
        source_is_guess: entry.sources.len() > 1,
        object: entry.output.as_deref().map(text),
        folder: Some(text(&entry.folder)),
        place: said.iter().find_map(|message| message.place.clone()),
        kernel: said.iter().find_map(|message| message.kernel.clone()),
        arch: said.iter().find_map(|message| message.arch).or_else(only_arch),
        release: entry.release.as_ref().and_then(|release| release.parse().ok()),
        flags: flags.map(Arc::new),
        omitted_flags: Vec::new(),
        compiler: Some(text(&entry.compiler)),
        culprit,
        messages: entry.messages.clone(),
        log_line: 0,
    })
}
