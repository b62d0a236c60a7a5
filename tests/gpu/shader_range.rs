//! Shaders as compilers write them: each either runs, or is refused by name before Vulkan sees it.

use ashglow::gpu::ash::vk;
use ashglow::gpu::*;
use ashglow::{Error, Misuse, Result};

use crate::support::*;

const RESULT: &str = "layout(binding = 0) buffer Result { uint result[]; };";

/// Dispatches one workgroup with a buffer at binding 0, and returns the buffer's first word.
fn run(gpu: &mut Gpu, desc: &ComputePipelineDesc) -> Result<u32> {
    let pipeline = ComputePipeline::new(&gpu.device, desc)?;
    let buffer = Buffer::new(&gpu.device, "result", 64)?;
    let readback = gpu.frame(|frame| {
        frame.compute(&ComputeDesc { name: "run", uses: &[Use::write(&buffer)] }, |pass| {
            pass.dispatch(&pipeline, &Dispatch { bindings: &[(&buffer).into()], ..Dispatch::groups(1, 1, 1) })
        })?;
        frame.read_buffer(&buffer)
    })?;
    Ok(readback.values()?[0])
}

fn run_shader(gpu: &mut Gpu, shader: &Shader) -> Result<u32> {
    run(gpu, &ComputePipelineDesc::new("run", shader))
}

fn fill(gpu: &mut Gpu, pipeline: &GraphicsPipeline, bindings: &[Binding]) -> Result<[u8; 4]> {
    let target = gpu.image("target", 1, 1, Format::Rgba8)?;
    gpu.frame(|frame| frame.fullscreen_pass(pipeline, &target, bindings, &[]))?;
    Ok(gpu.read(&target)?[0])
}

#[track_caller]
fn assert_error<T>(result: Result<T>, words: &[&str]) {
    let Err(error) = result else { panic!("expected an error with {words:?}") };
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{words:?} are not all in: {error}");
}

/// A compute shader for each of `entries`, which stores its number at the start of a buffer at its own binding.
fn module_with_entry_points(entries: &[(&str, u32)]) -> Vec<u8> {
    use spirv::{Decoration, Op, StorageClass};
    let mut words = vec![spirv::MAGIC_NUMBER, 0x0001_0300, 0, 100, 0];
    let mut emit = |op: Op, operands: &[u32]| {
        words.push(((operands.len() as u32 + 1) << 16) | op as u32);
        words.extend(operands);
    };
    let [void, signature, uint, block, block_pointer, uint_pointer, zero] = [1, 2, 3, 4, 5, 6, 7];
    let storage = StorageClass::StorageBuffer as u32;
    // The ids of each entry point: its function, label, variable, constant and pointer.
    let ids = || (1..).zip(entries).map(|(n, &(name, number))| (name, number, [0, 1, 2, 3, 4].map(|id| 10 * n + id)));

    emit(Op::Capability, &[spirv::Capability::Shader as u32]);
    emit(Op::MemoryModel, &[spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32]);
    for (name, _, [function, ..]) in ids() {
        let name: Vec<u32> = bytemuck::pod_collect_to_vec(format!("{name}\0").as_bytes());
        emit(Op::EntryPoint, &[&[spirv::ExecutionModel::GLCompute as u32, function], &name[..]].concat());
    }
    for (_, _, [function, ..]) in ids() {
        emit(Op::ExecutionMode, &[function, spirv::ExecutionMode::LocalSize as u32, 1, 1, 1]);
    }
    emit(Op::Decorate, &[block, Decoration::Block as u32]);
    emit(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]);
    for (binding, (_, _, [_, _, variable, ..])) in (0..).zip(ids()) {
        emit(Op::Decorate, &[variable, Decoration::DescriptorSet as u32, 0]);
        emit(Op::Decorate, &[variable, Decoration::Binding as u32, binding % 2]);
    }
    emit(Op::TypeVoid, &[void]);
    emit(Op::TypeFunction, &[signature, void]);
    emit(Op::TypeInt, &[uint, 32, 0]);
    emit(Op::TypeStruct, &[block, uint]);
    emit(Op::TypePointer, &[block_pointer, storage, block]);
    emit(Op::TypePointer, &[uint_pointer, storage, uint]);
    emit(Op::Constant, &[uint, zero, 0]);
    for (_, number, [_, _, variable, constant, _]) in ids() {
        emit(Op::Constant, &[uint, constant, number]);
        emit(Op::Variable, &[block_pointer, variable, storage]);
    }
    for (_, _, [function, label, variable, constant, pointer]) in ids() {
        emit(Op::Function, &[void, function, 0, signature]);
        emit(Op::Label, &[label]);
        emit(Op::AccessChain, &[uint_pointer, pointer, variable, zero]);
        emit(Op::Store, &[pointer, constant]);
        emit(Op::Return, &[]);
        emit(Op::FunctionEnd, &[]);
    }
    bytemuck::cast_slice(&words).to_vec()
}

