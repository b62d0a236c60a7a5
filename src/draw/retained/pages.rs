//! The GPU's copy of a retained layer, and what it lacks.

use std::sync::Arc;

use super::PAGE;
use crate::Result;
use crate::draw::instance::Instance;
use crate::gpu::{Buffer, Device, Frame, Staged};

#[derive(Clone, Debug)]
struct Snapshot {
    device: Device,
    buffers: Arc<[Buffer]>,
    /// How many sprites it has, and how many changes.
    len: usize,
    changes: u64,
}

#[derive(Debug, Default)]
pub(super) struct Pages {
    copy: Staged<Option<Snapshot>>,
    /// The slots that were changed, in order, after the first `forgotten` changes.
    log: Vec<u32>,
    forgotten: u64,
}

impl Pages {
    /// Notes a change to one of `len` sprites.
    pub fn touch(&mut self, slot: u32, len: usize) {
        // A copy that is this far behind may as well start again.
        if self.log.len() > len.max(4096) {
            self.forgotten += self.log.drain(..self.log.len() / 2).len() as u64;
        }
        self.log.push(slot);
    }

    /// Notes that all have changed.
    pub fn touch_all(&mut self) {
        self.forgotten += self.log.drain(..).len() as u64 + 1;
    }

    /// The buffers, first brought up to date within `frame`.
    pub fn sync(&self, frame: &mut Frame<'_>, sprites: &[Instance]) -> Result<Arc<[Buffer]>> {
        let changes = self.forgotten + self.log.len() as u64;
        let old = self.copy.get().filter(|old| old.device == *frame.device() && old.changes >= self.forgotten);
        if let Some(old) = old.as_ref().filter(|old| old.changes == changes && old.len == sprites.len()) {
            return Ok(old.buffers.clone());
        }
        let (old_buffers, old_len) = old.as_ref().map_or((&[][..], 0), |old| (&old.buffers, old.len));
        let unseen = old.as_ref().map_or(&[][..], |old| &self.log[(old.changes - self.forgotten) as usize..]);
        let mut changed: Vec<usize> = unseen.iter().map(|&slot| slot as usize).filter(|&slot| slot < old_len).collect();
        changed.sort_unstable();
        changed.dedup();

        let mut buffers = Vec::new();
        for (index, page) in sprites.chunks(PAGE).enumerate() {
            let Some(mut buffer) = old_buffers.get(index).cloned() else {
                buffers.push(Buffer::with_data(frame.device(), "retained sprites", page)?);
                continue;
            };
            if buffer.size() < size_of_val(page) as u64 {
                // Little room to spare: memory is the scarcer, and the GPU does the copying.
                let room = (page.len() + page.len() / 16 + 64).min(PAGE) * size_of::<Instance>();
                let small =
                    std::mem::replace(&mut buffer, Buffer::new(frame.device(), "retained sprites", room as u64)?);
                frame.copy_buffer(&small, &buffer, 0)?;
            }
            let base = index * PAGE;
            let [first, end] = [base, base + PAGE].map(|edge| changed.partition_point(|&slot| slot < edge));
            let stretches =
                changed[first..end].chunk_by(|a, b| a + 1 == *b).map(|slots| (slots[0] - base, slots.len()));
            let known = (old_len - base).min(page.len());
            let writes = stretches.chain([(known, page.len() - known)]);
            let writes = writes.map(|(start, len)| ((start * size_of::<Instance>()) as u64, &page[start..start + len]));
            frame.write_buffer_ranges(&buffer, writes)?;
            buffers.push(buffer);
        }
        let buffers: Arc<[Buffer]> = buffers.into();
        let copy = Snapshot { device: frame.device().clone(), buffers: buffers.clone(), len: sprites.len(), changes };
        self.copy.set(frame, Some(copy));
        Ok(buffers)
    }
}
