//! One `VkSwapchainKHR`, with its images and the semaphores that guard them.

use std::sync::Arc;

use ash::{khr, vk};

use super::config::SwapchainConfig;
use crate::error::{Error, Result};
use crate::gpu::command::queue::MOST_FRAMES_IN_FLIGHT;
use crate::gpu::device::logical::Device;
use crate::gpu::device::surface::Surface;
use crate::gpu::device::timeline::PresentSemaphores;
use crate::gpu::format::Format;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::image_desc::{ImageDesc, ImageUsage};

/// One more than the most frames in flight, so that an acquire never has to wait for its semaphore.
const ACQUIRE_SEMAPHORES: usize = MOST_FRAMES_IN_FLIGHT as usize + 1;
/// A hidden window may never be given an image. The frame is then not shown, and the program carries on.
const ACQUIRE_TIMEOUT_NS: u64 = 250_000_000;

struct BinarySemaphore {
    device: Device,
    raw: vk::Semaphore,
}

impl BinarySemaphore {
    fn new(device: &Device) -> Result<Self> {
        // SAFETY: the description is valid on every device.
        let create = |raw: &ash::Device| unsafe { raw.create_semaphore(&Default::default(), None) };
        Ok(Self { device: device.clone(), raw: device.call("vkCreateSemaphore", create)? })
    }
}

impl Drop for BinarySemaphore {
    fn drop(&mut self) {
        // SAFETY: a swapchain waits for the queue before its semaphores are dropped.
        unsafe { self.device.raw().destroy_semaphore(self.raw, None) };
    }
}

struct SwapchainImage {
    image: Image,
    /// The submission that draws the image signals it, and the image's present waits for it. Only acquiring the image
    /// again shows that the present has finished waiting, so there is one for each image, and not for each frame.
    render_finished: BinarySemaphore,
}

struct AcquireSlot {
    /// An acquire signals it, and the submission that draws the image waits for it. Which image that is, is known only
    /// afterwards, so these are taken in turn.
    image_acquired: BinarySemaphore,
    /// The timeline value of the submission that last waited for it.
    free_after: u64,
}

/// An image that has been acquired and not yet presented.
pub(super) struct AcquiredImage {
    pub image: Image,
    pub semaphores: PresentSemaphores,
    index: u32,
}

pub(super) struct RawSwapchain {
    device: Device,
    functions: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    images: Vec<SwapchainImage>,
    acquire_slots: Vec<AcquireSlot>,
    /// The slot of the latest acquire.
    turn: usize,
    /// Whether the driver has said that another swapchain would suit the window better.
    suboptimal: bool,
    _surface: Arc<Surface>,
}

impl RawSwapchain {
    /// `config` must have been chosen for `surface`. `old`, of the same surface, is retired even if this fails.
    pub fn new(device: &Device, surface: &Arc<Surface>, config: &SwapchainConfig, old: Option<Self>) -> Result<Self> {
        let old_handle = old.as_ref().map_or(vk::SwapchainKHR::null(), |old| old.raw);
        let info = config.create_info().surface(surface.raw).old_swapchain(old_handle);
        let functions = khr::swapchain::Device::new(&device.instance().raw, device.raw());
        // SAFETY: every choice is one that the surface offered.
        let raw = device.call("vkCreateSwapchainKHR", |_| unsafe { functions.create_swapchain(&info, None) })?;
        let mut this = Self {
            device: device.clone(),
            functions,
            raw,
            images: Vec::new(),
            acquire_slots: Vec::new(),
            turn: 0,
            suboptimal: false,
            _surface: surface.clone(),
        };

        // SAFETY: the swapchain is alive.
        let handles =
            device.call("vkGetSwapchainImagesKHR", |_| unsafe { this.functions.get_swapchain_images(raw) })?;
        let usage = Some(ImageUsage::TARGET);
        let desc = ImageDesc { usage, ..ImageDesc::new("window", config.extent, config.format) };
        for handle in handles {
            // SAFETY: the image is as described, only `present` uses it, and `Drop` waits for the GPU.
            let image = unsafe { Image::borrowed(device, &desc, ImageUsage::TARGET, handle, None) };
            this.images.push(SwapchainImage { image, render_finished: BinarySemaphore::new(device)? });
        }
        for _ in 0..ACQUIRE_SEMAPHORES {
            this.acquire_slots.push(AcquireSlot { image_acquired: BinarySemaphore::new(device)?, free_after: 0 });
        }
        Ok(this)
    }

    pub fn format(&self) -> Option<Format> {
        self.images.first().map(|first| first.image.format())
    }

    pub fn is_suboptimal(&self) -> bool {
        self.suboptimal
    }

    /// Takes the next image, or nothing if none comes in time. The result must go to `present` or to `abandon`.
    pub fn acquire(&mut self) -> Result<Option<AcquiredImage>> {
        self.turn = (self.turn + 1) % self.acquire_slots.len();
        let slot = &self.acquire_slots[self.turn];
        self.device.wait_for(slot.free_after)?;
        let image_acquired = slot.image_acquired.raw;
        // SAFETY: the swapchain is not retired, and the submission that last waited for the semaphore has finished.
        let result = self.device.call("vkAcquireNextImageKHR", |_| unsafe {
            self.functions.acquire_next_image(self.raw, ACQUIRE_TIMEOUT_NS, image_acquired, vk::Fence::null())
        });
        if let Err(Error::Vulkan { result: vk::Result::TIMEOUT | vk::Result::NOT_READY, .. }) = result {
            return Ok(None);
        }
        // A suboptimal image has been acquired all the same, so it is drawn and presented before the rebuild.
        let (index, suboptimal) = result?;
        self.suboptimal |= suboptimal;
        let SwapchainImage { image, render_finished } = &self.images[index as usize];
        let semaphores = PresentSemaphores { image_acquired, render_finished: render_finished.raw };
        Ok(Some(AcquiredImage { image: image.clone(), semaphores, index }))
    }

    /// Returns the latest image to the window.
    ///
    /// # Safety
    /// The submission with the timeline value `submission` must have the image's semaphores, and leave it in
    /// `PRESENT_SRC_KHR`.
    pub unsafe fn present(&mut self, acquired: AcquiredImage, submission: u64) -> Result<()> {
        self.acquire_slots[self.turn].free_after = submission;
        let waits = [acquired.semaphores.render_finished];
        let swapchains = [self.raw];
        let indices = [acquired.index];
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the queue is locked, and the caller vouches for the semaphore and the layout.
        let present = |queue: vk::Queue| unsafe { self.functions.queue_present(queue, &info) };
        self.suboptimal |= self.device.call("vkQueuePresentKHR", |_| self.device.with_queue(present))?;
        Ok(())
    }

    /// Gives up on an image. It never comes back, so the swapchain must be made again.
    ///
    /// # Safety
    /// No submission may have the image's semaphores.
    pub unsafe fn abandon(&mut self, acquired: AcquiredImage) {
        // SAFETY: the acquire's signal is pending, and by the caller's promise nothing else waits for it.
        unsafe { self.device.consume_signal(acquired.semaphores.image_acquired) };
    }
}

impl Drop for RawSwapchain {
    fn drop(&mut self) {
        // No fence covers a present, so an idle queue is the only sign that the semaphores are free.
        self.device.wait_until_idle();
        // The views go before the images that they show.
        self.images.clear();
        // SAFETY: nothing uses the images any more.
        unsafe { self.functions.destroy_swapchain(self.raw, None) };
    }
}
