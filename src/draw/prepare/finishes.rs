//! Gathers the finishes of all that a scene shows in one table, in the form that suits the target.
//!
//! Finish `n` has rows `2n + 2` and `2n + 3`, and a sprite with none takes rows 0 and 1. After all those come the details
//! of the finishes that have any, and the palettes and gradients that they use. shaders/include/ashglow/finish.glsl
//! reads it, and describes each row.

use glam::{Vec2, Vec3, Vec4};
use half::f16;

use crate::draw::list::Finishes;
use crate::draw::resident::{Lookup, Lookups};
use crate::draw::sprite::{Features, Finish, Instance, LookupKey, Parts};
use crate::gpu::host_memory::try_reserve;
use crate::gpu::{Frame, Image};
use crate::{Color, Error, Result};

const PURPOSE: &str = "the colours and data of a scene's sprites";
const BRIGHTEST: f32 = f16::MAX.to_f32_const();

type Row = [u32; 4];

bitflags::bitflags! {
    /// What a shader does for a finish.
    #[derive(Clone, Copy, Debug)]
    struct Flags: u32 {
        const FINISH_RECOLORS = 1;
        const FINISH_SATURATES = 2;
        const FINISH_HAS_DATA = 4;
        const FINISH_HAS_PALETTE = 8;
        const FINISH_HAS_GRADIENT = 16;
        const FINISH_IS_RADIAL = 32;
        const FINISH_DITHERS = 64;
    }
}

#[derive(Default)]
pub(super) struct FinishTable {
    /// How many the scene has itself. They come first.
    of_scene: usize,
    /// Those of retained layers and sprite buffers.
    others: Vec<Finish>,
    rows: Vec<Row>,
    features: Vec<Features>,
    /// For each slot of the lookups, its first row, or 0 if it has none yet.
    placed: Vec<u32>,
}

/// What a finish's rows depend on, besides itself.
struct Surface {
    is_linear_light: bool,
    /// It holds nothing brighter than white.
    saturates: bool,
}

impl FinishTable {
    /// Starts again, for a scene that has so many finishes.
    pub fn reset(&mut self, of_scene: usize) {
        self.of_scene = of_scene;
        self.others.clear();
    }

    /// Adds a list of finishes, and returns the number that its first has here.
    pub fn append(&mut self, finishes: &[Finish]) -> Result<u32> {
        let first = self.of_scene + self.others.len();
        Instance::check_finish_count(first + finishes.len())?;
        try_reserve(&mut self.others, finishes.len(), PURPOSE)?;
        self.others.extend_from_slice(finishes);
        Ok(first as u32)
    }

    /// Adds those of `finishes` that `sprites` have, and gives each sprite the number that its own has here. They can
    /// then be drawn as if they were the scene's.
    pub fn adopt(&mut self, finishes: &[Finish], sprites: &mut [Instance]) -> Result<()> {
        for sprite in sprites {
            if let Some(own) = sprite.finish() {
                *sprite = sprite.with_finish(self.append(&[finishes[own as usize]])?);
            }
        }
        Ok(())
    }

    /// Uploads the table for drawing to `color`. `of_scene` are the scene's own finishes.
    pub fn upload(
        &mut self,
        frame: &mut Frame<'_>,
        of_scene: &[Finish],
        lookups: &Lookups,
        color: Option<&Image>,
    ) -> Result<Finishes<'_>> {
        let count = of_scene.len() + self.others.len();
        if count == 0 {
            return Ok(Finishes::NONE);
        }
        let surface = Surface {
            is_linear_light: color.is_some_and(Image::is_linear_light),
            saturates: color.is_some_and(|color| color.format().is_normalized()),
        };
        self.rows.clear();
        self.features.clear();
        self.placed.clear();
        self.placed.resize(lookups.slot_count(), 0);
        try_reserve(&mut self.features, count, PURPOSE)?;
        try_reserve(&mut self.rows, 2 * (count + 1), PURPOSE)?;
        self.rows.resize(2 * (count + 1), [0; 4]);
        let others = std::mem::take(&mut self.others);
        let written = of_scene.iter().chain(&others).try_for_each(|finish| self.write(finish, lookups, &surface));
        self.others = others;
        written?;

