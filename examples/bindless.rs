//! Hundreds of separate textures, of many sizes, in one draw: each instance indexes a table of them.

use ashglow::draw::Canvas;
use ashglow::glam::{Vec2, Vec3};
use ashglow::gpu::*;
use ashglow::window::{self, Input};
use ashglow::{Bitmap, Extent};

const VERTEX: &str = "
    layout(push_constant) uniform Push { uvec2 grid; float time; };
    layout(location = 0) out vec2 uv;
    layout(location = 1) flat out uint index;
    void main() {
        index = gl_InstanceIndex;
        uv = vec2(gl_VertexIndex / 2, gl_VertexIndex % 2);
        vec2 cell = vec2(index % grid.x, index / grid.x);
        float size = 0.85 + 0.1 * sin(2 * time + 0.4 * (cell.x + cell.y));
        gl_Position = vec4((cell + 0.5 + (uv - 0.5) * size) / grid * 2 - 1, 0, 1);
    }";
const FRAGMENT: &str = "
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) uniform sampler2D textures[];
    layout(location = 0) in vec2 uv;
    layout(location = 1) flat in uint index;
    layout(location = 0) out vec4 color;
    // The GPU may shade pixels of several instances together, so the index is not uniform.
    void main() { color = texture(textures[nonuniformEXT(index)], uv); }";
const GRID: [u32; 2] = [24, 14];

/// A flower whose size, petals and hue all follow from its number.
fn flower(number: u32) -> Bitmap {
    let side = 16 << (number % 3);
    let petals = (3 + number % 7) as f32;
    let hue = Vec3::new(0.0, 2.1, 4.2) + number as f32 * 0.02;
    let color = hue.map(f32::cos) * 0.4 + 0.6;
    Bitmap::from_fn(Extent::new(side, side), |x, y| {
        let place = (Vec2::new(x as f32, y as f32) + 0.5) / side as f32 * 2.0 - 1.0;
        let edge = 0.65 + 0.3 * (petals * place.to_angle()).cos();
        let cover = ((edge - place.length()) * side as f32 / 2.0).clamp(0.15, 1.0);
        (color * cover).extend(1.0).to_array().map(|level| (level * 255.0) as u8)
    })
}

fn main() -> ashglow::Result<()> {
    let outcome = window::run("Bindless", |device| {
        let count = GRID[0] * GRID[1];
        let images = (0..count).map(|number| Image::from_bitmap(device, "flower", &flower(number)));
        let table = TextureTable::new(device, "flowers", &images.collect::<ashglow::Result<Vec<_>>>()?)?;
        let vertex = Shader::from_glsl("flowers.vert", Stage::Vertex, VERTEX)?;
        let fragment = Shader::from_glsl("flowers.frag", Stage::Fragment, FRAGMENT)?;
        let plain = GraphicsPipelineDesc::new("flowers", &vertex, &fragment);
        let pipeline =
            GraphicsPipeline::new(device, &GraphicsPipelineDesc { topology: Topology::TriangleStrip, ..plain })?;

        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            let push = [GRID[0], GRID[1], (input.time as f32).to_bits()];
            let draw = Draw {
                instances: 0..count,
                bindings: &[Binding::Table(&table)],
                push: bytemuck::bytes_of(&push),
                ..Draw::vertices(4)
            };
            frame.draw_pass(&pipeline, canvas, &draw)
        })
    });
    // Descriptor indexing is optional in Vulkan 1.3. A program that must run without it needs an atlas or an array
    // image.
    if let Err(ashglow::Error::Unsupported(why)) = &outcome {
        println!("This device cannot run the example: {why}");
        return Ok(());
    }
    outcome
}
