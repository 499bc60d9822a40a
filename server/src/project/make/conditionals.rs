//! `ifeq` and its kin. Where one is unknown, both arms are read.

use super::expand::{Piece, Scope, Variable};
use super::lines::{find_outside, first_word, without_comment};
use super::makefile::{Makefile, Text};
use crate::project::mentions_debug;
use crate::project::partial::{self, UNSET};

impl Makefile<'_> {
    pub fn conditional(&mut self, condition: &str, index: usize, text: &Text) {
        let next = text.lines[index].next_part;
        let body = |makefile: &mut Self| makefile.run(index + 1..next, text);
        let otherwise =
            |makefile: &mut Self| match first_word(&without_comment(&text.lines[next].text)) {
                ("else", "") => makefile.run(next + 1..text.lines[next].next_part, text),
                ("else", condition) if makefile.budget.step(makefile.depth) => {
                    makefile.depth += 1;
                    makefile.conditional(condition, next, text);
                    makefile.depth -= 1;
                }
                _ => {}
            };
        let guards_debug =
            text.lines[index..].iter().take(5).any(|line| mentions_debug(&line.text));
        match self.holds(condition, guards_debug) {
            _ if next == 0 => {}
            Some(true) => body(self),
            Some(false) => otherwise(self),
            None => {
                self.doubtful_depth += 1;
                let [a, b] = [&body as &dyn Fn(&mut Self), &otherwise].map(|arm| {
                    self.variables.begin();
                    arm(self);
                    self.variables.undo()
                });
                self.doubtful_depth -= 1;
                self.variables.merge(&a, &b, |_, a, b| Variable::either(a, b));
            }
        }
    }

    /// An unset variable is empty, as it is for plain `make`.
    fn holds(&mut self, condition: &str, guards_debug: bool) -> Option<bool> {
        let (keyword, operands) = first_word(condition);
        let (left, right) = match operands.trim_end() {
            name if keyword.ends_with("def") => (format!("$({name})"), ""),
            pair if pair.starts_with('(') => {
                let inside = pair.get(1..pair.len() - 1)?;
                let comma = find_outside(inside, &[','])?;
                (inside[..comma].trim().to_owned(), inside[comma + 1..].trim())
            }
            quoted => {
                let mut parts = quoted.split(['"', '\'']).skip(1).step_by(2);
                (parts.next()?.to_owned(), parts.next()?)
            }
        };
        let value = |text: &str| {
            let value = Scope::new(self).expand(text);
            let value = if self.lacks_include { value } else { value.replace(UNSET, "") };
            partial::known(value.trim()).map(str::to_owned)
        };
        // `ifdef` asks for text, whatever that expands to.
        let has_text = |variable: &Variable| {
            let is_text =
                |piece: &Piece| matches!(piece, Piece::Text(text) if !text.trim().is_empty());
            !variable.is_simple && variable.pieces.iter().any(is_text)
        };
        let is_defined =
            keyword.ends_with("def") && self.variables.get(operands.trim()).is_some_and(has_text);
        let are_equal = !is_defined && value(&left)? == value(right)?;
        let (subject, literal) =
            if right.contains('$') { (right, left.as_str()) } else { (left.as_str(), right) };
        let name = subject.trim_start_matches("$(strip ").trim_matches(['$', '(', ')', '{', '}']);
        if (guards_debug || is_debug_word(condition))
            && !name.contains(' ')
            && !literal.contains('$')
        {
            let other = match literal {
                "1" => "0",
                "release" => "debug",
                _ => "1",
            };
            let switch = (name.to_owned(), if are_equal { other } else { literal }.to_owned());
            if self.switches.len() < super::MAX_VARIANTS && !self.switches.contains(&switch) {
                self.switches.push(switch);
            }
        }
        Some(are_equal == ["ifeq", "ifndef"].contains(&keyword))
    }
}

pub fn is_debug_word(text: &str) -> bool {
    ["debug", "dbg"].iter().any(|word| text.to_lowercase().contains(word))
}
