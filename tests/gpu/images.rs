//! Images of every shape and format.

use ashglow::gpu::*;
use ashglow::{Error, Extent, Misuse, Rect, Result};

use crate::support::*;

const ONE: Extent = Extent::new(1, 1);
const TEXTURE: &str = "layout(binding = 0) uniform sampler2D t;";
const FIRST_TEXEL: &str = "texelFetch(t, ivec2(0), 0)";
/// BC1 blocks of one colour.
const RED_BLOCK: [u8; 8] = [0x00, 0xf8, 0, 0, 0, 0, 0, 0];
const BLUE_BLOCK: [u8; 8] = [0x1f, 0x00, 0, 0, 0, 0, 0, 0];

fn draw_value(frame: &mut Frame, target: &Image, value: u32) -> Result<()> {
    let load = Some(Load::ClearTo(Clear::Uint([value; 4])));
    frame.pass(&PassDesc { load, ..PassDesc::new("value", target) }, |_| Ok(()))
}

#[test]
fn cube_maps_are_sampled_by_direction_and_drawn_face_by_face() {
    with_gpu(|gpu| {
        let desc = ImageDesc { layers: 12, ..ImageDesc::cube("sky", 1, Format::R32Uint) };
        let cubes = Image::with_data(&gpu.device, &desc, &Vec::from_iter(0..12_u32))?;
        gpu.frame(|frame| draw_value(frame, &cubes.layer(8)?, 80))?;

        let cube = "layout(binding = 0) uniform usamplerCube t; uint at(vec3 to) { return texture(t, to).r; }";
        let faces = "at(vec3(1, 0, 0)), at(vec3(-1, 0, 0)), at(vec3(0, 1, 0)), at(vec3(0, 0, -1))";
        assert_eq!(gpu.evaluate(cube, faces, &[cubes.sampled()])?, [0.0, 1.0, 2.0, 5.0]);
        assert_eq!(gpu.evaluate(cube, faces, &[cubes.view(.., 6..)?.sampled()])?, [6.0, 7.0, 80.0, 11.0]);
        let five = gpu.evaluate(cube, faces, &[cubes.view(.., 7..)?.sampled()]);
        assert_misuse(five, Misuse::Binding, &["layers 7..12", "ImageKind::Cube"]);

        let flat = "layout(binding = 0) uniform usampler2DArray t;";
        assert_eq!(gpu.evaluate(flat, "texture(t, vec3(0, 0, 9))", &[cubes.sampled()])?[0], 9.0);
        let array = "layout(binding = 0) uniform usamplerCubeArray t;";
        match gpu.evaluate(array, "texture(t, vec4(0, -1, 0, 1))", &[cubes.sampled()]) {
            Err(Error::Unsupported(_)) if !gpu.device.has(Feature::ImageCubeArray) => {}
            result => assert_eq!(result?[0], 9.0),
        }
        Ok(())
    });
}

#[test]
fn a_slice_of_a_volume_is_drawn_written_copied_and_read_without_harm_to_the_others() {
    with_gpu(|gpu| {
        let desc = ImageDesc { clear: Some(Clear::Uint([9; 4])), ..ImageDesc::volume("fog", ONE, 4, Format::R32Uint) };
        let volume = Image::new(&gpu.device, &desc)?;
        let layers = Image::new(&gpu.device, &ImageDesc { label: "layers", kind: ImageKind::D2, ..desc })?;
        gpu.frame(|frame| {
            draw_value(frame, &volume.layer(1)?, 10)?;
            frame.write_image(&volume.layer(2)?, &[ImageWrite::new(ONE.rect(), &[20_u32])])?;
            frame.copy_image(&volume, &layers, None)?;
            frame.copy_image(&layers.layer(1)?, &volume.layer(3)?, None)
        })?;
        for (image, wanted) in [(&volume, [9, 10, 20, 10]), (&layers, [9, 10, 20, 9])] {
            let got: Result<Vec<_>> = (0..4).map(|layer| Ok(gpu.read::<u32>(&image.layer(layer)?)?[0])).collect();
            assert_eq!(got?, wanted);
        }

        let slice = volume.layer(1)?;
        let within = gpu.frame(|frame| frame.copy_image(&slice, &volume.layer(2)?, None));
        assert_misuse(within, Misuse::Feedback, &["count as one", "another image"]);
        assert_misuse(gpu.frame(|frame| frame.clear(&slice, Clear::Uint([0; 4]))), Misuse::Value, &["whole level"]);
        assert_misuse(gpu.frame(|frame| frame.reset(&slice)), Misuse::Value, &["whole level"]);
        let bound =
            gpu.evaluate("layout(binding = 0) uniform usampler3D t;", "texture(t, vec3(0))", &[slice.sampled()]);
        assert_misuse(bound, Misuse::Binding, &["whole level"]);
        Ok(())
    });
}

