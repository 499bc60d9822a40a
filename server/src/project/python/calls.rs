//! Calls: of the script's own functions, of the library's that make paths and lists, and of the
//! extensions.

use std::path::Path;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::Script;
use super::expressions::filled;
use super::statements::{RESULT, parts};
use super::value::Value;
use crate::project::partial::{self, OPAQUE};
use crate::project::{paths, position};
use crate::text::{Span, with_slashes};

/// Builtins that are handed a list and leave it as it is.
const READERS: [&str; 7] = ["print", "len", "any", "all", "enumerate", "isinstance", "setup"];

impl<'a> Script<'a> {
    pub fn call(&mut self, node: Node<'a>) -> Option<Value> {
        let function = node.child_by_field_name("function")?;
        let list = node.child_by_field_name("arguments")?;
        let written = if list.kind() == "argument_list" { parts(list) } else { vec![list] };
        let mut positional = Vec::new();
        let mut named = FxHashMap::default();
        for &argument in &written {
            match argument.child_by_field_name("name").zip(argument.child_by_field_name("value")) {
                Some((name, value)) => {
                    named.insert(self.text(name).to_owned(), self.value(value));
                }
                None if argument.kind() == "dictionary_splat" => {
                    match self.value(*parts(argument).first()?) {
                        Value::Dictionary(entries) => named.extend(entries),
                        _ => {
                            named.entry("extra_compile_args".into()).or_insert(Value::Unknown);
                        }
                    }
                }
                None => positional.push(self.value(argument)),
            }
        }
        let name = self.text(function.child_by_field_name("attribute").unwrap_or(function));
        if let Some(&definition) = self.functions.get(self.text(function)) {
            return self.call_own(definition, positional, named, &written);
        }
        // The class is often chosen first and called through a variable, so its arguments identify
        // it.
        if name.to_lowercase().ends_with("extension")
            || ["sources", "extra_compile_args"].iter().any(|keyword| named.contains_key(*keyword))
                && name != "dict"
        {
            if let Some(name) = positional.first() {
                named.insert("name".to_owned(), name.clone());
            }
            if let Some(sources) = positional.get(1) {
                named.insert("sources".to_owned(), sources.clone());
            }
            let has_nvcc_flags =
                named.get("extra_compile_args").is_some_and(|value| value.entry("nvcc").is_some());
            if name != "CppExtension" && (name != "Extension" || has_nvcc_flags) {
                self.extensions.push((named, Span::new(self.file, node.byte_range())));
            }
            return None;
        }
        let object = function.child_by_field_name("object");
        let result = self
            .method(object, name, &positional)
            .or_else(|| self.library(object, name, &positional, named));
        if result.is_none() && !READERS.contains(&name) {
            let lists = written
                .iter()
                .zip(&positional)
                .filter(|(_, value)| matches!(value, Value::List(_)));
            for (place, list) in lists.filter(|(place, _)| place.kind() == "identifier") {
                self.assign(*place, list.plus(&Value::Unknown));
            }
        }
        result
    }

