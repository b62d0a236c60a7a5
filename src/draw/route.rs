//! Decides which runs the compositor draws, and which are rasterised.

use std::ops::Range;

use super::instance::{Features, Instance};
use super::painter::Job;
use super::plan::{Run, Store};

/// The work, in pixels shaded, that pays for the compositor's passes on a software driver.
const WORTH_ON_CPU: f32 = 30_000.0;
/// On a GPU, it is the number of sprites.
const WORTH_ON_GPU: usize = 4096;
/// A software rasteriser takes as long to set a sprite up as to shade this many pixels.
const SETUP_PIXELS: f32 = 150.0;

/// How a [`Painter`](super::Painter) turns sprites into pixels. Both ways give the same picture, within rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DrawPath {
    /// Whichever suits the device and the sprites. It goes by how many there are and how large, and never by where
    /// they are, so it stays the same while they move.
    #[default]
    Auto,
    /// Instanced quads, each shaded whole, from back to front.
    Raster,
    /// A compute shader that takes each tile's sprites from front to back, and stops once the tile is opaque.
    ///
    /// What it cannot do is still rasterised, in order: triangles, materials, masks, depth, mipmapped and repeating
    /// textures, and targets that are multisampled or not [`Rgba8`](crate::gpu::Format::Rgba8) or
    /// [`Rgba16Float`](crate::gpu::Format::Rgba16Float).
    Compute,
}

/// Neighbouring runs that one path draws in one go.
pub(super) struct Leg {
    pub composited: bool,
    /// A range of [`Route::runs`].
    pub runs: Range<usize>,
}

/// Scratch that the painter keeps from frame to frame.
#[derive(Default)]
pub(super) struct Route {
    pub runs: Vec<Run>,
    /// There is always at least one.
    pub legs: Vec<Leg>,
}

impl Route {
    /// `on_host` says whether the compositor bins on the host.
    pub fn build(&mut self, job: &Job<'_>, runs: &[Run], path: DrawPath, on_host: bool) {
        self.runs.clear();
        self.legs.clear();
        let allowed = path != DrawPath::Raster;
        let worth = |runs: &[Run]| path == DrawPath::Compute || pays(job, runs, on_host);
        for run in runs {
            let mixed = run.features.contains(Features::TRIANGLES) && !matches!(run.store, Store::Buffer(..));
            match allowed && mixed {
                true => split_off_quads(job, run, &mut self.runs, worth),
                false => self.runs.push(run.clone()),
            }
        }

        // A target may discard its depth after each pass, so all that is depth-tested stays in one.
        let tested = |run: &Run| run.batch.depth_tested;
        let first = self.runs.iter().position(tested).unwrap_or(0);
        let depth = first..self.runs.iter().rposition(tested).map_or(0, |last| last + 1);
        // Runs are composited together if they have one texture and one binner, and are all tile layers or none.
        let kind = |index: usize| {
            let run = &self.runs[index];
            let on_device = on_host && matches!(run.store, Store::Buffer(..));
            let tiles = job.direct_layer(run).is_some();
            (allowed && !depth.contains(&index) && (tiles || is_compositable(job, run))).then_some((
                run.batch.binding,
                on_device,
                tiles,
            ))
        };
        let mut start = 0;
        while start < self.runs.len() {
            let end = (start + 1..self.runs.len()).find(|&next| kind(next) != kind(start)).unwrap_or(self.runs.len());
            let composited = kind(start).is_some_and(|(.., tiles)| tiles || worth(&self.runs[start..end]));
            match self.legs.last_mut() {
                Some(last) if !last.composited && !composited => last.runs.end = end,
                _ => self.legs.push(Leg { composited, runs: start..end }),
            }
            start = end;
        }
        if self.legs.is_empty() {
            self.legs.push(Leg { composited: false, runs: 0..0 });
        }
    }
}

/// Whether the compositor has all that the run needs.
fn is_compositable(job: &Job<'_>, run: &Run) -> bool {
    let state = job.state(run);
    let beyond = Features::TRIANGLES | Features::MIPMAPS | Features::REPEATS;
    !run.features.intersects(beyond) && !run.batch.depth_tested && state.mask.is_none() && state.material.is_none()
}

/// Adds `run` to `runs`, with each stretch that has no triangles as a run of its own if it is `worth` that.
fn split_off_quads(job: &Job<'_>, run: &Run, runs: &mut Vec<Run>, worth: impl Fn(&[Run]) -> bool) {
    let (mut added, mut end) = (run.range.start, run.range.start);
    for alike in job.on_host(run).chunk_by(|a, b| a.is_triangle() == b.is_triangle()) {
        let range = end..end + alike.len();
        end = range.end;
        let quads = [Run { features: run.features - Features::TRIANGLES, range, ..run.clone() }];
        if !alike[0].is_triangle() && is_compositable(job, &quads[0]) && worth(&quads) {
            let before = std::mem::replace(&mut added, end)..quads[0].range.start;
            runs.extend((!before.is_empty()).then(|| Run { range: before, ..run.clone() }).into_iter().chain(quads));
        }
    }
    runs.extend((added < end).then(|| Run { range: added..end, ..run.clone() }));
}

/// Whether compositing these runs should be faster than rasterising them.
fn pays(job: &Job<'_>, runs: &[Run], on_host: bool) -> bool {
    // What a retained layer has in view changes as the camera moves, so it is judged by all that it holds.
    let counted = |run: &Run| job.state(run).kept.map_or(run.range.len(), |kept| job.scene.kept[kept].len());
    let count: usize = runs.iter().map(counted).sum();
    if !on_host || runs.iter().any(|run| matches!(run.store, Store::Buffer(..))) {
        return count >= WORTH_ON_GPU;
    }
    let mut work = count as f32 * SETUP_PIXELS;
    for run in runs.iter().filter(|run| job.state(run).kept.is_none()) {
        let view = job.view(run);
        let pixels = |sprite: &Instance| (sprite.size.abs() * view.zoom).min(view.clip.extent().as_vec2());
        for sprite in job.on_host(run) {
            if work >= WORTH_ON_CPU {
                return true;
            }
            work += pixels(sprite).element_product().max(0.0);
        }
    }
    work >= WORTH_ON_CPU
}