#[test]
fn a_storage_texel_buffer_is_read_and_written_in_the_shaders_format() {
    with_gpu(|gpu| {
        let body = "void main() { imageStore(texels, 0, imageLoad(texels, 1) + vec4(1, 0, 0, 0.2)); }";
        let shader = glsl(Stage::Compute, &format!("layout(binding = 0, rgba8) uniform imageBuffer texels; {body}"));
        assert_eq!(run_shader(gpu, &shader)?, 0x3300_00ff);

        let pipeline = ComputePipeline::new(&gpu.device, &ComputePipelineDesc::new("texels", &shader))?;
        let odd = Buffer::new(&gpu.device, "odd", 6)?;
        let result =
            gpu.queue.begin_frame()?.compute(&ComputeDesc { name: "odd", uses: &[Use::write(&odd)] }, |pass| {
                pass.dispatch(&pipeline, &Dispatch { bindings: &[(&odd).into()], ..Dispatch::groups(1, 1, 1) })
            });
        assert_misuse(result, Misuse::Binding, &["texels of 4 bytes", "6 bytes"]);
        let source = format!("#version 450\nlayout(binding = 0, r8) uniform imageBuffer texels; {body}");
        assert!(
            Shader::from_glsl("r8.comp", Stage::Compute, &source).is_err_and(|why| why.to_string().contains("rgba8"))
        );
        Ok(())
    });
}

