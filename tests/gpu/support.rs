//! Opens a validated device for a test, and fails the test on any message or leak.

use ashglow::draw::{Canvas, CanvasDesc, DrawPath, Painter, Scene, Texture, TextureDesc};
use ashglow::gpu::ash::vk;
use ashglow::gpu::*;
use ashglow::{Bitmap, Extent, Misuse, Result};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];

pub struct Gpu {
    pub device: Device,
    pub queue: Queue,
    pub painter: Painter,
}

/// With `ASHGLOW_TEST_STRICT` set, every test runs on a device that offers as little as Vulkan allows.
pub fn restrictions() -> Restrictions {
    if std::env::var_os("ASHGLOW_TEST_STRICT").is_none() {
        return Restrictions::default();
    }
    Restrictions {
        guaranteed_limits: true,
        without_format: Some(vk::Format::D24_UNORM_S8_UINT),
        without_integer_samples: true,
        timestamp_bits: Some(36),
        kind: None,
    }
}

pub fn with_gpu(test: impl FnOnce(&mut Gpu) -> Result<()>) {
    with_restricted_gpu(restrictions(), test);
}

pub fn with_restricted_gpu(restrictions: Restrictions, test: impl FnOnce(&mut Gpu) -> Result<()>) {
    with_device(restrictions, |device| {
        let (queue, painter) = (Queue::new(device, &QueueDesc::default())?, Painter::new(device)?);
        test(&mut Gpu { device: device.clone(), queue, painter })
    });
}

pub fn with_device(restrictions: Restrictions, test: impl FnOnce(&Device) -> Result<()>) {
    let device = Device::new(&DeviceDesc { validate: true, restrictions, ..Default::default() }).unwrap();
    let log = device.validation();
    let result = test(&device);
    let leaked = device.memory_in_use();
    drop(device);
    if let Err(error) = log.check().and(result) {
        panic!("{error}");
    }
    assert_eq!(leaked, 0, "bytes of device memory leaked");
    assert!(log.is_last(), "something still holds the device");
}

/// A canvas as it was read back. The colours are premultiplied.
#[derive(Debug, PartialEq)]
pub struct Picture {
    pub extent: Extent,
    pub colors: Vec<[u8; 4]>,
    pub ids: Vec<i32>,
}

impl Picture {
    pub fn color(&self, x: u32, y: u32) -> [u8; 4] {
        self.colors[(y * self.extent.width + x) as usize]
    }

    pub fn id(&self, x: u32, y: u32) -> i32 {
        self.ids[(y * self.extent.width + x) as usize]
    }
}

impl Gpu {
    /// Records one frame and submits it.
    pub fn frame<T>(&mut self, record: impl FnOnce(&mut Frame) -> Result<T>) -> Result<T> {
        let mut frame = self.queue.begin_frame()?;
        let value = record(&mut frame)?;
        frame.submit()?;
        Ok(value)
    }

    pub fn read<T: bytemuck::Pod>(&mut self, image: &Image) -> Result<Vec<T>> {
        self.frame(|frame| frame.read_image(image))?.values()
    }

    pub fn image(&self, label: &str, width: u32, height: u32, format: Format) -> Result<Image> {
        Image::new(&self.device, &ImageDesc::new(label, Extent::new(width, height), format))
    }

    /// An image of one pixel.
    pub fn pixel(&mut self, color: [u8; 4]) -> Image {
        let image = self.image("pixel", 1, 1, Format::Rgba8).unwrap();
        self.frame(|frame| frame.clear(&image, Clear::Float(color.map(|level| f32::from(level) / 255.0)))).unwrap();
        image
    }

    pub fn framebuffer(&self, width: u32, height: u32, attachments: &[Format]) -> Result<Framebuffer> {
        let desc = FramebufferDesc { attachments, ..FramebufferDesc::new("target", Extent::new(width, height)) };
        Framebuffer::new(&self.device, &desc)
    }

    /// A canvas with ids and depth-stencil.
    pub fn canvas(&self, width: u32, height: u32) -> Result<Canvas> {
        Canvas::new(
            &self.device,
            &CanvasDesc { ids: true, depth_stencil: true, ..CanvasDesc::new(Extent::new(width, height)) },
        )
    }

    /// A full-screen pipeline from the GLSL after the `#version` line.
    pub fn fullscreen(&self, source: &str) -> Result<GraphicsPipeline> {
        GraphicsPipeline::fullscreen(&self.device, "test", &glsl(Stage::Fragment, source))
    }

    pub fn compute(&self, source: &str) -> Result<ComputePipeline> {
        ComputePipeline::new(&self.device, &ComputePipelineDesc::new("test", &glsl(Stage::Compute, source)))
    }

