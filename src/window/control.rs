//! What a program asks of its window.

use std::sync::Arc;

use glam::Vec2;
use parking_lot::Mutex;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::window::{Fullscreen, Window};

/// Closes a window, or changes how it is shown. It is [`Input::window`](super::Input::window), and each request takes
/// effect at the end of the frame. A clone controls the same window.
#[derive(Clone, Debug, Default)]
pub struct WindowControl(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    close: bool,
    new_title: Option<String>,
    fullscreen: bool,
    new_fullscreen: Option<bool>,
    ime: Ime,
    /// What the window was told last.
    applied_ime: Ime,
}

/// Who wants the input method. The window has one switch for both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Ime {
    caret: Option<Vec2>,
    for_gui: bool,
}

impl WindowControl {
    /// Closes the window. Closing the main window ends the program.
    #[doc(alias = "quit", alias = "exit")]
    pub fn close(&self) {
        self.0.lock().close = true;
    }

    /// Changes the title.
    pub fn set_title(&self, title: &str) {
        self.0.lock().new_title = Some(c_string(title));
    }

    /// Whether it fills its monitor, or has just been asked to.
    pub fn is_fullscreen(&self) -> bool {
        let state = self.0.lock();
        state.new_fullscreen.unwrap_or(state.fullscreen)
    }

    /// Makes it fill its monitor, with no border and no change of video mode, or gives it back its size.
    pub fn set_fullscreen(&self, fullscreen: bool) {
        self.0.lock().new_fullscreen = Some(fullscreen);
    }

    /// Enters full screen, or leaves it.
    pub fn toggle_fullscreen(&self) {
        self.set_fullscreen(!self.is_fullscreen());
    }

    /// Turns on the system's input method, which shows its candidates at `caret`, in pixels of the picture. `None`
    /// turns it off, as it is at first: it takes the keys that a game steers with.
    pub fn set_ime(&self, caret: Option<Vec2>) {
        self.0.lock().ime.caret = caret.filter(|caret| caret.is_finite());
    }

    #[cfg(feature = "egui")]
    pub(super) fn set_ime_for_gui(&self, wanted: bool) {
        self.0.lock().ime.for_gui = wanted;
    }

    pub(super) fn is_closing(&self) -> bool {
        self.0.lock().close
    }

    /// The user can enter and leave full screen through the window manager too.
    pub(super) fn observe(&self, window: &Window) {
        self.0.lock().fullscreen = window.fullscreen().is_some();
    }

    /// Passes on what has been asked for. `to_window` maps pixels of the picture to those of the window.
    pub(super) fn apply(&self, window: &Window, to_window: impl Fn(Vec2) -> Vec2) {
        let mut state = self.0.lock();
        if let Some(title) = state.new_title.take() {
            window.set_title(&title);
        }
        if let Some(fullscreen) = state.new_fullscreen.take() {
            state.fullscreen = fullscreen;
            window.set_fullscreen(fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        let ime = state.ime;
        let before = std::mem::replace(&mut state.applied_ime, ime);
        if ime.caret.is_some() != before.caret.is_some() || ime.for_gui != before.for_gui {
            window.set_ime_allowed(ime.caret.is_some() || ime.for_gui);
        }
        if let Some(caret) = ime.caret.filter(|_| ime != before && !ime.for_gui).map(to_window) {
            window.set_ime_cursor_area(PhysicalPosition::new(caret.x, caret.y), PhysicalSize::new(1, 1));
        }
    }
}

/// winit panics at a title that is not a C string.
pub(super) fn c_string(title: &str) -> String {
    title.replace('\0', " ")
}
