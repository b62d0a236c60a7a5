//! A small CPU renderer that says which results are right, and seeded scenes to compare with it.
//!
//! A device may move an edge by a subpixel step, and rounds after each blend. So the reference carries a range for each
//! pixel, which is a single value wherever neither can matter.

use ashglow::draw::{BlendMode, Camera, Gradient, Palette, Scene, Sprite, Texture, TextureDesc};
use ashglow::glam::{Vec2, Vec3, Vec4, vec2};
use ashglow::gpu::Filter;
use ashglow::{Bitmap, Color, Extent, Rect, Result};
use fastrand::Rng;

use crate::support::{Gpu, Picture, with_gpu};

/// Vulkan guarantees only four bits of subpixel precision.
const SUBPIXEL: f32 = 1.0 / 16.0;
/// What an 8-bit linear filter may be off by, in levels.
const FILTER_ERROR: f32 = 2.0;

pub struct Art {
    pub texture: Texture,
    texels: Vec<[u8; 4]>,
    filter: Filter,
}

impl Art {
    pub fn new(gpu: &mut Gpu, bitmap: &Bitmap, filter: Filter) -> Result<Self> {
        let texture = gpu.painter.add_texture_with(bitmap, &TextureDesc { filter, ..Default::default() })?;
        Ok(Self { texture, texels: bitmap.premultiplied().collect(), filter })
    }

    /// A blob with a hole, whose edges are hard or soft, or an opaque tile.
    pub fn random(gpu: &mut Gpu, rng: &mut Rng, filter: Filter, soft: bool) -> Result<Self> {
        let (extent, opaque) = (Extent::new(rng.u32(1..40), rng.u32(1..40)), rng.u8(..4) == 0);
        let base = [rng.u8(..200), rng.u8(..200), rng.u8(..200)];
        let bitmap = Bitmap::from_fn(extent, |x, y| {
            let radius = ((vec2(x as f32, y as f32) + 0.5) / extent.as_vec2() * 2.0 - 1.0).length();
            let inside = (1.0 - radius).min(radius - 0.15);
            let alpha = if opaque {
                1.0
            } else if soft {
                inside * 5.0
            } else {
                inside.signum()
            };
            let [r, g, b] = base.map(|value| value + rng.u8(..56));
            [r, g, b, (alpha * 255.0) as u8]
        });
        Self::new(gpu, &bitmap, filter)
    }

    /// `footprint` is how much of the source one pixel spans each way.
    fn sample(&self, source: Rect, uv: Vec2, footprint: Vec2, swaps: &[[[u8; 4]; 2]]) -> Vec4 {
        let (first, size) = (source.origin(), source.extent().as_vec2());
        let texel = |at: Vec2| {
            let at = at.clamp(first, first + size - 1.0);
            let own = self.texels[(at.y as u32 * self.texture.extent().width + at.x as u32) as usize];
            let shown = swaps.iter().find(|[from, _]| *from == own).map_or(own, |&[_, to]| to);
            Vec4::from(shown.map(f32::from)) / 255.0
        };
        let point = first + uv * size;
        if self.filter == Filter::Nearest {
            return texel(point.floor());
        }
        let (corner, weight) = ((point - 0.5).floor(), (point - 0.5).fract_gl());
        // The share of the pixel that lies in the second texel.
        let covered = ((weight - 0.5) / (footprint * size).min(Vec2::ONE) + 0.5).clamp(Vec2::ZERO, Vec2::ONE);
        let weight = if self.filter == Filter::Sharp { covered } else { weight };
        let row = |y: f32| texel(corner + vec2(0.0, y)).lerp(texel(corner + vec2(1.0, y)), weight.x);
        row(0.0).lerp(row(1.0), weight.y)
    }
}

pub struct Swaps {
    palette: Palette,
    /// Premultiplied.
    pairs: Vec<[[u8; 4]; 2]>,
}

impl Swaps {
    /// Swaps about half of the opaque colours of `arts`, a few of them for transparent.
    pub fn random(gpu: &mut Gpu, rng: &mut Rng, arts: &[Art]) -> Result<Self> {
        let opaque = arts.iter().flat_map(|art| &art.texels).filter(|texel| texel[3] == 255);
        let swap = |&from: &[u8; 4]| {
            let to = if rng.u8(..8) == 0 { [0; 4] } else { [rng.u8(..), rng.u8(..), rng.u8(..), 255] };
            [from, to]
        };
        let pairs: Vec<_> = opaque.step_by(2).take(1000).map(swap).collect();
        let colors: Vec<_> = pairs.iter().map(|pair| pair.map(Color::from).into()).collect();
        Ok(Self { palette: gpu.painter.add_palette(&colors)?, pairs })
    }
}

