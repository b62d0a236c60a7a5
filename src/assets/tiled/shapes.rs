//! An object's place, shape and properties, on a map or in a tile's collision editor.

use glam::Vec2;
use tiled::{HorizontalAlignment, VerticalAlignment};

use super::geometry::project;
use super::properties::{color, properties};
use crate::draw::{Grid, MapObject, MapText, ObjectShape};

/// An object that shows a tile comes out as its rectangle.
pub(super) fn without_tile(object: &tiled::ObjectData, grid: &Grid) -> MapObject {
    let outline = |points: &[(f32, f32)]| {
        points.iter().map(|&point| project(grid, point.into()) - project(grid, Vec2::ZERO)).collect()
    };
    let (shape, size) = match &object.shape {
        &tiled::ObjectShape::Rect { width, height } => (ObjectShape::Rectangle, Vec2::new(width, height)),
        &tiled::ObjectShape::Ellipse { width, height } => (ObjectShape::Ellipse, Vec2::new(width, height)),
        &tiled::ObjectShape::Capsule { width, height } => (ObjectShape::Capsule, Vec2::new(width, height)),
        tiled::ObjectShape::Point(..) => (ObjectShape::Point, Vec2::ZERO),
        tiled::ObjectShape::Polygon { points } => (ObjectShape::Polygon(outline(points)), Vec2::ZERO),
        tiled::ObjectShape::Polyline { points } => (ObjectShape::Polyline(outline(points)), Vec2::ZERO),
        &tiled::ObjectShape::Text {
            ref font_family,
            pixel_size,
            wrap,
            color: text_color,
            bold,
            italic,
            underline,
            strikeout,
            kerning,
            halign,
            valign,
            ref text,
            width,
            height,
        } => {
            let across = match halign {
                HorizontalAlignment::Left | HorizontalAlignment::Justify => 0.0,
                HorizontalAlignment::Center => 0.5,
                HorizontalAlignment::Right => 1.0,
            };
            let down = match valign {
                VerticalAlignment::Top => 0.0,
                VerticalAlignment::Center => 0.5,
                VerticalAlignment::Bottom => 1.0,
            };
            let text = MapText {
                text: text.clone(),
                family: font_family.clone(),
                size: pixel_size as f32,
                color: color(text_color),
                align: Vec2::new(across, down),
                justify: halign == HorizontalAlignment::Justify,
                wrap,
                bold,
                italic,
                underline,
                strikeout,
                kerning,
            };
            (ObjectShape::Text(text), Vec2::new(width, height))
        }
    };
    MapObject {
        id: object.id(),
        name: object.name.clone(),
        class: object.user_type.clone(),
        position: project(grid, Vec2::new(object.x, object.y)),
        size,
        rotation: object.rotation.to_radians(),
        visible: object.visible,
        opacity: object.opacity.clamp(0.0, 1.0),
        shape,
        properties: properties(&object.properties),
    }
}
