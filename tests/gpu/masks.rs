//! Masks, scissors, viewports, depth against other geometry, and targets drawn as sprites.

use ashglow::draw::*;
use ashglow::glam::vec2;
use ashglow::gpu::*;
use ashglow::{Color, Error, Extent, Misuse, Rect};
use fastrand::Rng;

use crate::support::*;

fn block(texture: &Texture, rect: Rect) -> Sprite {
    Sprite::new(texture).at(rect.origin()).size(rect.extent().as_vec2())
}

#[test]
fn nested_masks_clip_colour_and_id_to_what_both_let_through() {
    with_gpu(|gpu| {
        let (red, canvas) = (gpu.solid(1, 1, RED)?, gpu.canvas(30, 1)?);
        let columns = |x, width| move |scene: &mut Scene| scene.sprite(block(&red, Rect::new(x, 0, width, 1)).id(7));
        for (side, inner) in [(Mask::Inside, columns(10, 20)), (Mask::Outside, columns(0, 10))] {
            let mut scene = Scene::new(Color::BLACK);
            scene.with_mask(Mask::Inside, columns(0, 20), |scene| scene.with_mask(side, inner, columns(0, 30)));
            gpu.on_each_path(|gpu| {
                let picture = gpu.draw(&canvas, &scene)?;
                for x in 0..30 {
                    let wanted = if (10..20).contains(&x) { (RED, 7) } else { (BLACK, -1) };
                    assert_eq!((picture.color(x, 0), picture.id(x, 0)), wanted, "column {x}");
                }
                Ok(())
            })?;
        }
        Ok(())
    });
}

pub const SIDE: u32 = 16;
/// For each pixel, whether it is in a region.
pub type Region = Vec<bool>;

pub fn region(rect: Rect) -> Region {
    (0..(SIDE * SIDE) as i32).map(|at| rect.contains(Rect::new(at % SIDE as i32, at / SIDE as i32, 1, 1))).collect()
}

fn both(a: &Region, b: &Region) -> Region {
    a.iter().zip(b).map(|(&a, &b)| a && b).collect()
}

/// Builds a random tree of masks, scissors, viewports and cameras, and works out what each sprite can reach.
pub struct Tree {
    rng: Rng,
    white: Texture,
    /// Each sprite's layer and pixels. Its id is its index.
    pub sprites: Vec<(i32, Region)>,
}

impl Tree {
    pub fn grow(white: Texture, seed: u64) -> (Scene, Self) {
        let (mut scene, mut tree) =
            (Scene::new(Color::BLACK), Self { rng: Rng::with_seed(seed), white, sprites: Vec::new() });
        tree.add(&mut scene, &region(Rect::new(0, 0, SIDE, SIDE)), 4);
        (scene, tree)
    }

    pub fn rect(&mut self) -> Rect {
        Rect::new(self.rng.i32(-4..10), self.rng.i32(-4..10), self.rng.u32(3..16), self.rng.u32(3..16))
    }

    /// A sprite that covers these pixels under the scene's present camera.
    fn covering(&self, scene: &Scene, pixels: Rect) -> Sprite {
        let viewport = scene.viewport().unwrap_or(Rect::new(0, 0, SIDE, SIDE));
        block(&self.white, pixels).at(scene.camera().to_world(pixels.origin(), viewport))
    }

    fn add(&mut self, scene: &mut Scene, open: &Region, depth: u32) {
        for _ in 0..self.rng.u32(2..5) {
            let (rect, other) = (self.rect(), self.rect());
            let within = both(open, &region(rect));
            match self.rng.u32(..if depth == 0 { 1 } else { 7 }) {
                0 | 1 => {
                    let (id, layer) = (self.sprites.len() as i32, self.rng.i32(0..3));
                    scene.sprite(self.covering(scene, rect).id(id).layer(layer).tint([id as u8, 255, 0, 255]));
                    self.sprites.push((layer, within));
                }
                2 => scene.with_scissor(rect, |scene| self.add(scene, &within, depth - 1)),
                3 => scene.with_viewport(rect, |scene| {
                    scene.set_camera(Camera { position: other.origin(), ..Camera::default() });
                    self.add(scene, &within, depth - 1);
                }),
                _ => {
                    let side = if self.rng.bool() { Mask::Inside } else { Mask::Outside };
                    let shape = [rect, other].map(|rect| self.covering(scene, rect));
                    let passes = |(a, b): (bool, bool)| (a || b) == (side == Mask::Inside);
                    let open = both(open, &region(rect).into_iter().zip(region(other)).map(passes).collect());
                    scene.with_mask(side, |scene| scene.extend(shape), |scene| self.add(scene, &open, depth - 1));
                }
            }
        }
    }
}

