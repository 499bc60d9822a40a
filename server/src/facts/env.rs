//! What template parameters stand for.

use std::hash::{Hash, Hasher};

use super::{At, Instance, Program, Type, Value, functions};
use crate::syntax::Node;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arg<'a> {
    #[default]
    Unknown,
    Type(Type<'a>),
    Value(i128),
    /// A constant of a class, by its members.
    Object(&'a [Value<'a>]),
    Function(Instance<'a>),
    /// The name of a class or alias template, with no arguments yet.
    Template(At<'a>),
    Pack(&'a [Arg<'a>]),
    /// A function parameter that this call gives a constant, which inlining will fold. We may not
    /// know its value.
    Inlined(Option<i128>),
    /// The same for a floating-point constant, by its bits.
    InlinedFloat(u64),
    /// The same for an object, by its members.
    InlinedObject(&'a [Value<'a>]),
    /// An object of which only the `bool` members may be constants.
    InlinedFlags,
}

impl<'a> Arg<'a> {
    pub fn is_known(self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Type(ty) => ty.is_known(),
            Self::Pack(arguments) => arguments.iter().all(|argument| argument.is_known()),
            _ => true,
        }
    }

    fn is_inlined(self) -> bool {
        matches!(
            self,
            Self::Inlined(_) | Self::InlinedFloat(_) | Self::InlinedObject(_) | Self::InlinedFlags
        )
    }

    pub fn as_type(self) -> Type<'a> {
        match self {
            Self::Type(Type::Qualified(ty, _)) => *ty,
            Self::Type(ty) => ty,
            _ => Type::Unknown,
        }
    }
}

pub type Binding<'a> = (&'a str, Arg<'a>);

/// The name under which an environment keeps the arguments of each template, in order. It comes
/// after that template's own bindings.
pub const ARGUMENTS: &str = "<>";

#[derive(Debug)]
struct Bindings<'a> {
    list: &'a [Binding<'a>],
    is_known: bool,
}

/// Interned, so that comparing and hashing cost nothing however deep the types nest.
#[derive(Clone, Copy, Debug)]
pub struct Env<'a>(Option<&'a Bindings<'a>>);

impl<'a> Env<'a> {
    pub const EMPTY: Self = Self(None);

    pub(super) fn bindings(self) -> &'a [Binding<'a>] {
        self.0.map_or(&[], |bindings| bindings.list)
    }

    pub fn get(self, name: &str) -> Option<Arg<'a>> {
        self.bindings().iter().rfind(|(bound, _)| *bound == name).map(|&(_, argument)| argument)
    }

    /// A whole pack, even inside its expansion, where `get` gives one element.
    pub fn pack(self, name: &str) -> Option<&'a [Arg<'a>]> {
        self.bindings().iter().rev().find_map(|&(bound, argument)| match argument {
            Arg::Pack(pack) if bound == name => Some(pack),
            _ => None,
        })
    }

    pub fn arguments(self) -> impl Iterator<Item = Arg<'a>> {
        self.bindings().iter().map(|&(_, argument)| argument)
    }

    /// The arguments of the innermost template, in order.
    pub fn written_arguments(self) -> &'a [Arg<'a>] {
        self.pack(ARGUMENTS).unwrap_or_default()
    }

    pub fn is_known(self) -> bool {
        self.0.is_none_or(|bindings| bindings.is_known)
    }

    fn identity(self) -> usize {
        self.0.map_or(0, |bindings| std::ptr::from_ref(bindings).addr())
    }
}

impl PartialEq for Env<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Env<'_> {}

impl Hash for Env<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl<'a> Program<'a> {
    pub(super) fn extend(&self, env: Env<'a>, more: &[Binding<'a>]) -> Env<'a> {
        if more.is_empty() { env } else { self.intern(&[env.bindings(), more].concat()) }
    }

    /// The part of an environment that identifies a class, without what its methods add.
    pub(super) fn class_env(&self, record: Node<'a>, env: Env<'a>) -> Env<'a> {
        let is_template = |node: &Node| {
            node.is("template_declaration")
                || (functions::is_callable(*node)
                    && functions::is_generic(*node)
                    && !node.parent().is_some_and(|parent| parent.is("template_declaration")))
        };
        let mut levels = record.ancestors().filter(is_template).count();
        let all = env.bindings();
        let mut length = 0;
        while levels > 0 {
            let Some((name, _)) = all.get(length) else { return self.with_unknown_arguments(env) };
            levels -= usize::from(*name == ARGUMENTS);
            length += 1;
        }
        if length == all.len() { env } else { self.intern(&all[..length]) }
    }

    /// For a template whose arguments are not given.
    pub(super) fn with_unknown_arguments(&self, env: Env<'a>) -> Env<'a> {
        self.extend(env, &[(ARGUMENTS, Arg::Pack(&[Arg::Unknown]))])
    }

    /// Keeps the template arguments, and drops the constant arguments of the call.
    pub fn without_inlined(&self, env: Env<'a>) -> Env<'a> {
        if !env.arguments().any(|argument| argument.is_inlined()) {
            return env;
        }
        let mut kept = env.bindings().to_vec();
        kept.retain(|(_, argument)| !argument.is_inlined());
        self.intern(&kept)
    }

    /// Forgets the values of a call's constant arguments, so that one instance stands for all calls
    /// with constants for the same parameters.
    pub fn with_inlined_unknown(&self, env: Env<'a>) -> Env<'a> {
        let has_value = |argument: Arg| {
            argument.is_inlined() && !matches!(argument, Arg::Inlined(None) | Arg::InlinedFlags)
        };
        if !env.arguments().any(has_value) {
            return env;
        }
        let forget = |&(name, argument): &Binding<'a>| {
            (name, if has_value(argument) { Arg::Inlined(None) } else { argument })
        };
        self.intern(&env.bindings().iter().map(forget).collect::<Vec<_>>())
    }

    fn intern(&self, bindings: &[Binding<'a>]) -> Env<'a> {
        if bindings.is_empty() {
            return Env::EMPTY;
        }
        let mut envs = self.envs.borrow_mut();
        if let Some(&known) = envs.get(bindings) {
            return known;
        }
        let list = &*self.arena.alloc_slice_copy(bindings);
        let is_known = list.iter().all(|(_, argument)| argument.is_known());
        let env = Env(Some(self.arena.alloc(Bindings { list, is_known })));
        envs.insert(list, env);
        env
    }
}
