//! A painter's textures: where each lives, the table in which shaders find that, and their way to the GPU.

mod atlas;
mod keys;
mod mipmaps;
mod patches;
mod row;
mod store;
mod transfer;

pub(crate) use keys::slot_of;
pub(crate) use store::{ALPHA_BAND, LiveTexture, SyncedTextures, TextureWrite, Textures};
