//! Feedback on the backend alone: each frame is the last one, turned a little, with fresh ink at the pointer.

use ashglow::draw::Canvas;
use ashglow::draw::effects::Chain;
use ashglow::gpu::{Format, Frame, GraphicsPipeline, PingPong, Resize, Shader, Stage};
use ashglow::window::{self, Input};

const WHIRL: &str = "
    layout(binding = 0) uniform sampler2D previous;
    layout(push_constant) uniform Push { vec2 pointer; float time; float delta; };
    layout(location = 0) out vec4 color;

    void main() {
        vec2 size = vec2(textureSize(previous, 0)), away = gl_FragCoord.xy - 0.5 * size;
        vec2 from = gl_FragCoord.xy + (vec2(away.y, -away.x) * 1.5 - away * 0.3) * delta;
        vec3 past = max(texture(previous, from / size).rgb - 0.2 * delta, 0.0);
        vec3 ink = 0.5 + 0.5 * cos(time + vec3(0.0, 2.1, 4.2));
        color = vec4(mix(ink, past, smoothstep(14.0, 20.0, distance(gl_FragCoord.xy, pointer))), 1.0);
    }";

fn main() -> ashglow::Result<()> {
    window::run("Feedback", |device| {
        let whirl =
            GraphicsPipeline::fullscreen(device, "whirl", &Shader::from_glsl("whirl", Stage::Fragment, WHIRL)?)?;
        let ring = PingPong::new(device, "ink", ashglow::Extent::new(1, 1), Format::Rgba16Float, 2)?;
        let mut chain = Chain::new();
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            let pointer = if input.hovering { input.cursor } else { canvas.extent().as_vec2() * 0.42 };
            let push = [pointer.x, pointer.y, input.time as f32, input.delta];

            ring.resize_with(frame, canvas.extent(), Resize::CENTER)?;
            let step = ring.advance(frame);
            frame.fullscreen_pass(&whirl, step.target(), &[step.previous().linear()], bytemuck::bytes_of(&push))?;
            chain.apply(frame, &[], step.target(), canvas.color())
        })
    })
}
