//! The objects of JSON Lines, or of a list.

use serde_json::{Map, Value};
use survey::Time;

use super::layouts;
use super::readings::{self, FORM};
use crate::lines::{Line, Lines};
use crate::tables::{best_named, is_role};
use crate::{Error, Role, limits};

pub(crate) type Object = Map<String, Value>;
/// A line's number, and the object that starts there.
type OnLine = (u64, Result<Object, Error>);

const POSITIONS: [&str; 5] = ["position", "pos", "location", "coordinates", "coords"];

/// An input's objects, each with its line. The error for one that is no JSON is [passing](Error::passing).
pub(crate) struct Objects<'a> {
    input: Input<'a>,
    /// The next ones, from the last to the first.
    waiting: Vec<OnLine>,
    /// Lines above the first object, and a last line that was being recorded.
    pub titles: usize,
    pub unfinished: usize,
    has_begun: bool,
}

enum Input<'a> {
    Lines(Lines<'a>),
    /// Its text, how many bytes have been read, and the line that they end on.
    List(String, usize, u64),
}

fn is_comment(line: &Line) -> bool {
    ["#", "//"].iter().any(|mark| line.text.starts_with(mark))
}

fn not_json(error: serde_json::Error) -> Error {
    Error::new(format!("not JSON: {error}"), FORM)
}

impl<'a> Objects<'a> {
    /// Those of the `lines`, or the lines again if they are no JSON, or a scanner's.
    pub fn of(mut lines: Lines<'a>) -> Result<Result<Self, Lines<'a>>, Error> {
        let new =
            |input| Self { input, waiting: Vec::new(), titles: 0, unfinished: 0, has_begun: false };
        if !lines.begin_a_list()? {
            return Ok(if are_json_lines(&mut lines)? {
                Ok(new(Input::Lines(lines)))
            } else {
                Err(lines)
            });
        }
        let mut list = new(Input::List(lines.whole()?, 0, 1));
        let is_termux = list.first().is_none_or(is_termux);
        Ok(match list.input {
            Input::List(text, ..) if is_termux => {
                Err(Lines::new(Box::new(std::io::Cursor::new(text))))
            }
            _ => Ok(list),
        })
    }

    /// The next object, if it can be read.
    pub fn first(&mut self) -> Option<&Object> {
        let next = self.next()?;
        self.waiting.push(next);
        self.waiting.last()?.1.as_ref().ok()
    }

    fn next_whole(&mut self) -> Result<Option<OnLine>, Error> {
        let lines = match &mut self.input {
            Input::Lines(lines) => lines,
            Input::List(text, read, line) => return next_in_list(text, read, line),
        };
        while let Some(line) = next_text(lines)? {
            if line.text.starts_with(store::Log::UNFINISHED) && lines.peek(1)?.is_empty() {
                self.unfinished += 1;
            } else if !self.has_begun && !line.text.contains(['{', '}']) {
                self.titles += 1;
            } else {
                self.has_begun = true;
                // Some loggers write a comma after each line, for a list that they never close.
                let parsed = serde_json::from_str(line.text.trim_end().trim_end_matches(','));
                let passing = |error| Error { passing: true, ..not_json(error).at(line.number) };
                return Ok(Some((line.number, parsed.map_err(passing))));
            }
        }
        Ok(None)
    }
}

impl Iterator for Objects<'_> {
    type Item = OnLine;

    /// An object that holds a list of others stands for those, and they take over its other keys.
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let next = self.waiting.pop().map_or_else(|| self.next_whole(), |next| Ok(Some(next)));
            let (line, mut object) = match next.unwrap_or_else(|error| Some((0, Err(error)))) {
                Some((line, Ok(object))) => (line, object),
                other => return other,
            };
            object.values_mut().for_each(layouts::unwrap);
            layouts::zip_readings(&mut object);
            let members = layouts::members(&object).inspect(|_| object.clear());
            lift_position(&mut object);
            let Some(members) = members.or_else(|| take_list(&mut object)) else {
                return Some((line, Ok(object)));
            };
            // Each member gets a copy, so only what may be a label is handed down.
            object.retain(|key, value| value.to_string().len() <= limits::CELL && is_role(key));
            let member = |member: Value| match member {
                Value::Object(member) => Ok(object.clone().into_iter().chain(member).collect()),
                _ => Err(Error::new("a list mixes objects with other values", FORM).at(line)),
            };
            self.waiting.extend(members.into_iter().rev().map(|value| (line, member(value))));
        }
    }
}

