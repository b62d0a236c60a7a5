//! Shaders: SPIR-V with its reflection. They belong to no device.

use std::fmt;
use std::sync::{Arc, Weak};

use super::reflect::{Descriptor, DescriptorKind, Field, ImageType, Interface, SpecConstant, Stage, reflect};
use super::specialization::Constant;
use super::spirv;
use crate::error::{Error, Result, ensure, misuse};
use crate::gpu::format::Numeric;

/// The newest version of SPIR-V that Vulkan 1.3 takes.
const NEWEST_VERSION: (u8, u8) = (1, 6);

/// The shader that `build.rs` compiled from this path under `shaders/`. It is reflected once, when first used.
macro_rules! built_in {
    ($path:expr) => {{
        static SHADER: std::sync::LazyLock<$crate::Result<$crate::gpu::Shader>> = std::sync::LazyLock::new(|| {
            $crate::gpu::Shader::from_spirv($path, include_bytes!(concat!(env!("OUT_DIR"), "/spirv/", $path, ".spv")))
        });
        SHADER.clone()
    }};
}
pub(crate) use built_in;

/// One entry point of a SPIR-V module, and what it expects of its caller. Clones share it.
///
/// Each pipeline checks that its device has what the shader needs. The code itself is trusted: it is not checked to be
/// valid SPIR-V.
#[derive(Clone)]
pub struct Shader {
    code: Arc<Code>,
    /// Shared by clones alone, and not by the pipelines that keep the code, so that its count is that of the handles.
    identity: Arc<()>,
}

/// Tells one shader from all others, and whether any handle on it is left. It keeps its address from being used again.
pub(super) struct ShaderId(Weak<()>);

impl ShaderId {
    pub fn is(&self, shader: &Shader) -> bool {
        self.0.as_ptr() == shader.address()
    }

    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

struct Code {
    label: String,
    words: Arc<[u32]>,
    /// The ids of specialization constants, each with the bits that replace its default.
    specialization: Vec<(u32, u64)>,
    interface: Interface,
}

impl Shader {
    /// Reads the contents of a `.spv` file. Of several entry points, it takes `main`.
    pub fn from_spirv(label: &str, bytes: &[u8]) -> Result<Self> {
        Self::new(label, read_words(bytes).into(), None, Vec::new())
    }

    /// Like [`from_spirv`](Self::from_spirv), for the entry point called `entry`.
    pub fn from_spirv_entry(label: &str, bytes: &[u8], entry: &str) -> Result<Self> {
        Self::new(label, read_words(bytes).into(), Some(entry), Vec::new())
    }

    fn new(label: &str, words: Arc<[u32]>, entry: Option<&str>, specialization: Vec<(u32, u64)>) -> Result<Self> {
        let refuse = |problem: &str| Error::Shader(format!("{label}: {problem}"));
        if !spirv::is_whole(&words) {
            return Err(refuse("it is not SPIR-V, or is cut short; compile it again"));
        }
        if !((1, 0)..=NEWEST_VERSION).contains(&spirv::version(&words)) {
            return Err(refuse("its version of SPIR-V is not from 1.0 to 1.6; compile it for Vulkan 1.3"));
        }
        let interface = reflect(&words, entry, &specialization).map_err(|problem| refuse(&problem))?;
        let code = Code { label: label.into(), words, specialization, interface };
        Ok(Self { code: Arc::new(code), identity: Arc::new(()) })
    }

    /// The same entry point, with other code or other constants.
    fn variant(&self, words: Arc<[u32]>, specialization: Vec<(u32, u64)>) -> Result<Self> {
        Self::new(self.label(), words, Some(&self.code.interface.entry), specialization)
    }

    /// The same shader with its specialization constant `id` set to `value`, which must be of the constant's type. A
    /// pipeline's own `constants` do not change it again.
    ///
    /// Arrays and workgroups that the constant sizes have their new sizes in the result.
    #[doc(alias = "specialize")]
    pub fn with_constant(&self, id: u32, value: impl Into<Constant>) -> Result<Self> {
        let Constant { scalar: given, bits } = value.into();
        let label = self.label();
        let constants = &self.code.interface.constants;
        let Some(SpecConstant { name, scalar, .. }) = constants.iter().find(|constant| constant.id == id) else {
            let ids: Vec<u32> = constants.iter().map(|constant| constant.id).collect();
            return Err(misuse!(Value, "shader '{label}' has no specialization constant {id}; its ids are {ids:?}"));
        };
        ensure!(given == *scalar, Value, "shader '{label}': constant {id} ('{name}') is {scalar}, but got {given}");
        let others = self.specialization().iter().copied().filter(|&(other, _)| other != id);
        self.variant(self.code.words.clone(), others.chain([(id, bits)]).collect())
    }

