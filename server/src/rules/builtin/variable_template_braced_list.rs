//! A variable template's braced list has more entries than its class has members.

use super::{Extension, Trigger};
use crate::facts::{At, Entity, Program, Type};
use crate::rules::vocabulary::{fact, number};
use crate::syntax::Item;
use crate::text::pattern;

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<braced variable template>",
        within: Some("template"),
        test: may_be_braced_variable,
    }],
    measures: &[fact(
        "surplus-entries",
        "How many more entries a variable's braced list has than its class has members and bases.",
        |program, at| number(at, surplus_entries(program, at)),
    )],
    ..Extension::of("variable-template-braced-list")
};

fn may_be_braced_variable(item: &Item) -> bool {
    let Some(text) = item.text.trim_end().strip_suffix(';') else { return false };
    item.heads.is_empty()
        && text.trim_end().ends_with('}')
        && !pattern!(r">\s*(?:struct|class|union|concept)\b").is_match(text)
}

fn surplus_entries<'a>(program: &Program<'a>, name: At<'a>) -> Option<usize> {
    let decl = name.node.declarations_of(name.node.text()).find(|decl| decl.name == name.node)?;
    let list = decl.initializer()?.only("initializer_list")?;
    if list.child("parameter_pack_expansion").is_some() {
        return None;
    }
    let parts = match program.declared_type(Entity { decl, env: name.env }) {
        Type::Record(record, env) => {
            // Such a member has no name of its own to be counted by.
            if record.descendants().any(|node| node.is_anonymous_member()) {
                return None;
            }
            program.fields(record, env).len() + program.bases(record, env).len()
        }
        // These hold everything in one member or base.
        Type::Foreign("array" | "vector", _) if decl.node.field("type")?.text().contains("std") => {
            1
        }
        _ => return None,
    };
    list.children().count().checked_sub(parts)
}
