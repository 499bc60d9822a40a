//! Chooses among the functions that a name may mean.

use smallvec::SmallVec;

use super::calls::Resolution;
use super::constness::Cv;
use super::constraints::has_requires_clause;
use super::conversions::{Argument, Fit};
use super::deduction::{Deduction, is_pack, is_specialization};
use super::{Arg, At, Entity, Program, Type, functions};
use crate::syntax::{Decl, DeclKind, Node};

/// What a use of a function's name says about the function.
#[derive(Default)]
pub(super) struct Use<'a> {
    pub written: Option<&'a [Arg<'a>]>,
    /// `None` when the function is only named, or a pack of unknown length is passed.
    pub arguments: Option<Vec<Argument<'a>>>,
    /// For an operator: a method takes the first argument as its object.
    pub starts_with_object: bool,
    /// What a method is called on, if that is written.
    pub object: Option<At<'a>>,
    /// Where the use is.
    pub site: Option<At<'a>>,
    /// A library may have overloads that we do not see, so only an exact match is certain.
    pub has_unseen_rivals: bool,
    /// Those rivals need a constructor to take the argument, so a standard conversion is certain too.
    pub rivals_convert: bool,
}

pub(super) struct Viable<'a> {
    declared: Entity<'a>,
    /// With its template arguments.
    pub entity: Entity<'a>,
    /// For each argument, how it fits and the parameter that it goes to.
    fits: SmallVec<[(Fit, Option<Node<'a>>); 6]>,
    is_template: bool,
    may_be_disabled: bool,
}

impl<'a> Program<'a> {
    /// `None` when no function of `found` can be meant.
    pub(super) fn select(&self, found: &[Entity<'a>], usage: &Use<'a>) -> Option<Resolution<'a>> {
        let mut viable: Vec<Viable> = Vec::new();
        for candidate in found {
            let decl = &candidate.decl;
            // Two bodies of one function stand in the branches of an `#if`, and either may count.
            let has_body = functions::has_body(decl.node);
            let is_repeated = |known: &Viable<'a>| {
                let known = &known.entity.decl;
                !(has_body && functions::has_body(known.node)) && self.is_same_function(known, decl)
            };
            if decl.kind == DeclKind::Function
                && !is_specialization(decl)
                && !viable.iter().any(is_repeated)
            {
                viable.extend(self.try_candidate(
                    candidate,
                    Deduction::new(self, candidate),
                    usage,
                ));
            }
        }
        self.drop_rivals_that_are_off(&mut viable);
        if viable.len() > 1 {
            viable.retain(|one| {
                !self.refuses_an_argument(one, usage)
                    && !self.refuses_object(one.entity.decl.node, usage)
            });
        }
        // Code that compiles must mean the only candidate, whatever its constraints say.
        if viable.len() > 1 || usage.has_unseen_rivals {
            viable.retain_mut(|one| {
                let verdict = if one.is_template || has_requires_clause(&one.entity.decl) {
                    self.meets_constraints(&one.entity)
                } else {
                    Some(true)
                };
                one.may_be_disabled = verdict.is_none();
                verdict != Some(false)
            });
        }
        let beats = |one: &Viable<'a>, other: &Viable<'a>| {
            // One that may be switched off leaves the other standing.
            let is_doubtful = |it: &Viable| it.entity.decl.name.is_doubtful();
            // If it is on, it may also hide one that stands further out.
            let home = |it: &Viable<'a>| self.home_of(&it.entity.decl);
            !std::ptr::eq(one, other)
                && (is_doubtful(one) == is_doubtful(other)
                    || (is_doubtful(other) && home(one) == home(other)))
                && self.beats(one, other, usage)
        };
        let unbeaten = viable.iter().filter(|other| !viable.iter().any(|one| beats(one, other)));
        let best: Vec<&Viable> = unbeaten.collect();
        let is_certain = match best[..] {
            [] => return None,
            [only] => {
                let wins = |fit| fit == Fit::Exact || (usage.rivals_convert && fit < Fit::ByUser);
                let beats_unseen =
                    only.fits.iter().all(|&(fit, _)| wins(fit)) && !only.may_be_disabled;
                (beats_unseen || !usage.has_unseen_rivals)
                    && !self.has_unread_declaration(&only.entity.decl)
            }
            _ => false,
        };
        let callees: Vec<_> = best.iter().flat_map(|one| self.definitions_of(one.entity)).collect();
        Some(match callees[..] {
            [only] if is_certain => Resolution::One(only),
            _ => Resolution::Several(self.keep(callees)),
        })
    }

    /// A function under an `#if` that may be off must be off, if it clashes with one that is on.
    fn drop_rivals_that_are_off(&self, viable: &mut Vec<Viable<'a>>) {
        if !viable.iter().any(|one| one.entity.decl.name.is_doubtful()) {
            return;
        }
        let certain = viable.iter().filter(|one| !one.entity.decl.name.is_doubtful());
        let certain: Vec<Decl> = certain.map(|one| one.entity.decl).collect();
        viable.retain(|one| {
            let decl = &one.entity.decl;
            !decl.name.is_doubtful() || !certain.iter().any(|other| self.clash(decl, other))
        });
    }

    /// Whether some parameter cannot take its argument, for a reason that their types leave out.
    fn refuses_an_argument(&self, viable: &Viable<'a>, usage: &Use<'a>) -> bool {
        let mut pairs = viable.fits.iter().zip(usage.arguments.iter().flatten());
        // A bare `T` takes the qualifiers of its argument.
        let is_fixed =
            |parameter: Node| !viable.is_template || parameter.child("template_type").is_some();
        pairs.any(|(&(fit, parameter), argument)| {
            matches!(fit, Fit::Exact | Fit::Conversion(_))
                && parameter.is_some_and(|it| {
                    is_fixed(it) && self.cannot_bind(viable.entity.at(it), argument)
                })
        })
    }

    /// `None` if the function cannot be meant.
    pub(super) fn try_candidate(
        &self,
        candidate: &Entity<'a>,
        mut deduction: Deduction<'a>,
        usage: &Use<'a>,
    ) -> Option<Viable<'a>> {
        if let Some(written) = usage.written
            && (!deduction.is_template() || !deduction.take_written(self, written))
        {
            return None;
        }
        let mut viable = Viable {
            declared: *candidate,
            entity: *candidate,
            fits: SmallVec::new(),
            is_template: deduction.is_template(),
            may_be_disabled: false,
        };
        let Some(mut arguments) = usage.arguments.as_deref() else {
            viable.entity.env = deduction.finish(self);
            return Some(viable);
        };
        if usage.starts_with_object && candidate.decl.is_member() && !candidate.decl.is_friend() {
            viable.fits.push((Fit::Exact, None));
            arguments = arguments.get(1..)?;
        }
        let function = candidate.decl.node;
        let parameters: SmallVec<[Node; 8]> = functions::parameters(function).collect();
        let is_variadic = parameters.iter().any(|&parameter| is_pack(parameter))
            || functions::parameter_list(function).is_some_and(|list| list.child("...").is_some());
        let required = parameters.iter().filter(|node| node.is("parameter_declaration")).count();
        if arguments.len() < required || (arguments.len() > parameters.len() && !is_variadic) {
            return None;
        }

        let pack = parameters.iter().position(|&parameter| is_pack(parameter));
        let (fixed, rest) =
            arguments.split_at(pack.unwrap_or(parameters.len()).min(arguments.len()));
        let holes = if viable.is_template { deduction.with_holes(self) } else { candidate.env };
        // These deduce nothing, and are compared once the other parameters have.
        let mut postponed = Vec::new();
        for (&parameter, argument) in parameters.iter().zip(fixed) {
            let pattern = self.type_named(At { node: parameter, env: holes });
            let mut argument = *argument;
            if matches!(pattern, Type::Reference(Type::Array(..))) {
                let array = self.array_made_of(&argument).unwrap_or(argument.ty);
                deduction.take_bounds(parameter, array);
                // Otherwise the entries of a list may be converted.
                if pattern.has_hole() {
                    argument.ty = array;
                }
            }
            let is_braced = argument.source.is_some_and(|it| it.node.is("initializer_list"));
            if is_braced
                && let Type::Foreign(list @ "initializer_list", _) = pattern.without_reference()
                && pattern.has_hole()
                && let Some(array) = self.array_made_of(&argument)
            {
                argument.ty = Type::Foreign(list, self.keep([Arg::Type(array.pointee())]));
            }
            let is_left_out = match pattern.without_reference() {
                Type::Hole(_) => self.has_no_type(&argument),
                Type::Pattern(..) => is_braced,
                Type::Unknown => viable.is_template && is_member_type(parameter),
                _ => false,
            };
            let fit = if is_left_out {
                // Another argument or a default has to give the template's parameter.
                postponed.push((viable.fits.len(), parameter, argument));
                Fit::Exact
            } else if pattern.has_hole() {
                self.deduce(&mut deduction, At { node: parameter, env: holes }, pattern, &argument)?
            } else if viable.is_template && !pattern.is_known() {
                postponed.push((viable.fits.len(), parameter, argument));
                Fit::Unknown
            } else {
                self.fit(&argument, pattern)?
            };
            viable.fits.push((fit, Some(parameter)));
        }
        let mut fit_of_rest = Fit::Ellipsis;
        if let Some(index) = pack {
            let elements = self.for_each_element(At { node: parameters[index], env: holes });
            let first = elements.and_then(|elements| elements.first().copied());
            let pattern = first.map_or(Type::Unknown, |at| self.type_named(at));
            let pairs = rest.iter().map(|argument| {
                let (passed, given) = as_passed(pattern, argument.ty);
                let given = first.map_or(Arg::Type(given), |at| {
                    self.as_deduced(at, pattern, given, argument.source)
                });
                (Arg::Type(passed), given)
            });
            fit_of_rest = match deduction.unify_pack(self, Arg::Type(pattern), pairs) {
                Some(false) => return None,
                Some(true) => Fit::Exact,
                None => Fit::Unknown,
            };
        }
        viable.fits.extend(rest.iter().map(|_| (fit_of_rest, None)));

        if viable.fits.iter().all(|&(fit, _)| fit != Fit::Unknown) {
            deduction.close_packs();
            if deduction.lacks_argument() {
                return None;
            }
        }
        viable.entity.env = deduction.finish(self);
        for (index, parameter, argument) in postponed {
            viable.fits[index].0 =
                self.fit(&argument, self.type_named(viable.entity.at(parameter)))?;
        }
        Some(viable)
    }

    /// Braces, and a name that several functions have, take their type from the parameter.
    fn has_no_type(&self, argument: &Argument<'a>) -> bool {
        argument.source.is_some_and(|it| {
            it.node.is("initializer_list")
                || (argument.ty == Type::Function && self.needs_signature(it))
        })
    }

    /// Binds the holes of a parameter's type from an argument, or from one of its bases.
    fn deduce(
        &self,
        deduction: &mut Deduction<'a>,
        parameter: At<'a>,
        written: Type<'a>,
        argument: &Argument<'a>,
    ) -> Option<Fit> {
        let (mut pattern, mut given) = as_passed(written, argument.ty);
        if let (Type::Pointer(inner @ Type::Pattern(..)), Type::Pointer(pointee)) = (pattern, given)
        {
            (pattern, given) = (*inner, *pointee);
        }
        let bases = if matches!(pattern, Type::Pattern(..) | Type::Foreign(..)) {
            self.with_bases(given)
        } else {
            self.keep([given])
        };
        for (distance, &base) in (0..).zip(bases) {
            let mut attempt = deduction.clone();
            let base = self.as_deduced(parameter, written, base, argument.source);
            let fit = match attempt.unify(self, Arg::Type(pattern), base) {
                Some(false) => continue,
                Some(true) if distance == 0 => Fit::Exact,
                Some(true) => Fit::Conversion(distance),
                None => Fit::Unknown,
            };
            *deduction = attempt;
            return Some(fit);
        }
        // Our types of numbers are too rough to rule a function out: some promotions are left out.
        (matches!(pattern, Type::Hole(_))
            && matches!(given, Type::Scalar(_))
            && !argument.is_literal)
            .then_some(Fit::Unknown)
    }

    /// Whether `one` is certainly the better function.
    fn beats(&self, one: &Viable<'a>, other: &Viable<'a>, usage: &Use<'a>) -> bool {
        let (mut is_better, mut may_be_better) = (false, false);
        let pairs = one.fits.iter().zip(&other.fits).zip(usage.arguments.iter().flatten());
        for ((&(fit, parameter), &(rival, rival_parameter)), argument) in pairs {
            let is_spelled_alike = || {
                parameter.zip(rival_parameter).is_some_and(|(a, b)| {
                    self.type_named(one.entity.at(a)) == self.type_named(other.entity.at(b))
                        && a.field("type").map(Node::text) == b.field("type").map(Node::text)
                })
            };
            let takes_number = || {
                let ty = parameter.map(|node| self.type_named(one.entity.at(node)));
                matches!(ty, Some(Type::Scalar(_))) && differ_only_in_parameters(one, other)
            };
            match (fit, rival) {
                (Fit::Unknown, Fit::Unknown) | (Fit::ByUser, Fit::ByUser) if is_spelled_alike() => {
                }
                (Fit::ByUser, Fit::ByUser)
                    if let Some((own, rival)) = parameter.zip(rival_parameter)
                        && let Some(own) =
                            self.fit_after_conversion(argument, one.entity.at(own))
                        && let Some(rival) =
                            self.fit_after_conversion(argument, other.entity.at(rival))
                        && own <= rival =>
                {
                    is_better |= own < rival
                }
                // Were the other exact too, the call would be ambiguous.
                (Fit::Exact, Fit::Unknown) if takes_number() => is_better = true,
                (Fit::Exact, Fit::Unknown) => may_be_better = true,
                (Fit::Unknown | Fit::ByUser, _) | (_, Fit::Unknown) => return false,
                _ if fit > rival => return false,
                _ if fit < rival => is_better = true,
                _ if let (Some(own), Some(rival)) = (parameter, rival_parameter) => {
                    let (own, rival) = (one.entity.at(own), other.entity.at(rival));
                    if self.binds_better(rival, own, argument) {
                        return false;
                    }
                    is_better |= self.binds_better(own, rival, argument);
                }
                _ => {}
            }
        }
        if one.may_be_disabled || usage.arguments.is_none() {
            return false;
        }
        let is_const = |viable: &Viable| functions::is_const_method(viable.entity.decl.node);
        if is_const(one) != is_const(other)
            && one.entity.decl.is_member()
            && other.entity.decl.is_member()
        {
            match self.is_const_object(usage) {
                Some(true) => return is_const(one),
                Some(false) if !is_const(one) => return true,
                _ if !is_better => return false,
                _ => {}
            }
        }
        let is_volatile = |viable: &Viable| functions::is_volatile_method(viable.entity.decl.node);
        if is_volatile(one) != is_volatile(other)
            && let Some(object) = usage.object
            && let Some(volatile) = self.cv_of_object(object).includes(Cv::VOLATILE)
        {
            return is_volatile(one) == volatile;
        }
        if is_better || !one.is_template && other.is_template {
            return true;
        }
        if !one.is_template || !other.is_template {
            return false;
        }
        let count = usage.arguments.as_ref().map_or(0, Vec::len);
        match (
            self.covers(&other.declared, &one.declared, count),
            self.covers(&one.declared, &other.declared, count),
        ) {
            (true, false) => true,
            (true, true) if !may_be_better => {
                let rank = |viable: &Viable<'a>| {
                    let decl = &viable.entity.decl;
                    let parameters = || functions::parameters(decl.node);
                    let pairs = parameters().zip(usage.arguments.iter().flatten());
                    let to_const = pairs
                        .filter(|(it, argument)| self.matches_const_pointer(*it, argument))
                        .count();
                    // `List<T>` and `List<T...>` cover each other, as a pack has one hole.
                    let has_pack = self.parameters_of(decl).iter().any(|&(it, _)| is_pack(it));
                    let before_pack = parameters().position(is_pack).unwrap_or(usize::MAX);
                    (before_pack, to_const, self.constraint_count(decl), !has_pack)
                };
                rank(one) > rank(other)
            }
            _ => false,
        }
    }

    /// Whether the template `general` accepts all that `special` does, in the first `count` places.
    fn covers(&self, general: &Entity<'a>, special: &Entity<'a>, count: usize) -> bool {
        let patterns = |entity: &Entity<'a>| {
            let env = Deduction::new(self, entity).with_holes(self);
            let parameters = functions::parameters(entity.decl.node).take(count);
            parameters
                .map(move |node| Arg::Type(self.type_named(At { node, env }).without_reference()))
        };
        self.recall(&self.types.covering, (*general, *special, count), || {
            let mut deduction = Deduction::new(self, general).for_ordering();
            let mut pairs = patterns(general).zip(patterns(special));
            pairs.all(|(pattern, given)| deduction.unify(self, pattern, given) != Some(false))
        })
    }
}

