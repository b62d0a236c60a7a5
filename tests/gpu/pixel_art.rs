//! Nearest art as games draw it. Every way of drawing must give the very same picture: no edge and no tie is forgiven.

use std::f32::consts::FRAC_PI_2;

use ashglow::draw::*;
use ashglow::glam::{IVec2, Vec2, ivec2, vec2};
use ashglow::gpu::Wrap;
use ashglow::{Bitmap, Color, Extent, Rect, Result};
use fastrand::Rng;

use crate::compositor::with_each_binner;
use crate::materials::material;
use crate::support::*;

const SHEET: Extent = Extent::new(45, 27);
const TARGETS: [Extent; 3] = [Extent::new(65, 37), Extent::new(64, 36), Extent::new(51, 48)];

/// No two texels are alike, and a few are clear.
fn texel(x: u32, y: u32) -> [u8; 4] {
    if (x * 7 + y * 3).is_multiple_of(11) { [0; 4] } else { [x as u8 * 5 + 9, y as u8 * 9 + 9, 200, 255] }
}

/// A frame of the sheet, in whole numbers. Positions are in halves of a unit.
#[derive(Clone, Copy, Debug)]
struct Figure {
    source: Rect,
    halves: IVec2,
    centered: bool,
    scale: i32,
    flip: [bool; 2],
    transposed: bool,
    quarter_turns: i32,
}

impl Figure {
    fn random(rng: &mut Rng, near: IVec2, reach: i32) -> Self {
        Self {
            source: Rect::new(rng.i32(0..30), rng.i32(0..12), rng.u32(1..16), rng.u32(1..16)),
            halves: near + ivec2(rng.i32(-reach..reach), rng.i32(-reach..reach)),
            centered: rng.bool(),
            scale: [1, 1, 1, 2, 3][rng.usize(..5)],
            flip: [rng.bool(), rng.bool()],
            transposed: rng.u8(..4) == 0,
            quarter_turns: if rng.u8(..4) == 0 { rng.i32(-4..5) } else { 0 },
        }
    }

    fn sprite(&self, sheet: &Texture, id: i32) -> Sprite {
        let sprite = Sprite::new(sheet).source(self.source).at(self.halves.as_vec2() / 2.0).scale(self.scale as f32);
        let sprite = sprite.flip(self.flip[0], self.flip[1]).transposed(self.transposed).id(id);
        let sprite = sprite.rotation(self.quarter_turns as f32 * FRAC_PI_2);
        if self.centered { sprite.centered() } else { sprite }
    }

    /// Calls `put` with each pixel and its texel. `origin` is where the world's is on the target, in halves of a pixel.
    fn paint(&self, origin: IVec2, zoom: i32, mut put: impl FnMut(IVec2, [u8; 4])) {
        let across = |v: IVec2| if self.transposed { ivec2(v.y, v.x) } else { v };
        let turned = |v: IVec2| (0..self.quarter_turns.rem_euclid(4)).fold(v, |v, _| v.perp());
        let texels = across(ivec2(self.source.width as i32, self.source.height as i32));
        let side = self.scale * zoom;
        for at in (0..texels.element_product()).map(|index| ivec2(index % texels.x, index / texels.x)) {
            let shown = across(IVec2::select(self.flip.into(), texels - 1 - at, at));
            let corner = 2 * at - if self.centered { texels } else { IVec2::ZERO };
            let least = origin + self.halves * zoom + turned(corner * side).min(turned((corner + 2) * side));
            // The top-left rule: a texel that starts on a pixel's centre has that pixel.
            let first = least.div_euclid(IVec2::splat(2));
            let color = texel((self.source.x + shown.x) as u32, (self.source.y + shown.y) as u32);
            (0..side * side).for_each(|index| put(first + ivec2(index % side, index / side), color));
        }
    }
}

#[track_caller]
fn assert_same(got: &Picture, wanted: &Picture, name: &str) {
    let differs = |&at: &usize| (got.colors[at], got.ids[at]) != (wanted.colors[at], wanted.ids[at]);
    if let Some(at) = (0..got.ids.len()).find(differs) {
        let width = got.extent.width as usize;
        let [got, wanted] = [got, wanted].map(|picture| (picture.colors[at], picture.ids[at]));
        panic!("{name} at ({}, {}): {got:?}, not {wanted:?}", at % width, at / width);
    }
}

type Adder<'a> = &'a dyn Fn(&mut Scene);

