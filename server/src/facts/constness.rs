//! Where a type has `const` and `volatile`. Types leave them out, but for template arguments, which
//! they tell apart. They are read from the declarations, and only where an argument needs them.

use super::calls::Resolution;
use super::expressions::is_named_cast;
use super::{Arg, At, Callee, Entity, Program, Type, functions, names};
use crate::syntax::{DeclKind, Node};

/// Two bits for the type itself, two for what it points to, and so on. An array or a reference
/// counts as its element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cv {
    certain: u16,
    possible: u16,
    /// The type may really be a reference, as the `T` of a `T&&` may.
    pub(super) may_be_reference: bool,
    /// `Type::Reference` stands for both `&` and `&&`. This tells them apart.
    pub(super) sign: Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sign {
    /// Also for a type that is certainly no reference.
    Lvalue,
    Rvalue,
    Either,
}

impl Sign {
    pub(super) fn same(self, other: Self) -> Option<bool> {
        (self != Self::Either && other != Self::Either).then_some(self == other)
    }
}

const LEVEL: u16 = 0b11;

impl Default for Cv {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl Cv {
    pub(super) const NONE: Self =
        Self { certain: 0, possible: 0, may_be_reference: false, sign: Sign::Lvalue };
    pub(super) const CONST: Self = Self { certain: 0b01, ..Self::NONE };
    pub(super) const VOLATILE: Self = Self { certain: 0b10, ..Self::NONE };
    const MAYBE_CONST: Self = Self { possible: 0b01, ..Self::NONE };
    const REFERENCE: Self = Self { may_be_reference: true, ..Self::NONE };
    const ANY_REFERENCE: Self = Self { sign: Sign::Either, ..Self::REFERENCE };
    const UNKNOWN: Self = Self { possible: u16::MAX, ..Self::REFERENCE };

    fn written_on(node: Node) -> Self {
        let mut cv = Self::NONE;
        for qualifier in node.children().filter(|child| child.is("type_qualifier")) {
            match qualifier.text() {
                "const" => cv = cv.with(Self::CONST),
                "volatile" => cv = cv.with(Self::VOLATILE),
                _ => {}
            }
        }
        cv
    }

    pub(super) fn is_certain(self) -> bool {
        self.possible == 0 && !self.may_be_reference && self.sign != Sign::Either
    }

    pub fn with(self, other: Self) -> Self {
        let certain = self.certain | other.certain;
        Self {
            certain,
            possible: (self.possible | other.possible) & !certain,
            may_be_reference: self.may_be_reference || other.may_be_reference,
            sign: self.sign.max(other.sign),
        }
    }

    pub(super) fn without(self, other: Self) -> Self {
        self.masked(!other.certain)
    }

    fn masked(self, bits: u16) -> Self {
        Self { certain: self.certain & bits, possible: self.possible & bits, ..self }
    }

    pub(super) fn object(self) -> Self {
        Self { may_be_reference: false, sign: Sign::Lvalue, ..self }
    }

    pub(super) fn top(self) -> Self {
        self.object().masked(LEVEL)
    }

    fn copied(self) -> Self {
        self.object().masked(!LEVEL)
    }

    fn pointer(self) -> Self {
        Self { certain: self.certain << 2, possible: self.possible << 2, ..Self::NONE }
    }

    pub(super) fn pointee(self) -> Self {
        Self { certain: self.certain >> 2, possible: self.possible >> 2, ..Self::NONE }
    }

    /// For a value of this type that is passed or copied.
    pub(super) fn decayed(self, ty: Type) -> Self {
        let is_array = matches!(ty.without_reference(), Type::Array(..));
        if is_array { self.pointer() } else { self.copied() }
    }

    pub(super) fn same(self, other: Self) -> Option<bool> {
        if (self.certain ^ other.certain) & !(self.possible | other.possible) != 0
            || self.sign.same(other.sign) == Some(false)
        {
            return Some(false);
        }
        (self.is_certain() && other.is_certain()).then_some(true)
    }

