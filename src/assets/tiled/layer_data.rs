//! The cells of tile layers, in every encoding.
//!
//! The `tiled` crate is kept from these: it inflates without a limit, loses the bit for a hexagon's 120° turn, does not
//! read the XML encoding, and does not say when it drops a tile that no tileset has.

use std::io::Read;

use glam::IVec2;

use super::element::Element;
use crate::Rect;
use crate::assets::file::base64;
use crate::assets::map_limits::MAX_MAP_CELLS;

/// Past this, an `f32` no longer tells one cell from the next.
const FARTHEST_CELL: i64 = 1 << 24;

/// A rectangle of cells, and their global ids row by row.
pub(super) struct Block {
    pub area: Rect,
    gids: Vec<u32>,
}

impl Block {
    /// The cells that are not empty.
    pub fn cells(&self) -> impl Iterator<Item = (IVec2, u32)> {
        self.gids.chunks(self.area.width.max(1) as usize).zip(self.area.y..).flat_map(|(row, y)| {
            row.iter().zip(self.area.x..).filter(|(gid, _)| **gid != 0).map(move |(&gid, x)| (IVec2::new(x, y), gid))
        })
    }
}

/// The blocks in a layer's `<data>`. `cell_count` counts the map's cells so far.
pub(super) fn read(layer: &Element, data: &Element, cell_count: &mut u64) -> Result<Vec<Block>, String> {
    let start = IVec2::new(layer.number("x")?, layer.number("y")?);
    let mut parts = Vec::new();
    for chunk in data.children.iter().filter(|child| child.name == "chunk") {
        parts.push((start.saturating_add(IVec2::new(chunk.number("x")?, chunk.number("y")?)), chunk, &chunk.text));
    }
    if !data.text.trim().is_empty() {
        parts.push((start, layer, &data.text));
    }
    let block = |(at, sized, text): (IVec2, &Element, &String)| {
        let area = Rect::new(at.x, at.y, sized.number("width")?, sized.number("height")?);
        let count = area.extent().area();
        *cell_count = cell_count.saturating_add(count);
        if *cell_count > MAX_MAP_CELLS || at.as_i64vec2().abs().max_element() > FARTHEST_CELL {
            return Err(format!("its cells, {area}, take the map past the limit of {MAX_MAP_CELLS}; split the map"));
        }
        let gids = decode(data, text, count as usize)?;
        match gids.len().cmp(&(count as usize)) {
            std::cmp::Ordering::Equal => Ok(Block { area, gids }),
            std::cmp::Ordering::Less => Err(format!("it has {} cells for an area of {}", gids.len(), area.extent())),
            std::cmp::Ordering::Greater => Err(format!("it has more cells than its area of {}", area.extent())),
        }
    };
    parts.into_iter().map(block).collect()
}

/// Stops one past `count`, so that data which inflates without end costs no more than its layer claims.
fn decode(data: &Element, text: &str, count: usize) -> Result<Vec<u32>, String> {
    const FIX: &str = "choose CSV, or Base64 with zlib, gzip or Zstandard, in Tiled's map properties";
    match data.get("encoding").unwrap_or("csv") {
        "csv" => {
            let gid = |text: &str| {
                let whole = text.strip_suffix(".0").unwrap_or(text);
                whole.parse().map_err(|_| format!("\"{text:.20}\" is not a tile number"))
            };
            text.trim().split_terminator(',').take(count + 1).map(str::trim).map(gid).collect()
        }
        "base64" => {
            let packed = base64(text)?;
            let damaged = |error| format!("its compressed cells are damaged ({error})");
            let reader: Box<dyn Read> = match data.get("compression").unwrap_or_default() {
                "" => Box::new(&packed[..]),
                "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(&packed[..])),
                "gzip" => Box::new(flate2::bufread::GzDecoder::new(&packed[..])),
                "zstd" => Box::new(zstd::Decoder::with_buffer(&packed[..]).map_err(damaged)?),
                other => return Err(format!("the compression \"{other}\" is not supported; {FIX}")),
            };
            let mut bytes = Vec::new();
            reader.take(4 * (count as u64 + 1)).read_to_end(&mut bytes).map_err(damaged)?;
            Ok(bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect())
        }
        other => Err(format!("the encoding \"{other}\" is not supported; {FIX}")),
    }
}
