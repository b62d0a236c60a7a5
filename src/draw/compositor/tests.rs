//! Ties the host's placing of sprites, and its constants, to the shaders'.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use glam::{BVec2, Vec2, Vec4Swizzles, vec2};

use super::gpu::bin::add_to_chunk;
use super::gpu::chunk::{BinnedChunk, ChunkMemory};
use super::record::Record;
use super::software::{AlphaTables, Placer};
use crate::draw::list::{
    Attachments, DrawList, Finishes, HostInstances, InstanceSource, Item, ItemKind, Sprites, Texels,
};
use crate::draw::resident::{LayerFlags, LayerUniforms, Textures, slot_of};
use crate::draw::scene::tiles::Tile;
use crate::draw::sprite::{
    BlendMode, Camera, Features, Instance, Shape, Sprite, Texture, TextureDesc, View, unpack_pair,
};
use crate::gpu::{Buffer, Device, DeviceDesc, Format, Image, ImageDesc, Queue, QueueDesc, Wrap};
use crate::{Bitmap, Extent, Rect, Result};

const TARGET: Extent = Extent::new(333, 201);
const COUNT: usize = 4096;

fn random_sprite(rng: &mut Rng, textures: &[Texture], near: Vec2) -> Instance {
    let anywhere = vec2(rng.f32(), rng.f32()) * 120.0 - 60.0;
    let position = near + [anywhere, anywhere.round(), (anywhere * 2.0).round() / 2.0][rng.usize(..3)];
    let source = Rect::new(rng.i32(0..9), rng.i32(0..9), rng.u32(..20), rng.u32(..20));
    let sprite = match rng.u8(..5) {
        0 => Sprite::rounded_box(vec2(rng.f32(), rng.f32()) * 40.0, rng.f32() * 9.0, rng.f32() * 6.0 - 3.0),
        _ => Sprite::new(&textures[rng.usize(..textures.len())]).source(source),
    };
    let rotation = [0.0, 0.0, f32::from(rng.i8(-9..9)) * FRAC_PI_2, rng.f32() * 200.0 - 100.0][rng.usize(..4)];
    let scale = [1.0, 1.0, 3.0, 0.5, 1.0 / 3.0, rng.f32() * 4.0][rng.usize(..6)];
    let sprite = sprite.at(position).scale(scale).rotation(rotation).origin([f32::from(rng.u8(..3)) / 2.0; 2]);
    sprite.flip(rng.bool(), rng.bool()).transposed(rng.u8(..4) == 0).id(rng.i32(..)).pack().0
}

/// The texel that a record shows on its first pixel and on its last.
fn corner_texels(record: &Record) -> [Vec2; 2] {
    let source = unpack_pair(record.source).as_vec2();
    let last = unpack_pair(record.size).as_vec2() - 1.0;
    [Vec2::ZERO, last].map(|steps| match record.has(Record::UNSCALED) {
        true => {
            source
                + Vec2::select(BVec2::new(record.has(Record::FLIP_X), record.has(Record::FLIP_Y)), last - steps, steps)
        }
        false => {
            let point = record.first_point + record.along_x * steps.x + record.along_y * steps.y;
            source + (point + record.half_size).floor()
        }
    })
}

