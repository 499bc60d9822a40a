//! What the algorithms of CUB and of cooperative groups apply to their elements.

use super::algorithms::{Applied, operator_of};
use super::{At, Program, Type, functions};
use crate::syntax::{Node, WordList};

/// These call their functor with two elements.
static COMBINING: WordList = WordList::new(
    "Reduce ReduceByKey HeadSegmentedReduce TailSegmentedReduce Scan InclusiveScan ExclusiveScan \
     Sort StableSort SortKeys StableSortKeys SortPairs StableSortPairs FlagHeads FlagTails \
     reduce inclusive_scan exclusive_scan",
);

/// CUB's classes whose methods work on the values of a block or a warp.
pub(super) fn is_cub_group(class: &str) -> bool {
    let algorithm = class.strip_prefix("Block").or(class.strip_prefix("Warp"));
    matches!(algorithm, Some("Reduce" | "Scan" | "MergeSort" | "Discontinuity"))
}

impl<'a> Program<'a> {
    pub(super) fn applied_by_cub(&self, call: At<'a>) -> Option<Applied<'a>> {
        let name = functions::called_name(call.node)?;
        let element = self.collective_element(call, name).filter(|it| it.is_known())?;
        // A scan's prefix functor comes after its operator.
        let functor =
            self.argument_types(call)?.into_iter().find(|&it| it != element && self.is_functor(it));
        Some(match &*name.base_name() {
            "Sum" | "InclusiveSum" | "ExclusiveSum" => Applied::Operator("+", element),
            "Unique" => Applied::Operator("==", element),
            "If" | "ForEach" | "ForEachN" => Applied::Functor(functor?, vec![element]),
            name if !COMBINING.contains(name) => return None,
            _ if let Some(symbol) = library_operator(functor?) => {
                Applied::Operator(symbol, element)
            }
            _ => Applied::Functor(functor?, vec![element; 2]),
        })
    }

    /// The type of the values that a call works on.
    pub(super) fn collective_element(&self, call: At<'a>, name: Node<'a>) -> Option<Type<'a>> {
        if let Some(access) = call.field("function").filter(|it| it.node.is("field_expression")) {
            let Type::Foreign(class, [element, ..]) = self.object_type(access)? else {
                return None;
            };
            return is_cub_group(class).then(|| element.as_type());
        }
        match self.library_path(name)[..] {
            ["cooperative_groups"] => self.argument_types(call)?.get(1).copied(),
            ["cub", class] if class.starts_with("Device") => {
                self.device_wide_element(&name.base_name(), &self.argument_types(call)?)
            }
            _ => None,
        }
    }

    /// `None` where an output or an initial value of another type changes what is added up.
    fn device_wide_element(&self, name: &str, arguments: &[Type<'a>]) -> Option<Type<'a>> {
        // Nearly all start with their temporary storage and its size.
        let has_storage =
            !name.starts_with("ForEach") || arguments.first()?.pointee() == Type::Void;
        let arguments = arguments.get(if has_storage { 2 } else { 0 }..)?;
        let element_at = |place| Some(self.element_of(*arguments.get(place)?));
        let element = element_at(if name == "ReduceByKey" { 2 } else { 0 })?;
        let sum = match name {
            "Sum" | "InclusiveSum" | "ExclusiveSum" => element_at(1)?,
            "Reduce" | "ExclusiveScan" => {
                *arguments.get(arguments.iter().position(|&it| self.is_functor(it))? + 1)?
            }
            _ => element,
        };
        (sum == element).then_some(element)
    }

    fn is_functor(&self, ty: Type<'a>) -> bool {
        library_operator(ty).is_some() || !self.call_operators(ty).is_empty()
    }
}

/// The operator that one of the libraries' own functors applies.
fn library_operator(functor: Type) -> Option<&'static str> {
    match functor {
        Type::Foreign("Sum", _) => Some("+"),
        // That of cooperative groups is a maximum, which uses `<`.
        Type::Foreign("greater", _) => None,
        Type::Foreign(name, _) => operator_of(name),
        _ => None,
    }
}
