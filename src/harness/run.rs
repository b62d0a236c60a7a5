//! One scene's run: its frames in flight, as an application would draw them, and its last picture.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::record::{self, Sample, millis};
use super::yardstick::Yardstick;
use super::{Picture, SceneRecord, Workload};
use crate::Result;
use crate::gpu::host_memory::out_of_host_memory;
use crate::gpu::{Device, Queue, QueueDesc, Receipt};

/// A trial ends after this long, once it has so many frames: a count that is far too high is plain at once.
const TRIAL_TIME: Duration = Duration::from_secs(1);
const LEAST_TRIAL_FRAMES: u32 = 5;

/// The yardstick is timed about this often in a run, with at least two frames in between.
const YARDSTICKS: u32 = 20;

#[derive(Clone, Copy)]
pub(super) struct RunPlan {
    pub warmup: u32,
    pub frames: u32,
    pub statistics: bool,
    /// A trial only finds out the frame time, and may end early.
    pub trial: bool,
    /// What the report's times count from.
    pub origin: Instant,
}

impl RunPlan {
    /// Makes the workload and measures it into `scene`. `carry_on` hears how many frames have been submitted; if it
    /// says no, the result is `None`.
    pub fn measure<W: Workload>(
        &self,
        device: &Device,
        yardstick: Option<&mut Yardstick>,
        mut scene: SceneRecord,
        make: impl FnOnce(&Device) -> Result<W>,
        carry_on: impl FnMut(u32) -> bool,
    ) -> Result<Option<SceneRecord>> {
        // A queue of its own, so that no scene inherits another's frame numbers or scratch memory.
        let mut queue = Queue::new(device, &QueueDesc { timing: true, ..QueueDesc::default() })?;
        queue.set_statistics(self.statistics);
        let began = Instant::now();
        let compiled_before = device.pipelines_compiled().1;
        let compiling = || device.pipelines_compiled().1 - compiled_before;
        let mut workload = make(device)?;
        scene.setup_ms = Some(millis(began.elapsed().saturating_sub(compiling())));
        let Some(samples) = self.draw(&mut queue, &mut workload, yardstick, carry_on)? else {
            return Ok(None);
        };
        scene.pipelines_ms = Some(millis(compiling()));
        scene.first_frame_ms = samples.first().map(|sample| millis(sample.wall));
        scene.frames =
            samples[self.warmup as usize..].iter().map(|sample| record::frame(sample, self.origin)).collect();
        scene.warmup = self.warmup;
        scene.settings = workload.settings().into_iter().collect();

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
        mut yardstick: Option<&mut Yardstick>,
        mut carry_on: impl FnMut(u32) -> bool,
    ) -> Result<Option<Vec<Sample>>> {
        let began = Instant::now();
        let spacing = (self.frames / YARDSTICKS).max(2);
        let mut timings = Vec::new();
        let mut pauses = Vec::new();
        let mut stopped = false;
        let mut completions = std::thread::scope(|threads| {
            // The recording thread would notice a completion late whenever it is the slower side.
            let (submitted, submissions) = mpsc::channel::<Receipt>();
            let clock = std::thread::Builder::new().spawn_scoped(threads, || -> Result<Vec<_>> {
                submissions.into_iter().map(|submission| submission.wait().map(|()| Instant::now())).collect()
            });
            let clock = clock.map_err(|_| out_of_host_memory("a thread"))?;
            let mut previous = None;
            for number in 1..=self.warmup + self.frames {
                let mut frame = queue.begin_frame()?;
                workload.draw(&mut frame)?;
                let due = !self.trial && number > self.warmup && (number - self.warmup - 1).is_multiple_of(spacing);
                let yardstick = yardstick.as_deref_mut().filter(|_| due);
                pauses.push(yardstick.map_or(Ok(Pause::default()), |yardstick| Pause::take(yardstick, &previous))?);
                // The other thread hangs up only on an error, which joining it returns.
                let _ = submitted.send(previous.insert(frame.submit()?).clone());
                timings.extend(queue.drain_timings()?);
                stopped = !carry_on(number);
                let has_enough = number >= self.warmup + LEAST_TRIAL_FRAMES && began.elapsed() > TRIAL_TIME;
                if stopped || (self.trial && has_enough) {
                    break;
                }
            }
            drop(submitted);
            clock.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        timings.extend(queue.drain_timings()?);

        // The thread that notes completions may have woken late, but no frame finished after a pause found all idle.
        let mut latest = Instant::now();
        for (done, pause) in completions.iter_mut().zip(&pauses).rev() {
            *done = latest.min(*done);
            latest = pause.idle.unwrap_or(*done);
        }
        let mut before = began;
        let samples = completions.into_iter().zip(timings).zip(pauses).map(|((done, mut timing), pause)| {
            timing.cpu.end -= pause.host;
            let wall = (done - std::mem::replace(&mut before, done)).saturating_sub(pause.both);
            Sample { wall, timing, machine_speed: pause.machine_speed }
        });
        Ok((!stopped).then(|| samples.collect()))
    }
}

/// A halt for the yardstick, which must have the machine to itself. It comes when one frame is finished and the next
/// is recorded, so that taking it out of the times leaves the frames overlapping as they would have without it.
#[derive(Default)]
struct Pause {
    /// How long the host was held up.
    host: Duration,
    /// How much of that the device was idle too.
    both: Duration,
    /// When that began.
    idle: Option<Instant>,
    machine_speed: Option<f64>,
}

impl Pause {
    fn take(yardstick: &mut Yardstick, previous: &Option<Receipt>) -> Result<Self> {
        let recorded = Instant::now();
        previous.as_ref().map_or(Ok(()), Receipt::wait)?;
        let idle = Instant::now();
        let machine_speed = yardstick.speed()?;
        Ok(Self { host: recorded.elapsed(), both: idle.elapsed(), idle: Some(idle), machine_speed })
    }
}
