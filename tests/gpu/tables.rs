//! Texture tables. On a device without descriptor indexing, each test asserts the refusal.

use ashglow::gpu::*;
use ashglow::{Misuse, Result};

use crate::support::*;

const NON_UNIFORM: &str = "#extension GL_EXT_nonuniform_qualifier : require\n";
const COMBINED: &str = "layout(binding = 0) uniform sampler2D all[]; out vec4 color;
    void main() { color = texture(all[nonuniformEXT(int(gl_FragCoord.x))], vec2(0)); }";
/// The table lies between two other bindings of its set, which Vulkan itself would not allow.
const SEPARATE: &str = "layout(binding = 0) uniform sampler how; layout(binding = 1) uniform texture2D all[];
    layout(binding = 2) uniform Tint { vec4 tint; }; out vec4 color;
    void main() { color = tint * texture(sampler2D(all[nonuniformEXT(int(gl_FragCoord.x))], how), vec2(0)); }";

/// Runs `test` with a table of `count` pixels, whose reds count up, and a target with a pixel for each.
fn with_table(count: u32, test: impl FnOnce(&mut Gpu, &TextureTable, &Image) -> Result<()>) {
    with_gpu(|gpu| {
        let pixel = |number: u32| Image::from_bitmap(&gpu.device, "pixel", &bitmap(1, &[[number as u8, 255, 0, 255]]));
        let images = (0..count).map(pixel).collect::<Result<Vec<_>>>()?;
        let table = TextureTable::new(&gpu.device, "pixels", &images);
        let Some(table) = unless_refused(&gpu.device, TextureTable::FEATURES, table) else {
            unless_refused(&gpu.device, TextureTable::FEATURES, pipeline(gpu, COMBINED));
            return Ok(());
        };
        let target = gpu.image("target", count, 1, Format::Rgba8)?;
        test(gpu, &table, &target)
    });
}

fn pipeline(gpu: &Gpu, source: &str) -> Result<GraphicsPipeline> {
    gpu.fullscreen(&format!("{NON_UNIFORM}{source}"))
}

#[test]
fn each_pixel_chooses_its_texture_and_sees_what_was_last_written_there() {
    with_table(200, |gpu, table, target| {
        let combined = pipeline(gpu, COMBINED)?;
        let mut wanted: Vec<[u8; 4]> = (0..200).map(|red| [red, 255, 0, 255]).collect();
        gpu.frame(|frame| frame.fullscreen_pass(&combined, target, &[Binding::Table(table)], &[]))?;
        assert_eq!(gpu.read::<[u8; 4]>(target)?, wanted);

        let separate = pipeline(gpu, SEPARATE)?;
        gpu.frame(|frame| {
            frame.clear(table.images().nth(150).unwrap(), Clear::Float([1.0; 4]))?;
            let tint = frame.upload(&[1.0_f32, 0.0, 0.0, 1.0])?;
            let bindings = [Binding::Sampler(Sampler::NEAREST), Binding::Table(table), tint.into()];
            frame.fullscreen_pass(&separate, target, &bindings, &[])
        })?;
        wanted[150] = WHITE;
        assert!(gpu.read::<[u8; 4]>(target)?.into_iter().eq(wanted.iter().map(|pixel| [pixel[0], 0, 0, 255])));
        Ok(())
    });
}

#[test]
fn a_steady_frame_with_a_table_allocates_nothing_and_has_no_barriers_for_it() {
    with_table(1500, |gpu, table, target| {
        let pipeline = pipeline(gpu, COMBINED)?;
        let draw =
            |gpu: &mut Gpu| gpu.frame(|frame| frame.fullscreen_pass(&pipeline, target, &[Binding::Table(table)], &[]));
        (0..8).try_for_each(|_| draw(gpu))?;
        assert!(!gpu.queue.last_frame().to_string().contains("pixel:"), "{}", gpu.queue.last_frame());
        // What the first frame's uploads made grow is given back once.
        (0..120).try_for_each(|_| draw(gpu))?;
        assert_eq!(allocation_counter::measure(|| (0..120).for_each(|_| draw(gpu).unwrap())).count_total, 0);
        Ok(())
    });
}

