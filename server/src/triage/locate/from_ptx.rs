//! Locates a failure of ptxas in the PTX, and follows its line information to the source. No probe
//! reads a header.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::listing::lines_span;
use super::ptx_search::PtxSearch;
use super::{Culprit, Located, MAX_CULPRITS, macros_in};
use crate::check::Finding;
use crate::disk::{canonical, is_system_folder, read_text};
use crate::facts::Witness;
use crate::ptx::{LineTable, Module};
use crate::text::{Encoding, Source, Span, file_name, has_extension, is_header, pattern};
use crate::toolchain::Cause;
use crate::triage::outline::{Kind, Outline};
use crate::triage::probe::{Certainty, Probe};
use crate::triage::verdict::function_name;

const MAX_INSTRUCTIONS: usize = 8;

/// `None` where a search of the source will do better, or has to.
pub fn locate(probe: &Probe, findings: &[Finding]) -> Result<Option<Located>> {
    let (failure, has_no_source) = (&probe.failure, probe.runner.build.is_of_ptx());
    let line_in = |message: &str| pattern!(r", line (\d+);").captures(message)?[1].parse().ok();
    let names_line = line_in(failure.key_line()).is_some();
    let is_crash = failure.cause() == Some(Cause::Crash);
    // A stall is more often the fault of a loop, and a limit that of a declaration.
    let is_worth_it = probe.has_true_lines && (is_crash || (names_line && probe.is_heavy));
    if !has_no_source && !is_worth_it {
        return Ok(None);
    }
    let Some(ptx) = probe.ptx_with_lines()? else { return Ok(None) };
    let module = Module::of(&ptx);
    let map = PtxMap { probe, findings, module: &module, table: LineTable::of(&ptx) };
    if names_line {
        // The line information has moved the lines.
        let again = probe.verdict_on_ptx(&ptx, Certainty::Screening)?;
        let line = line_in(again.key_line()).filter(|_| again.is_like(failure));
        return Ok(line.and_then(|line| map.located(&[module.statement_on(line)?])));
    }
    let mut functions = module.functions.iter();
    if let Some(named) =
        functions.find(|it| failure.key_line().contains(&format!("'{}'", it.symbol)))
    {
        return Ok(map.located(&[named.body().start]));
    }
    let Some(mut search) = PtxSearch::new(&module, probe)? else { return Ok(None) };
    // Each probe of a stall may cost its whole time limit.
    let searched = search.run(if is_crash { MAX_INSTRUCTIONS } else { 1 });
    let is_cancelled = probe.runner.monitor.cancel.is_cancelled();
    if !is_cancelled {
        searched?;
    }
    let mut ranked = search.ranked();
    let is_clear = ranked.first().is_some_and(|&first| search.oddity(first) > 0);
    if !(is_clear || has_no_source || probe.is_heavy || is_cancelled) {
        return Ok(None);
    }
    if ranked.is_empty() {
        ranked.extend(search.functions.iter().map(|body| body.start));
    }
    let mut located = map.located(&ranked);
    let kernel = search.functions.first().and_then(|body| module.function_of(body.start));
    if let (Some(located), Some(kernel)) = (&mut located, kernel.filter(|it| it.is_kernel)) {
        located.kernel = Some(function_name(kernel.symbol));
    }
    Ok(located)
}

/// Leads from statements of the PTX to the user's lines.
struct PtxMap<'a> {
    probe: &'a Probe<'a>,
    findings: &'a [Finding],
    module: &'a Module<'a>,
    table: LineTable<'a>,
}

/// A line of the user's that an instruction comes from, or through which it was inlined.
#[derive(Clone)]
struct Frame {
    span: Span,
    function: Option<String>,
}

