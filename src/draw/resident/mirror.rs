//! An array on the GPU that the host changes a few values at a time.

use std::sync::Arc;

use bytemuck::Pod;
use parking_lot::Mutex;

use crate::gpu::{Buffer, Device, Frame, Outbox, Staged};
use crate::{Error, Result};

/// Fewer waiting changes than this are not worth compacting.
const FEW_CHANGES: usize = 4096;

/// For a mirror that its owner changes while scenes that show it are alive.
pub(crate) type SharedMirror<T> = Arc<Mutex<Mirror<T>>>;

/// The GPU's copy of an array, and the changes that it lacks. A frame uploads only those.
#[derive(Debug)]
pub(crate) struct Mirror<T> {
    device: Device,
    label: String,
    /// The values in each buffer but the last.
    page_len: usize,
    len: usize,
    pages: Staged<Arc<[Buffer]>>,
    /// Indices and their new values, since the last sync. Of two for one index, the later counts.
    waiting: Vec<(u32, T)>,
    /// How many were left when they were last compacted.
    compacted: usize,
    outbox: Outbox<Changes<T>>,
}

/// Values, and their indices in rising order.
#[derive(Debug)]
struct Changes<T> {
    indices: Vec<u32>,
    values: Vec<T>,
}

impl<T: Pod> Mirror<T> {
    /// A mirror in one buffer, which a shader can bind whole. It fails if the device cannot.
    pub fn new(device: &Device, label: &str, values: &[T]) -> Result<Self> {
        let page_len = device.limits().storage_bytes as usize / size_of::<T>();
        check_room::<T>(label, values.len(), page_len)?;
        Self::paged(device, label, values, page_len)
    }

    /// A mirror in as many buffers of `page_len` values as it takes.
    pub fn paged(device: &Device, label: &str, values: &[T], page_len: usize) -> Result<Self> {
        let pages = values.chunks(page_len).map(|page| Buffer::with_data(device, label, page));
        Ok(Self {
            device: device.clone(),
            label: label.into(),
            page_len,
            len: values.len(),
            pages: Staged::new(pages.collect::<Result<_>>()?),
            waiting: Vec::new(),
            compacted: 0,
            outbox: Outbox::default(),
        })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Makes it at least this long, if that fits one buffer. The new values are zeros.
    pub fn grow(&mut self, len: usize) -> Result<()> {
        check_room::<T>(&self.label, len, self.page_len)?;
        self.len = self.len.max(len);
        Ok(())
    }

    /// Changes a value, which may lie past the end.
    pub fn set(&mut self, index: usize, value: T) {
        self.len = self.len.max(index + 1);
        self.waiting.push((index as u32, value));
        // So a mirror that is changed and never drawn holds no more than two changes for each value.
        if self.waiting.len() > (2 * self.compacted).max(FEW_CHANGES) {
            self.compact();
        }
    }

    /// The buffers, first brought up to date within `frame`. There is at least one.
    pub fn sync(&mut self, frame: &mut Frame<'_>) -> Result<Arc<[Buffer]>> {
        let pages = self.make_room(frame)?;
        if !self.waiting.is_empty() {
            self.compact();
            let (indices, values) = std::mem::take(&mut self.waiting).into_iter().unzip();
            self.outbox.push(Changes { indices, values });
            self.compacted = 0;
        }
        let page_len = self.page_len;
        self.outbox
            .send(frame, |frame, all| all.iter().try_for_each(|changes| changes.write(frame, &pages, page_len)))?;
        Ok(pages)
    }

    /// Sorts the waiting changes, and keeps the last for each index.
    fn compact(&mut self) {
        self.waiting.sort_by_key(|&(index, _)| index);
        self.waiting.dedup_by(|later, earlier| {
            let same = later.0 == earlier.0;
            if same {
                *earlier = *later;
            }
            same
        });
        self.compacted = self.waiting.len();
    }

    /// Replaces or adds buffers until they hold all the values.
    fn make_room(&self, frame: &mut Frame<'_>) -> Result<Arc<[Buffer]>> {
        let old = self.pages.get();
        let len = self.len.max(1);
        let capacity = |page: &Buffer| page.size() as usize / size_of::<T>();
        if old.iter().map(capacity).sum::<usize>() >= len {
            return Ok(old);
        }
        let mut pages = Vec::new();
        for index in 0..len.div_ceil(self.page_len) {
            let needed = (len - index * self.page_len).min(self.page_len);
            if let Some(page) = old.get(index).filter(|page| capacity(page) >= needed) {
                pages.push(page.clone());
                continue;
            }
            // Little room to spare: memory is the scarcer, and the GPU does the copying.
            let room = (needed + needed / 8 + 64).min(self.page_len);
            let page = Buffer::new(&self.device, &self.label, (room * size_of::<T>()) as u64)?;
            if let Some(small) = old.get(index) {
                frame.copy_buffer(small, &page, 0)?;
            }
            pages.push(page);
        }
        let pages: Arc<[Buffer]> = pages.into();
        self.pages.set(frame, pages.clone());
        Ok(pages)
    }
}

impl<T: Pod> Changes<T> {
    /// Records one copy for each page, with one region for each stretch of neighbours.
    fn write(&self, frame: &mut Frame<'_>, pages: &[Buffer], page_len: usize) -> Result<()> {
        let mut values = &self.values[..];
        for indices in self.indices.chunk_by(|&a, &b| a as usize / page_len == b as usize / page_len) {
            let (in_page, rest) = values.split_at(indices.len());
            values = rest;
            let stretches = indices.chunk_by(|&a, &b| a + 1 == b).scan(in_page, |rest, stretch| {
                let offset = stretch[0] as usize % page_len * size_of::<T>();
                Some((offset as u64, rest.split_off(..stretch.len())?))
            });
            frame.write_buffer_ranges(&pages[indices[0] as usize / page_len], stretches)?;
        }
        Ok(())
    }
}

fn check_room<T>(label: &str, len: usize, most: usize) -> Result<()> {
    if len > most {
        let [bytes, most] = [len, most].map(|len| len * size_of::<T>());
        return Err(Error::Limit(format!(
            "{label} takes {bytes} bytes, but the device allows {most}; split it in two"
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{DeviceDesc, Queue, QueueDesc};

    #[test]
    fn it_follows_random_changes_across_pages_and_dropped_frames() -> Result<()> {
        let device = Device::new(&DeviceDesc::default())?;
        let mut queue = Queue::new(&device, &QueueDesc::default())?;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut model: Vec<u32> = (0..150).collect();
        let mut mirror = Mirror::paged(&device, "words", &model, 200)?;
        for round in 0..30 {
            for _ in 0..if round % 7 == 0 { 3 * FEW_CHANGES } else { 20 } {
                let index = rng.usize(..150 + 20 * round);
                model.resize(model.len().max(index + 1), 0);
                model[index] = rng.u32(..);
                mirror.set(index, model[index]);
                assert!(mirror.waiting.len() <= FEW_CHANGES);
            }
            let mut frame = queue.begin_frame()?;
            let pages = mirror.sync(&mut frame)?;
            let copies = pages.iter().map(|page| frame.read_buffer(page)).collect::<Result<Vec<_>>>()?;
            if rng.bool() {
                frame.submit()?;
                let copy = copies.iter().map(|copy| copy.values::<u32>()).collect::<Result<Vec<_>>>()?.concat();
                assert_eq!(copy[..model.len()], model, "round {round}");
            }
        }
        Ok(())
    }
}
