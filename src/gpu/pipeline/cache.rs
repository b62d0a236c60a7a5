//! The one cache of pipelines, by description.
//!
//! It is asked for every draw, so a hit allocates nothing: the borrowed description is hashed as it is, and compared
//! with the owned copies that have that hash.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::compute::{ComputePipeline, ComputePipelineDesc};
use super::fixed_state::FixedState;
use super::graphics::{GraphicsPipeline, GraphicsPipelineDesc};
use super::raster_state::Output;
use super::shader::{Shader, ShaderId};
use super::vertex_format::VertexFormat;
use super::vertex_input::VertexLayout;
use crate::error::Result;
use crate::gpu::device::logical::Device;

/// It belongs to the queue. In the device it would form a cycle, since every pipeline holds its device.
#[derive(Default)]
pub(in crate::gpu) struct PipelineCache {
    compute: Table<ComputeKey, ComputePipeline>,
    graphics: Table<GraphicsKey, GraphicsPipeline>,
}

impl PipelineCache {
    pub fn compute(&mut self, device: &Device, desc: &ComputePipelineDesc<'_>) -> Result<ComputePipeline> {
        self.compute.get_or_create(desc, || ComputePipeline::new(device, desc))
    }

    pub fn graphics(&mut self, device: &Device, desc: &GraphicsPipelineDesc<'_>) -> Result<GraphicsPipeline> {
        self.graphics.get_or_create(desc, || GraphicsPipeline::new(device, desc))
    }

    /// Forgets the pipelines that nobody can ask for again, because every handle on one of their shaders is gone.
    pub fn evict_unreachable(&mut self) {
        self.compute.evict_unreachable();
        self.graphics.evict_unreachable();
    }
}

/// An owned copy of a description. It does not keep the shaders alive.
trait Key {
    type Desc<'a>;

    fn new(desc: &Self::Desc<'_>) -> Self;
    fn hash(desc: &Self::Desc<'_>) -> u64;
    fn matches(&self, desc: &Self::Desc<'_>) -> bool;
    fn shaders_are_alive(&self) -> bool;
}

/// Pipelines of one kind, by the hashes of their descriptions.
struct Table<K, P>(FxHashMap<u64, SmallVec<[(K, P); 1]>>);

impl<K, P> Default for Table<K, P> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Key, P: Clone> Table<K, P> {
    fn get_or_create(&mut self, desc: &K::Desc<'_>, create: impl FnOnce() -> Result<P>) -> Result<P> {
        let bucket = self.0.entry(K::hash(desc)).or_default();
        if let Some((_, pipeline)) = bucket.iter().find(|(key, _)| key.matches(desc)) {
            return Ok(pipeline.clone());
        }
        let pipeline = create()?;
        bucket.push((K::new(desc), pipeline.clone()));
        Ok(pipeline)
    }

    fn evict_unreachable(&mut self) {
        let before = self.0.len();
        self.0.retain(|_, bucket| {
            bucket.retain(|(key, _)| key.shaders_are_alive());
            !bucket.is_empty()
        });
        if self.0.len() < before {
            self.0.shrink_to(2 * self.0.len());
        }
    }
}

struct ComputeKey {
    label: String,
    shader: ShaderId,
    constants: Vec<u32>,
}

impl Key for ComputeKey {
    type Desc<'a> = ComputePipelineDesc<'a>;

    fn new(desc: &ComputePipelineDesc<'_>) -> Self {
        let ComputePipelineDesc { label, shader, constants } = *desc;
        Self { label: label.into(), shader: shader.id(), constants: constants.to_vec() }
    }

    fn hash(desc: &ComputePipelineDesc<'_>) -> u64 {
        FxBuildHasher.hash_one((desc.label, desc.shader.address(), desc.constants))
    }

    fn matches(&self, desc: &ComputePipelineDesc<'_>) -> bool {
        self.shader.is(desc.shader) && self.constants == desc.constants && self.label == desc.label
    }

    fn shaders_are_alive(&self) -> bool {
        self.shader.is_alive()
    }
}

struct OwnedVertexLayout {
    attributes: Vec<VertexFormat>,
    per_instance: bool,
    offsets: Vec<u32>,
    locations: Vec<u32>,
    stride: Option<u32>,
}

impl OwnedVertexLayout {
    fn new(layout: &VertexLayout<'_>) -> Self {
        let VertexLayout { attributes, per_instance, offsets, locations, stride } = *layout;
        Self {
            attributes: attributes.into(),
            per_instance,
            offsets: offsets.into(),
            locations: locations.into(),
            stride,
        }
    }

    fn borrowed(&self) -> VertexLayout<'_> {
        let Self { ref attributes, per_instance, ref offsets, ref locations, stride } = *self;
        VertexLayout { attributes, per_instance, offsets, locations, stride }
    }
}

struct GraphicsKey {
    label: String,
    vertex: ShaderId,
    fragment: Option<ShaderId>,
    constants: Vec<u32>,
    vertex_layouts: Vec<OwnedVertexLayout>,
    outputs: Vec<Output>,
    state: FixedState,
}

impl Key for GraphicsKey {
    type Desc<'a> = GraphicsPipelineDesc<'a>;

    fn new(desc: &GraphicsPipelineDesc<'_>) -> Self {
        Self {
            label: desc.label.into(),
            vertex: desc.vertex.id(),
            fragment: desc.fragment.map(Shader::id),
            constants: desc.constants.to_vec(),
            vertex_layouts: desc.vertex_layouts.iter().map(OwnedVertexLayout::new).collect(),
            outputs: desc.outputs.to_vec(),
            state: desc.fixed_state(),
        }
    }

    fn hash(desc: &GraphicsPipelineDesc<'_>) -> u64 {
        let shaders = (desc.vertex.address(), desc.fragment.map(Shader::address));
        let state = (desc.vertex_layouts, desc.outputs, desc.fixed_state());
        FxBuildHasher.hash_one((desc.label, shaders, desc.constants, state))
    }

    fn matches(&self, desc: &GraphicsPipelineDesc<'_>) -> bool {
        let same_fragment = match (&self.fragment, desc.fragment) {
            (Some(id), Some(shader)) => id.is(shader),
            (None, None) => true,
            _ => false,
        };
        let vertex_layouts = self.vertex_layouts.iter().map(OwnedVertexLayout::borrowed);
        self.vertex.is(desc.vertex)
            && same_fragment
            && self.constants == desc.constants
            && vertex_layouts.eq(desc.vertex_layouts.iter().copied())
            && self.outputs == desc.outputs
            && self.state == desc.fixed_state()
            && self.label == desc.label
    }

    fn shaders_are_alive(&self) -> bool {
        self.vertex.is_alive() && self.fragment.as_ref().is_none_or(ShaderId::is_alive)
    }
}
