//! Cascaded shadow maps: one depth image, a pass for each of its layers, and a sampler that compares. Each cascade is
//! tinted, to show where it ends.

use ashglow::Extent;
use ashglow::draw::Canvas;
use ashglow::glam::camera::rh::{proj::vulkan, view::look_at_mat4};
use ashglow::glam::{Mat4, Vec3};
use ashglow::gpu::*;
use ashglow::window::{self, Input};

const BOXES: &str = "#version 450
    layout(push_constant) uniform Push { mat4 camera; };
    layout(location = 0) out vec3 world;
    const int STRIP[14] = int[](6, 7, 4, 5, 1, 7, 3, 6, 2, 4, 0, 1, 2, 3);
    void main() {
        vec3 corner = vec3(ivec3(STRIP[gl_VertexIndex]) >> ivec3(0, 1, 2) & 1) - vec3(0.5, 0.0, 0.5);
        int box = gl_InstanceIndex;
        vec3 place = vec3(box % 12 - 5.5, 0.0, box / 12 - 5.5) * 5.0;
        bool is_ground = box == 144;
        world = is_ground ? corner * vec3(90, -1, 90) : place + corner * vec3(1, 1 + box * 7 % 5 * 0.6, 1);
        gl_Position = camera * vec4(world, 1.0);
    }";
const LIT: &str = "#version 450
    layout(binding = 0) uniform sampler2DArrayShadow shadows;
    layout(binding = 1) uniform Sun { mat4 cascades[3]; };
    layout(location = 0) in vec3 world;
    layout(location = 0) out vec4 color;
    void main() {
        vec3 normal = normalize(cross(dFdy(world), dFdx(world)));
        vec3 to_sun = -normalize(transpose(cascades[0])[2].xyz);

        // The finest cascade that has this point.
        int cascade = 0;
        vec4 seen = cascades[0] * vec4(world, 1.0);
        while (cascade < 2 && max(abs(seen.x), abs(seen.y)) > 0.99) seen = cascades[++cascade] * vec4(world, 1.0);
        float lit = texture(shadows, vec4(seen.xy * 0.5 + 0.5, cascade, seen.z));

        vec3 paint = vec3(0.65) + 0.2 * vec3(equal(ivec3(cascade), ivec3(0, 1, 2)));
        vec3 light = vec3(0.1, 0.13, 0.2) * (1.5 + 0.5 * normal.y) + lit * max(dot(normal, to_sun), 0.0);
        color = vec4(pow(paint * light, vec3(1.0 / 2.2)), 1.0);
    }";
/// Half the width of each cascade, in metres.
const REACHES: [f32; 3] = [6.0, 18.0, 54.0];

fn main() -> ashglow::Result<()> {
    window::run("Shadows", |device| {
        let vertex = Shader::from_glsl("boxes.vert", Stage::Vertex, BOXES)?;
        let fragment = Shader::from_glsl("lit.frag", Stage::Fragment, LIT)?;
        let desc = GraphicsPipelineDesc {
            topology: Topology::TriangleStrip,
            depth: Some(DepthTest::NEAREST),
            ..GraphicsPipelineDesc::new("lit", &vertex, &fragment)
        };
        let lit = GraphicsPipeline::new(device, &desc)?;
        // The bias keeps a surface from shadowing itself.
        let depth_bias = DepthBias::new(2.0, 2.5);
        let casters = GraphicsPipelineDesc { label: "casters", fragment: None, depth_bias, ..desc };
        let casters = GraphicsPipeline::new(device, &casters)?;
        let desc = ImageDesc::new("shadows", Extent::new(1024, 1024), Format::Depth16);
        let shadows = Image::new(device, &ImageDesc { layers: REACHES.len() as u32, ..desc })?;

        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            let eye = Vec3::new(0.0, 6.0, 25.0);
            let ahead = Vec3::new(-0.3, 0.0, -1.0).normalize();
            let size = canvas.extent().as_vec2();
            let lens = vulkan::perspective(0.9, size.x / size.y, 0.5, 200.0);
            let camera = lens * look_at_mat4(eye, eye.with_y(0.0) + ahead * 14.0, Vec3::Y);

            let to_sun = Vec3::new(1.0, 0.8, 0.5).rotate_y(input.time as f32 * 0.1);
            let cascades = REACHES.map(|reach| {
                let middle = eye.with_y(0.0) + ahead * (4.0 + reach * 0.6);
                let lens = vulkan::orthographic(-reach, reach, -reach, reach, -100.0, 100.0);
                lens * look_at_mat4(middle + to_sun, middle, Vec3::Y)
            });
            let boxes = Draw { instances: 0..145, ..Draw::vertices(14) };
            for (layer, cascade) in (0..).zip(&cascades) {
                let draw = Draw { push: bytemuck::bytes_of(cascade), ..boxes.clone() };
                frame.draw_pass(&casters, &shadows.layer(layer)?, &draw)?;
            }

            let bindings = &[shadows.sampled_with(SamplerDesc::SHADOW), frame.upload::<Mat4>(&cascades)?.into()];
            frame.draw_pass(&lit, canvas, &Draw { bindings, push: bytemuck::bytes_of(&camera), ..boxes })
        })
    })
}
