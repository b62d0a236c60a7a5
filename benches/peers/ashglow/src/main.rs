//! ashglow through its public API, with default settings. Like the other peers, it moves every sprite on the host and
//! draws those on screen afresh in each frame.
//!
//! `--ids` also writes each pixel's topmost sprite. `--raster` and `--compute` force a path. `--map` and
//! `--large-map` draw a screen of tiles as a tile map. `--retained` keeps a scene in which nothing moves on the GPU.

mod tile_map;

use std::cell::RefCell;

use ashglow::draw::{Canvas, CanvasDesc, DrawPath, Painter, Retained, Scene, Sprite, Texture, TextureDesc, TileMap};
use ashglow::gpu::{Device, DeviceDesc, Queue, QueueDesc};
use ashglow::{Bitmap, Color, Extent, Rect, Result};
use peer_common::{Args, Motion, measure, on_screen};

/// The same 32 bytes that the wgpu peer keeps for a sprite.
struct Quad {
    centre: [f32; 2],
    size: [f32; 2],
    source: [u16; 4],
    angle: f32,
    tint: [u8; 4],
}

impl Quad {
    fn new(sprite: &peer_common::Sprite) -> Self {
        let [left, top, right, bottom] = sprite.source.map(|edge| edge as u16);
        let (source, tint) = ([left, top, right - left, bottom - top], sprite.tint.map(|c| (c * 255.0).round() as u8));
        Self { centre: sprite.centre, size: sprite.size, source, angle: sprite.angle, tint }
    }

    #[inline]
    fn sprite(&self, atlas: &Texture, id: i32) -> Sprite {
        let [x, y, width, height] = self.source;
        let sprite = Sprite::new(atlas).source(Rect::new(x.into(), y.into(), width.into(), height.into()));
        sprite.centered().at(self.centre).size(self.size).rotation(self.angle).tint(self.tint).id(id)
    }
}

fn main() -> Result<()> {
    let args = Args::parse(&["ids", "raster", "compute", "map", "large-map", "retained"]);
    let folder = peer_common::Scene::load(&args.scene_dir);
    let device = Device::new(&DeviceDesc::default())?;
    eprintln!("device: {}, {}", device.adapter().name, device.adapter().driver);
    let queue = RefCell::new(Queue::new(&device, &QueueDesc::default())?);
    let desc = CanvasDesc { ids: args.has("ids"), ..CanvasDesc::new(Extent::new(folder.width, folder.height)) };
    let canvas = Canvas::new(&device, &desc)?;

    let mut painter = Painter::new(&device)?;
    if args.has("raster") || args.has("compute") {
        painter.set_path(if args.has("raster") { DrawPath::Raster } else { DrawPath::Compute });
    }
    let atlas = Bitmap::new(Extent::new(folder.atlas_width, folder.atlas_height), folder.atlas.as_chunks().0.to_vec())?;
    let desc = if folder.linear { TextureDesc::default() } else { TextureDesc::NEAREST };
    let map = (args.has("map") || args.has("large-map")).then(|| {
        TileMap::new(&mut painter, tile_map::from_sprites(&folder, atlas.clone(), args.has("large-map"))?, &desc)
    });
    let (map, atlas) = (map.transpose()?, painter.add_texture_with(&atlas, &desc)?);

    let mut quads: Vec<Quad> = folder.sprites.iter().filter(|_| map.is_none()).map(Quad::new).collect();
    let motions: Vec<_> = folder.sprites.iter().map(|sprite| sprite.motion).collect();
    let mut retained = Retained::new();
    if args.has("retained") && motions.iter().all(Motion::is_still) {
        quads.drain(..).zip(0..).try_for_each(|(quad, id)| retained.insert(quad.sprite(&atlas, id)).map(drop))?;
    }
    let (world, view, mut scene) = (folder.world, folder.view(), Scene::new(None));
    let mut submit = || -> Result<()> {
        scene.reset(Color::BLACK);
        map.iter().for_each(|map| scene.tile_map(map, canvas.extent()));
        if !retained.is_empty() {
            scene.retained(&retained, 0);
        }
        scene.extend(quads.iter_mut().zip(&motions).zip(0..).filter_map(|((quad, motion), id)| {
            motion.apply(&mut quad.centre, &mut quad.angle, world);
            on_screen(quad.centre, quad.size, view).then(|| quad.sprite(&atlas, id))
        }));
        let mut queue = queue.borrow_mut();
        let mut frame = queue.begin_frame()?;
        painter.draw(&mut frame, &canvas, &scene)?;
        frame.submit().map(drop)
    };
    measure("ashglow", &args, || submit().expect("draw"), || queue.borrow_mut().wait_idle().expect("wait for the GPU"));

    if let Some(path) = &args.png {
        let mut queue = queue.borrow_mut();
        let mut frame = queue.begin_frame()?;
        let (colors, ids) = (frame.read_image(canvas.color())?, canvas.ids().map(|ids| frame.read_image(ids)));
        frame.submit()?;
        folder.save_png(path, &colors.bytes()?);
        if let Some(ids) = ids {
            // Red, green and blue are the id's low three bytes; white is "no sprite".
            folder.save_png(&path.with_extension("ids.png"), &ids?.bytes()?);
        }
    }
    Ok(())
}
