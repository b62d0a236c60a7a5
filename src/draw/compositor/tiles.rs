//! Tile layers whose tiles fill their cells, which shaders/tiles/direct.glsl draws without any binning.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::output::Output;
use super::{Compositor, is_lavapipe, squares};
use crate::draw::camera::View;
use crate::draw::instance::Features;
use crate::draw::painter::Job;
use crate::draw::plan::Run;
use crate::draw::tiles::GpuLayer;
use crate::gpu::{Binding, Frame, Image, Sampler, Use, built_in};
use crate::{Color, Rect, Result};

/// It mirrors `Screen` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Screen {
    clip: [i32; 4],
    origin: Vec2,
    block: [u32; 2],
    zoom: f32,
    padding: [u32; 3],
}

/// The shader's `WAY`.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Pixel,
    Cell,
    Square,
    UnscaledSquare,
}

impl Compositor {
    pub(super) fn draw_tiles(
        &mut self,
        frame: &mut Frame<'_>,
        job: &Job<'_>,
        (run, layer): (&Run, &GpuLayer),
        background: Option<Color>,
    ) -> Result<()> {
        let (view, mut features, whole) = (job.view(run), job.features | run.features, job.target.extent().rect());
        let texels = job.textures.bound(job.resident, run.batch.binding, features);
        let mut output =
            Output::new(job, features, texels.unwrap_or((&job.resident.atlas, Sampler::NEAREST)), background);
        // Storing the background beside a layer is cheaper than clearing first, unless the layer is small.
        let covered = covered(job, run, &view);
        let all_stored = !output.loads() && view.clip == whole && 2 * covered.extent().area() > whole.extent().area();
        let pixels = if all_stored { whole } else { covered };
        output.clear(frame, all_stored)?;
        if !all_stored {
            output.cover_background();
        }
        if pixels.is_empty() {
            return Ok(());
        }

        let (anchor, cell) = layer.anchor_and_cell();
        let origin = (view.offset.as_dvec2() - anchor.as_dvec2() * DVec2::splat(view.zoom.into())).as_vec2();
        // Texel for pixel, a linear filter changes nothing.
        let nearest = !features.contains(Features::LINEAR) || (view.zoom == 1.0 && origin.fract() == Vec2::ZERO);
        // Rounded, every cell is then exactly as wide as its tile.
        let origin = if nearest && view.zoom == 1.0 { (origin - 0.5).ceil() } else { origin };
        let sweeps = is_lavapipe(frame.device().adapter());
        let in_squares = nearest && run.batch.binding == 0 && squares::hold_all(job);
        let way = match sweeps && (cell * view.zoom).min_element() >= 4.0 {
            false => Way::Pixel,
            true if in_squares && view.zoom == 1.0 => Way::UnscaledSquare,
            true if in_squares && view.zoom > 1.0 => Way::Square,
            true => Way::Cell,
        };
        let (lanes, block) = match way {
            _ if !sweeps => (64, [64, 2]),
            Way::Pixel => (8, [8, 64]),
            _ => (8, [128, 64]),
        };
        features &= !(Features::SOFT | Features::PICK_THROUGH);
        let shader = match output.variant() {
            (false, false) => built_in!("tiles/direct.comp")?,
            (false, true) => built_in!("tiles/direct_ids.comp")?,
            (true, false) => built_in!("tiles/direct_half.comp")?,
            (true, true) => built_in!("tiles/direct_half_ids.comp")?,
        };
        let constants = [features.bits(), output.loads().into(), way as u32, lanes, layer.flips.into()];
        let pipeline = self.kernels.get(frame.device(), shader, constants)?;

        let clip = [pixels.x, pixels.y, pixels.right() as i32, pixels.bottom() as i32];
        let screen = Screen { clip, origin, block, zoom: view.zoom, padding: [0; 3] };
        let squares: Image = match way {
            Way::Square | Way::UnscaledSquare => self.lists.squares.image(frame, job, &mut self.kernels)?,
            _ => self.lists.squares.stand_in(frame.device())?,
        };
        let ([cells, tiles], table) = (layer.buffers(), &job.resident.table);
        let bindings: [Binding<'_>; 6] = [
            table.into(),
            frame.upload(layer.uniforms())?.into(),
            (&cells).into(),
            (&tiles).into(),
            frame.upload(&[screen])?.into(),
            squares.storage(),
        ];
        let uses = [Use::read(table), Use::read(&cells), Use::read(&tiles), Use::read(&squares)];
        let groups = [pixels.width.div_ceil(block[0]), pixels.height.div_ceil(block[1])];
        output.dispatch(frame, &pipeline, groups, [0; 3], &bindings, &uses)
    }
}

/// The pixels under the one sprite that stands for the layer.
fn covered(job: &Job<'_>, run: &Run, view: &View) -> Rect {
    let Some(cover) = job.on_host(run).first() else { return Rect::default() };
    let on_target = |point: Vec2| {
        (view.axes * (point - view.anchor) + view.offset).clamp(Vec2::ZERO, job.target.extent().as_vec2())
    };
    let [low, high] = cover.bounds().map(on_target);
    let size = high.ceil() - low.floor();
    Rect::new(low.x as i32, low.y as i32, size.x as u32, size.y as u32).intersect(view.clip)
}
