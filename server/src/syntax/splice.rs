//! A header that is included inside a declaration, such as the methods of a class or the cases of a
//! `switch`, is read as a part of its includer. Its tokens get offsets past the end of that file.

use std::ops::Range;
use std::sync::Arc;

use crate::text::{Source, Span};

#[derive(Clone, Debug)]
pub struct Splice {
    pub source: Arc<Source>,
    /// What is added to its offsets.
    pub base: u32,
    /// Where the `#include` that leads to it stands in the includer.
    pub included_at: u32,
}

impl PartialEq for Splice {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && (self.base, self.included_at) == (other.base, other.included_at)
    }
}

/// Those of one file, by rising `base`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Splices(pub Arc<[Splice]>);

impl Splices {
    /// `None` for an offset of the includer itself.
    #[inline]
    pub fn holding(&self, offset: u32) -> Option<&Splice> {
        self.0[..self.0.partition_point(|splice| splice.base <= offset)].last()
    }

    pub fn are_in_one_file(&self, a: u32, b: u32) -> bool {
        let base = |offset| self.holding(offset).map(|splice| splice.base);
        base(a) == base(b)
    }

    /// A site as the includer sees it: all of a header stands at its `#include`.
    pub fn in_includer(&self, site: &Range<u32>) -> Range<u32> {
        self.holding(site.start).map_or(site.clone(), |it| it.included_at..it.included_at)
    }

    /// The file in which a site begins, and its range there.
    #[inline]
    pub fn locate<'a>(
        &'a self,
        includer: &'a Arc<Source>,
        site: Range<u32>,
    ) -> (&'a Arc<Source>, Range<usize>) {
        let (source, base) =
            self.holding(site.start).map_or((includer, 0), |it| (&it.source, it.base));
        (source, (site.start - base) as usize..site.end.saturating_sub(base) as usize)
    }

    /// Cut to the file in which it begins, since a macro's call may end in another.
    pub fn span(&self, includer: &Arc<Source>, site: Range<u32>) -> Span {
        let (source, range) = self.locate(includer, site);
        Span::new(source, range.start..range.end.min(source.text.len()))
    }
}
