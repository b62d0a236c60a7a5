//! Splits draws into passes for the groups whose blend modes read what is under them. A pass cannot read its own target,
//! so that is copied before it begins.

use smallvec::SmallVec;

use crate::Result;
use crate::draw::list::{DrawList, Item, ItemKind};
use crate::gpu::{Frame, Image, ImageRegion};

/// A pass with more items takes no further backdrop, since each is compared with all before it.
const MOST_COMPARED: usize = 256;

/// The image that an item's backdrop goes to, and how.
fn backdrop_of(item: &Item) -> Option<(&Image, ImageRegion)> {
    let ItemKind::Group(group) = &item.kind else { return None };
    let from = item.view.clip;
    let region = ImageRegion { from, from_layer: 0, to: (from.corner() + group.to_texel).into(), to_layer: 0 };
    Some((group.backdrop.as_ref()?, region))
}

/// How many of `items` one pass can draw: those up to the first whose backdrop the pass may have changed. With `clears`,
/// it changes all of them.
pub(super) fn pass_len(items: &[Item], clears: bool) -> usize {
    let is_changed = |index: usize| {
        let touches = |earlier: &Item| !earlier.view.clip.intersect(items[index].view.clip).is_empty();
        clears || index > MOST_COMPARED || items[..index].iter().any(touches)
    };
    (0..items.len()).find(|&index| backdrop_of(&items[index]).is_some() && is_changed(index)).unwrap_or(items.len())
}

/// Copies the backdrops of one pass's items. They all go to one image.
pub(super) fn copy_backdrops(frame: &mut Frame<'_>, list: &DrawList<'_>, items: &[Item]) -> Result<()> {
    let backdrops = items.iter().filter_map(backdrop_of);
    let (Some(from), Some((to, _))) = (list.attachments.color, backdrops.clone().next()) else { return Ok(()) };
    let regions: SmallVec<[ImageRegion; 16]> = backdrops.map(|(_, region)| region).collect();
    frame.copy_image_regions(from, to, &regions)
}
