//! Which uses of a local variable may change it.

use std::rc::Rc;

use super::calls::{parameter_at, parameter_for};
use super::constness::{Cv, is_written_const};
use super::expressions::is_named_cast;
use super::{At, Entity, Env, Program, Type, functions};
use crate::syntax::{Decl, DeclKind, Item, Node, Word};
use crate::text::pattern;

impl<'a> Program<'a> {
    /// The uses that change a variable or a part of it, or that let something else do so.
    pub fn writes(&self, variable: Decl<'a>) -> Rc<[Node<'a>]> {
        self.recall(&self.calls.writes, variable, || {
            self.uses(variable).filter(|&node| self.may_write(node)).collect()
        })
    }

    /// Whether an instance changes a variable. `None` if that is up to code that we do not see, and
    /// its value then cannot be relied on.
    pub(super) fn is_changed(&self, variable: Entity<'a>) -> Option<bool> {
        let writes = self.writes(variable.decl);
        if writes.is_empty() {
            return Some(false);
        }
        self.recall(&self.calls.changed, variable, || {
            let mut answer = Some(false);
            for &write in writes.iter() {
                match self.changes(variable.at(write)) {
                    Some(true) => return Some(true),
                    Some(false) => {}
                    None => answer = None,
                }
            }
            answer
        })
    }

    /// For one of a variable's `writes`. Those count every argument that may be a reference, while
    /// this asks the function that the instance calls.
    pub(super) fn changes(&self, write: At<'a>) -> Option<bool> {
        let argument = self.same_object(write);
        if let Some(decl) = self.bound_reference(argument) {
            return self.is_changed_through(Entity { decl, env: write.env });
        }
        let list = argument.parent().and_then(|it| it.only("argument_list"));
        let Some(call) = list.and_then(|it| it.parent()?.only("call_expression")) else {
            return Some(true);
        };
        let call = write.with(call);
        if matches!(self.type_of(write.with(argument)), Type::Array(..))
            || self.cast_target(call.field("function")?).is_some()
            || functions::called_name(call.node)?.base_name() == "swap"
        {
            return Some(true);
        }
        let callee = self.callee(call)?;
        let function = callee.entity;
        let parameter = parameter_for(function.decl.node, call.node, argument)?;
        let taken = self.type_named(function.at(parameter));
        // An object that it is converted to may keep a reference.
        if matches!(taken.without_reference(), Type::Record(..) | Type::Foreign(..))
            && taken.without_reference() != self.type_of(write.with(argument))
        {
            return None;
        }
        if !self.is_mutable_reference(function.at(parameter)) {
            return Some(false);
        }
        // It may hand the reference back.
        if !matches!(self.declared_type(function), Type::Void | Type::Scalar(_)) {
            return Some(true);
        }
        callee.definition.filter(|_| !self.may_be_overridden(function))?;
        match parameter.declared().first() {
            Some(&decl) => self.is_changed_through(Entity { decl, ..function }),
            None => Some(false),
        }
    }

    fn is_changed_through(&self, reference: Entity<'a>) -> Option<bool> {
        // `writes` sees a reference among an object's arguments only if the class is named there.
        let may_be_kept = |mention: Node| {
            mention
                .parent()
                .is_some_and(|it| it.is_any(["initializer_list", "parameter_declaration"]))
        };
        if self.uses(reference.decl).any(may_be_kept) {
            return None;
        }
        self.bounded(|| self.is_changed(reference))
    }