/// Scenes that all show `sprites`, each by other code: in the scene, retained, in a buffer, and with a material or a mask.
pub fn ways(gpu: &Gpu, camera: Camera, sprites: &[Sprite], plain: &Material) -> Result<Vec<(&'static str, Scene)>> {
    let mut retained = Retained::new();
    sprites.iter().try_for_each(|&sprite| retained.insert(sprite).map(drop))?;
    let buffer = SpriteBuffer::new(&gpu.device, sprites.iter().copied())?;
    let add = |scene: &mut Scene| scene.extend(sprites.iter().copied());
    let ways: [(&str, Adder); 6] = [
        ("plain", &add),
        ("retained", &|scene| scene.retained(&retained, 0)),
        ("buffer", &|scene| scene.sprite_buffer(&buffer, 0)),
        ("material", &|scene| scene.with_material(plain, add)),
        ("mask", &|scene| scene.with_mask(Mask::Outside, |_| {}, add)),
        ("depth", &|scene| scene.extend(sprites.iter().map(|sprite| sprite.depth(0.5)))),
    ];
    let scene_of = |(name, add): (&'static str, Adder)| {
        let mut scene = Scene::new(Color::BLACK);
        scene.with_camera(camera, add);
        (name, scene)
    };
    Ok(ways.map(scene_of).into())
}

pub fn plain_material() -> Result<Material> {
    material("vec4 material(vec4 color) { return color; }", &[])
}

#[test]
fn every_texel_covers_the_same_pixels_on_whole_and_half_positions_at_whole_zooms() {
    with_each_binner(|gpu| {
        let sheet = gpu.painter.add_texture_with(&Bitmap::from_fn(SHEET, texel), &TextureDesc::NEAREST)?;
        // A linear texture in the draw gives it a linear sampler.
        let linear = Sprite::new(&gpu.painter.add_texture(&bitmap(1, &[[0; 4]]))?).pick_through();
        let plain = plain_material()?;
        for seed in 0..18 {
            let mut rng = Rng::with_seed(seed);
            let extent = TARGETS[seed as usize % 3];
            let zoom = [1, 1, 2, 3, 4, 5][seed as usize / 3];
            let halves = ivec2(rng.i32(-9..9), rng.i32(-9..9)) + if seed % 4 == 0 { 6000 } else { 0 };
            let camera = Camera { zoom: zoom as f32, ..Camera::centered_on(halves.as_vec2() / 2.0) };
            let figures: Vec<Figure> = (0..30).map(|_| Figure::random(&mut rng, halves, 70 / zoom)).collect();

            let size = ivec2(extent.width as i32, extent.height as i32);
            let count = extent.area() as usize;
            let mut wanted = Picture { extent, colors: vec![BLACK; count], ids: vec![-1; count] };
            for (id, figure) in (0..).zip(&figures) {
                figure.paint(size - halves * zoom, zoom, |pixel, color| {
                    if color[3] != 0 && pixel.cmpge(IVec2::ZERO).all() && pixel.cmplt(size).all() {
                        wanted.colors[(pixel.y * size.x + pixel.x) as usize] = color;
                        wanted.ids[(pixel.y * size.x + pixel.x) as usize] = id;
                    }
                });
            }
            let mut sprites: Vec<Sprite> = (0..).zip(&figures).map(|(id, figure)| figure.sprite(&sheet, id)).collect();
            sprites.extend((seed % 2 == 1).then_some(linear));
            let canvas = gpu.canvas(extent.width, extent.height)?;
            let scenes = ways(gpu, camera, &sprites, &plain)?;
            gpu.on_each_path(|gpu| {
                for (way, scene) in &scenes {
                    assert_same(&gpu.draw(&canvas, scene)?, &wanted, &format!("seed {seed}, {way}"));
                }
                Ok(())
            })?;
            let desc = CanvasDesc { ids: true, samples: 4, ..CanvasDesc::new(extent) };
            assert_same(&gpu.draw(&Canvas::new(&gpu.device, &desc)?, &scenes[0].1)?, &wanted, "multisampled");
        }
        Ok(())
    });
}

