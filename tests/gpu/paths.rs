//! Paths against their true coverage, which is counted from many samples in each pixel.

use std::f32::consts::TAU;

use ashglow::draw::*;
use ashglow::glam::{Vec2, vec2};
use ashglow::{Color, Extent, Rect, Result};
use fastrand::Rng;

use crate::support::*;

/// Both sides are odd, so that a centred camera's pivot is on a half pixel.
const SIZE: Extent = Extent::new(97, 81);
/// Paths are drawn half opaque, so that a pixel which is drawn twice shows.
const FULL: f32 = 128.0;
/// The samples in a pixel are a Fibonacci lattice: no two share a row, a column or a diagonal.
const SAMPLES: u32 = 233;
const LATTICE_STEP: u32 = 144;

#[derive(Clone, Debug)]
enum Kind {
    Line(f32),
    Outline(f32),
    Polygon { holes: Vec<Vec<Vec2>> },
}

/// A path in pixels of the target.
#[derive(Clone, Debug)]
struct Figure {
    points: Vec<Vec2>,
    kind: Kind,
}

/// How a figure gets to the target. It is given in whatever coordinates put it on the same pixels.
#[derive(Clone, Copy, Debug, Default)]
struct Staging {
    camera: Camera,
    position: Vec2,
    rotation: f32,
}

impl Staging {
    fn random(random: &mut Rng) -> Self {
        let camera = Camera {
            position: somewhere(random) * 3.0,
            pivot: [Vec2::ZERO, Vec2::splat(0.5)][random.usize(..2)],
            zoom: [1.0, 0.13, 2.7][random.usize(..3)],
            rotation: [0.0, random.f32() * TAU][random.usize(..2)],
        };
        Self { camera, position: somewhere(random), rotation: [0.0, random.f32() * TAU][random.usize(..2)] }
    }
}

fn somewhere(random: &mut Rng) -> Vec2 {
    vec2(random.f32(), random.f32()) * SIZE.as_vec2()
}

fn line(points: impl IntoIterator<Item = Vec2>, width: f32) -> Figure {
    Figure { points: points.into_iter().collect(), kind: Kind::Line(width) }
}

fn polygon(points: impl IntoIterator<Item = Vec2>) -> Figure {
    Figure { points: points.into_iter().collect(), kind: Kind::Polygon { holes: Vec::new() } }
}

fn closed(points: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    (0..points.len()).map(|index| [points[index], points[(index + 1) % points.len()]])
}

fn distance(point: Vec2, [from, to]: [Vec2; 2]) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}

impl Figure {
    fn add_to(&self, scene: &mut Scene, Staging { camera, position, rotation }: Staging, alpha: f32) {
        let local = |points: &Vec<Vec2>| -> Vec<Vec2> {
            let world = points.iter().map(|&pixel| camera.to_world(pixel, SIZE.rect()));
            world.map(|point| Vec2::from_angle(-rotation).rotate(point - position)).collect()
        };
        let points = local(&self.points);
        let holes: Vec<_> =
            if let Kind::Polygon { holes } = &self.kind { holes.iter().map(local).collect() } else { vec![] };
        let holes: Vec<_> = holes.iter().map(Vec::as_slice).collect();
        let path = match self.kind {
            Kind::Line(width) => Path::line(&points, width / camera.zoom),
            Kind::Outline(width) => Path::outline(&points, width / camera.zoom),
            Kind::Polygon { .. } => Path::polygon_with_holes(&points, &holes),
        };
        let path = path.at(position).rotation(rotation).tint(Color::WHITE.with_alpha(alpha)).id(7);
        scene.with_camera(camera, |scene| scene.path(path));
    }

    fn edges(&self) -> Vec<[Vec2; 2]> {
        match &self.kind {
            Kind::Line(_) => closed(&self.points).take((self.points.len() - 1).max(1)).collect(),
            Kind::Outline(_) => closed(&self.points).collect(),
            Kind::Polygon { holes } => closed(&self.points).chain(holes.iter().flat_map(|hole| closed(hole))).collect(),
        }
    }

