//! Sprites: a [`Scene`] says what to draw, and a [`Painter`] draws it, by way of [`gpu`](crate::gpu).
//!
//! ```
//! use ashglow::draw::{Canvas, CanvasDesc, Painter, Scene, Sprite};
//! use ashglow::gpu::{Device, DeviceDesc, Queue, QueueDesc};
//! use ashglow::{Bitmap, Color, Extent};
//!
//! let device = Device::new(&DeviceDesc::default())?;
//! let mut queue = Queue::new(&device, &QueueDesc::default())?;
//! let canvas = Canvas::new(&device, &CanvasDesc::new(Extent::new(64, 64)))?;
//! let mut painter = Painter::new(&device)?;
//! let red = painter.add_texture(&Bitmap::from_fn(Extent::new(8, 8), |_, _| [255, 0, 0, 255]))?;
//!
//! let mut scene = Scene::new(Color::BLACK);
//! scene.sprite(Sprite::new(&red).at([10.0, 20.0]));
//!
//! let mut frame = queue.begin_frame()?;
//! painter.draw(&mut frame, &canvas, &scene)?;
//! let picture = frame.read_image(canvas.color())?;
//! frame.submit()?;
//! assert_eq!(picture.bitmap()?.get(10, 20), Some([255, 0, 0, 255]));
//! # Ok::<(), ashglow::Error>(())
//! ```

pub mod effects;

// In the order in which a frame passes through them. Each imports only from those before it.
mod sprite;

mod resident;

mod scene;

mod list;
mod scratch;
mod upload;

mod prepare;

mod raster;

mod compositor;

mod picking;

mod canvas;
mod painter;
mod pixel_canvas;

pub use canvas::{Canvas, CanvasDesc};
pub use painter::Painter;
pub use picking::{AreaPick, Hit, Outline, OutlineStyle, Pick, Picker};
pub use pixel_canvas::PixelCanvas;
pub use prepare::DrawPath;
pub use resident::{Material, Retained, SpriteBuffer, SpriteHandle};
pub use scene::shapes::{Mesh, Path};
pub use scene::sheet::{Animation, Sheet, SheetData, SheetFrame, Slice};
#[cfg(feature = "text")]
pub use scene::text::{Align, Font, Text, TextSpan};
#[cfg(all(feature = "text", feature = "assets"))]
pub(crate) use scene::text::{BitmapFont, BitmapGlyph};
pub use scene::tiles::{
    Cells, Grid, IntGrid, LayerContent, LayerStyle, Layout, MapData, MapHit, MapLayer, MapObject, MapText, ObjectShape,
    Properties, Property, Stagger, Tile, TileArt, TileMap,
};
pub use scene::{Group, GroupBlend, Mask, Scene};
pub use sprite::{BlendMode, Camera, Gradient, Palette, Sprite, Texture, TextureDesc};
