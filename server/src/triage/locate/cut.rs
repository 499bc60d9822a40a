//! Takes a culprit out of the user's texts, to see what fails behind it.

use super::Located;
use crate::text::Span;
use crate::triage::copies::Texts;
use crate::triage::outline::{Kind, Outline};

impl Located {
    /// The texts without the first culprit, or where other code depends on that, without the bodies
    /// that lead to it.
    pub fn cut_out(&self, texts: &Texts) -> Texts {
        let mut texts = texts.clone();
        let Some(culprit) = self.culprits.first().map(|culprit| &culprit.span) else {
            return texts;
        };
        if cut(culprit, true, &mut texts) {
            return texts;
        }
        let mut has_cut_a_body = false;
        for line in &self.bodies {
            has_cut_a_body |= cut(line, true, &mut texts);
        }
        if !has_cut_a_body {
            cut(culprit, false, &mut texts);
        }
        texts
    }
}

/// Takes out the smallest piece at a place that nothing else depends on: a statement or a body, if
/// `is_in_body`.
fn cut(place: &Span, is_in_body: bool, texts: &mut Texts) -> bool {
    let text = texts.get(place.path()).unwrap_or(&place.source.text).clone();
    let outline = Outline::of(&text);
    let innermost =
        outline.pieces.iter().rposition(|piece| piece.range.contains(&place.range.start));
    let can_go = |&piece: &usize| match outline.pieces[piece].kind {
        Kind::Statement => outline.name(piece).is_none() && !outline.has(piece, &["return"]),
        Kind::Body => outline.can_empty(piece),
        Kind::Namespace => false,
        _ => !is_in_body,
    };
    let Some(piece) = innermost.and_then(|piece| outline.ancestors(piece).find(can_go)) else {
        return false;
    };
    texts.insert(place.path().to_owned(), outline.without([piece]));
    true
}
