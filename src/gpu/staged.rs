//! State that changes with a frame, and changes back if the frame is dropped.

use parking_lot::Mutex;

use super::command::frame::Frame;
use super::command::submission::{Fate, Receipt};

/// A value whose changes last only if the frame that made them is submitted.
///
/// ```
/// # use ashglow::gpu::{Device, DeviceDesc, Queue, QueueDesc, Staged};
/// # let device = Device::new(&DeviceDesc::default())?;
/// # let mut queue = Queue::new(&device, &QueueDesc::default())?;
/// let steps = Staged::new(0);
/// let frame = queue.begin_frame()?;
/// steps.set(&frame, 1);
/// assert_eq!(steps.get(), 1);
/// drop(frame);
/// assert_eq!(steps.get(), 0);
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Staged<T>(Mutex<Versions<T>>);

#[derive(Debug, Default)]
struct Versions<T> {
    submitted: T,
    recorded: Option<(Receipt, T)>,
}

impl<T> Versions<T> {
    fn settle(&mut self) {
        if let Some((submission, value)) = self.recorded.take_if(|(submission, _)| submission.fate() != Fate::Recording)
            && submission.fate() == Fate::Submitted
        {
            self.submitted = value;
        }
    }
}

impl<T: Clone> Staged<T> {
    /// Starts at `value`.
    pub fn new(value: T) -> Self {
        Self(Mutex::new(Versions { submitted: value, recorded: None }))
    }

    /// The latest value that was set by a submitted frame or by the one being recorded.
    pub fn get(&self) -> T {
        let mut versions = self.0.lock();
        versions.settle();
        versions.recorded.as_ref().map_or(&versions.submitted, |(_, value)| value).clone()
    }

    /// Changes the value as part of `frame`.
    pub fn set(&self, frame: &Frame<'_>, value: T) {
        let mut versions = self.0.lock();
        versions.settle();
        versions.recorded = Some((frame.receipt(), value));
    }
}

/// Changes that wait for a frame to carry them to the GPU. If that frame is dropped, they wait again.
#[derive(Debug)]
pub struct Outbox<T> {
    items: Vec<T>,
    /// The frame that has recorded the first so many items.
    carrier: Option<(Receipt, usize)>,
}

impl<T> Default for Outbox<T> {
    fn default() -> Self {
        Self { items: Vec::new(), carrier: None }
    }
}

impl<T> Outbox<T> {
    /// Adds a change.
    pub fn push(&mut self, item: T) {
        self.items.push(item);
    }

    /// Withdraws the waiting changes that `keep` rejects, such as those that a newer one makes pointless.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let recorded = self.settle();
        self.items.extract_if(recorded.., |item| !keep(item)).for_each(drop);
    }

    /// Calls `record` with the changes that `frame` does not have yet, in order, if there are any.
    pub fn send(
        &mut self,
        frame: &mut Frame<'_>,
        record: impl FnOnce(&mut Frame<'_>, &mut [T]) -> crate::Result<()>,
    ) -> crate::Result<()> {
        let mut recorded = self.settle();
        if self.carrier.as_ref().is_some_and(|(submission, _)| !submission.is(&frame.receipt())) {
            recorded = 0;
        }
        if recorded < self.items.len() {
            record(frame, &mut self.items[recorded..])?;
            self.carrier = Some((frame.receipt(), self.items.len()));
        }
        Ok(())
    }

    /// Forgets what was submitted, and returns how many items the recording frame has.
    fn settle(&mut self) -> usize {
        if let Some((submission, count)) = self.carrier.take_if(|(submission, _)| submission.fate() != Fate::Recording)
            && submission.fate() == Fate::Submitted
        {
            self.items.drain(..count);
        }
        self.carrier.as_ref().map_or(0, |&(_, count)| count)
    }
}
