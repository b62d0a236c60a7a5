//! The art, made in code so that the game needs no files. `assets::map` and `assets::sheet` give the same kinds of data.

use std::f32::consts::TAU;
use std::time::Duration;

use ashglow::draw::{Animation, Cells, Grid, LayerContent, MapData, MapLayer, SheetData, Tile};
use ashglow::glam::{IVec2, UVec2, Vec2, ivec2, vec2};
use ashglow::{Bitmap, Color, Extent, Rect, Result};

const SIDE: u32 = 16;
const CELL: Extent = Extent::new(SIDE, SIDE);
/// The ground repeats after so many cells.
const GROUND_CELLS: i32 = 24;
/// A tree is this many cells each way, in a plot that is one more.
const TREE_CELLS: i32 = 3;
/// The light, middle and dark colour of each breed of slime. The art has the first.
const BREEDS: [[u32; 3]; 3] =
    [[0xc0f8d0, 0x48c890, 0x1c6860], [0xf0c8ff, 0xb068e8, 0x583090], [0xffd0c0, 0xf06870, 0x902850]];

/// Two frames, side by side.
const HERO: &str = "
    .......hh....... ................
    ......hHHh...... .......hh.......
    .....hHHHHh..... ......hHHh......
    ....hHHHHHHh.... .....hHHHHh.....
    ..hhhhhhhhhhhh.. ....hHHHHHHh....
    .....ssssss..... ..hhhhhhhhhhhh..
    .....sseses..... .....sseses.....
    .....ssssss..... .....ssssss.....
    ....cCCCCCCsse.. ....cCCCCCCsse..
    ...ccCCCCCc.eeee ...ccCCCCCc.eeee
    ...ccCCCCCc.e..e ..cccCCCCCc.e..e
    ...ccCCCCCc.e..e ..cccCCCCCc.e..e
    ...cccccccc.e..e ...cccccccc.e..e
    .....e..e...eeee ....e....e..eeee
    .....ee.ee...... ...ee....ee.....";
const SLIME: &str = "
    ......3333...... ................
    ....33222233.... .....333333.....
    ...3211222223... ...3321122233...
    ...3212222223... ..321122222223..
    ..3222e22e2223.. .32222e22e22223.
    ..3222e22e2223.. .32222e22e22223.
    ..322222222223.. .32222222222223.
    ..332222222233.. .33222222222233.
    ...3333333333... ..333333333333..";

/// A number from 0 to 1 that looks random.
pub fn noise(at: IVec2) -> f32 {
    let mixed = (at.x as u32).wrapping_mul(0x9e37_79b9) ^ (at.y as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) as f32 / 65536.0
}

pub fn hero() -> SheetData {
    sheet(HERO)
}

pub fn slime() -> SheetData {
    sheet(SLIME)
}

/// The colours that each breed swaps.
pub fn breeds() -> [[(Color, Color); 3]; 3] {
    BREEDS.map(|breed| [0, 1, 2].map(|shade| (Color::hex(BREEDS[0][shade]), Color::hex(breed[shade]))))
}

pub fn glow(breed: usize) -> Color {
    Color::hex(BREEDS[breed][1])
}

fn sheet(picture: &str) -> SheetData {
    let rows: Vec<Vec<char>> = picture.trim().lines().map(|row| row.replace(' ', "").chars().collect()).collect();
    let ink = |x: u32, y: u32| {
        let color = match rows[y as usize][x as usize] {
            'H' => 0x7858c0,
            'h' => 0x483078,
            'C' => 0xe05040,
            'c' => 0x902c38,
            's' => 0xf8d0a8,
            'e' => 0x201828,
            shade @ '1'..='3' => BREEDS[0][shade as usize - '1' as usize],
            _ => return [0; 4],
        };
        Color::hex(color).to_bytes()
    };
    let frame = Extent::new(SIDE, rows.len() as u32);
    let image = Bitmap::from_fn(Extent::new(2 * SIDE, frame.height), ink);
    let mut sheet = SheetData::grid(image, frame, Duration::from_millis(160));
    sheet.frames.iter_mut().for_each(|each| each.pivot = frame.as_vec2() * vec2(0.5, 1.0));
    sheet.animations = vec![Animation::looping("stand", [0]), Animation::looping("walk", 0..2)];
    sheet
}

