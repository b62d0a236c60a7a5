//! The chunks of an Aseprite file that affect its pictures.
//!
//! The `aseprite-loader` crate parses each chunk. Its reader of whole files is not used, since it refuses a palette that
//! has over 256 colours or that changes in part, and parses user data by a recursion without a limit.

use std::time::Duration;

use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent, parse_cel_chunk};
use aseprite_loader::binary::chunks::layer::{LayerChunk, parse_layer_chunk};
use aseprite_loader::binary::chunks::old_palette::parse_old_palette_chunk;
use aseprite_loader::binary::chunks::palette::parse_palette_entry;
use aseprite_loader::binary::chunks::slice::{SliceChunk, parse_slice_chunk};
use aseprite_loader::binary::chunks::tags::{Tag, parse_tags_chunk};
use aseprite_loader::binary::chunks::tileset::{TilesetChunk, parse_tileset_chunk};
use aseprite_loader::binary::errors::ParseResult;
use aseprite_loader::binary::header::{Header, parse_header};
use aseprite_loader::binary::scalars::{dword, word};

use crate::Extent;
use crate::assets::pixels::check_size;

const FRAME_MARK: u16 = 0xF1FA;

const OLD_PALETTE: u16 = 0x0004;
const SIX_BIT_PALETTE: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const TAGS: u16 = 0x2018;
const PALETTE: u16 = 0x2019;
const SLICE: u16 = 0x2022;
const TILESET: u16 = 0x2023;

pub struct Document<'a> {
    pub(super) header: Header,
    /// From the bottom up, with each group before what it holds.
    pub(super) layers: Vec<LayerChunk<'a>>,
    pub(super) tilesets: Vec<TilesetChunk<'a>>,
    pub frames: Vec<Frame<'a>>,
    pub tags: Vec<Tag<'a>>,
    pub slices: Vec<SliceChunk<'a>>,
    /// Files that have a palette with alpha may repeat it without, for older versions.
    has_new_palette: bool,
}

pub struct Frame<'a> {
    pub duration: Duration,
    /// In the order of their layers.
    pub(super) cels: Vec<CelChunk<'a>>,
    /// The entries of the palette that change at this frame.
    pub(super) colors: Vec<(u8, [u8; 4])>,
}

/// Takes one value from the front of `bytes`.
fn take<'a, T>(bytes: &mut &'a [u8], parser: impl FnOnce(&'a [u8]) -> ParseResult<'a, T>) -> Option<T> {
    let (rest, value) = parser(bytes).ok()?;
    *bytes = rest;
    Some(value)
}

/// Takes a frame or a chunk, each of which starts with a length that counts itself.
fn take_block<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take(bytes, dword)? as usize;
    bytes.split_off(..length.checked_sub(size_of::<u32>())?)
}

impl<'a> Document<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Result<Self, String> {
        let damaged = |part: String| format!("this Aseprite file is damaged or cut short (in {part}); save it again");
        let header = take(&mut bytes, parse_header).filter(|header| header.frames > 0);
        let mut document = Self {
            header: header.ok_or_else(|| damaged("its header".into()))?,
            layers: Vec::new(),
            tilesets: Vec::new(),
            frames: Vec::new(),
            tags: Vec::new(),
            slices: Vec::new(),
            has_new_palette: false,
        };
        check_size(document.extent())?;
        for number in 1..=document.header.frames {
            let frame = take_block(&mut bytes).and_then(|block| document.read_frame(block));
            document.frames.push(frame.ok_or_else(|| damaged(format!("frame {number}")))?);
        }
        Ok(document)
    }

    pub fn extent(&self) -> Extent {
        Extent::new(self.header.width.into(), self.header.height.into())
    }

    fn read_frame(&mut self, mut bytes: &'a [u8]) -> Option<Frame<'a>> {
        take(&mut bytes, word).filter(|&mark| mark == FRAME_MARK)?;
        let old_count = take(&mut bytes, word)?;
        let milliseconds = match take(&mut bytes, word)? {
            #[expect(deprecated, reason = "the oldest files have one speed for all frames")]
            0 => self.header.speed,
            own => own,
        };
        let _reserved = take(&mut bytes, word)?;
        let count = Some(take(&mut bytes, dword)?).filter(|&count| count > 0).unwrap_or(old_count.into());
        let duration = Duration::from_millis(milliseconds.into());
        let mut frame = Frame { duration, cels: Vec::new(), colors: Vec::new() };
        for _ in 0..count {
            self.read_chunk(&mut frame, &mut take_block(&mut bytes)?)?;
        }
        frame.cels.sort_by_key(|cel| cel.layer_index);
        Some(frame)
    }

    fn read_chunk(&mut self, frame: &mut Frame<'a>, bytes: &mut &'a [u8]) -> Option<()> {
        match take(bytes, word)? {
            LAYER => self.layers.push(take(bytes, parse_layer_chunk)?),
            CEL => {
                let mut cel = take(bytes, parse_cel_chunk)?;
                // The crate reads these two in each other's place.
                if let CelContent::CompressedTilemap { bitmask_x_flip, bitmask_y_flip, .. } = &mut cel.content {
                    std::mem::swap(bitmask_x_flip, bitmask_y_flip);
                }
                frame.cels.push(cel);
            }
            TAGS => self.tags.extend(take(bytes, parse_tags_chunk)?.tags),
            SLICE => self.slices.push(take(bytes, parse_slice_chunk)?),
            TILESET => self.tilesets.push(take(bytes, parse_tileset_chunk)?),
            PALETTE => {
                self.has_new_palette = true;
                frame.read_palette(bytes)?;
            }
            OLD_PALETTE if !self.has_new_palette => frame.read_old_palette(bytes, |value| value)?,
            SIX_BIT_PALETTE if !self.has_new_palette => {
                frame.read_old_palette(bytes, |value| (value << 2) | (value >> 4))?;
            }
            _ => {}
        }
        Some(())
    }
}

impl Frame<'_> {
    fn read_palette(&mut self, bytes: &mut &[u8]) -> Option<()> {
        const RESERVED_BYTES: usize = 8;
        let _size = take(bytes, dword)?;
        let first = take(bytes, dword)?;
        let last = take(bytes, dword)?;
        bytes.split_off(..RESERVED_BYTES)?;
        // No pixel can name a later entry.
        for index in first..=last.min(u8::MAX.into()) {
            let color = take(bytes, parse_palette_entry)?.color;
            self.colors.push((index as u8, [color.red, color.green, color.blue, color.alpha]));
        }
        Some(())
    }

    fn read_old_palette(&mut self, bytes: &mut &[u8], widen: fn(u8) -> u8) -> Option<()> {
        let mut indices = 0..=u8::MAX;
        for packet in take(bytes, parse_old_palette_chunk)?.packets {
            for (color, index) in packet.colors.iter().zip(indices.by_ref().skip(packet.entries_to_skip.into())) {
                self.colors.push((index, [widen(color.red), widen(color.green), widen(color.blue), u8::MAX]));
            }
        }
        Some(())
    }
}
