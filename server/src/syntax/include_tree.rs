//! A file with all that it includes. Most headers are expanded apart, so that units can share them.

use std::sync::Arc;

use super::expansion::Expansion;
use super::inclusion::{Inclusion, SectionId};
use super::macros::Macros;
use super::splice::{Splice, Splices};
use super::split::Namespace;
use super::{Gap, GapKind, limits};
use crate::text::Span;

/// Each inclusion is listed after the ones that it includes, so the root is the last.
#[derive(Clone, Copy)]
pub struct IncludeTree<'a>(pub &'a [Inclusion]);

impl<'a> IncludeTree<'a> {
    fn root(self) -> &'a Inclusion {
        &self.0[self.0.len() - 1]
    }

    /// What the root itself includes, in order.
    fn headers(self) -> impl Iterator<Item = Self> {
        let (below, depth) = (&self.0[..self.0.len() - 1], self.root().depth + 1);
        below.split_inclusive(move |inclusion| inclusion.depth == depth).map(Self)
    }

    /// Adds the expansions of the files with code, each after those of its headers. `outer` is the
    /// namespace in which the root is included.
    pub fn expand(
        self,
        macros: &Macros,
        outer: &Namespace,
        expansions: &mut Vec<Arc<Expansion>>,
        gaps: &mut Vec<Gap>,
    ) {
        let root = self.root();
        let own = (!root.sections.is_empty()).then(|| root.expansion(macros, outer));
        let (mut inner, mut bytes) = (Vec::new(), root.file.source.text.len());
        for header in self.headers() {
            let at = header.root().included_at;
            // An unknown macro before a header may seem to begin a declaration too.
            if let Some(around) = own.as_ref().and_then(|own| own.item_around(at))
                && (around.has_open_bracket_at(at) || header.starts_with_brace())
            {
                if bytes + header.bytes() <= limits::SPLICED_BYTES {
                    bytes += header.bytes();
                    inner.push(header);
                    continue;
                }
                // A table of numbers is worth no gap.
                let text = &header.root().file.source.text;
                let is_for_device = around.has_device_qualifier()
                    || text.contains("<<<")
                    || text.contains("__device__");
                if is_for_device && text.contains('(') {
                    gaps.push(too_large_gap(Span::new(&root.file.source, at..at)));
                }
            }
            let namespace = own.as_ref().and_then(|own| own.namespaces.open_at(at));
            header.expand(macros, namespace.unwrap_or(outer), expansions, gaps);
        }
        if inner.is_empty() {
            expansions.extend(own);
        } else {
            expansions.push(spliced(root, &inner).expansion(macros, outer));
        }
    }

    fn starts_with_brace(self) -> bool {
        let Inclusion { file, sections, .. } = self.root();
        let first =
            sections.first().map(|id| file.outline().sections[id.index as usize].range.clone());
        first.is_some_and(|range| file.source.text[range].trim_start().starts_with('{'))
    }

    fn bytes(self) -> usize {
        self.0.iter().map(|inclusion| inclusion.file.source.text.len()).sum()
    }
}

fn too_large_gap(place: Span) -> Gap {
    let reason = "this header is too large to be read inside the declaration around it, so calls \
                  to and from its code are not followed";
    Gap::new(GapKind::Limit, place, reason)
}

/// One inclusion that reads a file with some of its headers in their places.
fn spliced(root: &Inclusion, headers: &[IncludeTree]) -> Inclusion {
    let mut splicer = Splicer {
        whole: Inclusion::new(&root.file, root.depth, root.included_at),
        splices: Vec::new(),
        length: root.file.source.text.len(),
    };
    splicer.read(root, 0, headers);
    Inclusion { splices: Splices(splicer.splices.into()), ..splicer.whole }
}

struct Splicer {
    whole: Inclusion,
    splices: Vec<Splice>,
    /// The last offset that is taken.
    length: usize,
}

impl Splicer {
    /// `file` is the number of the inclusion's file in a `SectionId`.
    fn read(&mut self, inclusion: &Inclusion, file: u32, headers: &[IncludeTree]) {
        let mut headers = headers.iter().peekable();
        for (section, &state) in inclusion.sections.iter().zip(&inclusion.macro_states) {
            let start = inclusion.file.outline().sections[section.index as usize].range.start;
            while let Some(&header) = headers.next_if(|it| it.root().included_at < start) {
                self.splice(header, file);
            }
            self.whole.sections.push(SectionId { file, ..*section });
            self.whole.macro_states.push(state);
        }
        for &header in headers {
            self.splice(header, file);
        }
    }

    fn splice(&mut self, header: IncludeTree, includer: u32) {
        let (root, source) = (header.root(), Arc::clone(&header.root().file.source));
        let included_at = match (includer as usize).checked_sub(1) {
            Some(outer) => self.splices[outer].included_at,
            None => root.included_at as u32,
        };
        let base = self.length + 1;
        self.length = base + source.text.len();
        self.splices.push(Splice { source, base: base as u32, included_at });
        self.whole.spliced.push(Arc::clone(&root.file));
        self.read(root, self.splices.len() as u32, &Vec::from_iter(header.headers()));
    }
}
