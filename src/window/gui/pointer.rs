//! Whether the pointer is egui's or the picture's.
//!
//! egui judges whether it wants an event by where the pointer was in its last run. A press that follows a move within
//! one frame would then go to both egui and the picture, so that is worked out here, event by event.

use egui::{Context, Order, Pos2};

pub(super) struct Pointer {
    /// The points that no panel covers.
    pub free: egui::Rect,
    pub position: Option<Pos2>,
    /// While a button is held, whether egui took the press. A drag stays with the side on which it began.
    drag: Option<bool>,
}

impl Pointer {
    pub fn new() -> Self {
        Self { free: egui::Rect::EVERYTHING, position: None, drag: None }
    }

    /// Whether egui has it.
    pub fn is_taken(&self, context: &Context) -> bool {
        let floats = |point: Pos2| context.layer_id_at(point).is_some_and(|layer| layer.order != Order::Background);
        let in_panel = |point: Pos2| context.viewport_rect().contains(point) && !self.free.contains(point);
        self.drag.unwrap_or_else(|| self.position.is_some_and(|point| floats(point) || in_panel(point)))
    }

    /// Begins a drag on egui's side or the picture's, unless one is under way. Returns whether egui has the drag.
    pub fn press(&mut self, for_egui: bool) -> bool {
        *self.drag.get_or_insert(for_egui)
    }

    /// Ends the drag, and returns whether egui had it.
    pub fn release(&mut self) -> bool {
        self.drag.take().unwrap_or(false)
    }
}
