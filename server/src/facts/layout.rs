//! Sizes, alignments and offsets, as the Itanium ABI lays them out.

use std::rc::Rc;

use super::algorithms::operator_of;
use super::records::no_unique_address;
use super::types::unqualified;
use super::{Arg, At, Entity, Env, Program, Type};
use crate::syntax::{MarkKind, Node, Qualifier, integer_value};

#[derive(Debug, Default)]
pub struct Layout<'a> {
    pub size: u64,
    pub align: u64,
    /// The size without tail padding that a neighbour may use; 0 for an empty class.
    pub data_size: u64,
    /// `[[no_unique_address]]` members whose tail padding the next member does use.
    pub overlapped: Vec<Node<'a>>,
}

impl Layout<'_> {
    fn plain(size: u64, align: u64) -> Option<Self> {
        Some(Self { size, align, data_size: size, overlapped: Vec::new() })
    }
}

impl<'a> Program<'a> {
    pub fn layout(&self, of: Type<'a>) -> Option<Rc<Layout<'a>>> {
        self.recall(&self.types.layouts, of, || {
            self.bounded(|| self.work_out_layout(of)).map(Rc::new)
        })
    }

    fn work_out_layout(&self, of: Type<'a>) -> Option<Layout<'a>> {
        let array = |element: Type<'a>, count: u64| {
            let element = self.layout(element)?;
            Layout::plain(element.size.checked_mul(count)?, element.align)
        };
        match of {
            // Its `sizeof` is the host's, but the device stores a `double`.
            Type::Scalar(scalar) if scalar.name == "long double" => None,
            Type::Scalar(scalar) => Layout::plain(scalar.size.into(), scalar.align.into()),
            Type::Pointer(_) | Type::Reference(_) => Layout::plain(8, 8),
            Type::Array(element, count) => array(*element, count?),
            Type::Qualified(inner, _) => self.work_out_layout(*inner),
            Type::Foreign("array", &[Arg::Type(element), Arg::Value(count)]) => {
                array(element, count.try_into().ok()?)
            }
            Type::Foreign(name, &[Arg::Type(part)]) if unqualified(name) == "complex" => {
                array(part, 2)
            }
            // A smaller one takes four bytes in `cuda`, but not in `std`.
            Type::Foreign("atomic", &[Arg::Type(Type::Scalar(held)), ..]) if held.size >= 4 => {
                Layout::plain(held.size.into(), held.size.into())
            }
            Type::Foreign(functor, [_]) if operator_of(functor).is_some() => {
                Some(Layout { size: 1, align: 1, data_size: 0, overlapped: Vec::new() })
            }
            Type::Foreign("aligned_storage", &[Arg::Value(size), Arg::Value(align @ 1..=4096)]) => {
                Layout::plain(
                    u64::try_from(size).ok()?.checked_next_multiple_of(align as u64)?,
                    align as u64,
                )
            }
            Type::Foreign("barrier", _) => Layout::plain(8, 8),
            Type::Foreign("pipeline_shared_state", &[_, Arg::Value(stages @ 0..=255)]) => {
                Layout::plain(16 * stages as u64 + 8, 8)
            }
            Type::Foreign("bitset", &[Arg::Value(bits @ 1..)]) => {
                Layout::plain(u64::try_from(bits).ok()?.div_ceil(64) * 8, 8)
            }
            Type::Foreign("pair" | "KeyValuePair", &[Arg::Type(first), Arg::Type(second)]) => {
                let (first, second) = (self.layout(first)?, self.layout(second)?);
                let data_size =
                    first.size.next_multiple_of(second.align).checked_add(second.size)?;
                let align = first.align.max(second.align);
                Some(Layout {
                    size: data_size.checked_next_multiple_of(align)?,
                    align,
                    data_size,
                    overlapped: Vec::new(),
                })
            }
            Type::Enum(node) => match node.field("base") {
                Some(base) => array(self.type_named(At::new(base)), 1),
                None => self.enum_size(node).and_then(|size| Layout::plain(size, size)),
            },
            Type::Lambda(lambda, env) => self.closure_layout(At { node: lambda, env }),
            Type::Record(record, env) => self.record_layout(record, env),
            _ => None,
        }
    }

    /// For an enum that names no underlying type.
    fn enum_size(&self, specifier: Node<'a>) -> Option<u64> {
        let mut marks = specifier.own_marks().chain(specifier.parent()?.own_marks());
        let is_packed = marks.any(|mark| mark.is(Qualifier::Packed));
        let is_long = |node: Node| {
            node.is("number_literal")
                && (node.text().ends_with(['l', 'L'])
                    || integer_value(node.text()) > Some(u32::MAX.into()))
        };
        if !is_packed && !specifier.descendants().any(is_long) {
            return Some(4);
        }
        let (mut least, mut most) = (0, 0);
        for decl in specifier.field("body")?.children().flat_map(Node::declared) {
            let value = self.entity_value(Entity { decl, env: Env::EMPTY }).known()?;
            (least, most) = (value.min(least), value.max(most));
        }
        let holds_all = |size: &u64| {
            let count = 1_i128 << (8 * size);
            if least < 0 { -count / 2 <= least && most < count / 2 } else { most < count }
        };
        [1, 2, 4, 8].into_iter().filter(|&size| is_packed || size >= 4).find(holds_all)
    }

    /// The size and alignment of a variable or a member, with the `alignas` of its declaration.
    pub fn storage(&self, variable: Entity<'a>) -> Option<(u64, u64)> {
        let layout = self.layout(self.declared_type(variable))?;
        Some((
            layout.size,
            layout.align.max(self.requested_alignment(variable.at(variable.decl.node))?),
        ))
    }

    /// 1 when nothing is requested; `None` when something is, and we cannot tell what.
    pub fn requested_alignment(&self, declaration: At<'a>) -> Option<u64> {
        let node = declaration.node;
        let qualifiers = node.children().filter_map(|child| {
            child.only("alignas_qualifier").or_else(|| child.only("type_qualifier")?.first_child())
        });
        let written = qualifiers.map(|qualifier| {
            let operand = declaration.with(qualifier.first_child()?);
            self.value(operand)
                .known()
                .or_else(|| Some(self.layout(self.type_named(operand))?.align.into()))
        });
        // `struct S { ... } __attribute__((aligned(8)));` is the struct's, though it stands outside
        // it.
        let parent = node.parent();
        let outer = if node.is_record() { parent } else { None };
        let trailing = outer
            .into_iter()
            .flat_map(Node::own_marks)
            .filter(|mark| mark.offset >= node.range().end);
        let marked = node.own_marks().chain(trailing).filter_map(|mark| match &mark.kind {
            MarkKind::Align(expression) => {
                Some(expression.value(&|name| self.value_of_name(name, declaration)))
            }
            MarkKind::Qualifier(Qualifier::Opaque | Qualifier::Packed) => Some(None),
            _ => None,
        });
        written
            .chain(marked)
            .try_fold(1, |largest: u64, next| Some(largest.max(u64::try_from(next?).ok()?)))
    }

    fn record_layout(&self, record: Node<'a>, env: Env<'a>) -> Option<Layout<'a>> {
        let body = record.field("body").filter(|node| !node.has_error() && !node.item.is_packed)?;
        if record.child("base_class_clause").is_some_and(|node| node.child("virtual").is_some()) {
            return None;
        }
        let mut builder = Builder {
            align: self.requested_alignment(At { node: record, env })?,
            ..Builder::default()
        };
        builder.is_union = record.is("union_specifier");
        let bases = self.bases(record, env);
        if self.is_polymorphic(record, env)
            && !bases
                .iter()
                .any(|ty| matches!(*ty, Type::Record(base, env) if self.is_polymorphic(base, env)))
        {
            builder.place(8, 8, 8)?;
        }
        for base in bases {
            let base = self.layout(base)?;
            let has_tail_padding = base.data_size < base.size;
            builder.overlapping =
                if has_tail_padding { base.overlapped.last().copied() } else { None };
            builder.place(
                if base.data_size == 0 { 0 } else { base.size },
                base.data_size,
                base.align,
            )?;
        }
        for member in body
            .children()
            .filter(|child| child.is("field_declaration") && !child.has_keyword("static"))
        {
            if member.is_doubtful() != record.is_doubtful() {
                return None;
            }
            self.place_member(&mut builder, At { node: member, env })?;
        }
        let size = builder.end.max(1).checked_next_multiple_of(builder.align)?;
        let data_size = if builder.end > 0 && self.is_plain_data(record, env) {
            size
        } else {
            builder.bits.div_ceil(8)
        };
        Some(Layout { size, align: builder.align, data_size, overlapped: builder.overlapped })
    }

