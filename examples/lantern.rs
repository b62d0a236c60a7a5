//! A small game: walk with the arrows or WASD, gather the crystals, click to select, and fell a selected tree with Space.
//!
//! It has a scrolling map, an animated character, a light with bloom, a HUD and picking. Its art is drawn in code so that
//! it needs no files; `assets::tiled_map` and `assets::sheet` give the same two kinds of data.

use std::task::Poll;
use std::time::Duration;

use ashglow::draw::effects::{Bloom, Chain};
use ashglow::draw::*;
use ashglow::glam::{IVec2, Vec2, ivec2, vec2};
use ashglow::gpu::{Device, Frame};
use ashglow::window::{self, Button, Input, Key};
use ashglow::{Bitmap, Color, Extent, Rect, Result};

const CELL: Extent = Extent::new(16, 16);
const GRASS: Tile = Tile(1);
const WATER: Tile = Tile(2);
const RIPPLE: Tile = Tile(3);
const TREE: Tile = Tile(4);
const CRYSTAL: Tile = Tile(5);
const GROUND: usize = 0;
const THINGS: usize = 1;
/// The map's ids follow the hero's.
const HERO: i32 = 0;

fn main() -> Result<()> {
    window::run("Lantern", |device| {
        let mut game = Game::new(device)?;
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            game.update(input)?;
            game.draw(frame, canvas, input)
        })
    })
}

struct Game {
    painter: Painter,
    scene: Scene,
    chain: Chain,
    outline: Outline,
    map: TileMap,
    hero: Sheet,
    night: Texture,
    position: Vec2,
    heading: Vec2,
    faces_left: bool,
    crystals: u32,
    pick: Option<Pick>,
    selected: Option<i32>,
}

impl Game {
    fn new(device: &Device) -> Result<Self> {
        let mut painter = Painter::new(device)?;
        let mut map = TileMap::new(&mut painter, island()?, &TextureDesc::NEAREST)?;
        map.set_first_id(HERO + 1)?;
        Ok(Self {
            hero: Sheet::new(&mut painter, hero(), &TextureDesc::NEAREST)?,
            night: painter.add_texture(&night())?,
            outline: Outline::new(device)?,
            position: map.data().grid.center(IVec2::ZERO),
            scene: Scene::new(None),
            chain: Chain::new(),
            heading: Vec2::ZERO,
            faces_left: false,
            crystals: 0,
            pick: None,
            selected: None,
            painter,
            map,
        })
    }

    fn update(&mut self, input: &Input) -> Result<()> {
        self.heading = input.direction().normalize_or_zero();
        self.faces_left = if self.heading.x == 0.0 { self.faces_left } else { self.heading.x < 0.0 };
        // One axis at a time, so that the hero slides along what is in the way.
        for axis in [Vec2::X, Vec2::Y] {
            let next = self.position + axis * self.heading * 70.0 * input.delta;
            let cell = self.map.data().grid.cell_at(next);
            if self.map.tile(GROUND, cell).number() == GRASS.number() && self.map.tile(THINGS, cell) != TREE {
                self.position = next;
            }
        }
        let cell = self.map.data().grid.cell_at(self.position);
        if self.map.tile(THINGS, cell) == CRYSTAL {
            self.map.set_tile(THINGS, cell, Tile::NONE)?;
            self.crystals += 1;
        }

        if let Some(Poll::Ready(hit)) = self.pick.as_ref().map(Pick::poll).transpose()? {
            (self.selected, self.pick) = (hit.map(|hit| hit.id), None);
        }
        if let Some(MapHit::Tile { layer, cell, tile: TREE }) = self.selection()
            && input.pressed(Key::Space)
        {
            self.map.set_tile(layer, cell, Tile::NONE)?;
        }
        self.map.animate(input.time);
        Ok(())
    }

    fn selection(&self) -> Option<MapHit<'_>> {
        self.map.hit(self.selected?)
    }

    fn draw(&mut self, frame: &mut Frame, canvas: &Canvas, input: &Input) -> Result<()> {
        let size = canvas.extent().as_vec2();
        let zoom = (size.y / 240.0).round().max(1.0);
        let (scene, lantern) = (&mut self.scene, self.position + vec2(if self.faces_left { -6.0 } else { 6.0 }, -5.0));
        scene.reset(Color::BLACK);
        scene.set_camera(Camera { zoom, ..Camera::centered_on(self.position) });
        scene.tile_map(&self.map, canvas.extent());
        let pose = self.hero.play(if self.heading == Vec2::ZERO { "stand" } else { "walk" }, input.time)?;
        scene.sprite(pose.at(self.position).flip(self.faces_left, false).id(HERO));
        let night = Sprite::new(&self.night).size(Vec2::splat(size.max_element() / zoom + 32.0));
        scene.sprite(night.centered().at(lantern).blend(BlendMode::Multiply).pick_through());
        let flame = Sprite::circle(2.2 + 0.3 * (input.time as f32 * 9.0).sin());
        scene.sprite(flame.at(lantern).tint(Color::hex(0xfff0b0)).blend(BlendMode::Add).pick_through());
        self.painter.draw(frame, canvas, scene)?;

        if input.pressed(Button::Left) {
            self.pick = Some(Pick::at(frame, canvas, input.cursor)?);
        }
        self.chain.apply(
            frame,
            &[&Bloom { threshold: 0.5, strength: 6.0, ..Bloom::default() }],
            canvas.color(),
            canvas.color(),
        )?;
        self.outline.draw(frame, canvas, canvas, self.selected, &OutlineStyle::default())?;

        // The HUD comes after the bloom, and is measured in the display's points.
        let selection = match self.selection() {
            Some(MapHit::Tile { cell, tile, .. }) => {
                self.map.data().art(tile).map(|art| format!("{} at {cell}", art.class))
            }
            _ => (self.selected == Some(HERO)).then(|| "You".into()),
        };
        let status = format!("Crystals: {}\n{}", self.crystals, selection.as_deref().unwrap_or("Click something"));
        let status = Text::new(&status).size(18.0);
        let help = Text::new("Arrows walk. Space fells the selected tree.").origin([0.5, 1.0]);
        self.scene.reset(None);
        self.scene.set_camera(Camera { zoom: input.scale, ..Camera::default() });
        self.scene.sprite(Sprite::rounded_box(status.measure() + 20.0, 8.0, 0.0).at([12.0, 12.0]).tint([0, 0, 0, 160]));
        self.scene.text(status.at([22.0, 22.0]));
        self.scene.text(help.at(size * vec2(0.5, 0.97) / input.scale).tint(Color::hex(0xa0a8c0)));
        self.painter.draw(frame, canvas, &self.scene)
    }
}

