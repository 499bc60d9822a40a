//! What template parameters stand for.

use std::hash::{Hash, Hasher};

use super::{Program, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arg<'a> {
    #[default]
    Unknown,
    Type(Type<'a>),
    Value(i128),
    Pack(&'a [Arg<'a>]),
    /// A function parameter that this call gives a constant, which inlining will fold. We may not
    /// know its value.
    Inlined(Option<i128>),
}

impl Arg<'_> {
    pub fn is_known(self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Type(ty) => ty.is_known(),
            Self::Pack(arguments) => arguments.iter().all(|argument| argument.is_known()),
            _ => true,
        }
    }
}

pub type Binding<'a> = (&'a str, Arg<'a>);

/// The name under which a class's environment keeps its template arguments in order.
pub const ARGUMENTS: &str = "<>";

/// Interned, so that comparing and hashing cost nothing however deep the types nest.
#[derive(Clone, Copy, Debug)]
pub struct Env<'a>(Option<&'a &'a [Binding<'a>]>);

impl<'a> Env<'a> {
    pub const EMPTY: Self = Self(None);

    fn bindings(self) -> &'a [Binding<'a>] {
        self.0.map_or(&[], |bindings| bindings)
    }

    pub fn get(self, name: &str) -> Option<Arg<'a>> {
        self.bindings().iter().rfind(|(bound, _)| *bound == name).map(|&(_, argument)| argument)
    }

    pub fn arguments(self) -> impl Iterator<Item = Arg<'a>> {
        self.bindings().iter().map(|&(_, argument)| argument)
    }

    pub fn is_known(self) -> bool {
        self.bindings()
            .iter()
            .all(|(_, argument)| *argument != Arg::Unknown && *argument != Arg::Type(Type::Unknown))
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

    /// Keeps the template arguments, and drops the constant arguments of the call.
    pub fn without_inlined(&self, env: Env<'a>) -> Env<'a> {
        if !env.arguments().any(|argument| matches!(argument, Arg::Inlined(_))) {
            return env;
        }
        let kept: Vec<Binding> = env
            .bindings()
            .iter()
            .copied()
            .filter(|(_, argument)| !matches!(argument, Arg::Inlined(_)))
            .collect();
        self.intern(&kept)
    }

    /// Forgets the values of a call's constant arguments, so that one instance stands for all calls
    /// with constants for the same parameters. Code that such a constant may switch off counts as
    /// dead.
    pub fn with_inlined_unknown(&self, env: Env<'a>) -> Env<'a> {
        if !env.arguments().any(|argument| matches!(argument, Arg::Inlined(Some(_)))) {
            return env;
        }
        let forget = |&(name, argument): &Binding<'a>| {
            (name, if matches!(argument, Arg::Inlined(_)) { Arg::Inlined(None) } else { argument })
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
        let stored = &*self.arena.alloc_slice_copy(bindings);
        let env = Env(Some(self.arena.alloc(stored)));
        envs.insert(stored, env);
        env
    }
}