pub struct Ramp {
    pub gradient: Gradient,
    stops: Vec<(f32, Color)>,
}

impl Ramp {
    pub fn random(gpu: &mut Gpu, rng: &mut Rng, count: usize) -> Result<Self> {
        let stop = |index: usize| {
            let alpha = if rng.bool() { 1.0 } else { rng.f32() };
            ((index as f32 + 0.5 * rng.f32()) / count as f32, Color::rgba(rng.f32(), rng.f32(), rng.f32(), alpha))
        };
        let stops: Vec<_> = (0..count).map(stop).collect();
        Ok(Self { gradient: gpu.painter.add_gradient(&stops)?, stops })
    }

    /// The premultiplied colour.
    pub fn at(&self, offset: f32) -> Vec4 {
        let next = self.stops.partition_point(|&(at, _)| at < offset);
        let [(start, from), (end, to)] = [next.max(1) - 1, next.min(self.stops.len() - 1)].map(|at| self.stops[at]);
        let share = if end > start { (offset - start) / (end - start) } else { 0.0 };
        Vec4::from(from.premultiplied()).lerp(to.premultiplied().into(), share)
    }
}

/// A gradient from one point to another, or around the first and through the second.
#[derive(Clone, Copy)]
pub struct Fill<'a> {
    pub ramp: &'a Ramp,
    pub from: Vec2,
    pub to: Vec2,
    pub radial: bool,
}

impl Fill<'_> {
    fn at(&self, point: Vec2) -> Vec4 {
        let [way, whole] = [point, self.to].map(|point| point - self.from);
        self.ramp.at(if self.radial { way.length() / whole.length() } else { way.dot(whole) / whole.length_squared() })
    }
}

#[derive(Clone, Copy)]
pub struct Quad<'a> {
    pub art: &'a Art,
    pub source: Rect,
    pub position: Vec2,
    pub size: Vec2,
    pub origin: Vec2,
    pub rotation: f32,
    pub flip: [bool; 2],
    pub transposed: bool,
    pub tint: [u8; 4],
    pub blend: BlendMode,
    pub layer: i32,
    pub id: i32,
    pub pick_through: bool,
    /// Multiplies the tint's red, green and blue.
    pub gain: f32,
    pub added: Color,
    pub flash: (Color, f32),
    pub swaps: Option<&'a Swaps>,
    pub fill: Option<Fill<'a>>,
}

impl<'a> Quad<'a> {
    pub fn new(art: &'a Art, position: Vec2, id: i32) -> Self {
        Self {
            art,
            source: art.texture.extent().rect(),
            position,
            size: art.texture.extent().as_vec2(),
            origin: Vec2::ZERO,
            rotation: 0.0,
            flip: [false; 2],
            transposed: false,
            tint: [255; 4],
            blend: BlendMode::Normal,
            layer: 0,
            id,
            pick_through: false,
            gain: 1.0,
            added: Color::BLACK,
            flash: (Color::WHITE, 0.0),
            swaps: None,
            fill: None,
        }
    }

    pub fn sprite(&self) -> Sprite {
        let sprite = Sprite::new(&self.art.texture).source(self.source).at(self.position).size(self.size);
        let sprite = sprite.origin(self.origin).rotation(self.rotation).flip(self.flip[0], self.flip[1]);
        let sprite =
            sprite.transposed(self.transposed).tint(self.color()).blend(self.blend).layer(self.layer).id(self.id);
        let sprite = sprite.add_color(self.added).flash(self.flash.0, self.flash.1);
        let sprite = self.swaps.map_or(sprite, |swaps| sprite.palette(&swaps.palette));
        let sprite = self.fill.map_or(sprite, |Fill { ramp, from, to, radial }| match radial {
            true => sprite.radial_gradient(&ramp.gradient, from, from.distance(to)),
            false => sprite.linear_gradient(&ramp.gradient, from, to),
        });
        if self.pick_through { sprite.pick_through() } else { sprite }
    }

