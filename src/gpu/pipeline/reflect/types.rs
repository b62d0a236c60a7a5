//! SPIR-V's types, and how they lie in memory.

use std::rc::Rc;

use spirv::{Dim, ImageFormat};

use super::interface::Scalar;

/// The size of a `vec4`: what `std140` rounds alignments up to, and what no vector may straddle.
const VEC4_BYTES: u32 = 16;
const POINTER_BYTES: u32 = 8;

/// The decorations of an id or of a struct's member, as far as reflection needs them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Decorations {
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub index: Option<u32>,
    pub built_in: Option<u32>,
    pub spec_id: Option<u32>,
    pub offset: Option<u32>,
    pub array_stride: Option<u32>,
    pub matrix_stride: Option<u32>,
    pub row_major: bool,
    pub buffer_block: bool,
    pub non_readable: bool,
    pub non_writable: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Image {
    pub scalar: Scalar,
    pub dim: Dim,
    pub depth: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    pub storage: bool,
    pub format: ImageFormat,
}

#[derive(Debug)]
pub(super) struct Member {
    pub name: String,
    pub ty: Rc<Type>,
    pub decorations: Decorations,
}

#[derive(Debug)]
pub(super) enum Type {
    /// A scalar is a vector of one.
    Vector(Scalar, u32),
    Matrix {
        scalar: Scalar,
        rows: u32,
        columns: u32,
    },
    Array {
        element: Rc<Type>,
        length: Option<u32>,
        stride: Option<u32>,
    },
    Struct {
        name: String,
        members: Vec<Member>,
        buffer_block: bool,
    },
    /// What it points to is left out, since that may be a struct that holds this pointer.
    Pointer,
    Sampler,
    Image(Image),
    SampledImage(Image),
    /// One that no interface can have, such as a function's.
    Other,
}

/// A set of rules for the offsets and strides in a block. Both are relaxed for vectors, as in Vulkan 1.1.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rules {
    Std140,
    Std430,
}

impl Type {
    /// The bytes up to the end of its last member, without an array of open length. Whatever has no explicit layout, as
    /// in shared memory, is laid out by `std430`. `member` has the decorations of the member that it is or is within.
    pub fn bytes(&self, member: &Decorations) -> u32 {
        match self {
            Self::Vector(scalar, count) => scalar.bytes() * count,
            &Self::Matrix { rows, columns, .. } => {
                let stride = member.matrix_stride.unwrap_or(self.alignment(member, Rules::Std430));
                stride.saturating_mul(if member.row_major { rows } else { columns })
            }
            Self::Array { element, length, stride } => {
                let packed = || round_up(element.bytes(member), element.alignment(member, Rules::Std430));
                stride.unwrap_or_else(packed).saturating_mul(length.unwrap_or(0))
            }
            Self::Struct { members, .. } => {
                let sized = members.iter().filter(|member| !matches!(*member.ty, Self::Array { length: None, .. }));
                sized.fold(0, |end, Member { ty, decorations, .. }| {
                    let packed = || round_up(end, ty.alignment(decorations, Rules::Std430));
                    end.max(decorations.offset.unwrap_or_else(packed).saturating_add(ty.bytes(decorations)))
                })
            }
            Self::Pointer => POINTER_BYTES,
            _ => 0,
        }
    }

    /// The base alignment of the specification or, for `std140`, the extended one.
    fn alignment(&self, member: &Decorations, rules: Rules) -> u32 {
        let least = if rules == Rules::Std140 { VEC4_BYTES } else { 1 };
        let of_vector = |scalar: Scalar, count: u32| scalar.bytes() * count.next_power_of_two();
        match self {
            &Self::Vector(scalar, count) => of_vector(scalar, count),
            &Self::Matrix { scalar, rows, columns } => {
                of_vector(scalar, if member.row_major { columns } else { rows }).max(least)
            }
            Self::Array { element, .. } => element.alignment(member, rules).max(least),
            Self::Struct { members, .. } => {
                members.iter().map(|member| member.ty.alignment(&member.decorations, rules)).fold(least, u32::max)
            }
            Self::Pointer => POINTER_BYTES,
            _ => 1,
        }
    }

    /// Whether its offsets and strides keep to `rules`. If they keep to neither, it has the scalar layout.
    pub fn follows(&self, member: &Decorations, rules: Rules) -> bool {
        let is_aligned = |stride: Option<u32>| stride.unwrap_or(0).is_multiple_of(self.alignment(member, rules));
        match self {
            Self::Matrix { .. } => is_aligned(member.matrix_stride),
            Self::Array { element, stride, .. } => is_aligned(*stride) && element.follows(member, rules),
            Self::Struct { members, .. } => members_follow(members, rules),
            _ => true,
        }
    }
}

fn members_follow(members: &[Member], rules: Rules) -> bool {
    let mut members: Vec<&Member> = members.iter().collect();
    members.sort_by_key(|member| member.decorations.offset);
    let mut first_free = 0;
    for Member { ty, decorations, .. } in members {
        let offset = decorations.offset.unwrap_or(first_free);
        let bytes = ty.bytes(decorations);
        let end = offset.saturating_add(bytes);
        let alignment = ty.alignment(decorations, rules);
        let (is_placed, padded_end) = match **ty {
            Type::Vector(..) => (offset % VEC4_BYTES == 0 || offset % VEC4_BYTES + bytes <= VEC4_BYTES, end),
            _ => (offset.is_multiple_of(alignment), round_up(end, alignment)),
        };
        if offset < first_free || !is_placed || !ty.follows(decorations, rules) {
            return false;
        }
        first_free = padded_end;
    }
    true
}

fn round_up(bytes: u32, alignment: u32) -> u32 {
    bytes.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}
