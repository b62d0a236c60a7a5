//! Times what one ordinary thing costs a dense 1280×720 frame, against the same frame without it.
//!
//! `cargo bench --bench cliffs [-- WORD]` runs those whose name has WORD in it. The two frames take turns, and each
//! figure is a median.

use std::time::Instant;

use ashglow::draw::effects::Blur;
use ashglow::draw::*;
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Extent, Rect, Result};
use fastrand::Rng;

const SCREEN: Extent = Extent::new(1280, 720);
const ROUNDS: usize = 41;
const DISCS: usize = 8000;
const DISC: Rect = Rect::new(0, 0, 80, 80);

/// Fills a scene for one frame, with the thing or without it.
type Fill = Box<dyn FnMut(&mut Painter, &mut Scene, bool) -> Result<()>>;
/// A name, the greatest ratio that is aimed for, and what prepares the frames.
type Cliff = (&'static str, f64, fn(&mut Painter) -> Result<Fill>);

const CLIFFS: &[Cliff] = &[
    ("a material on one in 80", 2.0, |painter| {
        let material = material("vec4(color.bgr, color.a)")?;
        one_in(painter, 80, move |scene, disc, _| scene.with_material(&material, |scene| scene.sprite(disc)))
    }),
    ("a material on all", 10.0, |painter| {
        let material = material("vec4(color.bgr, color.a)")?;
        around(painter, move |scene, add| scene.with_material(&material, add))
    }),
    ("one mask around all", 1.5, |painter| {
        let shape = Sprite::circle(400.0).at(SCREEN.as_vec2() / 2.0);
        around(painter, move |scene, add| scene.with_mask(Mask::Inside, |scene| scene.sprite(shape), add))
    }),
    ("a depth for each", 2.0, |painter| {
        one_in(painter, 1, |scene, disc, index| scene.sprite(disc.depth((index * 7919 % 1009) as f32 / 1009.0)))
    }),
    ("a triangle after one in 10", 1.5, |painter| {
        let triangle = Sprite::triangle([Vec2::ZERO, vec2(12.0, 2.0), vec2(4.0, 12.0)], [Color::WHITE; 3]);
        one_in(painter, 10, move |scene, disc, index| scene.extend([disc, triangle.at(place(index))]))
    }),
    ("every other from a sheet 4,096 wide", 1.5, |painter| {
        let sheet = painter.add_texture(&Bitmap::from_fn(Extent::new(4096, 256), |x, y| disc_texel(x % 80, y % 80)))?;
        one_in(painter, 2, move |scene, _, index| {
            let source = Rect { x: (index % 50 * 80) as i32, ..DISC };
            scene.sprite(Sprite::new(&sheet).source(source).centered().at(place(index)).id(index as i32));
        })
    }),
    ("an sRGB canvas", 2.0, |painter| around(painter, |scene, add| add(scene))),
    ("a flash on one in 80", 2.0, |painter| {
        one_in(painter, 80, |scene, disc, _| scene.sprite(disc.flash(Color::WHITE, 0.5)))
    }),
    ("a fading group around one in 80", 2.0, |painter| {
        one_in(painter, 80, |scene, disc, _| scene.with_group(Group::new().opacity(0.5), |scene| scene.sprite(disc)))
    }),
    ("an overlay group around one in 80", 2.0, |painter| {
        let group = Group::new().blend(GroupBlend::Overlay);
        one_in(painter, 80, move |scene, disc, _| scene.with_group(group.clone(), |scene| scene.sprite(disc)))
    }),
    ("a blurred group around one in 800", 2.0, |painter| {
        let group = Group::new().effect(Blur { radius: 8.0 });
        one_in(painter, 800, move |scene, disc, _| scene.with_group(group.clone(), |scene| scene.sprite(disc)))
    }),
    ("one fading group around all", 2.0, |painter| {
        around(painter, |scene, add| scene.with_group(Group::new().opacity(0.5), add))
    }),
    ("y-sorting, against sprites that come sorted", 1.3, y_sorting),
    ("five parallax layers that repeat", 1.3, parallax),
    ("40,000 sparks as rectangles", 1.3, sparks),
    ("a 12x12 update of a 2000x1500 texture", 1.3, texture_update),
    ("100,000 of 640,000 retained at size zero", 1.3, hidden_retained),
];

fn main() -> Result<()> {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let device = Device::new(&DeviceDesc::default())?;
    let mut queue = Queue::new(&device, &QueueDesc::default())?;
    println!("{}, {}\n", device.adapter().name, device.adapter().driver);
    println!("| With | Without, ms | With, ms | Ratio | Goal |\n|---|--:|--:|--:|--:|");
    for &(name, goal, prepare) in CLIFFS.iter().filter(|cliff| cliff.0.contains(&word)) {
        let mut painter = Painter::new(&device)?;
        let mut fill = prepare(&mut painter)?;
        let plain = CanvasDesc { ids: true, depth_stencil: true, ..CanvasDesc::new(SCREEN) };
        let format = if name.contains("sRGB") { Format::Rgba8Srgb } else { Format::Rgba8 };
        let canvases = [Canvas::new(&device, &plain)?, Canvas::new(&device, &CanvasDesc { format, ..plain })?];
        let mut scene = Scene::new(None);
        let mut times = [Vec::new(), Vec::new()];
        for with in (0..ROUNDS).flat_map(|_| [false, true]) {
            let start = Instant::now();
            scene.reset(Color::BLACK);
            fill(&mut painter, &mut scene, with)?;
            let mut frame = queue.begin_frame()?;
            painter.draw(&mut frame, &canvases[usize::from(with)], &scene)?;
            frame.submit()?.wait()?;
            times[usize::from(with)].push(start.elapsed().as_secs_f64() * 1e3);
        }
        let [without, with] = times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
        println!("| {name} | {without:.2} | {with:.2} | {:.2}× | {goal}× |", with / without);
    }
    Ok(())
}

fn material(color: &str) -> Result<Material> {
    let source =
        format!("#version 450\n#include \"ashglow/material.glsl\"\nvec4 material(vec4 color) {{ return {color}; }}");
    Material::new(&Shader::from_glsl("material.frag", Stage::Fragment, &source)?, &[])
}

fn place(index: usize) -> Vec2 {
    let mut rng = Rng::with_seed(index as u64);
    vec2(rng.f32(), rng.f32()) * SCREEN.as_vec2()
}

fn disc_texel(x: u32, y: u32) -> [u8; 4] {
    let inside = 40.0 - (vec2(x as f32, y as f32) - 39.5).length();
    [(3 * x) as u8, (3 * y) as u8, 150, (inside * 255.0) as u8]
}

fn discs(painter: &mut Painter) -> Result<Vec<Sprite>> {
    let texture = painter.add_texture(&Bitmap::from_fn(DISC.extent(), disc_texel))?;
    Ok((0..DISCS).map(|index| Sprite::new(&texture).centered().at(place(index)).id(index as i32)).collect())
}

/// The crowd of discs, of which `add` adds one in every so many.
fn one_in(painter: &mut Painter, every: usize, add: impl Fn(&mut Scene, Sprite, usize) + 'static) -> Result<Fill> {
    let discs = discs(painter)?;
    Ok(Box::new(move |_, scene, with| {
        for (index, &disc) in discs.iter().enumerate() {
            if with && index % every == 0 { add(scene, disc, index) } else { scene.sprite(disc) }
        }
        Ok(())
    }))
}

/// The crowd of discs, all within what `enclose` does.
fn around(painter: &mut Painter, enclose: impl Fn(&mut Scene, &dyn Fn(&mut Scene)) + 'static) -> Result<Fill> {
    let discs = discs(painter)?;
    Ok(Box::new(move |_, scene, with| {
        let add = |scene: &mut Scene| scene.extend(discs.iter().copied());
        if with {
            enclose(scene, &add)
        } else {
            add(scene)
        }
        Ok(())
    }))
}

fn y_sorting(painter: &mut Painter) -> Result<Fill> {
    let discs = discs(painter)?;
    let mut order = Vec::from_iter(0..DISCS);
    order.sort_by(|&a, &b| place(a).y.total_cmp(&place(b).y));
    let sorted: Vec<Sprite> = order.into_iter().map(|index| discs[index]).collect();
    Ok(Box::new(move |_, scene, with| {
        if with {
            scene.y_sorted(|scene| scene.extend(discs.iter().copied()))
        } else {
            scene.extend(sorted.iter().copied())
        }
        Ok(())
    }))
}

fn parallax(painter: &mut Painter) -> Result<Fill> {
    const LAYER: Extent = Extent::new(320, 720);
    let mut layers = Vec::new();
    for depth in 0..5 {
        let hills = Bitmap::from_fn(LAYER, |x, y| {
            let ridge = 130.0 * depth as f32 - 50.0 + 40.0 * (x as f32 * std::f32::consts::TAU / 160.0).sin();
            [40 * depth, x as u8, y as u8, if y as f32 > ridge { 255 } else { 0 }]
        });
        let repeating = TextureDesc { wrap: Wrap::Repeat, ..TextureDesc::default() };
        layers.push([painter.add_texture(&hills)?, painter.add_texture_with(&hills, &repeating)?]);
    }
    let mut time = 0.0_f32;
    Ok(Box::new(move |_, scene, with| {
        time += 0.37;
        for (speed, [plain, repeating]) in (1_u8..).zip(&layers) {
            let scroll = time * f32::from(speed) % LAYER.width as f32;
            if with {
                scene.sprite(Sprite::new(repeating).source(SCREEN.rect()).scroll([scroll, 0.0]));
            } else {
                scene.extend((0..5).map(|copy| Sprite::new(plain).at([(copy * LAYER.width) as f32 - scroll, 0.0])));
            }
        }
        Ok(())
    }))
}

fn sparks(painter: &mut Painter) -> Result<Fill> {
    let white = painter.add_texture(&Bitmap::from_fn(Extent::new(3, 3), |_, _| [255; 4]))?;
    let places: Vec<Vec2> = (0..40_000).map(place).collect();
    Ok(Box::new(move |_, scene, with| {
        let spark = if with { Sprite::rectangle([3.0; 2]) } else { Sprite::new(&white) };
        scene.extend(places.iter().map(|&at| spark.at(at).tint([255, 180, 60, 255])));
        Ok(())
    }))
}

fn texture_update(painter: &mut Painter) -> Result<Fill> {
    let terrain = Bitmap::from_fn(Extent::new(2000, 1500), |x, y| [x as u8, y as u8, 90, 255]);
    let terrain = painter.add_texture_with(&terrain, &TextureDesc::NEAREST)?;
    let crater = Bitmap::from_fn(Extent::new(12, 12), |_, _| [0; 4]);
    let mut count = 0;
    Ok(Box::new(move |painter, scene, with| {
        scene.sprite(Sprite::new(&terrain));
        count += 1;
        if with { painter.update_texture(&terrain, place(count).as_ivec2().into(), &crater) } else { Ok(()) }
    }))
}

fn hidden_retained(painter: &mut Painter) -> Result<Fill> {
    let tile = painter.add_texture(&Bitmap::from_fn(Extent::new(16, 16), |x, y| disc_texel(5 * x, 5 * y)))?;
    let mut layers = [Retained::new(), Retained::new()];
    for (with, layer) in [false, true].into_iter().zip(&mut layers) {
        for index in 0..640_000 {
            let sprite = Sprite::new(&tile).at(vec2((index % 800) as f32, (index / 800) as f32) * 16.0);
            layer.insert(if with && index >= 540_000 { sprite.scale(0.0) } else { sprite })?;
        }
    }
    Ok(Box::new(move |_, scene, with| {
        scene.retained(&layers[usize::from(with)], 0);
        Ok(())
    }))
}
