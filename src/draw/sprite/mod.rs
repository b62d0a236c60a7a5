//! One sprite, and the camera that shows it: plain values, which every later stage reads.

mod blend;
mod builder;
mod camera;
mod features;
mod finish;
mod finishing;
mod instance;
mod look;
mod parts;
mod texture;
mod view;

pub use blend::BlendMode;
pub(crate) use builder::Packing;
pub use builder::Sprite;
pub use camera::Camera;
pub(crate) use camera::square_off;
pub(crate) use features::Features;
pub(crate) use finish::{Finish, LookupKey, Parts};
pub use finish::{Gradient, Palette};
pub(crate) use instance::{Instance, Shape, pack_pair, unpack_pair};
pub(crate) use look::{Look, look_methods};
#[cfg(feature = "text")]
pub(crate) use parts::foot_below_origin;
pub use texture::{Texture, TextureDesc};
pub(crate) use view::{ShaderView, View};
