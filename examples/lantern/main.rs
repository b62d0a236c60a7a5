//! A small action game at night. Walk with the arrows or WASD, and hold the left button to throw sparks at the slimes.
//! Escape pauses, and F11 goes to full screen.

mod art;
mod world;

use ashglow::draw::effects::Bloom;
use ashglow::draw::*;
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{Device, Format, Frame};
use ashglow::window::{self, Input, Key, WindowDesc};
use ashglow::{Color, Extent, Result};

use crate::world::World;

const PIXELS: Extent = Extent::new(320, 180);
/// The HUD is laid out at this size, and drawn at the window's.
const HUD: Vec2 = vec2(640.0, 360.0);
const NIGHT: Color = Color::hex(0x3c4890);
const GOLD: Color = Color::hex(0xffc868);
const INK: Color = Color::hex(0x120e24);
/// It is brighter than white, so the bloom makes it glow.
const FLAME: Color = Color::rgb(2.6, 1.6, 0.7);
const FLASH_SECONDS: f32 = 0.2;
const FADE_SECONDS: f32 = 0.2;
const LONGEST_NAME: usize = 16;

fn main() -> Result<()> {
    window::run_with(&WindowDesc { escape_closes: false, ..WindowDesc::new("Lantern") }, |device| {
        let mut game = Game::new(device)?;
        Ok(move |frame: &mut Frame, screen: &Canvas, input: &Input| {
            game.update(input, screen.extent());
            game.draw_world(frame, screen)?;
            game.draw_hud(frame, screen)
        })
    })
}

struct Game {
    painter: Painter,
    scene: Scene,
    pixels: PixelCanvas,
    map: TileMap,
    hero: Sheet,
    slime: Sheet,
    breeds: Vec<Palette>,
    falloff: Gradient,
    font: Font,
    world: World,
    name: String,
    paused: bool,
    menu_opacity: f32,
}

impl Game {
    fn new(device: &Device) -> Result<Self> {
        let mut painter = Painter::new(device)?;
        let falloff = [(0.15, 1.0), (0.45, 0.55), (0.75, 0.15), (1.0, 0.0)];
        Ok(Self {
            pixels: PixelCanvas::new(device, &CanvasDesc { format: Format::Rgba16Float, ..CanvasDesc::new(PIXELS) })?,
            map: TileMap::new(&mut painter, art::forest()?, &TextureDesc::NEAREST)?,
            hero: Sheet::new(&mut painter, art::hero(), &TextureDesc::NEAREST)?,
            slime: Sheet::new(&mut painter, art::slime(), &TextureDesc::NEAREST)?,
            breeds: art::breeds().iter().map(|swaps| painter.add_palette(swaps)).collect::<Result<_>>()?,
            falloff: painter.add_gradient(&falloff.map(|(offset, alpha)| (offset, Color::WHITE.with_alpha(alpha))))?,
            scene: Scene::new(None),
            font: Font::sans_bold(),
            world: World::default(),
            name: "Wren".into(),
            paused: false,
            menu_opacity: 0.0,
            painter,
        })
    }

    fn update(&mut self, input: &Input, screen: Extent) {
        self.paused ^= input.pressed(Key::Escape);
        let fade = if self.paused { input.delta } else { -input.delta } / FADE_SECONDS;
        self.menu_opacity = (self.menu_opacity + fade).clamp(0.0, 1.0);
        if input.pressed(Key::F11) {
            input.window.toggle_fullscreen();
        }
        if self.paused {
            input.edit(&mut self.name);
            self.name = self.name.chars().take(LONGEST_NAME).collect();
        } else {
            self.world.step(input, self.pixels.to_world(input.cursor, screen));
        }
    }