    fn place_member(&self, builder: &mut Builder<'a>, member: At<'a>) -> Option<()> {
        let variables = self.variables_of(member);
        if let Some(anonymous) =
            member.field("type").filter(|at| at.node.is_record() && at.node.is_anonymous_member())
        {
            let layout = self.layout(self.type_named(anonymous))?;
            return builder.place(layout.size, layout.size, layout.align);
        }
        let widths: Vec<Node> =
            member.node.children().filter(|child| child.is("bitfield_clause")).collect();
        if !widths.is_empty() && widths.len() != variables.len() {
            return None;
        }
        for (index, variable) in variables.into_iter().enumerate() {
            let (size, align) = self.storage(variable)?;
            if let Some(width) = widths.get(index) {
                // An unnamed bit-field has rules of its own.
                if variable.decl.name.text() == crate::syntax::UNNAMED_FIELD {
                    return None;
                }
                builder.place_bits(
                    self.value(member.with(width.first_child()?)).known()?.try_into().ok()?,
                    align,
                )?;
                continue;
            }
            let attribute = no_unique_address(member.node);
            let data_size = if attribute.is_some() {
                self.layout(self.declared_type(variable))?.data_size
            } else {
                size
            };
            builder.place(if data_size == 0 { 0 } else { size }, data_size, align)?;
            if data_size > 0 {
                builder.overlapping = attribute;
            }
        }
        Some(())
    }