impl PtxMap<'_> {
    /// `None` if the first statement leads to no line of the user's.
    fn located(&self, statements: &[usize]) -> Option<Located> {
        let first = *statements.first()?;
        let mut frames = self.frames(first);
        // What was not inlined is reached by calls, which the failure needs too.
        let mut inner = first;
        for _ in statements {
            let Some(call) = self.call_leading_to(inner, statements) else { break };
            frames.extend(self.frames(call));
            inner = call;
        }
        let mut culprits = Vec::from_iter(self.culprit(first, &frames));
        if self.probe.runner.build.is_of_ptx() && !frames.is_empty() {
            culprits.extend(self.culprit(first, &[]));
        }
        culprits.first()?;
        for &statement in statements[1..].iter().take(MAX_CULPRITS) {
            let culprit = self.culprit(statement, &self.frames(statement));
            let is_new = |new: &Culprit| culprits.iter().all(|known| known.span != new.span);
            if let Some(culprit) = culprit.filter(is_new) {
                culprits.push(culprit);
            }
        }
        culprits.truncate(MAX_CULPRITS);
        let function = self.module.function_of(inner).filter(|function| function.is_kernel);
        Some(Located {
            kernel: function.map(|kernel| function_name(kernel.symbol)),
            culprits,
            bodies: frames.into_iter().map(|frame| frame.span).collect(),
        })
    }

    fn call_leading_to(&self, statement: usize, needed: &[usize]) -> Option<usize> {
        let callee = self.module.function_of(statement)?;
        needed.iter().copied().find(|&call| {
            let (opcode, operands) = self.module.operation(call);
            opcode.starts_with("call")
                && !callee.statements.contains(&call)
                && Module::names_in(operands).any(|name| name == callee.symbol)
        })
    }

    /// With no frames, it is the line of the PTX, if that is the user's file.
    fn culprit(&self, statement: usize, frames: &[Frame]) -> Option<Culprit> {
        let main = &self.probe.runner.copies.main;
        let words: Vec<&str> = self.module.text_of(statement).split_whitespace().collect();
        let is_instruction =
            self.module.statements[statement].kind == crate::ptx::Kind::Instruction;
        let instruction = is_instruction.then(|| words.join(" "));
        let Some(Frame { span, function }) = frames.first().cloned() else {
            let line = self.module.line_of(statement) - 1;
            let function = self.module.function_of(statement).map(|it| function_name(it.symbol));
            return self.probe.runner.build.is_of_ptx().then(|| Culprit {
                function,
                instruction,
                is_probed: true,
                ..Culprit::unprobed(lines_span(main, line, line), None)
            });
        };
        let call = |pair: &[Frame]| Witness {
            span: pair[1].span.clone(),
            message: match (&pair[1].function, &pair[0].function) {
                (Some(caller), Some(callee)) => format!("`{caller}` calls `{callee}`"),
                _ => "it is called from here".into(),
            },
        };
        let finding = self.findings.iter().find(|finding| span.contains(&finding.span.start()));
        let is_of_ptx = self.probe.runner.build.is_of_ptx();
        Some(Culprit {
            function,
            calls: frames.windows(2).map(call).collect(),
            macros: if is_of_ptx { Vec::new() } else { macros_in(&span, self.probe) },
            rule: finding.map(|finding| finding.rule.name().to_owned()),
            instruction,
            span: finding.map_or(span, |finding| finding.span.clone()),
            is_probed: true,
        })
    }

    /// The innermost first.
    fn frames(&self, statement: usize) -> Vec<Frame> {
        let (module, mut frames) = (self.module, Vec::<Frame>::new());
        // A function's first `.loc` comes after its declarations.
        let body = module.function_of(statement).map_or(0..0, |function| function.body());
        let is_loc = |&at: &usize| module.text_of(at).starts_with(".loc");
        let Some(first_loc) = body.clone().find(is_loc) else { return frames };
        let mut ends_in_users = false;
        for (file, line) in self.table.sources_of(module.line_of(statement.max(first_loc))) {
            let frame = line
                .checked_sub(1)
                .and_then(|index| Some(frame_at(&self.users_file(file, line)?, index)));
            ends_in_users = frame.is_some();
            frames
                .extend(frame.filter(|new| frames.last().is_none_or(|last| last.span != new.span)));
        }
        // In the source, a macro before a kernel's name may have been taken for the name.
        let kernel = module.function_of(statement).filter(|it| it.is_kernel && ends_in_users);
        if let (Some(kernel), Some(outermost)) = (kernel, frames.last_mut()) {
            outermost.function = Some(function_name(kernel.symbol));
        }
        frames
    }

    /// `None` for a library's file. One that this machine lacks has only empty lines.
    fn users_file(&self, named: &str, line: usize) -> Option<Arc<Source>> {
        const MAX_LINES: usize = 1 << 22;
        let copies = &self.probe.runner.copies;
        if !self.probe.runner.build.is_of_ptx() {
            return copies.original_of(named).cloned();
        }
        // LLVM may give the folder and the name apart.
        let path = PathBuf::from(named.replace("\" \"", "/"));
        let library = pattern!(r"(?:site|dist)-packages.triton.|(?i:cuda).*include.");
        let is_local = !named.replace('\\', "/").starts_with("//");
        if !is_local
            || line > MAX_LINES
            || library.is_match(named)
            || path.ancestors().any(is_system_folder)
        {
            return None;
        }
        // The PTX may be a stranger's, and a line of the file gets printed. So only code is read.
        let is_code = |path: &PathBuf| {
            is_header(path)
                || has_extension(path, &["cu", "cpp", "cc", "cxx", "c", "py", "jl", "rs"])
        };
        let folder = copies.main.path.parent().unwrap_or(Path::new(""));
        let places = [folder.join(&path), folder.join(file_name(named))].map(|it| canonical(&it));
        let read = |path: PathBuf| {
            let (text, encoding) = read_text(&path).ok()?;
            (text.lines().count() >= line).then(|| Source::new(path, text, encoding))
        };
        let found = places.into_iter().filter(is_code).find_map(read);
        Some(found.unwrap_or_else(|| Source::new(path, "\n".repeat(line), Encoding::Utf8)))
    }
}

/// The statement that starts on a line, counted from 0, and its function.
fn frame_at(source: &Arc<Source>, line: usize) -> Frame {
    let span = lines_span(source, line, line);
    if has_extension(&source.path, &["py"]) {
        let mut definitions =
            pattern!(r"(?m)^\s*def (\w+)").captures_iter(&source.text[..span.range.end]);
        return Frame { function: definitions.by_ref().last().map(|it| it[1].to_owned()), span };
    }
    let outline = Outline::of(&source.text);
    let at = span.range.start;
    let Some(piece) = outline.pieces.iter().rposition(|piece| piece.range.contains(&at)) else {
        return Frame { span, function: None };
    };
    let function = outline.enclosing(piece, Kind::Function);
    let found = &outline.pieces[piece];
    let is_plain =
        found.kind == Kind::Statement && found.end == piece + 1 && found.range.start == at;
    let last = if is_plain { source.lines().line_of(found.range.end - 1) } else { line };
    Frame {
        span: lines_span(source, line, last),
        function: function.and_then(|function| outline.qualified_name(function)),
    }
}
