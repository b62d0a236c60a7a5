//! Decides which runs the compositor draws, and which are rasterised.

use std::ops::Range;

use super::compositor::is_lavapipe;
use super::instance::Features;
use super::painter::Job;
use super::plan::{Run, Store};
use super::retained::Kept;
use crate::gpu::AdapterKind;

/// The pixels that a rasteriser could shade in the time that the compositor takes to start.
const START_PIXELS: f32 = 30_000.0;
/// And in the time that it takes to set up one sprite.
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
    /// What it cannot do is still rasterised, in order: triangles, materials, masks, depth, repeating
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
        let worth = |runs: &[Run], alone: bool| path == DrawPath::Compute || pays(job, runs, alone);
        for run in runs {
            let mixed = run.features.contains(Features::TRIANGLES) && !matches!(run.store, Store::Buffer(..));
            match allowed && mixed {
                true => split_off_quads(job, run, &mut self.runs, |quads| worth(quads, false)),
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
            let composited = kind(start)
                .is_some_and(|(.., tiles)| tiles || worth(&self.runs[start..end], end - start == self.runs.len()));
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
    let beyond = Features::TRIANGLES | Features::REPEATS;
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

/// Whether compositing these runs should be faster than rasterising them. `alone` says that the scene has no others.
fn pays(job: &Job<'_>, runs: &[Run], alone: bool) -> bool {
    let (target, passes) = (job.target.extent().area() as f32, START_PIXELS * runs.len() as f32);
    let on_device = runs.iter().any(|run| matches!(run.store, Store::Buffer(..)));
    let adapter = job.resident.atlas.device().adapter();
    // The pixels that the compositor must save, and what it saves on each sprite besides its pixels.
    let (needed, each) = match adapter.kind {
        // The host's lists leave out the tiles that no sprite touches.
        AdapterKind::Cpu if is_lavapipe(adapter) && !on_device => (START_PIXELS, SETUP_PIXELS),
        // A software driver is slow at binning for itself, and SwiftShader at all of it.
        AdapterKind::Cpu => (4.0 * target, -2.0 * SETUP_PIXELS),
        // The device's binner takes a pass for each run, and visits every tile, unless that stands in for the clear.
        AdapterKind::Discrete if alone && job.scene.background.is_some() => (passes, SETUP_PIXELS),
        AdapterKind::Discrete => (target + passes, SETUP_PIXELS),
        // These tend to blend in their caches, so only deep overdraw pays.
        _ => (4.0 * target + passes, SETUP_PIXELS),
    };
    let mut saved = 0.0;
    for run in runs {
        let scale = job.state(run).camera.zoom.powi(2);
        match job.state(run).kept.map(|kept| &job.scene.kept[kept]) {
            // What it has in view changes as the camera moves, so it is judged by all that it holds.
            Some(Kept::Retained(layer)) => saved += layer.lock().len() as f32 * each,
            Some(Kept::Buffer(buffer)) => {
                saved += run.range.len() as f32 * (each + buffer.area() / buffer.len() as f32 * scale)
            }
            None => {
                for sprite in job.on_host(run) {
                    saved += each + (sprite.area() * scale).min(target);
                    if saved >= needed {
                        return true;
                    }
                }
            }
        }
    }
    saved >= needed
}