pub fn forest() -> Result<MapData> {
    let mut map = MapData::new(Grid::orthogonal(CELL));
    let mut tileset = |cells: i32, pixel: fn(IVec2) -> Color| {
        let extent = Extent::new(SIDE * cells as u32, SIDE * cells as u32);
        let first =
            map.add_tileset(Bitmap::from_fn(extent, |x, y| pixel(UVec2::new(x, y).as_ivec2()).to_bytes()), CELL);
        move |cell: IVec2| Tile(first.0 + (cell.y.rem_euclid(cells) * cells + cell.x.rem_euclid(cells)) as u32)
    };
    let ground = tileset(GROUND_CELLS, ground_pixel);
    let tree = tileset(TREE_CELLS, tree_pixel);
    let area = Rect::new(-200, -200, 400, 400);
    let trees = Cells::from_fn(area, |cell| part_of_tree(cell).map_or(Tile::NONE, tree))?;
    map.layers.push(MapLayer::new("Ground", LayerContent::Tiles(Cells::from_fn(area, ground)?)));
    map.layers.push(MapLayer::new("Trees", LayerContent::Tiles(trees)));
    // Under the characters' shadows.
    map.layers[0].style.layer = -2;
    Ok(map)
}

/// Which of a tree's cells this one shows, if any.
fn part_of_tree(cell: IVec2) -> Option<IVec2> {
    let plot = cell.div_euclid(IVec2::splat(TREE_CELLS + 1));
    let shift = ivec2(noise(plot + 50).round() as i32, noise(plot + 90).round() as i32);
    let part = cell - plot * (TREE_CELLS + 1) - shift;
    let is_planted = noise(plot + 7) < 0.85 && plot != IVec2::ZERO && plot != IVec2::NEG_ONE;
    (is_planted && part.min_element() >= 0 && part.max_element() < TREE_CELLS).then_some(part)
}

pub fn is_trunk(point: Vec2) -> bool {
    let cell = (point / SIDE as f32).floor();
    let is_low = point.y / SIDE as f32 - cell.y > 0.5;
    is_low && part_of_tree(cell.as_ivec2()) == Some(ivec2(1, 2))
}

fn ground_pixel(at: IVec2) -> Color {
    let Vec2 { x, y } = at.as_vec2() * TAU / (GROUND_CELLS as f32 * SIDE as f32);
    let grain = noise(at / ivec2(2, 1));
    let from_trail = (y + 0.35 * x.sin() + 0.1 * (3.0 * x).sin()).sin().abs() + 0.06 * grain;
    let lushness = (4.0 * x + 2.0 * (3.0 * y).sin()).sin() + (5.0 * y + 2.0 * (2.0 * x).cos()).sin() + grain;
    let is_blade = [0, 1].iter().any(|&below| noise(at + ivec2(0, below)) < 0.02);
    Color::hex(match () {
        () if from_trail < 0.22 => [0xa88860, 0x907050][usize::from(grain < 0.1 || from_trail > 0.19)],
        () if noise(at + 500) < 0.002 => 0xf0e8f8,
        () if is_blade => 0x74a868,
        () => [0x4c8058, 0x589060][usize::from(lushness > 0.5)],
    })
}

fn tree_pixel(at: IVec2) -> Color {
    // The middle and the radius of each clump of leaves, from the front to the back.
    const CLUMPS: [[f32; 3]; 6] =
        [[23., 11., 10.], [14., 18., 9.], [33., 17., 9.], [24., 25., 10.], [10., 27., 8.], [38., 26., 8.]];
    const LEAVES: [u32; 4] = [0x68b060, 0x409058, 0x286c50, 0x184440];
    let point = at.as_vec2() + 0.5;
    let grain = noise(at / 2);
    let mut within = CLUMPS.iter().map(|&[x, y, radius]| (point - vec2(x, y)) / (radius + 1.5 * grain - 0.75));
    if let Some(place) = within.find(|place| place.length() < 1.0) {
        let shade = 1.0 + 1.3 * place.y + 0.5 * place.x + place.length_squared() + 0.7 * grain;
        return Color::hex(LEAVES[(shade as usize).min(LEAVES.len() - 1)]);
    }
    let from_foot = point - vec2(24.0, 45.0);
    let half_trunk = 3.0 + (from_foot.y + 4.0).max(0.0) / 2.0;
    match from_foot.x.abs() < half_trunk && (-15.0..0.0).contains(&from_foot.y) {
        true => Color::hex([0x805838, 0x503428][usize::from(from_foot.x > 0.0 || from_foot.y < -8.0)]),
        false if (from_foot / vec2(15.0, 3.5) + vec2(0.0, 0.3)).length() < 1.0 => Color::BLACK.with_alpha(0.3),
        false => Color::TRANSPARENT,
    }
}