#[test]
fn the_paths_and_the_picker_agree_exactly_at_any_zoom_and_turn() {
    with_each_binner(|gpu| {
        let bitmap = Bitmap::from_fn(SHEET, texel);
        let sheet = gpu.painter.add_texture_with(&bitmap, &TextureDesc::NEAREST)?;
        let wide = Bitmap::from_fn(Extent::new(2100, SHEET.height), |x, y| texel(x % SHEET.width, y));
        let standalone = gpu.painter.add_texture_with(&wide, &TextureDesc::NEAREST)?;
        let (plain, mut picker) = (plain_material()?, Picker::new(&gpu.device)?);
        for seed in 0..24 {
            let mut rng = Rng::with_seed(seed);
            let extent = TARGETS[seed as usize % 3];
            let zoom = [0.5, 1.5, 2.5, 0.25, 1.0 / 3.0, 0.5 + rng.f32() * 2.0][seed as usize % 6];
            let rotation = [0.0, 0.0, FRAC_PI_2, rng.f32() * 6.0][seed as usize / 6];
            let camera = Camera { zoom, rotation, ..Camera::centered_on([rng.i32(-9..9) as f32 / 2.0, 0.0]) };
            let sprite = |id: i32| {
                let sprite = Figure::random(&mut rng, IVec2::ZERO, (60.0 / zoom) as i32)
                    .sprite([&sheet, &standalone][id as usize / 30], id);
                [sprite, sprite, sprite.rotation(rng.f32() * 7.0), sprite.size(vec2(rng.f32(), rng.f32()) * 20.0)]
                    [rng.usize(..4)]
            };
            let sprites: Vec<Sprite> = (0..40).map(sprite).collect();
            let canvas = gpu.canvas(extent.width, extent.height)?;
            let scenes = ways(gpu, camera, &sprites, &plain)?;
            let wanted = gpu.draw(&canvas, &scenes[0].1)?;
            assert!(wanted.ids.iter().filter(|&&id| id >= 0).count() > 100, "seed {seed} is nearly blank");
            gpu.on_each_path(|gpu| {
                for (way, scene) in &scenes {
                    assert_same(&gpu.draw(&canvas, scene)?, &wanted, &format!("seed {seed}, {way}"));
                }
                Ok(())
            })?;

            // The topmost of all that the picker finds in a pixel is what was drawn there. It gets a target with no ids.
            let blank = gpu.canvas(extent.width, extent.height)?;
            let pixels = [(); 6].map(|()| [rng.u32(..extent.width), rng.u32(..extent.height)]);
            let mut frame = gpu.queue.begin_frame()?;
            let mut pick = |[x, y]: [u32; 2]| {
                picker.all(&mut frame, &mut gpu.painter, &blank, &scenes[0].1, Rect::new(x as i32, y as i32, 1, 1))
            };
            let picks = pixels.map(&mut pick);
            frame.submit()?;
            for ([x, y], pick) in pixels.into_iter().zip(picks) {
                assert_eq!(pick?.wait()?.last().copied().unwrap_or(-1), wanted.id(x, y), "seed {seed} at ({x}, {y})");
            }
        }
        Ok(())
    });
}

#[test]
fn a_tile_layer_is_exactly_its_cells_as_sprites() {
    with_each_binner(|gpu| {
        let plain = plain_material()?;
        let square = Grid::orthogonal(Extent::new(1, 1)).layout;
        let hexagons = Layout::Hexagonal(Stagger { columns: true, even: false }, 3);
        // At the smaller zooms there are too many cells for sprites, and a shader searches them.
        let cases = [
            (square, [7, 5], [7, 5], &[1.0, 2.0, 3.0, 1.5, 0.5, 1.37, 0.75, 0.1][..]),
            (square, [16, 16], [16, 16], &[1.0, 4.0, 0.25]),
            (square, [3, 3], [7, 9], &[0.25, 0.19]),
            (Layout::Isometric, [6, 4], [7, 7], &[0.125, 0.11]),
            (hexagons, [6, 6], [7, 7], &[0.125]),
        ];
        let mut rng = Rng::with_seed(5);
        for (layout, [width, height], [across, down], zooms) in cases {
            let mut data = MapData::new(Grid { layout, ..Grid::orthogonal(Extent::new(width, height)) });
            data.add_tileset(Bitmap::from_fn(SHEET, texel), Extent::new(across, down));
            // A tile that is not square fills its cell only if it is not transposed.
            let turns = if layout == square && across == width && across != down { 0xc } else { 0xf };
            let tile = |_| Tile(rng.u32(0..3) | ((rng.u32(..) & turns) << 28));
            let cells = Cells::from_fn(Rect::new(-100, -100, 200, 200), tile)?;
            data.layers.push(MapLayer::new("ground", LayerContent::Tiles(cells)));
            let mut map = TileMap::new(&mut gpu.painter, data, &TextureDesc::NEAREST)?;
            map.set_first_id(0)?;
            for (&zoom, extent) in zooms.iter().flat_map(|zoom| TARGETS.map(|extent| (zoom, extent))) {
                let position = [Vec2::ZERO, vec2(3.5, -2.5), vec2(rng.f32(), rng.f32()) * 9.0][rng.usize(..3)];
                let [mut layer, mut sprites] = [(); 2].map(|()| Scene::new(Color::BLACK));
                let rotation = if zoom < 0.2 && extent == TARGETS[2] { 0.3 } else { 0.0 };
                let camera = Camera { zoom, rotation, ..Camera::centered_on(position) };
                layer.with_camera(camera, |scene| scene.tile_map(&map, extent));
                sprites.set_camera(camera);
                sprites.with_material(&plain, |scene| scene.tile_map(&map, extent));
                let canvas = gpu.canvas(extent.width, extent.height)?;
                let wanted = gpu.draw(&canvas, &sprites)?;
                assert!(wanted.ids.iter().any(|&id| id >= 0));
                gpu.on_each_path(|gpu| {
                    let name = format!("{layout:?} of {across} at {zoom} from {position} on {extent}");
                    assert_same(&gpu.draw(&canvas, &layer)?, &wanted, &name);
                    Ok(())
                })?;
            }
        }
        Ok(())
    });
}

