//! Every option of a sampler, and samplers that do not fit their textures.

use ashglow::gpu::*;
use ashglow::{Error, Extent, Misuse, Result};

use crate::support::*;

const TEXTURE: &str = "layout(binding = 0) uniform sampler2D t;";

#[test]
fn each_axis_has_its_own_address_mode() {
    with_gpu(|gpu| {
        let desc = ImageDesc::new("four", Extent::new(2, 2), Format::R32Uint);
        let image = Image::with_data(&gpu.device, &desc, &[10_u32, 20, 30, 40])?;
        let mut at = |address: [AddressMode; 2], border| {
            let sampler =
                SamplerDesc { address: [address[0], address[1], AddressMode::Clamp], border, ..SamplerDesc::NEAREST };
            let declaration = "layout(binding = 0) uniform usampler2D t;";
            gpu.evaluate(declaration, "texture(t, vec2(1.25, 1.75))", &[image.sampled_with(sampler)])
                .map(|texel| texel[0])
        };
        assert_eq!(at([AddressMode::Repeat, AddressMode::Clamp], Border::White)?, 30.0);
        assert_eq!(at([AddressMode::Clamp, AddressMode::Mirror], Border::White)?, 20.0);
        assert_eq!(at([AddressMode::Repeat, AddressMode::Border], Border::White)?, 1.0);

        let image = Image::from_bitmap(&gpu.device, "red", &bitmap(1, &[RED]))?;
        let colors =
            [(Border::Transparent, [0.0; 4]), (Border::Black, [0.0, 0.0, 0.0, 1.0]), (Border::White, [1.0; 4])];
        for (border, color) in colors {
            let sampler = SamplerDesc { border, ..SamplerDesc::new(Filter::Linear, AddressMode::Border) };
            assert_eq!(gpu.evaluate(TEXTURE, "texture(t, vec2(3))", &[image.sampled_with(sampler)])?, color);
        }
        Ok(())
    });
}

/// An image whose every texel is the number of its level.
fn numbered_levels(gpu: &mut Gpu) -> Result<Image> {
    let image = Image::new(&gpu.device, &ImageDesc::new("levels", Extent::new(16, 16), Format::R16Float).mipmapped())?;
    gpu.frame(|frame| (0..5).try_for_each(|level| frame.clear(&image.level(level)?, Clear::Float([level as f32; 4]))))?;
    Ok(image)
}

#[test]
fn the_level_of_detail_is_biased_clamped_and_filtered() {
    with_gpu(|gpu| {
        let image = numbered_levels(gpu)?;
        let linear = SamplerDesc::LINEAR;
        for (sampler, level) in [
            (linear, 1.25),
            (SamplerDesc { mipmap: Filter::Nearest, ..linear }, 1.0),
            (SamplerDesc { lod_bias: 2.0, ..linear }, 3.25),
            (SamplerDesc { min_lod: 3.0, ..linear }, 3.0),
            (SamplerDesc { max_lod: 0.5, ..linear }, 0.5),
        ] {
            let [got, ..] = gpu.evaluate(TEXTURE, "textureLod(t, vec2(0.5), 1.25)", &[image.sampled_with(sampler)])?;
            assert!((got - level).abs() < 0.1, "{sampler:?} gave {got}");
        }
        for (sampler, word) in [
            (SamplerDesc { lod_bias: 1e6, ..linear }, "lod_bias"),
            (SamplerDesc { lod_bias: f32::NAN, ..linear }, "lod_bias"),
            (SamplerDesc { min_lod: 2.0, max_lod: 1.0, ..linear }, "in order"),
            (SamplerDesc { min_lod: f32::NAN, ..linear }, "in order"),
        ] {
            let result = gpu.evaluate(TEXTURE, "texture(t, vec2(0))", &[image.sampled_with(sampler)]);
            assert_misuse(result, Misuse::Value, &["binding 0", word]);
        }
        Ok(())
    });
}