    fn color(&self) -> Color {
        let Color { r, g, b, a } = self.tint.into();
        Color::rgba(r * self.gain, g * self.gain, b * self.gain, a)
    }

    fn is_recolored(&self) -> bool {
        self.gain != 1.0 || self.added != Color::BLACK || self.flash.1 > 0.0 || self.fill.is_some()
    }

    /// The premultiplied colour at a point of the world, or `None` outside the quad.
    fn shade(&self, world: Vec2, zoom: f32) -> Option<Vec4> {
        let local = Vec2::from_angle(-self.rotation).rotate(world - self.position);
        let mut uv = local / self.size + self.origin;
        if uv.min_element() < 0.0 || uv.max_element() >= 1.0 {
            return None;
        }
        uv = Vec2::select(self.flip.into(), 1.0 - uv, uv);
        let across = |v: Vec2| if self.transposed { vec2(v.y, v.x) } else { v };
        let swaps = self.swaps.map_or(&[][..], |swaps| &swaps.pairs);
        let texel = self.art.sample(self.source, across(uv), across((self.size * zoom).recip()), swaps);
        let color =
            texel * self.fill.map_or(Vec4::ONE, |fill| fill.at(local)) * Vec4::from(self.color().premultiplied());
        let rgb_of = |color: Color| Vec3::new(color.r, color.g, color.b);
        let rgb = (color.truncate() + rgb_of(self.added) * color.w).lerp(rgb_of(self.flash.0) * color.w, self.flash.1);
        // A surface is no brighter than white, but light may be.
        let is_light = matches!(self.blend, BlendMode::Add | BlendMode::Subtract);
        Some(rgb.min(Vec3::splat(if is_light { 1.0 } else { color.w })).extend(color.w))
    }

    fn blend(&self, source: Vec4, under: Vec4) -> Vec4 {
        match self.blend {
            BlendMode::Normal => source + under * (1.0 - source.w),
            BlendMode::Add => (source + under).min(Vec4::ONE),
            BlendMode::Multiply => (under * (source + 1.0 - source.w)).with_w(under.w),
            BlendMode::Screen => source + under * (1.0 - source),
            BlendMode::Erase => under * (1.0 - source.w),
            BlendMode::Subtract => (under - source.with_w(0.0)).max(Vec4::ZERO),
        }
    }
}

/// Asserts that `picture` is these quads over `background`, and returns the share of its ids that were certain.
#[track_caller]
pub fn check(picture: &Picture, background: Color, camera: Camera, quads: &[Quad], name: &str) -> f32 {
    let mut quads = quads.to_vec();
    quads.sort_by_key(|quad| quad.layer);
    let (viewport, mut certain) = (picture.extent.rect(), 0);
    for (y, x) in (0..viewport.height).flat_map(|y| (0..viewport.width).map(move |x| (y, x))) {
        let nudges: [Vec2; 9] = std::array::from_fn(|i| vec2([0.0, -1.0, 1.0][i % 3], [0.0, -1.0, 1.0][i / 3]));
        let points = nudges.map(|nudge| camera.to_world(vec2(x as f32, y as f32) + 0.5 + nudge * SUBPIXEL, viewport));
        let start = Vec4::from(background.premultiplied()) * 255.0;
        let (mut low, mut high, mut id) = (start.floor() / 255.0, start.ceil() / 255.0, Some(-1));
        let near = |quad: &&Quad| points[0].distance(quad.position) < quad.size.length() + 1.0 / camera.zoom;
        for quad in quads.iter().filter(near) {
            let colors = points.map(|point| quad.shade(point, camera.zoom));
            if colors.iter().all(Option::is_none) {
                continue;
            }
            let colors = colors.map(Option::unwrap_or_default);
            let filtered = if quad.art.filter == Filter::Nearest { 0.0 } else { FILTER_ERROR };
            let dither = if quad.fill.is_some() { 0.6 } else { 0.0 };
            let filtered = (filtered + dither) * (quad.gain + f32::from(quad.added != Color::BLACK));
            let is_plain = quad.tint == [255; 4] && !quad.is_recolored();
            let exact = is_plain && colors.iter().all(|color| color.w == 0.0 || color.w == 1.0);
            // The source is rounded to the target's precision before the blend, and the result after it.
            let rounding = match quad.blend {
                BlendMode::Normal if exact => 0.01,
                // A GPU rounds to a level only to within a tenth of one.
                BlendMode::Normal if is_plain => 0.6,
                BlendMode::Multiply => 2.0,
                _ => 1.5,
            };
            let slack = (filtered + rounding) / 255.0;
            low = colors.map(|color| quad.blend(color, low)).into_iter().fold(Vec4::MAX, Vec4::min) - slack;
            high = colors.map(|color| quad.blend(color, high)).into_iter().fold(Vec4::MIN, Vec4::max) + slack;
            let margin = (filtered + 0.01) / 255.0;
            if !quad.pick_through && colors.iter().any(|color| color.w >= 0.5 - margin) {
                id = colors.iter().all(|color| color.w >= 0.5 + margin).then_some(quad.id);
            }
        }
        let (got, low, high) = (Vec4::from(picture.color(x, y).map(f32::from)), low * 255.0, high * 255.0);
        assert!(got.cmpge(low).all() && got.cmple(high).all(), "{name} at ({x}, {y}): {got} is not in {low}..{high}");
        if let Some(id) = id.filter(|_| !picture.ids.is_empty()) {
            assert_eq!(picture.id(x, y), id, "{name}: the id at ({x}, {y})");
            certain += 1;
        }
    }
    certain as f32 / picture.colors.len() as f32
}