#[test]
fn a_compute_shader_that_needs_a_feature_runs_or_is_refused_by_name() {
    const TYPES: &str = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
    const SCALAR: &str = "#extension GL_EXT_scalar_block_layout : require
        layout(binding = 0, scalar) buffer Result { uint first; uvec3 packed[2]; };
        void main() { packed[1].z = 7; first = packed[1].z; }";
    let with_type =
        |ty: &str| format!("{TYPES}{RESULT} void main() {{ result[0] = uint({ty}(result[1]) + {ty}(7)); }}");
    with_gpu(|gpu| {
        for (feature, source) in [
            (Feature::ShaderFloat64, with_type("double")),
            (Feature::ShaderFloat16, with_type("float16_t")),
            (Feature::ShaderInt64, with_type("int64_t")),
            (Feature::ShaderInt16, with_type("int16_t")),
            (Feature::ScalarBlockLayout, SCALAR.into()),
        ] {
            let result = run_shader(gpu, &glsl(Stage::Compute, &source));
            if let Some(value) = unless_refused(&gpu.device, &[feature], result) {
                assert_eq!(value, 7, "{feature}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_built_in_that_needs_a_feature_works_or_is_refused_by_name() {
    with_gpu(|gpu| {
        for (feature, in_vertex, in_fragment) in [
            (Feature::ShaderClipDistance, "gl_ClipDistance[0] = 1.0", "0"),
            (Feature::ShaderDrawParameters, "gl_Position.z = gl_DrawID", "0"),
            (Feature::GeometryShader, "", "gl_PrimitiveID"),
            (Feature::SampleRateShading, "", "gl_SampleID"),
        ] {
            let vertex = format!(
                "void main() {{ gl_Position = vec4(gl_VertexIndex / 2 * 4 - 1, gl_VertexIndex % 2 * 4 - 1, 0, 1);
                                {in_vertex}; }}"
            );
            let vertex = glsl(Stage::Vertex, &vertex);
            let fragment = format!("out vec4 color; void main() {{ color = vec4({in_fragment}, 1, 0, 1); }}");
            let fragment = glsl(Stage::Fragment, &fragment);
            let pipeline = GraphicsPipeline::new(&gpu.device, &GraphicsPipelineDesc::new("test", &vertex, &fragment));
            if let Some(pipeline) = unless_refused(&gpu.device, &[feature], pipeline) {
                assert_eq!(fill(gpu, &pipeline, &[])?, GREEN, "{feature}");
            }
        }
        Ok(())
    });
}

#[test]
fn an_array_of_textures_takes_any_index_that_the_device_allows() {
    with_gpu(|gpu| {
        let [red, green] = [RED, GREEN].map(|color| gpu.pixel(color));
        for (index, features) in [
            ("1", &[][..]),
            ("int(gl_FragCoord.w)", &[Feature::ShaderSampledImageArrayDynamicIndexing]),
            ("nonuniformEXT(int(gl_FragCoord.w))", &[Feature::ShaderSampledImageArrayNonUniformIndexing]),
        ] {
            let pipeline = gpu.fullscreen(&format!(
                "#extension GL_EXT_nonuniform_qualifier : require
                 layout(binding = 0) uniform sampler2D two[2]; out vec4 color;
                 void main() {{ color = texture(two[{index}], vec2(0)); }}"
            ));
            if let Some(pipeline) = unless_refused(&gpu.device, features, pipeline) {
                assert_eq!(fill(gpu, &pipeline, &[Binding::Array(&[red.sampled(), green.sampled()])])?, GREEN);
                let comparing = green.sampled_with(SamplerDesc::SHADOW);
                let filled = fill(gpu, &pipeline, &[Binding::Array(&[red.sampled(), comparing])]);
                assert_misuse(filled, Misuse::Binding, &["without a comparison"]);
            }
        }
        Ok(())
    });
}

#[test]
fn further_features_and_extensions_are_enabled_on_request() {
    let by_address = glsl(
        Stage::Compute,
        "#extension GL_EXT_buffer_reference : require
         layout(buffer_reference) buffer Node; layout(buffer_reference) buffer Node { Node next; uint value; };
         layout(push_constant) uniform Push { Node first; }; void main() { first.next.value = 1; }",
    );
    let clock =
        format!("#extension GL_ARB_shader_clock : require\n{RESULT} void main() {{ result[0] = clock2x32ARB().x; }}");
    let clock = glsl(Stage::Compute, &clock);
    let compile = |device: &Device, shader| ComputePipeline::new(device, &ComputePipelineDesc::new("test", shader));
    with_gpu(|gpu| {
        assert_error(compile(&gpu.device, &by_address), &["bufferDeviceAddress", "DeviceDesc::features"]);
        assert_error(compile(&gpu.device, &clock), &["ShaderClockKHR", "Device::with_extensions"]);
        Ok(())
    });

    let features = &[Feature::BufferDeviceAddress];
    let desc = DeviceDesc { validate: true, features, ..Default::default() };
    assert_error(Device::new(&DeviceDesc { restrictions: strict(), ..desc.clone() }), &["bufferDeviceAddress"]);
    let name = c"VK_KHR_shader_clock";
    let mut clock_features = vk::PhysicalDeviceShaderClockFeaturesKHR::default().shader_subgroup_clock(true);
    let spirv = &["SPV_KHR_shader_clock", "ShaderClockKHR"];
    let extensions = Extensions { names: &[name], features: vec![&mut clock_features], spirv };
    // SAFETY: the extension depends on nothing beyond Vulkan 1.1, and allows these.
    #[allow(unsafe_code)]
    let extended = unsafe { Device::with_extensions(&desc, extensions) };
    let plain = Device::new(&desc).unwrap();
    compile(&plain, &by_address).unwrap();
    plain.validation().check().unwrap();
    if plain.adapter().has_extension(name) {
        let extended = extended.unwrap();
        compile(&extended, &clock).unwrap();
        extended.validation().check().unwrap();
    } else {
        assert_error(extended, &["VK_KHR_shader_clock"]);
    }
}

fn strict() -> Restrictions {
    Restrictions { guaranteed_limits: true, ..Default::default() }
}

#[test]
fn subgroup_operations_run_or_are_refused_by_name() {
    use vk::SubgroupFeatureFlags as Subgroup;
    with_gpu(|gpu| {
        // Debian 12's lavapipe has the first and lacks the second.
        for (operations, name, call) in [
            (Subgroup::ARITHMETIC, "Arithmetic", "subgroupAdd(7)"),
            (Subgroup::CLUSTERED, "Clustered", "subgroupClusteredAdd(7, 1)"),
        ] {
            let extension = format!("#extension GL_KHR_shader_subgroup_{} : require\n", name.to_lowercase());
            let shader = glsl(Stage::Compute, &format!("{extension}{RESULT} void main() {{ result[0] = {call}; }}"));
            let result = run_shader(gpu, &shader);
            if gpu.device.limits().subgroup_operations.contains(operations) {
                assert_eq!(result?, 7);
            } else {
                assert_error(result, &[&format!("GroupNonUniform{name}")]);
            }
        }
        Ok(())
    });
}

#[test]
fn an_unknown_instruction_is_an_error() {
    let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&module_with_entry_points(&[("main", 1)]));
    words.insert(words.len() - 2, (1 << 16) | 0xfff0);
    assert_error(Shader::from_spirv("new.spv", bytemuck::cast_slice(&words)), &["new.spv", "unknown opcode 65520"]);
}

#[test]
fn a_module_that_is_cut_anywhere_is_an_error() {
    let whole = module_with_entry_points(&[("main", 1), ("other", 2)]);
    Shader::from_spirv("whole.spv", &whole).unwrap();
    for length in 0..whole.len() {
        assert_error(Shader::from_spirv("cut.spv", &whole[..length]), &["cut.spv"]);
    }
}

#[test]
fn built_in_outputs_count_against_the_limit() {
    with_gpu(|gpu| {
        let fragment = glsl(Stage::Fragment, "out vec4 color; void main() { color = vec4(1); }");
        let with_locations = |count: u32| {
            let main = "void main() { gl_Position = vec4(0); all[0] = vec4(0); }";
            let vertex = glsl(Stage::Vertex, &format!("layout(location = 0) out vec4 all[{count}]; {main}"));
            GraphicsPipeline::new(&gpu.device, &GraphicsPipelineDesc::new("wide", &vertex, &fragment))
        };
        let most = gpu.device.limits().varyings;
        assert_error(with_locations(most), &["built-in"]);
        with_locations(most - 2).map(drop)
    });
}

#[test]
fn outputs_may_share_a_location() {
    with_gpu(|gpu| {
        let halves = gpu.fullscreen(
            "layout(location = 0) out vec2 first; layout(location = 0, component = 2) out vec2 second;
             void main() { first = vec2(0, 1); second = vec2(0, 1); }",
        )?;
        assert_eq!(fill(gpu, &halves, &[])?, GREEN);
        Ok(())
    });
}

#[test]
fn of_several_entry_points_main_or_the_one_named_runs() {
    let module = module_with_entry_points(&[("first", 1), ("other_binding", 2), ("main", 3)]);
    with_gpu(|gpu| {
        assert_eq!(run_shader(gpu, &Shader::from_spirv("all", &module)?)?, 3);
        assert_eq!(run_shader(gpu, &Shader::from_spirv_entry("all", &module, "first")?)?, 1);
        let other = Shader::from_spirv_entry("all", &module, "other_binding")?;
        assert_eq!(other.descriptors().collect::<Vec<_>>(), [(0, 1, "")]);
        assert_error(Shader::from_spirv_entry("all", &module, "last"), &["'last'", "\"first\", \"other_binding\""]);

        assert_eq!(run_shader(gpu, &Shader::from_spirv("one", &module_with_entry_points(&[("only", 4)]))?)?, 4);
        let without_main = module_with_entry_points(&[("a", 1), ("b", 2)]);
        assert_error(Shader::from_spirv("two", &without_main), &["'main'", "from_spirv_entry"]);
        Ok(())
    });
}

#[test]
fn constants_are_set_by_id_and_checked_by_type() {
    let source = format!(
        "layout(constant_id = 1000) const int SCALE = 1; layout(constant_id = 0) const float BASE = 0;
         layout(constant_id = 7) const bool NEGATE = false;
         {RESULT} void main() {{ result[0] = uint(int(BASE) + (NEGATE ? -SCALE : SCALE)); }}"
    );
    let shader = glsl(Stage::Compute, &source);
    with_gpu(|gpu| {
        let set = shader.with_constant(1000, 9)?.with_constant(7, true)?.with_constant(1000, -5)?;
        assert_eq!(run_shader(gpu, &set)?, 5);
        let constants = &[20_f32.to_bits(), 0, 0, 0, 0, 0, 0, 0];
        assert_eq!(run(gpu, &ComputePipelineDesc { constants, ..ComputePipelineDesc::new("run", &set) })?, 25);
        assert_eq!(run_shader(gpu, &shader)?, 1);
        assert_misuse(shader.with_constant(3, 1), Misuse::Value, &["no specialization constant 3", "1000"]);
        assert_misuse(shader.with_constant(0, 1), Misuse::Value, &["'BASE'", "is f32, but got i32"]);

        let wide = format!(
            "layout(constant_id = 0) const double WIDE = 0; {RESULT} void main() {{ result[0] = uint(WIDE); }}"
        );
        let wide = glsl(Stage::Compute, &wide);
        let by_index = ComputePipelineDesc { constants: &[1], ..ComputePipelineDesc::new("run", &wide) };
        assert_misuse(run(gpu, &by_index), Misuse::Value, &["f64", "with_constant"]);
        let result = run_shader(gpu, &wide.with_constant(0, 6.0_f64)?);
        assert!(unless_refused(&gpu.device, &[Feature::ShaderFloat64], result).is_none_or(|value| value == 6));
        Ok(())
    });
}

#[test]
fn limits_are_checked_after_specialization() {
    let source = format!(
        "layout(local_size_x_id = 0) in; layout(constant_id = 1) const int ROWS = 1;
         shared vec3 tile[ROWS * 2][gl_WorkGroupSize.x];
         {RESULT} void main() {{ tile[0][gl_LocalInvocationIndex].x = 1; atomicAdd(result[0], uint(tile[0][gl_LocalInvocationIndex].x)); }}"
    );
    let shader = glsl(Stage::Compute, &source);
    with_gpu(|gpu| {
        let mut with =
            |constants| run(gpu, &ComputePipelineDesc { constants, ..ComputePipelineDesc::new("run", &shader) });
        assert_eq!(with(&[32, 4])?, 32);
        assert_error(with(&[2048]), &["2048", "the device allows"]);
        assert_error(with(&[64, 40]), &["81920 bytes of shared memory"]);
        assert_error(with(&[1, 0]), &["the length 0"]);
        assert!(matches!(with(&[0]), Err(Error::Shader(_))));
        assert_eq!(shader.with_constant(0, 48_u32)?.workgroup_size(), [48, 1, 1]);
        Ok(())
    });
}

#[test]
fn a_constant_sizes_an_array_of_samplers() {
    let source = "layout(constant_id = 0) const int LAST = 0; layout(binding = 0) uniform sampler2D all[LAST + 1];
                  out vec4 color; void main() { color = texture(all[LAST], vec2(0)); }";
    with_gpu(|gpu| {
        let shader = glsl(Stage::Fragment, source).with_constant(0, 2)?;
        let pipeline = GraphicsPipeline::fullscreen(&gpu.device, "test", &shader)?;
        let images = [RED, GREEN, BLUE].map(|color| gpu.pixel(color));
        let all = images.each_ref().map(Image::sampled);
        assert_eq!(fill(gpu, &pipeline, &[Binding::Array(&all)])?, BLUE);
        assert_misuse(fill(gpu, &pipeline, &all[..1]), Misuse::Binding, &["takes 3 resource(s), not 1"]);
        Ok(())
    });
}

#[test]
fn bindings_may_be_in_any_set() {
    const TWO_SETS: &str = "layout(set = 0, binding = 0) uniform sampler2D near;
        layout(set = 3, binding = 1) uniform sampler2D far; out vec4 color;
        void main() { color = texture(near, vec2(0)) + texture(far, vec2(0)); }";
    const ONE_SET: &str = "layout(binding = 0) uniform sampler2D near; out vec4 color;
        void main() { color = texture(near, vec2(0)); }";
    with_gpu(|gpu| {
        let two_sets = gpu.fullscreen(TWO_SETS)?;
        let one_set = gpu.fullscreen(ONE_SET)?;
        let [red, blue] = [RED, BLUE].map(|color| gpu.pixel(color));
        let first = [red.sampled()];
        let last = [Binding::None, blue.sampled()];
        let sets = [Binding::Set(&first), Binding::None, Binding::None, Binding::Set(&last)];
        assert_eq!(fill(gpu, &two_sets, &sets)?, [255, 0, 255, 255]);
        assert_misuse(fill(gpu, &two_sets, &first), Misuse::Binding, &["set 3, binding 1 ('far')", "Binding::Set"]);

        // The draw in between disturbs set 3, although it binds only set 0.
        let target = gpu.image("target", 1, 1, Format::Rgba8)?;
        let desc = PassDesc { uses: &[Use::sampled(&red), Use::sampled(&blue)], ..PassDesc::new("both", &target) };
        let draw = Draw { bindings: &sets, ..Draw::vertices(3) };
        let pipelines = [&two_sets, &one_set, &two_sets];
        gpu.frame(|frame| frame.pass(&desc, |pass| pipelines.iter().try_for_each(|each| pass.draw(each, &draw))))?;
        assert_eq!(gpu.read::<[u8; 4]>(&target)?, [[255, 0, 255, 255]]);

        assert_error(gpu.fullscreen(&TWO_SETS.replace("set = 3", "set = 40")), &["41 descriptor sets"]);
        Ok(())
    });
}

#[test]
fn a_texture_and_a_sampler_may_share_a_binding() {
    const SHARED: &str = "layout(binding = 0) uniform sampler how; layout(binding = 0) uniform texture2D what;
        out vec4 color; void main() { color = texture(sampler2D(what, how), vec2(0)); }";
    const CLASH: &str = "layout(binding = 0) uniform sampler2D what; layout(binding = 0) uniform Tint { vec4 tint; };
        out vec4 color; void main() { color = texture(what, vec2(0)) * tint; }";
    with_gpu(|gpu| {
        let green = gpu.pixel(GREEN);
        assert_eq!(fill(gpu, &gpu.fullscreen(SHARED)?, &[green.sampled()])?, GREEN);
        assert_error(Shader::from_glsl("clash", Stage::Fragment, CLASH), &["binding 0", "'what'", "'Tint'"]);
        Ok(())
    });
}
