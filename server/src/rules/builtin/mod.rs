//! The Rust that single built-in rules need: one file for each, named after its folder in
//! `queries/`.
//!
//! Users' rules may use these words too, so none is ever renamed or removed.

mod alias_template_deduction;
mod ambiguous_anonymous_namespace;
mod asm_constant_out_of_range;
mod asm_duplicate_definition;
mod asm_missing_semicolon;
mod asm_named_operand;
mod asm_operand_index_out_of_range;
mod async_global_store_with_mbarrier;
mod builtin_hint_in_tile_code;
mod call_cannot_be_inlined;
mod callee_over_register_limit;
mod capture_depends_on_cuda_arch;
mod clamp_compared_with_bound;
mod cluster_pointer_merged_with_shared;
mod constant_memory_overflow;
mod constrained_auto_with_computed_argument;
mod cp_async_zero_cache_policy;
mod declared_only_for_device;
mod device_initializer_address_cycle;
mod diagnostic_pragma_in_template;
mod dynamic_shared_alignment_lost;
mod float16_in_device_code;
mod forceinline_fan_out;
mod friend_template_noexcept;
mod friend_used_before_its_class;
mod generic_lambda_array_bound_from_local_constant;
mod huge_unroll;
mod kernel_parameter_overflow;
mod large_local_array_partial_initializer;
mod large_struct_by_value_noinline;
mod long_parameter_list;
mod min_max;
mod negated_short_widened;
mod negation_in_three_way_min_max;
mod no_unique_address_only_members;
mod no_unique_address_reuses_tail_padding;
mod non_ascii_in_ptx;
mod offsetof_with_dependent_index;
mod optimizer_constants_overflow;
mod packed_max_overwrites_its_operand;
mod packed_result_read_as_short;
mod powf_in_logical_expression;
mod ptx_reserved_name;
mod ptx_shfl_without_sync;
mod return_in_statement_expression_in_try;
mod shared_goto_label;
mod shared_memory_overflow;
mod st_f64_from_128_bit_operand;
mod static_string_reference;
mod ten_auto_parameters;
mod undefined_device_function;
mod uninitialised_aggregate_read;
mod unnamed_struct_destructor;
mod variable_template_braced_list;
mod vector_atomic_on_cluster_pointer;
mod wgmma_over_register_limit;

pub use constant_memory_overflow::constant_variables;

use super::fixes::Rewriter;
use super::vocabulary::Fact;
use crate::facts::Program;
use crate::ptx::{Flow, Instruction};
use crate::syntax::{Item, Unit};

/// What one rule adds to the vocabulary.
pub struct Extension {
    pub rule: &'static str,
    pub triggers: &'static [Trigger],
    pub unit_triggers: &'static [UnitTrigger],
    pub kernel_triggers: &'static [KernelTrigger],
    pub properties: &'static [Fact],
    pub measures: &'static [Fact],
    pub links: &'static [Fact],
    pub rewriters: &'static [Rewriter],
    pub in_ptx: Option<PtxSearch>,
}

impl Extension {
    const fn of(rule: &'static str) -> Self {
        Self {
            rule,
            triggers: &[],
            unit_triggers: &[],
            kernel_triggers: &[],
            properties: &[],
            measures: &[],
            links: &[],
            rewriters: &[],
            in_ptx: None,
        }
    }
}

/// A pre-filter for a construct that has no keyword of its own. It spares the parse of the
/// declarations that cannot have it.
pub struct Trigger {
    /// The name by which `triggers` in `rule.toml` refers to it.
    pub name: &'static str,
    /// Only the declarations with this word are tested.
    pub within: Option<&'static str>,
    pub test: fn(&Item) -> bool,
}

/// Like a `Trigger`, for a construct that only the whole unit can show.
pub struct UnitTrigger {
    pub name: &'static str,
    pub find: for<'a> fn(&Program<'a>) -> Vec<&'a Item>,
}

