//! The user's own fragment shader for sprites.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use bytemuck::NoUninit;
use parking_lot::Mutex;

use crate::error::ensure;
use crate::gpu::{Image, Output, Shader, built_in};
use crate::{Error, Result};

/// The binding of a material's uniform block. Those before it are the painter's.
const UNIFORMS: u32 = 2;
const FIRST_TEXTURE: u32 = 3;
/// The set and the binding at which shaders/include/ashglow/raster.glsl has the table of finishes.
const FINISHES: [u32; 2] = [1, 0];

/// The widest margin, in texels.
const WIDEST_MARGIN: f32 = 4096.0;

/// A fragment shader for sprites, with its uniforms and extra textures. Clones share the compiled pipelines.
///
/// The shader includes `ashglow/material.glsl` and defines `vec4 material(vec4 color)`, which takes the sprite's
/// premultiplied colour and returns the one to blend. Ids, depth and masks follow the alpha that it returns. It may have
/// a uniform block at binding 2, textures from binding 3 on, and outputs of its own at locations 1 to 6.
///
/// Two are equal if their shaders, outputs, uniforms, images and margins are. Neighbours with equal ones share a draw.
#[derive(Clone, Debug)]
pub struct Material {
    pub(crate) shader: Arc<SpriteShader>,
    pub(crate) uniforms: Arc<[u8]>,
    pub(crate) textures: Arc<[Image]>,
    pub(crate) margin: f32,
}

impl Material {
    /// A material with no uniforms or textures yet. `outputs[n]` says how attachment `n + 1` is written; past the end,
    /// it is replaced. Attachment 0 blends by each sprite's own mode.
    ///
    /// An output that is blended is written across the whole sprite. One that is not is written as ids are, only where
    /// the alpha reaches the scene's threshold.
    pub fn new(shader: &Shader, outputs: &[Output]) -> Result<Self> {
        let shader = Arc::new(SpriteShader::new(shader, outputs)?);
        Ok(Self { shader, uniforms: Arc::default(), textures: Arc::default(), margin: 0.0 })
    }

    /// How far its margin reaches in the world, past sprites whose texels are up to `texel_side` long.
    pub(crate) fn overhang(&self, texel_side: f32, zoom: f32) -> f32 {
        // That of a box is in pixels. A turned sprite's bounds have room for the sum of both its sides.
        2.0 * self.margin * texel_side.max(zoom.recip())
    }

    /// Whether the alpha that it returns is always the one that it is given.
    pub(crate) fn keeps_alpha(&self) -> bool {
        self.shader.keeps_alpha
    }

    /// Checks that it has been given all that its shader takes.
    pub(crate) fn check(&self) -> Result<()> {
        let shader = &self.shader.original;
        let label = shader.label();
        let margin = self.margin;
        let fits = (0.0..=WIDEST_MARGIN).contains(&margin);
        ensure!(fits, Value, "material '{label}' has a margin of {margin}; it must be from 0 to {WIDEST_MARGIN}");
        let given = self.uniforms.len();
        let needed = shader.uniforms(UNIFORMS).map_or(0, |(bytes, _)| bytes as usize);
        let fix = "give them to Material::with_uniforms";
        ensure!(given >= needed, Binding, "material '{label}' takes {needed} bytes of uniforms, not {given}; {fix}");
        for (binding, name) in shader.bindings().filter(|&(binding, _)| binding >= FIRST_TEXTURE) {
            ensure!(
                ((binding - FIRST_TEXTURE) as usize) < self.textures.len(),
                Binding,
                "material '{label}' has no image for '{name}' at binding {binding}; Material::with_textures fills the \
                 bindings from 3 on"
            );
        }
        Ok(())
    }

    /// The same material with this value in its uniform block, which has the `std140` layout.
    #[must_use]
    pub fn with_uniforms<T: NoUninit>(&self, uniforms: &T) -> Self {
        Self { uniforms: bytemuck::bytes_of(uniforms).into(), ..self.clone() }
    }

    /// The same material with these images at bindings 3, 4 and so on, each with its own sampler.
    #[must_use]
    pub fn with_textures(&self, textures: &[&Image]) -> Self {
        Self { textures: textures.iter().copied().cloned().collect(), ..self.clone() }
    }

    /// The same material, shading so many texels past each edge of a sprite too, as an outline or a glow needs. For a box
    /// they are pixels, and a triangle has no margin. The sprite's own colour is transparent there.
    #[must_use]
    pub fn with_margin(&self, texels: f32) -> Self {
        Self { margin: texels, ..self.clone() }
    }
}

