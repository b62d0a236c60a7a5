//! Puts the GPU's timestamps on the host's clock.

use std::time::{Duration, Instant};

use ash::{ext, vk};

use super::clock::GpuClock;
use crate::error::Result;
use crate::gpu::device::failure::vulkan_error;
use crate::gpu::device::instance::has_extension;
use crate::gpu::device::logical::Device;

/// The two clocks drift apart by some tens of microseconds in this time, and a 36-bit counter is far from wrapping.
const LIFETIME: Duration = Duration::from_millis(250);

/// One moment as both clocks saw it.
#[derive(Clone, Copy)]
struct Reading {
    host: Instant,
    ticks: u64,
    /// How far `host` may be from the true moment.
    uncertainty: Duration,
}

/// Keeps a reading of both clocks, and takes another when that is stale.
pub(in crate::gpu) struct Calibration {
    device: Device,
    functions: ext::calibrated_timestamps::Device,
    reading: Option<Reading>,
}

impl Calibration {
    /// Returns `None` if the host cannot read the device's clock.
    pub fn new(device: &Device) -> Result<Option<Self>> {
        let instance = device.instance();
        let adapter = device.adapter();
        if adapter.timestamp_bits == 0 || !has_extension(&adapter.extensions, ext::calibrated_timestamps::NAME) {
            return Ok(None);
        }
        let query = ext::calibrated_timestamps::Instance::new(&instance.entry, &instance.raw);
        // SAFETY: the adapter is this instance's, and has the extension.
        let domains = unsafe { query.get_physical_device_calibrateable_time_domains(adapter.raw) }
            .map_err(|result| vulkan_error("vkGetPhysicalDeviceCalibrateableTimeDomainsEXT", result))?;
        Ok(domains.contains(&vk::TimeDomainEXT::DEVICE).then(|| Self {
            device: device.clone(),
            functions: ext::calibrated_timestamps::Device::new(&instance.raw, device.raw()),
            reading: None,
        }))
    }

    /// When the GPU's counter stood at `ticks`.
    pub fn instant(&mut self, ticks: u64) -> Result<Option<Instant>> {
        let reading = match self.reading.filter(|reading| reading.host.elapsed() < LIFETIME) {
            Some(fresh) => fresh,
            None => *self.reading.insert(self.best_reading()?),
        };
        let clock = GpuClock::of(self.device.adapter());
        let span = |from, to| Duration::try_from_secs_f64(clock.elapsed_ms([from, to])? / 1e3).ok();
        let if_later = span(reading.ticks, ticks).and_then(|span| reading.host.checked_add(span));
        Ok(if_later.or_else(|| reading.host.checked_sub(span(ticks, reading.ticks)?)))
    }

    /// The tightest of three readings, in case the thread was interrupted.
    fn best_reading(&self) -> Result<Reading> {
        let mut readings = [self.read()?, self.read()?, self.read()?];
        readings.sort_by_key(|reading| reading.uncertainty);
        Ok(readings[0])
    }

    /// An `Instant` cannot be made from any of Vulkan's host clocks, so the device's is read between two of them.
    fn read(&self) -> Result<Reading> {
        let domains = [vk::CalibratedTimestampInfoEXT::default().time_domain(vk::TimeDomainEXT::DEVICE)];
        let before = Instant::now();
        // SAFETY: the extension is enabled wherever it is listed, and the device offers this domain.
        let call = |_: &ash::Device| unsafe { self.functions.get_calibrated_timestamps(&domains) };
        let (ticks, _deviation) = self.device.call("vkGetCalibratedTimestampsEXT", call)?;
        let uncertainty = before.elapsed() / 2;
        Ok(Reading { host: before + uncertainty, ticks: ticks[0], uncertainty })
    }
}
