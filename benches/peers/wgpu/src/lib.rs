//! What the sprite peer and the pass benchmarks share.

use wgpu::*;

/// Opens the fastest Vulkan device, and names it on standard error.
pub fn open_device() -> (Device, Queue) {
    open_device_with(&Default::default())
}

pub fn open_device_with(desc: &DeviceDescriptor<'_>) -> (Device, Queue) {
    let instance = Instance::new(InstanceDescriptor {
        backends: Backends::VULKAN,
        ..InstanceDescriptor::new_without_display_handle()
    });
    let options = RequestAdapterOptions { power_preference: PowerPreference::HighPerformance, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options)).expect("a Vulkan adapter");
    eprintln!("device: {}, {}", adapter.get_info().name, adapter.get_info().driver_info);
    pollster::block_on(adapter.request_device(desc)).expect("a device")
}

pub fn texture(width: u32, height: u32, format: TextureFormat, usage: TextureUsages) -> TextureDescriptor<'static> {
    TextureDescriptor {
        label: None,
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

pub fn buffer(device: &Device, size: usize, usage: BufferUsages) -> Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false })
}

pub fn wait(device: &Device) {
    device.poll(PollType::wait_indefinitely()).expect("wait for the GPU");
}

/// The texture's rows, which may be padded.
pub fn read_back(device: &Device, queue: &Queue, texture: &Texture) -> Vec<u8> {
    let texel_size = texture.format().block_copy_size(None).expect("a colour format");
    let pitch = (texture.width() * texel_size).next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = &buffer(device, (pitch * texture.height()) as usize, BufferUsages::MAP_READ);
    let layout = TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(texture.as_image_copy(), TexelCopyBufferInfo { buffer, layout }, texture.size());
    queue.submit([encoder.finish()]);
    buffer.map_async(MapMode::Read, .., |result| result.expect("map the frame"));
    wait(device);
    buffer.get_mapped_range(..).expect("the frame is mapped").to_vec()
}