/// Takes the one list of objects out of an `object` that has no readings of its own.
fn take_list(object: &mut Object) -> Option<Vec<Value>> {
    let mut lists = object.iter().filter(|(_, value)| value.get(0).is_some_and(Value::is_object));
    let (key, _) =
        lists.next().filter(|_| lists.next().is_none() && readings::keys(object).is_empty())?;
    object.remove(&key.clone())?.as_array_mut().map(std::mem::take)
}

/// Puts the coordinates of a `position` beside the object's other keys.
fn lift_position(object: &mut Object) {
    let keys: Vec<&String> = object.keys().collect();
    let has_axes = |keys: &[&String]| Role::axes(|role| best_named(keys, role).is_some()).is_some();
    let is_position = |key: &&&String| POSITIONS.contains(&key.to_lowercase().as_str());
    let Some(&key) = keys.iter().find(is_position).filter(|_| !has_axes(&keys)) else { return };
    let lifted: Object = match &object[key] {
        Value::Array(pair) if pair.len() == 2 => {
            ["x".into(), "y".into()].into_iter().zip(pair.clone()).collect()
        }
        Value::Object(inner) if has_axes(&inner.keys().collect::<Vec<_>>()) => inner.clone(),
        _ => return,
    };
    object.remove(&key.clone());
    lifted.into_iter().for_each(|(key, value)| _ = object.entry(key).or_insert(value));
}

/// termux's list is one scan, whose `timestamp` says when each access point was last heard.
fn is_termux(first: &Object) -> bool {
    let keys: Vec<&String> = first.keys().filter(|key| *key != "timestamp").collect();
    let is_date = |time: &Value| time.is_string() || Time::new(&time.to_string()).date().is_some();
    first.contains_key("bssid")
        && (first.contains_key("frequency_mhz") || !first.get("timestamp").is_some_and(is_date))
        && Role::ALL.into_iter().all(|role| role >= Role::Ap || best_named(&keys, role).is_none())
}

fn next_in_list(text: &str, read: &mut usize, line: &mut u64) -> Result<Option<OnLine>, Error> {
    let mut pass = |read: &mut usize, bytes: usize| {
        *line += text[*read..][..bytes].matches('\n').count() as u64;
        *read += bytes;
        *line
    };
    let rest = text[*read..].trim_start_matches(|c: char| "[,]".contains(c) || c.is_whitespace());
    let start = pass(read, text.len() - *read - rest.len());
    let mut objects = serde_json::Deserializer::from_str(rest).into_iter::<Object>();
    let Some(object) = objects.next() else {
        let cut = Error::new(
            "the list is never closed",
            "The file may have been cut short. Export it again.",
        );
        return if text.trim_end().ends_with(']') { Ok(None) } else { Err(cut.at(start)) };
    };
    pass(read, if object.is_ok() { objects.byte_offset() } else { rest.len() });
    Ok(Some((start, object.map_err(|error| not_json(error).at(start)))))
}

fn are_json_lines(lines: &mut Lines) -> Result<bool, Error> {
    let mut others = 0;
    // A line at a time, since a pipe may not have the next one yet. A shell's prompt or a device's boot log may
    // come first.
    for count in 1..=limits::TITLE {
        let Some(line) = lines.peek(count)?.get(count - 1) else { break };
        others += usize::from(!is_comment(line));
        match line.text.trim().strip_prefix('{').map(str::trim_start) {
            Some(rest) if others == 1 || rest.is_empty() || rest.starts_with('"') => {
                return Ok(true);
            }
            None if line.text.trim_start().starts_with("[{") || line.text.trim() == "[" => break,
            _ => {}
        }
    }
    Ok(false)
}

/// The next object's text. One that is laid out for reading runs from a lone brace to another.
fn next_text(lines: &mut Lines) -> Result<Option<Line>, Error> {
    for _ in 0..=limits::EMPTY_LINES {
        let Some(mut object) = lines.next()? else { return Ok(None) };
        let mut open = object.text.trim() == "{";
        while open && object.text.len() < limits::LINE {
            // A stray brace must not take in the whole lines that follow it.
            let [line, ..] = lines.peek(1)? else { break };
            if line.text.starts_with('{') {
                break;
            }
            open = !line.text.starts_with('}');
            object.text += &line.text;
            lines.next()?;
        }
        if !is_comment(&object) {
            return Ok(Some(object));
        }
    }
    Err(Error::over(limits::EMPTY_LINES, "lines without data"))
}
