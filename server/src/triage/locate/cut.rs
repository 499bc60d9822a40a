//! Takes a culprit out of the user's texts, to see what fails behind it.

use super::Located;
use crate::text::Span;
use crate::triage::copies::Texts;
use crate::triage::outline::{Kind, Outline};

impl Located {
    /// The texts without the first culprit, or where other code depends on that, without the bodies that lead to it.
    pub fn cut_out(&self, texts: &Texts) -> Texts {
        let mut texts = texts.clone();
        let Some(culprit) = self.culprits.first().map(|culprit| &culprit.span) else {
            return texts;
        };
        if !cut(culprit, true, &mut texts)
            && self.bodies.iter().filter(|line| cut(line, true, &mut texts)).count() == 0
        {
            cut(culprit, false, &mut texts);
        }
        texts
    }
}

/// Takes out the smallest piece at a place that nothing else depends on: a statement or a body, if `is_in_body`.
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
    let piece = innermost.and_then(|piece| outline.ancestors(piece).find(can_go));
    texts.extend(piece.map(|piece| (place.path().to_owned(), outline.without([piece]))));
    piece.is_some()
}
