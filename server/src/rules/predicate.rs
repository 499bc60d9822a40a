//! The closed set of predicates by which a query reaches the facts.

use super::Template;
use super::affected::Values;
use super::query::kind_id;
use super::regexes::{Regexes, regex};
use super::vocabulary::{self, Fact, Precondition, Role};

pub enum Argument {
    Capture(String),
    Text(String),
}

/// The text of a capture, of a capture's type, or of a string with holes.
pub enum Subject {
    Capture(String),
    TypeOf(String),
    Text(Template),
}

pub enum Condition {
    Equals(Subject, Vec<Subject>),
    Matches(Subject, Regexes),
    Is(String, &'static Fact),
    Measure {
        of: String,
        fact: &'static Fact,
        operator: String,
        threshold: Template,
    },
    /// When `to` is already captured, the link must lead to that very node.
    Link {
        from: String,
        step: Step,
        to: Option<String>,
        kinds: Vec<u16>,
    },
    Ptx(String, Regexes),
}

pub enum Step {
    Fact(&'static Fact),
    Field(String),
}

pub struct Predicate {
    pub condition: Condition,
    pub is_negated: bool,
}

const USAGE: [(&str, &str); 9] = [
    ("eq", "(#eq? @capture \"text\")"),
    ("any-of", "(#any-of? @capture \"one\" \"another\")"),
    ("match", "(#match? @capture \"regex\")"),
    ("type", "(#type? @capture \"regex\")"),
    ("is", "(#is? @capture property)"),
    ("measure", "(#measure? @capture measure \">=\" 10)"),
    ("link", "(#link? @from link @to kind...)"),
    ("field", "(#field? @from field @to kind...)"),
    ("ptx", "(#ptx? @asm \"regex\")"),
];

impl Predicate {
    pub fn new(name: &str, arguments: &[Argument]) -> Result<Self, String> {
        use Argument::{Capture, Text};
        let positive = name.strip_prefix("not-").or(name.strip_suffix("-not"));
        let subject = |argument: &Argument| match argument {
            Capture(name) => Subject::Capture(name.clone()),
            Text(text) => Subject::Text(Template(text.clone())),
        };
        let condition = match (positive.unwrap_or(name), arguments) {
            ("eq", [left, right]) => Condition::Equals(subject(left), vec![subject(right)]),
            ("any-of", [left, options @ ..]) if !options.is_empty() => {
                Condition::Equals(subject(left), options.iter().map(subject).collect())
            }
            ("match", [text, Text(regex)]) => {
                Condition::Matches(subject(text), Regexes::new(regex))
            }
            ("type", [Capture(of), Text(regex)]) => {
                Condition::Matches(Subject::TypeOf(of.clone()), Regexes::new(regex))
            }
            ("ptx", [Capture(asm), Text(regex)]) => {
                Condition::Ptx(asm.clone(), Regexes::new(regex))
            }
            ("is", [Capture(of), Text(property)]) => {
                Condition::Is(of.clone(), vocabulary::find(Role::Property, property)?)
            }
            ("measure", [Capture(of), Text(measure), Text(operator), Text(threshold)]) => {
                if !["<", "<=", "==", "!=", ">=", ">"].contains(&operator.as_str()) {
                    return Err(format!("`{operator}` is not one of <, <=, ==, !=, >= and >"));
                }
                let fact = vocabulary::find(Role::Measure, measure)?;
                Condition::Measure {
                    of: of.clone(),
                    fact,
                    operator: operator.clone(),
                    threshold: Template(threshold.clone()),
                }
            }
            (kind @ ("link" | "field"), [Capture(from), Text(step), rest @ ..]) => {
                let (to, kinds) = match rest {
                    [Capture(to), kinds @ ..] => (Some(to.clone()), kinds),
                    kinds => (None, kinds),
                };
                let step = match kind {
                    "link" => Step::Fact(vocabulary::find(Role::Link, step)?),
                    _ if crate::syntax::GRAMMAR.language.field_id_for_name(step).is_some() => {
                        Step::Field(step.clone())
                    }
                    _ => return Err(format!("tree-sitter-cpp has no field `{step}`")),
                };
                let kinds = kinds
                    .iter()
                    .map(|(Capture(kind) | Text(kind))| kind_id(kind, true))
                    .collect::<Result<_, _>>()?;
                Condition::Link { from: from.clone(), step, to, kinds }
            }
            (base, _) => {
                let known = || USAGE.map(|(name, _)| format!("#{name}?")).join(", ");
                return Err(match USAGE.iter().find(|(known, _)| *known == base) {
                    Some((_, usage)) => format!("wrong arguments; write it like {usage}"),
                    None => format!(
                        "unknown predicate `#{name}?`; there are {}, each also with `not-`",
                        known()
                    ),
                });
            }
        };
        Ok(Self { condition, is_negated: positive.is_some() })
    }