    /// The value of `vec4(arguments)` in a fragment shader that has these declarations.
    pub fn evaluate(&mut self, declarations: &str, arguments: &str, bindings: &[Binding]) -> Result<[f32; 4]> {
        let main = format!("layout(location = 0) out vec4 value; void main() {{ value = vec4({arguments}); }}");
        let pipeline = self.fullscreen(&format!("{declarations}\n{main}"))?;
        let target = self.image("value", 1, 1, Format::Rgba32Float)?;
        self.frame(|frame| frame.fullscreen_pass(&pipeline, &target, bindings, &[]))?;
        Ok(self.read(&target)?[0])
    }

    /// A nearest-sampled texture of one colour.
    pub fn solid(&mut self, width: u32, height: u32, color: [u8; 4]) -> Result<Texture> {
        self.painter.add_texture_with(&Bitmap::from_fn(Extent::new(width, height), |_, _| color), &TextureDesc::NEAREST)
    }

    /// Draws to an RGBA8 canvas, and reads it back.
    pub fn draw(&mut self, canvas: &Canvas, scene: &Scene) -> Result<Picture> {
        let mut frame = self.queue.begin_frame()?;
        self.painter.draw(&mut frame, canvas, scene)?;
        let colors = frame.read_image(canvas.color())?;
        let ids = canvas.ids().map(|ids| frame.read_image(ids)).transpose()?;
        frame.submit()?;
        let ids = ids.map_or(Ok(Vec::new()), |ids| ids.values())?;
        Ok(Picture { extent: canvas.extent(), colors: colors.values()?, ids })
    }

    /// Runs `test` once for each way in which the painter can draw.
    pub fn on_each_path(&mut self, mut test: impl FnMut(&mut Gpu) -> Result<()>) -> Result<()> {
        for path in [DrawPath::Raster, DrawPath::Compute] {
            // The harness shows this only if the test fails.
            println!("drawing by {path:?}");
            self.painter.set_path(path);
            test(self)?;
        }
        self.painter.set_path(DrawPath::Auto);
        Ok(())
    }
}

pub fn glsl(stage: Stage, source: &str) -> Shader {
    Shader::from_glsl("test.glsl", stage, &format!("#version 450\n{source}")).unwrap_or_else(|error| panic!("{error}"))
}

pub const ADD_ONE: &str = "layout(binding = 0) uniform isampler2D before; layout(location = 0) out int after;
                       void main() { after = texelFetch(before, ivec2(0), 0).r + 1; }";

/// One step of a ring of ids through a pipeline of [`ADD_ONE`].
pub fn count_up(frame: &mut Frame, ring: &PingPong, pipeline: &GraphicsPipeline) -> Result<()> {
    let step = ring.advance(frame);
    let draw = Draw { bindings: &[step.previous().sampled()], ..Draw::vertices(3) };
    let desc = PassDesc { uses: &[Use::sampled(step.previous())], ..PassDesc::new("step", step.target()) };
    frame.pass(&desc, |pass| pass.draw(pipeline, &draw))
}

pub fn bitmap(width: u32, pixels: &[[u8; 4]]) -> Bitmap {
    Bitmap::new(Extent::new(width, pixels.len() as u32 / width), pixels.to_vec()).unwrap()
}

/// The value of `result` if the device has all of `features`. Otherwise it must be a refusal that names a missing one.
#[track_caller]
pub fn unless_refused<T>(device: &Device, features: &[Feature], result: Result<T>) -> Option<T> {
    let missing: Vec<String> = features.iter().filter(|&&each| !device.has(each)).map(Feature::to_string).collect();
    match result {
        Ok(value) if missing.is_empty() => Some(value),
        Ok(_) => panic!("the call succeeded without {missing:?}"),
        Err(ashglow::Error::Unsupported(why)) if missing.iter().any(|name| why.contains(name)) => None,
        Err(error) => panic!("without {missing:?}: {error}"),
    }
}

/// Asserts that `result` is this misuse, and that its message has each of `words`.
#[track_caller]
pub fn assert_misuse<T>(result: Result<T>, kind: Misuse, words: &[&str]) {
    let Err(error) = result else { panic!("expected {kind:?}, but the call succeeded") };
    assert_eq!(error.misuse(), Some(kind), "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is not in: {error}");
    }
}

#[track_caller]
pub fn assert_near(got: [u8; 4], wanted: [u8; 4], levels: u8) {
    assert!(
        got.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= levels),
        "{got:?} is not within {levels} of {wanted:?}"
    );
}