    pub(super) fn includes(self, other: Self) -> Option<bool> {
        Self { sign: Sign::Lvalue, ..self }.masked(other.certain).same(other)
    }
}

/// How many pointers lead to the core of a type.
fn depth(ty: Type) -> u32 {
    match ty {
        Type::Pointer(Type::Function) => 0,
        Type::Pointer(inner) => 1 + depth(*inner),
        Type::Reference(inner) | Type::Array(inner, _) => depth(*inner),
        _ => 0,
    }
}

impl Arg<'_> {
    pub(super) fn cv(self) -> Cv {
        match self {
            Self::Type(Type::Qualified(_, cv)) => cv,
            Self::Unknown | Self::Type(Type::Unknown) => Cv::UNKNOWN,
            _ => Cv::NONE,
        }
    }

    pub(super) fn is_reference_to(self, sign: Sign) -> Option<bool> {
        match self.as_type() {
            Type::Reference(_) => self.cv().sign.same(sign),
            _ => (self.is_known() && !self.cv().may_be_reference).then_some(false),
        }
    }
}

impl<'a> Program<'a> {
    /// A type as a template argument.
    pub(super) fn qualified(&self, ty: Type<'a>, cv: Cv) -> Arg<'a> {
        let mut cv = cv.masked(!u16::MAX.checked_shl(2 * depth(ty) + 2).unwrap_or(0));
        match ty {
            Type::Reference(_) => cv.may_be_reference = false,
            _ if cv.may_be_reference => cv.sign = Sign::Either,
            _ => cv.sign = Sign::Lvalue,
        }
        if cv == Cv::NONE || matches!(ty, Type::Unknown | Type::Invalid | Type::Function) {
            return Arg::Type(ty);
        }
        Arg::Type(Type::Qualified(self.arena.alloc(ty), cv))
    }

    /// What a template parameter stands for where it is written as `T` or as `const T`.
    pub(super) fn requalified(&self, bound: Arg<'a>, written: Node<'a>) -> Arg<'a> {
        match (bound, Cv::written_on(written)) {
            (Arg::Type(_), cv)
                if cv != Cv::NONE && !matches!(bound.as_type(), Type::Reference(_)) =>
            {
                self.qualified(bound.as_type(), bound.cv().with(cv))
            }
            _ => bound,
        }
    }

