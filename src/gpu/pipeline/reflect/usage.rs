//! What the code of one entry point does with the module's variables.

use rustc_hash::FxHashSet;
use spirv::Op;

use super::module::Module;
use super::sampling::{SampledPairs, sampled_pairs};

/// Of the functions that an entry point can reach. Variables go by their ids.
#[derive(Default)]
pub(super) struct Usage {
    /// What Vulkan calls statically used. It also holds pointers that are not variables.
    pub used: FxHashSet<u32>,
    /// Each variable that is indexed, with its first index, or `None` for one that is not a constant.
    pub indexed: FxHashSet<(u32, Option<u64>)>,
    pub sampled_pairs: SampledPairs,
}

impl Usage {
    pub fn of(module: &Module<'_>, entry_function: u32) -> Self {
        let mut usage = Self { sampled_pairs: sampled_pairs(module, entry_function), ..Self::default() };
        for (op, operands) in reachable_code(module, entry_function) {
            usage.used.extend(pointer_operands(op, operands));
            if let (Op::AccessChain | Op::InBoundsAccessChain, &[_, _, base, index, ..]) = (op, operands) {
                usage.indexed.insert((base, module.values.get(&index).and_then(|value| value.unsigned(0))));
            }
        }
        usage
    }
}

fn reachable_code<'a>(module: &Module<'a>, entry_function: u32) -> Vec<(Op, &'a [u32])> {
    let mut seen = FxHashSet::from_iter([entry_function]);
    let mut waiting = vec![entry_function];
    let mut code = Vec::new();
    while let Some(id) = waiting.pop() {
        for &(op, operands) in module.functions.get(&id).into_iter().flat_map(|function| &function.body) {
            code.push((op, operands));
            if let (Op::FunctionCall, &[_, _, callee, ..]) = (op, operands)
                && seen.insert(callee)
            {
                waiting.push(callee);
            }
        }
    }
    code
}

/// The operands that may name a variable. The others may be literals, which look like ids.
fn pointer_operands(op: Op, operands: &[u32]) -> &[u32] {
    let is_atomic = (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32));
    let range = match op {
        Op::AtomicStore => 0..1,
        Op::Store | Op::CopyMemory => 0..2,
        Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain => 2..3,
        Op::ArrayLength | Op::ImageTexelPointer | Op::CopyObject => 2..3,
        Op::FunctionCall | Op::Select | Op::Phi | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => 2..operands.len(),
        Op::ExtInst => 4..operands.len(),
        _ if is_atomic => 2..3,
        _ => 0..0,
    };
    operands.get(range).unwrap_or_default()
}
