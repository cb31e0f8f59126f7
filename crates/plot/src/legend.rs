//! The legend, in rows under the panels. kuva's has one column, and swatches too short to show a line's dashes.

use kuva::render::render::{Primitive, Scene, TextAnchor};

use crate::Ink;
use crate::style::{LETTER, LINE_WIDTH, TEXT_SIZE, literal};

/// The sizes of a row, in pixels.
const ROW: f64 = 18.0;
const SWATCH: f64 = 32.0;
const GAP: f64 = 6.0;

#[derive(Clone, Copy)]
pub(crate) enum Swatch {
    Line { dashes: Option<&'static str> },
    Dot,
    Square,
}

pub(crate) struct Entry<'a> {
    pub name: &'a str,
    /// A note has none.
    pub swatch: Option<(Swatch, Ink)>,
}

impl Entry<'_> {
    fn indent(&self) -> f64 {
        match self.swatch {
            None => 0.0,
            Some((Swatch::Line { .. }, _)) => SWATCH + GAP,
            Some(_) => 3.0 * GAP,
        }
    }

    fn width(&self) -> f64 {
        self.indent() + LETTER * literal(self.name).chars().count() as f64 + 3.0 * GAP
    }

    fn draw(&self, left: f64, middle: f64, scene: &mut Scene) {
        let right = left + self.indent() - GAP;
        scene.elements.extend(self.swatch.map(|(swatch, ink)| {
            let stroke = |stroke_width: f64, dashes: Option<&str>| Primitive::Line {
                x1: left,
                y1: middle,
                x2: right,
                y2: middle,
                stroke: ink.css().into(),
                stroke_width,
                stroke_dasharray: dashes.map(Into::into),
            };
            match swatch {
                Swatch::Line { dashes } => stroke(LINE_WIDTH, dashes),
                Swatch::Square => stroke(2.0 * GAP, None),
                Swatch::Dot => Primitive::Circle {
                    cx: right - GAP,
                    cy: middle,
                    r: 4.0,
                    fill: ink.css().into(),
                    fill_opacity: None,
                    stroke: None,
                    stroke_width: None,
                },
            }
        }));
        scene.add(Primitive::Text {
            x: left + self.indent(),
            y: middle + f64::from(TEXT_SIZE) / 3.0,
            content: literal(self.name),
            size: TEXT_SIZE,
            anchor: TextAnchor::Start,
            rotate: None,
            bold: false,
            color: None,
        });
    }
}

/// Makes the `scene` taller by the rows that the `entries` fill.
pub(crate) fn append(scene: &mut Scene, mut entries: &[Entry]) {
    while !entries.is_empty() {
        let width = |count: usize| entries[..count].iter().map(Entry::width).sum::<f64>();
        let fitting = (2..=entries.len()).take_while(|&count| width(count) <= scene.width);
        let count = fitting.last().unwrap_or(1);
        let mut left = ((scene.width - width(count)) / 2.0).max(0.0) + GAP;
        for entry in entries.split_off(..count).unwrap_or_default() {
            entry.draw(left, scene.height + ROW / 2.0 - 2.0, scene);
            left += entry.width();
        }
        scene.height += ROW;
    }
}

/// Makes the `scene` taller by the lines that the `words` fill.
pub(crate) fn append_caption<'a>(scene: &mut Scene, words: impl Iterator<Item = &'a str>) {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if LETTER * ((line.len() + word.len() + 4) as f64) < scene.width => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.into()),
        }
    }
    lines.iter().for_each(|name| append(scene, &[Entry { name, swatch: None }]));
}
