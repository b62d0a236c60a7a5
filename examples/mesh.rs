//! Depth-tested 3D cubes, drawn with the backend alone.

use ashglow::draw::Canvas;
use ashglow::glam::{Mat4, Vec3, Vec4};
use ashglow::gpu::*;
use ashglow::window::{self, Input};

const VERTEX: &str = "#version 450
    layout(push_constant) uniform Push { mat4 camera; };
    layout(location = 0) in vec3 corner;
    layout(location = 0) out vec3 color;
    void main() {
        color = corner + 0.5;
        gl_Position = camera * vec4(corner + vec3(gl_InstanceIndex - 1, 0, 0) * 1.4, 1);
    }";
const FRAGMENT: &str = "#version 450
    layout(location = 0) in vec3 color;
    layout(location = 0) out vec4 pixel;
    void main() { pixel = vec4(color, 1); }";
const STRIP: [u16; 14] = [6, 7, 4, 5, 1, 7, 3, 6, 2, 4, 0, 1, 2, 3];

fn main() -> ashglow::Result<()> {
    window::run("Mesh", |device| {
        let vertex = Shader::from_glsl("cube.vert", Stage::Vertex, VERTEX)?;
        let fragment = Shader::from_glsl("cube.frag", Stage::Fragment, FRAGMENT)?;
        let desc = GraphicsPipelineDesc {
            vertex_layouts: &[VertexLayout::vertices(&[VertexFormat::Vec3])],
            topology: Topology::TriangleStrip,
            depth: Some(DepthTest::NEAREST),
            ..GraphicsPipelineDesc::new("cubes", &vertex, &fragment)
        };
        let pipeline = GraphicsPipeline::new(device, &desc)?;
        let corners: [[f32; 3]; 8] = std::array::from_fn(|i| [0, 1, 2].map(|axis| (i >> axis & 1) as f32 - 0.5));
        let corners = Buffer::with_data(device, "corners", &corners)?;
        let strip = Buffer::with_data(device, "strip", &STRIP)?;

        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            // A perspective lens with its near plane at 0.1, looking along z with y down, as Vulkan does.
            let size = canvas.extent().as_vec2();
            let lens =
                Mat4::from_cols(Vec4::X * 2.0 * size.y / size.x, Vec4::Y * 2.0, Vec4::Z + Vec4::W, Vec4::Z * -0.1);
            let turn = Mat4::from_rotation_x(0.5) * Mat4::from_rotation_y(input.time as f32 + 0.6);
            let camera = lens * Mat4::from_translation(Vec3::Z * 5.0) * turn;
            let draw = Draw {
                instances: 0..3,
                vertex_buffers: &[(&corners).into()],
                indices: Some(Indices::U16((&strip).into())),
                push: bytemuck::bytes_of(&camera),
                ..Draw::vertices(STRIP.len() as u32)
            };
            let uses = &[Use::vertices(&corners), Use::indices(&strip)];
            frame.pass(&PassDesc { uses, ..PassDesc::new("cubes", canvas) }, |pass| pass.draw(&pipeline, &draw))
        })
    })
}
