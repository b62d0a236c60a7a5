//! A classic software-sprite test: a changing tile map, copied to the back buffer, under palette characters.

use ashglow::draw::{Camera, Canvas, CanvasDesc, Painter, Scene, Sprite, Texture, TextureDesc};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{Device, Frame};
use ashglow::{Color, Extent, Result};
use fastrand::Rng;

use super::art;
use super::interface::{Built, Demo, Outputs, Setup, Tick};
use crate::memory::try_collect;

const CELLS: usize = 15;
const CELL: f32 = 32.0;
const SWAPS: usize = 16;
const CHARACTERS: u32 = 128;
/// In a window, tiles and characters glide to their new places over this many seconds.
const GLIDE: f32 = 1.2;

/// Something on its way from one cell to another.
#[derive(Clone, Copy)]
struct Glider {
    texture: Texture,
    from: usize,
}

struct Tiles {
    painter: Painter,
    /// By cell.
    tiles: Vec<Glider>,
    /// Each with the cell that it is going to.
    characters: Vec<(Glider, usize)>,
    /// From 0 to 1.
    progress: f32,
    rng: Rng,
    scene: Scene,
    map: Canvas,
    back_buffer: Canvas,
}

pub fn build(device: &Device, Setup { options, image }: &Setup) -> Built {
    let mut painter = options.painter(device)?;
    let mut rng = Rng::with_seed(options.seed);
    let mut add = |bitmap: &ashglow::Bitmap| painter.add_texture_with(bitmap, &TextureDesc::NEAREST);
    let kinds = (0..4).map(|kind| add(&art::tile(kind))).collect::<Result<Vec<_>>>()?;
    let looks = match image {
        Some(image) => vec![add(image)?],
        None => art::HUES.into_iter().map(|hue| add(&art::character(hue)?)).collect::<Result<_>>()?,
    };
    let tiles = (0..CELLS * CELLS).map(|from| Glider { texture: kinds[rng.usize(..kinds.len())], from }).collect();
    let character =
        |index: u32| (Glider { texture: looks[index as usize % looks.len()], from: 0 }, rng.usize(..CELLS * CELLS));
    let characters = try_collect((0..options.count.unwrap_or(CHARACTERS)).map(character), "characters")?;
    let desc = CanvasDesc::new(options.size.unwrap_or(Extent::new(480, 480)));
    let map = Canvas::new(device, &CanvasDesc { label: "map", ..desc })?;
    let back_buffer = Canvas::new(device, &CanvasDesc { label: "back buffer", ..desc })?;
    Ok(Box::new(Tiles { painter, tiles, characters, progress: 1.0, rng, scene: Scene::new(None), map, back_buffer }))
}

fn corner(cell: usize) -> Vec2 {
    vec2((cell % CELLS) as f32, (cell / CELLS) as f32) * CELL
}

impl Tiles {
    fn shuffle(&mut self) {
        self.tiles.iter_mut().enumerate().for_each(|(cell, tile)| tile.from = cell);
        for _ in 0..SWAPS {
            let (along, across) = (self.rng.usize(..CELLS - 1), self.rng.usize(..CELLS));
            let (cell, step) =
                if self.rng.bool() { (across * CELLS + along, 1) } else { (along * CELLS + across, CELLS) };
            self.tiles.swap(cell, cell + step);
        }
        for (piece, cell) in &mut self.characters {
            piece.from = std::mem::replace(cell, self.rng.usize(..CELLS * CELLS));
        }
    }
}

impl Demo for Tiles {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        if self.progress >= 1.0 {
            self.shuffle();
            self.progress = 0.0;
        }
        // New places on every frame flicker hard, so only runs without a window have them.
        self.progress = if tick.input.is_some() { (self.progress + tick.delta / GLIDE).min(1.0) } else { 1.0 };
        let eased = self.progress * self.progress * (3.0 - 2.0 * self.progress);
        let sprite = |piece: &Glider, cell: usize| {
            Sprite::new(&piece.texture).size([CELL; 2]).at(corner(piece.from).lerp(corner(cell), eased).round())
        };
        let zoom = self.map.extent().as_vec2().min_element() / (CELLS as f32 * CELL);
        let camera = Camera { zoom, ..Camera::centered_on([CELLS as f32 * CELL / 2.0; 2]) };

        self.scene.reset(Color::hex(0x2b2620));
        self.scene.set_camera(camera);
        self.scene.extend(self.tiles.iter().enumerate().map(|(cell, tile)| sprite(tile, cell)));
        frame.scope("map", |frame| self.painter.draw(frame, &self.map, &self.scene))?;
        frame.copy_image(self.map.color(), self.back_buffer.color(), None)?;
        self.scene.reset(None);
        self.scene.set_camera(camera);
        self.scene.extend(self.characters.iter().map(|(piece, cell)| sprite(piece, *cell)));
        frame.scope("characters", |frame| self.painter.draw(frame, &self.back_buffer, &self.scene))
    }

    fn outputs(&self) -> Outputs {
        Outputs { others: vec![self.map.color().clone()], ..Outputs::from(&self.back_buffer) }
    }
}
