//! Moves through C++ tokens, bracket by bracket. The checker and triage each implement it for their
//! own tokens.

use std::ops::Range;

use super::limits;

/// Positions are indices of tokens. Past either end there is no token, and no error.
pub trait Cursor {
    /// Empty where there is no token.
    fn text(&self, at: usize) -> &str;

    /// Whether it is a name or a keyword.
    fn is_word(&self, at: usize) -> bool;

    /// The bracket that closes the one at `open`.
    fn closing(&self, open: usize) -> Option<usize>;

    fn before(&self, at: usize) -> &str {
        self.text(at.wrapping_sub(1))
    }

    /// The next token; for an opening bracket, the one after its closing bracket.
    fn after(&self, at: usize) -> usize {
        let is_opening = matches!(self.text(at), "(" | "[" | "{");
        if is_opening { self.closing(at).unwrap_or(at) + 1 } else { at + 1 }
    }

    /// What stands between the bracket at `open` and its partner.
    fn inside(&self, open: usize) -> Range<usize> {
        open + 1..(self.after(open) - 1).max(open + 1)
    }

    /// The tokens of a range that are in none of its brackets.
    fn outer(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&at| Some(self.after(at)))
            .take_while(move |&at| at < range.end)
    }

    /// The token after the `>` that closes the template arguments opened at `open`.
    fn after_angles(&self, open: usize) -> Option<usize> {
        let (mut depth, mut at) = (0, open);
        while depth <= limits::BRACKET_DEPTH {
            super::budget::spend(1);
            match self.text(at) {
                "<" => depth += 1,
                ">" => depth -= 1,
                ">>" => depth -= 2,
                "(" | "[" => at = self.closing(at)?,
                // Braces are a value, as in `X<T{}>`, or else a body that shows `<` to be an
                // operator.
                "{" => {
                    at = self.closing(at).filter(|&close| {
                        matches!(self.text(close + 1), ">" | ">>" | "," | "." | "(")
                    })?
                }
                "" | ";" | "}" | ")" | "]" => return None,
                _ => {}
            }
            at += 1;
            if depth <= 0 {
                return Some(at);
            }
        }
        None
    }
}
