//! Masks, and the stencil values that stand for them.

use std::ops::Range;

/// Which side of a mask's shape stays visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mask {
    /// Where the shape's alpha reaches the scene's threshold.
    Inside,
    /// Everywhere else.
    Outside,
}

/// One mask of a scene.
#[derive(Clone, Debug)]
pub(crate) struct MaskNode {
    /// The mask around it.
    pub parent: Option<usize>,
    /// How many masks enclose its contents, itself included.
    depth: u8,
    /// How many of those show their inside. It is the stencil's value wherever they all let pixels through.
    pub level: u8,
    side: Mask,
    /// Its shape, among the spans of the scene's mask shapes.
    pub spans: Range<usize>,
}

impl MaskNode {
    /// A mask with no shape yet, within the one at `parent` among `masks`. `None` if that is too deep for a stencil.
    pub fn new(side: Mask, parent: Option<usize>, masks: &[Self]) -> Option<Self> {
        let outer = parent.map(|parent| &masks[parent]);
        let depth = outer.map_or(0, |outer| outer.depth).checked_add(1)?;
        let level = outer.map_or(0, |outer| outer.level) + u8::from(side == Mask::Inside);
        Some(Self { parent, depth, level, side, spans: 0..0 })
    }

    /// The stencil value that its shape changes, and what it changes that to.
    ///
    /// An inside mask raises its shape to the next level. An outside mask parks its shape at a value of its own, counted
    /// down from 255. So neither touches any pixel but its shape's, and drawing the shape again undoes either.
    pub fn values(&self) -> [u8; 2] {
        match self.side {
            Mask::Inside => [self.level - 1, self.level],
            Mask::Outside => [self.level, u8::MAX - (self.depth - self.level - 1)],
        }
    }
}