    /// The type `given` of a call's argument, with the qualifiers that a template parameter takes
    /// from it. `pattern` is the type of the function's parameter.
    pub(super) fn as_deduced(
        &self,
        parameter: At<'a>,
        pattern: Type<'a>,
        given: Type<'a>,
        argument: Option<At<'a>>,
    ) -> Arg<'a> {
        let (levels, is_reference) = (depth(pattern), matches!(pattern, Type::Reference(_)));
        let has_pointer = depth(given) > levels;
        let is_copied = !is_reference && levels == 0;
        if !matches!(pattern.core(), Type::Hole(_)) || (is_copied && !has_pointer) {
            return Arg::Type(given);
        }
        let own = self.cv_of(parameter).object();
        let below = |cv: Cv| (0..levels).fold(cv, |cv, _| cv.pointee());
        let is_forwarded = matches!(pattern, Type::Reference(Type::Hole(_)))
            && own == Cv::NONE
            && parameter.node.field("declarator").is_some_and(|node| node.child("&&").is_some());
        let passed = match argument {
            // `const T*` and `const T&` leave nothing for `T`.
            _ if below(own) == Cv::CONST && !has_pointer => Cv::NONE,
            Some(argument) if is_reference => self.cv_of(argument).object(),
            Some(argument) => self.cv_of(argument).decayed(self.type_of(argument)),
            None => Cv::UNKNOWN.object(),
        };
        let taken = (0..levels).fold(below(passed.without(own)), |cv, _| cv.pointer());
        // The `T` of a `T&&` is a reference if it is given an lvalue.
        let forwarded = argument.filter(|_| is_forwarded && given != Type::Function);
        match forwarded.and_then(|it| self.is_lvalue(it)) {
            Some(true) => self.qualified(self.reference_to(given), taken),
            Some(false) => self.qualified(given, taken),
            None => self.qualified(given, Cv { may_be_reference: is_forwarded, ..taken }),
        }
    }

    /// Those that tell the parameters of two functions apart.
    pub(super) fn cv_of_parameter(&self, parameter: At<'a>) -> Arg<'a> {
        let (ty, cv) = (self.type_named(parameter), self.cv_of(parameter));
        let is_reference = matches!(ty, Type::Reference(_));
        self.qualified(ty.decayed(), if is_reference { cv.object() } else { cv.decayed(ty) })
    }

    /// For what stands before `.` or `->`.
    pub(super) fn cv_of_object(&self, object: At<'a>) -> Cv {
        match self.type_of(object) {
            Type::Pointer(_) => self.cv_of(object).pointee().top(),
            _ => self.cv_of(object).top(),
        }
    }

    /// For a type that is written, or for the type of an expression.
    pub(super) fn cv_of(&self, at: At<'a>) -> Cv {
        match at.node.kind() {
            "primitive_type" | "number_literal" | "char_literal" | "true" | "false" | "null"
            | "lambda_expression" | "sizeof_expression" | "unary_expression" | "enum_specifier"
            | "struct_specifier" | "class_specifier" | "union_specifier" => Cv::NONE,
            "sized_type_specifier" => Cv::written_on(at.node),
            "string_literal" | "concatenated_string" => Cv::CONST.pointer(),
            _ => self.bounded(|| self.work_out_cv(at)).unwrap_or_default(),
        }
    }

    fn work_out_cv(&self, at: At<'a>) -> Option<Cv> {
        let node = at.node;
        let part = |field| at.field(field).map(|at| self.cv_of(at));
        Some(match node.kind() {
            "type_descriptor"
            | "parameter_declaration"
            | "optional_parameter_declaration"
            | "variadic_parameter_declaration" => self.cv_of_declared(
                at.field("type")?,
                Cv::written_on(node),
                node.field("declarator"),
            ),
            "placeholder_type_specifier" => at.env.get(node.parent()?.text())?.cv(),
            "decltype" => {
                let inner = at.with(node.first_child()?);
                match inner.node.kind() {
                    "field_expression" if let Some(&member) = self.member_named(inner).first() => {
                        self.declared_cv(member)
                    }
                    _ if inner.node.unparenthesized().is("comma_expression") => self.cv_of(inner),
                    "parenthesized_expression" => self.cv_of(inner).with(Cv::REFERENCE),
                    _ if let Some(variable) = self.variable(inner) => self.declared_cv(variable),
                    _ => self.cv_of(inner),
                }
            }
            "parenthesized_expression" => self.cv_of(at.with(node.first_child()?)),
            "cast_expression" | "compound_literal_expression" => part("type")?,
            "new_expression" => part("type")?.pointer(),
            "this" => cv_of_this(node).pointer(),
            "comma_expression" => part("right")?,
            "conditional_expression" => part("consequence")?.with(part("alternative")?),
            "call_expression" => self.cv_of_call(at)?,
            "field_expression" => {
                let object = at.field("argument")?;
                let whole = match (node.operator(), self.type_of(object)) {
                    (".", _) | (_, Type::Array(..)) => self.cv_of(object),
                    (_, Type::Pointer(_)) => self.cv_of(object).pointee(),
                    _ => Cv::MAYBE_CONST,
                };
                match self.member_named(at).first() {
                    Some(&member) => self.cv_of_member(member, whole),
                    None => whole.top().with(Cv::UNKNOWN.copied()),
                }
            }
            "pointer_expression" if node.operator() == "&" => part("argument")?.pointer(),
            "pointer_expression" | "subscript_expression" => {
                let element = match self.type_of(at.field("argument")?) {
                    Type::Pointer(_) => part("argument")?.pointee(),
                    Type::Array(..) => part("argument")?,
                    Type::Foreign("array" | "vector", [element, ..]) => {
                        element.cv().with(part("argument")?.top())
                    }
                    _ => return self.cv_of_result(at),
                };
                element.with(Cv::REFERENCE)
            }
            "binary_expression" if matches!(self.type_of(at), Type::Pointer(_)) => {
                let operands = [at.field("left")?, at.field("right")?];
                let is_pointer = |&operand: &At<'a>| depth(self.type_of(operand).decayed()) > 0;
                let pointer = operands.into_iter().find(is_pointer)?;
                self.cv_of(pointer).decayed(self.type_of(pointer))
            }
            "binary_expression" => Cv::NONE,
            _ if names::is_name(node) || node.is_any(["dependent_type", "dependent_name"]) => {
                self.cv_of_name(at)?
            }
            _ => return None,
        })
    }

    /// For a specifier with the qualifiers beside it and a declarator.
    fn cv_of_declared(&self, specifier: At<'a>, own: Cv, declarator: Option<Node<'a>>) -> Cv {
        // A qualifier on an alias of a reference is dropped.
        let is_dropped =
            own != Cv::NONE && matches!(self.type_named(specifier), Type::Reference(_));
        let base = self.cv_of(specifier).with(if is_dropped { Cv::NONE } else { own });
        let mut cv = through_declarator(base, declarator);
        // In `T&&`, a `T` that is a reference keeps its kind.
        if cv.sign == Sign::Either && declarator.is_some_and(|it| it.child("&&").is_some()) {
            cv.sign = match self.type_named(specifier) {
                Type::Reference(_) => base.sign,
                _ if base.may_be_reference => Sign::Either,
                _ => Sign::Rvalue,
            };
        }
        cv
    }

    fn cv_of_name(&self, at: At<'a>) -> Option<Cv> {
        let found = self.lookup(at);
        let written = || at.node.template_arguments().map(|list| self.arguments(at.with(list)));
        let Some(&entity) = found.first() else {
            let name = at.node.base_name();
            if let Some(arguments) = written() {
                let stem = name.strip_suffix("_t").or((name == "__type").then_some("enable_if"));
                return stem.map_or(Some(Cv::NONE), |stem| cv_of_trait(stem, arguments));
            }
            return match (&*name, self.qualifier_of(at)) {
                (name, None) if super::builtins::is_name_of_place(name) => {
                    Some(Cv::CONST.pointer())
                }
                (crate::syntax::UNNAMED, Some(owner)) => Some(self.cv_of(owner)),
                ("type" | "value_type", Some(owner)) => match self.type_named(owner) {
                    Type::Foreign(template, arguments) => cv_of_trait(template, arguments),
                    _ => None,
                },
                _ => Some(Cv::NONE),
            };
        };
        Some(match entity.decl.kind {
            DeclKind::TemplateParameter => at.env.get(entity.decl.name.text())?.cv(),
            DeclKind::Alias => match written() {
                Some(arguments) => self.declared_cv(self.instantiate(&found, arguments)?),
                None => self.declared_cv(entity),
            },
            DeclKind::Variable if entity.decl.is_member() => {
                self.cv_of_member(entity, cv_of_this(at.node))
            }
            DeclKind::Variable | DeclKind::Parameter => {
                // A lambda's copy is `const`.
                let may_copy = |node: Node| {
                    node.field("captures").is_some_and(|list| list.text() != "[&]")
                        && !node.contains(entity.decl.node)
                };
                let is_copy = !entity.decl.is_global()
                    && at
                        .node
                        .ancestors()
                        .any(|node| node.is("lambda_expression") && may_copy(node));
                self.declared_cv(entity).with(if is_copy { Cv::MAYBE_CONST } else { Cv::NONE })
            }
            _ => Cv::NONE,
        })
    }

    fn cv_of_member(&self, member: Entity<'a>, object: Cv) -> Cv {
        let (own, node) = (self.declared_cv(member), member.decl.node);
        let is_apart =
            own.may_be_reference || node.has_keyword("static") || node.has_keyword("mutable");
        if is_apart { own } else { own.with(object.top()) }
    }

    fn cv_of_call(&self, call: At<'a>) -> Option<Cv> {
        let function = call.field("function")?;
        let name = functions::called_name(call.node)?;
        let written = || Some(self.cv_of(call.with(name.template_arguments()?.first_child()?)));
        if self.cast_target(function).is_some() {
            return if is_named_cast(&name.base_name()) {
                written()
            } else {
                Some(self.cv_of(call.with(name)))
            };
        }
        if let Some(element) = self.tensor_element(call) {
            let added = if name.base_name() == "const_data_ptr" { Cv::CONST } else { Cv::NONE };
            return Some(self.cv_of(element).with(added).pointer());
        }
        if !matches!(self.resolution(call), Resolution::Library) {
            return self.cv_of_result(call);
        }
        let object = function.field("argument");
        match (&*name.base_name(), object.map(|object| self.type_of(object))) {
            ("c_str", Some(_)) => Some(Cv::CONST.pointer()),
            ("declval", _) => Some(written()?.with(Cv::ANY_REFERENCE)),
            ("move" | "forward", None) => {
                let argument = functions::arguments(call.node).next()?;
                Some(self.cv_of(call.with(argument)).with(Cv::ANY_REFERENCE))
            }
            ("raw_pointer_cast", None) => {
                self.cv_of_raw_pointer(call.with(functions::arguments(call.node).next()?))
            }
            ("get", Some(Type::Foreign("device_ptr", _))) => self.cv_of_raw_pointer(object?),
            ("data", Some(Type::Foreign(_, [element, ..]))) => {
                Some(element.cv().with(self.cv_of(object?).top()).pointer())
            }
            ("get", Some(Type::Foreign(_, [element, ..]))) => Some(element.cv().pointer()),
            ("get" | "at" | "front" | "back" | "value", _) => None,
            _ => Some(Cv::UNKNOWN.copied()),
        }
    }

    /// For the pointer inside a `device_ptr`. That of a vector's `data()` is as `const` as the vector.
    pub(super) fn cv_of_raw_pointer(&self, wrapped: At<'a>) -> Option<Cv> {
        match (functions::called_name(wrapped.node), self.type_of(wrapped)) {
            (Some(name), _) if name.text() == "data" => Some(self.cv_of(wrapped)),
            (None, Type::Foreign(_, [element]))
                if let Some(vector) = self.vector_pointed_into(wrapped) =>
            {
                Some(element.cv().with(self.cv_of(vector).top()).pointer())
            }
            (None, Type::Foreign(_, [element]))
                if !functions::is_placeholder(self.variable(wrapped)?.decl.node) =>
            {
                Some(element.cv().pointer())
            }
            _ => None,
        }
    }

    fn cv_of_result(&self, call: At<'a>) -> Option<Cv> {
        let returned = |callee: &Callee<'a>| self.declared_cv(callee.entity);
        match self.resolution(call) {
            Resolution::One(callee) => Some(returned(&callee)),
            Resolution::Several([first, others @ ..]) => Some(returned(first))
                .filter(|&first| others.iter().all(|other| returned(other) == first)),
            _ => None,
        }
    }

    /// For a variable, a parameter or an alias; for a function, what it returns.
    pub(super) fn declared_cv(&self, entity: Entity<'a>) -> Cv {
        self.recall(&self.types.constness, entity, || {
            self.work_out_declared_cv(entity).unwrap_or_default()
        })
    }

    fn work_out_declared_cv(&self, entity: Entity<'a>) -> Option<Cv> {
        let decl = entity.decl;
        let mut chain = decl.declarator().into_iter().flat_map(Node::declarator_chain);
        let is_reference = chain.any(|node| node.is("reference_declarator"));
        let written = match decl.kind {
            DeclKind::Function => functions::written_return_type(decl.node),
            _ => decl.node.field("type"),
        };
        if let Some(trailing) = written.filter(|node| node.parent() != Some(decl.node)) {
            return Some(self.cv_of(entity.at(trailing)));
        }
        let is_deduced =
            |node: &Node| node.is("placeholder_type_specifier") && decl.kind != DeclKind::Parameter;
        let own = Cv::written_on(decl.node);
        let mut cv = match written.filter(|node| !is_deduced(node)) {
            Some(specifier) => self.cv_of_declared(entity.at(specifier), own, decl.declarator()),
            None if decl.node.field("type").is_some_and(|node| node.text() != "auto") => {
                return None;
            }
            None => {
                let value = decl.initializer().filter(|_| decl.kind == DeclKind::Variable);
                let given = value.map_or(Cv::UNKNOWN, |value| self.cv_of(entity.at(value)));
                let given = match value {
                    _ if is_reference => given.with(Cv::REFERENCE),
                    Some(value) => given.decayed(self.type_of(entity.at(value))),
                    None => given.copied(),
                };
                // The `const` of `const auto*` is not the pointer's.
                given.with(through_declarator(own, decl.declarator()))
            }
        };
        let is_array = decl.name.parent().is_some_and(|node| node.is("array_declarator"));
        if decl.kind == DeclKind::Parameter && is_array {
            cv = cv.pointer();
        }
        if decl.kind == DeclKind::Variable && decl.node.has_keyword("constexpr") {
            cv = cv.with(Cv::CONST);
        }
        Some(cv)
    }
}