#[test]
fn any_nesting_of_masks_scissors_and_viewports_survives_sorting_by_layer() {
    with_gpu(|gpu| {
        let (white, canvas) = (gpu.solid(1, 1, WHITE)?, gpu.canvas(SIDE, SIDE)?);
        for seed in 0..40 {
            let (scene, tree) = Tree::grow(white, seed);
            let top = |at: usize| (0..).zip(&tree.sprites).filter(|(_, s)| s.1[at]).max_by_key(|(id, s)| (s.0, *id));
            let ids: Vec<i32> = (0..(SIDE * SIDE) as usize).map(|at| top(at).map_or(-1, |(id, _)| id)).collect();
            let colors: Vec<_> = ids.iter().map(|&id| if id < 0 { BLACK } else { [id as u8, 255, 0, 255] }).collect();
            gpu.on_each_path(|gpu| {
                let picture = gpu.draw(&canvas, &scene)?;
                assert_eq!((&picture.ids, &picture.colors), (&ids, &colors), "seed {seed}");
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_mask_is_exactly_where_its_shape_would_be_picked() {
    with_gpu(|gpu| {
        let (ring, white, canvas) = (gpu.ring()?, gpu.solid(32, 32, WHITE)?, gpu.canvas(32, 32)?);
        let arrow = [vec2(2.0, 2.0), vec2(30.0, 14.0), vec2(3.0, 29.0), vec2(11.0, 15.0)];
        let shapes: [&dyn Fn(&mut Scene); 4] = [
            &|scene| scene.sprite(Sprite::new(&ring).centered().at([16.0; 2]).scale(3.1).rotation(0.4).id(1)),
            &|scene| scene.sprite(Sprite::ring(13.2, 5.0).at([16.0; 2]).id(1)),
            &|scene| scene.path(Path::polygon(&arrow).id(1)),
            &|scene| scene.text(Text::new("@").size(28.0).id(1)),
        ];
        gpu.painter.set_path(DrawPath::Raster);
        for shape in shapes {
            let mut scene = Scene::new(Color::BLACK);
            shape(&mut scene);
            let picked = gpu.draw(&canvas, &scene)?.ids;
            assert!(picked.iter().filter(|&&id| id == 1).count() > 50);
            scene.reset(Color::BLACK);
            scene.with_mask(Mask::Inside, shape, |scene| scene.sprite(Sprite::new(&white).id(1)));
            scene.with_mask(Mask::Outside, shape, |scene| scene.sprite(Sprite::new(&white).id(2)));
            assert!(gpu.draw(&canvas, &scene)?.ids.into_iter().eq(picked.iter().map(|&id| if id == 1 {
                1
            } else {
                2
            })));
        }
        Ok(())
    });
}

#[test]
fn masks_nest_255_deep_whatever_the_stencil_held() {
    fn nest(scene: &mut Scene, white: &Texture, levels: u32) {
        let shape = |scene: &mut Scene| scene.sprite(block(white, Rect::new(0, 0, levels, 1)));
        match levels {
            0 => scene.sprite(block(white, Rect::new(0, 0, 3, 1)).id(1)),
            _ => scene.with_mask(Mask::Inside, shape, |scene| nest(scene, white, levels - 1)),
        }
    }
    with_gpu(|gpu| {
        let (white, canvas) = (gpu.solid(1, 1, WHITE)?, gpu.canvas(3, 1)?);
        gpu.frame(|frame| frame.clear(canvas.framebuffer().depth().unwrap(), Clear::DepthStencil(1.0, 255)))?;
        let mut scene = Scene::new(None);
        nest(&mut scene, &white, 255);
        assert_eq!(gpu.draw(&canvas, &scene)?.ids, [1, -1, -1]);
        let bare = Canvas::new(&gpu.device, &CanvasDesc::new(canvas.extent()))?;
        assert_misuse(gpu.draw(&bare, &scene), Misuse::MissingAttachment, &["mask", "CanvasDesc::depth_stencil"]);
        nest(&mut scene, &white, 256);
        assert!(matches!(gpu.draw(&canvas, &scene), Err(Error::Limit(words)) if words.contains("255")));
        Ok(())
    });
}

#[test]
fn sprites_sort_against_the_users_own_geometry_and_both_can_be_picked() {
    with_gpu(|gpu| {
        let (ring, canvas) = (gpu.ring()?, gpu.canvas(8, 8)?);
        // A wall that recedes from depth 0 on the left to 1 on the right.
        let vertex = "void main() { vec2 at = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1); gl_Position = vec4(at * 2 - 1, at.x, 1); }";
        let fragment = "layout(location = 0) out vec4 color; layout(location = 1) out int id;
                        void main() { color = vec4(1, 0, 0, 1); id = 9; }";
        let (vertex, fragment) = (glsl(Stage::Vertex, vertex), glsl(Stage::Fragment, fragment));
        let desc = GraphicsPipelineDesc::new("wall", &vertex, &fragment);
        let desc = GraphicsPipelineDesc { topology: Topology::TriangleStrip, depth: Some(DepthTest::NEAREST), ..desc };
        let pipeline = GraphicsPipeline::new(&gpu.device, &desc)?;
        let wall = |frame: &mut Frame, load| {
            frame.pass(&PassDesc { load, ..PassDesc::new("wall", &canvas) }, |pass| {
                pass.draw(&pipeline, &Draw::vertices(4))
            })
        };
        let scene = |background: Option<Color>| {
            let mut scene = Scene::new(background);
            scene.sprite(Sprite::new(&ring).depth(0.4).id(1));
            scene
        };
        gpu.frame(|frame| wall(frame, None))?;
        let wall_first = gpu.draw(&canvas, &scene(None))?;
        gpu.draw(&canvas, &scene(Some(Color::BLACK)))?;
        gpu.frame(|frame| wall(frame, Some(Load::Keep)))?;
        assert_eq!(gpu.draw(&canvas, &Scene::new(None))?, wall_first);
        assert_eq!(
            (&wall_first.ids[..8], &wall_first.ids[32..40]),
            (&[9, 9, 9, 1, 1, 1, 1, 1][..], &[9, 9, 9, 9, 9, 9, 1, 1][..])
        );
        assert!(
            wall_first
                .ids
                .iter()
                .zip(&wall_first.colors)
                .all(|(&id, &color)| color == if id == 9 { RED } else { BLUE })
        );
        assert_eq!(gpu.frame(|frame| Pick::at(frame, &canvas, [4.0, 4.0]))?.wait()?.map(|hit| hit.id), Some(9));
        Ok(())
    });
}

#[test]
fn a_canvas_is_a_sprite_within_the_same_frame_but_not_on_itself() {
    with_gpu(|gpu| {
        let (red, green, screen) = (gpu.solid(1, 1, RED)?, gpu.solid(1, 1, GREEN)?, gpu.canvas(3, 1)?);
        for (format, samples) in [(Format::Rgba8, 1), (Format::Rgba8Srgb, 4), (Format::Rgba16Float, 1)] {
            let desc = CanvasDesc { label: "minimap", format, samples, ..CanvasDesc::new(Extent::new(3, 1)) };
            let minimap = Canvas::new(&gpu.device, &desc)?;
            let texture = gpu.painter.add_image(minimap.color(), Sampler::NEAREST)?;
            let (mut inner, mut outer) = (Scene::new(Color::TRANSPARENT), Scene::new(Color::from(BLUE)));
            inner.extend([Sprite::new(&red), Sprite::new(&green).at([1.0, 0.0]).tint([128, 128, 128, 255])]);
            outer.sprite(Sprite::new(&texture).flip(true, false).id(4));
            gpu.on_each_path(|gpu| {
                let mut frame = gpu.queue.begin_frame()?;
                gpu.painter.draw(&mut frame, &minimap, &inner)?;
                gpu.painter.draw(&mut frame, &screen, &outer)?;
                assert_misuse(gpu.painter.draw(&mut frame, &minimap, &outer), Misuse::Feedback, &["minimap.color0"]);
                frame.submit()?;
                let colors = gpu.read::<[u8; 4]>(screen.color())?;
                colors
                    .into_iter()
                    .zip([BLUE, [0, 128, 0, 255], RED])
                    .for_each(|(got, wanted)| assert_near(got, wanted, 1));
                assert_eq!(gpu.read::<i32>(screen.ids().unwrap())?, [-1, 4, 4]);
                Ok(())
            })?;
        }
        Ok(())
    });
}
