//! Images that effects borrow for the length of a few passes.

use std::ops::Deref;
use std::sync::Arc;

use crate::Result;
use crate::gpu::{Frame, Image, ImageDesc};

/// An image is freed once the pool has served this many frames without lending it.
const IDLE_FRAMES: u64 = 2;

/// An image from [`Chain::lend`](super::Chain::lend). Dropping it gives it back.
#[derive(Debug)]
pub struct Loan(Arc<Image>);

impl Deref for Loan {
    type Target = Image;

    fn deref(&self) -> &Image {
        &self.0
    }
}

/// An image may be lent again at once, even within a frame, since barriers order the passes that use it.
#[derive(Debug, Default)]
pub(super) struct Pool {
    /// Each with the value of `served` when it was last lent.
    images: Vec<(Arc<Image>, u64)>,
    /// Counts only frames that used the pool, so that an effect applied now and then keeps its images.
    served: u64,
    last_frame: u64,
}

impl Pool {
    /// Frees what recent frames did not need, such as images of the size before a resize.
    pub fn trim(&mut self, frame: &Frame<'_>) {
        if std::mem::replace(&mut self.last_frame, frame.number()) != frame.number() {
            self.served += 1;
            self.images.retain(|&(_, lent)| self.served - lent <= IDLE_FRAMES);
        }
    }

    pub fn lend(&mut self, frame: &Frame<'_>, desc: &ImageDesc<'_>) -> Result<Loan> {
        self.trim(frame);
        let fits = |image: &Arc<Image>| {
            (image.extent(), image.format(), image.desc().linear_light) == (desc.extent, desc.format, desc.linear_light)
                && Arc::strong_count(image) == 1
        };
        if let Some((image, lent)) = self.images.iter_mut().find(|(image, _)| fits(image)) {
            *lent = self.served;
            return Ok(Loan(image.clone()));
        }
        let label = &format!("{} {} #{}", desc.label, desc.extent, self.images.len());
        let image = Arc::new(Image::new(frame.device(), &ImageDesc { label, ..*desc })?);
        self.images.push((image.clone(), self.served));
        Ok(Loan(image))
    }
}
