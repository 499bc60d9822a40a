//! Where a pointer came from, as far as the optimiser can tell.

use super::{At, Entity, Found, Program, Reach, Type, Value, Witness, functions};
use crate::syntax::{Decl, DeclKind, Item, Node, Qualifier};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin<'a> {
    /// This call mapped it to another block of the cluster.
    Mapped(Node<'a>),
    /// The block's own shared memory.
    Shared,
    Other,
}

pub fn is_mapping(call: Node) -> bool {
    functions::called_name(call).is_some_and(|name| {
        matches!(&*name.base_name(), "map_shared_rank" | "__cluster_map_shared_rank")
    })
}

impl<'a> Program<'a> {
    /// `seen` holds the variables being traced, since `p = p + 1` adds no origin.
    pub fn origins(&self, at: At<'a>, seen: &mut Vec<Entity<'a>>) -> Vec<Origin<'a>> {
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
                let definition = callee
                    .definition
                    .filter(|&node| !self.is_qualified(node, Qualifier::NoInline))?;
                let returns = definition
                    .descendants()
                    .filter(|descendant| descendant.is("return_statement"))
                    .filter_map(Node::first_child);
                returns.map(|value| callee.entity.at(value)).collect()
            }
            "cast_expression" => vec![at.field("value")?],
            "initializer_list" | "argument_list" => {
                node.children().map(|child| at.with(child)).collect()
            }
            "conditional_expression" => match self.value(at.field("condition")?) {
                Value::Known(condition) => {
                    vec![at.field(if condition != 0 { "consequence" } else { "alternative" })?]
                }
                _ => vec![at.field("consequence")?, at.field("alternative")?],
            },
            "binary_expression"
                if matches!(self.type_of(at.field("right")?).decayed(), Type::Pointer(_)) =>
            {
                vec![at.field("right")?]
            }
            "binary_expression" => vec![at.field("left")?],
            "pointer_expression" if node.operator() == "&" => {
                return self.place_origins(at.field("argument")?, seen);
            }
            "subscript_expression" | "field_expression"
                if matches!(self.type_of(at), Type::Array(..)) =>
            {
                return self.place_origins(at, seen);
            }
            // An element of a local array of pointers.
            "subscript_expression" => {
                return self.variable_origins(
                    self.variable(at.field("argument")?)
                        .filter(|entity| !entity.decl.node.has(Qualifier::Shared))?,
                    seen,
                );
            }
            "field_expression" => {
                return self.variable_origins(*self.member_named(at).first()?, seen);
            }
            _ if matches!(self.type_of(at), Type::Array(..)) => {
                return self.place_origins(at, seen);
            }
            _ => return self.variable_origins(self.variable(at)?, seen),
        };
        Some(parts.into_iter().flat_map(|part| self.origins(part, seen)).collect())
    }

    /// The origins of the address of an object.
    fn place_origins(
        &self,
        mut place: At<'a>,
        seen: &mut Vec<Entity<'a>>,
    ) -> Option<Vec<Origin<'a>>> {
        loop {
            place.node = place.node.unparenthesized();
            let Some(inner) = place.field("argument") else {
                return self
                    .variable(place)?
                    .decl
                    .node
                    .has(Qualifier::Shared)
                    .then(|| vec![Origin::Shared]);
            };
            if place.node.operator() != "." && !matches!(self.type_of(inner), Type::Array(..)) {
                return Some(self.origins(inner, seen));
            }
            place = inner;
        }
    }

    pub fn variable_origins(
        &self,
        variable: Entity<'a>,
        seen: &mut Vec<Entity<'a>>,
    ) -> Option<Vec<Origin<'a>>> {
        let decl = variable.decl;
        if seen.contains(&variable) {
            return Some(Vec::new());
        }
        let hides_origin = |node: &Node| {
            node.ancestors().take(3).any(|ancestor| ancestor.is("gnu_asm_output_operand"))
        };
        if decl.is_global() || self.writes(decl).iter().any(hides_origin) {
            return None;
        }
        seen.push(variable);
        let mut values = self.assigned_values(decl);
        if decl.is_member() {
            // Only where the class alone sets it is every value seen.
            let is_set_outside = |item: &Item| {
                item.root().descendants().any(|node| {
                    node.is("field_identifier")
                        && node.text() == decl.name.text()
                        && node.parent().is_some_and(|access| access.fills("left"))
                })
            };
            values.extend(member_initializers(decl));
            if values.is_empty()
                || self.unit().items_mentioning(decl.name.text()).any(is_set_outside)
            {
                seen.pop();
                return None;
            }
        }
        let mut origins: Vec<Origin> =
            values.into_iter().flat_map(|value| self.origins(variable.at(value), seen)).collect();
        if decl.kind == DeclKind::Parameter {
            // Each call is inlined on its own, so one that passes a mapped pointer is enough.
            let passed: Vec<Vec<Origin>> =
                self.passed_for(variable).into_iter().map(|at| self.origins(at, seen)).collect();
            let best = passed.into_iter().max_by_key(|origins| {
                (!origins.contains(&Origin::Other), mapping(origins).is_some())
            });
            origins.extend(best.unwrap_or(vec![Origin::Other]));
        }
        seen.pop();
        Some(origins)
    }

    /// What the inlined calls of its function pass for a parameter.
    pub fn passed_for(&self, parameter: Entity<'a>) -> Vec<At<'a>> {
        let function = parameter.decl.scope;
        let Some(index) =
            functions::parameters(function).position(|node| node == parameter.decl.node)
        else {
            return Vec::new();
        };
        if self.is_kernel(function) || self.is_qualified(function, Qualifier::NoInline) {
            return Vec::new();
        }
        let (graph, mut passed) = (self.graph_towards(function.item, Reach::Emitted), Vec::new());
        for visit in &graph.visits {
            for (edge, is_certain) in graph.calls_of(visit.instance) {
                if *is_certain
                    && edge.callee.function == function
                    && self.without_inlined(edge.callee.env) == self.without_inlined(parameter.env)
                {
                    passed.extend(passed_at(edge.site, index).map(|node| visit.instance.at(node)));
                }
            }
        }
        passed
    }

    /// Holds for a pointer that points into a cluster's shared memory on every path, and is mapped
    /// on some.
    pub fn cluster_pointer(&self, pointer: At<'a>) -> Option<Found<'a>> {
        let origins = self.origins(pointer, &mut Vec::new());
        let call = mapping(&origins)?;
        if origins.contains(&Origin::Other) {
            return None;
        }
        Some(Found::new(pointer).shown_by([Witness::new(call, "the pointer is mapped here")]))
    }
}

pub fn mapping<'a>(origins: &[Origin<'a>]) -> Option<Node<'a>> {
    origins
        .iter()
        .find_map(|origin| if let Origin::Mapped(call) = origin { Some(*call) } else { None })
}

/// What the constructors of its class give to a member.
fn member_initializers(member: Decl<'_>) -> impl Iterator<Item = Node<'_>> {
    let initializers = member.scope.descendants().filter(move |node| {
        node.is("field_initializer")
            && node.first_child().is_some_and(|name| name.text() == member.name.text())
    });
    initializers.filter_map(|node| node.children().last())
}

/// An argument of a call or of a construction.
fn passed_at(site: Node<'_>, index: usize) -> Option<Node<'_>> {
    site.field("arguments").or(site.field("value"))?.children().nth(index)
}
