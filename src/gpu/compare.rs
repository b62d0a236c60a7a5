//! The comparison that depth tests, stencil tests and samplers share.

use ash::vk;

use super::vulkan_enum::vulkan_enum;

vulkan_enum! {
    /// A test of a new value against the stored one.
    Compare: vk::CompareOp {
        /// Never passes.
        Never = NEVER,
        /// New < stored.
        Less = LESS,
        /// New = stored.
        Equal = EQUAL,
        /// New ≤ stored.
        LessOrEqual = LESS_OR_EQUAL,
        /// New > stored.
        Greater = GREATER,
        /// New ≠ stored.
        NotEqual = NOT_EQUAL,
        /// New ≥ stored.
        GreaterOrEqual = GREATER_OR_EQUAL,
        /// Always passes.
        Always = ALWAYS,
    }
}