/// A number from 0 to 99 that looks random.
fn noise(at: IVec2) -> u32 {
    let mixed = (at.x as u32).wrapping_mul(0x9e37_79b9) ^ (at.y as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) % 100
}

fn island() -> Result<MapData> {
    let mut map = MapData::new(Grid::orthogonal(CELL));
    map.add_tileset(Bitmap::from_fn(Extent::new(80, 16), tile_pixel), CELL);
    for (art, class) in map.tiles.iter_mut().flatten().zip(["Grass", "Water", "Water", "Tree", "Crystal"]) {
        art.class = class.into();
        if class == "Water" {
            art.frames = [WATER, RIPPLE].map(|tile| (tile, Duration::from_millis(500))).into();
        }
    }
    let is_land = |cell: IVec2| {
        let at = cell.as_vec2();
        (at.x * 0.31).cos() + (at.y * 0.27 + at.x * 0.12).cos() + 0.8 > at.length() / 25.0
    };
    let area = Rect::new(-100, -100, 200, 200);
    let grass = |cell| if noise(cell) < 50 { GRASS } else { GRASS | Tile::TRANSPOSE };
    let ground = Cells::from_fn(area, |cell| if is_land(cell) { grass(cell) } else { WATER })?;
    let things = Cells::from_fn(area, |cell| match noise(cell + 999) {
        _ if !is_land(cell) || cell == IVec2::ZERO => Tile::NONE,
        0..12 => TREE,
        12..15 => CRYSTAL,
        _ => Tile::NONE,
    })?;
    map.layers.push(MapLayer::new("ground", LayerContent::Tiles(ground)));
    map.layers.push(MapLayer::new("things", LayerContent::Tiles(things)));
    Ok(map)
}

fn tile_pixel(x: u32, y: u32) -> [u8; 4] {
    let (tile, at) = (Tile(x / 16 + 1), vec2((x % 16) as f32 - 7.5, y as f32 - 7.5));
    let speck = noise(ivec2(x as i32, y as i32)) < 12;
    let color = match tile {
        GRASS => [0x4d8a3e, 0x62a04a][usize::from(speck)],
        WATER | RIPPLE => [0x2b5fa0, 0x4a86c8][usize::from(speck && y.is_multiple_of(3))],
        TREE if at.distance(vec2(0.0, -2.0)) < 6.0 => [0x1f5a34, 0x2f7a44][usize::from(speck || at.x + at.y < -6.0)],
        TREE if at.x.abs() < 2.0 && at.y > 0.0 => 0x5c3d24,
        CRYSTAL if at.x.abs() * 1.6 + at.y.abs() < 6.0 => [0xe0ffff, 0x70d8ff][usize::from(at.x > 0.0)],
        _ => return [0; 4],
    };
    Color::hex(color).to_bytes()
}

fn hero() -> SheetData {
    let pixel = |x: u32, y: u32| {
        let (stride, x) = ([0, 1, 0, -1][x as usize / 16], (x % 16) as i32);
        Color::hex(match (x, y) {
            (5..11, 1..3) | (4..12, 3) => 0x6b3fa0,
            (9, 5) => 0x201020,
            (5..11, 4..8) => 0xe8b890,
            (5..11, 8..13) | (11..13, 9) => 0xc04038,
            (_, 13..16) if [6 + stride, 9 - stride].contains(&x) => 0x302828,
            _ => return [0; 4],
        })
        .to_bytes()
    };
    let mut sheet = SheetData::grid(Bitmap::from_fn(Extent::new(64, 16), pixel), CELL, Duration::from_millis(120));
    sheet.frames.iter_mut().for_each(|frame| frame.pivot = vec2(8.0, 14.0));
    sheet.animations = vec![Animation::looping("stand", [0]), Animation::looping("walk", 0..4)];
    sheet
}

/// What the lantern leaves of the world's colours: all in the middle, and a little blue far from it.
fn night() -> Bitmap {
    Bitmap::from_fn(Extent::new(128, 128), |x, y| {
        let light = (-(vec2(x as f32, y as f32) - 63.5).length_squared() / 700.0).exp();
        Color::rgb(0.16 + 0.84 * light, 0.18 + 0.78 * light, 0.36 + 0.44 * light).to_bytes()
    })
}
