//! A small editor. Picks are answered a frame or two late, and it never waits for one.

mod board;

use std::collections::{BTreeSet, VecDeque};
use std::task::Poll;

use ashglow::draw::{AreaPick, Canvas, CanvasDesc, Outline, OutlineStyle, Painter, Pick, Picker, Scene, Sprite};
use ashglow::glam::Vec2;
use ashglow::gpu::{Device, Frame};
use ashglow::window::{Button, Input, Key};
use ashglow::{Color, Extent, Rect, Result};

use self::board::Board;
use super::interface::{Built, Demo, Outputs, Setup, Tick};

/// How far beside a piece the pointer may be, in logical points.
const REACH: f32 = 3.0;
const BAND: Color = Color::hex(0x8fb4ff);
/// The title lists up to this many selected ids.
const MOST_LISTED: usize = 8;

/// What a gesture has turned out to be so far.
enum Phase {
    /// The GPU has yet to say what was under the pointer.
    Pressed(Pick),
    Dragging,
    Banding,
    /// The GPU has yet to say what was in the band.
    Banded(AreaPick),
}

/// From a press of the button to its release. It may be over before the GPU says what it was.
struct Gesture {
    phase: Phase,
    /// Where it began or, in a drag, how far the pieces have followed.
    from: Vec2,
    to: Vec2,
    released: bool,
    adds: bool,
    reaches_occluded: bool,
}

struct Editor {
    painter: Painter,
    picker: Picker,
    outline: Outline,
    canvas: Canvas,
    scene: Scene,
    board: Board,
    selected: BTreeSet<i32>,
    hovered: Option<i32>,
    hover_picks: VecDeque<Pick>,
    gestures: VecDeque<Gesture>,
    cursor: Vec2,
}

pub fn build(device: &Device, setup: &Setup) -> Built {
    let extent = setup.options.size.unwrap_or(Extent::new(board::SIZE.x as u32, board::SIZE.y as u32));
    let desc = CanvasDesc { ids: true, depth_stencil: true, samples: setup.options.samples, ..CanvasDesc::new(extent) };
    let mut painter = setup.options.painter(device)?;
    Ok(Box::new(Editor {
        board: Board::new(&mut painter, setup)?,
        painter,
        picker: Picker::new(device)?,
        outline: Outline::new(device)?,
        canvas: Canvas::new(device, &desc)?,
        scene: Scene::new(None),
        selected: BTreeSet::new(),
        hovered: None,
        hover_picks: VecDeque::new(),
        gestures: VecDeque::new(),
        cursor: Vec2::ZERO,
    }))
}

impl Editor {
    /// The canvas still holds the frame before, which is what the user saw when they pressed.
    fn take_input(&mut self, frame: &mut Frame<'_>, input: &Input) -> Result<()> {
        let held = |keys: [Key; 2]| keys.into_iter().any(|key| input.down(key) || input.released(key));
        if input.pressed(Button::Left) {
            self.gestures.iter_mut().for_each(|earlier| earlier.released = true);
            self.gestures.push_back(Gesture {
                phase: Phase::Pressed(Pick::near(frame, &self.canvas, input.press_cursor, REACH * input.scale)?),
                from: input.press_cursor,
                to: input.cursor,
                released: false,
                adds: held([Key::ShiftLeft, Key::ShiftRight]),
                reaches_occluded: held([Key::ControlLeft, Key::ControlRight]),
            });
        }
        if let Some(gesture) = self.gestures.back_mut().filter(|gesture| !gesture.released) {
            gesture.released = !input.down(Button::Left);
            gesture.to = if gesture.released { input.release_cursor } else { input.cursor };
        }
        let before = std::mem::replace(&mut self.cursor, input.cursor);
        let from = if input.down(Button::Right) && !input.pressed(Button::Right) { before } else { input.cursor };
        self.board.move_view(from, input.cursor, 1.15_f32.powf(input.scroll.y), self.canvas.extent().rect());
        Ok(())
    }

