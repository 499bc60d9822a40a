//! Runs the directives of one pass: which branches of which files the compiler reads, and with what
//! macros.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::condition::{Estimate, Operand, evaluate};
use super::directives::HeaderName;
use super::expand::{Expander, overflow_gap};
use super::header_search::{Include, SearchPath};
use super::inclusion::{Inclusion, SectionId};
use super::lexer::Word;
use super::macros::{BranchState, Macro, Macros, Meaning};
use super::outline::{Content, Directive, Section};
use super::system_headers::CudaH;
use super::token::Token;
use super::{Gap, GapKind, SourceFile, limits, system_headers};
use crate::text::{Span, is_header, pattern};
use crate::toolchain::{Predefined, Release, features};

pub trait Headers {
    /// `Ok(None)` when the header is not the project's; an error when it is there but cannot be
    /// read.
    fn find(&self, include: &Include) -> Result<Option<Arc<SourceFile>>, String>;
}

/// A chain of `#if` and `#elif` branches.
struct Conditional {
    outer: BranchState,
    /// How the current branch is read, if at all.
    current: Option<BranchState>,
    /// How later branches can at best be read, given the earlier conditions.
    rest: Option<BranchState>,
    /// One branch may hold a part of a statement. Once it has been read, any other must hold whole
    /// statements.
    has_main_branch: bool,
    follows_statement: bool,
    /// Some condition so far took a macro that nothing mentions to be undefined.
    is_assumed: bool,
    /// Some condition so far asks for the architecture.
    tests_arch: bool,
    /// The time of the macros when the current branch began, if some condition so far is undecided.
    undecided_since: Option<usize>,
}

pub struct Preprocessor<'a> {
    headers: &'a dyn Headers,
    search_path: SearchPath<'a>,
    once: FxHashSet<*const SourceFile>,
    cuda_h: CudaH,
    /// A header of that library of the toolkit is certainly included.
    has_thrust: bool,
    has_cub: bool,
    /// The tokens that macros may still produce in directives.
    budget: Cell<usize>,
    pub macros: Macros<'a>,
    pub inclusions: Vec<Inclusion>,
    pub gaps: Vec<Gap>,
    /// A header that is neither the project's nor the system's was left out: it may define
    /// anything.
    pub lacks_headers: bool,
    /// The compiler certainly reaches this `#error`.
    pub error: Option<Span>,
    /// The first release that has every outside header which is certainly included.
    pub oldest_for_headers: Release,
}

impl<'a> Preprocessor<'a> {
    pub fn run(file: &Arc<SourceFile>, macros: Macros<'a>, headers: &'a dyn Headers) -> Self {
        let flags = macros.pass.target.flags();
        let mut this = Self {
            headers,
            search_path: SearchPath::of(flags),
            once: FxHashSet::default(),
            // A header that is checked alone may rely on the file that includes it.
            cuda_h: if is_header(&file.source.path) { CudaH::Likely } else { CudaH::Absent },
            has_thrust: false,
            has_cub: false,
            budget: Cell::new(limits::EXPANDED_TOKENS),
            macros,
            inclusions: Vec::new(),
            gaps: Vec::new(),
            lacks_headers: false,
            error: None,
            oldest_for_headers: Release::FIRST,
        };
        for name in flags.map_or(&[][..], |flags| &flags.pre_includes) {
            this.follow(name, true, Span::new(&file.source, 0..0), BranchState::Certain, 0);
        }
        this.read(file, BranchState::Certain, 0, 0);
        this
    }

