//! Triangles that share corners.

use glam::Vec2;

use crate::Color;
use crate::draw::sprite::{Look, look_methods};
use crate::draw::{Scene, Sprite, Texture};
use crate::error::misuse;

/// Triangles that share corners, each corner with a place in a texture or a colour. Positions are relative to its own.
///
/// ```
/// # use ashglow::{Color, draw::{Mesh, Scene}, glam::vec2};
/// let corner = |x, y, color| (vec2(x, y), Color::hex(color));
/// let sky = [corner(0.0, 0.0, 0x103060), corner(640.0, 0.0, 0x103060), corner(0.0, 360.0, 0xf0a060), corner(640.0, 360.0, 0xf0a060)];
/// Scene::new(None).mesh(Mesh::colored(&sky, &[[0, 1, 2], [2, 1, 3]]));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "a mesh is drawn only once it is given to a Scene"]
pub struct Mesh<'a> {
    corners: Corners<'a>,
    triangles: &'a [[u32; 3]],
    look: Look,
}

#[derive(Clone, Copy, Debug)]
enum Corners<'a> {
    Textured(Texture, &'a [(Vec2, Vec2)]),
    Colored(&'a [(Vec2, Color)]),
}

impl<'a> Mesh<'a> {
    /// Each corner is a position and a place in `texture`, from (0, 0) to (1, 1). Each triangle indexes three.
    pub fn textured(texture: &Texture, corners: &'a [(Vec2, Vec2)], triangles: &'a [[u32; 3]]) -> Self {
        Self { corners: Corners::Textured(*texture, corners), triangles, look: Look::PLAIN }
    }

    /// Each corner is a position and a colour. Each triangle indexes three.
    pub fn colored(corners: &'a [(Vec2, Color)], triangles: &'a [[u32; 3]]) -> Self {
        Self { corners: Corners::Colored(corners), triangles, look: Look::PLAIN }
    }

    look_methods!();
}

impl Scene {
    /// Adds a mesh. Its edges are anti-aliased only on a multisampled target.
    pub fn mesh(&mut self, Mesh { corners, triangles, look }: Mesh<'_>) {
        let count = match corners {
            Corners::Textured(_, corners) => {
                let outside = |uv: &Vec2| uv.min_element() < -1e-4 || uv.max_element() > 1.0001;
                if let Some(uv) = corners.iter().map(|&(_, uv)| uv).find(outside) {
                    return self.fail(misuse!(Value, "a mesh has the texture coordinate {uv}; it must be from 0 to 1"));
                }
                corners.len()
            }
            Corners::Colored(corners) => corners.len(),
        };
        if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= count) {
            return self
                .fail(misuse!(OutOfBounds, "a mesh's triangle uses corner {index}, but it has {count} corners"));
        }
        let triangles = triangles.iter().map(|&triangle| {
            look.apply(match corners {
                Corners::Textured(texture, corners) => {
                    let (positions, uvs) = look_up(corners, triangle);
                    Sprite::textured_triangle(&texture, positions, uvs)
                }
                Corners::Colored(corners) => {
                    let (positions, colors) = look_up(corners, triangle);
                    Sprite::triangle(positions, colors)
                }
            })
        });
        self.as_one(|scene| scene.extend(triangles));
    }
}

fn look_up<T: Copy>(corners: &[(Vec2, T)], triangle: [u32; 3]) -> ([Vec2; 3], [T; 3]) {
    let corners = triangle.map(|index| corners[index as usize]);
    (corners.map(|(position, _)| position), corners.map(|(_, value)| value))
}
