//! Puts the GPU's timestamps on the host's clock.

use std::time::{Duration, Instant};

use ash::{ext, vk};

use super::timing::Clock;
use crate::error::Result;
use crate::gpu::device::instance::{failure, lists};
use crate::gpu::device::logical::Device;

/// The two clocks drift apart by some tens of microseconds in this time, and a 36-bit counter is far from wrapping.
const LIFETIME: Duration = Duration::from_millis(250);

/// One moment as both clocks saw it, taken again when it is stale.
pub(in crate::gpu) struct Calibration {
    device: Device,
    functions: ext::calibrated_timestamps::Device,
    moment: Option<(Instant, u64)>,
}

impl Calibration {
    /// Returns `None` if the host cannot read the device's clock.
    pub fn new(device: &Device) -> Result<Option<Self>> {
        let (instance, adapter) = (&device.0.instance, device.adapter());
        if adapter.timestamp_bits == 0 || !lists(&adapter.extensions, ext::calibrated_timestamps::NAME) {
            return Ok(None);
        }
        let query = ext::calibrated_timestamps::Instance::new(&instance.entry, &instance.raw);
        // SAFETY: the adapter is this instance's, and has the extension.
        let domains = unsafe { query.get_physical_device_calibrateable_time_domains(adapter.raw) }
            .map_err(|result| failure("vkGetPhysicalDeviceCalibrateableTimeDomainsEXT", result))?;
        Ok(domains.contains(&vk::TimeDomainEXT::DEVICE).then(|| Self {
            device: device.clone(),
            functions: ext::calibrated_timestamps::Device::new(&instance.raw, device.raw()),
            moment: None,
        }))
    }

    /// When the GPU's counter stood at `ticks`.
    pub fn instant(&mut self, ticks: u64) -> Result<Option<Instant>> {
        let (host, device) = match self.moment.filter(|(host, _)| host.elapsed() < LIFETIME) {
            Some(moment) => moment,
            None => *self.moment.insert(self.read_both()?),
        };
        let clock = Clock::of(self.device.adapter());
        let span = |from, to| Duration::try_from_secs_f64(clock.elapsed_ms([from, to])? / 1e3).ok();
        let later = span(device, ticks).and_then(|span| host.checked_add(span));
        Ok(later.or_else(|| host.checked_sub(span(ticks, device)?)))
    }

    /// An `Instant` cannot be made from any of Vulkan's host clocks, so the device's is read between two of them. The
    /// tightest of three readings is kept, in case the thread was interrupted.
    fn read_both(&self) -> Result<(Instant, u64)> {
        let domain = [vk::CalibratedTimestampInfoEXT::default().time_domain(vk::TimeDomainEXT::DEVICE)];
        let read = || {
            let before = Instant::now();
            // SAFETY: the extension is enabled wherever it is listed, and the device offers this domain.
            let call = |_: &ash::Device| unsafe { self.functions.get_calibrated_timestamps(&domain) };
            let (ticks, _) = self.device.call("vkGetCalibratedTimestampsEXT", call)?;
            let doubt = before.elapsed() / 2;
            Ok::<_, crate::Error>((doubt, before + doubt, ticks[0]))
        };
        let (_, host, device) = read()?.min(read()?).min(read()?);
        Ok((host, device))
    }
}
