//! What `ptxas -v` and `nvlink -v` say each kernel uses.

use rustc_hash::FxHashSet;

use super::command::Command;
use super::jobs::Job;
use crate::text::{clipped, pattern};
use crate::toolchain::{Arch, arch_in};

/// Bounds the table. Kernels that are at a resource limit matter more, and may fill twice this.
const MAX_KERNELS: usize = 10_000;
const MAX_NAME_BYTES: usize = 4 << 20;
const MAX_UNFINISHED: usize = 8;

const CONSTANT_BANK_BYTES: u64 = 64 << 10;

/// Sizes are in bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kernel {
    /// Mangled.
    pub name: String,
    pub arch: Option<Arch>,
    pub source: Option<String>,
    pub registers: u64,
    pub shared: u64,
    /// Its own: parameters and literals.
    pub constant: u64,
    /// The `__constant__` data of its file.
    pub file_constant: u64,
    /// The stack frame, or what old releases call `lmem`.
    pub local: u64,
    pub spill_stores: u64,
    pub spill_loads: u64,
    /// From `-maxrregcount`.
    pub register_cap: Option<u64>,
}

impl Kernel {
    /// The resources of which it can have no more.
    pub fn at_limit(&self) -> Vec<&'static str> {
        let (registers, shared) = match self.arch.map(|arch| arch.number) {
            Some(..20) => (124, 16 << 10),
            Some(20..=30) => (63, 48 << 10),
            _ => (255, 48 << 10),
        };
        let limits = [
            // A kernel spills when it has run out of registers, whatever set their number.
            (
                "registers",
                self.registers >= self.register_cap.unwrap_or(registers).min(registers)
                    || self.spill_stores > 0,
            ),
            ("shared", self.shared >= shared),
            ("constant", self.constant.max(self.file_constant) >= CONSTANT_BANK_BYTES),
            ("local", self.local >= if registers == 124 { 16 << 10 } else { 512 << 10 }),
        ];
        limits.into_iter().filter(|(_, is_reached)| *is_reached).map(|(name, _)| name).collect()
    }
}

/// The kernels that the output of one compile reports.
pub fn kernels(output: &str) -> Vec<Kernel> {
    let mut progress = Progress::default();
    let mut table = Table::default();
    for line in output.lines() {
        progress.read(line, None, &mut table);
    }
    table.kernels
}

/// Where one job's output has got to.
#[derive(Default)]
pub struct Progress {
    /// Parallel jobs mix their lines; the last one is the one that was named last.
    unfinished: Vec<Kernel>,
    file_constant: u64,
    /// The properties that follow are a device function's.
    is_in_callee: bool,
}

impl Progress {
    /// The kernel that was started and not finished.
    pub fn take_unfinished(&mut self) -> Option<Kernel> {
        let last = self.unfinished.pop();
        self.unfinished.clear();
        last
    }

    /// Takes in a line, if it is one of the report's. `job` gives the compile that is certainly
    /// running.
    pub fn read(&mut self, line: &str, job: Option<&Job>, table: &mut Table) -> bool {
        let label = pattern!(r"^(?:\w+ ?: )?(?:ptxas|nvlink) +info *: *").find(line);
        let Some(text) = label
            .map(|found| &line[found.end()..])
            .or(line.contains("bytes stack frame").then_some(line))
        else {
            return false;
        };
        if let Some(rest) = text.strip_prefix("Compiling entry function ") {
            let mut quoted = rest.split(['\'', '`']).filter(|part| !part.is_empty());
            self.start(
                quoted.next().unwrap_or_default(),
                quoted.find_map(|part| part.parse().ok()),
                job,
            );
        } else if let Some(rest) = text.strip_prefix("Function properties for ") {
            let name =
                rest.split([' ', '\'', ':']).find(|part| !part.is_empty()).unwrap_or_default();
            let known = self.unfinished.iter().rposition(|kernel| kernel.name == name);
            self.is_in_callee = known.is_none();
            if let Some(index) = known {
                self.unfinished[index..].rotate_left(1);
            } else if line.contains("nvlink ") {
                self.start(name, arch_in(rest), None);
            }
        } else if text.contains("gmem") {
            self.file_constant = amounts(text)
                .filter(|(_, unit)| unit.starts_with("cmem"))
                .map(|(bytes, _)| bytes)
                .max()
                .unwrap_or(0);
        } else if text.contains(" registers") {
            if let Some(mut kernel) = self.unfinished.pop() {
                record(&mut kernel, text);
                table.add(kernel);
            }
        } else if let Some(kernel) = self.unfinished.last_mut()
            && !self.is_in_callee
        {
            record(kernel, text);
        }
        true
    }

    fn start(&mut self, name: &str, arch: Option<Arch>, job: Option<&Job>) {
        if self.unfinished.len() == MAX_UNFINISHED {
            self.unfinished.remove(0);
        }
        let cap = |job: &Job| Command::of_nvcc(job.command.as_deref()?)?.max_registers();
        self.is_in_callee = false;
        self.unfinished.push(Kernel {
            name: clipped(name, 16 << 10),
            arch,
            source: job.and_then(|job| job.source.clone()),
            file_constant: self.file_constant,
            register_cap: job.and_then(cap),
            ..Kernel::default()
        });
    }
}

/// Each number with its unit. Old releases write a size as a sum, such as `20+16 bytes smem`.
fn amounts(text: &str) -> impl Iterator<Item = (u64, &str)> {
    text.split(',').filter_map(|part| {
        let (sum, unit) =
            part[part.find(|character: char| character.is_ascii_digit())?..].split_once(' ')?;
        let terms = sum.split('+').map(|term| term.parse::<u32>().ok().map(u64::from));
        Some((terms.sum::<Option<u64>>()?, unit.trim_start_matches("bytes ")))
    })
}

fn record(kernel: &mut Kernel, text: &str) {
    for (amount, unit) in amounts(text) {
        match unit {
            _ if unit.starts_with("registers") => kernel.registers = amount,
            _ if unit.starts_with("smem") => kernel.shared = amount,
            _ if unit.starts_with("cmem") => kernel.constant += amount,
            _ if unit.starts_with("spill stores") => kernel.spill_stores = amount,
            _ if unit.starts_with("spill loads") => kernel.spill_loads = amount,
            _ if unit.starts_with("lmem") || unit.contains("stack") => {
                kernel.local = kernel.local.max(amount)
            }
            _ => {}
        }
    }
}

#[derive(Default)]
pub struct Table {
    pub kernels: Vec<Kernel>,
    pub omitted: u64,
    seen: FxHashSet<u64>,
    name_bytes: usize,
}

impl Table {
    fn add(&mut self, mut kernel: Kernel) {
        // A tool's summary repeats the lines without the command, so what the command gave is left
        // out of the hash.
        let origin = (kernel.source.take(), kernel.register_cap.take());
        let identity = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &kernel);
        (kernel.source, kernel.register_cap) = origin;
        if self.seen.contains(&identity) {
            return;
        }
        let room = if kernel.at_limit().is_empty() { 1 } else { 2 };
        if self.kernels.len() >= room * MAX_KERNELS || self.name_bytes >= room * MAX_NAME_BYTES {
            self.omitted += 1;
            return;
        }
        self.seen.insert(identity);
        self.name_bytes += kernel.name.len() + kernel.source.as_ref().map_or(0, String::len);
        self.kernels.push(kernel);
    }
}
