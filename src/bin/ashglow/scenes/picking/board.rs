//! What the editor edits: pieces with holes, on a board and in a tray, and how they look.

use std::f32::consts::TAU;

use ashglow::draw::{BlendMode, Camera, Mask, Painter, Scene, Sprite, Text, Texture, TextureDesc};
use ashglow::glam::{Vec2, vec2, vec3};
use ashglow::{Bitmap, Color, Extent, Rect, Result};

use crate::memory::try_vec;
use crate::scenes::art;
use crate::scenes::interface::Setup;

/// All is laid out for this size, and the cameras scale it to the target.
pub const SIZE: Vec2 = vec2(1280.0, 720.0);
const DEFAULT_COUNT: u32 = 64;
const TRAY_CENTER: Vec2 = vec2(1130.0, 360.0);
const TRAY_SIZE: Vec2 = vec2(220.0, 560.0);
const TRAY_PIECES: usize = 14;
const GRID: f32 = 40.0;
const TEXELS: u32 = 144;
const INK: Color = Color::hex(0x9aa3c7);

/// The distance from a point to each shape's edge, negative inside. A shape lies within 1 of the origin.
const SHAPES: [fn(Vec2) -> f32; 5] = [
    |at| {
        let teeth = ((at.to_angle() * 10.0).cos() * 1.8).clamp(-1.0, 1.0);
        ((at.length() - 0.84 - 0.1 * teeth) * 0.7).max(0.36 - at.length())
    },
    |at| (at.length() - 0.72).abs() - 0.22,
    |at| ((at.abs() - 0.4).max(Vec2::ZERO).length() - 0.27).abs() - 0.17,
    |at| (fold(at, 6.0).x - 0.8).max(0.42 - at.length()),
    |at| (at.length() - 0.94).max(0.24 - fold(at, 5.0).distance(vec2(0.53, 0.0))),
];

/// The like place in the first of so many equal sectors.
fn fold(at: Vec2, sectors: f32) -> Vec2 {
    let sector = TAU / sectors;
    Vec2::from_angle(-(at.to_angle() / sector).round() * sector).rotate(at)
}

/// A pale shape with a bevelled edge, to be tinted.
fn bevelled(distance: fn(Vec2) -> f32) -> Bitmap {
    let texel = 2.0 / TEXELS as f32;
    Bitmap::from_fn(Extent::new(TEXELS, TEXELS), |x, y| {
        let at = (vec2(x as f32, y as f32) + 0.5) * texel - 1.0;
        let here = distance(at);
        let outward = (vec2(distance(at + Vec2::X * texel), distance(at + Vec2::Y * texel)) - here).normalize_or_zero();
        let normal = (outward * (1.0 + here / 0.11).clamp(0.0, 1.0) * 1.6).extend(1.0).normalize();
        let light = 0.4 + 0.6 * normal.dot(vec3(-0.35, -0.45, 0.82)).max(0.0);
        Color::rgba(light, light, light, 0.5 - here / texel).to_bytes()
    })
}

struct Piece {
    /// Without its position and its turn.
    sprite: Sprite,
    position: Vec2,
    rotation: f32,
}

/// A piece's id is its index. Those in the tray come last.
pub struct Board {
    pieces: Vec<Piece>,
    /// The user's view of the board, at the size of the layout.
    view: Camera,
}

impl Board {
    pub fn new(painter: &mut Painter, Setup { options, image }: &Setup) -> Result<Self> {
        let textures: Vec<Texture> = match image {
            Some(image) => {
                vec![painter.add_texture_with(image, &TextureDesc { mipmaps: true, ..TextureDesc::default() })?]
            }
            None => SHAPES.into_iter().map(|shape| painter.add_texture(&bevelled(shape))).collect::<Result<_>>()?,
        };
        let count = options.count.unwrap_or(DEFAULT_COUNT);
        let mut rng = fastrand::Rng::with_seed(options.seed);
        let shrink = (DEFAULT_COUNT as f32 / count as f32).sqrt().min(1.0);
        let offset = vec2(rng.f32(), rng.f32());
        let mut piece = |position: Vec2, side: f32| {
            let texture = &textures[rng.usize(..textures.len())];
            let hue = Color::hex(if image.is_some() { 0xffffff } else { art::HUES[rng.usize(..art::HUES.len())] });
            let scale = side * (0.6 + 0.6 * rng.f32()) / texture.extent().as_vec2().max_element();
            let jitter = (vec2(rng.f32(), rng.f32()) - 0.5) * side * 0.4;
            let sprite = Sprite::new(texture).centered().scale(scale).tint(hue);
            Piece { sprite, position: position + jitter, rotation: rng.f32() - 0.5 }
        };
        // Steps of the plastic number's powers cover the board evenly, and never in rows.
        let spread =
            |index: u32| (offset.as_dvec2() + f64::from(index) * vec2(0.754_877_7, 0.569_840_3).as_dvec2()).fract();
        let place = |index: u32| vec2(110.0, 110.0) + spread(index).as_vec2() * vec2(800.0, 480.0);
        let mut pieces: Vec<Piece> = try_vec(count as usize + TRAY_PIECES, "pieces")?;
        pieces.extend((0..count).map(|index| piece(place(index), 124.0 * shrink)));
        pieces.extend((0..TRAY_PIECES).map(|index| {
            let across = [-0.34, 0.36, 0.0][index % 3];
            piece(TRAY_CENTER + vec2(across, index as f32 / (TRAY_PIECES - 1) as f32 - 0.5) * TRAY_SIZE, 130.0)
        }));
        Ok(Self { pieces, view: Camera::centered_on(SIZE * 0.5) })
    }

