//! Draws scenes.

use super::camera::View;
use super::compositor::{self, Compositor};
use super::instance::{Features, Instance};
use super::plan::{Plan, Run, Store};
use super::raster::Raster;
use super::retained::Expander;
use super::route::{DrawPath, Route};
use super::scene::State;
use super::textures::{Resident, Textures};
use super::tiles::GpuLayer;
use super::{Material, Scene, Texture, TextureDesc};
use crate::error::ensure;
use crate::gpu::{Device, Format, Frame, Image, Numeric, Sampler, Target};
use crate::{Bitmap, Result};

/// Owns textures, and draws scenes with them.
///
/// Textures can be added, changed and removed at any time, even while frames that show them are in flight. Each change
/// reaches the GPU with the next scene that is drawn.
pub struct Painter {
    device: Device,
    textures: Textures,
    #[cfg(feature = "text")]
    glyphs: super::text::Glyphs,
    path: DrawPath,
    plan: Plan,
    expander: Expander,
    paths: Paths,
}

/// The two ways to draw runs, and the choice between them.
pub(super) struct Paths {
    route: Route,
    pub raster: Raster,
    compositor: Compositor,
}

/// One call of [`Painter::draw`], as its paths see it.
pub(super) struct Job<'a> {
    pub scene: &'a Scene,
    /// In drawing order.
    pub instances: &'a [Instance],
    pub target: Target<'a>,
    pub color: Option<&'a Image>,
    /// The index of the attachment that takes ids.
    pub ids: Option<u32>,
    /// What every run has, besides its own.
    pub features: Features,
    pub textures: &'a Textures,
    pub resident: &'a Resident,
}

impl<'a> Job<'a> {
    pub fn state(&self, run: &Run) -> &'a State {
        &self.scene.states[run.batch.state as usize]
    }

    pub fn view(&self, run: &Run) -> View {
        self.state(run).view(self.target.extent())
    }

    /// The tile layer that the run shows, if a compute shader can draw it.
    pub fn direct_layer(&self, run: &Run) -> Option<&'a GpuLayer> {
        let layer = self.scene.materials[self.state(run).material?].tiles.as_ref()?;
        (layer.direct && compositor::draws_tiles(self.resident.atlas.device())).then_some(layer)
    }

    /// The run's instances, or none if only the device has them.
    pub fn on_host<'r>(&'r self, run: &'r Run) -> &'r [Instance] {
        match &run.store {
            Store::Scene => &self.instances[run.range.clone()],
            Store::Host(instances) => &instances[run.range.clone()],
            Store::Buffer(..) => &[],
        }
    }
}