    /// The vertex shader of a full-screen pass. Draw three vertices with it. It gives the fragment shader
    /// `layout(location = 0) in vec2 uv`, from (0, 0) at the top left of the viewport to (1, 1).
    pub fn fullscreen() -> Result<Self> {
        built_in!("fullscreen.vert")
    }

    /// The same shader with whatever outputs it has at two locations exchanged, for an attachment whose index varies.
    pub fn with_outputs_swapped(&self, a: u32, b: u32) -> Result<Self> {
        self.variant(spirv::swap_outputs(self.words(), a, b).into(), self.specialization().to_vec())
    }

    /// The name that errors show.
    pub fn label(&self) -> &str {
        &self.code.label
    }

    /// The stage that it runs in.
    pub fn stage(&self) -> Stage {
        self.code.interface.stage
    }

    /// The size of a compute shader's workgroups, and ones for any other shader.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.code.interface.workgroup
    }

    /// The set, the number and the name of each of its bindings, in every descriptor set.
    pub fn descriptors(&self) -> impl Iterator<Item = (u32, u32, &str)> {
        self.code.interface.descriptors.iter().map(|descriptor| (descriptor.set, descriptor.binding, &*descriptor.name))
    }

    /// The location, the type and the number of components of each of its inputs.
    pub fn inputs(&self) -> impl Iterator<Item = (u32, Numeric, u32)> {
        self.code.interface.inputs.iter().map(|input| (input.location, input.numeric, input.components))
    }

    /// The number of the binding in set 0 whose variable, or block if the variable has no name, is called `name`.
    pub fn binding(&self, name: &str) -> Option<u32> {
        self.first_set().find(|descriptor| descriptor.name == name).map(|found| found.binding)
    }

    /// The number and the name of each of its bindings in set 0.
    pub fn bindings(&self) -> impl Iterator<Item = (u32, &str)> {
        self.first_set().map(|descriptor| (descriptor.binding, &*descriptor.name))
    }

    /// Whether `binding` of set 0 is a single `sampler2D`.
    pub fn is_sampler_2d(&self, binding: u32) -> bool {
        let plain = DescriptorKind::Texture { image: ImageType::PLAIN, combined: true };
        self.first_set().any(|found| found.binding == binding && found.kind == plain && found.count == 1)
    }

    /// The locations of its outputs.
    pub fn outputs(&self) -> impl Iterator<Item = u32> {
        self.code.interface.outputs.iter().map(|output| output.location)
    }

    /// The size in bytes of the push constants, and their scalar and vector members.
    pub fn push_constants(&self) -> (u32, &[Field]) {
        (self.code.interface.push.bytes, &self.code.interface.push.fields)
    }

    /// The size in bytes of the uniform block at `binding` of set 0, and its scalar and vector members.
    pub fn uniforms(&self, binding: u32) -> Option<(u32, &[Field])> {
        self.first_set().find_map(|descriptor| match &descriptor.kind {
            DescriptorKind::Uniform(block) if descriptor.binding == binding => Some((block.bytes, &block.fields[..])),
            _ => None,
        })
    }

    fn first_set(&self) -> impl Iterator<Item = &Descriptor> {
        self.code.interface.descriptors.iter().filter(|descriptor| descriptor.set == 0)
    }

