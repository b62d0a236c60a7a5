//! Which textures an entry point samples with which samplers, and whether it compares.
//!
//! Types cannot tell: a separate sampler meets its texture only in the code, and DXC marks no texture as one of depth.
//! So this follows each image and sampler from its variable to the instructions that use it. Each call is followed with
//! its own arguments, since a function that takes a texture and a sampler is often given several pairs.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use super::module::Module;

/// The most calls with distinct arguments that are followed. The rest are trusted, so that no shader is slow to load.
const MOST_CALLS: usize = 4096;

/// A variable, or an element of one that is an array.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Element {
    pub variable: u32,
    /// `None` if the shader computes it.
    pub index: Option<u32>,
}

/// Where a pointer, an image or a sampler comes from. The two are the same until `OpSampledImage` joins two variables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Origin {
    pub texture: Element,
    pub sampler: Element,
}

/// Each pair that is sampled, and whether that is with a comparison.
pub(super) type SampledPairs = BTreeSet<(Origin, bool)>;

/// A function, with the origins of its arguments.
type Call = (u32, Vec<Option<Origin>>);

pub(super) fn sampled_pairs(module: &Module<'_>, entry_function: u32) -> SampledPairs {
    let variables = module.variables.iter().map(|variable| variable.id).collect();
    let mut search = Search { module, variables, waiting: vec![(entry_function, Vec::new())], found: BTreeSet::new() };
    let mut followed = FxHashSet::default();
    while let Some(call) = search.waiting.pop() {
        if followed.len() < MOST_CALLS && followed.insert(call.clone()) {
            search.follow(call);
        }
    }
    search.found
}

struct Search<'m> {
    module: &'m Module<'m>,
    variables: FxHashSet<u32>,
    waiting: Vec<Call>,
    found: SampledPairs,
}

impl Search<'_> {
    /// Goes through one function, and notes what it samples and the calls that it makes.
    fn follow(&mut self, (function, arguments): Call) {
        let Some(function) = self.module.functions.get(&function) else { return };
        let parameters = function.parameters.iter().zip(arguments);
        let mut origins: FxHashMap<u32, Origin> = parameters.filter_map(|(&id, origin)| Some((id, origin?))).collect();
        for &(op, operands) in &function.body {
            let &[_, result, ref inputs @ ..] = operands else { continue };
            let origin_of = |id: u32| {
                let first = Element { variable: id, index: Some(0) };
                let variable = self.variables.contains(&id).then_some(Origin { texture: first, sampler: first });
                variable.or_else(|| origins.get(&id).copied())
            };
            let origin = match (op, inputs) {
                (Op::Load | Op::CopyObject | Op::Image, &[from, ..]) => origin_of(from),
                (Op::AccessChain | Op::InBoundsAccessChain, &[array, index, ..]) => origin_of(array).map(|array| {
                    let index = self.module.values.get(&index).and_then(|value| value.unsigned(0)?.try_into().ok());
                    let element = Element { index, ..array.texture };
                    Origin { texture: element, sampler: element }
                }),
                (Op::SampledImage, &[image, sampler]) => {
                    let both = origin_of(image).zip(origin_of(sampler));
                    both.map(|(image, sampler)| Origin { texture: image.texture, sampler: sampler.sampler })
                }
                (Op::FunctionCall, &[callee, ref given @ ..]) => {
                    self.waiting.push((callee, given.iter().map(|&id| origin_of(id)).collect()));
                    None
                }
                (_, &[sampled_image, ..]) => {
                    self.found.extend(compares(op).and_then(|compares| Some((origin_of(sampled_image)?, compares))));
                    None
                }
                _ => None,
            };
            origins.extend(origin.map(|origin| (result, origin)));
        }
    }
}

/// Whether an instruction that samples also compares. `None` for one that does not sample.
fn compares(op: Op) -> Option<bool> {
    match op {
        Op::ImageSampleImplicitLod
        | Op::ImageSampleExplicitLod
        | Op::ImageSampleProjImplicitLod
        | Op::ImageSampleProjExplicitLod
        | Op::ImageGather
        | Op::ImageSparseSampleImplicitLod
        | Op::ImageSparseSampleExplicitLod
        | Op::ImageSparseGather => Some(false),
        Op::ImageSampleDrefImplicitLod
        | Op::ImageSampleDrefExplicitLod
        | Op::ImageSampleProjDrefImplicitLod
        | Op::ImageSampleProjDrefExplicitLod
        | Op::ImageDrefGather
        | Op::ImageSparseSampleDrefImplicitLod
        | Op::ImageSparseSampleDrefExplicitLod
        | Op::ImageSparseDrefGather => Some(true),
        _ => None,
    }
}