    /// The id of the first piece in the tray.
    pub fn tray(&self) -> usize {
        self.pieces.len() - TRAY_PIECES
    }

    /// The camera that shows the board on this screen.
    pub fn camera(&self, screen: Rect) -> Camera {
        Camera { zoom: self.view.zoom * fixed_camera(screen).zoom, ..self.view }
    }

    /// Moves a piece along with the pointer. One in the tray stays there.
    pub fn drag(&mut self, id: i32, pixels: Vec2, screen: Rect) {
        let in_tray = id as usize >= self.tray();
        let zoom = self.camera(screen).zoom;
        let position = &mut self.pieces[id as usize].position;
        *position = match in_tray {
            true => {
                let moved = *position + pixels / fixed_camera(screen).zoom;
                moved.clamp(TRAY_CENTER - TRAY_SIZE * 0.5, TRAY_CENTER + TRAY_SIZE * 0.5)
            }
            false => *position + pixels / zoom,
        };
    }

    /// Zooms by `factor`, and moves the view so that what was at pixel `from` is at `to`.
    pub fn move_view(&mut self, from: Vec2, to: Vec2, factor: f32, screen: Rect) {
        let held = self.camera(screen).to_world(from, screen);
        self.view.zoom = (self.view.zoom * factor).clamp(0.25, 16.0);
        self.view.position += held - self.camera(screen).to_world(to, screen);
    }

    pub fn add_to(&self, scene: &mut Scene, screen: Rect, time: f32, hovered: Option<i32>) {
        let add = |scene: &mut Scene, id: usize, turn: f32| {
            let Piece { sprite, position, rotation } = self.pieces[id];
            let sprite = sprite.at(position).rotation(rotation + turn);
            scene.sprite(sprite.at(position + vec2(3.0, 5.0)).tint(Color::BLACK.with_alpha(0.4)).pick_through());
            scene.sprite(sprite.id(id as i32));
            if hovered == Some(id as i32) {
                scene.sprite(sprite.tint(Color::WHITE.with_alpha(0.55)).blend(BlendMode::Screen).pick_through());
            }
        };
        scene.with_camera(self.camera(screen), |scene| {
            add_grid(scene, screen);
            (0..self.tray()).for_each(|id| add(scene, id, 0.0));
        });
        scene.with_camera(fixed_camera(screen), |scene| {
            let tray = |margin: f32, stroke: f32| {
                Sprite::rounded_box(TRAY_SIZE + 2.0 * margin, TRAY_SIZE.x, stroke).centered().at(TRAY_CENTER)
            };
            // It has no id, so it hides the pieces under it from picks too.
            scene.sprite(tray(8.0, 0.0).tint(Color::hex(0x0b0c16)));
            scene.with_mask(Mask::Inside, |scene| scene.sprite(tray(0.0, 0.0)), |scene| {
                (self.tray()..self.pieces.len()).for_each(|id| add(scene, id, time * [0.3, -0.3][id % 2]));
            });
            scene.sprite(tray(8.0, 10.0).tint(Color::hex(0x3a4066)).pick_through());
            scene.sprite(tray(8.0, 1.5).tint(INK).pick_through());
            let note = |words| Text::new(words).size(14.0).centered().tint(INK).pick_through();
            scene.text(note("Clipped by a stencil mask").at([TRAY_CENTER.x, 46.0]));
            let help = "Click or draw a band to select  ·  Shift adds  ·  Ctrl reaches hidden pieces  ·  Drag to move  ·  \
                        Wheel zooms  ·  Right button pans";
            scene.text(note(help).at([SIZE.x * 0.5, 698.0]));
        });
    }
}

/// The camera for what stays in its place on the screen.
fn fixed_camera(screen: Rect) -> Camera {
    Camera { zoom: (screen.extent().as_vec2() / SIZE).min_element(), ..Camera::centered_on(SIZE * 0.5) }
}

fn add_grid(scene: &mut Scene, screen: Rect) {
    let camera = scene.camera();
    let color = Color::hex(0x20233a);
    let [least, greatest] = camera.visible(screen);
    // Lines that would crowd together thin out.
    let step = GRID * (8.0 / (GRID * camera.zoom)).ceil();
    for axis in 0..2 {
        for line in (least[axis] / step).ceil() as i32..=(greatest[axis] / step).floor() as i32 {
            let mut corner = least;
            let mut size = greatest - least;
            corner[axis] = line as f32 * step;
            size[axis] = 1.0 / camera.zoom;
            scene.sprite(Sprite::rectangle(size).at(corner).tint(color));
        }
    }
}
