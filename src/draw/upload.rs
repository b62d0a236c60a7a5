//! Copies the sprites that may be seen straight into upload memory.

use rayon::prelude::*;

use super::sprite::{Instance, View};
use crate::Result;
use crate::gpu::{BufferSlice, Frame};

/// From this many on, one core's memory bandwidth is the limit, and waking others pays.
const MANY: usize = 1 << 17;
const PIECES: usize = 16;

/// The instances that may be seen, in order.
pub(super) fn visible<'a>(instances: &'a [Instance], view: &View) -> impl Iterator<Item = &'a Instance> + use<'a> {
    let bounds = view.bounds;
    instances.iter().filter(move |instance| instance.touches(bounds))
}

/// Uploads the [`visible`] instances, and counts them.
pub(super) fn upload_visible(
    frame: &mut Frame<'_>,
    instances: &[Instance],
    view: &View,
) -> Result<(BufferSlice<'static>, u32)> {
    let copy =
        |from: &[Instance], to: &mut [Instance]| visible(from, view).zip(to).map(|(from, to)| *to = *from).count();
    let slice = if instances.len() < MANY {
        frame.upload_with(instances.len(), |room| copy(instances, room))?
    } else {
        let pieces = instances.par_chunks(instances.len().div_ceil(PIECES));
        let mut counts = [0; PIECES];
        pieces.clone().zip(&mut counts).for_each(|(piece, count)| *count = visible(piece, view).count());
        frame.upload_with(counts.iter().sum(), |mut room| {
            let rooms = counts.map(|count| room.split_off_mut(..count).unwrap_or_default());
            pieces.zip(rooms).map(|(piece, room)| copy(piece, room)).sum()
        })?
    };
    Ok((slice, (slice.size() / size_of::<Instance>() as u64) as u32))
}
