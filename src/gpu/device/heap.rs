//! Device memory, from gpu-allocator, and when it goes back to the driver.
//!
//! gpu-allocator frees a block once it is empty, unless it is the last of its memory type. Blocks are therefore small,
//! and large allocations have blocks of their own, so that no small resource keeps a large, dead one's memory.

use ash::prelude::VkResult;
use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use crate::error::{Error, Result};
use crate::gpu::idle::{IdleClock, Moment, Patience};

const MIB: u64 = 1 << 20;
/// An allocation of this size or more is large.
const LARGE_BYTES: u64 = MIB;
/// The least that gpu-allocator allows. It searches all the gaps in a block, so this also bounds an allocation's time.
const SMALL_BLOCK_BYTES: u64 = 4 * MIB;
/// Anything larger is a `vkAllocateMemory` of its own. The 4,096 of those that Vulkan guarantees then hold 32 GiB.
const LARGE_BLOCK_BYTES: u64 = 16 * MIB;

/// The most that is kept for reuse: enough for the readbacks and staging buffers of a few frames of 4K video.
const MOST_SPARE_BYTES: u64 = 128 * MIB;
/// A fall in the memory held that makes it worth asking the C heap to return its free pages.
const WORTH_RELEASING_BYTES: u64 = 8 * MIB;

/// What an image or a buffer asks of its memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::gpu) struct MemoryRequest {
    pub size: u64,
    pub alignment: u64,
    pub memory_type_bits: u32,
    pub location: MemoryLocation,
    /// True for buffers and false for images, which some devices must keep on separate pages.
    pub linear: bool,
}

impl MemoryRequest {
    pub fn new(requirements: vk::MemoryRequirements, location: MemoryLocation, linear: bool) -> Self {
        let vk::MemoryRequirements { size, alignment, memory_type_bits } = requirements;
        Self { size, alignment, memory_type_bits, location, linear }
    }

    fn is_large(&self) -> bool {
        self.size >= LARGE_BYTES
    }
}

/// A large allocation whose resource is gone. A readback or an upload on every frame asks for the same again, and is
/// spared `vkAllocateMemory` and its page faults.
struct Spare {
    request: MemoryRequest,
    allocation: Allocation,
    idle: IdleClock,
}

pub(super) struct Heap {
    small: Allocator,
    large: Allocator,
    /// Oldest first.
    spares: Vec<Spare>,
    /// The bytes that resources have.
    in_use: u64,
    /// The bytes that resources and spares have, and the most that they have had since `trim` last reported a fall.
    held: u64,
    peak_held: u64,
    below_peak: IdleClock,
}

impl Heap {
    pub fn new(instance: &ash::Instance, device: &ash::Device, physical_device: vk::PhysicalDevice) -> Result<Self> {
        let allocator = |block_bytes: u64| {
            let desc = AllocatorCreateDesc {
                instance: instance.clone(),
                device: device.clone(),
                physical_device,
                debug_settings: Default::default(),
                buffer_device_address: false,
                allocation_sizes: AllocationSizes::new(block_bytes, block_bytes),
            };
            Allocator::new(&desc).map_err(|error| Error::NoDevice(error.to_string()))
        };
        Ok(Self {
            small: allocator(SMALL_BLOCK_BYTES)?,
            large: allocator(LARGE_BLOCK_BYTES)?,
            spares: Vec::new(),
            in_use: 0,
            held: 0,
            peak_held: 0,
            below_peak: IdleClock::default(),
        })
    }

    pub fn in_use(&self) -> u64 {
        self.in_use
    }

    /// The bytes of every block, free or not.
    pub fn reserved(&self) -> u64 {
        self.small.capacity() + self.large.capacity()
    }

    pub fn allocate(&mut self, name: &str, request: MemoryRequest) -> VkResult<Allocation> {
        let allocation = match self.spares.iter().rposition(|spare| spare.request == request) {
            Some(index) => self.spares.remove(index).allocation,
            None => self.allocate_new(name, request).or_else(|_| {
                self.free_spares_beyond(0);
                self.allocate_new(name, request)
            })?,
        };
        self.in_use += request.size;
        Ok(allocation)
    }

    /// Takes back what `allocate` returned for `request`. The GPU must have finished with it.
    pub fn release(&mut self, request: MemoryRequest, allocation: Allocation) {
        self.in_use -= request.size;
        if request.is_large() && request.size <= MOST_SPARE_BYTES {
            self.spares.push(Spare { request, allocation, idle: IdleClock::default() });
            self.free_spares_beyond(MOST_SPARE_BYTES);
        } else {
            self.free(request, allocation);
        }
    }

    /// Notes one frame, and frees the spares that nothing has asked for. Returns true, once, when much less is held
    /// than was, and has not been needed for a while.
    pub fn trim(&mut self, now: Moment) -> bool {
        let held_before = self.held;
        for index in (0..self.spares.len()).rev() {
            if self.spares[index].idle.has_run_out(false, now, Patience::SHORT) {
                self.free_spare(index);
            }
        }
        // The spares have had their wait already.
        let freed_spares = held_before - self.held >= WORTH_RELEASING_BYTES;
        let near_peak = self.peak_held - self.held < WORTH_RELEASING_BYTES;
        let has_fallen = self.below_peak.has_run_out(near_peak, now, Patience::SHORT) || freed_spares;
        if has_fallen {
            self.peak_held = self.held;
        }
        has_fallen
    }

    fn allocator(&mut self, request: MemoryRequest) -> &mut Allocator {
        if request.is_large() { &mut self.large } else { &mut self.small }
    }

    fn allocate_new(&mut self, name: &str, request: MemoryRequest) -> VkResult<Allocation> {
        let MemoryRequest { size, alignment, memory_type_bits, location, linear } = request;
        let desc = AllocationCreateDesc {
            name,
            requirements: vk::MemoryRequirements { size, alignment, memory_type_bits },
            location,
            linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let allocation = self.allocator(request).allocate(&desc).map_err(|error| match error {
            AllocationError::OutOfMemory => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
            // The allocator reports the host's memory running out as an internal error, and its address space running
            // out as a failure to map.
            AllocationError::Internal(_) | AllocationError::FailedToMap(_) => vk::Result::ERROR_OUT_OF_HOST_MEMORY,
            _ => vk::Result::ERROR_UNKNOWN,
        })?;
        self.held += size;
        self.peak_held = self.peak_held.max(self.held);
        Ok(allocation)
    }

    fn free(&mut self, request: MemoryRequest, allocation: Allocation) {
        self.held -= request.size;
        // It fails only for an allocation of another allocator.
        let _ = self.allocator(request).free(allocation);
    }

    fn free_spare(&mut self, index: usize) {
        let spare = self.spares.remove(index);
        self.free(spare.request, spare.allocation);
    }

    fn free_spares_beyond(&mut self, bytes: u64) {
        while self.held - self.in_use > bytes {
            self.free_spare(0);
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // The allocator would report them as leaks.
        self.free_spares_beyond(0);
    }
}