    /// The shader as a pipeline runs it, if `constants[n]` has the bits of `constant_id = n`. The result is no handle
    /// on this shader: a cached pipeline that held one would never be evicted.
    pub(super) fn for_pipeline(&self, constants: &[u32]) -> Result<Self> {
        let mut specialization = self.specialization().to_vec();
        for SpecConstant { id, name, scalar } in &self.code.interface.constants {
            let is_set = specialization.iter().any(|(known, _)| known == id);
            let Some(&bits) = constants.get(*id as usize).filter(|_| !is_set) else { continue };
            ensure!(
                scalar.bytes() as usize == size_of_val(&bits),
                Value,
                "shader '{}': constant {id} ('{name}') is {scalar}, not 32 bits; set it with Shader::with_constant",
                self.label()
            );
            specialization.push((*id, bits.into()));
        }
        if specialization == self.specialization() {
            return Ok(Self { code: self.code.clone(), identity: Arc::new(()) });
        }
        self.variant(self.code.words.clone(), specialization)
    }

    pub(super) fn specialization(&self) -> &[(u32, u64)] {
        &self.code.specialization
    }

    pub(super) fn id(&self) -> ShaderId {
        ShaderId(Arc::downgrade(&self.identity))
    }

    /// Equal for clones, and different for any two shaders that exist at once.
    pub(super) fn address(&self) -> *const () {
        Arc::as_ptr(&self.identity)
    }

    /// Whether its `function` of one `vec4` is proven to return the alpha that it is given.
    pub(crate) fn keeps_alpha(&self, function: &str) -> bool {
        super::alpha_flow::keeps_alpha(self.words(), function)
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.code.words
    }

    pub(super) fn interface(&self) -> &Interface {
        &self.code.interface
    }

    pub(super) fn expect_stage(&self, stage: Stage, pipeline: &str) -> Result<()> {
        let found = self.stage();
        if found != stage {
            let label = self.label();
            return Err(Error::Shader(format!(
                "pipeline '{pipeline}' needs a {stage:?} shader; '{label}' is {found:?}"
            )));
        }
        Ok(())
    }
}

/// Either byte order is read. What is not SPIR-V gives no words.
fn read_words(bytes: &[u8]) -> Vec<u32> {
    ash::util::read_spv(&mut std::io::Cursor::new(bytes)).unwrap_or_default()
}

/// Two are equal if they have the same code, entry point and constants, whatever their labels.
impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.code, &other.code)
            || (self.words() == other.words()
                && self.specialization() == other.specialization()
                && self.interface().entry == other.interface().entry
                && self.stage() == other.stage())
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shader('{}', {:?})", self.label(), self.stage())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRESENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/spirv/present.frag.spv"));

    #[test]
    fn reflection_finds_bindings_push_constants_and_outputs() {
        let shader = Shader::from_spirv("present", PRESENT).unwrap();
        assert_eq!((shader.stage(), shader.binding("picture")), (Stage::Fragment, Some(0)));
        let (bytes, fields) = shader.push_constants();
        assert_eq!(
            (bytes, &*fields[1].name, fields[1].offset, fields[1].numeric),
            (12, "window_is_linear", 4, Numeric::Uint)
        );

        let moved = shader.with_outputs_swapped(0, 3).unwrap();
        assert_eq!((moved.interface().inputs[0].location, moved.interface().outputs[0].location), (0, 3));
    }

    #[test]
    fn no_damage_to_a_module_panics() {
        const GATHER: &[u8] =
            include_bytes!(concat!(env!("OUT_DIR"), "/spirv/compositor/software/gather_atlas.comp.spv"));
        let mut random = fastrand::Rng::with_seed(1);
        let mut refused = 0;
        for bytes in [PRESENT, GATHER].repeat(1500) {
            let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
            for _ in 0..random.usize(1..4) {
                let word = random.choice(&mut words).unwrap();
                let other_opcode = (*word & 0xffff_0000) | random.u32(..90);
                let damage = [0, u32::MAX, random.u32(..64), random.u32(..), other_opcode];
                *word = random.choice(damage).unwrap();
            }
            refused += u32::from(Shader::from_spirv("damaged", bytemuck::cast_slice(&words)).is_err());
        }
        assert!((300..2700).contains(&refused), "{refused}: too little of the damage reaches reflection");
    }

    #[test]
    fn every_truncation_is_an_error() {
        for length in 0..PRESENT.len() {
            // A cut between two functions is still well formed, and is caught only if it loses the entry point.
            let between_functions = length % 4 == 0 && PRESENT[..length].ends_with(&[56, 0, 1, 0]);
            assert!(between_functions || Shader::from_spirv("cut", &PRESENT[..length]).is_err(), "{length}");
        }
    }
}