#[test]
fn a_volume_is_stored_to_and_its_mip_levels_halve_its_depth() {
    with_gpu(|gpu| {
        let volume = Image::new(&gpu.device, &ImageDesc::volume("fog", ONE, 4, Format::Rgba16Float).mipmapped())?;
        assert_eq!((volume.desc().levels, volume.level(1)?.desc().layers), (3, 2));
        assert_misuse(volume.layer(1), Misuse::Value, &["level(..) first"]);
        let pipeline = gpu.compute(
            "layout(binding = 0, rgba16f) writeonly uniform image3D fog;
             void main() { imageStore(fog, ivec3(gl_WorkGroupID), vec4(gl_WorkGroupID.z)); }",
        )?;
        let top = volume.level(0)?;
        gpu.frame(|frame| {
            let dispatch = Dispatch { bindings: &[top.storage()], ..Dispatch::groups(1, 1, 4) };
            let desc = ComputeDesc { name: "fill", uses: &[Use::overwrite(&top)] };
            frame.compute(&desc, |pass| pass.dispatch(&pipeline, &dispatch))?;
            frame.generate_mipmaps(&volume)
        })?;
        let fog = "layout(binding = 0) uniform sampler3D t;
                   float at(int z, int level) { return texelFetch(t, ivec3(0, 0, z), level).r; }";
        let texels = gpu.evaluate(fog, "at(3, 0), at(0, 1), at(1, 1), at(0, 2)", &[volume.sampled()])?;
        assert_eq!(texels, [3.0, 0.5, 2.5, 1.5]);
        assert_misuse(gpu.evaluate(TEXTURE, FIRST_TEXEL, &[volume.sampled()]), Misuse::Binding, &["ImageKind::D2"]);
        let flat = gpu.image("flat", 1, 1, volume.format())?;
        let slice = volume.level(0)?.layer(2)?;
        assert_misuse(gpu.frame(|frame| frame.blit_image(&flat, &slice)), Misuse::FormatMismatch, &["copy_image"]);
        assert_misuse(gpu.frame(|frame| frame.blit_image(&slice, &flat)), Misuse::FormatMismatch, &["copy_image"]);
        Ok(())
    });
}

#[test]
fn rows_are_sampled_as_1d_arrays() {
    with_gpu(|gpu| {
        let desc = ImageDesc::new("ramps", Extent::new(2, 1), Format::R32Uint);
        let ramps =
            Image::with_data(&gpu.device, &ImageDesc { kind: ImageKind::D1, layers: 2, ..desc }, &[1_u32, 2, 3, 4])?;
        let declaration = "layout(binding = 0) uniform usampler1DArray t;";
        assert_eq!(gpu.evaluate(declaration, "texture(t, vec2(0.25, 1))", &[ramps.sampled()])?[0], 3.0);
        let flat = Image::new(&gpu.device, &desc)?;
        let copied = gpu.frame(|frame| frame.copy_image(&ramps.layer(1)?, &flat, None));
        assert_misuse(copied, Misuse::SizeMismatch, &["blit it"]);
        gpu.frame(|frame| frame.blit_image(&ramps.layer(1)?, &flat))?;
        assert_eq!(gpu.read::<u32>(&flat)?, [3, 4]);
        Ok(())
    });
}