/// Whether nothing but their parameters could decide between two functions: no template, no base
/// class, no qualifier and no constraint.
fn differ_only_in_parameters(one: &Viable, other: &Viable) -> bool {
    let (a, b) = (one.entity.decl, other.entity.decl);
    let is_restricted = |function: Node| {
        let parts = functions::declarator(function).into_iter().flat_map(Node::children);
        parts.chain(function.children()).any(|it| it.is_any(["requires_clause", "ref_qualifier"]))
    };
    !(one.is_template || other.is_template || is_restricted(a.node) || is_restricted(b.node))
        && (a.scope == b.scope || (a.is_global() && b.is_global()))
        && functions::is_const_method(a.node) == functions::is_const_method(b.node)
}

/// A parameter's type and an argument's, as deduction compares them.
fn as_passed<'a>(pattern: Type<'a>, given: Type<'a>) -> (Type<'a>, Type<'a>) {
    match pattern {
        Type::Reference(Type::Pointer(_)) => (pattern.decayed(), given.decayed()),
        Type::Reference(inner) => (*inner, given),
        _ => (pattern.decayed(), given.decayed()),
    }
}

/// Whether a parameter's type is like `T::value_type`, from which nothing is deduced.
fn is_member_type(parameter: Node) -> bool {
    let written = parameter.field("type");
    written.is_some_and(|it| it.is("qualified_identifier") && it.template_arguments().is_none())
}
