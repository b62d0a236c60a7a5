//! Bevy: one `Sprite` entity per sprite, all sharing an atlas image, rendered headless into an image.

use std::sync::mpsc;

use bevy::asset::RenderAssetUsages;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{
    Extent3d, PipelineCache, PollType, TextureDimension, TextureFormat, TextureUsages,
};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;
use peer_common::{Args, Motion, Scene, measure};

/// Not the sRGB format that Bevy defaults to: the scenes blend on stored values.
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

#[derive(Component)]
struct Body {
    centre: [f32; 2],
    angle: f32,
    motion: Motion,
}

impl Body {
    /// Bevy's y points up, and z gives the drawing order.
    fn transform(&self, z: f32) -> Transform {
        let rotation = if self.angle == 0.0 { Quat::IDENTITY } else { Quat::from_rotation_z(-self.angle) };
        Transform::from_xyz(self.centre[0], -self.centre[1], z).with_rotation(rotation)
    }
}

/// The size of the world; sprites move only while this resource exists.
#[derive(Resource)]
struct Running([f32; 2]);

fn step(world: If<Res<Running>>, mut bodies: Query<(&mut Body, &mut Transform)>) {
    let Running(world) = **world;
    bodies.par_iter_mut().for_each(|(body, mut transform)| {
        let body = body.into_inner();
        body.motion.apply(&mut body.centre, &mut body.angle, world);
        transform.set_if_neq(body.transform(transform.translation.z));
    });
}

/// Spawns the camera and the sprites, and returns the camera's target.
fn spawn(world: &mut World, scene: &Scene) -> Handle<Image> {
    let size = Extent3d { width: scene.atlas_width, height: scene.atlas_height, depth_or_array_layers: 1 };
    let mut atlas = Image::new(size, TextureDimension::D2, scene.atlas.clone(), FORMAT, RenderAssetUsages::default());
    atlas.sampler = if scene.linear { ImageSampler::linear() } else { ImageSampler::nearest() };
    let mut target = Image::new_target_texture(scene.width, scene.height, FORMAT, None);
    target.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let mut images = world.resource_mut::<Assets<Image>>();
    let (atlas, target) = (images.add(atlas), images.add(target));

    world.spawn((
        Camera2d,
        Camera { clear_color: Color::BLACK.into(), ..default() },
        RenderTarget::from(target.clone()),
        Msaa::Off,
        Tonemapping::None,
        DebandDither::Disabled,
        Transform::from_xyz(scene.view()[0] / 2.0, -scene.view()[1] / 2.0, 0.0),
    ));
    world.spawn_batch(scene.sprites.iter().enumerate().map(|(i, s)| {
        let ([u0, v0, u1, v1], [r, g, b, a]) = (s.source, s.tint);
        let sprite = Sprite {
            image: atlas.clone(),
            rect: Some(Rect::new(u0, v0, u1, v1)),
            custom_size: Some(s.size.into()),
            color: Color::linear_rgba(r, g, b, a),
            ..default()
        };
        let body = Body { centre: s.centre, angle: s.angle, motion: s.motion };
        (sprite, body.transform(i as f32 / scene.sprites.len() as f32), body)
    }));
    target
}

fn main() {
    let args = Args::parse(&[]);
    let scene = Scene::load(&args.scene_dir);

    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            // A timed frame runs from its own update to its own last pixel.
            .disable::<PipelinedRenderingPlugin>(),
    )
    .add_systems(Update, step);
    app.finish();
    app.cleanup();
    let adapter = app.world().resource::<RenderAdapterInfo>();
    assert_eq!(adapter.backend.to_str(), "vulkan", "Bevy is counted among the Vulkan peers");
    eprintln!("device: {}, {}", adapter.name, adapter.driver_info);

    let target = spawn(app.world_mut(), &scene);
    let device = app.world().resource::<RenderDevice>().clone();
    let wait = || drop(device.poll(PollType::wait_indefinitely()).expect("wait for the GPU"));

    // Bevy draws nothing until its shaders have loaded.
    loop {
        app.update();
        wait();
        if app.sub_app(RenderApp).world().resource::<PipelineCache>().waiting_pipelines().next().is_none() {
            break;
        }
    }
    app.insert_resource(Running(scene.world));
    measure("bevy", &args, || app.update(), wait);

    if let Some(path) = &args.png {
        let (sender, receiver) = mpsc::channel();
        app.world_mut().remove_resource::<Running>();
        app.world_mut().spawn(Readback::texture(target)).observe(move |done: On<ReadbackComplete>| {
            sender.send(done.data.clone()).ok();
        });
        let rows = loop {
            app.update();
            wait();
            if let Ok(rows) = receiver.try_recv() {
                break rows;
            }
        };
        scene.save_png(path, &rows);
    }
}
