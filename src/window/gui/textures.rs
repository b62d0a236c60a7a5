//! The textures that egui owns: its font atlas, and whatever was loaded through its context.

use std::collections::HashMap;

use egui::epaint::{ImageData, ImageDelta};
use egui::{TextureFilter, TextureId, TextureOptions, TextureWrapMode, TexturesDelta};

use crate::error::misuse;
use crate::gpu::{Device, Filter, Format, Frame, Image, ImageDesc, ImageUsage, ImageWrite, Outbox, Sampler, Wrap};
use crate::{Error, Extent, Rect, Result};

#[derive(Default)]
pub(super) struct Textures {
    /// Each with the parts of it that egui has changed since.
    images: HashMap<TextureId, (Image, Outbox<(Rect, ImageData)>)>,
    /// The output that frees a texture may still show it, so it goes when the next one comes.
    freed: Vec<TextureId>,
    /// Changes in order, from one that found no memory on.
    waiting: Vec<(TextureId, ImageDelta)>,
}

impl Textures {
    /// Takes every change, even if one fails, and keeps those that may yet succeed: egui never sends a change twice.
    pub fn apply(&mut self, device: &Device, mut changes: TexturesDelta) -> Result<()> {
        for id in std::mem::replace(&mut self.freed, changes.free.drain().collect()) {
            self.images.remove(&id);
            self.waiting.retain(|(other, _)| *other != id);
        }
        let new = changes.set.drain().flat_map(|(id, deltas)| deltas.into_iter().map(move |delta| (id, delta)));
        let mut result = Ok(());
        for (id, delta) in std::mem::take(&mut self.waiting).into_iter().chain(new) {
            if self.waiting.iter().any(|(other, _)| *other == id) {
                self.waiting.push((id, delta));
            } else if let Err(error) = self.change(device, id, delta.clone()) {
                // Later patches are for the new image, and would spoil or overrun the old one.
                self.images.remove(&id);
                if matches!(error, Error::OutOfMemory(_)) {
                    self.waiting.push((id, delta));
                }
                result = result.and(Err(error));
            }
        }
        result
    }

    fn change(&mut self, device: &Device, id: TextureId, ImageDelta { image, options, pos }: ImageDelta) -> Result<()> {
        let extent = Extent::new(image.width() as u32, image.height() as u32);
        if let Some([x, y]) = pos {
            let (_, patches) = self.images.get_mut(&id).ok_or_else(|| unknown(id))?;
            patches.push((Rect::new(x as i32, y as i32, extent.width, extent.height), image));
        } else {
            let desc = ImageDesc {
                usage: Some(ImageUsage::SAMPLED),
                sampler: Some(sampler(options)),
                ..ImageDesc::new("egui texture", extent, Format::Rgba8)
            };
            self.images.insert(id, (Image::with_data(device, &desc, bytes(&image))?, Outbox::default()));
        }
        Ok(())
    }

    pub fn upload(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        self.images.values_mut().try_for_each(|(image, patches)| {
            // Patches may overlap, so each is a pass of its own. egui makes at most one for each run.
            patches.send(frame, |frame, patches| {
                let mut writes = patches.iter().map(|(rect, data)| ImageWrite::new(*rect, bytes(data)));
                writes.try_for_each(|write| frame.write_image(image, &[write]))
            })
        })
    }

    pub fn get(&self, id: TextureId) -> Result<&Image> {
        self.images.get(&id).map(|(image, _)| image).ok_or_else(|| unknown(id))
    }
}

fn unknown(id: TextureId) -> Error {
    let fix = "give the painter every output of one context, and show your own images with ImageView";
    misuse!(Stale, "egui's texture {id:?} is unknown; {fix}")
}

fn bytes(ImageData::Color(image): &ImageData) -> &[u8] {
    image.as_raw()
}

fn sampler(options: TextureOptions) -> Sampler {
    Sampler {
        filter: match options.magnification {
            TextureFilter::Nearest => Filter::Nearest,
            TextureFilter::Linear => Filter::Linear,
        },
        wrap: match options.wrap_mode {
            TextureWrapMode::ClampToEdge => Wrap::Clamp,
            TextureWrapMode::Repeat => Wrap::Repeat,
            TextureWrapMode::MirroredRepeat => Wrap::Mirror,
        },
    }
}
