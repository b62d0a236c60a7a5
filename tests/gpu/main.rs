//! The library's tests on a real Vulkan device, under the validation layer. One binary, because linking is slow.

mod attachments;
mod backend;
mod barriers;
mod compositor;
mod effects;
mod extremes;
mod faults;
mod figures;
mod gui;
mod harness;
mod lifetimes;
mod masks;
mod misuse;
mod multisampling;
mod order;
mod picking;
mod ping_pong;
mod reference;
mod retained;
mod sampling;
mod support;
mod textures;
mod tile_maps;
mod timing;
mod user_shaders;
