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

mod access;
mod adapter;
mod arena;
mod binding;
mod blit;
mod buffer;
mod calibration;
mod compute;
mod descriptors;
mod device;
mod format;
mod frame;
mod framebuffer;
mod fullscreen;
#[cfg(feature = "glsl")]
mod glsl;
mod graphics;
mod image;
#[cfg(feature = "glsl")]
mod include;
mod instance;
mod layout;
mod limits;
mod log;
mod memory;
mod ping_pong;
mod present;
mod queries;
mod queue;
mod raster_state;
mod raw;
mod readback;
mod receipt;
mod recorder;
mod reflect;
mod render_pass;
mod rendering;
mod sampler;
mod shader;
#[cfg(feature = "glsl")]
mod shader_file;
mod simulation;
mod spirv;
mod staged;
mod stamps;
mod surface;
mod swapchain;
mod timeline;
mod timing;
mod tracker;
mod transfer;
mod usage;
mod validation;

pub use access::{Access, Dependency};
pub use adapter::{Adapter, AdapterKind};
pub use ash;
pub use binding::Binding;
pub use buffer::{Buffer, BufferSlice};
pub use compute::{ComputeDesc, ComputePass, ComputePipeline, ComputePipelineDesc, Dispatch, Groups};
pub use device::{Device, DeviceDesc};
pub use format::{Clear, Format, FormatSupport, Numeric};
pub use frame::Frame;
pub use framebuffer::{Attachment, Framebuffer, FramebufferDesc, Load, Store, Target};
pub use graphics::{GraphicsPipeline, GraphicsPipelineDesc};
pub use image::{Image, ImageDesc, ImageUsage};
pub use limits::Limits;
pub use log::{Barrier, Counters, FrameLog, PassKind, PassLog};
pub use ping_pong::{PingPong, Resize, Step};
pub use present::Overlay;
pub use queue::{Queue, QueueDesc};
pub use raster_state::{
    Blend, Channels, Compare, Cull, DepthTest, Factor, Output, StencilOp, StencilTest, Topology, VertexFormat,
    VertexLayout,
};
pub use raw::RawDevice;
pub use readback::Readback;
pub use receipt::{Fate, Receipt};
pub use reflect::{Field, Stage};
pub use render_pass::{Draw, Indices, RenderPass};
pub use rendering::PassDesc;
pub use sampler::{Filter, Sampler, Wrap};
pub use shader::Shader;
pub(crate) use shader::built_in;
#[cfg(feature = "glsl")]
pub use shader_file::ShaderFile;
pub use simulation::Restrictions;
pub use staged::{Outbox, Staged};
pub use surface::NativeWindow;
pub use swapchain::{PresentMode, Swapchain};
pub use timing::{FrameTiming, ScopeTiming, Statistics};
pub use transfer::{ImageCopy, ImageWrite};
pub use usage::{Resource, Use};
pub use validation::ValidationLog;
