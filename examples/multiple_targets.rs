//! One pass writes three attachments of different formats, each in its own way, and all are read back.

use ashglow::Extent;
use ashglow::gpu::*;

const FRAGMENT: &str = "#version 450
layout(location = 0) out vec4 color;
layout(location = 1) out float heat;
layout(location = 2) out int id;

void main() {
    color = vec4(0.5, 0.25, 0.0, 0.5);
    heat = 100.0;
    id = int(gl_FragCoord.x);
}";

fn main() -> ashglow::Result<()> {
    let device = Device::new(&DeviceDesc::default())?;
    let mut queue = Queue::new(&device, &QueueDesc::default())?;
    let warm = Attachment { clear: Some(Clear::Float([20.0; 4])), ..Format::R16Float.into() };
    let attachments = &[Format::Rgba8.into(), warm, Format::R32Sint.into()];
    let desc = FramebufferDesc { attachments, ..FramebufferDesc::new("surfaces", Extent::new(4, 1)) };
    let target = Framebuffer::new(&device, &desc)?;

    let (vertex, fragment) = (Shader::fullscreen()?, Shader::from_glsl("surfaces.frag", Stage::Fragment, FRAGMENT)?);
    let outputs = &[Output::blended(Blend::OVER), Output::blended(Blend::ADD), Output::REPLACE];
    let desc = GraphicsPipelineDesc { outputs, ..GraphicsPipelineDesc::new("surfaces", &vertex, &fragment) };
    let pipeline = GraphicsPipeline::new(&device, &desc)?;

    let mut frame = queue.begin_frame()?;
    let twice = Draw { instances: 0..2, ..Draw::vertices(3) };
    frame.pass(&PassDesc::new("surfaces", &target), |pass| pass.draw(&pipeline, &twice))?;
    let [color, heat, ids] = [0, 1, 2].map(|index| frame.read_image(&target.colors()[index]));
    frame.submit()?;
    println!("colour, laid over itself: {:?}", color?.values::<[u8; 4]>()?[0]);
    println!("heat, added twice to 20: {}", heat?.floats()?[0][0]);
    println!("ids, replaced: {:?}", ids?.values::<i32>()?);
    Ok(())
}