    fn read(
        &mut self,
        file: &Arc<SourceFile>,
        base: BranchState,
        depth: usize,
        included_at: usize,
    ) {
        let outline = file.outline();
        let mut inclusion = Inclusion::new(file, depth, included_at);
        let mut open: Vec<Conditional> = Vec::new();
        let (mut index, mut follows_statement) = (0, true);
        while let Some(section) = outline.sections.get(index) {
            let branch_state =
                open.last().and_then(|conditional| conditional.current).unwrap_or(base);
            let span = || Span::new(&file.source, section.range.clone());
            match &section.content {
                Content::Code { .. } | Content::Directive(Directive::Pragma) => {
                    if let Content::Code { ends_statement, .. } = section.content {
                        follows_statement = ends_statement;
                    }
                    inclusion.sections.push(SectionId { file: 0, index: index as u32 });
                    inclusion.macro_states.push(self.macros.now(branch_state));
                }
                Content::Directive(
                    directive @ (Directive::If(condition) | Directive::Else(condition)),
                ) => {
                    if matches!(directive, Directive::If(_)) {
                        let outer = branch_state;
                        let rest = (open.len() < limits::CONDITIONAL_DEPTH).then_some(branch_state);
                        if rest.is_none() {
                            let reason = format!(
                                "`#if` nests past the limit of {} levels",
                                limits::CONDITIONAL_DEPTH
                            );
                            self.gaps.push(Gap::new(GapKind::Limit, span(), reason));
                        }
                        open.push(Conditional {
                            outer,
                            current: None,
                            rest,
                            has_main_branch: false,
                            follows_statement,
                            is_assumed: false,
                            tests_arch: false,
                            undecided_since: None,
                        });
                    }
                    if let Some(conditional) = open.last_mut() {
                        let had_budget = self.budget.get() > 0;
                        self.enter_branch(conditional, condition, file, index);
                        if had_budget && self.budget.get() == 0 {
                            self.gaps.push(overflow_gap(span()));
                        }
                        if conditional.current.is_none() {
                            index = outline.branch(index).end;
                            continue;
                        }
                    }
                }
                Content::Directive(Directive::EndIf) => {
                    if let Some(start) = open.pop().and_then(|it| it.undecided_since) {
                        self.macros.leave_undecided_branch(start);
                    }
                }
                Content::Directive(Directive::Define(definition)) => {
                    self.macros.change(definition.name, Some(definition.clone()), branch_state)
                }
                Content::Directive(Directive::Undefine(name)) => {
                    self.macros.change(*name, None, branch_state)
                }
                Content::Directive(Directive::PushMacro(name)) => {
                    self.macros.push(*name, branch_state)
                }
                Content::Directive(Directive::PopMacro(name)) => {
                    self.macros.pop(*name, branch_state)
                }
                Content::Directive(Directive::Once) => {
                    self.once.insert(Arc::as_ptr(file));
                }
                // Another platform's headers would only bring rival definitions.
                Content::Directive(Directive::Include(_) | Directive::ComputedInclude(_))
                    if branch_state == BranchState::Unlikely => {}
                Content::Directive(Directive::Include(header)) => {
                    self.follow(&header.name, header.is_quoted, span(), branch_state, depth)
                }
                Content::Directive(Directive::ComputedInclude(tokens)) => {
                    self.include(tokens, span(), branch_state, depth)
                }
                Content::Directive(Directive::Error) if branch_state == BranchState::Certain => {
                    let reason = "this `#error` is reached; give the build's -D and -arch flags";
                    self.gaps.push(Gap::new(GapKind::Preprocessor, span(), reason));
                    // A build that works must define the macro that we were not told of.
                    if open.iter().any(|conditional| conditional.is_assumed) {
                        self.lacks_headers = true;
                    } else {
                        self.error.get_or_insert_with(span);
                    }
                }
                Content::Directive(Directive::Error) => {}
            }
            index += 1;
        }
        if !open.is_empty() {
            let end = file.source.text.trim_end().len();
            self.gaps.push(Gap::new(
                GapKind::Preprocessor,
                Span::new(&file.source, end..end),
                "an `#if` of this file has no `#endif`",
            ));
        }
        self.inclusions.push(inclusion);
    }