    fn call_own(
        &mut self,
        definition: Node<'a>,
        positional: Vec<Value>,
        mut named: FxHashMap<String, Value>,
        written: &[Node<'a>],
    ) -> Option<Value> {
        let body = definition.child_by_field_name("body")?;
        let mut names = Vec::new();
        self.variables.begin();
        self.variables.set(RESULT, None);
        for (index, parameter) in
            parts(definition.child_by_field_name("parameters")?).into_iter().enumerate()
        {
            let name = self.text(parts(parameter).first().copied().unwrap_or(parameter));
            let default = parameter.child_by_field_name("value").map(|node| self.value(node));
            let value = positional.get(index).cloned().or(named.remove(name)).or(default);
            self.variables.set(name, value.unwrap_or(Value::Unknown));
            names.push(name);
        }
        self.block(body);
        let mut changes = self.variables.undo();
        // A function changes its caller's lists in place, and the module's when it does not bind
        // their names.
        for (name, place) in
            names.iter().zip(written).filter(|(_, place)| place.kind() == "identifier")
        {
            if let Some(Some(list @ Value::List(_))) = changes.remove(*name) {
                self.assign(*place, list);
            }
        }
        let result = changes.remove(RESULT).flatten();
        let is_bound =
            |name: &str| names.contains(&name) || self.text(body).contains(&format!("{name} ="));
        changes.retain(|name, _| {
            name == "os.environ" || (self.variables.get(name).is_some() && !is_bound(name))
        });
        self.variables.apply(changes);
        result
    }

    fn method(
        &mut self,
        object: Option<Node<'a>>,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        let object = object?;
        let texts: Vec<String> = arguments.iter().map(Value::text).collect();
        if self.text(object) == "os.environ" && name == "setdefault" {
            let value = self.environment(texts.first()?).or(texts.get(1).cloned())?;
            let mut entries = match self.variables.get("os.environ") {
                Some(Value::Dictionary(entries)) => entries.clone(),
                _ => Default::default(),
            };
            entries.insert(texts[0].clone(), Value::Text(value));
            self.assign(object, Value::Dictionary(entries));
            return Some(Value::Unknown);
        }
        let changed = match (self.value(object), name, arguments) {
            (Value::List(mut items), "insert", [Value::Number(index), item])
                if let Ok(index) = index.parse() =>
            {
                items.insert(position(index, items.len()), item.text());
                Value::List(items)
            }
            (list, "append" | "insert", [.., item]) => list.plus(&Value::List(vec![item.text()])),
            (list, "extend", [more]) => list.plus(&Value::List(more.words())),
            (Value::List(items), "remove", [item]) => {
                Value::List(items.into_iter().filter(|element| *element != item.text()).collect())
            }
            (Value::Dictionary(mut entries), "update", [Value::Dictionary(more)]) => {
                entries.extend(more.clone());
                Value::Dictionary(entries)
            }
            (value, "copy" | "resolve" | "absolute" | "as_posix", []) => return Some(value),
            (
                Value::List(_) | Value::Dictionary(_),
                "pop" | "clear" | "update" | "setdefault",
                _,
            ) => Value::Unknown,
            (Value::Text(text), ..) => return self.text_method(&text, name, arguments),
            _ => return None,
        };
        self.note_change(object);
        self.assign(object, changed);
        Some(Value::None)
    }

    fn text_method(&self, text: &str, name: &str, arguments: &[Value]) -> Option<Value> {
        let texts: Vec<String> = arguments.iter().map(Value::text).collect();
        Some(match (name, &texts[..]) {
            ("format", _) => Value::Text(filled(text, &["{}"], &texts)),
            ("split", []) => Value::List(text.split_whitespace().map(str::to_owned).collect()),
            ("split", [separator]) if !separator.is_empty() => {
                Value::List(text.split(separator).map(str::to_owned).collect())
            }
            ("replace", [from, to]) if !from.is_empty() && to.len() <= from.len() * 8 => {
                Value::Text(text.replace(from, to))
            }
            ("endswith", [end]) => {
                Value::Bool(partial::known(text)?.ends_with(partial::known(end)?))
            }
            ("glob", [pattern]) => self.glob(&format!("{text}/{pattern}")),
            ("rglob", [pattern]) => self.glob(&format!("{text}/**/{pattern}")),
            _ => return None,
        })
    }

    fn library(
        &self,
        object: Option<Node>,
        name: &str,
        arguments: &[Value],
        named: FxHashMap<String, Value>,
    ) -> Option<Value> {
        let texts: Vec<String> = arguments.iter().map(Value::text).collect();
        let is_of_module = object.is_none_or(|object| object.kind() != "string");
        Some(match (name, &texts[..]) {
            ("join" | "Path", [_, ..]) if is_of_module => Value::Text(
                texts[texts.iter().rposition(|text| Path::new(text).is_absolute()).unwrap_or(0)..]
                    .join("/"),
            ),
            ("abspath" | "realpath" | "relpath" | "str", [text, ..]) => Value::Text(text.clone()),
            ("dirname", [path]) => {
                Value::Text(path.rsplit_once('/').map_or(OPAQUE, |(folder, _)| folder).to_owned())
            }
            ("getcwd" | "cwd", []) => Value::Text(with_slashes(self.folder)),
            ("list" | "sorted" | "tuple", [_]) => Value::List(arguments[0].words()),
            ("dict", []) => Value::Dictionary(named.into_iter().collect()),
            ("glob" | "iglob", [pattern]) => self.glob(pattern),
            _ => return None,
        })
    }

    fn glob(&self, pattern: &str) -> Value {
        let found = paths::glob(self.folder, pattern, self.disk);
        if partial::is_known(pattern) {
            Value::List(found.iter().map(|path| with_slashes(path)).collect())
        } else {
            Value::Unknown
        }
    }
}
