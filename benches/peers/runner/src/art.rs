//! The pictures that the scenes are made of, painted into one atlas.

use fastrand::Rng;

pub const ATLAS_SIZE: usize = 1024;

/// u0 v0 u1 v1, in texels.
pub type Source = [f32; 4];

/// The atlas, and where each kind of picture lies in it.
pub struct Art {
    /// Straight-alpha RGBA8.
    pub texels: Vec<[u8; 4]>,
    pub tiles: Vec<Source>,
    pub heroes: Vec<Source>,
    pub bunnies: Vec<Source>,
    pub smooth: Vec<Source>,
    pub puffs: Vec<Source>,
    pub dots: Vec<Source>,
    pub sky: Vec<Source>,
    pub small_tiles: Vec<Source>,
    pub props: Vec<Source>,
    pub streaks: Vec<Source>,
}

impl Art {
    pub fn paint(seed: u64) -> Self {
        let texels = vec![[0; 4]; ATLAS_SIZE * ATLAS_SIZE];
        let mut atlas = Atlas { texels, rng: Rng::with_seed(seed), x: 2, y: 2, row_height: 0 };
        let opaque = |_, _| 1.0;
        let hard_creature = |x, y| if creature(x, y) > 0.0 { 1.0 } else { 0.0 };
        Self {
            tiles: atlas.add(4, [32, 32], opaque),
            heroes: atlas.add(4, [32, 32], hard_creature),
            bunnies: atlas.add(8, [26, 37], hard_creature),
            smooth: atlas.add(16, [64, 64], |x, y| creature(x, y) * 64.0 / 3.0),
            puffs: atlas.add(4, [32, 32], |x, y| (1.0 - x.hypot(y)) * 0.6),
            dots: atlas.add(8, [2, 2], opaque),
            sky: atlas.add(1, [256, 256], opaque),
            small_tiles: atlas.add(16, [16, 16], opaque),
            props: [atlas.add(2, [96, 96], flower), atlas.add(2, [80, 80], ring), atlas.add(2, [72, 120], tree)]
                .concat(),
            streaks: atlas.add(4, [128, 4], |x, y| (1.0 - x.abs()) * 4.0 * (1.25 - y.abs())),
            texels: atlas.texels,
        }
    }
}

/// A body with two ears, which covers about 60% of its box. Positive inside.
fn creature(x: f32, y: f32) -> f32 {
    let body = 1.0 - (x / 0.95).hypot((y - 0.3) / 0.68);
    let ears = 1.0 - ((x.abs() - 0.45) / 0.27).hypot((y + 0.5) / 0.5);
    body.max(ears * 0.4)
}

/// Five petals with a widely feathered edge.
fn flower(x: f32, y: f32) -> f32 {
    (0.75 + 0.22 * (5.0 * y.atan2(x)).cos() - x.hypot(y)) * 6.0
}

/// An anti-aliased ring around a pane of glass.
fn ring(x: f32, y: f32) -> f32 {
    let radius = x.hypot(y);
    ((0.2 - (radius - 0.78).abs()) * 30.0).max(if radius < 0.78 { 0.25 } else { 0.0 })
}

/// A crown with gaps, on a trunk, over a faint shadow.
fn tree(x: f32, y: f32) -> f32 {
    let crown =
        ((1.0 - (x / 0.97).hypot((y + 0.35) / 0.62)) * 12.0).min((0.8 - (x * 11.0).sin() * (y * 17.0).sin()) * 5.0);
    let trunk = ((0.14 - x.abs()) * 30.0).min((0.45 - (y - 0.4).abs()) * 40.0);
    let shadow = (1.0 - (x / 0.8).hypot((y - 0.85) / 0.14)) * 0.5;
    crown.max(trunk).max(shadow)
}

/// Packs pictures into rows.
struct Atlas {
    texels: Vec<[u8; 4]>,
    rng: Rng,
    x: usize,
    y: usize,
    row_height: usize,
}

impl Atlas {
    /// Adds pictures of one shape, each in a colour of its own. `alpha` is given x and y in -1..1, and is clamped.
    fn add(&mut self, count: usize, size: [usize; 2], alpha: impl Fn(f32, f32) -> f32) -> Vec<Source> {
        (0..count).map(|_| self.add_one(size, &alpha)).collect()
    }

    fn add_one(&mut self, [width, height]: [usize; 2], alpha: impl Fn(f32, f32) -> f32) -> Source {
        if self.x + width + 2 > ATLAS_SIZE {
            (self.x, self.y, self.row_height) = (2, self.y + self.row_height + 4, 0);
        }
        let colour = [(); 3].map(|()| self.rng.u8(30..190));
        let centred = |texel: usize, size: usize| (texel as f32 + 0.5) / size as f32 * 2.0 - 1.0;
        let picture: Vec<[u8; 4]> = (0..width * height)
            .map(|i| {
                let [r, g, b] = colour.map(|level| level + self.rng.u8(0..60));
                let alpha = alpha(centred(i % width, width), centred(i / width, height)).clamp(0.0, 1.0);
                [r, g, b, (alpha * 255.0).round() as u8]
            })
            .collect();
        // The edge is repeated once all round, so that a peer need not clamp to the source rectangle.
        for y in 0..height + 2 {
            for x in 0..width + 2 {
                let nearest = (y.clamp(1, height) - 1) * width + x.clamp(1, width) - 1;
                self.texels[(self.y + y - 1) * ATLAS_SIZE + self.x + x - 1] = picture[nearest];
            }
        }
        let source = [self.x, self.y, self.x + width, self.y + height].map(|texel| texel as f32);
        (self.x, self.row_height) = (self.x + width + 4, self.row_height.max(height));
        source
    }
}
