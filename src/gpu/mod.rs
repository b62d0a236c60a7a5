//! The explicit Vulkan backend: safe to call, and plain about what it records.
//!
//! Commands are recorded at once, in call order, on one queue. Five rules hold throughout:
//!
//! 1. **A pass declares what it uses** (see [`Use`]), and the frame derives the exact barriers from that. They are
//!    data: see [`FrameLog`].
//! 2. **Each image and buffer remembers its state as of the last successful submit.** A [`Frame`] starts from there
//!    and keeps its own table of changes. It borrows the [`Queue`] mutably, so only one records at a time.
//! 3. **What outlives a frame changes only when its submit succeeds** (see [`Staged`] and [`Outbox`]). A frame that is
//!    dropped by `?` or a panic leaves everything as it was.
//! 4. **A frame holds every resource that it records** until the GPU has finished it. Dropping is always safe.
//! 5. **The swapchain image is acquired inside [`Frame::present`]**, so no user code can strand one.
//!
//! Safe means that every range known to the host is checked, in release builds too, and that robust buffer and image
//! access is on. Shader code and indirect arguments are trusted.
//!
//! The source has a folder for each concept, and each uses only those before it: `sync` (the barrier planner),
//! `device`, `resource`, `pipeline`, `profile`, `command` and `present`.
//!
//! ```
//! use ashglow::gpu::{Clear, Device, DeviceDesc, Format, Image, ImageDesc, Queue, QueueDesc};
//! use ashglow::Extent;
//!
//! let device = Device::new(&DeviceDesc::default())?;
//! let mut queue = Queue::new(&device, &QueueDesc::default())?;
//! let ids = Image::new(&device, &ImageDesc::new("ids", Extent::new(2, 1), Format::R32Sint))?;
//!
//! let mut frame = queue.begin_frame()?;
//! frame.clear(&ids, Clear::Int([7; 4]))?;
//! let readback = frame.read_image(&ids)?;
//! frame.submit()?;
//! assert_eq!(readback.values::<i32>()?, [7, 7]);
//! # Ok::<(), ashglow::Error>(())
//! ```
#![allow(unsafe_code)]

mod command;
mod compare;
mod device;
mod format;
pub(crate) mod host_memory;
pub(crate) mod idle;
mod ping_pong;
mod pipeline;
mod present;
mod profile;
mod resource;
mod staged;
mod sync;
mod vulkan_enum;

pub use ash;
pub use command::compute::{ComputeDesc, ComputePass, Dispatch, Groups};
pub use command::frame::Frame;
pub use command::occlusion::{OcclusionQueries, ReadyQueries};
pub use command::queue::{Queue, QueueDesc};
pub use command::readback::Readback;
pub use command::render_pass::{Draw, DrawCount, Indices, RenderPass};
pub use command::rendering::PassDesc;
pub use command::submission::{Fate, Receipt};
pub use command::transfer::{ImageCopy, ImageRegion, ImageWrite};
pub use command::usage::Use;
pub use compare::Compare;
pub use device::adapter::Adapter;
pub use device::adopt::RawDevice;
pub use device::extensions::Extensions;
pub use device::features::Feature;
pub use device::kind::AdapterKind;
pub use device::limits::Limits;
pub use device::logical::{Device, DeviceDesc};
pub use device::quirks::{ComputeCosts, Quirks};
pub use device::restrictions::Restrictions;
pub use device::surface::NativeWindow;
pub use device::validation::ValidationLog;
pub use format::{Clear, Format, FormatSupport, Numeric};
pub use ping_pong::{PingPong, Resize, Step};
pub use pipeline::compute::{ComputePipeline, ComputePipelineDesc};
pub use pipeline::graphics::{GraphicsPipeline, GraphicsPipelineDesc};
pub use pipeline::raster_state::{
    Blend, BlendOp, Channels, Cull, DepthBias, DepthTest, Factor, FrontFace, Output, StencilOp, StencilTest, Topology,
};
pub use pipeline::reflect::{Field, Stage};
pub use pipeline::shader::Shader;
pub(crate) use pipeline::shader::built_in;
#[cfg(feature = "glsl")]
pub use pipeline::shader_file::ShaderFile;
pub use pipeline::specialization::Constant;
#[cfg(test)]
pub(crate) use pipeline::spirv::without_constant_expressions;
pub use pipeline::vertex_format::VertexFormat;
pub use pipeline::vertex_input::VertexLayout;
pub use present::color_space::ColorSpace;
pub use present::config::PresentMode;
pub use present::show::{Overlay, Presentation};
pub use present::swapchain::Swapchain;
pub use profile::log::{Barrier, Counters, FrameLog, PassKind, PassLog};
pub use profile::timing::{FrameTiming, ScopeTiming, Statistics};
pub use resource::any::Resource;
pub use resource::attachment::{Attachment, Load, Store};
pub use resource::binding::Binding;
pub use resource::buffer::{Buffer, BufferSlice};
pub use resource::framebuffer::{Framebuffer, FramebufferDesc};
pub use resource::image::Image;
pub use resource::image_desc::{ImageDesc, ImageKind, ImageUsage};
pub use resource::sampler::{Filter, Sampler, Wrap};
pub use resource::sampler_desc::{AddressMode, Border, SamplerDesc};
pub use resource::table::TextureTable;
pub use resource::target::Target;
pub use staged::{Outbox, Staged};
pub use sync::access::{Access, Dependency};
pub use sync::subresources::Subresources;
