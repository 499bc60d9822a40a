//! An edit inside the body of one declaration. Typing mostly makes these, and only that declaration
//! is expanded again.

use std::ops::Range;
use std::sync::Arc;

use super::outline::{Content, Section};
use super::token::{Spelling, Token};
use super::{SourceFile, limits};
use crate::text::Source;

/// The one stretch in which two texts differ.
pub struct Difference {
    /// In the earlier text.
    pub replaced: Range<usize>,
    pub new_end: usize,
}

impl Difference {
    pub fn between(old: &str, new: &str) -> Self {
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let start = common_start(old, new);
        let tail = common_end(&old[start..], &new[start..]);
        Self { replaced: start..old.len() - tail, new_end: new.len() - tail }
    }

    /// Where an offset outside the replaced text is now.
    pub fn shift(&self, offset: usize) -> usize {
        if offset <= self.replaced.start {
            offset
        } else {
            (offset + self.new_end).saturating_sub(self.replaced.end)
        }
    }
}

/// How a version of a file differs from an earlier one, when its directives do not.
pub struct Revision<'a> {
    pub source: &'a Arc<Source>,
    difference: Difference,
    /// The text around the edit that a fact about another declaration may look at.
    surroundings: Range<usize>,
}

/// How many lines above a declaration a fact may look.
pub const NEARBY_LINES: usize = 2;

impl<'a> Revision<'a> {
    pub fn between(earlier: &SourceFile, file: &'a SourceFile) -> Option<Self> {
        let (old, new) = (earlier.source.text.as_bytes(), file.source.text.as_bytes());
        // Only a file this large can reach a limit on tokens, and that needs a full expansion.
        if old.len().max(new.len()) > limits::ITEM_TOKENS {
            return None;
        }
        let difference = Difference::between(&earlier.source.text, &file.source.text);
        let Range { start, end } = difference.replaced;
        let surroundings = surroundings(old, new, &difference);
        let this = Self { source: &file.source, difference, surroundings };

        let (before, after) = (&earlier.outline().sections, &file.outline().sections);
        let is_code = |section: &Section| matches!(section.content, Content::Code { .. });
        let holds_edit = |section: &Section| {
            is_code(section) && section.range.start < start && end < section.range.end
        };
        let is_alike = |(a, b): (&Section, &Section)| {
            b.range == (this.shift(a.range.start)..this.shift(a.range.end))
        };
        let has_same_outline = before.len() == after.len()
            && before.iter().any(holds_edit)
            && before.iter().zip(after).all(is_alike);
        has_same_outline.then_some(this)
    }

    pub fn shift(&self, offset: usize) -> usize {
        self.difference.shift(offset)
    }

    pub fn is_near(&self, range: &Range<usize>) -> bool {
        range.start <= self.surroundings.end && self.surroundings.start <= range.end
    }

    pub fn lies_in(&self, body: &Range<u32>) -> bool {
        let replaced = &self.difference.replaced;
        body.start as usize <= replaced.start && replaced.end <= body.end as usize
    }
}

/// Facts look at the lines around a declaration only for characters outside ASCII, which nvcc may
/// copy into the PTX.
fn surroundings(old: &[u8], new: &[u8], difference: &Difference) -> Range<usize> {
    let Range { start, end } = difference.replaced;
    let above = memchr::memrchr_iter(b'\n', &old[..start]).nth(NEARBY_LINES).unwrap_or(0);
    let below =
        memchr::memchr_iter(b'\n', &old[end..]).nth(NEARBY_LINES).map_or(old.len(), |at| end + at);
    if old[above..below].is_ascii() && new[start..difference.new_end].is_ascii() {
        start..end
    } else {
        above..below
    }
}

/// Blocks of this size are compared many times faster than their single bytes.
const BLOCK: usize = 256;

fn common_start(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK));
    let length = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    length + a[length..].iter().zip(&b[length..]).take_while(|(a, b)| a == b).count()
}

fn common_end(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK));
    let length = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    let bytes = a.iter().rev().skip(length).zip(b.iter().rev().skip(length));
    length + bytes.take_while(|(a, b)| a == b).count()
}

