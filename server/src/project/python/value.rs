//! Python's values, as far as lists of flags and files need them.

use std::collections::BTreeMap;

use crate::project::partial::{self, OPAQUE};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Unknown,
    None,
    Bool(bool),
    /// As it is written.
    Number(String),
    /// A string or a path.
    Text(String),
    /// A list or a tuple. One within another is written `a=b`, as `define_macros` needs.
    List(Vec<String>),
    Dictionary(BTreeMap<String, Value>),
}

impl Value {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) | Self::Number(text) => text.clone(),
            Self::None => String::new(),
            Self::List(items) => {
                items.iter().filter(|item| !item.is_empty()).cloned().collect::<Vec<_>>().join("=")
            }
            _ => OPAQUE.into(),
        }
    }

    pub fn words(&self) -> Vec<String> {
        match self {
            Self::List(items) => items.clone(),
            Self::None => Vec::new(),
            _ => vec![OPAQUE.into()],
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Self> {
        if let Self::Dictionary(entries) = self { entries.get(key) } else { None }
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Unknown | Self::Dictionary(_) => None,
            Self::None => Some(false),
            Self::Bool(holds) => Some(*holds),
            Self::Text(text) => partial::known(text).map(|text| !text.is_empty()),
            Self::Number(digits) => digits.parse::<f64>().ok().map(|number| number != 0.0),
            Self::List(items) => {
                partial::any(items.iter().map(|item| partial::known(item).map(|_| true)))
            }
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let sum = match (self, other) {
            (Self::List(_), _) | (_, Self::List(_)) => {
                Self::List([self.words(), other.words()].concat())
            }
            (Self::Text(_), _) | (_, Self::Text(_)) => Self::Text(self.text() + &other.text()),
            _ => Self::Unknown,
        };
        if sum.size() > partial::MAX_VALUE_BYTES { Self::Unknown } else { sum }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::List(items) => items.iter().map(|item| item.len() + 1).sum(),
            Self::Dictionary(entries) => entries.values().map(|value| value.size() * 2 + 1).sum(),
            _ => 0,
        }
    }

    /// A name that only one arm of an `if` binds is of use only after that arm.
    pub fn either(a: Option<&Self>, b: Option<&Self>) -> Self {
        let doubted = |(item, is_shared): (String, bool)| {
            if is_shared { item } else { partial::doubted(&item) }
        };
        match (a, b) {
            (None, Some(only)) | (Some(only), None) => only.clone(),
            (Some(a), Some(b)) if a == b => a.clone(),
            (Some(a @ Self::List(_)), Some(b)) | (Some(b), Some(a @ Self::List(_))) => Self::List(
                partial::interleaved(&a.words(), &b.words()).into_iter().map(doubted).collect(),
            ),
            (Some(Self::Dictionary(a)), Some(Self::Dictionary(b))) => Self::Dictionary(
                a.keys()
                    .chain(b.keys())
                    .map(|key| (key.clone(), Self::either(a.get(key), b.get(key))))
                    .collect(),
            ),
            _ => Self::Unknown,
        }
    }
}
