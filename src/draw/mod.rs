//! Sprites: a [`Scene`] says what to draw, and a [`Painter`] draws it. It uses only the public API of [`gpu`](crate::gpu).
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

mod atlas;
mod camera;
mod canvas;
mod compositor;
mod instance;
mod look;
mod material;
mod mipmaps;
mod painter;
mod picking;
mod pipelines;
mod plan;
mod raster;
mod retained;
mod route;
mod scene;
mod scratch;
mod shapes;
mod sheet;
mod sprite;
#[cfg(feature = "text")]
mod text;
mod textures;
mod tiles;
mod upload;

pub use camera::Camera;
pub use canvas::{Canvas, CanvasDesc};
pub use instance::BlendMode;
pub use material::Material;
pub use painter::Painter;
pub use picking::{AreaPick, Hit, Outline, OutlineStyle, Pick, Picker};
pub use retained::{Retained, SpriteBuffer, SpriteHandle};
pub use route::DrawPath;
pub use scene::{Mask, Scene};
pub use shapes::{Mesh, Path};
pub use sheet::{Animation, Sheet, SheetData, SheetFrame};
pub use sprite::Sprite;
#[cfg(feature = "text")]
pub use text::{Align, Font, Text};
pub use textures::{Texture, TextureDesc};
pub use tiles::{
    Cells, Grid, LayerContent, LayerStyle, Layout, MapData, MapHit, MapLayer, MapObject, MapText, ObjectShape,
    Properties, Property, Stagger, Tile, TileArt, TileMap,
};