impl Painter {
    /// A painter with no textures. Its pipelines are made as scenes need them.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            textures: Textures::new(device),
            #[cfg(feature = "text")]
            glyphs: Default::default(),
            path: DrawPath::Auto,
            plan: Plan::default(),
            expander: Expander::default(),
            paths: Paths { route: Route::default(), raster: Raster::new()?, compositor: Compositor::default() },
        })
    }

    /// Forces a way of drawing, in place of the automatic choice.
    pub fn set_path(&mut self, path: DrawPath) {
        self.path = path;
    }

    /// Adds a texture with a linear filter. Any number of those up to 2048 pixels a side share one draw.
    pub fn add_texture(&mut self, bitmap: &Bitmap) -> Result<Texture> {
        self.add_texture_with(bitmap, &TextureDesc::default())
    }

    /// Adds a texture that is sampled as `desc` says. One that repeats or has mipmaps takes draws of its own.
    pub fn add_texture_with(&mut self, bitmap: &Bitmap, desc: &TextureDesc) -> Result<Texture> {
        self.textures.add(bitmap, desc)
    }

    pub(super) fn device(&self) -> &Device {
        &self.device
    }

    /// Adds all of these, or none.
    pub(super) fn add_textures<'a>(
        &mut self,
        wanted: impl IntoIterator<Item = (&'a Bitmap, TextureDesc)>,
    ) -> Result<Vec<Texture>> {
        let mut added = Vec::new();
        let result = wanted
            .into_iter()
            .try_for_each(|(bitmap, desc)| self.textures.add(bitmap, &desc).map(|new| added.push(new)));
        if result.is_err() {
            added.iter().try_for_each(|texture| self.textures.remove(texture))?;
        }
        result.map(|()| added)
    }

    /// Makes a texture of an image with premultiplied alpha, such as a canvas's colour. Sprites show what the image
    /// holds when they are drawn. After a resize, which replaces the image, remove the texture and add it again.
    pub fn add_image(&mut self, image: &Image, sampler: Sampler) -> Result<Texture> {
        self.textures.add_image(image, sampler)
    }

    /// Replaces the texels from `at` on with `bitmap`.
    pub fn update_texture(&mut self, texture: &Texture, at: [i32; 2], bitmap: &Bitmap) -> Result<()> {
        self.textures.update(texture, at, bitmap)
    }

    /// Frees a texture, so that its space can be used again.
    pub fn remove_texture(&mut self, texture: &Texture) -> Result<()> {
        self.textures.remove(texture)
    }

    /// Draws `scene`. Colour goes to the target's first attachment, and ids to its first R32_SINT one.
    pub fn draw<'t>(&mut self, frame: &mut Frame<'_>, target: impl Into<Target<'t>>, scene: &Scene) -> Result<()> {
        let target = target.into();
        let may_composite = self.path != DrawPath::Raster && compositor::can_write(target);
        let on_host = may_composite && compositor::bins_on_host(&self.device);
        let path = if may_composite { self.path } else { DrawPath::Raster };
        self.with_job(frame, target, scene, on_host, |frame, job, runs, Paths { route, raster, compositor }| {
            route.build(job, runs, path, on_host);
            let mut background = scene.background;
            route.legs.iter().try_for_each(|leg| {
                let (runs, background) = (&route.runs[leg.runs.clone()], background.take());
                match leg.composited {
                    true => frame.scope("sprites", |frame| compositor.draw(frame, job, runs, background)),
                    false => raster.draw(frame, job, runs, background),
                }
            })
        })
    }

    /// Checks `scene`, gives the GPU what it needs for it, and hands its runs to `work`. For `on_host`, see
    /// [`Expander::expand`].
    pub(super) fn with_job<T>(
        &mut self,
        frame: &mut Frame<'_>,
        target: Target<'_>,
        scene: &Scene,
        on_host: bool,
        work: impl FnOnce(&mut Frame<'_>, &Job<'_>, &[Run], &mut Paths) -> Result<T>,
    ) -> Result<T> {
        ensure!(*frame.device() == self.device, ForeignResource, "this painter is another device's; make one on this");
        if let Some(fault) = &scene.fault {
            return Err(fault.clone());
        }
        scene.materials.iter().try_for_each(Material::check)?;
        let ids = target.colors().iter().position(|image| image.format() == Format::R32Sint).map(|index| index as u32);
        let color = target.colors().first().filter(|_| ids != Some(0));
        if let Some(late) = target.colors().iter().find(|image| image.format().numeric() == Numeric::Float) {
            ensure!(color.is_some(), FormatMismatch, "sprites cannot draw to {late:?} after the ids; put it first");
        }
        if let Some(color) = color {
            let blends =
                color.format().numeric() == Numeric::Float && self.device.adapter().support(color.format()).blend;
            ensure!(blends, Blend, "sprites cannot be blended into {color:?}; use Rgba8 or Rgba16Float");
        }

        #[cfg(feature = "text")]
        let scene = self.glyphs.resolve(&mut self.textures, scene)?;
        let resident = &self.textures.sync(frame)?;
        scene
            .materials
            .iter()
            .filter_map(|material| material.tiles.as_ref())
            .try_for_each(|tiles| tiles.sync(frame))?;
        self.plan.build(scene);
        let mut features = self.textures.hidden_features();
        features.set(Features::TARGET_IS_LIGHT, color.is_some_and(Image::is_linear_light));
        let (instances, textures) = (self.plan.instances(scene), &self.textures);
        let job = Job { scene, instances, target, color, ids, features, textures, resident };
        let expanded = self.expander.expand(frame, scene, &self.plan.runs, target.extent(), on_host);
        let result = expanded.and_then(|()| work(frame, &job, &self.expander.runs, &mut self.paths));
        // Runs share a retained layer's sprites, which would have to be copied if it changed meanwhile.
        self.expander.runs.clear();
        self.paths.route.runs.clear();
        result
    }
}