    /// Acts on the answers that have come, one gesture after another.
    fn take_answers(&mut self) -> Result<()> {
        while let Some(Poll::Ready(hit)) = self.hover_picks.front().map(Pick::poll).transpose()? {
            self.hovered = hit.map(|hit| hit.id);
            self.hover_picks.pop_front();
        }
        while let Some(gesture) = self.gestures.front_mut() {
            match &gesture.phase {
                Phase::Pressed(pick) => {
                    let Poll::Ready(hit) = pick.poll()? else { break };
                    if !gesture.adds && hit.is_none_or(|hit| !self.selected.contains(&hit.id)) {
                        self.selected.clear();
                    }
                    self.selected.extend(hit.map(|hit| hit.id));
                    gesture.phase = if hit.is_some() { Phase::Dragging } else { Phase::Banding };
                    continue;
                }
                Phase::Dragging => {
                    let pixels = gesture.to - std::mem::replace(&mut gesture.from, gesture.to);
                    self.selected.iter().for_each(|&id| self.board.drag(id, pixels, self.canvas.extent().rect()));
                    if !gesture.released {
                        break;
                    }
                }
                Phase::Banding => break,
                Phase::Banded(pick) => {
                    let Poll::Ready(ids) = pick.poll()? else { break };
                    self.selected.extend(ids);
                }
            }
            self.gestures.pop_front();
        }
        Ok(())
    }

    /// Draws the rubber band while it is held, and picks within it once it is let go.
    fn draw(&mut self, frame: &mut Frame<'_>, time: f32) -> Result<()> {
        self.scene.reset(Color::hex(0x16182a));
        self.board.add_to(&mut self.scene, self.canvas.extent().rect(), time, self.hovered);
        let band = self.gestures.front_mut().filter(|gesture| matches!(gesture.phase, Phase::Banding));
        if let Some(gesture) = band {
            let rect = Rect::spanning(gesture.from, gesture.to);
            let area =
                |stroke| Sprite::rounded_box(rect.extent().as_vec2(), 0.0, stroke).at(rect.origin()).pick_through();
            self.scene.extend([area(0.0).tint(BAND.with_alpha(0.15)), area(1.0).tint(BAND)]);
            self.painter.draw(frame, &self.canvas, &self.scene)?;
            if gesture.released {
                gesture.phase = Phase::Banded(match gesture.reaches_occluded {
                    true => self.picker.all(frame, &mut self.painter, &self.canvas, &self.scene, rect)?,
                    false => self.picker.visible(frame, &self.canvas, rect)?,
                });
            }
            return Ok(());
        }
        self.painter.draw(frame, &self.canvas, &self.scene)
    }
}

impl Demo for Editor {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        match tick.input {
            Some(input) => {
                self.take_input(frame, input)?;
                self.take_answers()?;
            }
            // With nobody to click, the top pieces are selected.
            None => self.selected.extend((0..self.board.tray() as i32).rev().take(3)),
        }
        self.draw(frame, tick.time as f32)?;

        let scale = tick.input.map_or(1.0, |input| input.scale);
        let width = (2.5 * scale).min(OutlineStyle::MAX_WIDTH);
        let style = OutlineStyle { color: Color::WHITE, width, fill: Color::WHITE.with_alpha(0.12) };
        self.outline.draw(frame, &self.canvas, &self.canvas, self.selected.iter().copied(), &style)?;
        match tick.input.filter(|input| input.hovering) {
            Some(input) => self.hover_picks.push_back(Pick::near(frame, &self.canvas, input.cursor, REACH * scale)?),
            None => {
                self.hovered = None;
                self.hover_picks.clear();
            }
        }
        Ok(())
    }

    fn outputs(&self) -> Outputs {
        Outputs::from(&self.canvas)
    }

    fn resize(&mut self, _frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        self.canvas.resize(extent)
    }

    fn status(&self, _hovered: Option<i32>) -> Option<String> {
        Some(match self.selected.len() {
            0 => "nothing selected".into(),
            1..=MOST_LISTED => format!("selected {:?}", self.selected),
            count => format!("{count} selected"),
        })
    }
}
