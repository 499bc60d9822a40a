//! Which instance of a template kernel makes the compiler hang or run out of memory.
//!
//! A compile that never ends leaves no trace. So the kernel is given a first statement that returns
//! in all but the chosen instances, which makes the rest of its body dead code in the others.

use std::time::Duration;

use anyhow::Result;

use crate::text::pattern;
use crate::toolchain::demangled;
use crate::triage::copies::Texts;
use crate::triage::outline::{Kind, Outline};
use crate::triage::probe::{Certainty, Probe};
use crate::triage::verdict::Verdict;

/// An instance's number is a hash of its name. A comment in the PTX ties it to its symbol.
const NUMBERING: &str = "struct deice_name { static constexpr __device__ int number(const char* s) \
    { unsigned h = 0; while (*s) h = h * 31 + *s++; return h >> 1; } }; \
    constexpr int deice_number = deice_name::number(__PRETTY_FUNCTION__); \
    asm volatile(\"// deice instance %0\" :: \"n\"(deice_number));";

#[derive(Clone)]
pub struct SlowInstance {
    /// Such as `conv<27>`.
    pub name: String,
    /// What the stage had taken when it was stopped.
    pub with: Usage,
    /// What it takes without this instance. `None` if the others stall too.
    pub without: Option<Usage>,
}

#[derive(Clone, Copy)]
pub struct Usage {
    pub time: Duration,
    pub memory_bytes: Option<u64>,
}

impl Usage {
    fn of(verdict: &Verdict, tool: Option<&str>) -> Option<Self> {
        let run = verdict.steps.iter().rfind(|run| Some(run.step.tool()) == tool)?;
        Some(Self { time: run.time, memory_bytes: run.peak_memory_bytes })
    }
}

impl SlowInstance {
    /// The least percentages of the stage's time and memory that are this instance's.
    pub fn shares(&self) -> (Option<u8>, Option<u8>) {
        let share = |with: f64, without: f64| (100.0 * (1.0 - without / with)) as u8;
        let Some(without) = self.without else { return (None, None) };
        let memory = self.with.memory_bytes.zip(without.memory_bytes);
        (
            Some(share(self.with.time.as_secs_f64(), without.time.as_secs_f64())),
            memory.map(|(with, without)| share(with as f64, without as f64)),
        )
    }
}

impl std::fmt::Display for SlowInstance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (name, (time, memory)) = (&self.name, self.shares());
        let (Some(time), Some(without)) = (time, self.without) else {
            return write!(f, "`{name}` stalls it alone, and so do the other instances");
        };
        write!(f, "`{name}` takes at least {time}% of the stage's time")?;
        if let Some(memory) = memory {
            write!(f, " and {memory}% of its memory")?;
        }
        write!(f, "; without it the stage takes {:.1} s", without.time.as_secs_f64())
    }
}

/// `None` unless the kernel is a template in the user's files, and one instance stalls alone.
pub fn slow_instance(probe: &Probe, kernel: &str) -> Result<Option<SlowInstance>> {
    let Some(only_where) = guard_in(probe, kernel) else { return Ok(None) };
    let Some(ptx) = probe.ptx_of(&only_where("false"))? else { return Ok(None) };
    let marked = pattern!(r"(?s)^\s+([\w$]+).*?// deice instance (\d+)");
    let entries = ptx.split(".entry").filter_map(|entry| marked.captures(entry));
    let instances: Vec<[&str; 2]> = entries.map(|found| found.extract().1).collect();
    let run = |chosen: &[[&str; 2]], negation: &str| {
        let tests: Vec<String> =
            chosen.iter().map(|[_, id]| format!("deice_number == {id}")).collect();
        let texts = only_where(&format!("{negation}({})", tests.join(" || ")));
        probe.verdict_on(&texts, Certainty::Screening)
    };
    let mut suspects = &instances[..];
    while suspects.len() > 1 {
        let (earlier, later) = suspects.split_at(suspects.len() / 2);
        suspects = if run(earlier, "")?.outcome.is_stall() { earlier } else { later };
    }
    let [[symbol, _]] = suspects else { return Ok(None) };
    let rest = run(suspects, "!")?;
    if !rest.compiles() && !run(suspects, "")?.outcome.is_stall() {
        return Ok(None);
    }
    let tool = probe.failure.tool.as_deref();
    let without = Usage::of(&rest, tool).filter(|_| rest.compiles());
    let name = without_parameters(&demangled(symbol));
    Ok(Usage::of(&probe.failure, tool).map(|with| SlowInstance { name, with, without }))
}

/// Gives the texts in which the kernel's body runs only where a condition holds.
fn guard_in(probe: &Probe, kernel: &str) -> Option<impl Fn(&str) -> Texts> {
    let name = kernel.rsplit("::").next()?;
    let mentioning = probe.runner.copies.sources().into_iter().filter(|it| it.text.contains(name));
    let (path, text, brace) = mentioning.into_iter().find_map(|source| {
        let text = probe.texts.get(&source.path).unwrap_or(&source.text);
        let outline = Outline::of(text);
        let is_meant =
            |&it: &usize| outline.name(it) == Some(name) && outline.has(it, &["template"]);
        let function = outline.of_kind(Kind::Function).find(is_meant)?;
        let body = &outline.pieces[outline.children(Some(function)).next()?];
        let brace =
            outline.own(function).rfind(|it| it.text == "{" && it.at <= body.range.start)?;
        Some((source.path.clone(), text.clone(), brace.at))
    })?;
    let others = probe.texts.clone();
    Some(move |condition: &str| {
        let (before, after) = text.split_at(brace + 1);
        let guarded = format!("{before} {{ {NUMBERING} if (!({condition})) return; }} {after}");
        others.clone().into_iter().chain([(path.clone(), guarded)]).collect()
    })
}

fn without_parameters(signature: &str) -> String {
    let mut depth = 0;
    let opening = signature.rfind(|character| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth == 0
    });
    signature[..opening.filter(|_| signature.ends_with(')')).unwrap_or(signature.len())].to_owned()
}
