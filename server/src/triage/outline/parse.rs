//! Cuts tokens into pieces.

use std::ops::Range;

use super::names::{Tokens, is_type_keyword};
use super::{Kind, Piece, Token};
use crate::syntax::Cursor;

/// Deeper code stays in one piece, so that no text overflows the stack.
const MAX_DEPTH: usize = 100;

pub fn pieces(tokens: &[Token]) -> Vec<Piece> {
    let mut parser = Parser {
        tokens: Tokens::new(tokens),
        pieces: Vec::new(),
        owners: vec![None; tokens.len()],
        open: Vec::new(),
        depth: 0,
    };
    parser.declarations(0..tokens.len());
    for (token, owner) in parser.owners.into_iter().enumerate() {
        if let Some(owner) = owner {
            parser.pieces[owner].own.push(token);
        }
    }
    parser.pieces
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    pieces: Vec<Piece>,
    owners: Vec<Option<usize>>,
    /// The pieces that are being read, outermost first.
    open: Vec<usize>,
    depth: usize,
}

/// What the start of a declaration has shown.
#[derive(Default)]
struct Head {
    /// The word before its parameters.
    name: Option<usize>,
    has_parameters: bool,
    is_operator: bool,
    has_member_initializers: bool,
    type_keyword: Option<usize>,
    assignment: Option<usize>,
    members: Option<usize>,
}

