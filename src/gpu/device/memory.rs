//! Device memory, from gpu-allocator.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};
use parking_lot::Mutex;

use super::logical::Device;
use crate::error::{Error, Result};

/// Blocks start small, so that a small program stays small, and double up to the second size.
const BLOCK_BYTES: (u64, u64) = (8 << 20, 128 << 20);

#[derive(Default)]
pub(in crate::gpu) struct Heap {
    allocator: Mutex<Option<Allocator>>,
    in_use: AtomicU64,
}

impl Heap {
    pub fn open(&self, instance: &ash::Instance, device: &ash::Device, physical: vk::PhysicalDevice) -> Result<()> {
        let (first, largest) = BLOCK_BYTES;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(first, first)
                .with_max_device_memblock_size(largest)
                .with_max_host_memblock_size(largest),
        });
        *self.allocator.lock() = Some(allocator.map_err(|error| Error::NoDevice(error.to_string()))?);
        Ok(())
    }

    /// Frees the allocator's blocks, which must happen before the device is destroyed.
    pub fn close(&mut self) {
        *self.allocator.get_mut() = None;
    }

    pub fn in_use(&self) -> u64 {
        self.in_use.load(Ordering::Relaxed)
    }
}

/// The memory of one image or buffer. Its owner destroys the Vulkan object first.
pub(in crate::gpu) struct Memory {
    device: Device,
    pub allocation: Allocation,
}

impl Memory {
    /// `linear` is true for buffers and false for images, which some devices must keep on separate pages.
    pub fn new(
        device: &Device,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        let heap = &device.0.heap;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = device.call("vkAllocateMemory", |_| match heap.allocator.lock().as_mut() {
            Some(allocator) => allocator.allocate(&desc).map_err(|error| match error {
                AllocationError::OutOfMemory => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
                // The allocator reports the host's memory running out as an internal error.
                AllocationError::Internal(_) => vk::Result::ERROR_OUT_OF_HOST_MEMORY,
                AllocationError::FailedToMap(_) => vk::Result::ERROR_MEMORY_MAP_FAILED,
                _ => vk::Result::ERROR_UNKNOWN,
            }),
            None => Err(vk::Result::ERROR_INITIALIZATION_FAILED),
        });
        let allocation = allocation.map_err(|error| match error {
            Error::OutOfMemory(_) => Error::OutOfMemory(format!("allocating {} bytes for '{name}'", requirements.size)),
            other => other,
        })?;
        heap.in_use.fetch_add(allocation.size(), Ordering::Relaxed);
        Ok(Self { device: device.clone(), allocation })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let heap = &self.device.0.heap;
        heap.in_use.fetch_sub(self.allocation.size(), Ordering::Relaxed);
        if let Some(allocator) = heap.allocator.lock().as_mut() {
            // It fails only for an allocation of another allocator.
            let _ = allocator.free(std::mem::take(&mut self.allocation));
        }
    }
}