    /// The `r` of `int& r = a;`, if it is the only name that this declares.
    fn bound_reference(&self, value: Node<'a>) -> Option<Decl<'a>> {
        let declarator = value.parent()?.only("init_declarator")?;
        let [only] = declarator.parent()?.declared()[..] else { return None };
        let is_local = only.scope.is("compound_statement") && !only.node.has_keyword("static");
        let is_number = matches!(self.type_of(At::new(value)), Type::Scalar(_) | Type::Enum(_));
        (is_local && is_number && self.initialises_reference(value)).then_some(only)
    }

    pub(super) fn may_write(&self, mention: Node<'a>) -> bool {
        let place = self.same_object(At::new(mention));
        let Some(parent) = place.parent() else { return false };
        let decays = || matches!(self.type_of(At::new(place)), Type::Array(..));
        let is_object = || matches!(self.type_of(At::new(place)), Type::Record(..));
        match parent.kind() {
            "assignment_expression" => place.fills("left") || decays(),
            "update_expression" | "gnu_asm_output_operand" => true,
            "pointer_expression" if parent.operator() == "&" => true,
            "sizeof_expression" => false,
            "call_expression" => {
                (place.is("field_expression") || is_object()) && !self.calls_const_method(parent)
            }
            "binary_expression" | "unary_expression" | "pointer_expression" => {
                decays() || self.is_changed_by_operator(place, parent)
            }
            // With `->` or `.*`, as `.` is a part of the place.
            "field_expression" => decays() || is_object(),
            "return_statement" => {
                let function = functions::innermost(parent).and_then(functions::declaration);
                let is_const =
                    |decl| self.declared_cv(Entity { decl, env: Env::EMPTY }).top() == Cv::CONST;
                let result = self.constructed_type(At::new(parent));
                decays()
                    || (matches!(result, Some(Type::Reference(_)))
                        && !function.is_some_and(is_const))
            }
            "lambda_capture_initializer" => parent.child("&").is_some() || decays(),
            _ if self.initialises_reference(place) => true,
            "argument_list" => {
                decays()
                    || self.is_passed_by_reference(place, parent)
                    || self.is_lent_to_object(place, parent)
            }
            "initializer_list" => decays() || self.is_lent_to_object(place, parent),
            // In `T x(a);` the arguments read as parameters.
            "parameter_declaration" => {
                decays() || parent.parent().is_some_and(|list| self.is_lent_to_object(parent, list))
            }
            "for_range_loop" => {
                let mut chain =
                    parent.field("declarator").into_iter().flat_map(Node::declarator_chain);
                chain.any(|node| node.is("reference_declarator"))
            }
            _ => decays(),
        }
    }

    /// Like `whole_place`, but also through what gives the same object: a cast to a reference, an arm
    /// of `?:`, a comma or a `...`.
    fn same_object(&self, mention: At<'a>) -> Node<'a> {
        let is_reference = |ty: Option<Node>| ty.is_some_and(|it| it.text().contains('&'));
        let wider = |&place: &Node<'a>| {
            let parent = place.parent()?;
            let same = match parent.kind() {
                "cast_expression" if is_reference(parent.field("type")) => parent,
                "conditional_expression" if !place.fills("condition") => parent,
                "comma_expression" if place.fills("right") => parent,
                "parameter_pack_expansion" => parent,
                "argument_list" => parent.parent().filter(|&call| {
                    functions::called_name(call).is_some_and(|name| {
                        is_named_cast(&name.base_name()) && is_reference(name.template_arguments())
                    })
                })?,
                _ => return None,
            };
            // An array becomes a pointer there.
            let is_array = matches!(self.type_of(mention.with(place)), Type::Array(..));
            (!is_array).then(|| self.whole_place(mention.with(same)))
        };
        let first = self.whole_place(mention);
        std::iter::successors(Some(first), wider).last().unwrap_or(first)
    }

    /// As in `T& r = a;`, `T& r{a};` or `T& r(a);`.
    pub(super) fn initialises_reference(&self, value: Node<'a>) -> bool {
        let is_wrapper = |node: &Node| {
            node.is_any([
                "initializer_list",
                "argument_list",
                "parameter_list",
                "parameter_declaration",
            ]) || node.kind().ends_with("_declarator")
        };
        let Some(declarator) = value.ancestors().take_while(is_wrapper).last() else {
            return false;
        };
        let Some(declaration) = declarator.parent().and_then(|it| it.only("declaration")) else {
            return false;
        };
        let is_alias = |written: Node<'a>| {
            written.text() != "auto"
                && (written.is("placeholder_type_specifier")
                    || matches!(self.type_named(At::new(written)), Type::Reference(_)))
        };
        !is_written_const(declaration, Some(declarator))
            && (declarator.declarator_chain().any(|it| it.is("reference_declarator"))
                || declaration.field("type").is_some_and(is_alias))
    }

    /// As in `stream >> a`, or by an operator of the project that takes a reference.
    fn is_changed_by_operator(&self, operand: Node<'a>, operation: Node<'a>) -> bool {
        let type_of = |node| self.type_of(At::new(node));
        let is_class = |node| matches!(type_of(node), Type::Record(..));
        let (operator, is_first) = (operation.operator(), !operand.fills("right"));
        if is_class(operand) && (operator == ">>" || (operator == "<<" && is_first)) {
            return true;
        }
        if operator == ">>"
            && !is_first
            && operation.children().any(|it| type_of(it).name().ends_with("stream"))
        {
            return true;
        }
        if !self.is_operator_defined(&format!("operator{operator}"))
            || !operation.children().any(|it| type_of(it).has_members())
        {
            return false;
        }
        let Some(callee) = self.callee(At::new(operation)) else { return false };
        let function = callee.entity.decl;
        let is_method = self.enclosing_class(callee.entity.at(function.node)).is_some()
            && !function.is_friend();
        match (is_method, is_first) {
            (true, true) => !functions::is_const_method(function.node),
            _ => self.takes_reference(function.node, usize::from(!is_method && !is_first)),
        }
    }

