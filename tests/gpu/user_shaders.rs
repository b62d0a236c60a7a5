//! The user's shaders: files, includes, errors, inputs, Shadertoy's ways and hot reload.

use std::fs;

use ashglow::draw::effects::{Chain, ShaderEffect};
use ashglow::gpu::*;
use ashglow::{Misuse, Result};

use crate::support::*;

type Pixel = [f32; 4];

const COUNT: &str = "uniform sampler2D previous; uniform float by = 1.0; out vec4 color;
                     void main() { color = texelFetch(previous, ivec2(gl_FragCoord.xy), 0) + by; }";

/// Applies the effect, half a second after the last time, to a column of red over blue.
fn run(gpu: &mut Gpu, effect: &ShaderEffect, height: u32) -> Result<Vec<Pixel>> {
    let source = Image::from_bitmap(&gpu.device, "source", &bitmap(1, &[RED, BLUE]))?;
    let target = gpu.image("target", 1, height, Format::Rgba32Float)?;
    gpu.frame(|frame| Chain::new().apply(frame, &[&effect.after(0.5)], &source, &target))?;
    gpu.read(&target)
}

fn effect(gpu: &Gpu, source: &str) -> Result<ShaderEffect> {
    ShaderEffect::from_glsl(&gpu.device, "mine.frag", source)
}

#[track_caller]
fn assert_error<T>(result: Result<T>, words: &[&str]) {
    let Err(error) = result else { panic!("expected an error with {words:?}") };
    assert!(words.iter().all(|word| error.to_string().contains(word)), "not all of {words:?} are in: {error}");
}

#[test]
fn a_shader_gets_its_inputs_by_name_however_it_declares_them() {
    const BODY: &str =
        "layout(location = 0) out vec4 color; void main() { color = vec4(time, frame, size.y, mouse.y); }";
    with_gpu(|gpu| {
        for declarations in [
            "uniform float time; uniform highp int frame; uniform vec2 size, mouse;",
            "#version 330 core\nuniform Inputs { float time, frame; vec2 size; }; layout(location = 3) uniform vec3 mouse;",
            "#version 450\nlayout(push_constant) uniform P { vec2 mouse; uint frame; };
             layout(binding = 5) uniform U { mat4 unused; ivec2 size; float time; };",
        ] {
            let mut effect = effect(gpu, &format!("{declarations}\n{BODY}"))?;
            effect.set_mouse([0.0, 2.0], false);
            assert_eq!(run(gpu, &effect, 3)?[0], [0.0, 0.0, 3.0, 2.0], "{declarations}");
            assert_eq!(run(gpu, &effect, 3)?[0], [0.5, 1.0, 3.0, 2.0], "{declarations}");
        }
        Ok(())
    });
}

#[test]
fn history_is_float_looks_far_back_and_survives_a_resize_and_a_dropped_frame() {
    with_gpu(|gpu| {
        let effect = effect(
            gpu,
            "uniform sampler2D previous, previous3, previous2; in vec2 uv; out vec4 color;
             void main() { color = vec4(texture(previous, uv).x + 4097.0, texture(previous3, uv).x, 0, 0); }",
        )?;
        for _ in 0..4 {
            run(gpu, &effect, 1)?;
        }
        let (image, mut frame) = (gpu.image("other", 4, 4, Format::Rgba8)?, gpu.queue.begin_frame()?);
        Chain::new().apply(&mut frame, &[&effect], &image, &image)?;
        drop(frame);
        assert_eq!(run(gpu, &effect, 2)?, [[5.0 * 4097.0, 2.0 * 4097.0, 0.0, 0.0], [4097.0, 0.0, 0.0, 0.0]]);
        gpu.frame(|frame| {
            effect.restart(frame);
            Ok(())
        })?;
        assert_eq!(run(gpu, &effect, 1)?, [[4097.0, 0.0, 0.0, 0.0]]);
        Ok(())
    });
}

#[test]
fn uniforms_have_defaults_can_be_set_and_say_what_is_wrong() {
    with_gpu(|gpu| {
        let mut effect = effect(
            gpu,
            "const float HALF = 0.5; uniform vec2 tint = vec2(HALF, 2) * 2.0, unset; uniform bool on = true;
             uniform int size = 7; uniform float time; out vec4 color;
             void main() { color = vec4(tint + unset, on, size); }",
        )?;
        assert_eq!(run(gpu, &effect, 1)?, [[1.0, 4.0, 1.0, 7.0]]);
        effect.set("tint", &[0.25, -3.0])?;
        effect.set("on", &[false])?;
        effect.set("size", &[-2])?;
        assert_misuse(effect.set("tin", &[1]), Misuse::Binding, &["mine.frag", "'tin'", "vec2 tint", "int size"]);
        assert_misuse(effect.set("tint", &[1]), Misuse::Value, &["'tint'", "vec2", "2 number(s), not 1"]);
        assert_misuse(effect.set("size", &[1.5]), Misuse::Value, &["'size'", "int", "1.5"]);
        assert_misuse(effect.set("tint", &[f32::NAN; 2]), Misuse::Value, &["NaN"]);
        assert_eq!(run(gpu, &effect, 1)?, [[0.25, -3.0, 0.0, -2.0]]);
        Ok(())
    });
}

