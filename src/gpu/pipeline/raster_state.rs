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
        /// Each makes a line with the one before it.
        LineStrip = LINE_STRIP,
        /// Each is a point. The vertex shader must set `gl_PointSize`.
        Points = POINT_LIST,
    }
}

vulkan_enum! {
    /// Which triangles are dropped. [`FrontFace`] says which side is the front.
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
    /// Which way the vertices of a triangle's front run on the screen.
    FrontFace: vk::FrontFace {
        /// Anticlockwise.
        CounterClockwise = COUNTER_CLOCKWISE,
        /// Clockwise.
        Clockwise = CLOCKWISE,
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
        /// It goes up by one, and from 255 to 0.
        IncrementWrap = INCREMENT_AND_WRAP,
        /// It goes down by one, and from 0 to 255.
        DecrementWrap = DECREMENT_AND_WRAP,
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
        /// The lesser of the source's alpha and 1 - the target's. For alpha itself, 1.
        SourceAlphaSaturated = SRC_ALPHA_SATURATE,
        /// The draw's `blend_constant`.
        Constant = CONSTANT_COLOR,
        /// 1 - the constant.
        OneMinusConstant = ONE_MINUS_CONSTANT_COLOR,
        /// The constant's alpha.
        ConstantAlpha = CONSTANT_ALPHA,
        /// 1 - the constant's alpha.
        OneMinusConstantAlpha = ONE_MINUS_CONSTANT_ALPHA,
        /// The second source of dual-source blending: the output with `layout(location = 0, index = 1)`.
        Source1 = SRC1_COLOR,
        /// 1 - the second source.
        OneMinusSource1 = ONE_MINUS_SRC1_COLOR,
        /// The second source's alpha.
        Source1Alpha = SRC1_ALPHA,
        /// 1 - the second source's alpha.
        OneMinusSource1Alpha = ONE_MINUS_SRC1_ALPHA,
    }
}

vulkan_enum! {
    /// How a [`Blend`] joins the source and the target, each times its factor.
    BlendOp: vk::BlendOp {
        /// The source plus the target.
        Add = ADD,
        /// The source minus the target.
        Subtract = SUBTRACT,
        /// The target minus the source.
        ReverseSubtract = REVERSE_SUBTRACT,
        /// The lesser of the two. The factors are ignored.
        Min = MIN,
        /// The greater of the two. The factors are ignored.
        Max = MAX,
    }
}

/// How a shader's output is combined with what the attachment holds. The constants expect premultiplied alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    color: [Factor; 2],
    alpha: [Factor; 2],
    color_op: BlendOp,
    alpha_op: BlendOp,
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
    pub const MAX: Self = Self::ADD.with_operations(BlendOp::Max, BlendOp::Max);
    /// The lesser of the two, in each component.
    pub const MIN: Self = Self::ADD.with_operations(BlendOp::Min, BlendOp::Min);

    /// The source times the first factor plus the target times the second, for colour and for alpha.
    pub const fn sum(color: [Factor; 2], alpha: [Factor; 2]) -> Self {
        Self { color, alpha, color_op: BlendOp::Add, alpha_op: BlendOp::Add }
    }

    /// The same factors, joined by these operations for colour and for alpha.
    #[must_use]
    pub const fn with_operations(self, color: BlendOp, alpha: BlendOp) -> Self {
        Self { color_op: color, alpha_op: alpha, ..self }
    }

    pub(super) fn reads_constant(self) -> bool {
        use Factor::{Constant, ConstantAlpha, OneMinusConstant, OneMinusConstantAlpha};
        self.factors()
            .any(|factor| matches!(factor, Constant | OneMinusConstant | ConstantAlpha | OneMinusConstantAlpha))
    }

    pub(super) fn reads_second_source(self) -> bool {
        use Factor::{OneMinusSource1, OneMinusSource1Alpha, Source1, Source1Alpha};
        self.factors().any(|factor| matches!(factor, Source1 | OneMinusSource1 | Source1Alpha | OneMinusSource1Alpha))
    }

    fn factors(self) -> impl Iterator<Item = Factor> {
        self.color.into_iter().chain(self.alpha)
    }

    pub(super) fn reads_source_alpha(self) -> bool {
        use Factor::{OneMinusSourceAlpha, SourceAlpha, SourceAlphaSaturated};
        self.color.iter().any(|factor| matches!(factor, SourceAlpha | OneMinusSourceAlpha | SourceAlphaSaturated))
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
        let Blend { color, alpha, color_op, alpha_op } = self.blend.unwrap_or(Blend::ADD);
        vk::PipelineColorBlendAttachmentState {
            blend_enable: self.blend.is_some().into(),
            src_color_blend_factor: color[0].raw(),
            dst_color_blend_factor: color[1].raw(),
            color_blend_op: color_op.raw(),
            src_alpha_blend_factor: alpha[0].raw(),
            dst_alpha_blend_factor: alpha[1].raw(),
            alpha_blend_op: alpha_op.raw(),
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

/// An offset to the depth of triangles, which keeps a surface from shadowing itself, or a decal above its wall.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias = "PolygonOffset")]
pub struct DepthBias {
    /// In the smallest steps that the depth attachment can tell apart. Positive is farther.
    pub constant: f32,
    /// Times the most that the triangle's depth changes from one pixel to the next.
    pub slope: f32,
    /// The farthest that the sum may move the depth, with the same sign. 0 is no bound.
    pub clamp: f32,
}

impl DepthBias {
    /// No offset.
    pub const NONE: Self = Self::new(0.0, 0.0);

    /// A bias with no clamp.
    pub const fn new(constant: f32, slope: f32) -> Self {
        Self { constant, slope, clamp: 0.0 }
    }
}

/// The stencil test. The new value is the draw's `stencil_reference`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StencilTest {
    /// The test that a fragment must pass.
    pub compare: Compare,
    /// What happens where it passes this test and the depth test.
    pub pass: StencilOp,
    /// What happens where it fails this test.
    pub fail: StencilOp,
    /// What happens where it passes this test and fails the depth test.
    pub depth_fail: StencilOp,
    /// The bits that are compared.
    pub read_mask: u8,
    /// The bits that the operations may change.
    pub write_mask: u8,
}

impl StencilTest {
    pub(super) const PASS: Self = Self::new(Compare::Always, StencilOp::Keep);

    /// A test of every bit, which changes nothing where a fragment fails.
    pub const fn new(compare: Compare, pass: StencilOp) -> Self {
        Self { compare, pass, fail: StencilOp::Keep, depth_fail: StencilOp::Keep, read_mask: 0xff, write_mask: 0xff }
    }

    pub(super) fn raw(self) -> vk::StencilOpState {
        // With a write mask, drivers may test after the fragment shader even if nothing is written.
        let only_keeps = [self.pass, self.fail, self.depth_fail] == [StencilOp::Keep; 3];
        vk::StencilOpState {
            pass_op: self.pass.raw(),
            fail_op: self.fail.raw(),
            depth_fail_op: self.depth_fail.raw(),
            compare_op: self.compare.raw(),
            compare_mask: self.read_mask.into(),
            write_mask: if only_keeps { 0 } else { self.write_mask.into() },
            ..Default::default()
        }
    }
}