    fn calls_const_method(&self, call: Node<'a>) -> bool {
        let declarator = self
            .callee(At::new(call))
            .and_then(|callee| functions::declarator(callee.entity.decl.node));
        declarator.is_some_and(|declarator| declarator.has_keyword("const"))
    }

    /// Asks every function of that name, since choosing among them may need this very answer.
    fn is_passed_by_reference(&self, argument: Node<'a>, list: Node<'a>) -> bool {
        let Some(name) = list.parent().and_then(functions::called_name) else { return false };
        if self.takes_only_values(name) {
            return false;
        }
        let index = list.children().take_while(|&child| child != argument).count();
        let found =
            if super::names::is_name(name) { Some(self.lookup(At::new(name))) } else { None };
        match found.as_deref().unwrap_or_default() {
            [] => {
                !super::builtins::is_toolkit_function(&name.base_name())
                    && self.cast_target(At::new(name)).is_none()
                    || name.base_name() == "swap"
            }
            _ if name.template_arguments().is_some_and(|it| it.text().contains('&')) => true,
            found => found.iter().any(|Entity { decl, .. }| match decl.initializer() {
                Some(lambda) if lambda.is("lambda_expression") => {
                    self.takes_reference(lambda, index)
                }
                // Only an instance shows what a functor takes.
                _ if matches!(decl.kind, DeclKind::Variable | DeclKind::Parameter)
                    && functions::declarator(decl.node).is_none() =>
                {
                    true
                }
                _ => self.takes_reference(decl.node, index),
            }),
        }
    }

    fn takes_reference(&self, function: Node<'a>, index: usize) -> bool {
        parameter_at(function, index).is_some_and(|parameter| {
            may_name_reference(parameter.text()) && self.is_mutable_reference(At::new(parameter))
        })
    }

    fn is_mutable_reference(&self, parameter: At<'a>) -> bool {
        matches!(self.type_named(parameter), Type::Reference(_))
            && self.cv_of(parameter).top().includes(Cv::CONST) != Some(true)
    }

    /// Whether a list makes an object that may take a reference to one of its entries, by a
    /// constructor or as a member.
    fn is_lent_to_object(&self, entry: Node<'a>, list: Node<'a>) -> bool {
        let Some(site) = list.parent() else { return false };
        let written = match site.kind() {
            "call_expression" => site.field("function"),
            "init_declarator" | "function_declarator" => {
                site.parent().and_then(|it| it.field("type"))
            }
            _ => site.field("type"),
        };
        // The template's arguments are not worked out, as they may need this very answer.
        let Some(name) = written.filter(|&it| super::names::is_name(it)) else { return false };
        if site.is("call_expression") && self.takes_only_values(name) {
            return false;
        }
        let index = list.children().take_while(|&child| child != entry).count();
        self.lookup(At::new(name)).iter().any(|found| {
            let record = match found.decl.kind {
                DeclKind::Record => found.decl.node,
                DeclKind::Alias if let Type::Record(record, _) = self.declared_type(*found) => {
                    record
                }
                _ => return false,
            };
            match self.constructors(record) {
                [] => self
                    .fields(record, found.env)
                    .get(index)
                    .is_some_and(|field| is_written_as_mutable_reference(field.decl.node)),
                constructors => constructors.iter().any(|it| {
                    // A move constructor takes no variable.
                    parameter_at(it.node, index).is_some_and(|it| {
                        is_written_as_mutable_reference(it) && !it.text().contains("&&")
                    })
                }),
            }
        })
    }

    /// Whether a plain name is that of free functions with no reference among their parameters. This
    /// parses none of them.
    fn takes_only_values(&self, name: Node<'a>) -> bool {
        let text = name.text();
        let is_free = name.is("identifier")
            && name.declarations_of(text).all(|decl| decl.is_global())
            && !functions::is_in_class(name);
        let has_no_reference = |item: &Item| match &*item.heads {
            [head] if head.name == Word::of(text) && !head.is_member => {
                !may_name_reference(item.part(&(head.specifiers.end..head.body.start)))
            }
            _ => false,
        };
        is_free
            && text != "swap"
            && self.recall(&self.names.takes_only_values, Word::of(text), || {
                self.ask_view(|view| {
                    let mut items = view.unit.items_declaring(text).peekable();
                    items.peek().is_some() && items.all(has_no_reference)
                })
            })
    }
}

/// Whether some parameters have a `&`, or an alias that is named like one of a reference.
fn may_name_reference(parameters: &str) -> bool {
    pattern!(r"&|Ref|(?-u:\b)(?:\w+_)?ref(?:erence|_t|_type)?\s").is_match(parameters)
}

fn is_written_as_mutable_reference(declaration: Node) -> bool {
    declaration
        .descendants()
        .any(|it| it.is_any(["reference_declarator", "abstract_reference_declarator"]))
        && !is_written_const(declaration, declaration.field("declarator"))
}
