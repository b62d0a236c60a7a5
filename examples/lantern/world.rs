//! The rules of the game. Lengths are in the art's pixels, and times in seconds.

use ashglow::glam::{Vec2, ivec2, vec2};
use ashglow::window::{Button, Input};

use crate::art;

const SLIMES: usize = 9;
const SLIME_HEALTH: u32 = 30;
/// The share of the hero's health that a slime takes.
const BITE: f32 = 0.02;
const HERO_SPEED: f32 = 60.0;
const SLIME_SPEED: f32 = 18.0;
const SPARK_SPEED: f32 = 170.0;
const THROW_SECONDS: f32 = 0.2;
/// Things touch when they are this near.
const REACH: f32 = 9.0;

#[derive(Default)]
pub struct World {
    pub time: f32,
    pub hero: Hero,
    pub slimes: Vec<Slime>,
    pub sparks: Vec<Spark>,
    pub numbers: Vec<Number>,
    pub score: u32,
}

#[derive(Default)]
pub struct Hero {
    pub feet: Vec2,
    pub walks: bool,
    pub faces_left: bool,
    /// From 0 to 1, where the game starts again.
    pub harm: f32,
    pub hit_at: f32,
    threw_at: f32,
}

pub struct Slime {
    pub feet: Vec2,
    pub breed: usize,
    pub hit_at: f32,
    damage: u32,
}

pub struct Spark {
    pub position: Vec2,
    pub heading: Vec2,
    made_at: f32,
}

pub struct Number {
    pub text: String,
    pub position: Vec2,
    pub made_at: f32,
}

impl World {
    /// `aim` is the point of the world under the cursor.
    pub fn step(&mut self, input: &Input, aim: Vec2) {
        self.time += input.delta;
        let Self { time, ref mut hero, .. } = *self;
        hero.walks = input.direction() != Vec2::ZERO;
        hero.faces_left = aim.x < hero.feet.x;
        hero.feet = slide(hero.feet, input.direction().normalize_or_zero() * HERO_SPEED * input.delta);
        if input.down(Button::Left) && time > hero.threw_at + THROW_SECONDS {
            hero.threw_at = time;
            let heading = (aim - hero.lantern()).normalize_or(Vec2::X);
            self.sparks.push(Spark { position: hero.lantern(), heading, made_at: time });
        }
        self.move_slimes(input.delta);
        self.move_sparks(input.delta);
        self.numbers.retain(|number| time < number.made_at + 1.0);
        if self.hero.harm >= 1.0 {
            *self = Self::default();
        }
    }

    fn move_slimes(&mut self, delta: f32) {
        let Self { time, ref mut hero, .. } = *self;
        while self.slimes.len() < SLIMES {
            let away = Vec2::from_angle(fastrand::f32() * std::f32::consts::TAU) * fastrand::u8(170..200) as f32;
            self.slimes.push(Slime { feet: hero.feet + away, breed: fastrand::usize(..3), hit_at: 0.0, damage: 0 });
        }
        for slime in &mut self.slimes {
            let speed = SLIME_SPEED * (1.0 + 0.5 * slime.breed as f32);
            slime.feet = slime.feet.move_towards(hero.feet, speed * delta);
            if slime.feet.distance(hero.feet) < REACH {
                slime.feet += (slime.feet - hero.feet).normalize_or(Vec2::X) * 2.0 * REACH;
                hero.harm += BITE;
                hero.hit_at = time;
            }
        }
    }

    fn move_sparks(&mut self, delta: f32) {
        self.sparks.retain_mut(|spark| {
            spark.position += spark.heading * SPARK_SPEED * delta;
            let is_hit = |slime: &&mut Slime| spark.position.distance(slime.feet - vec2(0.0, 5.0)) < REACH;
            let Some(slime) = self.slimes.iter_mut().find(is_hit) else { return self.time < spark.made_at + 1.0 };
            let damage = fastrand::u32(7..15);
            slime.damage += damage;
            slime.hit_at = self.time;
            slime.feet += spark.heading * 5.0;
            let position = slime.feet + vec2(fastrand::i8(-8..=8).into(), -16.0);
            self.numbers.push(Number { text: damage.to_string(), position, made_at: self.time });
            false
        });
        self.score += self.slimes.extract_if(.., |slime| slime.damage >= SLIME_HEALTH).count() as u32;
    }

    /// They drift about places that repeat, so there are always some around the hero.
    pub fn fireflies(&self) -> impl Iterator<Item = Vec2> {
        const PERIOD: Vec2 = vec2(400.0, 240.0);
        (0..24).map(|index| {
            let home = vec2(art::noise(ivec2(index, 1)), art::noise(ivec2(index, 2))) * PERIOD;
            let position = home + Vec2::from_angle(0.6 * self.time + index as f32) * vec2(12.0, 5.0);
            position + ((self.hero.feet - position) / PERIOD).round() * PERIOD
        })
    }
}

impl Hero {
    pub fn lantern(&self) -> Vec2 {
        self.feet + vec2(if self.faces_left { -6.0 } else { 6.0 }, -5.5)
    }
}

impl Slime {
    /// How far it is above the ground.
    pub fn hop(&self, time: f32) -> f32 {
        4.0 * (time * (6.0 + self.breed as f32)).sin().max(0.0)
    }
}

/// One axis at a time, so that the hero slides along a trunk.
fn slide(from: Vec2, step: Vec2) -> Vec2 {
    let along = |from: Vec2, axis: Vec2| if art::is_trunk(from + axis * step) { from } else { from + axis * step };
    along(along(from, Vec2::X), Vec2::Y)
}