#[test]
fn a_compute_shader_reads_a_table_that_is_dropped_before_the_submit() {
    with_table(3, |gpu, table, _| {
        let pipeline = gpu.compute(&format!(
            "{NON_UNIFORM} layout(set = 1, binding = 4) uniform sampler2D all[];
             layout(binding = 0) writeonly buffer Reds {{ uint reds[]; }}; layout(local_size_x = 3) in;
             void main() {{
                 uint index = gl_LocalInvocationIndex;
                 reds[index] = uint(round(255 * texelFetch(all[nonuniformEXT(index)], ivec2(0), 0).r));
             }}"
        ))?;
        let reds = Buffer::new(&gpu.device, "reds", 12)?;
        let readback = gpu.frame(|frame| {
            let reversed: Vec<&Image> = table.images().collect();
            let reversed = TextureTable::new(frame.device(), "reversed", reversed.into_iter().rev())?;
            let mut second = [Binding::None; 5];
            second[4] = Binding::Table(&reversed);
            let bindings = &[Binding::Set(&[(&reds).into()]), Binding::Set(&second)];
            frame.compute_pass(&pipeline, &Dispatch { bindings, ..Dispatch::groups(1, 1, 1) })?;
            frame.read_buffer(&reds)
        })?;
        assert_eq!(readback.values::<u32>()?, [2, 1, 0]);
        Ok(())
    });
}

#[test]
fn a_table_is_checked_like_any_binding() {
    with_table(2, |gpu, table, target| {
        let combined = pipeline(gpu, COMBINED)?;
        let separate = pipeline(gpu, SEPARATE)?;
        let constant = |index: u32| {
            let declarations = "layout(binding = 0) uniform sampler2D t[]; layout(location = 0) out vec4 o;";
            let any = "t[nonuniformEXT(int(gl_FragCoord.x))]";
            pipeline(
                gpu,
                &format!(
                    "{declarations} void main() {{ o = texture(t[{index}], vec2(0)) + texture({any}, vec2(0)); }}"
                ),
            )
        };
        let (second, third) = (constant(1)?, constant(2)?);
        let first = table.images().next().unwrap();
        let ids = gpu.image("ids", 1, 1, Format::R32Uint)?;
        let mixed = TextureTable::new(&gpu.device, "mixed", [first, &ids])?;
        assert_misuse(TextureTable::new(&gpu.device, "none", []), Misuse::Empty, &["'none'"]);
        gpu.frame(|frame| {
            let bindings = &[Binding::Table(table)];
            let draw = Draw { bindings, ..Draw::vertices(3) };
            let undeclared = frame.pass(&PassDesc::new("bare", target), |pass| pass.draw(&combined, &draw));
            assert_misuse(undeclared, Misuse::Undeclared, &["'pixels'", "Use::table"]);
            assert_misuse(frame.draw_pass(&combined, first, &draw), Misuse::Feedback, &["'pixel'", "'pixels'"]);
            let single = frame.fullscreen_pass(&combined, target, &[first.sampled()], &[]);
            assert_misuse(single, Misuse::Binding, &["put a TextureTable at index 0"]);
            let wrong_type = frame.fullscreen_pass(&combined, target, &[Binding::Table(&mixed)], &[]);
            assert_misuse(wrong_type, Misuse::FormatMismatch, &["'ids'"]);

            assert_misuse(frame.fullscreen_pass(&third, target, bindings, &[]), Misuse::OutOfBounds, &["by 2"]);
            frame.fullscreen_pass(&second, target, bindings, &[])?;

            // That it has passed with one sampler says nothing of another.
            let tint = frame.upload(&[1.0_f32; 4])?.into();
            frame.fullscreen_pass(&separate, target, &[Binding::Sampler(Sampler::NEAREST), bindings[0], tint], &[])?;
            let comparing =
                frame.fullscreen_pass(&separate, target, &[SamplerDesc::SHADOW.into(), bindings[0], tint], &[]);
            assert_misuse(comparing, Misuse::Binding, &["without a comparison"]);
            Ok(())
        })
    });
}