/// A random quad that uses more of what a sprite can do as `richness` goes from 0 to 3.
pub fn random_quad<'a>(rng: &mut Rng, arts: &'a [Art], area: Vec2, richness: u64, id: i32) -> Quad<'a> {
    let mut unit = || vec2(rng.f32(), rng.f32());
    let (position, stretch, origin) = ((unit() * 1.4 - 0.3) * area, unit() * 2.0 + 0.4, unit());
    let art = &arts[rng.usize(..arts.len())];
    let mut quad = Quad::new(art, position, id);
    if richness >= 1 {
        let Extent { width, height } = art.texture.extent();
        let (x, y) = (rng.u32(..width.div_ceil(2)), rng.u32(..height.div_ceil(2)));
        quad.source = Rect::new(x as i32, y as i32, rng.u32(1..=width - x), rng.u32(1..=height - y));
        (quad.size, quad.flip, quad.transposed) = (quad.size * stretch, [rng.bool(), rng.bool()], rng.bool());
        quad.layer = rng.i32(-1..2);
    }
    if richness >= 2 {
        (quad.origin, quad.rotation) = (origin, if rng.bool() { rng.f32() * 20.0 - 10.0 } else { 0.0 });
        quad.tint = if rng.bool() { [rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(100..)] } else { [255; 4] };
    }
    if richness >= 3 {
        quad.blend = [BlendMode::Normal, BlendMode::Add, BlendMode::Multiply, BlendMode::Screen][rng.usize(..4)];
        quad.pick_through = rng.u8(..4) == 0;
    }
    quad
}

#[test]
fn random_scenes_match_the_reference() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(61, 45)?;
        for seed in 0..16 {
            let (mut rng, richness) = (Rng::with_seed(seed), seed % 4);
            let filters = [Filter::Nearest, if richness == 0 { Filter::Nearest } else { Filter::Linear }];
            let arts = (0..6).map(|i| Art::random(gpu, &mut rng, filters[i % 2], richness > 0 && i > 2));
            let arts = arts.collect::<Result<Vec<_>>>()?;
            let area = canvas.extent().as_vec2();
            let quads: Vec<_> = (0..40).map(|id| random_quad(&mut rng, &arts, area, richness, id)).collect();
            let turned = Camera { zoom: 0.7 + rng.f32(), rotation: rng.f32(), ..Camera::centered_on(area / 2.0) };
            let camera = if richness >= 2 { turned } else { Camera::default() };
            let background = if seed < 8 { Color::hex(0x204060) } else { Color::TRANSPARENT };

            let mut scene = Scene::new(background);
            scene.set_camera(camera);
            scene.extend(quads.iter().map(Quad::sprite));
            gpu.on_each_path(|gpu| {
                let certain = check(&gpu.draw(&canvas, &scene)?, background, camera, &quads, &format!("seed {seed}"));
                assert!(certain > 0.7, "seed {seed} checks only {certain} of its ids");
                Ok(())
            })?;
        }
        Ok(())
    });
}
