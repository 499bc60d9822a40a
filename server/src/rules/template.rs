//! Text with `{name}` and `{@capture}` holes. Other braces are text.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(transparent)]
pub struct Template(pub String);

impl Template {
    fn holes(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        self.0.match_indices('{').filter_map(|(start, _)| {
            let name = self.0[start + 1..].split_once('}')?.0;
            let word = name.strip_prefix('@').unwrap_or(name);
            let is_name = word.starts_with(|c: char| c.is_ascii_lowercase())
                && word
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
            is_name.then_some((start..start + name.len() + 2, name))
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.holes().map(|(_, name)| name)
    }

    pub fn try_fill<E>(
        &self,
        mut value: impl FnMut(&str) -> Result<String, E>,
    ) -> Result<String, E> {
        let (mut text, mut copied) = (String::new(), 0);
        for (range, name) in self.holes() {
            text += &self.0[copied..range.start];
            text += &value(name)?;
            copied = range.end;
        }
        Ok(text + &self.0[copied..])
    }

    pub fn fill(&self, mut value: impl FnMut(&str) -> String) -> String {
        let Ok(text) = self.try_fill(|name| Ok::<_, std::convert::Infallible>(value(name)));
        text
    }
}