fn through_declarator(mut cv: Cv, declarator: Option<Node>) -> Cv {
    for node in declarator.into_iter().flat_map(Node::declarator_chain) {
        match node.kind() {
            "pointer_declarator" | "abstract_pointer_declarator" => {
                cv = cv.pointer().with(Cv::written_on(node))
            }
            "reference_declarator" | "abstract_reference_declarator" => {
                cv.may_be_reference = true;
                cv.sign = if node.child("&&").is_some() { Sign::Either } else { Sign::Lvalue };
            }
            _ => {}
        }
    }
    cv
}

fn cv_of_this(node: Node) -> Cv {
    let method = node.ancestors().find(|node| node.is("function_definition"));
    method.and_then(functions::declarator).map_or(Cv::NONE, Cv::written_on)
}

/// For the `type` or `value_type` of a library's template.
fn cv_of_trait(name: &str, arguments: &[Arg]) -> Option<Cv> {
    let (first, last) = (*arguments.first()?, *arguments.last()?);
    let cv = first.cv();
    let is_reference = matches!(first.as_type(), Type::Reference(_));
    Some(match name {
        "void" | "integral_constant" | "make_unsigned" | "make_signed" => Cv::NONE,
        "enable_if" => last.cv(),
        "conditional" => match first {
            Arg::Value(condition) => arguments.get(if condition != 0 { 1 } else { 2 })?.cv(),
            _ => return None,
        },
        "remove_cv" | "remove_const" | "remove_volatile" | "add_const" if is_reference => cv,
        "remove_cv" | "remove_const" | "remove_volatile" | "add_const" if cv.may_be_reference => {
            cv.masked(!LEVEL).with(Cv { possible: LEVEL, ..Cv::NONE })
        }
        "remove_cv" | "remove_cvref" => cv.copied(),
        "remove_const" => cv.without(Cv::CONST),
        "remove_volatile" => cv.without(Cv::VOLATILE),
        "add_const" => cv.with(Cv::CONST),
        "remove_reference" => cv.object(),
        "decay" => cv.decayed(first.as_type()),
        "add_pointer" => cv.pointer(),
        "add_lvalue_reference" => cv.object(),
        "add_rvalue_reference" if cv.may_be_reference => Cv { sign: Sign::Either, ..cv },
        "add_rvalue_reference" if !is_reference => Cv { sign: Sign::Rvalue, ..cv },
        "remove_pointer" if matches!(first.as_type(), Type::Pointer(_)) => cv.pointee(),
        "iterator_traits" => cv.pointee().copied(),
        "tuple_element" => match (first, last.as_type()) {
            (Arg::Value(index), Type::Foreign(_, parts)) => {
                parts.get(index as usize)?.cv().with(last.cv().top())
            }
            _ => return None,
        },
        _ => cv,
    })
}

/// Whether a declaration's `const` is of the object itself. That of `const T* p` or `const T*& p` is not.
pub(super) fn is_written_const(declaration: Node, declarator: Option<Node>) -> bool {
    let chain = declarator.into_iter().flat_map(Node::declarator_chain);
    let own_star = chain.filter(|it| it.kind().ends_with("pointer_declarator")).last();
    own_star.unwrap_or(declaration).has_keyword("const")
}
