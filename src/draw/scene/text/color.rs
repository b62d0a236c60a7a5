//! Glyphs that are layers of colours and gradients: the COLR table, in both its versions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cosmic_text::skrifa::instance::{LocationRef, Size};
use cosmic_text::skrifa::{FontRef, GlyphId, MetadataProvider};
use glam::{IVec2, UVec2, Vec2};
use vello_cpu::color::palette::css;
use vello_cpu::kurbo::Affine;
use vello_cpu::peniko::FontData;
use vello_cpu::{Pixmap, RenderContext, Resources};

use super::picture::{GlyphKey, Sketch};
use crate::{Bitmap, Extent};

/// A glyph that states no bounds is painted with this many pixels to the em, to find them.
const PROBE_PIXELS: f32 = 16.0;
/// It is looked for this many ems each way from the pen.
const PROBE_EMS: f32 = 4.0;

#[derive(Clone)]
pub(super) struct ColorGlyph {
    font: FontData,
    coords: Arc<[i16]>,
    glyph: u16,
    slant: f32,
    /// The least and the greatest corner, in ems from the pen.
    pub bounds: [Vec2; 2],
}

impl ColorGlyph {
    /// `None` unless the font has it in colour. `coords` is the place on a variable font's axes.
    pub fn new(font: FontData, coords: &[i16], key: &GlyphKey) -> Option<Self> {
        let tables = FontRef::from_index(font.data.data(), font.index).ok()?;
        let layers = tables.color_glyphs().get(GlyphId::from(key.glyph))?;
        let is_upright_default = !key.italic && coords.iter().all(|&coord| coord == 0);
        let stated = layers.bounding_box(LocationRef::default(), Size::new(1.0)).filter(|_| is_upright_default);
        let stated = stated.map(|edges| [Vec2::new(edges.x_min, -edges.y_max), Vec2::new(edges.x_max, -edges.y_min)]);
        let mut glyph =
            Self { font, coords: coords.into(), glyph: key.glyph, slant: key.slant(), bounds: [Vec2::ZERO; 2] };
        glyph.bounds = stated.or_else(|| glyph.find_bounds())?;
        Some(glyph)
    }

    pub fn sketch(self, pixels: f32, shift: f32) -> Sketch {
        let pen = Vec2::new(shift, 0.0);
        let corner = (self.bounds[0] * pixels + pen).floor();
        let size = ((self.bounds[1] * pixels + pen).ceil() - corner).as_uvec2().max(UVec2::ONE);
        let extent = Extent::new(size.x, size.y);
        let paint = Box::new(move || self.paint(pixels, pen - corner, extent));
        Sketch { offset: corner.as_ivec2(), extent, stretch: 1.0, colored: true, held: 0, paint }
    }

    fn find_bounds(&self) -> Option<[Vec2; 2]> {
        let reach = PROBE_PIXELS * PROBE_EMS;
        let side = 2 * reach as i32;
        let probe = self.paint(PROBE_PIXELS, Vec2::splat(reach), Extent::new(side as u32, side as u32));
        let inked = (0..).zip(probe.pixels()).filter(|(_, pixel)| pixel[3] > 0);
        let places = inked.map(|(index, _)| [IVec2::new(index % side, index / side); 2]);
        let [first, last] = places.reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])])?;
        // A pixel to spare, for points too fine to show at this size.
        Some([first - 1, last + 2].map(|corner| (corner.as_vec2() - reach) / PROBE_PIXELS))
    }

    fn paint(&self, pixels: f32, pen: Vec2, extent: Extent) -> Bitmap {
        let [width, height] = [extent.width as u16, extent.height as u16];
        let render = || {
            let mut context = RenderContext::new(width, height);
            let mut resources = Resources::new();
            context.set_paint(css::WHITE);
            context.set_transform(Affine::new([1.0, 0.0, -self.slant, 1.0, pen.x, pen.y].map(f64::from)));
            let run = context.glyph_run(&mut resources, &self.font).font_size(pixels).hint(false);
            let glyph = vello_cpu::Glyph { id: self.glyph.into(), x: 0.0, y: 0.0 };
            run.normalized_coords(&self.coords).fill_glyphs(std::iter::once(glyph)).ok()?;
            context.flush();
            let mut pixmap = Pixmap::new(width, height);
            context.render(&mut pixmap, &mut resources);
            Bitmap::from_premultiplied(extent, pixmap.data_as_u8_slice().as_chunks().0.to_vec()).ok()
        };
        // The renderer panics at a layer whose outline is damaged. Such a glyph is blank, as a plain one would be.
        let rendered = catch_unwind(AssertUnwindSafe(render)).ok().flatten();
        rendered.unwrap_or_else(|| Bitmap::from_fn(extent, |_, _| [0; 4]))
    }
}
