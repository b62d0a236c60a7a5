//! The fixed-function state of a graphics pipeline, as plain data.

use ash::vk;

use crate::gpu::compare::Compare;
use crate::gpu::vulkan_enum::vulkan_enum;

vulkan_enum! {
    /// How vertices join.
    Topology: vk::PrimitiveTopology {
        /// Each three make a triangle.
        Triangles = TRIANGLE_LIST,
        /// Each makes a triangle with the two before it.
        TriangleStrip = TRIANGLE_STRIP,
        /// Each two make a line one pixel wide.
        Lines = LINE_LIST,
        /// Each is a point. The vertex shader must set `gl_PointSize`.
        Points = POINT_LIST,
    }
}

vulkan_enum! {
    /// Which triangles are dropped. The front is the side that runs anticlockwise on the screen.
    Cull: vk::CullModeFlags {
        /// None.
        None = NONE,
        /// Those that face the viewer.
        Front = FRONT,
        /// Those that face away.
        Back = BACK,
    }
}

vulkan_enum! {
    /// What happens to a stencil value.
    StencilOp: vk::StencilOp {
        /// It stays.
        Keep = KEEP,
        /// It becomes 0.
        Zero = ZERO,
        /// It becomes the draw's reference.
        Replace = REPLACE,
        /// It goes up by one, to 255 at most.
        Increment = INCREMENT_AND_CLAMP,
        /// It goes down by one, to 0 at least.
        Decrement = DECREMENT_AND_CLAMP,
        /// Its bits flip.
        Invert = INVERT,
    }
}

vulkan_enum! {
    /// A factor in a [`Blend`]. The source is the shader's output, and the target is what the attachment holds.
    Factor: vk::BlendFactor {
        /// 0.
        Zero = ZERO,
        /// 1.
        One = ONE,
        /// The source.
        Source = SRC_COLOR,
        /// 1 - the source.
        OneMinusSource = ONE_MINUS_SRC_COLOR,
        /// The source's alpha.
        SourceAlpha = SRC_ALPHA,
        /// 1 - the source's alpha.
        OneMinusSourceAlpha = ONE_MINUS_SRC_ALPHA,
        /// The target.
        Target = DST_COLOR,
        /// 1 - the target.
        OneMinusTarget = ONE_MINUS_DST_COLOR,
        /// The target's alpha.
        TargetAlpha = DST_ALPHA,
        /// 1 - the target's alpha.
        OneMinusTargetAlpha = ONE_MINUS_DST_ALPHA,
    }
}

/// How a shader's output is combined with what the attachment holds. The constants expect premultiplied alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    color: [Factor; 2],
    alpha: [Factor; 2],
    operation: vk::BlendOp,
}

impl Blend {
    /// The source over the target.
    pub const OVER: Self =
        Self::sum([Factor::One, Factor::OneMinusSourceAlpha], [Factor::One, Factor::OneMinusSourceAlpha]);
    /// The sum of both.
    pub const ADD: Self = Self::sum([Factor::One; 2], [Factor::One; 2]);
    /// The target darkened by the source. Its alpha stays.
    pub const MULTIPLY: Self = Self::sum([Factor::Target, Factor::OneMinusSourceAlpha], [Factor::Zero, Factor::One]);
    /// The target lightened by the source.
    pub const SCREEN: Self =
        Self::sum([Factor::One, Factor::OneMinusSource], [Factor::One, Factor::OneMinusSourceAlpha]);
    /// The greater of the two, in each component.
    pub const MAX: Self = Self { operation: vk::BlendOp::MAX, ..Self::ADD };
    /// The lesser of the two, in each component.
    pub const MIN: Self = Self { operation: vk::BlendOp::MIN, ..Self::ADD };

    /// The source times the first factor plus the target times the second, for colour and for alpha.
    pub const fn sum(color: [Factor; 2], alpha: [Factor; 2]) -> Self {
        Self { color, alpha, operation: vk::BlendOp::ADD }
    }

    pub(super) fn reads_source_alpha(self) -> bool {
        self.color.iter().any(|factor| matches!(factor, Factor::SourceAlpha | Factor::OneMinusSourceAlpha))
    }
}

bitflags::bitflags! {
    /// The components of an attachment that a pipeline writes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Channels: u32 {
        /// Red.
        const R = 1;
        /// Green.
        const G = 2;
        /// Blue.
        const B = 4;
        /// Alpha.
        const A = 8;
    }
}

/// How a pipeline writes one colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "ColorBlendAttachmentState")]
pub struct Output {
    /// The blend, or `None` to replace. Integer formats cannot blend.
    pub blend: Option<Blend>,
    /// The components to write.
    pub channels: Channels,
}

impl Output {
    /// Replaces every component.
    pub const REPLACE: Self = Self { blend: None, channels: Channels::all() };
    /// Leaves the attachment alone.
    pub const SKIP: Self = Self { blend: None, channels: Channels::empty() };

    /// Blends every component.
    pub const fn blended(blend: Blend) -> Self {
        Self { blend: Some(blend), ..Self::REPLACE }
    }

    pub(super) fn raw(self) -> vk::PipelineColorBlendAttachmentState {
        let Blend { color, alpha, operation } = self.blend.unwrap_or(Blend::ADD);
        vk::PipelineColorBlendAttachmentState {
            blend_enable: self.blend.is_some().into(),
            src_color_blend_factor: color[0].raw(),
            dst_color_blend_factor: color[1].raw(),
            color_blend_op: operation,
            src_alpha_blend_factor: alpha[0].raw(),
            dst_alpha_blend_factor: alpha[1].raw(),
            alpha_blend_op: operation,
            color_write_mask: vk::ColorComponentFlags::from_raw((self.channels & Channels::all()).bits()),
        }
    }
}

/// The depth test. Depth runs from 0, nearest, to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthTest {
    /// The test that a fragment must pass.
    pub compare: Compare,
    /// Whether one that passes stores its depth.
    pub write: bool,
}

impl DepthTest {
    /// The nearest fragment wins, and of equals the last.
    pub const NEAREST: Self = Self { compare: Compare::LessOrEqual, write: true };
}

/// The stencil test, on both faces. The new value is the draw's `stencil_reference`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StencilTest {
    /// The test that a fragment must pass.
    pub compare: Compare,
    /// What happens where it passes this test and the depth test.
    pub pass: StencilOp,
    /// The bits that `pass` may change.
    pub write_mask: u8,
}

impl StencilTest {
    /// A test whose operation may change every bit.
    pub const fn new(compare: Compare, pass: StencilOp) -> Self {
        Self { compare, pass, write_mask: 0xff }
    }

    pub(super) fn raw(self) -> vk::StencilOpState {
        // With a write mask, drivers may test after the fragment shader even if nothing is written.
        let write_mask = if self.pass == StencilOp::Keep { 0 } else { self.write_mask.into() };
        vk::StencilOpState {
            pass_op: self.pass.raw(),
            compare_op: self.compare.raw(),
            compare_mask: 0xff,
            write_mask,
            ..Default::default()
        }
    }
}