impl Parser<'_> {
    /// Adds a piece. `read` adds its children, and gives the token after it.
    fn piece(&mut self, kind: Kind, start: usize, read: impl FnOnce(&mut Self) -> usize) -> usize {
        let index = self.pieces.len();
        let parent = self.open.last().copied();
        self.pieces.push(Piece {
            kind,
            range: 0..0,
            parent,
            end: 0,
            declares: Vec::new(),
            scope: 0..usize::MAX,
            own: Vec::new(),
        });
        self.open.push(index);
        let end = read(self).min(self.owners.len());
        self.open.pop();
        for owner in &mut self.owners[start.min(end)..end] {
            owner.get_or_insert(index);
        }
        let all = self.tokens.all;
        let first = all.get(start).map_or(0, |token| token.pragma.unwrap_or(token.at));
        let last = all[..end].last().map_or(0, |token| token.at + token.text.len());
        self.pieces[index].range = first.min(last)..last;
        self.pieces[index].end = self.pieces.len();
        end
    }

    fn declare(&mut self, names: Vec<usize>) {
        if let Some(&index) = self.open.last() {
            self.pieces[index].declares = names;
        }
    }

    fn each(&mut self, range: Range<usize>, mut read: impl FnMut(&mut Self, usize) -> usize) {
        self.depth += 1;
        let mut at = range.start;
        while at < range.end && self.depth < MAX_DEPTH {
            at = read(self, at).max(at + 1);
        }
        self.depth -= 1;
    }

    fn declarations(&mut self, range: Range<usize>) {
        self.each(range.clone(), |parser, at| match parser.tokens.text(at) {
            "public" | "private" | "protected" if parser.tokens.text(at + 1) == ":" => at + 2,
            ";" | "}" => at + 1,
            _ => parser.declaration(at, range.end),
        });
    }

    fn declaration(&mut self, start: usize, limit: usize) -> usize {
        let (mut head, mut at, mut previous) = (Head::default(), start, None);
        while at < limit && self.tokens.text(at) != ";" {
            let tokens = &self.tokens;
            match tokens.text(at) {
                _ if head.assignment.is_some() || tokens.is_attribute(at) => {}
                "operator" => {
                    head.is_operator = true;
                    at = (at + 2..limit).find(|&token| tokens.text(token) == "(").unwrap_or(limit);
                    continue;
                }
                "=" => head.assignment = Some(at),
                "(" if !head.has_parameters => {
                    (head.has_parameters, head.name) = (
                        true,
                        previous.filter(|&token| tokens.is_word(token) && !head.is_operator),
                    );
                }
                ":" => head.has_member_initializers = head.has_parameters,
                "{" if self.opens_namespace(start, at) => return self.namespace(start, at),
                "{" if head.has_parameters && !self.is_value_in_head(&head, at) => {
                    return self.function(start, at, &head);
                }
                "{" if head.type_keyword.is_some_and(|token| tokens.text(token) != "enum") => {
                    head.members = head.members.or(Some(at))
                }
                word if is_type_keyword(word) => head.type_keyword = head.type_keyword.or(Some(at)),
                _ => {}
            }
            previous = Some(at);
            at = self.tokens.after_phrase(at);
        }
        let end = (at + 1).min(limit);
        let kind = if head.members.is_some() { Kind::Record } else { Kind::Declaration };
        self.piece(kind, start, |parser| {
            let mut names = parser.tokens.declared(start..end);
            let is_variable = names.len() == 1 && !head.has_parameters && head.members.is_none();
            if names.is_empty() {
                names.extend(head.name);
            }
            parser.declare(names);
            if let Some(open) = head.members {
                parser.declarations(parser.tokens.inside(open));
            }
            if let Some(assignment) = head.assignment
                && is_variable
                && parser.can_drop_value(start..end)
            {
                parser.piece(Kind::Initializer, assignment, |_| end - 1);
            }
            end
        })
    }

    fn can_drop_value(&self, declaration: Range<usize>) -> bool {
        let needs_value = |at| {
            matches!(
                self.tokens.text(at),
                "const" | "constexpr" | "auto" | "using" | "concept" | "namespace"
            )
        };
        !self.tokens.outer(declaration).any(needs_value)
    }

    fn opens_namespace(&self, start: usize, open: usize) -> bool {
        let is_linkage = self.tokens.text(start) == "extern"
            && open == start + 2
            && !self.tokens.is_word(start + 1);
        is_linkage || (start..open.min(start + 2)).any(|at| self.tokens.text(at) == "namespace")
    }

    /// Whether braces after the parameters belong to a member's initializer or to a constraint.
    fn is_value_in_head(&self, head: &Head, open: usize) -> bool {
        let follows_name = self.tokens.is_word(open - 1) || self.tokens.before(open) == ">";
        let is_followed = matches!(self.tokens.text(self.tokens.after(open)), "{" | "&&" | "||");
        head.has_member_initializers && follows_name || is_followed
    }

    fn namespace(&mut self, start: usize, open: usize) -> usize {
        self.piece(Kind::Namespace, start, |parser| {
            let is_name = |&at: &usize| {
                parser.tokens.is_word(at) && matches!(parser.tokens.before(at), "namespace" | "::")
            };
            parser.declare((start + 1..open).filter(is_name).collect());
            parser.declarations(parser.tokens.inside(open));
            parser.tokens.after(open)
        })
    }

    fn function(&mut self, start: usize, open: usize, head: &Head) -> usize {
        self.piece(Kind::Function, start, |parser| {
            parser.declare(head.name.into_iter().collect());
            let inside = parser.tokens.inside(open);
            parser.piece(Kind::Body, inside.start, |parser| {
                parser.block(open);
                inside.end
            });
            let mut end = parser.tokens.after(open);
            while parser.tokens.text(end) == "catch" {
                end = parser.tokens.after(parser.tokens.after(end + 1));
            }
            end
        })
    }

    fn block(&mut self, open: usize) -> usize {
        let inside = self.tokens.inside(open);
        self.each(inside.clone(), |parser, at| parser.statement(at, inside.end));
        self.tokens.after(open)
    }

    /// The statement that a keyword governs.
    fn branch(&mut self, at: usize, limit: usize) -> usize {
        self.depth += 1;
        let end = if self.depth < MAX_DEPTH { self.statement(at, limit) } else { limit };
        self.depth -= 1;
        end.min(limit)
    }

    fn statement(&mut self, start: usize, limit: usize) -> usize {
        let tokens = &self.tokens;
        let find = |text| tokens.outer(start..limit).find(|&at| tokens.text(at) == text);
        match tokens.text(start) {
            _ if start >= limit => limit,
            ";" => start + 1,
            "{" => self.block(start),
            // Labels stay, for the jumps to them.
            "case" => find(":").map_or(limit, |colon| colon + 1),
            _ if tokens.is_word(start) && tokens.text(start + 1) == ":" => start + 2,
            keyword @ ("if" | "for" | "while" | "switch") => {
                let is_if = keyword == "if";
                let condition = find("(").unwrap_or(limit);
                self.piece(Kind::Statement, start, |parser| {
                    let end = parser.branch(parser.tokens.after(condition), limit);
                    if is_if && parser.tokens.text(end) == "else" {
                        parser.branch(end + 1, limit)
                    } else {
                        end
                    }
                })
            }
            "do" => self.piece(Kind::Statement, start, |parser| {
                let end = parser.branch(start + 1, limit);
                (parser.tokens.after(end + 1) + 1).min(limit)
            }),
            "try" => self.piece(Kind::Statement, start, |parser| {
                let mut end = parser.branch(start + 1, limit);
                while end < limit && parser.tokens.text(end) == "catch" {
                    end = parser.branch(parser.tokens.after(end + 1), limit);
                }
                end
            }),
            _ => {
                let end = find(";").map_or(limit, |semicolon| semicolon + 1);
                self.simple_statement(start..end, limit)
            }
        }
    }

    fn simple_statement(&mut self, range: Range<usize>, limit: usize) -> usize {
        let index = self.pieces.len();
        self.piece(Kind::Statement, range.start, |parser| {
            parser.declare(parser.tokens.declared(range.clone()));
            // Braces that hold statements are a lambda's or a statement expression's.
            parser.each(range.clone(), |parser, at| {
                let tokens = &parser.tokens;
                let is_statement = |token| {
                    matches!(tokens.text(token), ";" | "if" | "for" | "while" | "switch" | "try")
                };
                if tokens.text(at) == "{" && tokens.outer(tokens.inside(at)).any(is_statement) {
                    parser.block(at)
                } else {
                    at + 1
                }
            });
            range.end
        });
        let block_end = self.tokens.all.get(limit).map_or(usize::MAX, |token| token.at);
        self.pieces[index].scope = self.pieces[index].range.start..block_end;
        range.end
    }
}
