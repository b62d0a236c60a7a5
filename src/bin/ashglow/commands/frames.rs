//! Writes a render's frames on other threads, while the next ones are drawn.

use std::io::Write;
use std::num::NonZero;
use std::panic::resume_unwind;
use std::path::Path;
use std::sync::mpsc::sync_channel;
use std::thread::{self, Scope, ScopedJoinHandle};

use ashglow::gpu::Readback;
use ashglow::{Bitmap, Error, Extent, Result, assets};

use super::Failure;

/// About how many pixels may be on their way at once, so that huge frames take turns.
const MOST_PIXELS: u64 = 1 << 25;

#[derive(Clone, Copy)]
pub enum Sink<'a> {
    /// Raw RGBA on standard output, in order.
    Stream,
    /// A numbered file for each frame.
    Files { folder: &'a Path, extension: &'a str },
}

impl Sink<'_> {
    /// Does what needs no order, and returns what is left to stream.
    fn prepare(self, picture: &Readback) -> Result<Option<Bitmap>> {
        let bitmap = picture.bitmap()?;
        let Self::Files { folder, extension } = self else { return Ok(Some(bitmap)) };
        assets::save_image(folder.join(format!("frame-{:04}.{extension}", picture.frame())), &bitmap)?;
        Ok(None)
    }

    /// Writes `pictures`, which are of about this size. It stops asking for more at the first error.
    pub fn write(self, extent: Extent, pictures: impl Iterator<Item = Result<Readback>>) -> Result<(), Failure> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| {
            let (send, receive) = sync_channel(cores.min((MOST_PIXELS / extent.area()) as usize));
            let writer = spawn(scope, move || {
                let mut out = std::io::stdout().lock();
                for job in receive {
                    let prepared: Result<Option<Bitmap>> = join(job);
                    if let Some(bitmap) = prepared? {
                        out.write_all(bitmap.pixels().as_flattened())?;
                        out.flush()?;
                    }
                }
                Ok(())
            })?;
            for picture in pictures {
                let picture = picture?;
                if send.send(spawn(scope, move || self.prepare(&picture))?).is_err() {
                    break;
                }
            }
            drop(send);
            join(writer)
        })
    }
}

/// Like [`Scope::spawn`], which panics if the system has no room for a thread.
fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().spawn_scoped(scope, work).map_err(|_| Error::OutOfMemory("starting a thread".into()))
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
