//! An integer expression as the optimiser sees it: with local variables replaced by their values,
//! small functions inlined, and each way of writing a minimum or a maximum made one.

use std::cell::Cell;
use std::rc::Rc;

use super::{At, Entity, Program, Type, functions, jumps};
use crate::syntax::{Decl, DeclKind, Node, Qualifier};

/// Nested `?:` macros double their operands at each level.
const MAX_STEPS: u32 = 300;
pub const MAX_INLINED_BYTES: usize = 600;

#[derive(Clone)]
pub struct Term<'a> {
    pub form: Rc<Form<'a>>,
    /// The expression that computes it, which may be in an inlined function.
    pub at: At<'a>,
    pub width: Width,
    /// A variable holds it, and another statement reads that too.
    pub is_shared: bool,
}

#[derive(PartialEq)]
pub enum Form<'a> {
    Constant(i128),
    Negation(Term<'a>),
    /// With the operands in the order in which they are compared.
    Extreme(Extreme, [Term<'a>; 2]),
    /// `==` or `!=`.
    Equality([Term<'a>; 2]),
    /// To a type that may change the value.
    Conversion(Term<'a>),
    /// From memory, by `[]` or `*`. Stores are not followed, so equal loads may differ.
    Load(Vec<Term<'a>>),
    /// Any other operator, function or member, by name.
    Operation(&'a str, Vec<Term<'a>>),
    Variable {
        decl: Decl<'a>,
        /// The last write to it, or the loop that may have changed it since.
        after: Option<Node<'a>>,
        calls: Calls<'a>,
    },
    /// A data member, with the objects of the inlined methods that lead to it.
    Member(Decl<'a>, Vec<String>),
    Unknown(Node<'a>, Calls<'a>),
}

/// The inlined calls around an expression, outermost first. Each call has values of its own.
type Calls<'a> = Vec<Node<'a>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Extreme {
    Min,
    Max,
}

/// In the order in which one wins over another in an operation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    /// `int`, or a type that is promoted to it.
    Int,
    Unknown,
    Other,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
    }
}

impl Width {
    pub fn of(ty: Type) -> Self {
        match ty.decayed() {
            Type::Scalar(it) if it.name == "int" || (it.size < 4 && it.is_integer()) => Self::Int,
            ty if ty.is_known() => Self::Other,
            _ => Self::Unknown,
        }
    }
}

impl<'a> Term<'a> {
    fn new(form: Form<'a>, at: At<'a>, width: Width) -> Self {
        Self { form: Rc::new(form), at, width, is_shared: false }
    }

    fn extreme(which: Extreme, operands: [Self; 2], at: At<'a>) -> Self {
        let width = operands[0].width.max(operands[1].width);
        Self::new(Form::Extreme(which, operands), at, width)
    }

    pub fn constant(&self) -> Option<i128> {
        if let Form::Constant(value) = *self.form { Some(value) } else { None }
    }

    pub fn operands_of(&self, wanted: Extreme) -> Option<&[Self; 2]> {
        match &*self.form {
            Form::Extreme(which, operands) if *which == wanted => Some(operands),
            _ => None,
        }
    }

    pub fn is_operation(&self, names: &[&str]) -> bool {
        matches!(&*self.form, Form::Operation(name, _) if names.contains(name))
    }

    pub fn is_kernel_parameter(&self, program: &Program<'a>) -> bool {
        matches!(*self.form, Form::Variable { decl, after: None, .. }
            if decl.kind == DeclKind::Parameter && program.is_kernel(decl.scope))
    }

    /// Whether two terms of a function are equal, and no store between them can make them differ.
    pub fn is_certainly(&self, other: &Self, function: Node<'a>, program: &Program<'a>) -> bool {
        let all = |own: &[Self], others: &[Self]| {
            own.iter().zip(others).all(|(a, b)| a.is_certainly(b, function, program))
        };
        if self != other {
            return false;
        }
        // One evaluation in the function itself, which variables and parameters have passed on.
        if self.at == other.at && functions::innermost(self.at.node) == Some(function) {
            return true;
        }
        match (&*self.form, &*other.form) {
            (Form::Constant(_), _) => true,
            (Form::Variable { decl, .. }, _) => {
                let is_reference = decl.name.ancestors().any(|it| it.is("reference_declarator"));
                is_local(*decl) && !is_reference && program.writes(*decl).is_empty()
            }
            (Form::Negation(a), Form::Negation(b)) | (Form::Conversion(a), Form::Conversion(b)) => {
                a.is_certainly(b, function, program)
            }
            (Form::Extreme(_, a), Form::Extreme(_, b)) => all(a, b),
            (Form::Operation(_, a), Form::Operation(_, b)) => all(a, b),
            _ => false,
        }
    }
}

impl<'a> Program<'a> {
    /// For an `if` that only assigns to a variable, it is the value that the variable then has.
    pub fn term(&self, at: At<'a>) -> Term<'a> {
        let (arguments, inlined) = Default::default();
        Builder { program: self, arguments, inlined, steps: &Cell::new(0) }.term(at)
    }
}

struct Builder<'a, 'b> {
    program: &'b Program<'a>,
    /// For each parameter of the functions that are being inlined.
    arguments: Vec<(Node<'a>, Term<'a>)>,
    /// Each call that is being inlined, and its function.
    inlined: Vec<(Node<'a>, Node<'a>)>,
    steps: &'b Cell<u32>,
}

impl<'a> Builder<'a, '_> {
    fn term(&self, at: At<'a>) -> Term<'a> {
        let at = at.with(at.node.unparenthesized());
        self.steps.set(self.steps.get() + 1);
        let known = if self.steps.get() < MAX_STEPS { self.known(at) } else { None };
        known.unwrap_or_else(|| self.leaf(Form::Unknown(at.node, self.calls()), at))
    }

    fn leaf(&self, form: Form<'a>, at: At<'a>) -> Term<'a> {
        Term::new(form, at, Width::of(self.program.type_of(at)))
    }

    fn calls(&self) -> Calls<'a> {
        self.inlined.iter().map(|&(call, _)| call).collect()
    }

    fn unknown_variable(&self, decl: Decl<'a>, after: Option<Node<'a>>, at: At<'a>) -> Term<'a> {
        // A lambda shares the variables of the function around it among its calls.
        let owner = self.inlined.iter().rposition(|(_, function)| function.contains(decl.name));
        let mut calls = self.calls();
        calls.truncate(owner.map_or(0, |index| index + 1));
        self.leaf(Form::Variable { decl, after, calls }, at)
    }

    fn known(&self, at: At<'a>) -> Option<Term<'a>> {
        let (node, part) = (at.node, |name| Some(self.term(at.field(name)?)));
        if node.is("if_statement") {
            let assignment = only_statement(node)?.first_child()?.only("assignment_expression")?;
            let [new, old] =
                ["right", "left"].map(|side| assignment.field(side).map(|it| at.with(it)));
            return (assignment.operator() == "=").then(|| self.choice(at, new?, old?))?;
        }
        if let Some(value) = self.program.value(at).known() {
            return Some(self.leaf(Form::Constant(value), at));
        }
        let form = match node.kind() {
            "identifier" => return Some(self.variable(self.program.variable(at)?, at)),
            "call_expression" => return self.call(at),
            "cast_expression" => {
                return Some(converted(part("value")?, self.program.type_of(at), at));
            }
            "conditional_expression" => {
                return self.choice(at, at.field("consequence")?, at.field("alternative")?);
            }
            "unary_expression" if node.operator() == "+" => return part("argument"),
            "unary_expression" if node.operator() == "-" => {
                return Some(negation(part("argument")?, at));
            }
            "binary_expression" => {
                return Some(binary(node.operator(), [part("left")?, part("right")?], at));
            }
            "field_expression" => {
                let object = at.field("argument")?;
                // `threadIdx` has no declaration.
                let built_in =
                    self.program.variable(object).is_none() && !object.node.has_children();
                let objects = match node.operator() {
                    _ if built_in => Vec::new(),
                    "->" => vec![self.leaf(Form::Load(vec![self.term(object)]), object)],
                    _ => vec![self.term(object)],
                };
                let name = if built_in { node.text() } else { node.field("field")?.text() };
                Form::Operation(name, objects)
            }
            "pointer_expression" if node.operator() == "*" => Form::Load(vec![part("argument")?]),
            "subscript_expression" => {
                let index = self.term(at.with(node.field("indices")?.first_child()?));
                Form::Load(vec![part("argument")?, index])
            }
            _ => return None,
        };
        Some(self.leaf(form, at))
    }

    /// `None` unless the condition of `at` picks the larger or the smaller of two values.
    fn choice(&self, at: At<'a>, then: At<'a>, otherwise: At<'a>) -> Option<Term<'a>> {
        let condition = at.with(ordering_condition(at.node)?);
        let operator = condition.node.operator();
        let [left, right] =
            [condition.field("left")?, condition.field("right")?].map(|it| self.term(it));
        // `x > n - 1` becomes `x >= n`, and then compares neither of the two values.
        let lesser = if operator == ">" { &right } else { &left };
        let is_rewritten = operator.len() == 1
            && matches!(&*lesser.form, Form::Operation("-", parts) if parts[1].constant() == Some(1));
        let (then, otherwise) = (self.term(then), self.term(otherwise));
        let (picks_left, operands) = match () {
            _ if is_rewritten => return None,
            _ if then == left && otherwise == right => (true, [left, right]),
            _ if then == right && otherwise == left => (false, [left, right]),
            _ => return None,
        };
        let which =
            if operator.starts_with('<') == picks_left { Extreme::Min } else { Extreme::Max };
        Some(Term::extreme(which, operands, at))
    }

    fn variable(&self, variable: Entity<'a>, at: At<'a>) -> Term<'a> {
        let (program, decl) = (self.program, variable.decl);
        if decl.is_member() {
            let object =
                |call: Node| Some(call.field("function")?.field("argument")?.compact_text());
            let objects = self.calls().into_iter().filter_map(object).collect();
            return self.leaf(Form::Member(decl, objects), at);
        }
        if !is_local(decl) {
            return self.unknown_variable(decl, None, at);
        }
        let mut writes = program.writes(decl).to_vec();
        writes.retain(|&write| program.changes(at.with(write)) != Some(false));
        let is_before = |write: &Node<'a>| whole_write(*write).range().end <= at.node.range().start;
        let last = writes.iter().copied().rfind(is_before);
        // A later write reaches it too, by way of a loop that the last one is not in.
        let carrier = at.node.ancestors().filter(|it| jumps::is_loop(*it)).find(|around| {
            !around.contains(last.unwrap_or(decl.name))
                && writes.iter().any(|it| around.contains(*it))
        });
        let value = match last {
            _ if carrier.is_some() || decl.node.has_keyword("volatile") => None,
            Some(write) => self.written(at.with(whole_write(write)), at.node),
            None => self.initial(variable),
        };
        let Some(value) = value else { return self.unknown_variable(decl, carrier.or(last), at) };
        let statement =
            at.node.ancestors().find(|it| it.kind().ends_with("statement") || it.is("declaration"));
        let is_elsewhere = |read: Node| statement.is_none_or(|it| !it.contains(read));
        let is_shared = writes.is_empty() && program.uses(decl).any(is_elsewhere);
        let value = converted(value, program.declared_type(variable), at);
        Term { is_shared: value.is_shared || is_shared, ..value }
    }

    fn initial(&self, variable: Entity<'a>) -> Option<Term<'a>> {
        if variable.decl.kind == DeclKind::Parameter {
            let passed = self.arguments.iter().rfind(|(node, _)| *node == variable.decl.node);
            return passed.map(|(_, term)| term.clone());
        }
        let value = variable.decl.initializer()?;
        let is_list = value.is_any(["initializer_list", "argument_list"]);
        let is_single = value.children().count() == 1;
        let value = if is_list { value.first_child().filter(|_| is_single)? } else { value };
        Some(self.term(variable.at(value)))
    }

    /// The value of an assignment, if every way to `reader` passes it, or the `if` that it is alone in.
    fn written(&self, assignment: At<'a>, reader: Node<'a>) -> Option<Term<'a>> {
        let node =
            assignment.node.only("assignment_expression").filter(|it| it.operator() == "=")?;
        let statement = node.parent()?.only("expression_statement")?;
        let comes_first = |statement: Node| {
            statement.parent().is_some_and(|it| it.is("compound_statement") && it.contains(reader))
        };
        node.field("left")?.only("identifier")?;
        if comes_first(statement) {
            return Some(self.term(assignment.field("right")?));
        }
        let guard = statement.ancestors().find(|it| it.is("if_statement"))?;
        let is_sole = only_statement(guard) == Some(statement) && comes_first(guard);
        is_sole.then(|| self.known(assignment.with(guard)))?
    }

    fn call(&self, at: At<'a>) -> Option<Term<'a>> {
        let (program, function) = (self.program, at.field("function")?);
        let list = functions::arguments(at.node).next().and_then(|it| it.only("initializer_list"));
        let arguments: Vec<Term> =
            functions::arguments(at.node).map(|it| self.term(at.with(it))).collect();
        // `T(0)` converts too, though outside an instance it is not known to what.
        let is_type_parameter = || {
            let mut named = function.node.declarations_of(function.node.text());
            named.any(|it| it.node.kind().ends_with("type_parameter_declaration"))
        };
        let target =
            program.cast_target(function).or_else(|| is_type_parameter().then_some(Type::Unknown));
        if let (Some(target), [value]) = (target, &arguments[..]) {
            return Some(converted(value.clone(), target, at));
        }
        if let Some(callee) = program.callee(at) {
            return self.inlined(callee.entity.at(callee.definition?), arguments, at);
        }
        let name = functions::called_name(at.node)?.unqualified();
        let name = name.field("name").unwrap_or(name).text();
        let which = if name.contains("min") { Extreme::Min } else { Extreme::Max };
        let pair = |a: &Term<'a>, b: &Term<'a>| Term::extreme(which, [a.clone(), b.clone()], at);
        let term = match (name.strip_suffix("_relu").unwrap_or(name), &arguments[..]) {
            ("min" | "max", [_]) => {
                let values = list?.children().map(|it| self.term(at.with(it)));
                values.reduce(|best, next| pair(&best, &next))?
            }
            // The standard library's asks whether `b < a`.
            ("min", [a, b]) if function.node.text().contains("std") => pair(b, a),
            ("min" | "max" | "__vimin_s32" | "__vimax_s32", [a, b]) => pair(a, b),
            ("__vimin3_s32" | "__vimax3_s32", [a, b, c]) => pair(&pair(a, b), c),
            ("__viaddmin_s32" | "__viaddmax_s32", [a, b, c]) => {
                pair(&binary("+", [a.clone(), b.clone()], at), c)
            }
            ("abs", [value]) => {
                return Some(Term::new(Form::Operation(name, arguments.clone()), at, value.width));
            }
            _ => return None,
        };
        let zero = Term::new(Form::Constant(0), at, Width::Int);
        Some(if name.ends_with("_relu") {
            Term::extreme(Extreme::Max, [term, zero], at)
        } else {
            term
        })
    }

    fn inlined(
        &self,
        function: At<'a>,
        arguments: Vec<Term<'a>>,
        call: At<'a>,
    ) -> Option<Term<'a>> {
        let body = function.node.field("body").filter(|it| it.text().len() < MAX_INLINED_BYTES)?;
        if self.program.is_qualified(function.node, Qualifier::NoInline) {
            return None;
        }
        let passed = functions::parameters(function.node).zip(arguments);
        let arguments = self.arguments.iter().cloned().chain(passed).collect();
        let inlined = [&self.inlined[..], &[(call.node, function.node)]].concat();
        let inner = Builder { arguments, inlined, ..*self };
        let result = |statement: Node<'a>| {
            Some(function.with(statement.only("return_statement")?.first_child()?))
        };
        let mut returns = body.descendants().filter(|it| it.is("return_statement"));
        let value = match (returns.next()?, returns.next(), returns.next()) {
            (only, None, _) => inner.term(result(only)?),
            // `if (a < b) return a;`, and then `return b;` with or without `else`.
            (first, Some(second), None) => {
                let guard = first.ancestors().find(|it| it.is("if_statement"))?;
                inner.choice(function.with(guard), result(first)?, result(second)?)?
            }
            _ => return None,
        };
        Some(converted(value, self.program.type_of(call), call))
    }
}

/// The condition of an `if` or a `?:`, if it asks which of two values is the greater.
pub fn ordering_condition(branch: Node<'_>) -> Option<Node<'_>> {
    let condition = branch.field("condition")?;
    let condition = condition.field("value").unwrap_or(condition).unparenthesized();
    condition.only("binary_expression").filter(|it| ["<", "<=", ">", ">="].contains(&it.operator()))
}

fn negation<'a>(operand: Term<'a>, at: At<'a>) -> Term<'a> {
    let width = operand.width;
    Term::new(Form::Negation(operand), at, width)
}

fn binary<'a>(operator: &'a str, [left, right]: [Term<'a>; 2], at: At<'a>) -> Term<'a> {
    let width = left.width.max(right.width);
    match (operator, left.constant(), right.constant()) {
        ("-", Some(0), _) | ("*", Some(-1), _) => Term { width, ..negation(right, at) },
        ("*", _, Some(-1)) => Term { width, ..negation(left, at) },
        ("==" | "!=", ..) => Term::new(Form::Equality([left, right]), at, Width::Int),
        _ => Term::new(Form::Operation(operator, vec![left, right]), at, width),
    }
}

/// A conversion that keeps the value leaves no trace.
fn converted<'a>(value: Term<'a>, target: Type<'a>, at: At<'a>) -> Term<'a> {
    let width = Width::of(target);
    let is_narrow = matches!(target.decayed(), Type::Scalar(it) if it.size < 4);
    let keeps_value = match *value.form {
        Form::Equality(_) | Form::Variable { .. } | Form::Member(..) | Form::Extreme(..) => true,
        _ => !is_narrow,
    };
    match value.constant() {
        Some(_) if width != Width::Unknown => Term { width, ..value },
        _ if width == Width::Unknown => value,
        _ if keeps_value && [width, Width::Unknown].contains(&value.width) => value,
        _ => Term::new(Form::Conversion(value), at, width),
    }
}

fn is_local(decl: Decl) -> bool {
    !decl.is_global() && !decl.node.has(Qualifier::Shared)
}

/// The assignment or other expression in which a mention of a variable changes it.
fn whole_write(mention: Node<'_>) -> Node<'_> {
    mention.parenthesized().parent().unwrap_or(mention)
}

/// Of an `if` that has no `else`.
fn only_statement(branch: Node<'_>) -> Option<Node<'_>> {
    let body = branch.field("consequence").filter(|_| branch.field("alternative").is_none())?;
    if !body.is("compound_statement") {
        return Some(body);
    }
    body.first_child().filter(|_| body.children().count() == 1)
}