/// From a declaration's first brace to its last token, if no macro makes those and all its brackets
/// are paired.
pub fn body_of(tokens: &[Token]) -> Option<Range<u32>> {
    let is_plain = |token: &&Token| matches!(token.spelling, Spelling::Plain);
    let (brace, last) = (
        tokens.iter().filter(is_plain).find(|token| token.is("{"))?,
        tokens.last().filter(is_plain)?,
    );
    let mut closers = Vec::new();
    for token in tokens {
        match *token.text.as_bytes() {
            [b'('] => closers.push(b')'),
            [b'['] => closers.push(b']'),
            [b'{'] => closers.push(b'}'),
            [closer @ (b')' | b']' | b'}')] if closers.pop() != Some(closer) => return None,
            _ => {}
        }
    }
    closers.is_empty().then_some(brace.site.end..last.site.start)
}

#[cfg(test)]
mod tests {
    use super::super::{Headers, Include, Unit};
    use super::*;
    use crate::text::Encoding;
    use crate::toolchain::Target;

    const FILE: &str = "#define TWICE(x) ((x) + (x))\n#define OPEN namespace hidden {\n\
        namespace outer {\nusing namespace std;\n\
        struct Pair { int a, b; __device__ int sum() const { return a + b; } };\n\
        #pragma pack(1)\ntemplate <int N> __global__ void fill(int* out) {\n  \
        namespace cg = groups;\n\
        #pragma unroll\n  for (int i = 0; i < N; ++i) out[i] = TWICE(i);\n\
        #if __CUDA_ARCH__ >= 800\n  out[0] = 1;\n#else\n  out[0] = 2;\n#endif\n}\n}\n\
        OPEN int table[] = {1, 2, 3}; }\n#define LATE 4\n\
        TEST(suite, case) { /* note */ run(\"{\", LATE); }\n\
        void last() { fill<LATE><<<1, 1>>>(0); }\n";

    const TYPED: [&str; 24] = [
        "",
        "x",
        " ",
        "\n",
        ";",
        "{",
        "}",
        "(",
        ")",
        "} void f() {",
        "/*",
        "*/",
        "//",
        "\"",
        "\\",
        "\n#if 0\n",
        "struct ",
        "TWICE(",
        "OPEN",
        "using ns::y;",
        "__shared__ ",
        "_Pragma(\"pack(2)\")",
        "extern template ",
        "__CUDA_ARCH__",
    ];

    struct NoHeaders;

    impl Headers for NoHeaders {
        fn find(&self, _: &Include) -> Result<Option<Arc<SourceFile>>, String> {
            Ok(None)
        }
    }

    fn version(earlier: Option<&Arc<SourceFile>>, text: &str) -> (Arc<SourceFile>, Vec<Unit>) {
        let file = SourceFile::after(earlier, Source::new("a.cu", text, Encoding::Utf8));
        let units = Target::default()
            .passes()
            .into_iter()
            .map(|pass| Unit::new(&file, pass, &NoHeaders))
            .collect();
        (file, units)
    }

    #[test]
    fn an_edit_anywhere_expands_as_a_fresh_file_does() {
        let (earlier, _) = version(None, FILE);
        for at in 0..FILE.len() {
            // Each place gets two of the texts, one in place of a byte.
            for turn in 0..2 {
                let end = FILE.len().min(at + turn);
                let text =
                    [&FILE[..at], TYPED[(at * 5 + turn * 7) % TYPED.len()], &FILE[end..]].concat();
                let (file, revised) = version(Some(&earlier), &text);
                let fresh = SourceFile::new(Arc::clone(&file.source));
                for (revised, pass) in revised.iter().zip(Target::default().passes()) {
                    let fresh = Unit::new(&fresh, pass, &NoHeaders);
                    assert_eq!(revised.expansions.len(), fresh.expansions.len());
                    assert!(
                        revised
                            .expansions
                            .iter()
                            .zip(&fresh.expansions)
                            .all(|(a, b)| a.is_same_as(b)),
                        "{text}"
                    );
                }
            }
        }
    }

    #[test]
    fn what_was_found_in_other_declarations_outlives_an_edit() {
        let (earlier, before) = version(None, FILE);
        for item in before[0].items() {
            item.candidate_nodes(0, || [(1, 1)].into_iter().collect());
        }
        let kept_after = |typed: &str| -> Vec<bool> {
            let (_, after) = version(Some(&earlier), &FILE.replace("a + b", typed));
            after[0]
                .items()
                .map(|item| !item.candidate_nodes(0, Default::default).is_empty())
                .collect()
        };
        assert_eq!(kept_after("a - b + 1"), [true, false, true, true, true, true]);
        assert_eq!(kept_after("a /* é */"), [false, false, false, true, true, true]);
    }
}
