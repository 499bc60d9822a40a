//! The registers and spills that ptxas reports, and what a workaround does to them.

use std::collections::BTreeMap;

use super::verdict::function_name;
use crate::log;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Usage {
    pub registers: u64,
    /// Stores and loads together.
    pub spill_bytes: u64,
}

/// By kernel, over its instantiations and architectures: the most registers, and the most spills.
pub type Resources = BTreeMap<String, Usage>;

pub fn reported(messages: &str) -> Resources {
    let mut resources = Resources::new();
    for kernel in log::kernels(messages) {
        let usage = resources.entry(function_name(&kernel.name)).or_default();
        usage.registers = usage.registers.max(kernel.registers);
        usage.spill_bytes = usage.spill_bytes.max(kernel.spill_stores + kernel.spill_loads);
    }
    resources
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Cost {
    pub kernel: String,
    /// A kernel that ptxas died on has none.
    pub before: Option<Usage>,
    pub after: Usage,
}

/// For the kernel that failed, and for the other kernel that loses most.
pub fn costs(kernel: Option<&str>, before: &Resources, after: &Resources) -> Vec<Cost> {
    let all = after.iter().map(|(name, &after)| Cost {
        kernel: name.clone(),
        before: before.get(name).copied(),
        after,
    });
    let (mut costs, others): (Vec<Cost>, Vec<Cost>) =
        all.partition(|cost| Some(cost.kernel.as_str()) == kernel);
    let loss = |cost: &Cost| {
        let Usage { registers, spill_bytes } = cost.before.unwrap_or(cost.after);
        (
            cost.after.spill_bytes.saturating_sub(spill_bytes),
            cost.after.registers.saturating_sub(registers),
        )
    };
    if let Some(worst) = others.into_iter().max_by_key(loss)
        && loss(&worst) > (0, 0)
    {
        costs.push(worst);
    }
    costs
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let change = |of: fn(Usage) -> u64| match self.before.map(of) {
            Some(before) => format!("{before} → {}", of(self.after)),
            None => of(self.after).to_string(),
        };
        write!(
            f,
            "`{}`: {} registers, {} bytes of spills",
            self.kernel,
            change(|usage| usage.registers),
            change(|usage| usage.spill_bytes)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(symbol: &str, registers: u32, spills: u32) -> String {
        format!(
            "ptxas info    : Compiling entry function '{symbol}' for 'sm_80'\n    8 bytes stack \
             frame, {spills} bytes spill stores, {spills} bytes spill loads\n\
             ptxas info    : Used {registers} registers, 360 bytes cmem[0]\n"
        )
    }

    #[test]
    fn the_failing_kernel_and_the_greatest_loser_are_told() {
        let before = reported(&[kernel("_Z1bv", 10, 0), kernel("_Z1cv", 10, 0)].concat());
        let after = reported(
            &[kernel("_ZN1n1aILi1EEEvv", 8, 0), kernel("_Z1bv", 40, 0), kernel("_Z1cv", 12, 4)]
                .concat(),
        );
        let told: Vec<String> =
            costs(Some("n::a"), &before, &after).iter().map(Cost::to_string).collect();
        assert_eq!(
            told,
            [
                "`n::a`: 8 registers, 0 bytes of spills",
                "`c`: 10 → 12 registers, 0 → 8 bytes of spills"
            ]
        );
    }
}
