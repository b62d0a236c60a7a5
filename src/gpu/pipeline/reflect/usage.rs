//! What the code of one entry point does with the module's variables.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::module::Module;

/// Of the functions that an entry point can reach. Variables go by their ids.
#[derive(Default)]
pub(super) struct Usage {
    /// What Vulkan calls statically used. It also holds pointers that are not variables.
    pub used: FxHashSet<u32>,
    /// Each variable that is indexed, with its first index, or `None` for one that is not a constant.
    pub indexed: FxHashSet<(u32, Option<u64>)>,
    /// Textures that are sampled with a depth comparison.
    pub compared: FxHashSet<u32>,
    /// Each texture, with a separate sampler that samples it.
    pub pairs: FxHashSet<(u32, u32)>,
}

/// Where each pointer or handle may have come from. Order is ignored, so a function that is called with several textures
/// is taken to do everything to each.
#[derive(Default)]
struct Sources(FxHashMap<u32, Vec<u32>>);

impl Sources {
    fn add(&mut self, id: u32, source: u32) {
        self.0.entry(id).or_default().push(source);
    }

    /// The ids that `id` derives from, and that derive from nothing.
    fn origins(&self, id: u32) -> Vec<u32> {
        let mut seen = FxHashSet::from_iter([id]);
        let mut waiting = vec![id];
        let mut origins = Vec::new();
        while let Some(id) = waiting.pop() {
            match self.0.get(&id) {
                Some(sources) => waiting.extend(sources.iter().filter(|&&source| seen.insert(source))),
                None => origins.push(id),
            }
        }
        origins
    }
}

impl Usage {
    pub fn of(module: &Module<'_>, entry_function: u32) -> Self {
        let code = reachable_code(module, entry_function);
        let sources = trace(module, &code);
        let mut usage = Self::default();
        for &(op, operands) in &code {
            usage.used.extend(pointer_operands(op, operands));
            match (op, operands) {
                (Op::AccessChain | Op::InBoundsAccessChain, &[_, _, base, index, ..]) => {
                    usage.indexed.insert((base, module.values.get(&index).and_then(|value| value.unsigned(0))));
                }
                (Op::SampledImage, &[_, _, image, sampler]) => {
                    let samplers = sources.origins(sampler);
                    for texture in sources.origins(image) {
                        usage.pairs.extend(samplers.iter().map(|&sampler| (texture, sampler)));
                    }
                }
                (_, &[_, _, image, ..]) if compares_depth(op) => usage.compared.extend(sources.origins(image)),
                _ => {}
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

fn trace(module: &Module<'_>, code: &[(Op, &[u32])]) -> Sources {
    let mut sources = Sources::default();
    for &instruction in code {
        match instruction {
            (
                Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::SampledImage | Op::Image,
                &[_, result, source, ..],
            ) => sources.add(result, source),
            (Op::FunctionCall, &[_, _, callee, ref arguments @ ..]) => {
                let parameters = module.functions.get(&callee).into_iter().flat_map(|function| &function.parameters);
                for (&parameter, &argument) in parameters.zip(arguments) {
                    sources.add(parameter, argument);
                }
            }
            _ => {}
        }
    }
    sources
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

fn compares_depth(op: Op) -> bool {
    matches!(
        op,
        Op::ImageSampleDrefImplicitLod
            | Op::ImageSampleDrefExplicitLod
            | Op::ImageSampleProjDrefImplicitLod
            | Op::ImageSampleProjDrefExplicitLod
            | Op::ImageDrefGather
            | Op::ImageSparseSampleDrefImplicitLod
            | Op::ImageSparseSampleDrefExplicitLod
            | Op::ImageSparseDrefGather
    )
}