impl PartialEq for Material {
    fn eq(&self, other: &Self) -> bool {
        let [own, others] = [&self.shader, &other.shader];
        let same_shader =
            Arc::ptr_eq(own, others) || (own.outputs == others.outputs && own.original == others.original);
        same_shader
            && self.uniforms == other.uniforms
            && self.textures == other.textures
            && self.margin.to_bits() == other.margin.to_bits()
    }
}

impl Eq for Material {}

impl Hash for Material {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.uniforms.hash(hasher);
        self.textures.iter().for_each(|image| image.raw().hash(hasher));
        self.margin.to_bits().hash(hasher);
    }
}

/// A fragment shader of the raster path, and how its own outputs are written.
#[derive(Debug)]
pub(crate) struct SpriteShader {
    original: Shader,
    outputs: Vec<Output>,
    keeps_alpha: bool,
    /// A copy for each attachment that its id output has been moved to. Pipelines are cached while these live.
    relocated: Mutex<Vec<(u32, Shader)>>,
}

impl SpriteShader {
    /// Where shaders/include/ashglow/material.glsl declares the id. A material's own outputs come before it.
    pub const ID_LOCATION: u32 = 7;

    pub fn new(shader: &Shader, outputs: &[Output]) -> Result<Self> {
        let has_id = shader.outputs().any(|location| location == Self::ID_LOCATION);
        if !has_id || shader.binding("sprite_texels").is_some_and(|binding| binding != 0) {
            let fix = "#include \"ashglow/material.glsl\", and define vec4 material(vec4 color) in place of main";
            return Err(Error::Shader(format!("{} is not a material; {fix}", shader.label())));
        }
        let is_in_one_set = shader.descriptors().all(|(set, binding, _)| set == 0 || [set, binding] == FINISHES);
        ensure!(is_in_one_set, Binding, "material '{}' must have all its bindings in set 0", shader.label());
        // With other push constants it would also have other inputs, and draw nonsense.
        let (bytes, _) = shader.push_constants();
        if bytes != 0 && bytes != built_in!("raster/sprite.frag")?.push_constants().0 {
            let fix = "compile it again with this version's ashglow/material.glsl";
            return Err(Error::Shader(format!("{} has other push constants than a material; {fix}", shader.label())));
        }
        Ok(Self {
            original: shader.clone(),
            outputs: outputs.to_vec(),
            keeps_alpha: shader.keeps_alpha("material"),
            relocated: Mutex::default(),
        })
    }

    /// How its own output at `location`, from 1 on, is written.
    pub fn output(&self, location: u32) -> Output {
        self.outputs.get(location as usize - 1).copied().unwrap_or(Output::REPLACE)
    }

    /// Whether it has an output of its own that is not blended.
    pub fn has_unblended_output(&self) -> bool {
        (1..Self::ID_LOCATION).any(|location| self.writes(location) && self.output(location).blend.is_none())
    }

    pub fn has_own_outputs(&self) -> bool {
        (1..Self::ID_LOCATION).any(|location| self.writes(location))
    }

    pub fn has_own_output(&self, location: u32) -> bool {
        location != Self::ID_LOCATION && self.writes(location)
    }

    /// The shader with its id output where the target has its ids, and the location that the output then has.
    /// `unattached` are the locations that the device allows and the target has no attachment for.
    pub fn with_ids_at(&self, attachment: Option<u32>, unattached: Range<u32>) -> Result<(Shader, u32)> {
        // An output that nothing takes still needs a location, and one within the device's limit.
        let mut candidates =
            (unattached.start.max(1)..unattached.end.min(Self::ID_LOCATION)).chain(1..Self::ID_LOCATION);
        let spare = candidates.find(|&location| !self.writes(location)).unwrap_or(Self::ID_LOCATION);
        let location = attachment.unwrap_or(spare);
        let mut relocated = self.relocated.lock();
        if let Some((_, shader)) = relocated.iter().find(|(known, _)| *known == location) {
            return Ok((shader.clone(), location));
        }
        ensure!(
            location == 0 || location == Self::ID_LOCATION || !self.writes(location),
            OutputType,
            "material '{}' has an output at location {location}, where the target has its ids; renumber it",
            self.original.label()
        );
        let mut shader = self.original.with_outputs_swapped(Self::ID_LOCATION, location)?;
        if location == 0 {
            // The colour has taken the id's place, and no attachment takes it.
            shader = shader.with_outputs_swapped(Self::ID_LOCATION, spare)?;
        }
        relocated.push((location, shader.clone()));
        Ok((shader, location))
    }

    fn writes(&self, location: u32) -> bool {
        self.original.outputs().any(|written| written == location)
    }
}
