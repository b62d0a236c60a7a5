//! Picks at a point, or near one. They copy so few pixels that a shader would only add to the cost.

use std::task::Poll;

use glam::{IVec2, Vec2};

use super::ids::{NOTHING, ids_of};
use crate::draw::sprite::Camera;
use crate::error::ensure;
use crate::gpu::{Frame, Readback, Receipt, Target};
use crate::{Error, Rect, Result};

/// The object that a [`Pick`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Its id, which is never -1.
    pub id: i32,
    /// The column and the row at which it was found.
    pub pixel: IVec2,
    /// That place in the world, as [`Pick::with_camera`] says. It is the point that was asked for if that lies in
    /// `pixel`, and otherwise the pixel's centre.
    pub world: Vec2,
    /// The number of the frame that showed it.
    pub frame: u64,
}

/// The question of which object is at a point, on its way through the GPU.
///
/// It sees the ids as they are at its place in the frame. A later draw, a resize or dropping the target changes nothing.
///
/// ```
/// use ashglow::draw::{Canvas, CanvasDesc, Painter, Pick, Scene, Sprite};
/// use ashglow::gpu::{Device, DeviceDesc, Queue, QueueDesc};
/// use ashglow::{Color, Extent};
///
/// let device = Device::new(&DeviceDesc::default())?;
/// let mut queue = Queue::new(&device, &QueueDesc::default())?;
/// let canvas = Canvas::new(&device, &CanvasDesc { ids: true, ..CanvasDesc::new(Extent::new(64, 64)) })?;
/// let mut scene = Scene::new(Color::BLACK);
/// scene.sprite(Sprite::rounded_box([20.0, 20.0], 4.0, 0.0).id(7));
///
/// let mut frame = queue.begin_frame()?;
/// Painter::new(&device)?.draw(&mut frame, &canvas, &scene)?;
/// let pick = Pick::at(&mut frame, &canvas, [10.0, 10.0])?;
/// frame.submit()?;
/// // A frame loop keeps the pick, and calls `poll` on later frames instead.
/// assert_eq!(pick.wait()?.map(|hit| hit.id), Some(7));
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a pick is of use only once it is polled"]
pub struct Pick {
    submission: Receipt,
    /// The pixels within reach, unless all are outside the target.
    pixels: Option<(Rect, Readback)>,
    point: Vec2,
    radius: f32,
    camera: Camera,
    viewport: Rect,
}

impl Pick {
    /// The greatest radius, in pixels.
    pub const MAX_RADIUS: f32 = 512.0;

    /// Asks for the id of the pixel that holds `point`. Outside the target there is nothing.
    ///
    /// `ids` is an R32_SINT image, or a canvas or a framebuffer that has one. Whatever drew to it can be picked.
    pub fn at<'t>(frame: &mut Frame<'_>, ids: impl Into<Target<'t>>, point: impl Into<Vec2>) -> Result<Self> {
        Self::near(frame, ids, point, 0.0)
    }

    /// Like [`at`](Self::at), but if that pixel has nothing, asks for the nearest that has an id, of those whose centres
    /// are within `radius` pixels. Of equals, the first in reading order wins.
    pub fn near<'t>(
        frame: &mut Frame<'_>,
        ids: impl Into<Target<'t>>,
        point: impl Into<Vec2>,
        radius: f32,
    ) -> Result<Self> {
        let ids = ids_of("pick", frame, ids.into())?;
        let point = point.into();
        let most = Self::MAX_RADIUS;
        ensure!(radius >= 0.0, Value, "a pick's radius is {radius}; it must be 0 or more");
        if radius > most {
            return Err(Error::Limit(format!("a pick's radius is {radius}; the most is {most}, so pick a rectangle")));
        }
        let viewport = ids.extent().rect();
        let reach = Rect::spanning(point - radius, point + radius).intersect(viewport);
        let pixels = if reach.is_empty() { None } else { Some((reach, frame.read_rect(ids, reach)?)) };
        Ok(Self { submission: frame.receipt(), pixels, point, radius, camera: Camera::default(), viewport })
    }

    /// Gives [`Hit::world`] through the camera that this frame was drawn with, however that has moved by the time of
    /// the answer. A `viewport` of `None` is the whole target. Without this call, the world is the screen.
    pub fn with_camera(self, camera: Camera, viewport: impl Into<Option<Rect>>) -> Self {
        Self { camera, viewport: viewport.into().unwrap_or(self.viewport), ..self }
    }

    /// The number of the frame that it was asked in.
    pub fn frame(&self) -> u64 {
        self.submission.frame()
    }

    /// The point that was asked for, in the world, whether or not anything is there.
    pub fn world(&self) -> Vec2 {
        self.camera.to_world(self.point, self.viewport)
    }

    /// The answer, once the GPU has finished the frame. It never waits, and picks become ready in the order of their
    /// frames. If the frame was dropped, that is an error.
    pub fn poll(&self) -> Result<Poll<Option<Hit>>> {
        if self.submission.is_complete()? { self.wait().map(Poll::Ready) } else { Ok(Poll::Pending) }
    }

    /// Waits for the answer. The frame must have been submitted.
    pub fn wait(&self) -> Result<Option<Hit>> {
        self.submission.wait()?;
        let Some((rect, readback)) = &self.pixels else { return Ok(None) };
        let bytes = readback.bytes()?;
        let under = self.point.floor().as_ivec2();
        let width = rect.width as i32;
        let ids = bytes.as_chunks().0.iter().map(|&bytes| i32::from_ne_bytes(bytes));
        let hits = ids.zip(0..).filter(|&(id, _)| id != NOTHING).map(|(id, index)| {
            let pixel = IVec2::new(rect.x + index % width, rect.y + index / width);
            let place = if pixel == under { self.point } else { pixel.as_vec2() + 0.5 };
            (place.distance_squared(self.point), id, pixel, place)
        });
        let nearest = hits.filter(|hit| hit.0 <= self.radius * self.radius).min_by(|a, b| a.0.total_cmp(&b.0));
        Ok(nearest.map(|(_, id, pixel, place)| Hit {
            id,
            pixel,
            world: self.camera.to_world(place, self.viewport),
            frame: self.frame(),
        }))
    }
}