#[test]
fn magnifying_and_minifying_have_their_own_filters() {
    with_gpu(|gpu| {
        let image = Image::with_data(&gpu.device, &ImageDesc::new("two", Extent::new(2, 1), Format::R8), &[0_u8, 255])?;
        let bindings = &[image.sampled_with(SamplerDesc { magnify: Filter::Nearest, ..SamplerDesc::LINEAR })];
        let both = "textureLod(t, vec2(0.375), -1.0).r, textureLod(t, vec2(0.375), 1.0).r, 0, 0";
        let [magnified, minified, ..] = gpu.evaluate(TEXTURE, both, bindings)?;
        assert!(magnified == 0.0 && (minified - 0.25).abs() < 0.02, "{magnified} and {minified}");
        Ok(())
    });
}

#[test]
fn anisotropy_picks_a_sharper_level_where_the_device_has_it() {
    with_gpu(|gpu| {
        let image = numbered_levels(gpu)?;
        let slanted = "textureGrad(t, vec2(0.5), vec2(0.5, 0), vec2(0, 0.0625))";
        let mut level = |anisotropy| {
            let sampler = SamplerDesc { anisotropy, ..SamplerDesc::LINEAR };
            gpu.evaluate(TEXTURE, slanted, &[image.sampled_with(sampler)]).map(|texel| texel[0])
        };
        let (plain, sharp) = (level(1)?, level(u8::MAX)?);
        assert_eq!(sharp < plain - 1.0, gpu.device.has(Feature::SamplerAnisotropy), "levels {plain} and {sharp}");
        Ok(())
    });
}

#[test]
fn a_shadow_sampler_compares_and_blends_the_results() {
    const COMBINED: &str = "layout(binding = 0) uniform sampler2DShadow t;";
    with_gpu(|gpu| {
        for format in [Format::Depth, Format::Depth16] {
            let desc = ImageDesc::new("shadow", Extent::new(1, 1), format);
            let map = Image::new(&gpu.device, &ImageDesc { clear: Some(Clear::DepthStencil(0.5, 0)), ..desc })?;
            let taps = "texture(t, vec3(0.5, 0.5, 0.4)), texture(t, vec3(0.5, 0.5, 0.6)), texture(t, vec3(3, 3, 0.6)),
                        texture(t, vec3(1, 0.5, 0.6))";
            let [lit, shaded, outside, edge] =
                gpu.evaluate(COMBINED, taps, &[map.sampled_with(SamplerDesc::SHADOW)])?;
            assert_eq!([lit, shaded, outside], [1.0, 0.0, 1.0]);
            assert!(edge > 0.0 && edge < 1.0, "{edge}");

            let separate = "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform samplerShadow s;";
            let tap = "texture(sampler2DShadow(t, s), vec3(0.5, 0.5, 0.6))";
            let greater = SamplerDesc { compare: Some(Compare::Greater), ..SamplerDesc::SHADOW };
            assert_eq!(gpu.evaluate(separate, tap, &[map.sampled(), greater.into()])?[0], 1.0);
            let plain = gpu.evaluate(separate, tap, &[map.sampled(), Binding::Sampler(Sampler::NEAREST)]);
            assert_misuse(plain, Misuse::Binding, &["sampler at binding 1", "SamplerDesc::SHADOW.into()"]);

            let plain = gpu.evaluate(COMBINED, taps, &[map.sampled()]);
            assert_misuse(plain, Misuse::Binding, &["sampled_with(SamplerDesc::SHADOW)"]);
            let uncompared = gpu.evaluate(TEXTURE, "texture(t, vec2(0))", &[map.sampled_with(SamplerDesc::SHADOW)]);
            assert_misuse(uncompared, Misuse::Binding, &["without a comparison"]);
        }
        let color = gpu.image("color", 1, 1, Format::R8)?;
        let result = gpu.evaluate(COMBINED, "texture(t, vec3(0))", &[color.sampled_with(SamplerDesc::SHADOW)]);
        assert_misuse(result, Misuse::FormatMismatch, &["color", "depth format"]);
        Ok(())
    });
}

