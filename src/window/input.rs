//! The keyboard and the pointer, as a frame sees them.

use std::path::PathBuf;

use glam::Vec2;
pub use winit::event::MouseButton as Button;
use winit::event::{ElementState, KeyEvent, MouseScrollDelta, WindowEvent};
pub use winit::keyboard::KeyCode as Key;
use winit::keyboard::PhysicalKey;

use super::control::WindowControl;
use super::typing::Typing;
use crate::{Extent, Rect};

/// A touchpad scrolls in pixels; this many count as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 40.0;

/// A key or a pointer button. Both convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// A key, by its place on the keyboard.
    Key(Key),
    /// A pointer button.
    Button(Button),
}

impl From<Key> for Switch {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<Button> for Switch {
    fn from(button: Button) -> Self {
        Self::Button(button)
    }
}

/// The keyboard, the pointer and the clock at one frame. The default is a user who does nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Input {
    /// The pointer, in pixels of the picture that was shown last, whatever the display's scale. It may lie outside.
    pub cursor: Vec2,
    /// Where it was when a button last went down. A quick drag has moved on by the time that a frame sees the press.
    pub press_cursor: Vec2,
    /// Where it was when a button last came up.
    pub release_cursor: Vec2,
    /// Whether the pointer is over the window, and not over something that took its events.
    pub hovering: bool,
    /// Notches of the wheel since the frame before. Up and left are positive.
    pub scroll: Vec2,
    /// Seconds since the first frame.
    pub time: f64,
    /// Seconds since the frame before, at most 0.1, so that a stall makes nothing jump.
    pub delta: f32,
    /// Physical pixels to a logical point.
    pub scale: f32,
    /// A file that was dropped on the window since the frame before.
    pub dropped_file: Option<PathBuf>,
    /// The window that this input came from: to close it, or for full screen.
    pub window: WindowControl,
    typing: Typing,
    window_cursor: Vec2,
    /// At the last press, and at the last release.
    window_clicks: [Vec2; 2],
    down: Vec<Switch>,
    pressed: Vec<Switch>,
    released: Vec<Switch>,
    repeated: Vec<Switch>,
}

impl Default for Input {
    fn default() -> Self {
        Self {
            cursor: Vec2::ZERO,
            press_cursor: Vec2::ZERO,
            release_cursor: Vec2::ZERO,
            hovering: false,
            scroll: Vec2::ZERO,
            time: 0.0,
            delta: 0.0,
            scale: 1.0,
            dropped_file: None,
            window: WindowControl::default(),
            typing: Typing::default(),
            window_cursor: Vec2::ZERO,
            window_clicks: [Vec2::ZERO; 2],
            down: Vec::new(),
            pressed: Vec::new(),
            released: Vec::new(),
            repeated: Vec::new(),
        }
    }
}

impl Input {
    /// Whether a key or a button is held.
    pub fn down(&self, switch: impl Into<Switch>) -> bool {
        self.down.contains(&switch.into())
    }

    /// Where the arrows or WASD point: -1, 0 or 1 on each axis, with y down.
    pub fn direction(&self) -> Vec2 {
        let held = |arrow: Key, letter: Key| f32::from(u8::from(self.down(arrow) || self.down(letter)));
        let across = held(Key::ArrowRight, Key::KeyD) - held(Key::ArrowLeft, Key::KeyA);
        Vec2::new(across, held(Key::ArrowDown, Key::KeyS) - held(Key::ArrowUp, Key::KeyW))
    }

    /// Whether it went down since the frame before. Key repeat does not count.
    pub fn pressed(&self, switch: impl Into<Switch>) -> bool {
        self.pressed.contains(&switch.into())
    }

    /// Whether it came up since the frame before.
    pub fn released(&self, switch: impl Into<Switch>) -> bool {
        self.released.contains(&switch.into())
    }

    /// Whether a key went down since the frame before, or has been held for long enough to repeat, as in a menu.
    pub fn repeated(&self, key: Key) -> bool {
        self.pressed(key) || self.repeated.contains(&key.into())
    }

    /// What was typed since the frame before, by the keyboard's layout, with key repeat, dead keys and what an
    /// [input method](WindowControl::set_ime) commits. It has no control characters and no shortcuts.
    #[doc(alias = "typed")]
    pub fn text(&self) -> &str {
        &self.typing.text
    }

    /// Adds [`text`](Self::text) to the end of `line`, and takes a character off for each Backspace, in their order.
    pub fn edit(&self, line: &mut String) {
        self.typing.edit(line);
    }

    /// What an input method is composing, and has not committed. Show it at the caret.
    #[doc(alias = "preedit")]
    pub fn composing(&self) -> &str {
        &self.typing.composing
    }

    /// Makes `cursor` a position in a picture of this size, which is shown in these pixels of the window.
    pub fn map_cursor(&mut self, picture: Extent, shown_at: Rect) {
        let size = shown_at.extent().as_vec2().max(Vec2::ONE);
        let map = |point: Vec2| (point - shown_at.origin()) * (picture.as_vec2() / size);
        let [pressed, released] = self.window_clicks;
        [self.cursor, self.press_cursor, self.release_cursor] = [self.window_cursor, pressed, released].map(map);
    }

    /// `taken` says that the app kept the event for itself. Releases count even so, or a key would stick.
    pub(super) fn apply(&mut self, event: &WindowEvent, taken: bool) {
        self.typing.apply(event, taken);
        match *event {
            WindowEvent::CursorMoved { position, .. } => {
                self.window_cursor = Vec2::new(position.x as f32, position.y as f32);
                self.hovering = !taken;
            }
            WindowEvent::CursorLeft { .. } => self.hovering = false,
            WindowEvent::MouseInput { button, state, .. } => {
                self.window_clicks[usize::from(!state.is_pressed())] = self.window_cursor;
                self.switch(button.into(), state, taken);
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                is_synthetic,
                ..
            } => {
                let presses = self.pressed.len();
                self.switch(key.into(), state, taken);
                // A key that is down as the window gets the focus was pressed elsewhere, perhaps to close a dialog.
                if is_synthetic {
                    self.pressed.truncate(presses);
                }
            }
            WindowEvent::MouseWheel { delta, .. } if !taken => {
                self.scroll += match delta {
                    MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
                    MouseScrollDelta::PixelDelta(by) => Vec2::new(by.x as f32, by.y as f32) / PIXELS_PER_NOTCH,
                };
            }
            WindowEvent::DroppedFile(ref path) => self.dropped_file = Some(path.clone()),
            WindowEvent::Focused(false) => self.released.append(&mut self.down),
            _ => {}
        }
    }

    fn switch(&mut self, switch: Switch, state: ElementState, taken: bool) {
        match (state, self.down(switch)) {
            (ElementState::Pressed, false) if !taken => {
                self.down.push(switch);
                self.pressed.push(switch);
            }
            (ElementState::Pressed, true) if !taken => self.repeated.push(switch),
            (ElementState::Released, true) => {
                self.down.retain(|&held| held != switch);
                self.released.push(switch);
            }
            _ => {}
        }
    }

    pub(super) fn end_frame(&mut self) {
        self.scroll = Vec2::ZERO;
        self.dropped_file = None;
        self.pressed.clear();
        self.released.clear();
        self.repeated.clear();
        self.typing.end_frame();
    }
}
