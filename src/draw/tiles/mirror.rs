//! Words that live in a buffer on the GPU, and change a few at a time.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::gpu::{Buffer, Device, Frame, Outbox, Staged};
use crate::{Error, Result};

/// A map changes it while scenes that show it are alive, so it is shared. Each draw brings the buffer up to date.
#[derive(Debug)]
pub(super) struct Mirror {
    pub device: Device,
    buffer: Staged<Buffer>,
    changes: Mutex<Changes>,
}

#[derive(Debug, Default)]
struct Changes {
    /// By index, so that a layer that is edited and never drawn holds no more than one word for each cell.
    waiting: BTreeMap<u32, u32>,
    /// The indices, rising, and the words.
    sent: Outbox<(Vec<u32>, Vec<u32>)>,
    words: usize,
}

impl Mirror {
    pub fn new(device: &Device, label: &str, words: &[u32]) -> Result<Self> {
        check_room(device, label, words.len())?;
        let buffer = Staged::new(Buffer::with_data(device, label, if words.is_empty() { &[0] } else { words })?);
        Ok(Self { device: device.clone(), buffer, changes: Mutex::default() })
    }

    /// Makes room for `words`. Those past the old end read as zeros.
    pub fn grow(&self, words: usize) -> Result<()> {
        check_room(&self.device, self.buffer.get().label(), words)?;
        self.changes.lock().words = words;
        Ok(())
    }

    pub fn set(&self, first: usize, words: &[u32]) {
        self.changes.lock().waiting.extend((first as u32..).zip(words.iter().copied()));
    }

    /// The buffer as of the last [`sync`](Self::sync).
    pub fn buffer(&self) -> Buffer {
        self.buffer.get()
    }

    pub fn sync(&self, frame: &mut Frame<'_>) -> Result<()> {
        let (changes, mut buffer) = (&mut *self.changes.lock(), self.buffer.get());
        let bytes = 4 * changes.words as u64;
        if bytes > buffer.size() {
            let room = (bytes + bytes / 2).min(self.device.limits().storage_bytes.into()) & !3;
            let old = std::mem::replace(&mut buffer, Buffer::new(&self.device, self.buffer.get().label(), room)?);
            frame.copy_buffer(&old, &buffer, 0)?;
            self.buffer.set(frame, buffer.clone());
        }
        if !changes.waiting.is_empty() {
            changes.sent.push(std::mem::take(&mut changes.waiting).into_iter().unzip());
        }
        changes.sent.send(frame, |frame, batches| {
            batches.iter().try_for_each(|(indices, words)| {
                let runs = indices
                    .chunk_by(|a, b| a + 1 == *b)
                    .scan(&words[..], |rest, run| Some((4 * u64::from(run[0]), rest.split_off(..run.len())?)));
                frame.write_buffer_ranges(&buffer, runs)
            })
        })
    }
}

fn check_room(device: &Device, label: &str, words: usize) -> Result<()> {
    let most = device.limits().storage_bytes as usize / 4;
    if words > most {
        return Err(Error::Limit(format!(
            "{label} takes {words} words, but the device allows {most}; split it in two"
        )));
    }
    Ok(())
}
