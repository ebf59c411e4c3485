//! Where the result of a `wgmma` may be used before it has been waited for.
//!
//! This follows every path of the code, also those that no warp takes. So the machine checks each
//! place that it finds, and reports only if the product is then really in flight.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec,
};

use warplens_ir::{Async, Binary, Instruction, Kernel, Op, Product, Storage, Value};

use super::addressing::Folded;
use crate::limits;

/// Each value that a product has yet to write: that product's number in the order of the code, and
/// the fewest groups that have been committed since.
type InFlight = BTreeMap<Value, (u32, u32)>;

/// By block and position in it, an instruction and the product whose result it may use early.
pub type EarlyUses = BTreeMap<(usize, usize), u32>;

pub fn early_uses(kernel: &Kernel, definitions: &Folded) -> EarlyUses {
    let (blocks, mut uses) = (&kernel.body.blocks, EarlyUses::new());
    let is_product = |it: &&Instruction| matches!(it.op, Op::Async(Async::Product(_)));
    let products = kernel.body.instructions().filter(is_product);
    let numbers: BTreeMap<Value, u32> = products.map(|it| it.results[0]).zip(0..).collect();
    if numbers.is_empty() {
        return uses;
    }
    let mut entering = vec![InFlight::new(); blocks.len()];
    let (mut pending, mut work): (BTreeSet<usize>, _) = ((0..blocks.len()).collect(), 0);
    while let Some(at) = pending.pop_first().filter(|_| work < limits::PRODUCT_ANALYSIS_WORK) {
        let mut flying = entering[at].clone();
        for (position, it) in blocks[at].instructions.iter().enumerate() {
            let mut used = used_by(kernel, definitions, it).iter();
            if let Some(&(product, _)) = used.find_map(|value| flying.get(value)) {
                uses.insert((at, position), product);
            }
            work += 1 + if matches!(it.op, Op::Async(_)) { flying.len() } else { 0 };
            match it.op {
                Op::Async(Async::Product(_)) => {
                    let number = numbers[&it.results[0]];
                    flying.extend(it.results.iter().map(|&value| (value, (number, 0))));
                }
                Op::Async(Async::CommitProducts) => flying.values_mut().for_each(|it| it.1 += 1),
                Op::Async(Async::WaitProducts) => {
                    let left = definitions.constant(it.arguments[0]).unwrap_or(0);
                    flying.retain(|_, &mut (_, age)| u64::from(age) <= left);
                }
                ref op if only_moves_bits(op) => {
                    let sources =
                        it.arguments.iter().filter_map(|value| flying.get(value).copied());
                    match sources.min_by_key(|&(_, age)| age) {
                        Some(state) => flying.insert(it.results[0], state),
                        None => flying.remove(&it.results[0]),
                    };
                }
                _ => {}
            }
        }
        for edge in blocks[at].exit.edges() {
            let mut handed = flying.clone();
            for (&parameter, argument) in
                blocks[edge.target()].parameters.iter().zip(&edge.arguments)
            {
                match flying.get(argument) {
                    Some(&state) => handed.insert(parameter, state),
                    None => handed.remove(&parameter),
                };
            }
            work += handed.len();
            for (value, state) in handed {
                let known = &mut entering[edge.target()];
                if known.get(&value).is_none_or(|old| state.1 < old.1) {
                    known.insert(value, state);
                    pending.insert(edge.target());
                }
            }
        }
    }
    uses
}

/// The passes make such operations where a local array that was cleared byte by byte goes into registers.
fn only_moves_bits(op: &Op) -> bool {
    match *op {
        Op::Select | Op::Binary(Binary::And | Binary::Or | Binary::Shl | Binary::Shr, _) => true,
        Op::Convert { from, to } => !from.is_float() && !to.is_float(),
        _ => false,
    }
}

/// The arguments whose values an instruction needs. A later product may add to sums in flight, and a
/// choice or a thread's own array only keeps them.
fn used_by<'a>(kernel: &Kernel, definitions: &Folded, it: &'a Instruction) -> &'a [Value] {
    let is_local = |pointer: Value| {
        let base = definitions.instruction(definitions.address(pointer).base).map(|it| &it.op);
        matches!(base, Some(Op::Address(id)) if kernel.variables[id.0 as usize].storage == Storage::Local)
    };
    match it.op {
        Op::Async(Async::Product(product)) => &it.arguments[..product.first_sum()],
        Op::Select => &it.arguments[..1],
        ref op if only_moves_bits(op) => &[],
        Op::Store(_) if is_local(it.arguments[0]) => &[],
        _ => &it.arguments,
    }
}

/// Whether ordinary arithmetic or a load has just written a register that the product takes.
pub fn takes_new_registers(definitions: &Folded, product: Product, arguments: &[Value]) -> bool {
    let first = if product.has_a_in_registers { Product::A } else { product.first_sum() };
    let mut makers = arguments[first..].iter().filter_map(|&it| definitions.instruction(it));
    makers.any(|it| !matches!(it.op, Op::Const(_) | Op::Async(_)) && !only_moves_bits(&it.op))
}