#[test]
fn a_shader_reads_each_sample_of_a_multisampled_image() {
    with_gpu(|gpu| {
        let image =
            Image::new(&gpu.device, &ImageDesc { samples: 4, ..ImageDesc::new("samples", ONE, Format::Rgba8) })?;
        let second_only = gpu.fullscreen(
            "layout(location = 0) out vec4 color; void main() { color = vec4(1); gl_SampleMask[0] = 2; }",
        )?;
        gpu.frame(|frame| {
            frame.pass(&PassDesc::new("one", &image), |pass| pass.draw(&second_only, &Draw::vertices(3)))
        })?;
        let several =
            "layout(binding = 0) uniform sampler2DMS t; float at(int i) { return texelFetch(t, ivec2(0), i).r; }";
        let samples = "at(0), at(1), at(2), at(3)";
        assert_eq!(gpu.evaluate(several, samples, &[image.sampled()])?, [0.0, 1.0, 0.0, 0.0]);

        let single = gpu.image("single", 1, 1, Format::Rgba8)?;
        assert_misuse(gpu.evaluate(several, samples, &[single.sampled()]), Misuse::SampleMismatch, &["1 sample"]);
        assert_misuse(gpu.evaluate(TEXTURE, FIRST_TEXEL, &[image.sampled()]), Misuse::SampleMismatch, &["sampler2DMS"]);
        Ok(())
    });
}

#[test]
fn every_format_keeps_its_bytes_or_is_refused_by_name() {
    with_gpu(|gpu| {
        let mut rng = fastrand::Rng::with_seed(1);
        for &format in Format::ALL.iter().filter(|format| !format.is_depth()) {
            // No block's size divides these, and the second level starts at an offset.
            let desc = ImageDesc { levels: 2, ..ImageDesc::new("any", Extent::new(26, 14), format) };
            let first_level = desc.level_bytes(0) as usize;
            let bytes: Vec<u8> = (0..desc.level_bytes(0) + desc.level_bytes(1)).map(|_| rng.u8(..0x3c)).collect();
            match Image::with_data(&gpu.device, &desc, &bytes) {
                Err(Error::Unsupported(message)) if !gpu.device.adapter().support(format).sampled => {
                    assert!(message.contains(&format!("{format:?}")), "{message}");
                }
                image => assert_eq!(gpu.read::<u8>(&image?.level(1)?)?, bytes[first_level..], "{format:?}"),
            }
        }
        Ok(())
    });
}

#[test]
fn a_readback_decodes_each_format_as_a_shader_does() {
    with_gpu(|gpu| {
        let bytes = [0x31_u8, 0xc2, 0x53, 0x3a, 0x95, 0x36, 0x27, 0xb8].repeat(2);
        for &format in Format::ALL {
            let is_plain = format.numeric() == Numeric::Float && !format.is_depth() && !format.is_compressed();
            if !is_plain || !gpu.device.adapter().support(format).sampled {
                continue;
            }
            let image =
                Image::with_data(&gpu.device, &ImageDesc::new("any", ONE, format), &bytes[..format.bytes() as usize])?;
            let sampled = gpu.evaluate(TEXTURE, FIRST_TEXEL, &[image.nearest()])?;
            let decoded = gpu.frame(|frame| frame.read_image(&image))?.floats()?[0];
            let tolerance = if format.is_srgb() { 0.05 } else { 1e-4 };
            let agree = sampled.iter().zip(decoded).all(|(a, b)| (a - b).abs() <= a.abs() * tolerance);
            assert!(agree, "{format:?} is {sampled:?} to a shader, and {decoded:?} to a readback");
        }
        Ok(())
    });
}

#[test]
fn a_blank_compressed_image_is_black() {
    with_gpu(|gpu| {
        let adapter = gpu.device.adapter().clone();
        for &format in Format::ALL.iter().filter(|&&format| format.is_compressed() && adapter.support(format).sampled) {
            let desc = ImageDesc { layers: 2, ..ImageDesc::new("blank", Extent::new(13, 13), format) }.mipmapped();
            let image = Image::new(&gpu.device, &desc)?;
            let declaration = "layout(binding = 0) uniform sampler2DArray t;";
            let texel = gpu.evaluate(declaration, "texelFetch(t, ivec3(5, 5, 1), 1)", &[image.sampled()])?;
            assert!(texel[..3].iter().all(|value| value.abs() < 0.02), "{format:?} is {texel:?}");
        }
        Ok(())
    });
}

