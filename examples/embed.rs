//! An application with its own ash device and image has ashglow draw into that image.
#![expect(unsafe_code, reason = "raw Vulkan is the point")]

use ashglow::draw::{Painter, Scene, Sprite};
use ashglow::gpu::ash::{self, vk};
use ashglow::gpu::{Access, Device, Format, Image, ImageDesc, ImageUsage, Queue, QueueDesc, RawDevice};
use ashglow::{Color, Extent};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// ashglow's part. Everything that it makes is gone when it returns.
unsafe fn draw_into(handles: RawDevice, raw: vk::Image) -> Result<()> {
    let usage = Some(ImageUsage::TARGET | ImageUsage::SAMPLED);
    let desc = ImageDesc { usage, ..ImageDesc::new("theirs", Extent::new(64, 64), Format::Rgba8) };
    // SAFETY: `main` made the device and the image as these calls ask, and destroys them only afterwards.
    let (image, device) =
        unsafe { Device::adopt(handles).map(|device| (Image::adopt(&device, &desc, raw, None), device))? };
    let (image, mut queue, mut painter) = (image?, Queue::new(&device, &QueueDesc::default())?, Painter::new(&device)?);
    let mut scene = Scene::new(Color::BLACK);
    scene.sprite(Sprite::rounded_box([64.0, 64.0], 32.0, 0.0).tint(Color::hex(0xff8552)));

    let mut frame = queue.begin_frame()?;
    painter.draw(&mut frame, &image, &scene)?;
    let picture = frame.read_image(&image)?;
    // Hands the image back, ready for the application's own shaders.
    let (stages, mask) = (vk::PipelineStageFlags2::FRAGMENT_SHADER, vk::AccessFlags2::SHADER_SAMPLED_READ);
    let texture = Access::new(stages, mask, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
    // SAFETY: the image can be sampled, and no command is recorded.
    unsafe { frame.raw_pass("hand back", &[((&image).into(), texture)], |_, _| ()) }?;
    frame.submit()?;
    assert_eq!(picture.bitmap()?.get(32, 32), Some([0xff, 0x85, 0x52, 0xff]));
    print!("{}", queue.last_frame());
    Ok(())
}

/// The application's part.
fn main() -> Result<()> {
    // SAFETY: each object is made from valid ones before it, and they are destroyed in reverse once the GPU is idle.
    unsafe {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("there is no Vulkan device")?;
        let (features, mut features12, mut features13) = Device::required_features();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(0).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&features);
        let device =
            instance.create_device(physical, &info.push_next(&mut features12).push_next(&mut features13), None)?;

        type Usage = vk::ImageUsageFlags;
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(vk::Format::R8G8B8A8_UNORM);
        let info = info.extent(vk::Extent3D { width: 64, height: 64, depth: 1 }).mip_levels(1).array_layers(1);
        let usage = Usage::COLOR_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let image = device.create_image(&info.samples(vk::SampleCountFlags::TYPE_1).usage(usage), None)?;
        let needs = device.get_image_memory_requirements(image);
        let info = vk::MemoryAllocateInfo::default().memory_type_index(needs.memory_type_bits.trailing_zeros());
        let memory = device.allocate_memory(&info.allocation_size(needs.size), None)?;
        device.bind_image_memory(image, memory, 0)?;

        let (queue_family, queue) = (0, device.get_device_queue(0, 0));
        let (instance_copy, device_copy) = (instance.clone(), device.clone());
        let handles = RawDevice {
            entry: entry.clone(),
            instance: instance_copy,
            physical,
            device: device_copy,
            queue_family,
            queue,
        };
        let drawn = draw_into(handles, image);

        device.destroy_image(image, None);
        device.free_memory(memory, None);
        device.destroy_device(None);
        instance.destroy_instance(None);
        drawn
    }
}
