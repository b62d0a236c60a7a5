//! The overlay's look, and the few widgets that it is built from.

use ashglow::window::gui::egui::{
    self, Align, Button, Color32, Context, FontId, Layout, Margin, Response, RichText, Stroke, TextStyle, Theme, Ui,
    vec2,
};

/// The width of the panel's contents, and the height of a row of buttons, in points.
pub const WIDTH: f32 = 264.0;
pub const ROW: f32 = 20.0;
pub const GAP: f32 = 4.0;
const LABEL_WIDTH: f32 = 56.0;

pub const EMBER: Color32 = Color32::from_rgb(0xff, 0xa9, 0x52);
pub const TEAL: Color32 = Color32::from_rgb(0x3f, 0xd6, 0xc6);
pub const ROSE: Color32 = Color32::from_rgb(0xff, 0x8a, 0xa5);
pub const TEXT: Color32 = Color32::from_rgb(0xea, 0xe6, 0xf5);
pub const FAINT: Color32 = Color32::from_rgb(0xa3, 0x9d, 0xbd);
pub const WELL: Color32 = Color32::from_rgb(0x08, 0x07, 0x11);
pub const LINE: Color32 = Color32::from_rgb(0x34, 0x2f, 0x4e);

pub fn set_style(context: &Context) {
    context.set_theme(Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(|style| {
        let sizes =
            [(TextStyle::Body, 12.5), (TextStyle::Button, 12.5), (TextStyle::Small, 11.0), (TextStyle::Heading, 20.0)];
        style.text_styles.extend(sizes.map(|(role, size)| (role, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.0));
        style.spacing.item_spacing = vec2(GAP, GAP);
        style.spacing.button_padding = vec2(2.0, 1.0);
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.selection.bg_fill = EMBER;
        visuals.selection.stroke = Stroke::new(1.0, WELL);
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        let widgets = &mut visuals.widgets;
        for (widget, fill) in [
            (&mut widgets.inactive, [0x25, 0x21, 0x3a]),
            (&mut widgets.hovered, [0x41, 0x3a, 0x63]),
            (&mut widgets.active, [0x5a, 0x50, 0x88]),
        ] {
            widget.weak_bg_fill = Color32::from_rgb(fill[0], fill[1], fill[2]);
            widget.bg_stroke = Stroke::NONE;
            widget.fg_stroke.color = TEXT;
            widget.corner_radius = 4.into();
        }
    });
}

/// The dark glass behind the panel and behind a message.
pub fn card() -> egui::Frame {
    let glass = Color32::from_rgba_unmultiplied(0x12, 0x10, 0x20, 238);
    egui::Frame::new().fill(glass).stroke(Stroke::new(1.0, LINE)).corner_radius(8).inner_margin(Margin::same(11))
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(FAINT)
}

/// The width of each of so many cells that share `width`.
pub fn cell_width(width: f32, cells: usize) -> f32 {
    (width + GAP) / cells as f32 - GAP
}

pub fn button(ui: &mut Ui, width: f32, text: &str, selected: bool) -> Response {
    ui.add_sized([width, ROW], Button::new(text).selected(selected).truncate())
}

/// A name, and a button for each choice. It returns the choice that was clicked, unless that is `current`.
pub fn choice<T: Copy + PartialEq>(
    ui: &mut Ui,
    name: &str,
    current: T,
    choices: &[(&str, T)],
    offered: impl Fn(T) -> bool,
) -> Option<T> {
    let width = cell_width(WIDTH - LABEL_WIDTH - GAP, choices.len());
    let mut clicked = None;
    ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, ROW), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(vec2(LABEL_WIDTH, ROW));
            ui.label(faint(name));
        });
        for &(text, value) in choices {
            let enabled = offered(value);
            let chosen = value == current;
            if ui.add_enabled_ui(enabled, |ui| button(ui, width, text, chosen && enabled)).inner.clicked() && !chosen {
                clicked = Some(value);
            }
        }
    });
    clicked
}