#[test]
fn a_separate_sampler_is_checked_against_the_textures_that_it_meets() {
    with_gpu(|gpu| {
        let declarations = "layout(binding = 0) uniform utexture2D ids; layout(binding = 1) uniform texture2D colors;
            layout(binding = 2) uniform sampler samplers[2];
            uint id(utexture2D t, sampler s) { return texture(usampler2D(t, s), vec2(0.5)).r; }";
        let both = "id(ids, samplers[1]), texture(sampler2D(colors, samplers[0]), vec2(0.5)).r, 0, 0";
        let ids = Image::with_data(&gpu.device, &ImageDesc::new("ids", Extent::new(1, 1), Format::R32Uint), &[7_u32])?;
        let colors = Image::from_bitmap(&gpu.device, "colors", &bitmap(1, &[RED]))?;
        let mut with = |samplers: [SamplerDesc; 2]| {
            let samplers = samplers.map(Binding::from);
            gpu.evaluate(declarations, both, &[ids.sampled(), colors.sampled(), Binding::Array(&samplers)])
        };
        let (linear, nearest) = (SamplerDesc::LINEAR, SamplerDesc::NEAREST);
        assert_eq!(with([linear, nearest])?, [7.0, 1.0, 0.0, 0.0]);
        for filtering in [linear, SamplerDesc { mipmap: Filter::Linear, ..nearest }] {
            assert_misuse(with([nearest, filtering]), Misuse::FormatMismatch, &["'ids'", "binding 2", "NEAREST"]);
        }
        let bordered = SamplerDesc::new(Filter::Nearest, AddressMode::Border);
        assert_misuse(with([linear, bordered]), Misuse::FormatMismatch, &["border", "usampler2D"]);
        Ok(())
    });
}

#[test]
fn a_function_may_be_given_several_pairs_of_texture_and_sampler() {
    with_gpu(|gpu| {
        let declarations = "layout(binding = 0) uniform texture2D depth; layout(binding = 1) uniform texture2D color;
            layout(binding = 2) uniform sampler nearest; layout(binding = 3) uniform sampler linear;
            layout(binding = 4) uniform samplerShadow shadow;
            float at(texture2D t, sampler s) { return texture(sampler2D(t, s), vec2(0.5)).r; }";
        let taps = "at(depth, nearest), at(color, linear), texture(sampler2DShadow(depth, shadow), vec3(0.5)), 0";
        let depth = gpu.image("depth", 1, 1, Format::Depth)?;
        let color = gpu.image("color", 1, 1, Format::R8)?;
        let [nearest, linear, shadow] =
            [SamplerDesc::NEAREST, SamplerDesc::LINEAR, SamplerDesc::SHADOW].map(Binding::from);
        let bindings = &[depth.sampled(), color.sampled(), nearest, linear, shadow];
        assert_eq!(gpu.evaluate(declarations, taps, bindings)?, [1.0, 0.0, 1.0, 0.0]);
        Ok(())
    });
}

#[test]
fn more_distinct_samplers_than_the_device_allows_are_an_error() {
    with_restricted_gpu(Restrictions { guaranteed_limits: true, ..restrictions() }, |gpu| {
        let image = gpu.image("texture", 1, 1, Format::R8)?;
        let pipeline = gpu.compute(&format!("{TEXTURE} void main() {{ textureLod(t, vec2(0), 0.0); }}"))?;
        let most = gpu.device.limits().distinct_samplers;
        let mut made = 0;
        let result = gpu.frame(|frame| {
            frame.compute(&ComputeDesc { name: "many", uses: &[Use::sampled(&image)] }, |pass| {
                while made <= most {
                    let bindings = &[image.sampled_with(SamplerDesc { max_lod: made as f32, ..SamplerDesc::LINEAR })];
                    pass.dispatch(&pipeline, &Dispatch { bindings, ..Dispatch::groups(0, 0, 0) })?;
                    made += 1;
                }
                Ok(())
            })
        });
        assert!(matches!(result, Err(Error::Limit(_))) && made == most, "{result:?} after {made}");
        Ok(())
    });
}
