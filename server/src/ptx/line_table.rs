//! Reads the line information of PTX, which leads from its lines to those of the source.

use rustc_hash::FxHashMap;

use crate::text::pattern;

/// A file's number in the PTX, and a line of it, counted from 1.
type Location = (usize, usize);

#[derive(Default)]
pub struct LineTable<'a> {
    files: FxHashMap<usize, &'a str>,
    /// One for each `.loc`, in order.
    entries: Vec<Entry>,
    /// Each function's symbol, and the index of its first entry.
    functions: Vec<(&'a str, usize)>,
    /// The lines of the PTX that start an inline asm statement or a call.
    asm_and_calls: Vec<usize>,
}

struct Entry {
    /// Counted from 1.
    ptx_line: usize,
    location: Location,
    /// The index of the entry for the call through which this code was inlined.
    caller: Option<usize>,
}

impl<'a> LineTable<'a> {
    pub fn of(ptx: &'a str) -> Self {
        let mut table = Self::default();
        let mut latest: FxHashMap<[usize; 3], usize> = FxHashMap::default();
        for (ptx_line, line) in (1..).zip(ptx.lines()) {
            if let Some(symbol) = function_symbol(line) {
                table.functions.push((symbol, table.entries.len()));
            }
            if starts_asm_or_call(line) {
                table.asm_and_calls.push(ptx_line);
            }
            match line.trim_start().split_once(char::is_whitespace) {
                Some((".file", rest)) => table.files.extend(numbered_file(rest)),
                Some((".loc", rest)) => {
                    let Some(own) = numbers(rest) else { continue };
                    let call = rest.split_once("inlined_at").and_then(|(_, call)| numbers(call));
                    let caller = call.map(|call| match latest.get(&call) {
                        Some(&known) => known,
                        None => table.add(ptx_line, call, None),
                    });
                    latest.insert(own, table.add(ptx_line, own, caller));
                }
                _ => {}
            }
        }
        table
    }

    fn add(
        &mut self,
        ptx_line: usize,
        [file, line, _]: [usize; 3],
        caller: Option<usize>,
    ) -> usize {
        self.entries.push(Entry { ptx_line, location: (file, line), caller });
        self.entries.len() - 1
    }

    fn place(&self, entry: &Entry) -> Option<(&'a str, usize)> {
        let (file, line) = entry.location;
        Some((self.files.get(&file)?, line))
    }

    /// Each file and line that has left code, perhaps more than once.
    pub fn places(&self) -> impl Iterator<Item = (&'a str, usize)> {
        self.entries.iter().filter_map(|entry| self.place(entry))
    }

    /// Those of the places that have left an inline asm statement or a call.
    pub fn places_of_asm_and_calls(&self) -> impl Iterator<Item = (&'a str, usize)> {
        self.asm_and_calls.iter().flat_map(|&ptx_line| self.sources_of(ptx_line))
    }

    pub fn symbols(&self) -> impl Iterator<Item = &'a str> {
        self.functions.iter().map(|&(symbol, _)| symbol)
    }

    /// The file that defines a function, and the first and the last of its lines that left code.
    pub fn extent_of(&self, symbol: &str) -> Option<(&'a str, usize, usize)> {
        // A prototype may come before the definition.
        let index = self.functions.iter().rposition(|&(known, _)| known == symbol)?;
        let end = self.functions.get(index + 1).map_or(self.entries.len(), |&(_, next)| next);
        let entries = self.entries[self.functions[index].1..end].iter();
        let mut own = entries.filter(|it| it.caller.is_none()).filter_map(|it| self.place(it));
        let (file, first) = own.next()?;
        let last = own.filter(|&(other, _)| other == file).map(|(_, line)| line).max();
        Some((file, first, last.unwrap_or(first).max(first)))
    }

    /// Where a line of the PTX is written, and then the calls through which it was inlined.
    pub fn sources_of(&self, ptx_line: usize) -> impl Iterator<Item = (&'a str, usize)> {
        let last = self.entries.partition_point(|entry| entry.ptx_line <= ptx_line).checked_sub(1);
        let chain = std::iter::successors(last, |&index| self.entries[index].caller);
        chain.filter_map(|index| self.place(&self.entries[index]))
    }
}

/// The name in the first line of a kernel, a function or a prototype.
pub(super) fn function_symbol(line: &str) -> Option<&str> {
    if !line.starts_with('.') {
        return None;
    }
    let head = pattern!(r"^(?:\.\w+\s+)*\.(?:entry|func)\s*(?:\([^)]*\)\s*)?([\w$]+)");
    Some(head.captures(line)?.get(1)?.as_str())
}

fn starts_asm_or_call(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("call") || matches!(line, "// begin inline asm" | "// inline asm")
}

/// `2 "name"`, which a time and a size may follow.
fn numbered_file(text: &str) -> Option<(usize, &str)> {
    let (number, rest) = text.split_once('"')?;
    Some((number.trim().parse().ok()?, rest.rsplit_once('"')?.0))
}

/// A file, a line and a column.
fn numbers(text: &str) -> Option<[usize; 3]> {
    let mut words = text.split(',').next()?.split_whitespace().map(|word| word.parse().ok());
    Some([words.next()??, words.next()??, words.next()??])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inlined_code_leads_to_its_own_line_and_then_to_each_call() {
        let ptx = "\t.loc 1 9 3\n\
                   \t.loc 1 4 5, function_name $L__a, inlined_at 1 9 3\n\
                   \t.loc 2 70 1, function_name $L__b, inlined_at 1 4 5\n\
                   \ttrap;\n\
                   \t.loc 1 10 1\n\
                   \tret;\n\
                   \t.file\t1 \"a b.cu\", 12, 34\n\
                   \t.file\t2 \"lib.h\"\n";
        let table = LineTable::of(ptx);
        let sources = |line| Vec::from_iter(table.sources_of(line));
        assert_eq!(sources(4), [("lib.h", 70), ("a b.cu", 4), ("a b.cu", 9)]);
        assert_eq!(sources(6), [("a b.cu", 10)]);
        assert_eq!(sources(0), []);
        assert_eq!(table.places().count(), 4);
    }
}