    fn enter_branch(
        &mut self,
        conditional: &mut Conditional,
        condition: &[Token],
        file: &SourceFile,
        index: usize,
    ) {
        conditional.current = None;
        if let Some(start) = conditional.undecided_since {
            self.macros.leave_undecided_branch(start);
        }
        conditional.tests_arch |= condition.iter().any(|it| it.text.starts_with("__CUDA_ARCH"));
        let Some(rest) = conditional.rest else {
            return self.skip_branch(conditional, file, index);
        };
        let estimate = self.estimate(condition, conditional.outer.max(rest));
        if estimate.truth().is_none() || conditional.undecided_since.is_some() {
            conditional.undecided_since = Some(self.macros.now(rest).time);
        }
        let is_guard = index == 0 && file.guard().is_some();
        conditional.is_assumed |= estimate.assumed && !is_guard;
        let otherwise = estimate.assumed.then_some(BranchState::Unlikely);
        let (current, later) = match estimate.truth() {
            Some(true) => (Some(rest), otherwise),
            Some(false) => (otherwise, Some(rest)),
            None => (Some(rest.max(BranchState::Unknown)), Some(rest.max(BranchState::Unknown))),
        };
        conditional.rest = later;
        let Some(current) = current else { return self.skip_branch(conditional, file, index) };
        let is_main = !conditional.has_main_branch && estimate.truth() != Some(false);
        conditional.has_main_branch |= is_main;
        let outline = file.outline();
        let fits = || {
            let branch = outline.branch(index);
            !outline.has_code(branch.clone())
                || (conditional.follows_statement && outline.stands_alone(branch))
        };
        if is_main || fits() {
            conditional.current = Some(current);
        } else if current == BranchState::Unknown
            && !(conditional.tests_arch && only_bounds_launch(file, index))
        {
            let reason = "this branch may be on, and cannot be read beside the one before it; \
                          name the architectures and macros in the flags";
            self.gaps.push(Gap::new(
                GapKind::Preprocessor,
                Span::new(&file.source, outline.sections[index].range.clone()),
                reason,
            ));
        }
    }

    /// For a branch that is certainly off. A flag that a project defines for some architectures is
    /// taken to be no option of its build, and so to be undefined on the others.
    fn skip_branch(&mut self, conditional: &Conditional, file: &SourceFile, index: usize) {
        if !conditional.tests_arch || conditional.outer != BranchState::Certain {
            return;
        }
        let (outline, now) = (file.outline(), self.macros.now(BranchState::Unlikely));
        let mut tested = Vec::new();
        for section in &outline.sections[index..outline.branch(index).end] {
            match &section.content {
                Content::Directive(Directive::If(condition) | Directive::Else(condition)) => {
                    tested.extend(condition.iter().map(|token| Word::of(&token.text)));
                }
                // A default under `#ifndef` is an option.
                Content::Directive(Directive::Define(definition))
                    if definition.is_project_flag
                        && !tested.contains(&definition.name)
                        && !self.macros.is_mentioned(definition.name, now) =>
                {
                    self.macros.change(definition.name, None, BranchState::Certain);
                }
                _ => {}
            }
        }
    }

    fn estimate(&self, condition: &[Token], branch_state: BranchState) -> Estimate {
        let now = self.macros.now(branch_state);
        let tokens = Expander::directive(&self.macros, condition, now, &self.budget);
        // Visual Studio's `_DEBUG` is an option of the build, though it is named like a system's macro.
        let may_be_foreign = |name: &str| {
            self.lacks_headers
                || (name.starts_with('_') && name != "_DEBUG")
                || name.contains("VERSION")
        };
        evaluate(&tokens, &|operand| {
            let (Operand::Name(name) | Operand::Defined(name)) = operand;
            let asks_value = matches!(operand, Operand::Name(_));
            match self.macros.meaning(name, Word::of(name), now) {
                Meaning::Defined(_, since) | Meaning::Undefined(since) if since > branch_state => {
                    Estimate::UNKNOWN
                }
                Meaning::Defined(..)
                    if asks_value && self.macros.computed().iter().any(|it| it.name == name) =>
                {
                    Estimate::UNKNOWN
                }
                Meaning::Defined(..) => Estimate::exactly((!asks_value).into()),
                Meaning::Undefined(_) | Meaning::Predefined(Predefined::Undefined) => {
                    Estimate::exactly(0)
                }
                Meaning::Predefined(_)
                    if name == "CUDA_VERSION"
                        && self.cuda_h != CudaH::Likely
                        && !self.lacks_headers =>
                {
                    if self.cuda_h == CudaH::Absent {
                        Estimate::exactly(0)
                    } else {
                        Estimate::UNKNOWN
                    }
                }
                Meaning::Predefined(_)
                    if (name.starts_with("THRUST_") && !self.has_thrust)
                        || (name.starts_with("CUB_") && !self.has_cub) =>
                {
                    Estimate::UNKNOWN
                }
                Meaning::Predefined(Predefined::Number(range)) if asks_value => {
                    Estimate::between((*range.start()).into(), (*range.end()).into())
                }
                Meaning::Predefined(Predefined::Number(_)) => Estimate::exactly(1),
                Meaning::Predefined(Predefined::Unknown) => Estimate::UNKNOWN,
                // A version number from a header that we did not read is not 0.
                Meaning::Unheard if asks_value && may_be_foreign(name) => Estimate::UNKNOWN,
                Meaning::Unheard if system_headers::is_version_macro(name) => Estimate::UNKNOWN,
                Meaning::Unheard => Estimate::exactly(0).assuming(true),
            }
        })
    }