#[test]
fn shadertoy_code_runs_unchanged_with_its_origin_at_the_bottom() {
    with_gpu(|gpu| {
        let mut toy = effect(
            gpu,
            "// A counter that is kept in alpha.
             void mainImage(out vec4 fragColor, in vec2 fragCoord) {
                 vec4 past = texelFetch(iChannel0, ivec2(fragCoord), 0);
                 float red = texture(iChannel1, fragCoord / iResolution.xy).r;
                 fragColor = vec4(past.a, red, dFdy(fragCoord.y) * iMouse.y, past.a + fragCoord.y + float(iFrame) + iTime);
             }",
        )?;
        assert_eq!(run(gpu, &toy, 2)?, [[0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0]]);
        toy.set_mouse([0.0, 0.5], true);
        assert_eq!(run(gpu, &toy, 2)?, [[1.5, 1.0, 1.5, 1.0], [0.5, 0.0, 1.5, 1.0]]);
        let reds: Vec<f32> = run(gpu, &toy, 3)?.iter().map(|pixel| pixel[0]).collect();
        assert_eq!(reds, [0.0, 4.5, 2.5], "a resize keeps the bottom left");

        let mut mouse = effect(gpu, "void mainImage(out vec4 c, vec2 p) { c = iMouse.yzwx; }")?;
        for (y, down, wanted) in
            [(1.0, true, [3.0, 1.0, 3.0]), (2.0, true, [2.0, 1.0, -3.0]), (3.0, false, [2.0, -1.0, -3.0])]
        {
            mouse.set_mouse([1.0, y], down);
            assert_eq!(run(gpu, &mouse, 4)?[0][..3], wanted);
        }
        Ok(())
    });
}

#[test]
fn what_webgl_forgives_works_here() {
    with_gpu(|gpu| {
        for source in [
            "#define R iResolution\nvoid mainImage(out vec4 O, vec2 U) {
                 for (int k; k < 2; k++) for (float i, j = 1.; i++ < 3.;) O += j / R.y; }",
            "struct Hit { float t; vec2 a, b; }; float total; float noise2(vec2 p) { return 6.; }
             float fma(float a, float b, float c) { return a; }
             vec4 get(sampler2D sampler, float iTime) { vec4 buffer; return buffer + texture(sampler, vec2(iTime)); }
             void mainImage(out vec4 c, vec2 p) { c = get(iChannel2, iTime) + fma(noise2(p), 0., 0.) + total; }",
            "#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform vec2 u_resolution; uniform sampler2D backbuffer;
             void main() { gl_FragColor = texture2D(backbuffer, vec2(0)) + 6.0 * u_resolution.y; }",
            "#version 300 es\nprecision highp float; uniform vec2 iResolution; out vec4 result;
             void mainImage(out vec4 c, in vec2 p) { c = vec4(3.0 * iChannelResolution[1].y * iResolution.x); }
             void main() { mainImage(result, gl_FragCoord.xy); }",
        ] {
            let effect = effect(gpu, source)?;
            assert_eq!(run(gpu, &effect, 1)?, [[6.0, 6.0, 6.0, 1.0]], "{source}");
        }
        Ok(())
    });
}

#[test]
fn a_mismatch_names_the_binding() {
    const REST: &str = "out vec4 color; void main() { color = vec4(1); }";
    with_gpu(|gpu| {
        let with = |declaration: &str| effect(gpu, &format!("{declaration} {REST}"));
        assert_misuse(
            with("layout(binding = 3) uniform sampler2D dirt;"),
            Misuse::Binding,
            &["3 ('dirt')", "'previous'"],
        );
        assert_misuse(with("uniform usampler2D previous;"), Misuse::Binding, &["'previous'", "sampler2D"]);
        assert_misuse(effect(gpu, "void main() {}"), Misuse::OutputType, &["mine.frag", "no output"]);
        assert_error(effect(gpu, "// main\n"), &["mine.frag", "no main()"]);
        Ok(())
    });
}

#[test]
fn files_work_as_they_are_really_saved_and_errors_name_their_lines() {
    const MAIN: &str = "// Größe\n#version 450\n#define TWICE(x) \\\n (x + x)\n#include \"lib/a.glsl\"\n\
                        /* one\ntwo */ uniform float gain =\n 1.0;\nout vec4 color;\n\
                        void main() { color = vec4(TWICE(a()) * gain); }";
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let savers: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace(' ', "\u{a0}").into(),
        |text| text.chars().map(|latin_1| latin_1 as u8).collect(),
        utf16,
    ];
    with_gpu(|gpu| {
        let folder = tempfile::Builder::new().prefix("my shädèrs ").tempdir().unwrap();
        fs::create_dir(folder.path().join("lib")).unwrap();
        for save in savers {
            let write = |name: &str, text: &str| fs::write(folder.path().join(name), save(text)).unwrap();
            let open = |gpu: &Gpu| ShaderEffect::open(&gpu.device, folder.path().join("my.frag"));
            write("my.frag", MAIN);
            write("lib/a.glsl", "#include \"b.glsl\"\n#include \"../lib/b.glsl\"\nfloat a() { return B; }");
            write("lib/b.glsl", "#pragma once\n#include <ashglow/color.glsl>\nconst float B = 2.0;");
            let effect = open(gpu)?;
            assert_eq!(run(gpu, &effect, 1)?, [[4.0; 4]]);

            write("my.frag", &MAIN.replace("* gain", "* loss"));
            assert_error(open(gpu), &["my.frag:10: error", "'loss' : undeclared identifier"]);
            write("lib/b.glsl", "#pragma once\n\nconst float B = oops;");
            assert_error(open(gpu), &["lib/b.glsl:3: error", "oops"]);
            write("my.frag", "\nvoid mainImage(out vec4 c, vec2 p) {\n c = vec3(iTime);\n}");
            assert_error(open(gpu), &["my.frag:3: error"]);
        }
        Ok(())
    });
}

