//! One scene's run: its frames in flight, as an application would draw them, and its last picture.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::record::{self, Sample, millis};
use super::yardstick::Yardstick;
use super::{Picture, SceneRecord, Workload};
use crate::Result;
use crate::gpu::{Device, Queue, QueueDesc, Receipt};

/// A trial ends after this long, once it has a few frames: a count that is far too high is plain at once.
const TRIAL_TIME: Duration = Duration::from_secs(1);

/// The yardstick is timed about this often in a run, with at least five frames in between.
const YARDSTICKS: u32 = 20;

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub warmup: u32,
    pub frames: u32,
    pub statistics: bool,
    /// A trial only finds out the frame time, and may end early.
    pub trial: bool,
    /// What the report's times count from.
    pub origin: Instant,
}

impl Run {
    /// Makes the workload and measures it into `scene`. `carry_on` hears how many frames have been submitted; if it
    /// says no, the result is `None`.
    pub fn measure<W: Workload>(
        &self,
        device: &Device,
        mut scene: SceneRecord,
        make: impl FnOnce(&Device) -> Result<W>,
        carry_on: impl FnMut(u32) -> bool,
    ) -> Result<Option<SceneRecord>> {
        // A queue of its own, so that no scene inherits another's frame numbers or scratch memory.
        let mut queue = Queue::new(device, &QueueDesc { timing: true, ..QueueDesc::default() })?;
        let unmeasured = device.memory_in_use();
        let yardstick = if self.trial { None } else { Yardstick::new(device)? };
        let unmeasured = device.memory_in_use() - unmeasured;
        if let Some(yardstick) = &yardstick {
            // Its first frame compiles it.
            yardstick.submit(queue.begin_frame()?)?.wait()?;
            queue.drain_timings()?.for_each(drop);
        }

        let (began, compiled_before) = (Instant::now(), device.pipelines_compiled().1);
        let compiling = || device.pipelines_compiled().1 - compiled_before;
        let mut workload = make(device)?;
        scene.setup_ms = Some(millis(began.elapsed().saturating_sub(compiling())));
        let Some(mut samples) = self.draw(&mut queue, &mut workload, yardstick.as_ref(), carry_on)? else {
            return Ok(None);
        };
        scene.pipelines_ms = Some(millis(compiling()));
        scene.first_frame_ms = samples.first().map(|sample| millis(sample.wall));
        samples.iter_mut().for_each(|sample| sample.timing.memory_in_use -= unmeasured);
        scene.frames =
            samples[self.warmup as usize..].iter().map(|sample| record::frame(sample, self.origin)).collect();
        (scene.warmup, scene.settings) = (self.warmup, workload.settings().into_iter().collect());

        let mut frame = queue.begin_frame()?;
        let readback = frame.read_image(&workload.picture())?;
        frame.submit()?;
        scene.picture = Some(Picture::of(&readback.bitmap()?));
        Ok(Some(scene))
    }

    fn draw(
        &self,
        queue: &mut Queue,
        workload: &mut impl Workload,
        yardstick: Option<&Yardstick>,
        mut carry_on: impl FnMut(u32) -> bool,
    ) -> Result<Option<Vec<Sample>>> {
        let (began, spacing) = (Instant::now(), (self.frames / YARDSTICKS).max(5));
        let (mut timings, mut yardsticks, mut stopped) = (Vec::new(), Vec::new(), false);
        let completions = std::thread::scope(|threads| {
            // The recording thread would notice a completion late whenever it is the slower side.
            let (submitted, receipts) = mpsc::channel::<Receipt>();
            let clock = threads.spawn(|| -> Result<Vec<_>> {
                receipts.into_iter().map(|receipt| receipt.wait().map(|()| Instant::now())).collect()
            });
            // That thread hangs up only on an error, which joining it returns.
            let follow = move |receipt| drop(submitted.send(receipt));
            for number in 1..=self.warmup + self.frames {
                queue.set_statistics(self.statistics);
                let mut frame = queue.begin_frame()?;
                workload.draw(&mut frame)?;
                follow(frame.submit()?);
                let due = number > self.warmup && (number - self.warmup - 1).is_multiple_of(spacing);
                if let Some(yardstick) = yardstick.filter(|_| due) {
                    queue.set_statistics(false);
                    let receipt = yardstick.submit(queue.begin_frame()?)?;
                    yardsticks.push(receipt.frame());
                    follow(receipt);
                }
                timings.extend(queue.drain_timings()?);
                stopped = !carry_on(number);
                if stopped || self.trial && number >= self.warmup + 5 && began.elapsed() > TRIAL_TIME {
                    break;
                }
            }
            drop(follow);
            clock.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        timings.extend(queue.drain_timings()?);

        let (mut samples, mut before) = (Vec::<Sample>::new(), began);
        for (done, timing) in completions.into_iter().zip(timings) {
            let wall = done - std::mem::replace(&mut before, done);
            match samples.last_mut().filter(|_| yardsticks.contains(&timing.frame)) {
                Some(sample) => sample.yardstick_ms = timing.gpu_ms,
                None => samples.push(Sample { wall, timing, yardstick_ms: None }),
            }
        }
        Ok((!stopped).then_some(samples))
    }
}
