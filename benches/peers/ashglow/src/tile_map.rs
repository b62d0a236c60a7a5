//! A screen of tiles, which the other peers draw as sprites, as the top left corner of a tile map.

use ashglow::draw::{Cells, Grid, LayerContent, MapData, MapLayer, Tile, TileArt};
use ashglow::{Bitmap, Extent, Rect, Result};

/// The map is just large enough for the screen, unless it is `large`: 4096 cells a side.
pub fn from_sprites(folder: &peer_common::Scene, atlas: Bitmap, large: bool) -> Result<MapData> {
    let side = folder.sprites[0].size[0];
    let [columns, rows] = folder.view().map(|pixels| (pixels / side).ceil() as i32);
    let mut data = MapData::new(Grid::orthogonal(Extent::new(side as u32, side as u32)));
    data.images.push(atlas);
    let mut screen = Vec::new();
    for (sprite, index) in folder.sprites.iter().zip(0..) {
        let centre = [index % columns, index / columns].map(|cell| (cell as f32 + 0.5) * side);
        assert!(sprite.centre == centre && sprite.size == [side; 2], "this scene is not one screen of tiles");
        let art = Some(TileArt::new(
            0,
            Rect::new(sprite.source[0] as i32, sprite.source[1] as i32, side as u32, side as u32),
        ));
        let number = data.tiles.iter().position(|known| *known == art).unwrap_or(data.tiles.len());
        data.tiles.extend((number == data.tiles.len()).then_some(art));
        screen.push(Tile(number as u32));
    }
    let cells = if large { 4096 } else { (columns as u32).next_power_of_two() };
    let cells = Cells::from_fn(Rect::new(0, 0, cells, cells), |cell| {
        screen[(cell.y % rows * columns + cell.x % columns) as usize]
    })?;
    data.layers.push(MapLayer::new("tiles", LayerContent::Tiles(cells)));
    Ok(data)
}