#[test]
fn compressed_images_are_written_in_whole_blocks() {
    with_gpu(|gpu| {
        let desc = ImageDesc::new("blocks", Extent::new(6, 4), Format::Bc1);
        let made = Image::with_data(&gpu.device, &desc, &[RED_BLOCK; 2]);
        if !gpu.device.adapter().support(Format::Bc1).sampled {
            assert!(matches!(made, Err(Error::Unsupported(_))));
            return Ok(());
        }
        let image = made?;
        let mut write = |rect| gpu.frame(|frame| frame.write_image(&image, &[ImageWrite::new(rect, &BLUE_BLOCK)]));
        assert_misuse(write(Rect::new(2, 0, 4, 4)), Misuse::Value, &["blocks of 4x4"]);
        assert_misuse(write(Rect::new(0, 0, 2, 4)), Misuse::Value, &["blocks of 4x4"]);
        write(Rect::new(4, 0, 2, 4))?;
        let reds_and_blues = "texelFetch(t, ivec2(3, 0), 0).rb, texelFetch(t, ivec2(5, 3), 0).rb";
        assert_eq!(gpu.evaluate(TEXTURE, reds_and_blues, &[image.sampled()])?, [1.0, 0.0, 0.0, 1.0]);

        let plain = gpu.image("plain", 6, 4, Format::Rgba8)?;
        assert!(matches!(gpu.frame(|frame| frame.blit_image(&plain, &image)), Err(Error::Unsupported(_))));
        assert_misuse(
            gpu.frame(|frame| frame.clear(&image, Clear::Float([0.0; 4]))),
            Misuse::ClearType,
            &["compressed"],
        );
        assert_misuse(gpu.frame(|frame| frame.generate_mipmaps(&image)), Misuse::FormatMismatch, &["upload each"]);
        assert_misuse(gpu.frame(|frame| frame.read_image(&image))?.bitmap(), Misuse::FormatMismatch, &["bytes()"]);
        Ok(())
    });
}

#[test]
fn a_ping_pong_of_volumes_is_scaled_slice_by_slice() {
    with_gpu(|gpu| {
        let ring = PingPong::images(&gpu.device, &ImageDesc::volume("smoke", ONE, 2, Format::R32Uint), 2)?;
        gpu.frame(|frame| {
            draw_value(frame, &ring.latest().target().layer(1)?, 5)?;
            ring.resize_with(frame, Extent::new(2, 1), Resize::Scale)
        })?;
        assert_eq!(gpu.read::<u32>(&ring.latest().target().layer(1)?)?, [5, 5]);
        Ok(())
    });
}

#[test]
fn only_a_plain_texture_can_be_a_sprite() {
    with_gpu(|gpu| {
        let flat = ImageDesc::new("odd", ONE, Format::Rgba8);
        for desc in [ImageDesc { samples: 4, ..flat }, ImageDesc { kind: ImageKind::D3, ..flat }] {
            let added = gpu.painter.add_image(&Image::new(&gpu.device, &desc)?, Sampler::LINEAR);
            assert_misuse(added, Misuse::FormatMismatch, &["'odd'", "2D colour image of one sample"]);
        }
        Ok(())
    });
}

#[test]
fn impossible_shapes_are_refused() {
    with_gpu(|gpu| {
        let cube = ImageDesc::cube("bad", 4, Format::Rgba8);
        let volume = ImageDesc::volume("bad", ONE, 4, Format::Rgba8);
        for (desc, kind, word) in [
            (ImageDesc { layers: 7, ..cube }, Misuse::SizeMismatch, "6 layers"),
            (ImageDesc { extent: Extent::new(4, 2), ..cube }, Misuse::SizeMismatch, "square"),
            (ImageDesc { samples: 4, ..cube }, Misuse::SampleMismatch, "ImageKind::D2"),
            (ImageDesc { kind: ImageKind::D1, ..cube }, Misuse::SizeMismatch, "height of 1"),
            (ImageDesc { format: Format::Depth, ..volume }, Misuse::FormatMismatch, "depth"),
            (ImageDesc { levels: 4, ..volume }, Misuse::Value, "1 to 3"),
        ] {
            assert_misuse(Image::new(&gpu.device, &desc), kind, &["'bad'", word]);
        }
        assert!(matches!(Image::new(&gpu.device, &ImageDesc { layers: 1 << 20, ..volume }), Err(Error::Limit(_))));
        Ok(())
    });
}
