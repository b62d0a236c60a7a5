//! The sprite scenes, and the writing of their folders. The README describes both.

use std::f32::consts::TAU;
use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail};
use fastrand::Rng;

use crate::art::{ATLAS_SIZE, Art, Source};

pub const MAIN: [&str; 8] = ["tiles", "game", "bunny10k", "bunny100k", "crowd", "smoke", "dots", "world"];
pub const EXTRA: [&str; 9] = ["soft", "tinted", "ghosts", "pile", "slivers", "huge", "sparse", "odd", "bunny1m"];
pub const TILEMAP: [&str; 2] = ["tilemap32", "tilemap16"];

const HD: [u32; 2] = [1280, 720];
const FULL_HD: [u32; 2] = [1920, 1080];
const NEAREST: &str = "nearest";
const LINEAR: &str = "linear";

/// One record of `sprites.f32`.
struct Sprite {
    centre: [f32; 2],
    velocity: [f32; 2],
    size: [f32; 2],
    angle: f32,
    spin: f32,
    source: Source,
    tint: [f32; 4],
}

impl Sprite {
    fn floats(&self) -> impl Iterator<Item = f32> {
        let pairs = [self.centre, self.velocity, self.size, [self.angle, self.spin]];
        pairs.into_iter().flatten().chain(self.source).chain(self.tint)
    }
}

/// A scene under construction. A method that adds sprites starts a group, and the others change the latest group.
struct Layout {
    size: [u32; 2],
    world: [u32; 2],
    filter: &'static str,
    sprites: Vec<Sprite>,
    group_start: usize,
    rng: Rng,
}

fn uniform(rng: &mut Rng, range: &Range<f32>) -> f32 {
    range.start + rng.f32() * (range.end - range.start)
}

impl Layout {
    fn new(size: [u32; 2], filter: &'static str, rng: Rng) -> Self {
        Self { size, world: size, filter, sprites: Vec::new(), group_start: 0, rng }
    }

    fn world(self, world: [u32; 2]) -> Self {
        Self { world, ..self }
    }

    /// Adds sprites all over the world, at their natural size, moving in all directions.
    fn scatter(mut self, count: u32, sources: &[Source]) -> Self {
        self.group_start = self.sprites.len();
        let rng = &mut self.rng;
        self.sprites.extend((0..count).map(|_| {
            let source = sources[rng.u32(..sources.len() as u32) as usize];
            Sprite {
                centre: self.world.map(|side| uniform(rng, &(0.0..side as f32))),
                velocity: [(); 2].map(|()| uniform(rng, &(-3.0..3.0))),
                size: [source[2] - source[0], source[3] - source[1]],
                angle: 0.0,
                spin: 0.0,
                source,
                tint: [1.0; 4],
            }
        }));
        self
    }

    /// Adds a grid of square cells over the screen. `fill` is the share of the cells that have a tile.
    fn grid(self, cell: u32, sources: &[Source], fill: f32) -> Self {
        let [columns, rows] = self.size.map(|side| side.div_ceil(cell));
        let mut layout = self.scatter(columns * rows, sources).still();
        for (i, mut tile) in (0..).zip(layout.sprites.split_off(layout.group_start)) {
            tile.centre = [i % columns, i / columns].map(|index| (index as f32 + 0.5) * cell as f32);
            tile.size = [cell as f32; 2];
            if layout.rng.f32() < fill {
                layout.sprites.push(tile);
            }
        }
        layout
    }

    /// Adds one picture, stretched over the screen.
    fn backdrop(self, sources: &[Source]) -> Self {
        let size = self.size.map(|side| side as f32);
        self.scatter(1, sources)
            .still()
            .each(|sprite, _| (sprite.centre, sprite.size) = (size.map(|side| side / 2.0), size))
    }

    fn each(mut self, change: impl Fn(&mut Sprite, &mut Rng)) -> Self {
        self.sprites[self.group_start..].iter_mut().for_each(|sprite| change(sprite, &mut self.rng));
        self
    }

    fn still(self) -> Self {
        self.each(|sprite, _| sprite.velocity = [0.0; 2])
    }

    fn scaled(self, range: Range<f32>) -> Self {
        self.each(|sprite, rng| {
            let scale = uniform(rng, &range);
            sprite.size = sprite.size.map(|side| side * scale);
        })
    }

    fn spinning(self, fastest: f32) -> Self {
        self.each(|sprite, rng| (sprite.angle, sprite.spin) = (rng.f32() * TAU, uniform(rng, &(-fastest..fastest))))
    }

    /// Tints are whole 8-bit levels, which every peer can hold.
    fn tinted(self) -> Self {
        self.each(|sprite, rng| sprite.tint[..3].fill_with(|| f32::from(rng.u8(64..)) / 255.0))
    }

    fn translucent(self) -> Self {
        self.each(|sprite, rng| sprite.tint[3] = f32::from(rng.u8(50..230)) / 255.0)
    }

    /// Gathers the group in a heap that is deepest at the centre. It stays, however many frames a peer draws.
    fn heaped(self) -> Self {
        let size = self.size.map(|side| side as f32);
        self.still().each(|sprite, rng| sprite.centre = size.map(|side| side * (0.2 + 0.3 * (rng.f32() + rng.f32()))))
    }

    fn stretched(self, length: Range<f32>, thickness: Range<f32>) -> Self {
        self.each(|sprite, rng| sprite.size = [uniform(rng, &length), uniform(rng, &thickness)])
    }
}