#[test]
fn the_host_places_sprites_exactly_as_the_shader_does() -> Result<()> {
    let device = Device::new(&DeviceDesc::default())?;
    // A GPU's division may be off in its last bits, but then the host places nothing.
    if !device.quirks().bins_on_host {
        return Ok(());
    }
    let mut queue = Queue::new(&device, &QueueDesc::default())?;
    let target = Image::new(&device, &ImageDesc::new("target", TARGET, Format::Rgba8))?;
    let mut store = Textures::new(&device)?;
    let bitmap = Bitmap::from_fn(Extent::new(21, 17), |_, _| [255; 4]);
    let textures = store
        .add_all([TextureDesc::NEAREST, TextureDesc::default(), TextureDesc::SHARP].map(|desc| (&bitmap, desc)))?;
    let mut tables = AlphaTables::default();
    tables.update(&store);

    let mut rng = Rng::with_seed(11);
    let mut seen = [0; 3];
    let lenses = [(1.0, 0.0, 0.0), (3.0, 0.0, 64_000.5), (1.37, 0.0, 9.3), (2.0, FRAC_PI_2, 0.0), (0.9, 0.4, 7e4)];
    for ((zoom, rotation, far), snaps) in lenses.into_iter().flat_map(|lens| [(lens, false), (lens, true)]) {
        let camera = Camera { zoom, rotation, ..Camera::centered_on([far, -far]) };
        let new = if snaps { View::snapping } else { View::new };
        let view = new(&camera, None, Some(Rect::new(3, 5, 300, 190)), TARGET).unwrap();
        let sprites: Vec<Instance> =
            (0..COUNT).map(|_| random_sprite(&mut rng, &textures, camera.position.round())).collect();

        let mut frame = queue.begin_frame()?;
        let synced = store.sync(&mut frame)?;
        let buffer = Buffer::with_data(&device, "sprites", &sprites)?;
        let source = InstanceSource::Device { buffer, blend: Default::default(), median_area: 0.0 };
        let item = Item {
            view,
            mask: None,
            depth_tested: false,
            texels: Texels { image: synced.atlas.clone(), wrap: Wrap::Clamp, gathered: true },
            rasterised: false,
            features: view.features(Features::BOXES),
            first_finish: 0,
            kind: ItemKind::Sprites(Sprites { source, range: 0..COUNT, material: None }),
        };
        let list = DrawList {
            name: "sprites",
            attachments: Attachments::of((&target).into())?,
            background: None,
            threshold: 0.5,
            items: &[],
            steps: &[],
            masks: &[],
            mask_shapes: &[],
            instances: HostInstances { sprites: &[], mask_shapes: &[] },
            finishes: Finishes::NONE,
            synced,
            textures: &store,
        };
        let mut chunk = BinnedChunk::new(&device, &mut ChunkMemory::default(), TARGET, Features::empty(), COUNT / 128)?;
        // The shader stores no record for a sprite that it does not show.
        frame.write_buffer(&chunk.records, 0, &vec![Record::default(); COUNT])?;
        add_to_chunk(&mut frame, &list, &item, 0..COUNT, &mut chunk)?;
        let records = frame.read_buffer(&chunk.records)?;
        frame.submit()?;

        let placer = Placer::new(&view, 0, &[]);
        for (sprite, wanted) in sprites.iter().zip(records.values::<Record>()?) {
            let Some(placed) = placer.place(sprite, &tables) else {
                assert_eq!(wanted, Record::default(), "{sprite:?}");
                seen[0] += 1;
                continue;
            };
            let got = placed.record;
            let rough = placer.rough_bounds(sprite);
            assert!(
                rough.xy().cmple(placed.bounds.xy()).all() && rough.zw().cmpge(placed.bounds.zw()).all(),
                "{sprite:?}"
            );
            if got.has(Record::UNSCALED) {
                let summary = |record: &Record| (record.first_pixel, record.size, corner_texels(record), record.id);
                assert_eq!(summary(&got), summary(&wanted), "{sprite:?}");
                seen[1] += 1;
            } else {
                assert_eq!(got, wanted, "{sprite:?}");
                seen[2] += 1;
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 100), "unseen, unscaled and scaled: {seen:?}");
    Ok(())
}

#[test]
fn shaders_have_the_hosts_constants() {
    let sources = [
        include_str!("../../../shaders/include/ashglow/instance.glsl"),
        include_str!("../../../shaders/include/ashglow/shading.glsl"),
        include_str!("../../../shaders/sprite/record.glsl"),
        include_str!("../../../shaders/sprite/blend.glsl"),
        include_str!("../../../shaders/sprite/tile_layer.glsl"),
        include_str!("../../../shaders/raster/tile_layer.frag"),
    ]
    .concat();
    let bits = [
        ("KEY_HAS_FINISH", Instance::HAS_FINISH),
        ("KEY_TRANSPOSED", Instance::TRANSPOSED),
        ("KEY_PICK_THROUGH", Instance::PICK_THROUGH),
        ("KEY_STANDALONE", Instance::STANDALONE),
        ("RECORD_NEAREST", Record::NEAREST),
        ("RECORD_UPRIGHT", Record::UPRIGHT),
        ("RECORD_BOX", Record::BOX),
        ("RECORD_UNSCALED", Record::UNSCALED),
        ("RECORD_FLIP_X", Record::FLIP_X),
        ("RECORD_FLIP_Y", Record::FLIP_Y),
        ("RECORD_STANDALONE", Record::STANDALONE),
        ("RECORD_REPEATING", Record::REPEATING),
        ("RECORD_SHARP", Record::SHARP),
        ("FLIP_X", Tile::FLIP_X.0),
        ("FLIP_Y", Tile::FLIP_Y.0),
        ("TRANSPOSE", Tile::TRANSPOSE.0),
        ("TURN_120", Tile::TURN_120.0),
    ];
    let numbers = [
        ("KEY_BLEND_SHIFT", Instance::BLEND_SHIFT),
        ("KEY_SHAPE_SHIFT", Instance::SHAPE_SHIFT),
        ("SHAPE_BOX", Shape::Box as u32),
        ("SHAPE_TRIANGLE", Shape::Triangle as u32),
        ("BLEND_ADD", BlendMode::Add as u32),
        ("BLEND_MULTIPLY", BlendMode::Multiply as u32),
        ("BLEND_SCREEN", BlendMode::Screen as u32),
        ("BLEND_ERASE", BlendMode::Erase as u32),
        ("BLEND_SUBTRACT", BlendMode::Subtract as u32),
    ];
    let of_layers = (LayerFlags::all() - LayerFlags::FLIPS).iter_names().map(|(name, flag)| (name, flag.bits()));
    let bits = bits.map(|(name, bit)| format!("const uint {name} = 1u << {};", bit.ilog2()));
    let numbers = numbers.into_iter().chain(of_layers).map(|(name, number)| format!("const uint {name} = {number}u;"));
    let others = [
        format!("const uint KEY_TEXTURE = {:#x}u;", Instance::TEXTURE),
        format!("const uint KEY_SLOT = {:#x}u;", slot_of(u32::MAX)),
        format!("const float CANDIDATE_MARGIN = 1.0 / {:.1};", LayerUniforms::CANDIDATE_MARGIN.recip()),
    ];
    for declaration in bits.into_iter().chain(numbers).chain(others) {
        assert!(sources.contains(&declaration), "no shader has {declaration}");
    }
}
