//! Tiled's colours and custom properties.

use tiled::PropertyValue;

use crate::Color;
use crate::draw::{Properties, Property};

pub(super) fn color(color: tiled::Color) -> Color {
    Color::from_bytes([color.red, color.green, color.blue, color.alpha])
}

pub(super) fn properties(properties: &tiled::Properties) -> Properties {
    properties.iter().map(|(name, value)| (name.clone(), property(value))).collect()
}

fn property(value: &PropertyValue) -> Property {
    match value {
        PropertyValue::BoolValue(value) => Property::Bool(*value),
        PropertyValue::IntValue(value) => Property::Int(*value),
        PropertyValue::FloatValue(value) => Property::Float(*value),
        PropertyValue::ColorValue(value) => Property::Color(color(*value)),
        PropertyValue::StringValue(text) | PropertyValue::FileValue(text) => Property::Text(text.clone()),
        PropertyValue::ObjectValue(id) => Property::Object(*id),
        PropertyValue::ListValue(items) => Property::List(items.iter().map(property).collect()),
        PropertyValue::ClassValue { properties: members, .. } => Property::Class(properties(members)),
    }
}
