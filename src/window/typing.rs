//! Text from the keyboard and from the system's input method.

use winit::event::{Ime, KeyEvent, WindowEvent};
use winit::keyboard::{ModifiersState, NamedKey};

const BACKSPACE: char = '\u{8}';

#[derive(Clone, Debug, Default)]
pub(super) struct Typing {
    /// Since the frame before.
    pub text: String,
    /// The same, with each backspace in its place.
    edits: String,
    pub composing: String,
    modifiers: ModifiersState,
}

impl Typing {
    /// `taken` says that the app kept the event for itself.
    pub fn apply(&mut self, event: &WindowEvent, taken: bool) {
        match event {
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // A key that is down as the window gets the focus was typed elsewhere.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !taken => self.key(event),
            WindowEvent::Ime(Ime::Preedit(text, _)) if !taken => self.composing.clone_from(text),
            WindowEvent::Ime(ime) => {
                self.composing.clear();
                if let (Ime::Commit(text), false) = (ime, taken) {
                    self.push(text);
                }
            }
            _ => {}
        }
    }

    pub fn edit(&self, line: &mut String) {
        for character in self.edits.chars() {
            match character {
                BACKSPACE => _ = line.pop(),
                _ => line.push(character),
            }
        }
    }

    pub fn end_frame(&mut self) {
        self.text.clear();
        self.edits.clear();
    }

    fn key(&mut self, event: &KeyEvent) {
        if !event.state.is_pressed() {
            return;
        }
        // Windows reports AltGr, which types characters, as Control and Alt.
        let is_shortcut = self.modifiers.super_key() || (self.modifiers.control_key() && !self.modifiers.alt_key());
        if event.logical_key == NamedKey::Backspace {
            self.edits.push(BACKSPACE);
        } else if let Some(text) = event.text.as_ref().filter(|_| !is_shortcut) {
            self.push(text);
        }
    }

    fn push(&mut self, text: &str) {
        let printable = text.chars().filter(|character| !character.is_control());
        self.text.extend(printable.clone());
        self.edits.extend(printable);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_method_composes_and_then_commits_unless_a_gui_took_it() {
        let mut typing = Typing::default();
        let composing = WindowEvent::Ime(Ime::Preedit("にほ".into(), None));
        let commit = WindowEvent::Ime(Ime::Commit("日本\n".into()));
        for (taken, composed, typed) in [(false, "にほ", "日本"), (true, "", "")] {
            typing.apply(&composing, taken);
            assert_eq!((&*typing.composing, &*typing.text), (composed, ""));
            typing.apply(&commit, taken);
            assert_eq!((&*typing.composing, &*typing.text), ("", typed));
            typing.end_frame();
        }
    }
}
