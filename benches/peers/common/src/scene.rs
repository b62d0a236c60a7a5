//! The scene folder, whose format the README describes, and the rule by which sprites move.

use std::fs;
use std::path::Path;

#[derive(Clone, Copy)]
pub struct Sprite {
    pub centre: [f32; 2],
    pub size: [f32; 2],
    pub angle: f32,
    pub motion: Motion,
    /// u0 v0 u1 v1, in texels.
    pub source: [f32; 4],
    pub tint: [f32; 4],
}

#[derive(Clone, Copy)]
pub struct Motion {
    velocity: [f32; 2],
    spin: f32,
}

impl Motion {
    /// Whether the update rule changes nothing.
    pub fn is_still(&self) -> bool {
        self.velocity == [0.0; 2] && self.spin == 0.0
    }

    /// The per-frame update rule.
    #[inline]
    pub fn apply(&self, centre: &mut [f32; 2], angle: &mut f32, world: [f32; 2]) {
        for axis in 0..2 {
            let mut moved = centre[axis] + self.velocity[axis];
            if moved < 0.0 {
                moved += world[axis];
            }
            if moved >= world[axis] {
                moved -= world[axis];
            }
            centre[axis] = moved;
        }
        *angle += self.spin;
    }
}

/// Conservative for any angle. Centres are never negative, so only two sides need a test.
#[inline]
pub fn on_screen(centre: [f32; 2], size: [f32; 2], view: [f32; 2]) -> bool {
    let reach = 0.5 * (size[0] + size[1]);
    (centre[0] - reach < view[0]) & (centre[1] - reach < view[1])
}

pub struct Scene {
    pub width: u32,
    pub height: u32,
    pub world: [f32; 2],
    pub linear: bool,
    pub atlas_width: u32,
    pub atlas_height: u32,
    /// Straight-alpha RGBA8.
    pub atlas: Vec<u8>,
    pub sprites: Vec<Sprite>,
}

impl Scene {
    pub fn load(dir: &Path) -> Self {
        let read = |name: &str| fs::read(dir.join(name)).unwrap_or_else(|e| panic!("{}/{name}: {e}", dir.display()));
        let header = String::from_utf8(read("scene.txt")).expect("scene.txt is text");
        let words: Vec<&str> = header.split_whitespace().collect();
        let number = |i: usize| words[i].parse::<u32>().expect("a number in scene.txt");
        let sprites: Vec<Sprite> = read("sprites.f32")
            .chunks_exact(64)
            .map(|record| {
                let f: [f32; 16] = std::array::from_fn(|i| f32::from_le_bytes(record.as_chunks().0[i]));
                Sprite {
                    centre: [f[0], f[1]],
                    size: [f[4], f[5]],
                    angle: f[6],
                    motion: Motion { velocity: [f[2], f[3]], spin: f[7] },
                    source: [f[8], f[9], f[10], f[11]],
                    tint: [f[12], f[13], f[14], f[15]],
                }
            })
            .collect();
        assert_eq!(sprites.len(), number(2) as usize, "sprites.f32 does not match scene.txt");
        Self {
            width: number(0),
            height: number(1),
            world: [number(6) as f32, number(7) as f32],
            linear: words[5] == "linear",
            atlas_width: number(3),
            atlas_height: number(4),
            atlas: read("atlas.rgba"),
            sprites,
        }
    }

    pub fn view(&self) -> [f32; 2] {
        [self.width as f32, self.height as f32]
    }

    /// Saves a frame whose RGBA8 rows may be padded.
    pub fn save_png(&self, path: &Path, rows: &[u8]) {
        crate::save_png(path, self.width, self.height, rows);
    }
}