/// Like a `UnitTrigger`, for what adds up in one kernel and the code that it uses. After an edit,
/// it is not given the kernels that the edit cannot reach.
pub struct KernelTrigger {
    pub name: &'static str,
    /// It chooses among the declarations with a word of one of these lists.
    pub within: &'static [&'static [&'static str]],
    pub choose: for<'a> fn(&Program<'a>, &[&'a Item]) -> Vec<&'a Item>,
}

/// Finds a rule's construct in the compiler's PTX.
pub struct PtxSearch {
    /// Whether a unit is worth a compile for it.
    pub may_be_in: fn(&Unit) -> bool,
    /// The name of the query's pattern that ends in an instruction, if one does.
    pub pattern_at: fn(&Flow, &Instruction) -> Option<&'static str>,
}

pub const EXTENSIONS: &[Extension] = &[
    alias_template_deduction::EXTENSION,
    ambiguous_anonymous_namespace::EXTENSION,
    asm_constant_out_of_range::EXTENSION,
    asm_duplicate_definition::EXTENSION,
    asm_missing_semicolon::EXTENSION,
    asm_named_operand::EXTENSION,
    asm_operand_index_out_of_range::EXTENSION,
    async_global_store_with_mbarrier::EXTENSION,
    builtin_hint_in_tile_code::EXTENSION,
    call_cannot_be_inlined::EXTENSION,
    callee_over_register_limit::EXTENSION,
    capture_depends_on_cuda_arch::EXTENSION,
    clamp_compared_with_bound::EXTENSION,
    cluster_pointer_merged_with_shared::EXTENSION,
    constant_memory_overflow::EXTENSION,
    constrained_auto_with_computed_argument::EXTENSION,
    cp_async_zero_cache_policy::EXTENSION,
    declared_only_for_device::EXTENSION,
    device_initializer_address_cycle::EXTENSION,
    diagnostic_pragma_in_template::EXTENSION,
    dynamic_shared_alignment_lost::EXTENSION,
    float16_in_device_code::EXTENSION,
    forceinline_fan_out::EXTENSION,
    friend_template_noexcept::EXTENSION,
    friend_used_before_its_class::EXTENSION,
    generic_lambda_array_bound_from_local_constant::EXTENSION,
    huge_unroll::EXTENSION,
    kernel_parameter_overflow::EXTENSION,
    large_local_array_partial_initializer::EXTENSION,
    large_struct_by_value_noinline::EXTENSION,
    long_parameter_list::EXTENSION,
    negated_short_widened::EXTENSION,
    negation_in_three_way_min_max::EXTENSION,
    no_unique_address_only_members::EXTENSION,
    no_unique_address_reuses_tail_padding::EXTENSION,
    non_ascii_in_ptx::EXTENSION,
    offsetof_with_dependent_index::EXTENSION,
    optimizer_constants_overflow::EXTENSION,
    packed_max_overwrites_its_operand::EXTENSION,
    packed_result_read_as_short::EXTENSION,
    powf_in_logical_expression::EXTENSION,
    ptx_reserved_name::EXTENSION,
    ptx_shfl_without_sync::EXTENSION,
    return_in_statement_expression_in_try::EXTENSION,
    shared_goto_label::EXTENSION,
    shared_memory_overflow::EXTENSION,
    st_f64_from_128_bit_operand::EXTENSION,
    static_string_reference::EXTENSION,
    ten_auto_parameters::EXTENSION,
    undefined_device_function::EXTENSION,
    uninitialised_aggregate_read::EXTENSION,
    unnamed_struct_destructor::EXTENSION,
    variable_template_braced_list::EXTENSION,
    vector_atomic_on_cluster_pointer::EXTENSION,
    wgmma_over_register_limit::EXTENSION,
];

pub fn ptx_search(rule: &str) -> Option<&'static PtxSearch> {
    EXTENSIONS.iter().find(|extension| extension.rule == rule)?.in_ptx.as_ref()
}

pub fn trigger(name: &str) -> Option<&'static Trigger> {
    EXTENSIONS.iter().flat_map(|extension| extension.triggers).find(|trigger| trigger.name == name)
}

pub fn unit_trigger(name: &str) -> Option<&'static UnitTrigger> {
    EXTENSIONS
        .iter()
        .flat_map(|extension| extension.unit_triggers)
        .find(|trigger| trigger.name == name)
}

pub fn kernel_trigger(name: &str) -> Option<&'static KernelTrigger> {
    EXTENSIONS
        .iter()
        .flat_map(|extension| extension.kernel_triggers)
        .find(|trigger| trigger.name == name)
}
