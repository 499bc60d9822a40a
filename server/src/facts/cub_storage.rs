//! How much shared memory CUB's block algorithms take.

use super::liveness::own_nodes;
use super::{Arg, At, Program, Type, functions};
use crate::syntax::Node;

/// Those that may need much storage.
pub const BLOCK_ALGORITHMS: [&str; 8] = [
    "BlockExchange",
    "BlockHistogram",
    "BlockLoad",
    "BlockMergeSort",
    "BlockRadixSort",
    "BlockReduce",
    "BlockScan",
    "BlockStore",
];

impl<'a> Program<'a> {
    /// A block algorithm that is made with no storage declares a `__shared__` one itself, for all
    /// objects of its class. This gives the name of each such class in a function, with that storage.
    pub fn private_cub_storage(&self, function: At<'a>) -> Vec<(Node<'a>, Type<'a>)> {
        let names = self.remember_nodes("classes made from nothing", function.node, || {
            if !self.ask_view(|view| BLOCK_ALGORITHMS.iter().any(|name| view.unit.mentions(name))) {
                return Vec::new();
            }
            own_nodes(function.node).filter_map(|node| self.class_made_from_nothing(node)).collect()
        });
        let storage = |&name: &Node<'a>| match self.type_named(function.with(name)) {
            Type::Foreign(class, arguments) if BLOCK_ALGORITHMS.contains(&class) => {
                Some((name, self.cub_storage(class, arguments)))
            }
            _ => None,
        };
        names.iter().filter_map(storage).collect()
    }

    /// The `T` of `T().f()`, `T{}.f()`, or `T object;` if that is used.
    fn class_made_from_nothing(&self, node: Node<'a>) -> Option<Node<'a>> {
        if node.is("declaration") {
            let [object] = node.declared()[..] else { return None };
            let declarator = object.declarator()?;
            let is_bare = declarator == object.name
                || object.initializer().is_some_and(|list| list.text() == "{}");
            return node.field("type").filter(|_| is_bare && self.uses(object).next().is_some());
        }
        let object = node.only("field_expression")?.field("argument")?;
        let list = object.field("arguments").or(object.field("value"))?;
        let name = functions::called_name(object).or(object.field("type"))?;
        list.first_child().is_none().then_some(name)
    }

    /// The `TempStorage` of CUB's block algorithms, as a union of arrays that is no larger than it.
    pub(super) fn cub_storage(&self, class: &str, arguments: &[Arg<'a>]) -> Type<'a> {
        let number = |index: usize| match arguments.get(index) {
            Some(&Arg::Value(value)) => u64::try_from(value).ok(),
            _ => None,
        };
        let tile = || number(1)?.checked_mul(number(2)?);
        let element = arguments.first().map_or(Type::Unknown, |first| first.as_type());
        let count = match (class, arguments.len()) {
            ("BlockExchange" | "BlockMergeSort", 3) => tile(),
            ("BlockExchange", 4) if number(3) == Some(0) => tile(),
            ("BlockRadixSort" | "BlockMergeSort", 3 | 4) | ("BlockHistogram", 4) => tile(),
            ("BlockHistogram", 5) if arguments[4] == Arg::Value(DIRECT) => Some(0),
            ("WarpMergeSort" | "WarpExchange", 2) => {
                number(1).map(|items| items.saturating_mul(32))
            }
            ("WarpLoad" | "WarpStore", 2) => Some(0),
            ("BlockLoad" | "BlockStore", 4) if arguments[3] == Arg::Value(TRANSPOSING) => tile(),
            ("BlockLoad" | "BlockStore", 3) => Some(0),
            ("BlockLoad" | "BlockStore", 4) if arguments[3] == Arg::Value(DIRECT) => Some(0),
            // A whole warp, or a power of two of its lanes, needs only shuffles.
            ("WarpReduce" | "WarpScan", 1) => Some(0),
            ("WarpReduce" | "WarpScan", _) => {
                number(1).map(|lanes| if lanes.is_power_of_two() { 0 } else { lanes })
            }
            ("BlockScan", 2) => number(1).map(|threads| if threads <= 32 { 0 } else { threads }),
            ("BlockReduce" | "BlockScan", _) => {
                let threads = number(1).and_then(|width| {
                    (3..arguments.len().min(5))
                        .try_fold(width, |all, index| all.checked_mul(number(index)?))
                });
                let is_raking = arguments.get(2) == Some(&Arg::Value(RAKING));
                threads.map(|threads| if is_raking { threads } else { threads / 32 })
            }
            ("BlockDiscontinuity" | "BlockAdjacentDifference", _) => {
                number(1).map(|threads| threads / 32)
            }
            _ => None,
        };
        let array = |element, count| Arg::Type(Type::Array(self.arena.alloc(element), count));
        let mut arrays = vec![array(element, count)];
        // A sort uses the same room for its values, and a radix sort for its counters.
        if let ("BlockRadixSort" | "BlockMergeSort", Some(value)) = (class, arguments.get(3))
            && !matches!(value.as_type(), Type::Foreign("NullType", _))
        {
            arrays.push(array(value.as_type(), count));
        }
        // A histogram sorts by default, and then marks where each bin begins and ends.
        let is_sorting_histogram = class == "BlockHistogram" && arguments.len() == 4;
        let words = |count: Option<u64>, each: u64| {
            let word = self.library_type("uint32_t").unwrap_or_default();
            array(word, count.map(|count| count.saturating_mul(each)))
        };
        if class == "BlockRadixSort" || is_sorting_histogram {
            const COUNTER_WORDS: u64 = 9;
            arrays.push(words(number(1), COUNTER_WORDS));
        }
        if is_sorting_histogram {
            arrays.push(words(number(3), 2));
        }
        Type::Foreign("TempStorage", self.keep(arrays))
    }
}

/// The answers of `cub_algorithm`.
const DIRECT: i128 = 0;
const TRANSPOSING: i128 = 1;
const RAKING: i128 = 2;

/// CUB's algorithms, by whether a whole tile, or an element for each thread, passes through shared
/// memory. The numbers are not CUB's own, and serve `cub_storage` alone.
pub(super) fn cub_algorithm(name: &str) -> Option<i128> {
    if matches!(name, "BLOCK_REDUCE_RAKING" | "BLOCK_SCAN_RAKING" | "BLOCK_SCAN_RAKING_MEMOIZE") {
        return Some(RAKING);
    }
    if name == "BLOCK_HISTO_ATOMIC" {
        return Some(DIRECT);
    }
    match name.strip_prefix("BLOCK_LOAD_").or(name.strip_prefix("BLOCK_STORE_"))? {
        "TRANSPOSE" | "WARP_TRANSPOSE" => Some(TRANSPOSING),
        "DIRECT" | "STRIPED" | "VECTORIZE" => Some(DIRECT),
        _ => None,
    }
}