    fn include(&mut self, tokens: &[Token], at: Span, branch_state: BranchState, depth: usize) {
        let now = self.macros.now(branch_state);
        let expanded = Expander::directive(&self.macros, tokens, now, &self.budget);
        match HeaderName::of(&expanded) {
            Some(header) => self.follow(&header.name, header.is_quoted, at, branch_state, depth),
            None => self.lacks_headers = true,
        }
    }

    fn follow(
        &mut self,
        name: &str,
        is_quoted: bool,
        at: Span,
        branch_state: BranchState,
        depth: usize,
    ) {
        let include = Include { name, is_quoted, from: at.path(), search_path: self.search_path };
        let found = self.headers.find(&include);
        if matches!(found, Ok(None)) && branch_state == BranchState::Certain {
            self.oldest_for_headers =
                self.oldest_for_headers.max(features::first_with_header(name));
        }
        let (kind, reason) = match found {
            Ok(Some(header))
                if self.once.contains(&Arc::as_ptr(&header)) || self.is_guarded_off(&header) =>
            {
                return;
            }
            Ok(Some(_))
                if depth >= limits::INCLUDE_DEPTH
                    || self.inclusions.len() >= limits::INCLUDES_PER_UNIT =>
            {
                let (depth, count) = (limits::INCLUDE_DEPTH, limits::INCLUDES_PER_UNIT);
                let reason = format!(
                    "includes pass the limit of {depth} levels or {count} files; does `{name}` \
                     lack a guard?"
                );
                (GapKind::Limit, reason)
            }
            Ok(Some(header)) => return self.read(&header, branch_state, depth + 1, at.range.start),
            Ok(None) if system_headers::contains(name) => {
                self.cuda_h = self.cuda_h.max(system_headers::cuda_h_in(name));
                for (known, value) in system_headers::macros_of(name) {
                    let (word, now) = (Word::of(known), self.macros.now(branch_state));
                    // The headers give defaults, which the project may have set before.
                    let before = self.macros.meaning(known, word, now);
                    if !matches!(before, Meaning::Defined(_, BranchState::Certain)) {
                        let definition = Macro::from_flag(known, value).map(Arc::new);
                        self.macros.change(word, definition, branch_state);
                    }
                }
                if branch_state == BranchState::Certain {
                    self.has_thrust |= name.starts_with("thrust/");
                    self.has_cub |= name.starts_with("cub/");
                }
                return;
            }
            Ok(None) if !is_quoted && system_headers::is_common_name(name) => return,
            Ok(None) if is_quoted && branch_state == BranchState::Certain => (
                GapKind::MissingHeader,
                format!("the header `{name}` was not found; give its folder with -I"),
            ),
            Ok(None) => {
                self.lacks_headers = true;
                return;
            }
            Err(why) => (GapKind::Unreadable, format!("the header `{name}` cannot be read: {why}")),
        };
        self.lacks_headers = true;
        let header = (kind == GapKind::MissingHeader).then(|| name.to_owned());
        self.gaps.push(Gap { header, ..Gap::new(kind, at, reason) });
    }

    /// Whether the header's guard is set, even if only in a branch that may be off: it is read
    /// once.
    fn is_guarded_off(&self, header: &SourceFile) -> bool {
        let now = self.macros.now(BranchState::Certain);
        header.guard().is_some_and(|name| self.macros.is_defined(Word::of(name), now))
    }
}

/// Whether a branch holds nothing but a kernel's launch bounds. Those matter to no rule until the
/// architecture is known, and that decides the branch.
fn only_bounds_launch(file: &SourceFile, opening: usize) -> bool {
    let outline = file.outline();
    let is_bounds = |section: &Section| {
        let code = &file.source.text[section.range.clone()];
        pattern!(r"^__launch_bounds__\s*\([^(){};]*\)$").is_match(code)
    };
    outline.sections[outline.branch(opening)].iter().all(is_bounds)
}
