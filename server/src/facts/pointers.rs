//! Where a pointer came from, as far as the optimiser can tell.

use super::{At, Entity, Found, Program, Reach, Type, Value, Witness, functions, jumps};
use crate::syntax::{DeclKind, Node, Qualifier};

#[derive(Clone, Copy, PartialEq)]
enum Origin<'a> {
    /// This call mapped it to another block of the cluster.
    Mapped(Node<'a>),
    /// The block's own shared memory.
    Shared,
    Other,
}

/// A loop of at most this many constant trips is unrolled before any pointer is traced.
const UNROLLED_TRIPS: i128 = 32;

fn is_mapping(call: Node) -> bool {
    functions::called_name(call)
        .is_some_and(|name| matches!(&*name.base_name(), "map_shared_rank" | "__cluster_map_shared_rank"))
}

impl<'a> Program<'a> {
    /// `seen` holds the variables being traced, since `p = p + 1` adds no origin.
    fn origins(&self, at: At<'a>, seen: &mut Vec<Entity<'a>>) -> Vec<Origin<'a>> {
        self.evaluation
            .bounded(|| self.trace(at.with(at.node.unparenthesized()), seen))
            .unwrap_or_else(|| vec![Origin::Other])
    }

    fn trace(&self, at: At<'a>, seen: &mut Vec<Entity<'a>>) -> Option<Vec<Origin<'a>>> {
        let node = at.node;
        let parts: Vec<At> = match node.kind() {
            "call_expression" if is_mapping(node) => return Some(vec![Origin::Mapped(node)]),
            "call_expression" if self.cast_target(at.field("function")?).is_some() => {
                vec![at.with(functions::arguments(node).next()?)]
            }
            "call_expression" => {
                let callee = self.callee(at)?;
                let definition = callee.definition.filter(|&it| !self.is_qualified(it, Qualifier::NoInline))?;
                let returns =
                    definition.descendants().filter(|it| it.is("return_statement")).filter_map(Node::first_child);
                returns.map(|value| callee.entity.at(value)).collect()
            }
            "cast_expression" => vec![at.field("value")?],
            "initializer_list" | "argument_list" => node.children().map(|it| at.with(it)).collect(),
            "conditional_expression" => match self.value(at.field("condition")?) {
                Value::Known(condition) => {
                    vec![at.field(if condition != 0 { "consequence" } else { "alternative" })?]
                }
                _ => vec![at.field("consequence")?, at.field("alternative")?],
            },
            "binary_expression" if matches!(self.type_of(at.field("right")?).decayed(), Type::Pointer(_)) => {
                vec![at.field("right")?]
            }
            "binary_expression" => vec![at.field("left")?],
            "pointer_expression" if node.operator() == "&" => return self.place_origins(at.field("argument")?, seen),
            "subscript_expression" | "field_expression" if matches!(self.type_of(at), Type::Array(..)) => {
                return self.place_origins(at, seen);
            }
            // An element of a local array of pointers.
            "subscript_expression" => {
                return self.variable_origins(
                    self.variable(at.field("argument")?).filter(|it| !it.decl.node.has(Qualifier::Shared))?,
                    seen,
                );
            }
            _ if matches!(self.type_of(at), Type::Array(..)) => return self.place_origins(at, seen),
            _ => return self.variable_origins(self.variable(at)?, seen),
        };
        Some(parts.into_iter().flat_map(|part| self.origins(part, seen)).collect())
    }

    /// The origins of the address of an object.
    fn place_origins(&self, mut place: At<'a>, seen: &mut Vec<Entity<'a>>) -> Option<Vec<Origin<'a>>> {
        loop {
            place.node = place.node.unparenthesized();
            let Some(inner) = place.field("argument") else {
                return self.variable(place)?.decl.node.has(Qualifier::Shared).then(|| vec![Origin::Shared]);
            };
            if place.node.operator() != "." && !matches!(self.type_of(inner), Type::Array(..)) {
                return Some(self.origins(inner, seen));
            }
            place = inner;
        }
    }

    fn variable_origins(&self, variable: Entity<'a>, seen: &mut Vec<Entity<'a>>) -> Option<Vec<Origin<'a>>> {
        let decl = variable.decl;
        if seen.contains(&variable) {
            return Some(Vec::new());
        }
        let hides_it = |it: &Node| it.ancestors().take(3).any(|it| it.is("gnu_asm_output_operand"));
        if decl.is_global() || decl.is_member() || self.writes(decl).iter().any(hides_it) {
            return None;
        }
        seen.push(variable);
        let mut origins: Vec<Origin> =
            self.assigned_values(decl).into_iter().flat_map(|it| self.origins(variable.at(it), seen)).collect();
        if decl.kind == DeclKind::Parameter {
            // Each call is inlined on its own, so one that passes a mapped pointer is enough.
            let passed: Vec<Vec<Origin>> =
                self.passed_for(variable).into_iter().map(|it| self.origins(it, seen)).collect();
            origins.extend(
                passed
                    .into_iter()
                    .max_by_key(|it| (!it.contains(&Origin::Other), mapping(it).is_some()))
                    .unwrap_or(vec![Origin::Other]),
            );
        }
        seen.pop();
        Some(origins)
    }

    /// What the inlined calls of its function pass for a parameter.
    pub fn passed_for(&self, parameter: Entity<'a>) -> Vec<At<'a>> {
        let function = parameter.decl.scope;
        let Some(index) = functions::parameters(function).position(|it| it == parameter.decl.node) else {
            return Vec::new();
        };
        if self.is_kernel(function) || self.is_qualified(function, Qualifier::NoInline) {
            return Vec::new();
        }
        let mut passed = Vec::new();
        for visit in &self.graph(Reach::Emitted).visits {
            let edges = self.edges(visit.instance, self.pruning(Reach::Emitted));
            let calls = edges.iter().filter(|edge| {
                edge.callee.function == function
                    && self.without_inlined(edge.callee.env) == self.without_inlined(parameter.env)
            });
            passed.extend(
                calls.filter_map(|edge| functions::arguments(edge.site).nth(index)).map(|it| visit.instance.at(it)),
            );
        }
        passed
    }

    /// Holds for a pointer that points into a cluster's shared memory on every path, and is mapped on some.
    pub fn cluster_pointer(&self, pointer: At<'a>) -> Option<Found<'a>> {
        let origins = self.origins(pointer, &mut Vec::new());
        let call = mapping(&origins).filter(|_| !origins.contains(&Origin::Other))?;
        Some(Found::new(pointer).shown_by([Witness::new(call, "the pointer is mapped here")]))
    }

    /// The mapped value of a variable that holds a block's own shared address on another path, where the two paths
    /// stay a real branch and the pointer is used after they join.
    pub fn merged_mapping(&self, name: At<'a>) -> Option<Found<'a>> {
        let variable = self.variable(name).filter(|it| it.decl.name == name.node)?;
        let arms = |value: Node<'a>| match value.unparenthesized().only("conditional_expression") {
            Some(choice) => [choice.field("consequence"), choice.field("alternative")].into_iter().flatten().collect(),
            None => vec![value],
        };
        let dead = self.dead_code(
            super::Instance { function: functions::enclosing(name.node)?, env: name.env },
            self.pruning(Reach::Emitted),
        );
        let values = self
            .assigned_values(variable.decl)
            .into_iter()
            .flat_map(arms)
            .filter(|&it| !dead.contains(it) && !it.is("null"));
        let traced: Vec<(Node, Vec<Origin>)> =
            values.map(|it| (it, self.origins(name.with(it), &mut vec![variable]))).collect();
        let (mapped, _) =
            traced.iter().find(|(_, origins)| mapping(origins).is_some() && !origins.contains(&Origin::Shared))?;
        let (local, _) = traced.iter().find(|(_, origins)| origins[..] == [Origin::Shared])?;
        let is_pure = traced.iter().all(|(_, origins)| !origins.contains(&Origin::Other))
            && self.variable_origins(variable, &mut Vec::new()).is_some();
        let survives = [mapped, local].iter().any(|&&value| self.join_survives(name.with(value), variable));
        (is_pure && survives).then(|| {
            Found::new(name.with(*mapped))
                .shown_by([Witness::new(*local, "on another path it is this block's own memory")])
        })
    }

    fn join_survives(&self, value: At<'a>, variable: Entity<'a>) -> bool {
        let reads: Vec<Node> = self.uses(variable.decl).filter(|&it| self.is_dereferenced(value.with(it))).collect();
        let is_array = matches!(self.declared_type(variable), Type::Array(..));
        let mut is_conditional = false;
        let mut outer = value.node.ancestors().take_while(|&it| it != variable.decl.scope);
        outer.any(|branch| {
            let is_read_after = reads.iter().any(|it| it.range().start >= branch.range().end);
            if jumps::is_loop(branch) {
                let is_carried = reads
                    .iter()
                    .any(|&it| branch.contains(it) && (is_conditional || it.range().start < value.node.range().start));
                let stays_loop =
                    is_array || self.trip_count(value.with(branch)).is_none_or(|trips| trips > UNROLLED_TRIPS);
                return stays_loop && (is_read_after || is_carried);
            }
            let is_branch = branch.is_any(["if_statement", "conditional_expression"])
                && value.with(branch).field("condition").is_some_and(|it| self.value(it) == Value::Runtime);
            is_conditional |= is_branch;
            let mut arms = branch.children().filter(|it| it.role() != "condition").flat_map(Node::descendants);
            is_branch && is_read_after && arms.any(|it| self.touches_memory(value.with(it)))
        })
    }

    /// Counts a pointer that is passed on or offset, too.
    fn is_dereferenced(&self, mention: At<'a>) -> bool {
        let place = self.whole_place(mention);
        place.parent().is_some_and(|parent| match parent.kind() {
            "assignment_expression" | "cast_expression" => false,
            "argument_list" => !parent.parent().is_some_and(is_mapping),
            _ => true,
        })
    }

    fn touches_memory(&self, at: At<'a>) -> bool {
        let is_address =
            || at.node.parenthesized().parent().is_some_and(|it| it.is("pointer_expression") && it.operator() == "&");
        match (at.node.kind(), at.node.operator()) {
            ("subscript_expression", _) | ("pointer_expression", "*") | ("field_expression", "->") => {
                !is_address() && !matches!(self.type_of(at), Type::Array(..))
            }
            ("gnu_asm_expression", _) => true,
            ("call_expression", _) => functions::called_name(at.node).is_some_and(|name| {
                ["sync", "atomic", "fence", "barrier", "arrive", "wait", "printf"]
                    .iter()
                    .any(|word| name.base_name().contains(word))
            }),
            _ => false,
        }
    }

    /// Whether threads of one block may get different values. Errs towards yes.
    pub fn varies_by_thread(&self, at: At<'a>) -> bool {
        self.varies(at, &mut Vec::new())
    }

    fn varies(&self, at: At<'a>, seen: &mut Vec<Entity<'a>>) -> bool {
        let answer =
            self.evaluation.bounded(|| {
                Some(at.node.descendants().any(|node| match (node.kind(), self.variable(at.with(node))) {
                    ("identifier", _) if node.text() == "threadIdx" => true,
                    ("identifier", Some(variable)) if !seen.contains(&variable) => {
                        seen.push(variable);
                        self.variable_varies(variable, seen)
                    }
                    ("call_expression", _) => {
                        match self.callee(at.with(node)).and_then(|it| it.definition) {
                            Some(definition) => definition.descendants().any(|it| {
                                it.text() == "threadIdx" || it.text().contains("%laneid") || it.text().contains("%tid")
                            }),
                            None => functions::called_name(node).is_some_and(|name| {
                                ["thread", "lane", "atomic"].iter().any(|it| name.text().contains(it))
                            }),
                        }
                    }
                    _ => false,
                }))
            });
        answer.unwrap_or(true)
    }

    fn variable_varies(&self, variable: Entity<'a>, seen: &mut Vec<Entity<'a>>) -> bool {
        let decl = variable.decl;
        if decl.is_global() || decl.node.has(Qualifier::Shared) {
            return false;
        }
        let changes = self
            .writes(decl)
            .iter()
            .filter_map(|&it| it.ancestors().find(|it| it.is_any(["assignment_expression", "gnu_asm_expression"])))
            .collect::<Vec<_>>();
        let is_passed_varying = decl.kind == DeclKind::Parameter
            && !self.is_kernel(decl.scope)
            && self.passed_for(variable).into_iter().all(|it| self.varies(it, &mut seen.clone()));
        decl.is_member()
            || is_passed_varying
            || decl
                .initializer()
                .into_iter()
                .chain(changes)
                .any(|it| it.text().contains("%laneid") || self.varies(variable.at(it), seen))
    }
}

fn mapping<'a>(origins: &[Origin<'a>]) -> Option<Node<'a>> {
    origins.iter().find_map(|origin| if let Origin::Mapped(call) = origin { Some(*call) } else { None })
}