fn lay_out(name: &str, art: &Art, seed: u64) -> Result<Layout> {
    // Each scene draws from a stream of its own, so it is the same whichever others are made.
    let stream = name.bytes().fold(seed, |hash, byte| hash.wrapping_mul(257).wrapping_add(byte.into()));
    let on = |size, filter| Layout::new(size, filter, Rng::with_seed(stream));
    Ok(match name {
        "tiles" => on([480, 480], NEAREST).grid(32, &art.tiles, 1.0).scatter(128, &art.heroes),
        "game" => {
            let level = on(FULL_HD, LINEAR).backdrop(&art.sky).grid(32, &art.tiles, 0.8).grid(32, &art.heroes, 0.3);
            level.scatter(1500, &art.smooth).scaled(0.6..1.4).spinning(0.02).scatter(1000, &art.puffs)
        }
        "bunny10k" => on(HD, NEAREST).scatter(10_000, &art.bunnies),
        "bunny100k" => on(HD, NEAREST).scatter(100_000, &art.bunnies),
        "crowd" => on(HD, LINEAR).scatter(20_000, &art.smooth).scaled(0.5..1.0).spinning(0.05),
        "smoke" => on(HD, LINEAR).scatter(20_000, &art.puffs).scaled(0.5..1.5).spinning(0.05),
        "dots" => on(FULL_HD, NEAREST).scatter(500_000, &art.dots),
        "world" => on(HD, NEAREST).world([25_600, 14_400]).scatter(1_000_000, &art.heroes).still(),

        "soft" => {
            let scenery = on(FULL_HD, LINEAR).scatter(1500, &art.props).scaled(0.5..1.5);
            scenery.scatter(1000, &art.props).scaled(0.4..1.0).spinning(0.02)
        }
        "tinted" => on(HD, NEAREST).scatter(20_000, &art.bunnies).tinted(),
        "ghosts" => on(HD, LINEAR).scatter(8000, &art.smooth).scaled(0.5..1.0).spinning(0.03).tinted().translucent(),
        "pile" => on(HD, LINEAR).scatter(30_000, &art.smooth).scaled(0.4..1.0).spinning(0.05).heaped(),
        "slivers" => on(FULL_HD, LINEAR).scatter(3000, &art.streaks).stretched(200.0..900.0, 1.0..4.0).spinning(0.02),
        "huge" => {
            let sources = [&art.props[..], &art.smooth[..4], &art.puffs].concat();
            on(FULL_HD, LINEAR).scatter(40, &sources).stretched(600.0..2600.0, 600.0..2000.0).spinning(0.01)
        }
        "sparse" => on(FULL_HD, LINEAR).scatter(12, &art.smooth).spinning(0.02).scatter(12, &art.heroes),
        "odd" => {
            let upright = on([1001, 563], LINEAR).scatter(4000, &art.bunnies).scaled(0.7..1.3);
            upright.scatter(1000, &art.smooth).scaled(0.3..0.9).spinning(0.05).tinted().scatter(500, &art.puffs)
        }
        "bunny1m" => on(HD, NEAREST).scatter(1_000_000, &art.bunnies),

        "tilemap32" => on(FULL_HD, NEAREST).grid(32, &art.tiles, 1.0),
        // The last row's centres lie on the screen's edge, where a world of the screen's size would wrap them.
        "tilemap16" => on(FULL_HD, NEAREST).world([1920, 1088]).grid(16, &art.small_tiles, 1.0),
        _ => bail!("there is no scene '{name}'"),
    })
}

/// Writes the scene into `folder`.
pub fn write(name: &str, seed: u64, folder: &Path) -> Result<()> {
    let art = Art::paint(seed);
    let Layout { size: [width, height], world: [world_width, world_height], filter, sprites, .. } =
        lay_out(name, &art, seed)?;
    let count = sprites.len();
    let header = format!("{width} {height} {count} {ATLAS_SIZE} {ATLAS_SIZE} {filter} {world_width} {world_height}\n");
    let records: Vec<[u8; 4]> = sprites.iter().flat_map(Sprite::floats).map(f32::to_le_bytes).collect();

    let mut picture = Vec::new();
    let mut encoder = png::Encoder::new(&mut picture, ATLAS_SIZE as u32, ATLAS_SIZE as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(art.texels.as_flattened())?;

    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let files = [
        ("scene.txt", header.as_bytes()),
        ("sprites.f32", records.as_flattened()),
        ("atlas.rgba", art.texels.as_flattened()),
        ("atlas.png", &picture),
    ];
    for (file, contents) in files {
        let path = folder.join(file);
        // A file that is right already is left alone: its write-back would disturb the timings that follow.
        if !fs::read(&path).is_ok_and(|old| old == contents) {
            fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sprites_start_inside_the_world() {
        let art = Art::paint(1);
        for name in [&MAIN[..], &EXTRA, &TILEMAP].concat() {
            let Layout { sprites, world, .. } = lay_out(name, &art, 1).unwrap();
            let inside = |sprite: &Sprite| (0..2).all(|axis| (0.0..world[axis] as f32).contains(&sprite.centre[axis]));
            assert!(!sprites.is_empty() && sprites.iter().all(inside), "{name}");
        }
    }

    #[test]
    fn a_seed_gives_one_scene_and_another_seed_another() {
        let art = Art::paint(1);
        let floats =
            |seed| lay_out("odd", &art, seed).unwrap().sprites.iter().flat_map(Sprite::floats).collect::<Vec<_>>();
        assert_eq!(floats(7), floats(7));
        assert_ne!(floats(7), floats(8));
    }
}
