//! The values that are given to specialization constants.

use super::reflect::Scalar;
use crate::gpu::format::Numeric;

/// A value for [`Shader::with_constant`](crate::gpu::Shader::with_constant). Any `bool`, integer or float converts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "SpecializationConstant")]
pub struct Constant {
    pub(super) scalar: Scalar,
    pub(super) bits: u64,
}

macro_rules! constant_from {
    ($($ty:ty: $numeric:ident, $to_bits:expr;)+) => {$(
        impl From<$ty> for Constant {
            fn from(value: $ty) -> Self {
                let scalar = Scalar { numeric: Numeric::$numeric, bits: size_of::<$ty>() as u32 * u8::BITS };
                Self { scalar, bits: $to_bits(value).into() }
            }
        }
    )+};
}

constant_from! {
    u8: Uint, u64::from;
    u16: Uint, u64::from;
    u32: Uint, u64::from;
    u64: Uint, u64::from;
    i8: Int, i8::cast_unsigned;
    i16: Int, i16::cast_unsigned;
    i32: Int, i32::cast_unsigned;
    i64: Int, i64::cast_unsigned;
    half::f16: Float, half::f16::to_bits;
    f32: Float, f32::to_bits;
    f64: Float, f64::to_bits;
}

impl From<bool> for Constant {
    fn from(value: bool) -> Self {
        Self { scalar: Scalar::BOOL, bits: value.into() }
    }
}
