//! Leads from the operands of a function's instructions to the instructions that compute them.

use rustc_hash::FxHashMap;

use super::{Kind, Module};

pub struct Instruction<'a> {
    /// Its index in the module.
    pub statement: usize,
    /// With its modifiers.
    pub opcode: &'a str,
    /// The result comes first.
    pub operands: Vec<&'a str>,
    pub is_inline_asm: bool,
}

pub struct Flow<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// For each register, the instructions that name it first, which mostly write it.
    writers: FxHashMap<&'a str, Vec<usize>>,
    reads: FxHashMap<&'a str, usize>,
}

impl<'a> Flow<'a> {
    /// One for each function.
    pub fn all_of(module: &Module<'a>) -> impl Iterator<Item = Self> {
        module.functions.iter().map(|function| {
            let (instructions, writers, reads) = Default::default();
            let mut flow = Self { instructions, writers, reads };
            let all = function.body();
            for statement in all.filter(|&it| module.statements[it].kind == Kind::Instruction) {
                flow.add(module, statement);
            }
            flow
        })
    }

    fn add(&mut self, module: &Module<'a>, statement: usize) {
        let (opcode, rest) = module.operation(statement);
        let operands: Vec<&str> = rest.trim_end_matches(';').split(',').map(str::trim).collect();
        self.writers.entry(operands[0]).or_default().push(self.instructions.len());
        for operand in &operands[1..] {
            *self.reads.entry(operand).or_default() += 1;
        }
        let is_inline_asm = module.statements[statement].is_inline_asm;
        self.instructions.push(Instruction { statement, opcode, operands, is_inline_asm });
    }

    /// The last instruction before `reader` that writes one of its operands.
    pub fn source(&self, reader: &Instruction, operand: &str) -> Option<&Instruction<'a>> {
        let writers = self.writers.get(operand)?;
        let is_before = |&index: &usize| self.instructions[index].statement < reader.statement;
        let last = writers.partition_point(is_before).checked_sub(1)?;
        Some(&self.instructions[writers[last]])
    }

    /// The number that an operand is, or that a `mov` has put into it.
    pub fn constant(&self, reader: &Instruction, operand: &str) -> Option<i64> {
        let is_only_write = self.writers.get(operand).is_some_and(|all| all.len() == 1);
        let moved = self
            .source(reader, operand)
            .filter(|it| is_only_write && it.opcode.starts_with("mov."));
        moved.and_then(|it| it.operands.get(1)).unwrap_or(&operand).parse().ok()
    }

    pub fn is_read_once(&self, register: &str) -> bool {
        self.reads.get(register) == Some(&1)
    }
}
