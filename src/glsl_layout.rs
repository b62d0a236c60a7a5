//! Holds a Rust struct against the GLSL struct or block that it mirrors, as the compiled shader lays that out.

use spirq::ty::{StructType, Type};

/// A member's name, offset and size.
pub(crate) type Member = (String, usize, usize);

/// Defines a test that `$rust` has the names, offsets and sizes of the members of `$glsl` in a built-in shader. Every
/// field must be listed. One called `padding` has no counterpart.
macro_rules! mirrors {
    ($rust:ident is $glsl:literal in $shader:literal: $($field:ident),+) => {
        #[test]
        #[allow(non_snake_case, reason = "a function may share the name of a struct with named fields")]
        fn $rust() {
            let $rust { $($field),+ } = bytemuck::Zeroable::zeroed();
            let fields = [$((stringify!($field).to_owned(), std::mem::offset_of!($rust, $field), size_of_val(&$field))),+];
            let spirv = include_bytes!(concat!(env!("OUT_DIR"), "/spirv/", $shader, ".spv"));
            $crate::glsl_layout::check(&fields, size_of::<$rust>(), spirv, $glsl).unwrap();
        }
    };
}
pub(crate) use mirrors;

/// Compares `fields`, of a struct of `size` bytes, with the struct called `name` in a shader's buffers or push constants.
pub(crate) fn check(fields: &[Member], size: usize, spirv: &[u8], name: &str) -> Result<(), String> {
    let words = crate::gpu::without_constant_expressions(&bytemuck::pod_collect_to_vec(spirv));
    let entries = spirq::ReflectConfig::new().spv(words).ref_all_rscs(true).reflect().map_err(|e| e.to_string())?;
    let found = entries[0].vars.iter().find_map(|variable| find(variable.ty(), None, name));
    let (glsl, stride) = found.ok_or(format!("the shader has no struct {name}"))?;
    if stride.is_some_and(|stride| stride != size) {
        return Err(format!("{name} is {size} bytes, but its array has a stride of {stride:?}"));
    }
    let members: Vec<Member> = glsl
        .members
        .iter()
        .map(|member| (member.name.clone().unwrap_or_default(), member.offset.unwrap_or(0), size_of_type(&member.ty)))
        .collect();
    let fields: Vec<Member> = fields.iter().filter(|(name, ..)| name != "padding").cloned().collect();
    if fields != members {
        return Err(format!("{name} has {fields:?} in Rust, but {members:?} in GLSL"));
    }
    Ok(())
}

/// The struct called `name` within `ty`, and the stride of the array that it is an element of.
fn find<'a>(ty: &'a Type, stride: Option<usize>, name: &str) -> Option<(&'a StructType, Option<usize>)> {
    match ty {
        Type::Struct(found) if found.name() == Some(name) => Some((found, stride)),
        Type::Struct(outer) => outer.members.iter().find_map(|member| find(&member.ty, None, name)),
        Type::Array(array) => find(&array.element_ty, array.stride, name),
        _ => None,
    }
}

/// A struct within another is padded to whole vectors.
fn size_of_type(ty: &Type) -> usize {
    let size = ty.nbyte().unwrap_or(0);
    if ty.as_struct().is_some() { size.next_multiple_of(16) } else { size }
}

#[test]
fn a_struct_that_differs_in_any_way_is_refused() {
    let spirv = include_bytes!(concat!(env!("OUT_DIR"), "/spirv/compositor/software/gather_atlas.comp.spv"));
    let strip = |fields: [(&str, usize, usize); 4], size: usize| {
        check(&fields.map(|(name, offset, size)| (name.to_owned(), offset, size)), size, spirv, "Strip")
    };
    assert_eq!(strip([("origin", 0, 4), ("size", 4, 4), ("shift", 8, 4), ("layer", 12, 4)], 16), Ok(()));
    assert!(strip([("origin", 0, 4), ("size", 4, 4), ("layer", 8, 4), ("shift", 12, 4)], 16).is_err());
    assert!(strip([("origin", 0, 4), ("size", 4, 4), ("shift", 8, 2), ("layer", 12, 4)], 16).is_err());
    assert!(strip([("origin", 0, 4), ("size", 4, 4), ("shift", 8, 4), ("layer", 12, 4)], 20).is_err());
}