/// The texel of a 16 by 1 texture that each pixel of a row shows, on each path.
fn columns(gpu: &mut Gpu, sprite: Sprite, width: u32) -> Result<Vec<f32>> {
    let mut scene = Scene::new(Color::BLACK);
    scene.sprite(sprite);
    let picture = gpu.draw(&gpu.canvas(width, 1)?, &scene)?;
    Ok(picture.colors.iter().map(|color| f32::from(color[0]) / 16.0).collect())
}

#[test]
fn a_repeating_texture_starts_anywhere_and_scrolls_by_fractions() {
    with_gpu(|gpu| {
        let ramp = Bitmap::from_fn(Extent::new(16, 1), |x, _| [x as u8 * 16, 0, 0, 255]);
        let [repeated, mirrored, smooth] = [
            TextureDesc { wrap: Wrap::Repeat, ..TextureDesc::NEAREST },
            TextureDesc { wrap: Wrap::Mirror, ..TextureDesc::NEAREST },
            TextureDesc { wrap: Wrap::Repeat, ..TextureDesc::default() },
        ]
        .map(|desc| Sprite::new(&gpu.painter.add_texture_with(&ramp, &desc).unwrap()));
        let from = |x: i32| Rect::new(x, -5, 4, 1);
        for (x, wanted) in
            [(-3, [13, 14, 15, 0]), (70_003, [3, 4, 5, 6]), (i32::MIN, [0, 1, 2, 3]), (i32::MAX, [15, 0, 1, 2])]
        {
            assert_eq!(columns(gpu, repeated.source(from(x)), 4)?, wanted.map(|x| x as f32), "from {x}");
        }
        assert_eq!(columns(gpu, mirrored.source(from(-3)), 4)?, [2.0, 1.0, 0.0, 0.0]);
        let long = repeated.source(Rect::new(0, 0, 100_000, 1)).at([-99_997.0, 0.0]);
        assert_eq!(columns(gpu, long, 4)?, [13.0, 14.0, 15.0, 0.0]);

        for scroll in [0.25, 0.5, -15.25, 100_000.75] {
            let got = columns(gpu, smooth.source(from(2)).scroll([scroll, 0.3]), 4)?;
            let near = (2..).zip(&got).all(|(x, got)| (got - x as f32 - scroll.rem_euclid(16.0)).abs() < 0.07);
            assert!(near, "{got:?} at {scroll}");
        }
        // Hard texels keep their width, and move a pixel at a time.
        let large = repeated.source(Rect::new(0, 0, 7, 1)).scale(3.0);
        for (scroll, wanted) in [(0.34, [0, 0, 1, 1, 1, 2]), (0.5, [0, 1, 1, 1, 2, 2]), (-0.3, [15, 0, 0, 0, 1, 1])] {
            assert_eq!(columns(gpu, large.scroll([scroll, 0.0]), 6)?, wanted.map(|x| x as f32), "at {scroll}");
        }
        Ok(())
    });
}
