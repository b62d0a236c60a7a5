//! The earlier frames of an effect.

use std::sync::Arc;

use crate::Result;
use crate::gpu::{Frame, ImageDesc, PingPong, Resize, Staged};

/// A ping-pong that is made when it is first needed, and follows the pictures that the effect is given.
#[derive(Debug, Default)]
pub(super) struct History(Staged<Option<Arc<PingPong>>>);

impl History {
    /// Fits the ring to `desc` and `depth`, advances it, and gives it to `record`, with whether it is new. Another
    /// format or kind of light starts it anew. If `record` fails, the step is taken back.
    pub fn step(
        &self,
        frame: &mut Frame<'_>,
        desc: &ImageDesc<'_>,
        depth: u32,
        how: Resize,
        record: impl FnOnce(&mut Frame<'_>, &PingPong, bool) -> Result<()>,
    ) -> Result<()> {
        let alike = |ring: &Arc<PingPong>| {
            let latest = ring.latest();
            (latest.target().format(), latest.target().desc().linear_light) == (desc.format, desc.linear_light)
        };
        let (ring, new) = match self.0.get().filter(alike) {
            Some(ring) => (ring, false),
            None => (Arc::new(PingPong::images(frame.device(), desc, depth)?), true),
        };
        ring.resize_with(frame, desc.extent, how)?;
        ring.set_depth(frame, depth)?;
        ring.advance(frame);
        let result = record(frame, &ring, new);
        if result.is_ok() {
            self.0.set(frame, Some(ring));
        } else {
            // The rest of the way round is one step back. Only the oldest image was spoilt, and it is written next.
            (1..depth).for_each(|_| drop(ring.advance(frame)));
        }
        result
    }

    pub fn forget(&self, frame: &Frame<'_>) {
        self.0.set(frame, None);
    }
}