    fn true_coverage(&self) -> Vec<f32> {
        let edges = self.edges();
        let radius = if let Kind::Line(width) | Kind::Outline(width) = self.kind { Some(width / 2.0) } else { None };
        let covers = |edges: &[[Vec2; 2]], point: Vec2| match radius {
            Some(radius) => edges.iter().any(|&edge| distance(point, edge) < radius),
            None => {
                let level = edges.iter().filter(|[from, to]| (from.y < point.y) != (to.y < point.y));
                level.filter(|&&[from, to]| ((to - from).perp_dot(point - from) > 0.0) == (from.y < to.y)).count() % 2
                    == 1
            }
        };
        let pixel = |index: u32| {
            let corner = vec2((index % SIZE.width) as f32, (index / SIZE.width) as f32);
            let depth = |edge: [Vec2; 2]| radius.unwrap_or(0.0) - distance(corner + 0.5, edge);
            let near: Vec<_> = edges.iter().copied().filter(|&edge| depth(edge) > -0.71).collect();
            if near.is_empty() || near.iter().any(|&edge| depth(edge) > 0.71) {
                return f32::from(covers(&edges, corner + 0.5));
            }
            let edges = if radius.is_some() { &near } else { &edges };
            let sample = |n: u32| corner + (vec2(n as f32, (n * LATTICE_STEP % SAMPLES) as f32) + 0.5) / SAMPLES as f32;
            (0..SAMPLES).filter(|&n| covers(edges, sample(n))).count() as f32 / SAMPLES as f32
        };
        (0..SIZE.width * SIZE.height).map(pixel).collect()
    }

    fn drawn(&self, gpu: &mut Gpu, canvas: &Canvas, staging: Staging) -> Result<Vec<f32>> {
        let mut scene = Scene::new(Color::BLACK);
        self.add_to(&mut scene, staging, FULL / 255.0);
        Ok(gpu.draw(canvas, &scene)?.colors.iter().map(|color| f32::from(color[1]) / FULL).collect())
    }

    /// Every pixel must be within `tolerance` of its coverage, and all together must have the right ink.
    #[track_caller]
    fn check(&self, gpu: &mut Gpu, staging: Staging, tolerance: f32) -> Result<()> {
        let got = self.drawn(gpu, &gpu.canvas(SIZE.width, SIZE.height)?, staging)?;
        let wanted = self.true_coverage();
        // SwiftShader rounds vertices to a sixteenth of a pixel, which is the coarsest that Vulkan allows.
        let rounding = if gpu.device.adapter().name.contains("SwiftShader") { 1.0 / 16.0 } else { 0.0 };
        for (index, (got, wanted)) in (0..).zip(got.iter().zip(&wanted)) {
            let pixel = (index % SIZE.width, index / SIZE.width);
            assert!(
                (got - wanted).abs() <= tolerance + rounding && *got <= 1.0 + rounding,
                "{got}, not {wanted}, at {pixel:?}: {self:?} {staging:?}"
            );
        }
        let [got, wanted] = [got, wanted].map(|values| values.iter().sum::<f32>());
        assert!(
            (got - wanted).abs() <= (0.04 + rounding) * wanted + 0.5,
            "ink {got}, not {wanted}: {self:?} {staging:?}"
        );
        Ok(())
    }
}

/// The tolerance of a path that is crowded or crosses itself. Some of it is the reference's, and the rasteriser's grid.
const EXACT: f32 = 0.08;
/// That of any path. The pixel on the very corner of a plain one may be this far off.
const CORNER: f32 = 0.34;

#[test]
fn a_thin_line_has_its_coverage_at_any_place_width_angle_and_zoom() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(20, 20)?;
        for (y, wanted) in [(10.5, [0, 64]), (10.25, [0, 64]), (10.0, [32, 32])] {
            let mut scene = Scene::new(Color::BLACK);
            scene.path(Path::line(&[vec2(2.0, y), vec2(18.0, y)], 0.25));
            let picture = gpu.draw(&canvas, &scene)?;
            assert!((3..17).all(|x| [9, 10].map(|row| picture.color(x, row)[1]) == wanted), "at {y}");
        }
        let mut random = Rng::with_seed(1);
        for case in 0..40 {
            let angle = [0.0, 0.125, 0.25, 0.003, random.f32()][case % 5] * TAU;
            let middle = SIZE.as_vec2() / 2.0 + vec2(random.f32(), random.f32());
            let ends = [-35.0, 35.0].map(|along| middle + Vec2::from_angle(angle) * along);
            let width = [0.1, 0.25, 0.5, 0.8, 0.97, 1.0, 1.2, 2.0][case / 5];
            line(ends, width).check(gpu, Staging::random(&mut random), 0.07 + 0.1 * width.min(1.3))?;
        }
        Ok(())
    });
}

