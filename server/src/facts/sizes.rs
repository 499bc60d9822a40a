//! Bounds on the size of a type whose layout is not fully known.

use super::records::anonymous_members;
use super::{Arg, At, Entity, Env, Program, Type, names};
use crate::syntax::DeclKind;

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// It is certainly no smaller.
    pub least: u64,
    /// It is no larger, if a library's classes are of the usual sizes.
    pub most: u64,
}

/// The most that an element of unknown type is taken to have, as `double2` does.
const LARGE_ELEMENT: u64 = 16;
/// The same for an object of a library's class.
const LARGE_OBJECT: u64 = 256;

impl Size {
    pub const UNKNOWN: Self = Self { least: 0, most: u64::MAX };

    pub fn exactly(bytes: u64) -> Self {
        Self { least: bytes, most: bytes }
    }

    /// The size of a union of the two.
    fn or(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.max(other.most) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            least: self.least.saturating_add(other.least),
            most: self.most.saturating_add(other.most),
        }
    }
}

impl<'a> Program<'a> {
    pub fn size_of_variable(&self, variable: Entity<'a>) -> Size {
        self.size_of(self.declared_type(variable))
    }

    pub fn size_of(&self, ty: Type<'a>) -> Size {
        match self.layout(ty) {
            Some(layout) => Size::exactly(layout.size),
            None => self
                .recall(&self.types.sizes, ty, || self.bounded(|| self.estimate_size(ty)))
                .unwrap_or(Size::UNKNOWN),
        }
    }

    /// For a parameter or a member whose type is an alias with rival definitions, such as a `Real`
    /// that is `float` or `double` as an unknown `#if` has it.
    pub fn size_among_rivals(&self, declaration: At<'a>) -> Option<Size> {
        let name = declaration.field("type").filter(|it| names::is_name(it.node))?;
        let rivals = self.lookup(name);
        let is_plain_alias =
            |it: &Entity| it.decl.kind == DeclKind::Alias && it.decl.template().is_none();
        if rivals.len() < 2 || !rivals.iter().all(is_plain_alias) {
            return None;
        }
        let sizes = rivals.iter().map(|&alias| self.size_of(self.declared_type(alias)));
        sizes.reduce(|a, b| Size { least: a.least.min(b.least), most: a.most.max(b.most) })
    }

    fn size_of_field(&self, field: Entity<'a>) -> Size {
        match self.declared_type(field) {
            Type::Unknown if let Some(size) = self.size_among_rivals(field.at(field.decl.node)) => {
                size
            }
            ty => self.size_as_member(ty),
        }
    }

    /// A member whose type is unknown is nearly always a library's.
    fn size_of_part(&self, ty: Type<'a>) -> Size {
        if ty == Type::Unknown { Size { least: 0, most: LARGE_OBJECT } } else { self.size_of(ty) }
    }

    /// An empty base or member may take no room.
    fn size_as_member(&self, ty: Type<'a>) -> Size {
        let size = self.size_of_part(ty);
        if size.least == 1 { Size { least: 0, ..size } } else { size }
    }

    fn estimate_size(&self, ty: Type<'a>) -> Option<Size> {
        if let Some((element, count)) = ty.as_array() {
            let each = match element {
                Type::Unknown | Type::Foreign(_, []) => Size { least: 1, most: LARGE_ELEMENT },
                Type::Record(class, _) if class.field("body").is_none() => {
                    Size { least: 1, most: LARGE_ELEMENT }
                }
                _ => self.size_of(element),
            };
            return Some(Size {
                least: each.least.saturating_mul(count),
                most: each.most.saturating_mul(count),
            });
        }
        let total = |sizes: &mut dyn Iterator<Item = Size>| sizes.fold(Size::default(), Size::plus);
        match ty {
            // Only `long double` has no layout.
            Type::Scalar(scalar) => Some(Size { least: 8, most: scalar.size.into() }),
            // CUB adds padding and counters.
            Type::Foreign("TempStorage", arrays @ [_, ..]) => {
                let size =
                    arrays.iter().map(|array| self.size_of(array.as_type())).reduce(Size::or)?;
                Some(Size { most: size.most.saturating_add(size.most / 8), ..size })
            }
            Type::Foreign("tuple" | "optional" | "Uninitialized", parts @ [_, ..]) => {
                let size = total(&mut parts.iter().map(|part| self.size_as_member(part.as_type())));
                // There may be padding, and a flag.
                Some(Size {
                    most: size.most.saturating_add(LARGE_ELEMENT * parts.len() as u64),
                    ..size
                })
            }
            // It has an index too.
            Type::Foreign("variant", parts @ [_, ..]) => {
                let size =
                    parts.iter().map(|part| self.size_of_part(part.as_type())).reduce(Size::or)?;
                Some(size.plus(Size { least: 1, most: LARGE_ELEMENT }))
            }
            Type::Foreign(_, arguments) => {
                let is_small =
                    |argument: &Arg| matches!(argument, Arg::Type(_) | Arg::Value(..=64));
                arguments.iter().all(is_small).then_some(Size { least: 0, most: LARGE_OBJECT })
            }
            Type::Lambda(node, env) => {
                let parts = self.closure_parts(At { node, env });
                Some(total(&mut parts.into_iter().map(|part| self.size_of_part(part))))
            }
            Type::Record(record, env) if record.field("body").is_some() => {
                let members = self.fields(record, env).into_iter().filter(|field| {
                    !field.decl.name.is_doubtful()
                        && field.decl.node.child("bitfield_clause").is_none()
                });
                let anonymous = anonymous_members(record);
                let classes =
                    anonymous.map(|node| Type::Record(node, env)).chain(self.bases(record, env));
                let mut sizes = members
                    .map(|field| self.size_of_field(field))
                    .chain(classes.map(|part| self.size_as_member(part)));
                if record.is("union_specifier") {
                    return sizes.reduce(Size::or);
                }
                Some(total(&mut sizes))
            }
            // A system header defines what the project only declares.
            Type::Record(_, env) if env == Env::EMPTY => {
                Some(Size { least: 0, most: LARGE_OBJECT })
            }
            _ => None,
        }
    }
}
