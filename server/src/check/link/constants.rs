//! The `__constant__` variables that one file brings to a link.

use std::sync::Arc;

use bumpalo::Bump;

use super::{RULE, has_rdc};
use crate::check::suppression::Suppressions;
use crate::check::{Owner, distinct_units};
use crate::facts::{Mode, Program, View};
use crate::rules::builtin::constant_variables;
use crate::syntax::budget::Budget;
use crate::syntax::{Decl, Headers, SourceFile, Unit, limits};
use crate::text::{Source, Span};
use crate::toolchain::{Pass, Release, Side, Target};

pub struct Variable {
    pub name: String,
    /// The name by which the link merges its definitions. `None` if each file has its own copy.
    pub symbol: Option<String>,
    pub bytes: u64,
    pub span: Span,
    pub owner: Option<Owner>,
    pub is_suppressed: bool,
}

/// Passes of different files are linked together if they agree in this.
#[derive(PartialEq)]
struct LinkKey {
    configuration: Option<String>,
    release: Option<Release>,
    side: Side,
}

impl LinkKey {
    fn of(pass: Pass) -> Self {
        let Pass { target, side } = pass;
        Self { configuration: target.configuration.clone(), release: target.release(), side }
    }
}

#[derive(Default)]
pub struct Constants {
    by_pass: Vec<(LinkKey, Arc<[Variable]>)>,
    /// The texts that were read.
    pub sources: Vec<Arc<Source>>,
}

impl Constants {
    pub fn of(file: &Arc<SourceFile>, targets: &[Target], headers: &dyn Headers) -> Self {
        let mut this = Self::default();
        let budget = Budget::new(limits::ANALYSIS_STEPS);
        for (unit, passes) in distinct_units(file, targets, headers) {
            this.sources.extend(unit.files.iter().map(|file| Arc::clone(&file.source)));
            let target = passes[0].target;
            let mut variables = Vec::new();
            if has_rdc(target) && unit.error.is_none() && unit.mentions("__constant__") {
                variables = budget.share(|| variables_of(&unit, target)).unwrap_or_default();
            }
            let variables: Arc<[Variable]> = variables.into();
            for pass in passes {
                this.by_pass.push((LinkKey::of(pass), Arc::clone(&variables)));
            }
        }
        this.sources.sort_by_key(Arc::as_ptr);
        this.sources.dedup_by_key(|source| Arc::as_ptr(source));
        this
    }

    /// A file that is built in several ways for different programs counts with its smallest.
    pub(super) fn linked_with(&self, pass: Pass) -> &[Variable] {
        let key = LinkKey::of(pass);
        let alike = self.by_pass.iter().filter(|(own, _)| *own == key);
        let smallest = alike.min_by_key(|(_, variables)| bytes(variables));
        smallest.map_or(&[], |(_, variables)| variables)
    }

    /// Those of all passes; one may come more than once.
    pub(super) fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.by_pass.iter().flat_map(|(_, variables)| variables.iter())
    }
}

pub fn bytes(variables: &[Variable]) -> u64 {
    variables.iter().fold(0, |sum, variable| sum.saturating_add(variable.bytes))
}

fn variables_of(unit: &Unit, target: &Target) -> Vec<Variable> {
    let arena = Bump::new();
    let program = Program::new(vec![View { unit, mode: Mode::of(target) }], &arena);
    let mut suppressions = Suppressions::default();
    let mut variables = Vec::new();
    for (variable, size) in constant_variables(&program).iter() {
        let name = variable.decl.name;
        if name.is_doubtful() || size.least == 0 {
            continue;
        }
        let symbol = format!("{}::{}", name.item.namespace.join("::"), name.text());
        variables.push(Variable {
            name: name.text().to_owned(),
            symbol: (!is_private(&variable.decl)).then_some(symbol),
            bytes: size.least,
            span: name.span(),
            owner: Owner::of(name, &program),
            is_suppressed: suppressions.cover(unit, RULE, &name.span()),
        });
    }
    variables
}

/// Whether it has internal linkage, so that each file that includes it has a copy.
fn is_private(variable: &Decl) -> bool {
    let has = |keyword| variable.node.has_keyword(keyword);
    let is_shared = has("extern") || has("inline") || variable.template().is_some();
    variable.is_global()
        && (variable.node.item.in_anonymous_namespace
            || has("static")
            || ((has("const") || has("constexpr")) && !is_shared))
}