    /// The types of what a lambda holds by value.
    pub(super) fn closure_parts(&self, lambda: At<'a>) -> Vec<Type<'a>> {
        let mut copies = self.copied_captures(lambda);
        let mut parts = Vec::new();
        if lambda.node.field("captures").is_some_and(|list| list.compact_text().contains("*this"))
            && let Some((record, env)) = self.enclosing_class(lambda)
        {
            copies.retain(|variable| !variable.decl.is_member());
            parts.push(Type::Record(record, env));
        }
        parts.extend(copies.iter().map(|&it| self.declared_type(it).without_reference()));
        // nvcc wraps a lambda that both sides can call, with a pointer to the host's copy.
        if lambda.node.has(Qualifier::Host) && lambda.node.has(Qualifier::Device) {
            parts.push(Type::Pointer(&Type::Void));
        }
        parts
    }

    /// What a lambda captures by value is a lower bound for its size.
    fn closure_layout(&self, lambda: At<'a>) -> Option<Layout<'a>> {
        let mut builder = Builder { align: 1, ..Builder::default() };
        for part in self.closure_parts(lambda) {
            let layout = self.layout(part)?;
            builder.place(layout.size, layout.size, layout.align)?;
        }
        Layout::plain(builder.end.max(1).checked_next_multiple_of(builder.align)?, builder.align)
    }
}

#[derive(Default)]
struct Builder<'a> {
    is_union: bool,
    /// Where the next member may start.
    bits: u64,
    /// The end of the last member, with its tail padding.
    end: u64,
    align: u64,
    /// The attribute that opened the last member's tail padding to the next.
    overlapping: Option<Node<'a>>,
    overlapped: Vec<Node<'a>>,
}

impl Builder<'_> {
    fn place(&mut self, size: u64, data_size: u64, align: u64) -> Option<()> {
        self.align = self.align.max(align);
        if size == 0 {
            return Some(());
        }
        let offset = if self.is_union {
            0
        } else {
            self.bits.div_ceil(8).checked_next_multiple_of(align)?
        };
        if offset < self.end && !self.is_union {
            self.overlapped.extend(self.overlapping.take());
        }
        self.bits = self.bits.max(offset.checked_add(data_size)?.checked_mul(8)?);
        self.end = self.end.max(offset.checked_add(size)?);
        Some(())
    }

    fn place_bits(&mut self, width: u64, align: u64) -> Option<()> {
        let unit = 8 * align;
        let start = if self.is_union { 0 } else { self.bits };
        let fits = (start % unit).checked_add(width)? <= unit;
        let start = if fits { start } else { start.checked_next_multiple_of(unit)? };
        self.bits = self.bits.max(start.checked_add(width)?);
        self.end = self.end.max(self.bits.div_ceil(8));
        self.align = self.align.max(align);
        self.overlapping = None;
        Some(())
    }
}