    /// Whether it is `#is?` with one of these properties.
    pub fn asks_for(&self, properties: &[&str]) -> bool {
        !self.is_negated
            && matches!(self.condition, Condition::Is(_, fact) if properties.contains(&fact.name))
    }

    /// Whether its answer is the same in every unit that has the declaration.
    pub fn is_syntactic(&self) -> bool {
        match &self.condition {
            Condition::Is(_, fact)
            | Condition::Measure { fact, .. }
            | Condition::Link { step: Step::Fact(fact), .. } => fact.is_syntactic,
            Condition::Matches(subject, _) => !matches!(subject, Subject::TypeOf(_)),
            _ => true,
        }
    }

    /// A capture, and a test of its text that it must pass for this predicate to hold.
    pub fn precondition(&self) -> Option<(&str, Precondition)> {
        match &self.condition {
            _ if self.is_negated => None,
            Condition::Is(of, fact)
            | Condition::Measure { of, fact, .. }
            | Condition::Link { from: of, step: Step::Fact(fact), .. } => {
                Some((of, fact.precondition?))
            }
            _ => None,
        }
    }

    /// Every capture, measure and value that its answer may depend on.
    pub fn mentioned_names(&self) -> Vec<String> {
        fn text(subject: &Subject) -> Option<&Template> {
            if let Subject::Text(template) = subject { Some(template) } else { None }
        }
        let (templates, others): (Vec<&Template>, Vec<String>) = match &self.condition {
            Condition::Equals(left, options) => {
                ([left].into_iter().chain(options).filter_map(text).collect(), Vec::new())
            }
            Condition::Matches(subject, pattern) => {
                (text(subject).into_iter().chain([&pattern.template]).collect(), Vec::new())
            }
            Condition::Measure { threshold, .. } => (vec![threshold], Vec::new()),
            Condition::Link { to, .. } => (Vec::new(), to.iter().cloned().collect()),
            Condition::Ptx(_, pattern) => {
                (vec![&pattern.template], names_from_ptx(&pattern.template))
            }
            Condition::Is(..) => Default::default(),
        };
        let names = templates.into_iter().flat_map(Template::names).chain(self.needed_captures());
        names.map(str::to_owned).chain(others).collect()
    }

    pub fn needed_captures(&self) -> impl Iterator<Item = &str> {
        fn captured(subject: &Subject) -> Option<&String> {
            if let Subject::Capture(name) | Subject::TypeOf(name) = subject {
                Some(name)
            } else {
                None
            }
        }
        let names: Vec<&String> = match &self.condition {
            Condition::Equals(left, options) => {
                [left].into_iter().chain(options).filter_map(captured).collect()
            }
            Condition::Matches(subject, _) => captured(subject).into_iter().collect(),
            Condition::Is(of, _)
            | Condition::Measure { of, .. }
            | Condition::Link { from: of, .. }
            | Condition::Ptx(of, _) => vec![of],
        };
        names.into_iter().map(String::as_str)
    }

    /// The captures and the values for messages that it adds to a match.
    pub fn defined_names(&self) -> Vec<String> {
        match &self.condition {
            _ if self.is_negated => Vec::new(),
            Condition::Measure { fact, .. } => vec![fact.name.to_owned()],
            Condition::Link { to, .. } => to.iter().cloned().collect(),
            Condition::Ptx(_, regex) => names_from_ptx(&regex.template),
            _ => Vec::new(),
        }
    }

    pub fn check(&self, values: &Values) -> Result<(), String> {
        let fill = |template: &Template| {
            template.try_fill(|name| {
                values
                    .get(name)
                    .map(ToString::to_string)
                    .ok_or(format!("an [[affected]] table has no value `{name}`"))
            })
        };
        match &self.condition {
            Condition::Matches(_, text) | Condition::Ptx(_, text) => {
                regex(&fill(&text.template)?).map(drop)
            }
            Condition::Measure { threshold, .. } => {
                let number = fill(threshold)?;
                number
                    .parse::<i128>()
                    .map(drop)
                    .map_err(|_| format!("the threshold `{number}` is not a whole number"))
            }
            _ => Ok(()),
        }
    }
}

fn names_from_ptx(regex: &Template) -> Vec<String> {
    let groups = regex
        .0
        .split("(?<")
        .skip(1)
        .filter_map(|rest| Some(format!("@{}", rest.split_once('>')?.0)));
    groups.chain(["opcode".to_owned()]).collect()
}