#[test]
fn a_thin_outline_has_its_coverage_around_its_corners() {
    with_gpu(|gpu| {
        let mut random = Rng::with_seed(7);
        for sides in [3, 4, 6, 40] {
            for width in [0.1, 0.3, 0.6, 0.9, 1.0, 1.3] {
                let center = SIZE.as_vec2() / 2.0 + vec2(random.f32(), random.f32());
                let turn = [TAU / 8.0, random.f32()][random.usize(..2)];
                let corner = |index: u32| center + Vec2::from_angle(turn + TAU * index as f32 / sides as f32) * 35.0;
                let outline = Figure { points: (0..sides).map(corner).collect(), kind: Kind::Outline(width) };
                outline.check(gpu, Staging::random(&mut random), CORNER.min(width))?;
            }
        }
        Ok(())
    });
}

#[test]
fn thin_polygons_slivers_and_specks_have_their_coverage() {
    with_gpu(|gpu| {
        let mut random = Rng::with_seed(2);
        for case in 0..32 {
            let [from, to] = [somewhere(&mut random), somewhere(&mut random)];
            let to = if case % 3 == 0 { vec2(to.x, from.y) } else { to };
            let across = (to - from).normalize().perp() * (0.1 + random.f32() * 1.2);
            let figure = match case % 4 {
                0 => polygon([from, to, to + across, from + across]),
                1 => polygon([from, to, to + across * 2.0]),
                2 => polygon([from, from + across, from + across.perp()]),
                _ => {
                    let square =
                        |side: f32| [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|way| from + way * side).to_vec();
                    Figure { points: square(20.0), kind: Kind::Polygon { holes: vec![square(20.0 - across.length())] } }
                }
            };
            figure.check(gpu, Staging::random(&mut random), EXACT)?;
        }
        Ok(())
    });
}

fn knot() -> Figure {
    let points = [[30, 15], [75, 15], [60, 60], [30, 45], [15, 15], [90, 15], [75, 75]];
    line(points.map(|[x, y]| vec2(x as f32, y as f32)), 20.0)
}

#[test]
fn a_line_over_itself_is_even() {
    with_gpu(|gpu| {
        knot().check(gpu, Staging::default(), EXACT)?;
        let mut random = Rng::with_seed(3);
        for case in 0..48 {
            // On a coarse grid, points repeat, and segments double back and lie along each other.
            let grid = [15.0, 15.0, 0.01][case % 3];
            let points = (0..random.usize(1..9)).map(|_| (somewhere(&mut random) / grid).round() * grid).collect();
            let width = [0.3, 1.0, 2.5, 8.0, 20.0, 30.0][random.usize(..6)];
            let kind = [Kind::Line(width), Kind::Outline(width)][case % 2].clone();
            let staging = if case % 4 == 0 { Staging::default() } else { Staging::random(&mut random) };
            Figure { points, kind }.check(gpu, staging, CORNER)?;
        }
        Ok(())
    });
}

#[test]
fn a_polygon_follows_the_even_odd_rule_wherever_its_edges_and_holes_are() {
    with_gpu(|gpu| {
        let mut random = Rng::with_seed(4);
        for case in 0..32 {
            let grid = [15.0, 0.01][case % 2];
            let mut contour = |most: usize| -> Vec<Vec2> {
                (0..random.usize(3..=most)).map(|_| (somewhere(&mut random) / grid).round() * grid).collect()
            };
            let holes = (0..case % 3).map(|_| contour(3)).collect();
            let figure = Figure { points: contour(7), kind: Kind::Polygon { holes } };
            figure.check(gpu, Staging::random(&mut random), CORNER)?;
        }
        // Holes that are inside, inside another, and outside.
        let square =
            |x: f32, side: f32| [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|way| vec2(x, 40.0) + way * side).to_vec();
        for holes in [vec![square(35.0, 20.0)], vec![square(35.0, 20.0), square(35.0, 9.0)], vec![square(80.0, 9.0)]] {
            Figure { points: square(35.0, 30.0), kind: Kind::Polygon { holes } }.check(
                gpu,
                Staging::default(),
                CORNER,
            )?;
        }
        Ok(())
    });
}

#[test]
fn curves_plots_and_scribbles_have_their_coverage() {
    with_gpu(|gpu| {
        let mut random = Rng::with_seed(5);
        for width in [0.3, 1.0, 5.0] {
            let wave = (0..90).map(|x| vec2(3.0 + x as f32, 40.0 + 25.0 * (x as f32 / 9.0).sin()));
            line(wave, width).check(gpu, Staging::random(&mut random), 0.2)?;
            let plot: Vec<_> = (0..300).map(|x| vec2(30.0 + x as f32 / 20.0, 30.0 + random.f32() * 15.0)).collect();
            line(plot, width).check(gpu, Staging::random(&mut random), EXACT)?;
        }
        let scribble: Vec<_> = (0..300).map(|_| somewhere(&mut random) / 5.0).collect();
        line(scribble.clone(), 3.0).check(gpu, Staging::default(), EXACT)?;
        polygon(scribble[..80].to_vec()).check(gpu, Staging::default(), EXACT)
    });
}

