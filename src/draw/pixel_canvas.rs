//! A low-resolution canvas whose picture still glides when it is enlarged.

use glam::Vec2;
use smallvec::SmallVec;

use super::canvas::{Canvas, CanvasDesc};
use super::effects::{Chain, Effect, Enlarge, Upscale};
use super::scene::Scene;
use super::sprite::Camera;
use crate::error::ensure;
use crate::gpu::{Device, Frame, Image, Target};
use crate::{Color, Extent, Rect, Result};

/// The pixels on each side that are drawn but shown only as the picture slides over them.
const RIM: u32 = 1;

/// A canvas for pixel art. The world is drawn on its coarse grid, with a camera that moves in whole pixels, and the
/// enlarged picture is then moved by what the camera has left over. So pixels stay square and even, and scrolling is as
/// smooth as the screen allows.
///
/// ```
/// use ashglow::draw::*;
/// use ashglow::{Color, Extent};
/// # let device = ashglow::gpu::Device::new(&Default::default())?;
/// # let mut queue = ashglow::gpu::Queue::new(&device, &Default::default())?;
/// # let mut painter = Painter::new(&device)?;
/// # let screen = Canvas::new(&device, &CanvasDesc::new(Extent::new(1280, 720)))?;
/// # let mut frame = queue.begin_frame()?;
///
/// let mut pixels = PixelCanvas::new(&device, &CanvasDesc::new(Extent::new(320, 180)))?;
/// let mut scene = Scene::new(Color::BLACK);
/// pixels.set_camera(&mut scene, Camera::centered_on([10.25, 0.0]));
/// painter.draw(&mut frame, &pixels, &scene)?;
/// pixels.enlarge(&mut frame, &[], screen.color())?;
/// assert_eq!(pixels.to_world([640.0, 360.0], screen.extent()).x, 10.25);
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Debug)]
#[doc(alias("pixel perfect", "low resolution", "subpixel camera"))]
pub struct PixelCanvas {
    /// Whether it is enlarged only by whole numbers. By default it is as large as the screen allows.
    pub whole_scale: bool,
    /// Fills what the picture leaves of the screen. The default is black.
    pub border: Color,
    canvas: Canvas,
    /// As it was given: for the picture without its rim.
    camera: Camera,
    chain: Chain,
}

impl PixelCanvas {
    /// A canvas that shows `desc.extent` pixels.
    pub fn new(device: &Device, desc: &CanvasDesc<'_>) -> Result<Self> {
        Ok(Self {
            whole_scale: false,
            border: Color::BLACK,
            canvas: Canvas::new(device, &CanvasDesc { extent: with_rim(desc.extent)?, ..*desc })?,
            camera: Camera::default(),
            chain: Chain::new(),
        })
    }

    /// Makes it show so many pixels.
    pub fn resize(&mut self, extent: Extent) -> Result<()> {
        self.canvas.resize(with_rim(extent)?)
    }

    /// What is drawn to and picked from. It is a pixel larger on each side than what is shown.
    pub fn canvas(&self) -> &Canvas {
        &self.canvas
    }

    /// The size of the [`canvas`](Self::canvas), as [`Scene::tile_map`] takes it.
    pub fn extent(&self) -> Extent {
        self.canvas.extent()
    }

    /// Gives `scene` this camera, with [snapping](Scene::set_snapping), and remembers it for the calls below.
    pub fn set_camera(&mut self, scene: &mut Scene, camera: Camera) {
        self.camera = camera;
        scene.set_snapping(true);
        scene.set_camera(self.canvas_camera());
    }

    /// Passes the picture through `effects`, at its own size, and enlarges it into the middle of `screen`.
    pub fn enlarge(&mut self, frame: &mut Frame<'_>, effects: &[&dyn Effect], screen: &Image) -> Result<()> {
        let enlarge = self.enlargement(screen.extent());
        let mut all = SmallVec::<[&dyn Effect; 8]>::from_slice(effects);
        all.push(&enlarge);
        self.chain.apply(frame, &all, self.canvas.color(), screen)
    }

    /// The pixels that the picture takes of a screen of this size.
    pub fn placement(&self, screen: Extent) -> Rect {
        if self.whole_scale { Upscale::placement(self.shown(), screen) } else { Upscale::fitting(self.shown(), screen) }
    }

    /// The position on the [`canvas`](Self::canvas) that is shown at a position on the screen, for picking.
    pub fn to_canvas(&self, position: impl Into<Vec2>, screen: Extent) -> Vec2 {
        let Enlarge { corner, scale, .. } = self.enlargement(screen);
        (position.into() - corner) / scale
    }

    /// The point of the world that is shown at a position on the screen, such as the cursor's.
    pub fn to_world(&self, position: impl Into<Vec2>, screen: Extent) -> Vec2 {
        self.snapped_camera().to_world(self.to_canvas(position, screen), self.extent().rect())
    }

    /// The position on the screen at which a point of the world is shown, for a label at the screen's own resolution.
    pub fn to_screen(&self, world: impl Into<Vec2>, screen: Extent) -> Vec2 {
        let Enlarge { corner, scale, .. } = self.enlargement(screen);
        corner + scale * self.snapped_camera().to_screen(world, self.extent().rect())
    }

    fn shown(&self) -> Extent {
        Extent::new(self.extent().width - 2 * RIM, self.extent().height - 2 * RIM)
    }

    /// Where the camera's pivot is on the canvas.
    fn pivot(&self) -> Vec2 {
        RIM as f32 + self.camera.pivot * self.shown().as_vec2()
    }

    fn canvas_camera(&self) -> Camera {
        Camera { pivot: self.pivot() / self.extent().as_vec2(), ..self.camera }
    }

    fn snapped_camera(&self) -> Camera {
        self.canvas_camera().snapped(self.extent().rect())
    }

    fn enlargement(&self, screen: Extent) -> Enlarge {
        let place = self.placement(screen);
        let scale = place.extent().as_vec2() / self.shown().as_vec2();
        // Both the camera and its pivot were moved by up to half a pixel.
        let remainder = self.snapped_camera().to_screen(self.camera.position, self.extent().rect()) - self.pivot();
        let hidden = (RIM as f32 + remainder).max(Vec2::ZERO).min(Vec2::splat(2.0 * RIM as f32));
        // At a whole scale, a move by whole pixels of the screen keeps every edge hard.
        Enlarge { corner: place.origin() - (hidden * scale).round(), scale, place, border: self.border }
    }
}

impl<'a> From<&'a PixelCanvas> for Target<'a> {
    fn from(pixels: &'a PixelCanvas) -> Self {
        pixels.canvas().into()
    }
}

fn with_rim(shown: Extent) -> Result<Extent> {
    ensure!(!shown.is_empty(), Empty, "a pixel canvas of {shown} shows nothing; give it at least one pixel");
    Ok(Extent::new(shown.width.saturating_add(2 * RIM), shown.height.saturating_add(2 * RIM)))
}
