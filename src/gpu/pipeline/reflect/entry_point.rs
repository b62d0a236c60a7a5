//! Chooses one of a module's entry points, and describes it.

use spirv::{BuiltIn, ExecutionMode, ExecutionModel, StorageClass};

use super::descriptors::{block, descriptors, element};
use super::interface::{Interface, Stage};
use super::module::{EntryPoint, Module, Variable};
use super::types::{Decorations, Rules, Type};
use super::usage::Usage;
use super::varyings::{add_locations, built_in_bytes};

/// Describes the entry point called `name` or, without a name, the only one or `main`. `specialization` has the ids of
/// constants, each with the bits that replace its default. An error says what is wrong, without naming the shader.
pub(in crate::gpu::pipeline) fn reflect(
    words: &[u32],
    name: Option<&str>,
    specialization: &[(u32, u64)],
) -> Result<Interface, String> {
    let module = Module::parse(words, specialization)?;
    let entry = choose(&module.entry_points, name)?;
    let stage = stage(entry)?;
    let usage = Usage::of(&module, entry.function);
    let is_used = |variable: &Variable| usage.used.contains(&variable.id) || entry.interface.contains(&variable.id);
    // A lone entry point owns all that the module declares, so that its bindings do not change as its code is edited.
    let is_alone = module.entry_points.len() == 1;

    let mut interface = Interface {
        stage,
        entry: entry.name.clone(),
        descriptors: Vec::new(),
        push: Default::default(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        sets_point_size: false,
        built_in_output_bytes: 0,
        workgroup: if stage == Stage::Compute { workgroup(&module, entry)? } else { [1; 3] },
        shared_bytes: 0,
        constants: module.spec_constants.clone(),
        capabilities: module.capabilities.clone(),
        extensions: module.extensions.clone(),
        has_std430_uniforms: !blocks_follow(&module, Rules::Std140),
        has_scalar_layout: !blocks_follow(&module, Rules::Std430),
    };
    let mut resources = Vec::new();
    for variable in module.variables.iter().filter(|variable| is_alone || is_used(variable)) {
        match variable.class {
            StorageClass::Input if is_used(variable) => add_locations(variable, &mut interface.inputs)?,
            StorageClass::Output if is_used(variable) => {
                add_locations(variable, &mut interface.outputs)?;
                interface.sets_point_size |= sets_point_size(variable, &usage);
                interface.built_in_output_bytes =
                    interface.built_in_output_bytes.saturating_add(built_in_bytes(variable));
            }
            StorageClass::PushConstant => interface.push = block(&variable.ty),
            StorageClass::Workgroup if is_used(variable) => {
                let bytes = variable.ty.bytes(&Decorations::default());
                interface.shared_bytes = interface.shared_bytes.saturating_add(bytes);
            }
            StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer => {
                resources.push(variable);
            }
            _ => {}
        }
    }
    interface.descriptors = descriptors(&resources, &usage, is_used)?;
    Ok(interface)
}

fn choose<'e, 'a>(entries: &'e [EntryPoint<'a>], name: Option<&str>) -> Result<&'e EntryPoint<'a>, String> {
    let wanted = match (entries, name) {
        ([], _) => return Err("it has no entry point".into()),
        ([only], None) => return Ok(only),
        _ => name.unwrap_or("main"),
    };
    let named: Vec<_> = entries.iter().filter(|entry| entry.name == wanted).collect();
    match named[..] {
        [entry] => Ok(entry),
        [] => {
            let names: Vec<&str> = entries.iter().map(|entry| &*entry.name).collect();
            Err(format!("it has no entry point '{wanted}'; give one of {names:?} to Shader::from_spirv_entry"))
        }
        _ => Err(format!("it has {} entry points called '{wanted}'; give each its own name", named.len())),
    }
}

fn stage(entry: &EntryPoint<'_>) -> Result<Stage, String> {
    const ONLY: &str = "only vertex, fragment and compute shaders can be used";
    match ExecutionModel::from_u32(entry.model) {
        Some(ExecutionModel::Vertex) => Ok(Stage::Vertex),
        Some(ExecutionModel::Fragment) => Ok(Stage::Fragment),
        Some(ExecutionModel::GLCompute) => Ok(Stage::Compute),
        Some(other) => Err(format!("it is a {other:?} shader; {ONLY}")),
        None => Err(format!("it is of an unknown stage; {ONLY}")),
    }
}

fn workgroup(module: &Module<'_>, entry: &EntryPoint<'_>) -> Result<[u32; 3], String> {
    let component = |id: u32, index: usize| u32::try_from(module.values.get(&id)?.unsigned(index)?).ok();
    let from_mode = |operands: &&[u32]| match **operands {
        [function, mode, x, y, z] if function == entry.function => match ExecutionMode::from_u32(mode)? {
            ExecutionMode::LocalSize => Some([x, y, z]),
            ExecutionMode::LocalSizeId => Some([component(x, 0)?, component(y, 0)?, component(z, 0)?]),
            _ => None,
        },
        _ => None,
    };
    let from_built_in = |id: u32| Some([component(id, 0)?, component(id, 1)?, component(id, 2)?]);
    match module.workgroup_size.and_then(from_built_in).or_else(|| module.execution_modes.iter().find_map(from_mode)) {
        Some(size) if size.contains(&0) => Err(format!("its workgroup size is {size:?}; make each at least 1")),
        Some(size) => Ok(size),
        None => Err("it has no workgroup size".into()),
    }
}

/// glslang declares all of `gl_PerVertex` whatever the code sets, so the declaration alone says nothing.
fn sets_point_size(output: &Variable, usage: &Usage) -> bool {
    let is_point_size = |decorations: &Decorations| decorations.built_in == Some(BuiltIn::PointSize as u32);
    match &*output.ty {
        Type::Struct { members, .. } => (0..).zip(members).any(|(index, member)| {
            is_point_size(&member.decorations) && usage.indexed.contains(&(output.id, Some(index)))
        }),
        _ => is_point_size(&output.decorations) && usage.used.contains(&output.id),
    }
}

/// Whether every block that `rules` can apply to keeps to them. Vulkan asks that of the whole module.
fn blocks_follow(module: &Module<'_>, rules: Rules) -> bool {
    let of_variables = module.variables.iter().map(|variable| (variable.class, element(&variable.ty)));
    let by_address = module.pointees.iter().filter(|(class, _)| *class == StorageClass::PhysicalStorageBuffer);
    let mut blocks = of_variables.chain(by_address.map(|(class, ty)| (*class, &**ty)));
    blocks.all(|(class, ty)| {
        let applies = match (class, ty) {
            (StorageClass::Uniform, Type::Struct { buffer_block: false, .. }) => true,
            (StorageClass::Uniform | StorageClass::StorageBuffer, _) => rules == Rules::Std430,
            (StorageClass::PushConstant | StorageClass::PhysicalStorageBuffer, _) => rules == Rules::Std430,
            _ => false,
        };
        !applies || ty.follows(&Decorations::default(), rules)
    })
}
