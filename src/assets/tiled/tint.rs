//! Tiled lays a picture over white before it tints it, so translucent pixels of a tinted layer come out paler than a
//! plain product gives. Such layers are given their own copy of the art, with that already done.

use crate::draw::{LayerContent, MapData, Tile};

pub(super) fn use_pale_art(map: &mut MapData, tinted_layers: &[usize]) {
    let translucent = |pixel: &[u8; 4]| !matches!(pixel[3], 0 | 255);
    let mut pale: Vec<Option<usize>> = vec![None; map.images.len()];
    let mut pale_copy = |images: &mut Vec<crate::Bitmap>, image: usize| {
        *pale[image].get_or_insert_with(|| {
            if !images[image].pixels().iter().any(translucent) {
                return image;
            }
            let mut copy = images[image].clone();
            for (pixel, [r, g, b, a]) in copy.pixels_mut().iter_mut().zip(images[image].premultiplied()) {
                *pixel = [r + (255 - a), g + (255 - a), b + (255 - a), a];
            }
            images.push(copy);
            images.len() - 1
        })
    };

    let mut first_tile = None;
    for &layer in tinted_layers {
        let layer = &mut map.layers[layer];
        if let LayerContent::Image { image, .. } = &mut layer.content {
            *image = pale_copy(&mut map.images, *image);
            continue;
        }
        layer.first_tile = *first_tile.get_or_insert_with(|| {
            let first = map.tiles.len() as u32;
            let mut tiles = map.tiles.clone();
            let mut differs = false;
            for art in tiles.iter_mut().flatten() {
                let image = pale_copy(&mut map.images, art.image);
                differs |= std::mem::replace(&mut art.image, image) != image;
                art.frames.iter_mut().filter(|(tile, _)| *tile != Tile::NONE).for_each(|(tile, _)| tile.0 += first);
            }
            if !differs {
                return 0;
            }
            map.tiles.append(&mut tiles);
            first
        });
    }
}