#[test]
fn an_include_cycle_is_named_unless_a_guard_ends_it() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let load = || ShaderFile::new(folder.path().join("my.comp")).load(Stage::Compute);
    assert_error(load(), &["my.comp", "cannot be read"]);
    write("my.comp", "\n#include \"a.glsl\"\nvoid main() {}");
    assert_error(load(), &["my.comp:2", "cannot read", "a.glsl"]);
    write("a.glsl", "#include \"b.glsl\"");
    write("b.glsl", "#include \"a.glsl\"");
    assert_error(load(), &["cycle", "a.glsl -> ", "b.glsl -> "]);
    write("a.glsl", "#ifndef A\n#define A\n#include \"b.glsl\"\n#endif");
    assert_eq!(load().unwrap().stage(), Stage::Compute);
}

#[test]
fn a_reload_keeps_the_history_and_the_last_good_shader() {
    with_gpu(|gpu| {
        let folder = tempfile::tempdir().unwrap();
        // Each text has another length, so that a change shows even where file times are coarse.
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        write("my.frag", COUNT);
        let mut effect = ShaderEffect::open(&gpu.device, folder.path().join("my.frag"))?;
        effect.set("by", &[2])?;
        assert!(!effect.reload()?);
        assert_eq!(run(gpu, &effect, 1)?[0][0], 2.0);

        let unfinished = format!("#include \"late.glsl\"\n{}", COUNT.replace("+ by", "+ by * TEN"));
        let broken = ["", "out ivec4 color; void main() { color = ivec4(1); }", "void main() {", &unfinished];
        for (text, wanted) in broken.into_iter().zip([4.0, 6.0, 8.0, 10.0]) {
            write("my.frag", text);
            assert_error(effect.reload(), &["my.frag"]);
            assert!(!effect.reload()?, "an error comes once");
            assert_eq!(run(gpu, &effect, 1)?[0][0], wanted);
        }
        write("late.glsl", "uniform sampler2D previous2;\n#define TEN 10.0");
        assert!(effect.reload()?);
        assert_eq!(run(gpu, &effect, 1)?[0][0], 30.0);
        Ok(())
    });
}

#[test]
fn ready_spirv_loads_from_a_file() {
    with_gpu(|gpu| {
        let folder = tempfile::tempdir().unwrap();
        let [copy, vertex] = ["copy.frag.spv", "fullscreen.vert.spv"].map(|name| folder.path().join(name));
        std::fs::write(&copy, include_bytes!(concat!(env!("OUT_DIR"), "/spirv/effects/copy.frag.spv"))).unwrap();
        std::fs::write(&vertex, include_bytes!(concat!(env!("OUT_DIR"), "/spirv/fullscreen.vert.spv"))).unwrap();
        let effect = ShaderEffect::open(&gpu.device, copy)?;
        assert_eq!(run(gpu, &effect, 2)?, [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
        let vertex = ShaderEffect::open(&gpu.device, vertex);
        assert_error(vertex, &["fullscreen.vert.spv", "Vertex"]);
        Ok(())
    });
}

#[test]
fn a_full_screen_pass_declares_its_bindings_and_keeps_what_it_does_not_write() {
    with_gpu(|gpu| {
        let pipeline = gpu.fullscreen(
            "layout(binding = 0) uniform U { uint a; }; layout(binding = 1) readonly buffer S { uint b; };
             layout(location = 0) out uint sum; void main() { sum = a + b; }",
        )?;
        let (a, b) = (Buffer::with_data(&gpu.device, "a", &[3_u32])?, Buffer::with_data(&gpu.device, "b", &[4_u32])?);
        let target = gpu.framebuffer(1, 1, &[Format::R32Uint, Format::R32Uint])?;
        gpu.frame(|frame| {
            frame.clear(&target.colors()[1], Clear::Uint([9; 4]))?;
            frame.fullscreen_pass(&pipeline, &target, &[(&a).into(), (&b).into()], &[])
        })?;
        assert_eq!([gpu.read::<u32>(&target.colors()[0])?, gpu.read(&target.colors()[1])?], [[7], [9]]);
        Ok(())
    });
}
