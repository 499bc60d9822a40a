//! One run of a compile, and how it ended.

use std::io;
use std::process::{Command, ExitStatus};

use super::admission::Share;
use super::describe::note_cost;
use crate::driver::attached::{self, Compiled};
use crate::driver::signal_of;
use crate::project::record::{Ended, Entry};
use crate::rules::Rules;
use crate::signals;
use crate::text::clipped;
use crate::toolchain::{Message, Outcome, Script, Signal, Stage};
use crate::workspace::{Settings, Workspace};

const MAX_MESSAGES: usize = 10;

pub struct Attempt {
    pub compiled: Compiled,
    pub ended: Ended,
    /// What says that the compiler broke down, if it did.
    pub messages: Vec<String>,
    /// The one that failed, if the compiler says.
    pub stage: Option<Stage>,
}

impl Attempt {
    pub fn run(command: Command, is_shown: bool, share: &mut Option<Share>) -> io::Result<Self> {
        let mut note_use = |bytes| share.iter_mut().for_each(|share| share.note_use(bytes));
        let compiled = attached::compile(command, is_shown, &mut note_use)?;
        let mut attempt = Self { compiled, ended: Ended::Ok, messages: Vec::new(), stage: None };
        if !attempt.compiled.status.success() {
            attempt.read_failure();
        }
        Ok(attempt)
    }

    fn read_failure(&mut self) {
        let plain = anstream::adapter::strip_bytes(&self.compiled.stderr).into_vec();
        let (status, mut script) = (self.compiled.status, Script::default());
        let text = String::from_utf8_lossy(&plain);
        let (steps, said): (Vec<&str>, Vec<&str>) =
            text.lines().partition(|it| is_of_script(it.as_bytes()));
        if is_interrupted(status, &said) {
            self.ended = Ended::Interrupted;
            return;
        }
        let rules = rules_here();
        let signed = |line: &str| rules.as_ref()?.signed(line);
        let outcome = Outcome::of(status.code(), signal_of(status), &said.join("\n"));
        let Outcome::Fails(failure) = outcome.with_cause_from_rules(signed) else { return };
        self.ended = Ended::of(failure.cause);
        if self.ended.breakdown().is_none() {
            return;
        }
        // The front end indents the source lines that it quotes.
        let own = said.iter().filter(|line| !line.starts_with("  "));
        let messages: Vec<Message> = own.filter_map(|line| Message::of(line, signed)).collect();
        self.messages = messages.iter().take(MAX_MESSAGES).map(|it| it.text.clone()).collect();
        if self.messages.is_empty() {
            self.messages.push(clipped(&failure.key_line, 2 << 10));
        }
        steps.iter().for_each(|line| script.add_line(line));
        let last_step = script.steps.last().and_then(|step| Stage::named(step.tool()));
        self.stage = last_step.or_else(|| messages.iter().find_map(|message| message.stage));
    }

    pub fn note_in(&self, entry: &mut Entry) {
        note_cost(entry, &self.compiled.usage, self.compiled.cpu, self.compiled.wall);
        entry.outcome = self.ended;
        if self.ended != Ended::Ok {
            entry.messages.clone_from(&self.messages);
            entry.failed_stage = self.stage.map(|stage| stage.name().to_owned());
        }
    }
}

/// Whether it is a line that `-v` adds.
pub fn is_of_script(line: &[u8]) -> bool {
    line.starts_with(b"#$ ") || line.starts_with(b"# --error")
}

/// Some messages are known only to a rule.
pub fn rules_here() -> Option<Rules> {
    let here = std::env::current_dir().ok()?;
    let workspace = Workspace::new(Settings::default(), vec![here.clone()]);
    workspace.setups.setup(&here).ok().map(|setup| setup.rules.clone())
}

/// nvcc tells of Ctrl-C in the same words as of a crash.
fn is_interrupted(status: ExitStatus, said: &[&str]) -> bool {
    let of_status = signal_of(status).or_else(|| Signal::of_status(status.code()?.into()));
    let says_so = |line: &&str| {
        line.starts_with("nvcc: Terminated")
            || Message::of_dead_program(line).is_some_and(|death| death.cause.is_none())
    };
    signals::has_relayed()
        || of_status.is_some_and(|signal| signal.cause().is_none())
        || said.iter().any(says_so)
}
