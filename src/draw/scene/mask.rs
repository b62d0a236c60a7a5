//! Masks.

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
    pub side: Mask,
    /// Its shape, among the spans of the scene's mask shapes.
    pub spans: Range<usize>,
}

impl MaskNode {
    /// A mask with no shape yet, within the one at `parent` among `masks`. `None` if that is too deep for a stencil.
    pub fn new(side: Mask, parent: Option<usize>, masks: &[Self]) -> Option<Self> {
        let depth = parent.map_or(0, |parent| masks[parent].depth).checked_add(1)?;
        Some(Self { parent, depth, side, spans: 0..0 })
    }
}
