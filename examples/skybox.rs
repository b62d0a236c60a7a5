//! A cube map that is drawn face by face, given mip levels, and then seen as the sky and in three metal balls. The
//! rougher a ball, the smaller the level that it reflects.

use ashglow::draw::Canvas;
use ashglow::glam::{Mat3, Mat4, Vec3};
use ashglow::gpu::*;
use ashglow::window::{self, Input};

const SKY: &str = "#version 450
    layout(push_constant) uniform Push { mat4 face; };
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 light;
    void main() {
        vec3 to = normalize(mat3(face) * vec3(uv * 2.0 - 1.0, 1.0));
        vec3 air = mix(vec3(1.0, 0.6, 0.35), vec3(0.05, 0.2, 0.7), sqrt(max(to.y, 0.0)));
        float sun = 8.0 * smoothstep(0.996, 0.998, dot(to, normalize(vec3(0.5, 0.3, 1.0))));
        vec2 tile = floor(to.xz / to.y * 2.0);
        vec3 ground = mix(air, vec3(0.03 + 0.2 * mod(tile.x + tile.y, 2.0)), smoothstep(0.0, 0.3, -to.y));
        light = vec4(to.y < -0.001 ? ground : air + sun, 1.0);
    }";
const VIEW: &str = "#version 450
    layout(binding = 0) uniform samplerCube sky;
    layout(push_constant) uniform Push { mat4 camera; };
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() {
        vec3 eye = camera[3].xyz;
        vec3 ray = normalize(mat3(camera) * vec3(uv * 2.0 - 1.0, 1.0));
        vec3 light = textureLod(sky, ray, 0.0).rgb;
        float nearest = 1e9;
        for (int ball = 0; ball < 3; ball++) {
            vec3 from_center = eye - vec3(2.4 * (ball - 1), 0.0, 0.0);
            float along = -dot(from_center, ray);
            float inside = 1.0 + along * along - dot(from_center, from_center);
            if (inside > 0.0 && along < nearest) {
                nearest = along;
                vec3 normal = from_center + ray * (along - sqrt(inside));
                light = 0.7 * textureLod(sky, reflect(ray, normal), 1.0 + 2.5 * ball).rgb;
            }
        }
        color = vec4(pow(light, vec3(1.0 / 2.2)), 1.0);
    }";

/// For each layer of a cube map, the directions of its right, its bottom and its middle.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::NEG_Z, Vec3::NEG_Y, Vec3::X],
    [Vec3::Z, Vec3::NEG_Y, Vec3::NEG_X],
    [Vec3::X, Vec3::Z, Vec3::Y],
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::X, Vec3::NEG_Y, Vec3::Z],
    [Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z],
];

fn main() -> ashglow::Result<()> {
    window::run("Skybox", |device| {
        let paint = Shader::from_glsl("sky.frag", Stage::Fragment, SKY)?;
        let paint = GraphicsPipeline::fullscreen(device, "sky", &paint)?;
        let view = Shader::from_glsl("view.frag", Stage::Fragment, VIEW)?;
        let view = GraphicsPipeline::fullscreen(device, "view", &view)?;
        let sky = Image::new(device, &ImageDesc::cube("sky", 1024, Format::Rgba16Float).mipmapped())?;

        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            if frame.number() == 1 {
                for (layer, [right, down, middle]) in (0..).zip(FACES) {
                    let face = Mat4::from_mat3(Mat3::from_cols(right, down, middle));
                    frame.fullscreen_pass(&paint, &sky.level(0)?.layer(layer)?, &[], bytemuck::bytes_of(&face))?;
                }
                frame.generate_mipmaps(&sky)?;
            }

            let size = canvas.extent().as_vec2();
            let lens = Mat4::from_scale(Vec3::new(0.5 * size.x / size.y, -0.5, 1.0));
            let orbit = Mat4::from_rotation_y(input.time as f32 * 0.1) * Mat4::from_translation(Vec3::Z * -6.0);
            frame.fullscreen_pass(&view, canvas.color(), &[sky.sampled()], bytemuck::bytes_of(&(orbit * lens)))
        })
    })
}