        let [bytes, most] = [size_of_val(&self.rows[..]), frame.device().limits().storage_bytes as usize];
        if bytes > most {
            return Err(Error::Limit(format!(
                "{PURPOSE} take {bytes} bytes, but the device allows {most}; split the scene in two"
            )));
        }
        Ok(Finishes { rows: Some(frame.upload(&self.rows)?), features: &self.features })
    }

    /// Writes the next finish.
    fn write(&mut self, finish: &Finish, lookups: &Lookups, surface: &Surface) -> Result<()> {
        let palette = lookups.get(finish.palette);
        let gradient = lookups.get(finish.gradient);
        let recolors = gradient.is_some() || finish.has(Parts::BRIGHT_TINT | Parts::FLASH | Parts::ADDED);
        let mut flags = Flags::empty();
        flags.set(Flags::FINISH_RECOLORS, recolors || finish.tint != Vec3::ONE);
        flags.set(Flags::FINISH_SATURATES, recolors && surface.saturates && !finish.has(Parts::IS_LIGHT));
        flags.set(Flags::FINISH_HAS_DATA, finish.has(Parts::DATA));
        flags.set(Flags::FINISH_HAS_PALETTE, palette.is_some());
        flags.set(Flags::FINISH_HAS_GRADIENT, gradient.is_some());
        flags.set(Flags::FINISH_IS_RADIAL, finish.has(Parts::RADIAL));
        flags.set(Flags::FINISH_DITHERS, surface.saturates);

        let first_bucket = palette.map_or(Ok(0), |palette| self.place(finish.palette, palette))?;
        let gradient_row = gradient.map_or(Ok(0), |gradient| self.place(finish.gradient, gradient))?;
        let details = self.rows.len() as u32;
        if finish.has(Parts::DATA | Parts::PALETTE | Parts::GRADIENT) {
            try_reserve(&mut self.rows, 4, PURPOSE)?;
            let shift = palette.map_or(0, |palette| u32::BITS - palette.rows.len().ilog2());
            self.rows.push(finish.data.map(f32::to_bits));
            self.rows.push([first_bucket, palette.map_or(0, |palette| palette.multiplier), shift, 0]);
        }
        if let Some(gradient) = gradient {
            let is_finite = Vec4::from(finish.gradient_axes).is_finite() && finish.gradient_origin.is_finite();
            let (axes, origin) =
                if is_finite { (finish.gradient_axes, finish.gradient_origin) } else { ([0.0; 4], Vec2::ZERO) };
            self.rows.push(axes.map(f32::to_bits));
            self.rows.push([origin.x.to_bits(), origin.y.to_bits(), gradient_row, gradient.rows.len() as u32]);
        }

        let [factor, addend] = surface.recoloring(finish).map(|color| color.to_array().map(f32::to_bits));
        let head = 2 * (self.features.len() + 1);
        self.rows[head] = [factor[0], factor[1], factor[2], flags.bits()];
        self.rows[head + 1] = [addend[0], addend[1], addend[2], details];
        let mut features = finish.features();
        features.set(Features::TRANSLUCENT, palette.into_iter().chain(gradient).any(|lookup| !lookup.is_opaque));
        self.features.push(features);
        Ok(())
    }

    /// The first row of a palette or a gradient, which is added if it is not there yet.
    fn place(&mut self, key: LookupKey, lookup: &Lookup) -> Result<u32> {
        let first = &mut self.placed[key.slot as usize];
        if *first == 0 {
            try_reserve(&mut self.rows, lookup.rows.len(), PURPOSE)?;
            *first = self.rows.len() as u32;
            self.rows.extend_from_slice(&lookup.rows);
        }
        Ok(*first)
    }
}

impl Surface {
    /// The tint, the added colour and the flash together, as what a straight colour is multiplied by and what is then added.
    fn recoloring(&self, finish: &Finish) -> [Vec3; 2] {
        let flash_amount = if finish.has(Parts::FLASH) { finish.flash_amount } else { 0.0 };
        let added_amount = if finish.has(Parts::ADDED) { finish.added_amount.min(1.0) } else { 0.0 };
        let added = (self.color(finish.added) - self.color(-finish.added)) * added_amount;
        [self.color(finish.tint) * (1.0 - flash_amount), added.lerp(self.color(finish.flash), flash_amount)]
    }

    /// An sRGB-encoded colour as the target holds it. A component that is negative or NaN becomes 0.
    fn color(&self, encoded: Vec3) -> Vec3 {
        let Vec3 { x, y, z } = Vec3::select(encoded.cmpgt(Vec3::ZERO), encoded, Vec3::ZERO);
        let color = if self.is_linear_light { Color::rgb(x, y, z).to_linear() } else { Color::rgb(x, y, z) };
        Vec3::new(color.r, color.g, color.b).min(Vec3::splat(BRIGHTEST))
    }
}

#[test]
fn the_shader_has_the_same_flags() {
    let source = include_str!("../../../shaders/include/ashglow/finish.glsl");
    for (name, flag) in Flags::all().iter_names() {
        assert!(source.contains(&format!("const uint {name} = {}u;", flag.bits())), "{name}");
    }
}
