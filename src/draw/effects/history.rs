//! The earlier frames of an effect.

use std::sync::Arc;

use crate::Result;
use crate::gpu::{Frame, ImageDesc, PingPong, Resize, Staged};

/// A ping-pong that is made when it is first needed, and follows the pictures that the effect is given.
#[derive(Debug, Default)]
pub(super) struct History(Staged<Option<Arc<PingPong>>>);

impl History {
    /// The ring, fitted to `desc` and `depth`, and whether it is new. Another format or kind of light starts it anew.
    pub fn fit(
        &self,
        frame: &mut Frame<'_>,
        desc: &ImageDesc<'_>,
        depth: u32,
        how: Resize,
    ) -> Result<(Arc<PingPong>, bool)> {
        let alike = |ring: &Arc<PingPong>| {
            let latest = ring.latest();
            (latest.target().format(), latest.target().desc().linear_light) == (desc.format, desc.linear_light)
        };
        if let Some(ring) = self.0.get().filter(alike) {
            ring.resize_with(frame, desc.extent, how)?;
            ring.set_depth(frame, depth)?;
            return Ok((ring, false));
        }
        let ring = Arc::new(PingPong::images(frame.device(), desc, depth)?);
        self.0.set(frame, Some(ring.clone()));
        Ok((ring, true))
    }

    pub fn forget(&self, frame: &Frame<'_>) {
        self.0.set(frame, None);
    }
}