    fn draw_world(&mut self, frame: &mut Frame, screen: &Canvas) -> Result<()> {
        let Self { scene, world, .. } = self;
        let view = self.pixels.extent();
        let flash = |hit_at: f32| 1.0 - (world.time - hit_at) / FLASH_SECONDS;
        let shadow = Sprite::rounded_box([12.0, 4.0], 2.0, 0.0).centered().tint(INK.with_alpha(0.4)).layer(-1);
        let pose = self.hero.play(if world.hero.walks { "walk" } else { "stand" }, world.time.into())?;
        let slime = self.slime.play("walk", world.time.into())?;

        scene.reset(Color::BLACK);
        scene.set_name("world");
        self.pixels.set_camera(scene, Camera::centered_on(world.hero.feet));
        scene.map_layer(&self.map, "Ground", view);
        scene.y_sorted(|scene| {
            scene.map_layer(&self.map, "Trees", view);
            let hero = &world.hero;
            scene.sprite(shadow.at(hero.feet));
            scene.sprite(
                pose.at(hero.feet).flip(hero.faces_left, false).flash(Color::hex(0xff4040), flash(hero.hit_at)),
            );
            for each in &world.slimes {
                let body = slime.at(each.feet - Vec2::Y * each.hop(world.time)).palette(&self.breeds[each.breed]);
                scene.sprite(shadow.at(each.feet));
                scene.standing_at(each.feet.y, |scene| scene.sprite(body.flash(FLAME, flash(each.hit_at))));
            }
        });

        // The lights add up within the group, and their sum multiplies the world.
        let light = |at: Vec2, radius: f32, color: Color| {
            let disc = Sprite::circle(radius).radial_gradient(&self.falloff, Vec2::ZERO, radius);
            disc.at(at).tint(color).blend(BlendMode::Screen)
        };
        let flicker = (world.time * 9.0).sin() + (world.time * 23.0).sin();
        scene.with_group(Group::new().blend(GroupBlend::Multiply), |scene| {
            scene.with_camera(Camera::default(), |scene| scene.sprite(Sprite::rectangle(view.as_vec2()).tint(NIGHT)));
            scene.sprite(light(world.hero.lantern(), 105.0 + flicker, Color::hex(0xffcc70)));
            scene.extend(world.slimes.iter().map(|slime| light(slime.feet, 26.0, art::glow(slime.breed))));
            scene.extend(world.sparks.iter().map(|spark| light(spark.position, 30.0, GOLD)));
        });

        let flame = Sprite::rectangle([2.0, 3.0]).centered().tint(FLAME);
        scene.sprite(flame.at(world.hero.lantern()));
        for spark in &world.sparks {
            scene.sprite(Sprite::line(spark.position - spark.heading * 6.0, spark.position, 1.5).tint(FLAME));
        }
        let firefly = Sprite::rectangle(Vec2::ONE).tint(Color::rgb(1.6, 2.0, 0.8));
        scene.extend(world.fireflies().map(|position| firefly.at(position)));

        self.painter.draw(frame, &self.pixels, scene)?;
        self.pixels.enlarge(frame, &[&Bloom { threshold: 1.0, radius: 32.0, ..Bloom::default() }], screen.color())
    }

    fn draw_hud(&mut self, frame: &mut Frame, screen: &Canvas) -> Result<()> {
        let Self { scene, world, .. } = self;
        let zoom = self.pixels.placement(screen.extent()).height as f32 / HUD.y;
        let camera = Camera { zoom, ..Camera::centered_on(HUD / 2.0) };
        scene.reset(None);
        scene.set_name("hud");
        scene.set_camera(camera);

        for number in &world.numbers {
            let age = world.time - number.made_at;
            let pixel = self.pixels.to_screen(number.position - Vec2::Y * 16.0 * age, screen.extent());
            let text = Text::new(&number.text).font(&self.font).size(15.0).outline(1.5, INK).centered();
            let text = text.scale(1.0 + 0.5 * (-12.0 * age).exp()).tint(GOLD.with_alpha(1.0 - age.powi(4)));
            scene.text(text.at(camera.to_world(pixel, screen.extent().rect())));
        }

        let score = world.score.to_string();
        let strong = |text| TextSpan::new(text).font(&self.font).tint(GOLD);
        let status = [strong(&self.name), " has put out ".into(), strong(&score), " slimes".into()];
        scene.text(Text::spans(&status).size(12.0).shadow([0.0, 1.0], INK).at([16.0, 12.0]));
        let bar = |share: f32| Sprite::rounded_box([120.0 * share, 6.0], 3.0, 0.0).at([16.0, 31.0]);
        scene.extend([bar(1.0).tint(INK), bar(1.0 - world.hero.harm).tint(Color::hex(0xe85858))]);
        let help =
            [strong("WASD"), " walks   ".into(), strong("Click"), " throws   ".into(), strong("Esc"), " pauses".into()];
        scene.text(Text::spans(&help).size(10.0).shadow([0.0, 1.0], INK).centered().at([320.0, 344.0]));

        scene.with_group(Group::new().opacity(self.menu_opacity), |scene| {
            let panel = |stroke: f32| Sprite::rounded_box([240.0, 130.0], 10.0, stroke).centered().at(HUD / 2.0);
            scene.sprite(Sprite::rectangle(HUD).tint(INK.with_alpha(0.6)));
            scene.extend([panel(0.0).tint(Color::hex(0x242044)), panel(1.0).tint(GOLD)]);
            scene.text(Text::new("Paused").font(&self.font).size(24.0).centered().at([320.0, 143.0]));
            scene.sprite(Sprite::rounded_box([200.0, 28.0], 6.0, 0.0).centered().at([320.0, 184.0]).tint(INK));
            scene.text(Text::spans(&[strong(&self.name), "|".into()]).size(12.0).centered().at([320.0, 184.0]));
            let help = Text::new("Type your name. F11 is full screen.").size(10.0).tint(Color::hex(0xa8a8d0));
            scene.text(help.centered().at([320.0, 220.0]));
        });
        self.painter.draw(frame, screen, scene)
    }
}
