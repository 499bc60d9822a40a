//! What a range-based `for` over a class of the project calls.

use super::overloads::Use;
use super::{At, Callee, Program, Type};

impl<'a> Program<'a> {
    /// The functions, and the type of the elements. `None` unless all are known.
    pub(super) fn range_calls(&self, statement: At<'a>) -> Option<(Vec<Callee<'a>>, Type<'a>)> {
        let range = statement.field("right")?;
        let (begin, end) =
            (self.bound_of_range(range, "begin")?, self.bound_of_range(range, "end")?);
        let returned = |callee: Callee<'a>| self.declared_type(callee.entity).without_reference();
        let (iterator, mut calls) = (returned(begin), vec![begin, end]);
        let Some(star) = self.method(iterator, "operator*", None) else {
            // It is a pointer, or a library's iterator.
            calls.extend(self.reader_of(iterator));
            let element = self.element_of(iterator);
            return (element != Type::Unknown || matches!(iterator, Type::Pointer(_)))
                .then_some((calls, element));
        };
        let operands = [iterator, returned(end)];
        // C++20 takes `==` where there is no `!=`.
        let test =
            self.operator_for("!=", &operands).or_else(|| self.operator_for("==", &operands))?;
        calls.extend([star, self.operator_for("++", &[iterator])?, test]);
        Some((calls, returned(star)))
    }

    /// A range's `begin` or `end`: its own, or else one that its class brings with it.
    fn bound_of_range(&self, range: At<'a>, name: &str) -> Option<Callee<'a>> {
        let class @ Type::Record(record, env) = self.type_of(range) else { return None };
        if !self.members(record, env, name).is_empty() || !self.is_complete(class) {
            return self.method(class, name, Some(range));
        }
        let usage = Use { arguments: Some(vec![self.passed(range)]), ..Use::default() };
        let mut found = Vec::new();
        self.add_associated(&mut found, name, &usage);
        self.select(&found, &usage)?.only()
    }
}