#[test]
fn a_path_gives_ids_masks_and_multisampled_pixels_by_its_coverage() {
    with_gpu(|gpu| {
        let wanted = knot().true_coverage();
        let staging = Staging { camera: Camera { rotation: 0.4, ..Camera::default() }, ..Staging::default() };
        let canvas = gpu.canvas(SIZE.width, SIZE.height)?;
        let mut plain = Scene::new(Color::BLACK);
        knot().add_to(&mut plain, staging, 1.0);
        let mut masked = Scene::new(Color::BLACK);
        let cover = Sprite::rectangle(SIZE.as_vec2()).id(7);
        masked.with_mask(Mask::Inside, |scene| knot().add_to(scene, staging, 1.0), |scene| scene.sprite(cover));
        for scene in [plain, masked] {
            let ids = gpu.draw(&canvas, &scene)?.ids;
            assert!(
                ids.iter()
                    .zip(&wanted)
                    .all(|(&id, wanted)| (wanted - 0.5).abs() < EXACT || (id == 7) == (*wanted > 0.5))
            );
        }
        let multisampled = Canvas::new(&gpu.device, &CanvasDesc { samples: 4, ..CanvasDesc::new(SIZE) })?;
        for figure in [knot(), Figure { kind: Kind::Line(0.4), ..knot() }] {
            let got = figure.drawn(gpu, &multisampled, staging)?;
            let worst =
                got.iter().zip(figure.true_coverage()).map(|(got, wanted)| (got - wanted).abs()).fold(0.0, f32::max);
            assert!(worst < 0.15, "{worst}");
        }
        Ok(())
    });
}

#[test]
fn a_vast_path_is_exact_where_it_shows_and_one_that_is_not_finite_is_not_drawn() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(16, 16)?;
        let column = |gpu: &mut Gpu, viewport: Option<Rect>, points: &[Vec2], width: f32| {
            let mut scene = Scene::new(Color::BLACK);
            match viewport {
                Some(viewport) => scene.with_viewport(viewport, |scene| scene.path(Path::line(points, width))),
                None => scene.path(Path::line(points, width)),
            }
            gpu.draw(&canvas, &scene).map(|picture| [7, 8, 9].map(|y| picture.color(8, y)[1]))
        };
        let vast = [vec2(-1e9, 8.5), vec2(1e9, 8.5), vec2(0.0, -1e9)];
        assert_eq!(column(gpu, None, &vast, 0.25)?, [0, 64, 0]);
        assert_eq!(column(gpu, Some(Rect::new(1, 1, 13, 13)), &vast, 0.25)?, [0, 0, 64]);
        assert_eq!(column(gpu, None, &[Vec2::ZERO], f32::INFINITY)?, [255; 3]);
        for (far, width) in [(f32::NAN, 1.0), (f32::INFINITY, 1.0), (16.0, f32::NAN), (16.0, 0.0), (16.0, -1.0)] {
            assert_eq!(column(gpu, None, &[vec2(0.0, 8.5), vec2(far, 8.5)], width)?, [0; 3]);
        }
        Ok(())
    });
}

/// The work is counted as the bytes that are allocated, which every step of the triangulation adds to.
#[test]
fn the_work_for_a_noisy_path_is_nearly_linear_in_its_points() {
    type Noise = fn(&mut Rng, Vec2) -> Vec2;
    let plot: Noise = |random, last| vec2((last.x + 0.05) % 30.0, random.f32() * 100.0);
    let walk: Noise = |random, last| last + (vec2(random.f32(), random.f32()) - 0.5) * 8.0;
    let scribble: Noise = |random, _| vec2(random.f32(), random.f32()) * 40.0;
    for (name, noise) in [("plot", plot), ("walk", walk), ("scribble", scribble)] {
        for width in [None, Some(0.5), Some(3.0)] {
            let work = |count: usize| {
                let mut random = Rng::with_seed(6);
                let next = |&last: &Vec2| Some(noise(&mut random, last));
                let points: Vec<_> = std::iter::successors(Some(Vec2::splat(500.0)), next).take(count).collect();
                let path = width.map_or(Path::polygon(&points), |width| Path::line(&points, width));
                allocation_counter::measure(|| Scene::new(None).path(path)).bytes_total
            };
            let [few, many] = [work(500), work(4000)];
            assert!(many < 16 * few, "{name} of width {width:?}: {few}, then {many} for 8 times the points");
        }
    }
}
